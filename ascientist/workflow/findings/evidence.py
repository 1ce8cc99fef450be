"""Reading the files that a run's result rests on."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ascientist.errors import AscientistError
from ascientist.evidence.finding import conclude
from ascientist.experiments.notebooks.layout import notebook_bytes
from ascientist.experiments.notebooks.rendering import code_digest
from ascientist.experiments.notebooks.standing import STANDING_CELLS, restate
from ascientist.lab.protocol import logs_file
from ascientist.records.runs.cell_numbers import STORY_RULES
from ascientist.records.runs.finding import Results
from ascientist.records.runs.run import Run
from ascientist.records.runs.stage_result import CURRENT_RULES
from ascientist.reports.content import Evidence
from ascientist.store import files
from ascientist.store.folder import Store
from ascientist.store.results import BrokenResults, closing_record, files_of_the_result, read_results
from ascientist.workflow.findings.notebook_analysis import add_analysis

_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)


def evidence_file(store: Store, run: Run, name: str) -> bytes:
    """A file of the run's result, as it was executed.

    Of a result from before studies kept their evidence, a file that had been changed by then is read from its folder.
    """
    assert run.result
    if digest := run.result.evidence.get(name):
        return store.evidence.read(digest)
    try:
        return (store.run_folder(run.id) / name).read_bytes()
    except OSError as error:
        raise _lost(store, run, f"{name} is missing") from error


def evidence_of(store: Store, run: Run) -> Evidence:
    tables = {name: evidence_file(store, run, name) for name in files_of_the_result(run)}
    try:
        return with_results(run, checked_results(run, tables))
    except BrokenResults as error:
        raise _lost(store, run, str(error)) from error


def executed_notebook(store: Store, run: Run) -> bytes:
    """The sandbox's cells are as they were executed. The host's are in today's words, with today's standing."""
    content = evidence_file(store, run, f"{run.stage}.ipynb")
    try:
        notebook = _parsed(content)
        check_notebook(run, notebook)
    except (BrokenResults, *_UNREADABLE) as error:
        raise _lost(store, run, f"{run.stage}.ipynb is not as it was executed ({error})") from error
    if not has_a_story(run):
        return content
    add_analysis(notebook, run.plan, run.versions[-1].cells, evidence_of(store, run).results, run.claims)
    restate(notebook, run)
    return notebook_bytes(notebook)


def restate_copy(store: Store, run: Run) -> None:
    """Brings the answer in the run's folder up to date, and keeps whatever else was edited in that notebook."""
    if not has_a_story(run):
        return
    path = store.run_folder(run.id) / f"{run.stage}.ipynb"
    with suppress(OSError, *_UNREADABLE):  # it is only a copy, which its owner may have removed or broken
        notebook = _parsed(path.read_bytes())
        before = _standing(notebook)
        restate(notebook, run)
        if before and before != _standing(notebook):
            files.write(path, notebook_bytes(notebook))


def has_a_story(run: Run) -> bool:
    """Whether its result's notebook has the cells that the host adds."""
    return run.result is not None and run.result.rules >= STORY_RULES


def edited_copies(store: Store, run: Run) -> list[str]:
    """The files in the run's folder that are no longer those that its result rests on."""
    assert run.result
    folder = store.run_folder(run.id)
    edited = [path.relative_to(folder).as_posix() for path in store.edited_codeblocks(run)]
    for name, digest in run.result.evidence.items():
        path = folder / name
        if name == logs_file(run.stage):  # which has no copy
            continue
        if not path.is_file() or (files.sha256(path) != digest and not _is_restated(store, run, path)):
            edited.append(name)
    return edited


def _is_restated(store: Store, run: Run, copy: Path) -> bool:
    """Whether the copy differs from the evidence only in where the finding stands."""
    if copy.suffix != ".ipynb" or not has_a_story(run):
        return False
    try:
        notebooks = [_parsed(content) for content in (copy.read_bytes(), evidence_file(store, run, copy.name))]
        own, kept = ([cell for cell in each.cells if cell.id not in STANDING_CELLS] for each in notebooks)
    except _UNREADABLE:
        return False
    return own == kept


def _parsed(content: bytes) -> NotebookNode:
    notebook: NotebookNode = nbformat.v4.to_notebook(json.loads(content))
    return notebook


def _standing(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.get("id") in STANDING_CELLS]


def with_results(run: Run, results: Results) -> Evidence:
    """The run's stored finding with its rows and, where earlier rules judged it, with what today's give."""
    assert run.result
    by_todays_rules = None
    if run.result.rules < CURRENT_RULES:
        by_todays_rules = conclude(run.plan, results).with_flags(run.remarked_flags(), run.stage)
    return Evidence(run.versions[-1].cells, results, run.finding, by_todays_rules)


def checked_results(run: Run, tables: Mapping[str, bytes]) -> Results:
    """Raises BrokenResults unless the tables are those that the run's last execution wrote."""
    closing = run.attempts[-1].closing
    if closing is None:
        raise BrokenResults("its last execution did not run to the end of its trials")
    return read_results(closing, tables, run.plan, run.stage, run.draw(run.stage), run.opened)


def check_notebook(run: Run, notebook: NotebookNode) -> None:
    """Raises BrokenResults unless it has the code and the closing record of the run's last execution."""
    if code_digest(notebook) != run.attempts[-1].code_digest:
        raise BrokenResults("the notebook's code was edited")
    if closing_record(notebook) != run.attempts[-1].closing:
        raise BrokenResults("the notebook was saved with other results")


def _lost(store: Store, run: Run, cause: str) -> AscientistError:
    return AscientistError(
        f"The evidence of {run.id} in {store.run_folder(run.id)} cannot be used: {cause}. "
        f"Restore the run's files, or start a new run with `ascientist run {run.experiment}`."
    )
