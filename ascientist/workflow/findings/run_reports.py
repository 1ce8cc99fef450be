"""Writing a run's reports from its stored result and evidence."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ascientist.errors import InputError
from ascientist.evidence import tries
from ascientist.evidence.multiplicity import benjamini_hochberg
from ascientist.records.findings.history import History, TrySummary, discovery_p
from ascientist.records.runs.run import Run
from ascientist.reports import typeset
from ascientist.reports.content import Report
from ascientist.reports.exhibits import Exhibit, metric_exhibits
from ascientist.reports.formats import FORMATS, as_html
from ascientist.reports.run_report import run_document
from ascientist.store import files
from ascientist.store.folder import Store
from ascientist.workflow.context.run_status import as_it_stands, latest_run
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.findings.evidence import edited_copies, evidence_of, restate_copy


def report(workspace: Workspace, id: str, format: str) -> Path:
    """Writes the report of this run, or of this experiment's latest."""
    typeset.check_report_format(format)
    store = workspace.store
    run = latest_run(store, id)
    if run.status == "running":
        raise InputError(f"{run.id} is still running. `ascientist status` shows how far it is.")
    tell_of_edited_copies(workspace, run)
    if format not in FORMATS:
        document = run_document(report_of(store, run))
        return typeset.save(document, format, store.run_folder(run.id) / "report", workspace.progress.notice)
    if format == "html":  # the page that every run ends with is the small one
        (page,) = as_html(report_of(store, run), interactive=True).values()
        return files.write(store.run_folder(run.id) / "report.html", page)
    return write_reports(store, run, [format])[format]


def by_setting(store: Store, id: str) -> list[Exhibit]:
    """Each metric of a run by setting and category, as its report has them."""
    run = latest_run(store, id)
    if run.status != "completed":
        raise InputError(f"{run.id} has no results: it is {run.outcome()}.")
    return metric_exhibits(run.plan, evidence_of(store, run).results)


def tell_of_edited_copies(workspace: Workspace, run: Run) -> None:
    if run.status == "completed" and (edited := edited_copies(workspace.store, run)):
        workspace.progress.notice(
            f"Changed in the folder of {run.id} since it was executed: {', '.join(edited)}. "
            "The study keeps the originals, and uses those."
        )


def write_reports(store: Store, run: Run, formats: Iterable[str] = FORMATS) -> dict[str, Path]:
    restate_copy(store, run)
    content = report_of(store, run)
    folder = store.run_folder(run.id)
    for format in formats:
        for name, text in FORMATS[format](content).items():
            files.write(folder / name, text)
    return {format: folder / f"report.{format}" for format in formats}


def report_of(store: Store, run: Run) -> Report:
    idea = store.idea_of(run)
    return Report(
        run=run,
        evidence=evidence_of(store, run) if run.status == "completed" else None,
        idea=idea,
        papers=[store.papers.get(paper) for paper in idea.papers] if idea else [],
        history=_history(store, run),
    )


def _history(store: Store, run: Run) -> History:
    """From the study's index of runs, so that it costs the same however many there are."""

    @cache
    def load(id: str) -> Run:
        return run if id == run.id else as_it_stands(store, store.runs.get(id))

    own = TrySummary.of(run)
    others = store.runs.other_tries(run)
    summaries = sorted([*others.telling, own], key=lambda summary: (len(summary.run), summary.run))
    history = tries.history(run.id, summaries, load)
    history.runs = others.runs + 1
    history.full_attempts = others.full_attempts + own.full_attempts
    if run.agent:
        history.study = store.runs.all_tries()
    if run.confirmed and (p := discovery_p(run)) is not None:
        p_values = [p, *store.runs.other_p_values(run)]
        history.findings = len(p_values)
        history.q = benjamini_hochberg(p_values)[0]
    return history
