"""Writes a search's report."""

from pathlib import Path

from ascientist.records.improving.search import Search
from ascientist.records.runs.run import Run
from ascientist.reports import typeset
from ascientist.reports.search_report import search_document
from ascientist.reports.typeset.nodes import Document
from ascientist.store.folder import Store
from ascientist.store.searches import SearchFiles
from ascientist.workflow.context.run_status import as_it_stands
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.improving.patch_writing import write_patch


def write_report(store: Store, search: Search) -> Path:
    """Writes report.md and report.html in the search's folder, and returns the second."""
    document, stem = _document(store, search), _stem(store, search)
    typeset.save(document, "md", stem)
    return typeset.save(document, "html", stem)


def report(workspace: Workspace, id: str, format: str) -> Path:
    """Writes the report again, from the search and its final run as they stand now."""
    typeset.check_report_format(format)
    store = workspace.store
    search = SearchFiles(store).get(id)
    page = write_report(store, search)  # whatever the format, so that these two never give an older answer than it
    if format in ("html", "md"):
        return page.with_suffix(f".{format}")
    return typeset.save(_document(store, search), format, _stem(store, search), workspace.progress.notice)


def follow(store: Store, run: Run) -> None:
    """Writes the patch and the report of the search that ended in this run again, after a challenge or a veto."""
    searches = SearchFiles(store)
    for ended in searches.all():
        if ended.run == run.id and ended.status == "completed":
            with searches.editing(ended.id) as search:
                write_patch(store, search, run)
            write_report(store, search)


def _document(store: Store, search: Search) -> Document:
    run = as_it_stands(store, store.runs.get(search.run)) if search.run else None
    return search_document(search, run, store.folder)


def _stem(store: Store, search: Search) -> Path:
    return SearchFiles(store).folder(search.id) / "report"
