"""Writing a run's reports from its executed notebook."""

from collections.abc import Iterable
from pathlib import Path

import nbformat

from ascientist.errors import AscientistError, InputError, suggest
from ascientist.evidence.finding import conclude
from ascientist.experiments.notebook import code_digest, own_cells
from ascientist.records.run import Run
from ascientist.reports.content import Evidence, Report
from ascientist.reports.formats import FORMATS
from ascientist.store import files
from ascientist.store.folder import Store
from ascientist.store.results import BrokenResults, closing_record, read_results, result_files
from ascientist.workflow.status import runs_of


def report(store: Store, id: str, format: str) -> Path:
    """Writes the report of this run, or of this experiment's latest."""
    if format not in FORMATS:
        raise InputError(f'A report cannot be written as "{format}"; {suggest(format, FORMATS)}')
    runs = runs_of(store, id)
    if not runs:
        raise InputError(f"{id} has not been run. Start it with `ascientist run {id}`.")
    if runs[-1].status == "running":
        raise InputError(f"{runs[-1].id} is still running. `ascientist status` shows how far it is.")
    return write_reports(store, runs[-1], [format])[format]


def write_reports(store: Store, run: Run, formats: Iterable[str] = FORMATS) -> dict[str, Path]:
    idea = store.idea_of(run)
    content = Report(
        run=run,
        evidence=_evidence(store, run) if run.status == "completed" else None,
        idea=idea,
        papers=[store.papers.get(paper) for paper in idea.papers] if idea else [],
        other_runs=[other for other in runs_of(store, run.experiment) if other.id != run.id],
    )
    folder = store.run_folder(run.id)
    for format in formats:
        for name, text in FORMATS[format](content).items():
            files.write(folder / name, text)
    return {format: folder / f"report.{format}" for format in formats}


def _evidence(store: Store, run: Run) -> Evidence:
    """The notebook's code and results, once they are known to be those that the run executed."""
    path = store.folder / run.attempts[-1].notebook
    try:
        notebook = nbformat.read(path, as_version=4)
        closing, cells = closing_record(notebook), own_cells(notebook)
        if code_digest(notebook) != run.attempts[-1].code_digest:
            raise BrokenResults("the notebook's code was edited")
        if edited := store.edited_codeblocks(run):
            raise BrokenResults(f"the codeblock {edited[0].name} was edited")
        if closing != run.attempts[-1].closing:
            raise BrokenResults("the notebook was saved with other results")
        tables = {name: path.with_name(name).read_bytes() for name in result_files(run.plan, run.stage)}
        results = read_results(closing, tables, run.plan, run.stage, run.seed)
    except (BrokenResults, OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        raise AscientistError(
            f"No report can be made from {path}: {error}. "
            f"Restore the run's files, or start a new run with `ascientist run {run.experiment}`."
        ) from error
    return Evidence(cells, results, conclude(run.plan, results))
