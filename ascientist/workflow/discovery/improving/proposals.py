"""`propose` and `finish`: a search whose changes a person or a coding agent gives one at a time."""

import math
from collections.abc import Mapping, Sequence

from ascientist.errors import InputError
from ascientist.experiments.improving.policy import greedy_with_branches
from ascientist.lab.edits import Edit
from ascientist.records.base import Record
from ascientist.records.improving.search import Change, Improvement, Search
from ascientist.records.runs.run import Run
from ascientist.store.folder import Busy, Store
from ascientist.store.searches import SearchFiles
from ascientist.text import one_line, typed
from ascientist.workflow.context.people import signature
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.improving.at_work import SearchAtWork
from ascientist.workflow.discovery.improving.attempts import Attempts
from ascientist.workflow.discovery.improving.command import prune_and_confirm, work_on
from ascientist.workflow.discovery.improving.reporting import write_report
from ascientist.workflow.discovery.improving.request import MOST_ATTEMPTS
from ascientist.workflow.operations.lifecycle import begin, give_up


class _Progress(Record):
    number: int | None = None  # that the change has among the search's


def propose(
    workspace: Workspace, id: str, name: str, reason: str, patch: str | None, edits: Sequence[Mapping[str, str]]
) -> Improvement:
    """Races one change against the best so far. Its outcome is that of the search's last change."""
    search = _idle_search(workspace.store, id)
    if search.stage != "searching":
        raise InputError(f"{search.id} has made its last attempt. Start another search for more changes.")
    if len(search.changes) >= MOST_ATTEMPTS:
        raise InputError(f"{search.id} has had {MOST_ATTEMPTS:,} changes. End it with `ascientist finish {search.id}`.")
    if (patch is None) == (not edits):
        raise InputError("Give the change in one form: a patch, or edits.")
    subject, replacements = one_line(typed(name, "change's name"))[:80], list(map(_edit, edits))
    options = {"reason": reason, "patch": patch, "edits": list(edits)}
    with begin(workspace, "propose", [search.id, name], options) as operation:
        operation.record.subject = search.id

        def race(work: SearchAtWork) -> None:
            attempts, changes = _attempts(work), work.search.changes
            if operation.state(_Progress).number != len(changes):
                _call_off_earlier_proposals(work, attempts)
                change = Change(
                    number=len(changes) + 1,
                    name=subject,
                    reason=one_line(reason)[:1000],
                    author=signature(),
                    base=list(work.search.best),
                )
                operation.note(_Progress(number=change.number))
                if patch is None:
                    attempts.enter_edits(change, replacements)
                else:
                    attempts.enter_patch(change, lambda: patch, [])
            attempts.race_the_latest()
            work.save()
            work.search.comments_read = len(work.search.comments)  # they are shown with its outcome

        return work_on(workspace, operation, search.id, race)


def finish(workspace: Workspace, id: str) -> Improvement:
    """Takes each winner out in turn, and has what is left meet the original. A finished search is given as it is."""
    store = workspace.store
    search = _idle_search(store, id)
    if search.stage == "done":
        runs = [store.runs.get(id) for id in (search.run, search.other_run) if id]
        return Improvement(runs=runs, search=search, report=store.relative(write_report(store, search)))

    def close(work: SearchAtWork) -> Run | None:
        if work.search.stage == "searching":
            attempts = _attempts(work)
            _call_off_earlier_proposals(work, attempts)
            work.search.ending = f"{signature()} had no more changes."
            attempts.make_all()
        return prune_and_confirm(work, math.inf)

    with begin(workspace, "finish", [search.id]) as operation:
        operation.record.subject = search.id
        return work_on(workspace, operation, search.id, close)


def _idle_search(store: Store, id: str) -> Search:
    search = SearchFiles(store).get(id)
    if not search.proposer:
        raise InputError(f"{search.id} finds its own changes. To give them, start a search with --one-at-a-time.")
    if search.status == "running":
        raise Busy(f"{search.id} is at work. `ascientist wait {search.id}` returns when it is free.")
    if search.stage == "measuring":
        raise InputError(f"{search.id} was stopped while it measured the original. Start it again with `improve`.")
    return search


def _edit(given: Mapping[str, str]) -> Edit:
    if not isinstance(given, Mapping) or given.keys() != {"path", "old", "new"}:
        raise InputError('Write each edit with the keys "path", "old" and "new".')
    if not all(isinstance(text, str) for text in given.values()):
        raise InputError('The "path", "old" and "new" of an edit must each be text.')
    return Edit(given["path"].removeprefix("./"), given["old"], given["new"].replace("\r\n", "\n"))


def _attempts(work: SearchAtWork) -> Attempts:
    return Attempts(work, MOST_ATTEMPTS, math.inf, greedy_with_branches)


def _call_off_earlier_proposals(work: SearchAtWork, attempts: Attempts) -> None:
    attempts.call_off_the_race()
    for earlier in work.workspace.store.operations.about(work.search.id):
        if earlier.unfinished and earlier.id != work.operation.id:
            give_up(work.workspace.store, earlier.id)
