"""The table of what came of each idea."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from ascientist.errors import InputError
from ascientist.records.runs.outcome import Outcome
from ascientist.store import files
from ascientist.store.folder import Store
from ascientist.text import one_line
from ascientist.workflow.context.run_status import all_runs

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def outcomes(store: Store) -> list[Outcome]:
    experiments = {experiment.id: experiment for experiment in store.experiments.all()}
    runs = all_runs(store)
    rows = []
    for idea in store.ideas.all():
        for run in runs:
            if experiments[run.experiment].idea != idea.id:
                continue
            cells = run.versions[-1].cells if run.versions else []
            building = [call for call in store.calls.all(run.id) if call.step.task in ("build", "reflect")]
            rows.append(
                Outcome(
                    idea=idea.id,
                    name=idea.name,
                    with_comments=experiments[run.experiment].with_comments,
                    run=run.id,
                    status="infeasible" if run.infeasible else run.status,
                    **run.model_dump(include={"experiment", "stage", "verdict", "confirmed", "established", "reason"}),
                    blocked=run.blocked,
                    iterations=run.iterations,
                    code_lines=sum(cell.source.count("\n") + 1 for cell in cells),
                    minutes=round(run.seconds / 60, 2),
                    builder_output_tokens=sum(call.reply.output_tokens for call in building if call.reply),
                    **run.usage.model_dump(include={"input_tokens", "output_tokens"}),
                    cost_usd=run.cost_usd,
                )
            )
        if idea.infeasible:
            rows.append(Outcome(idea=idea.id, name=idea.name, status="infeasible", reason=idea.infeasible))
    return rows


def check_table(path: Path) -> None:
    if path.suffix.lower() not in _SEPARATORS or path.is_dir():
        raise InputError(f"{path} cannot hold the table. Name a file that ends in .csv or .tsv.")


def write_table(path: Path, rows: Sequence[Outcome]) -> None:
    """Writes the table with the byte order mark that Excel needs, and no cell that it would take for a formula."""
    check_table(path)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=_SEPARATORS[path.suffix.lower()], lineterminator="\n")
    writer.writerow(Outcome.model_fields)
    for row in rows:
        writer.writerow(_escape_formula(value) if isinstance(value, str) else value for _, value in row)
    files.write(path, text.getvalue().encode("utf-8-sig"))


def _escape_formula(text: str) -> str:
    return re.sub(r"^(?=[-+=@])", "'", one_line(text))
