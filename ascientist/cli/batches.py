"""Commands that run many ideas, and list their outcomes."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli import output, run_output
from ascientist.cli.app import HERE, Folder, Json, Scheduler, Stage, app
from ascientist.records.runs.outcome import Outcome
from ascientist.text import count, one_line


@app.command()
def batch(
    ideas: Annotated[
        list[str] | None, Argument(metavar="[IDEA...]", help="The ideas' ids; the selected ideas if left out.")
    ] = None,
    repeats: Annotated[int, Option(help="Runs of each idea, counting those that it has.")] = 1,
    stage: Stage = "pilot",
    comments: Annotated[bool, Option(help="Whether the models that plan and write the code see your comments.")] = True,
    table: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write the table of `outcomes` to this CSV or TSV file.")
    ] = None,
    scheduler: Scheduler = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Plan and run many ideas.

    An idea that fails does not stop the others. Given again, the command goes on where it stopped.
    """
    study = Study(folder)
    made = study.batch(ideas, repeats=repeats, stage=stage, comments=comments, table=table, scheduler=scheduler)
    run_output.batch(as_json, study, made)


@app.command()
def outcomes(
    file: Annotated[
        Path | None, Argument(metavar="[FILE.csv]", help="Also write the table to this CSV or TSV file.")
    ] = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """List what came of each idea.

    There is a row for each run of an idea, and for each idea that was found infeasible. The table's columns are idea,
    name, with_comments, experiment, run, status, stage, verdict, confirmed, blocked, iterations (versions of the code),
    code_lines, minutes, builder_output_tokens (for writing and repairing the code), input_tokens, output_tokens,
    cost_usd, reason and established.
    """
    rows = Study(folder).outcomes(file)
    lines = [_outcome_line(row) for row in rows]
    finished = sum(row.status == "completed" for row in rows)
    runs = [row.run for row in rows if row.run]
    total = f"{finished} of {count(len(runs), 'run')} finished."
    output.emit(as_json, [row.model_dump(mode="json") for row in rows], [*lines, total])


def _outcome_line(row: Outcome) -> str:
    line = f"{row.idea:9} {one_line(row.name)[:36]:36} {row.run or '':8} {row.status:11} "
    if row.run:
        line += f"{row.verdict or 'no verdict'}, {count(row.iterations, 'iteration')}"
    else:
        line += one_line(row.reason or "")
    if row.established:
        line += ", established"
    if row.blocked:
        line += ", blocked"
    if row.with_comments is False:
        line += ", without comments"
    return line
