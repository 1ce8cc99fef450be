"""Commands on what the runs found."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ascientist.api import Study
from ascientist.cli import output, run_output
from ascientist.cli import table_options as tables
from ascientist.cli.app import HERE, Author, Encoding, Folder, Format, Json, Remark, WorkId, app
from ascientist.cli.completion import work_ids
from ascientist.records.findings.meta import StudyFinding
from ascientist.records.runs import summary
from ascientist.records.runs.answer import answer as answer_to
from ascientist.records.runs.answer import question as question_of
from ascientist.records.runs.exploration import NOTEBOOK
from ascientist.records.runs.finding import p_value
from ascientist.text import count, one_line, read_text


@app.command()
def report(id: WorkId, format: Format = "html", folder: Folder = HERE, as_json: Json = False) -> None:
    """Write a report.

    ID is a run, an experiment for its latest run, a search (search-1) or an exploration (exploration-1). The report is
    made from the evidence in study.db, and not from the copies in the run's folder.
    """
    path = Study(folder).report(id, format=format)
    output.emit(as_json, {"path": str(path)}, [output.near(path)])


@app.command()
def analyse(
    plan: Annotated[Path, Argument(metavar="PLAN.yaml", help="The plan whose claims are decided.")],
    trials: Annotated[
        Path,
        Argument(
            metavar="TRIALS.csv",
            help="The results: a long or wide table, a tracker's export, or lm-evaluation-harness's output folder.",
        ),
    ],
    test_share: Annotated[
        float,
        Option(
            help="If the trials split one data set again and again: the share of rows that each holds out, "
            "such as 0.25."
        ),
    ] = 0.0,
    condition: Annotated[str | None, Option(metavar="COLUMN", help="The column that names the conditions.")] = None,
    seed: Annotated[str | None, Option(metavar="COLUMN", help="The column that pairs the conditions' rows.")] = None,
    id: Annotated[
        str | None, Option(metavar="COLUMN", help="The column that names the items, or the predicted rows.")
    ] = None,
    drop_unpaired: Annotated[
        bool,
        Option(
            "--drop-unpaired",
            help="Keep only what every condition has, and say what was left out. It needs version: 2 in the plan.",
        ),
    ] = False,
    decimal: tables.Decimal = None,
    encoding: Encoding = None,
    separator: tables.Separator = None,
    sheet: tables.Sheet = None,
    header: tables.Header = None,
    skip: tables.Skip = None,
    gaps: Annotated[
        str | None,
        Option(
            metavar="WORDS", help="In a design of observations: all words that mark a missing value, such as NA,-999."
        ),
    ] = None,
    text: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN", help="In a design of observations: a column that stays as it is written. May be repeated."
        ),
    ] = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Test a plan's claims on results that you have.

    It needs no study. The plan needs only conditions, metrics and claims, and a long table has the columns condition,
    seed and the metrics. There is no code, so nothing is audited or sealed, and no mechanism is tested.

    A missing value, a value outside its range and a seed that one condition lacks are errors, because leaving out
    failed trials biases the result.
    """
    from ascientist.cli.analysis_output import analysis_lines

    found = Study(folder).analyse(
        plan,
        trials,
        test_share=test_share,
        condition=condition,
        seed=seed,
        id=id,
        drop_unpaired=drop_unpaired,
        decimal=decimal,
        encoding=encoding,
        separator=separator,
        sheet=sheet,
        header=header,
        skip=tables.lines(skip),
        gaps=None if gaps is None else gaps.split(","),
        text=text or None,
    )
    output.emit(as_json, found.model_dump(mode="json"), analysis_lines(found))


@app.command()
def meta(id: WorkId, folder: Folder = HERE, as_json: Json = False) -> None:
    """Pool an experiment's runs.

    It takes the ended runs of the latest version, shows how they agree and how their code differs, and writes meta.html
    and meta.md in the experiment's folder.
    """
    study = Study(folder)
    made = study.meta(id)
    output.emit(as_json, run_output.meta_value(study, made), run_output.meta_lines(study, made))


