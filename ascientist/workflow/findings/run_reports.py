"""Writing a run's reports from its executed notebook."""

from collections.abc import Iterable
from pathlib import Path

import nbformat

from ascientist.errors import AscientistError, InputError, suggest
from ascientist.evidence.finding import conclude
from ascientist.evidence.multiplicity import study_findings
from ascientist.experiments.notebooks.rendering import code_digest, own_cells
from ascientist.records.run import Run
from ascientist.reports import typeset
from ascientist.reports.content import Evidence, Report
from ascientist.reports.formats import FORMATS, as_html
from ascientist.reports.run_report import run_document
from ascientist.store import files
from ascientist.store.folder import Store
from ascientist.store.results import BrokenResults, closing_record, read_results, result_files
from ascientist.workflow.context.run_status import all_runs, runs_of


def report(store: Store, id: str, format: str) -> Path:
    """Writes the report of this run, or of this experiment's latest."""
    if format not in typeset.FORMATS:
        raise InputError(f'A report cannot be written as "{format}"; {suggest(format, typeset.FORMATS)}')
    runs = runs_of(store, id)
    if not runs:
        raise InputError(f"{id} has not been run. Start it with `ascientist run {id}`.")
    if runs[-1].status == "running":
        raise InputError(f"{runs[-1].id} is still running. `ascientist status` shows how far it is.")
    if format not in FORMATS:
        return typeset.save(run_document(report_of(store, runs[-1])), format, store.run_folder(runs[-1].id) / "report")
    if format == "html":  # the page that every run ends with is the small one
        (page,) = as_html(report_of(store, runs[-1]), interactive=True).values()
        return files.write(store.run_folder(runs[-1].id) / "report.html", page)
    return write_reports(store, runs[-1], [format])[format]


def write_reports(store: Store, run: Run, formats: Iterable[str] = FORMATS) -> dict[str, Path]:
    content, folder = report_of(store, run), store.run_folder(run.id)
    for format in formats:
        for name, text in FORMATS[format](content).items():
            files.write(folder / name, text)
    return {format: folder / f"report.{format}" for format in formats}


def report_of(store: Store, run: Run) -> Report:
    idea, others = store.idea_of(run), [other for other in all_runs(store) if other.id != run.id]
    findings = study_findings([*others, run])
    return Report(
        run=run,
        evidence=_evidence(store, run) if run.status == "completed" else None,
        idea=idea,
        papers=[store.papers.get(paper) for paper in idea.papers] if idea else [],
        other_runs=_same_question(store, run, others),
        among=next((each for each in findings if each.run == run.id), None),
        findings=len(findings),
    )


def _same_question(store: Store, run: Run, others: list[Run]) -> list[Run]:
    """Adding an edited folder, or planning an idea again, makes another experiment but no new question."""
    ideas = {experiment.id: experiment.idea or experiment.id for experiment in store.experiments.all()}
    return [
        other
        for other in others
        if ideas.get(other.experiment) == ideas.get(run.experiment) or other.plan.title == run.plan.title
    ]


def _evidence(store: Store, run: Run) -> Evidence:
    try:
        if edited := store.edited_codeblocks(run):
            raise BrokenResults(f"the codeblock {edited[0].name} was edited")
        return read_evidence(run, store.run_folder(run.id))
    except BrokenResults as error:
        raise AscientistError(
            f"No report can be made from {store.folder / run.attempts[-1].notebook}: {error}. "
            f"Restore the run's files, or start a new run with `ascientist run {run.experiment}`."
        ) from error


def read_evidence(run: Run, folder: Path) -> Evidence:
    """The code and results in the run's folder. Raises BrokenResults unless they are those that the run executed."""
    try:
        notebook = nbformat.read(folder / f"{run.stage}.ipynb", as_version=4)
        closing, cells = closing_record(notebook), own_cells(notebook)
        if code_digest(notebook) != run.attempts[-1].code_digest:
            raise BrokenResults("the notebook's code was edited")
        if closing != run.attempts[-1].closing:
            raise BrokenResults("the notebook was saved with other results")
        tables = {name: (folder / name).read_bytes() for name in result_files(run.plan, run.stage)}
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        raise BrokenResults(str(error)) from error
    results = read_results(closing, tables, run.plan, run.stage, run.seed)
    return Evidence(cells, results, conclude(run.plan, results).with_opinions_of(run))