@app.command()
def findings(folder: Folder = HERE, as_json: Json = False) -> None:
    """List the results of all full stages.

    Each has q, its false-discovery value among them all.
    """
    study = Study(folder)
    found = study.findings()
    values = [each.model_dump(mode="json") for each in found]
    output.emit(as_json, values, _findings_lines(study, found))


def _findings_lines(study: Study, found: list[StudyFinding]) -> Iterator[str]:
    if not found:
        yield "No findings yet, since no full stage has run. Start one with `ascientist run ID --stage full`."
        return
    runs = {run.id: run for run in study.status()}
    for each in found:
        run = runs[each.run]
        standing = summary.in_a_word(run)
        if each.confirmed and not each.established:
            standing += ", but not established"
        yield f"{each.run}  {standing.capitalize()} ({p_value(each.q, 'q')}): {one_line(each.title)}"
        yield from output.labelled("Asked", [question_of(run.plan)])
        yield from output.labelled("Answer", [answer_to(run.plan, run.finding, run.stage)])
        if each.by_todays_rules:
            earlier = f"An earlier release's rules judged it. Today's would give: {each.by_todays_rules}."
            yield from output.labelled("Note", [earlier])
        yield ""
    yield (
        f"q allows for the study's {count(len(found), 'full stage')}: of the findings with q under 0.05, "
        "no more than 1 in 20 should be a fluke."
    )


@app.command()
def opinion(id: WorkId, folder: Folder = HERE, as_json: Json = False) -> None:
    """Have a model check a run's code against its plan."""
    study = Study(folder)
    run = study.opinion(id)
    output.emit(as_json, {"runs": [run_output.run_value(study, run)]}, run_output.run_lines(study, run))


@app.command()
def compare(
    a: Annotated[
        str, Argument(metavar="A", help="A run, or an experiment for its latest run.", autocompletion=work_ids)
    ],
    b: Annotated[str, Argument(metavar="B", help="The run or experiment to compare it with.", autocompletion=work_ids)],
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Show two runs side by side.

    It shows their results, and what differs in their plans, code, data and packages. No test between them is made: for
    that, make both variants conditions of one plan.
    """
    made = Study(folder).compare(a, b)
    output.emit(as_json, made.model_dump(mode="json"), [str(made)])


@app.command()
def comment(id: WorkId, text: Remark, author: Author = None, folder: Folder = HERE, as_json: Json = False) -> None:
    """Comment on a finding, or steer a search.

    A finding's report shows the comment, and `ideas follow-up` reads it. For a search, give its id (search-1): the
    model reads the comment before its next change. For an idea, see `ideas comment`.
    """
    study = Study(folder)
    is_a_search = id.strip().lower().startswith("search-")
    record = (study.comment_on_search if is_a_search else study.comment_on_finding)(id, text, author=author)
    lines = [f"{each.author}, {each.time:%Y-%m-%d %H:%M} UTC: {each.text}" for each in record.comments]
    value = {"search" if is_a_search else "run": record.id, **record.model_dump(mode="json", include={"comments"})}
    output.emit(as_json, value, lines)


@app.command()
def ask(
    id: WorkId,
    question: Annotated[str, Argument(help="Your question, in quotes.")],
    code: Annotated[
        Path | None,
        Option(metavar="FILE", help="A Python file with your own cell, which reads the DataFrame `trials`."),
    ] = None,
    author: Author = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Ask a question of a finding's rows.

    One cell answers it, in the sandbox. A model writes the cell, unless you give --code. The model is shown the
    columns' names and types, and no value.

    The answer is exploratory, changes no verdict, and is added to the run's explorations.ipynb. The exit status is 1 if
    the cell fails.
    """
    study = Study(folder)
    answer = study.ask(id, question, code=None if code is None else read_text(code), author=author)
    notebook = study.folder / "runs" / answer.run / NOTEBOOK
    value = {**answer.model_dump(mode="json"), "exploratory": True, "notebook": str(notebook)}
    output.emit(as_json, value, [str(answer), f"Notebook: {output.near(notebook)}"])
    if answer.error:
        raise Exit(1)
