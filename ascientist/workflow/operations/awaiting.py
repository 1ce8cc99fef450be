"""`wait`: for the work on a job, a run, a search or the like, and for the approval that it has asked for."""

import time
from dataclasses import dataclass

from ascientist.records.improving.search import Search
from ascientist.records.runs.run import Run
from ascientist.records.work.operation import Operation
from ascientist.store.explorations import ExplorationFiles, is_exploration
from ascientist.store.folder import Store
from ascientist.store.searches import SearchFiles, is_search
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.operations.status import all_operations


@dataclass
class Standing:
    """Where the work on one id stands."""

    operation: Operation | None  # the one that is at work or, if none is, the last to have ended
    run: Run | None
    search: Search | None
    exploration: str | None

    @property
    def at_work(self) -> bool:
        return self.operation is not None and self.operation.live

    @property
    def asks(self) -> bool:
        """Whether it waits for a person's answer."""
        request = self.run.request if self.run else None
        return not self.at_work and request is not None and request.granted is None


def wait_for(store: Store, id: str, seconds: float) -> Standing:
    """Returns when the work has ended, when it has just asked for approval, or when the time is up.

    A request that was there at the start is waited for, since the caller knows of it.
    """
    deadline = time.monotonic() + seconds
    now = standing(store, id)
    had_asked = now.asks
    while (now.at_work or (now.asks and had_asked)) and time.monotonic() < deadline:
        time.sleep(0.25)
        now = standing(store, id)
        had_asked = had_asked and now.asks
    return now


def standing(store: Store, id: str) -> Standing:
    id = id.strip().lower()
    with store.database.transaction(write=False):  # an approval and its job are seen together
        operations = all_operations(store)
        job = store.operations.get(id) if store.operations.is_id(id) else None
        if job and (earlier := job.carries or _resumed_by(store, job)):
            job = store.operations.get(earlier)
        subject = _subject_of(job) if job else id
        search = SearchFiles(store).get(subject) if subject and is_search(subject) else None
        exploration = ExplorationFiles(store).get(subject).id if subject and is_exploration(subject) else None
        if exploration:
            run = _run_that_asks(store, [each for each in operations if each.subject == exploration])
        else:
            run = _latest_run(store, search.run if search else subject)
    related = _related(operations, {id, job.id if job else id, subject or id, run.id if run else id})
    ended = [each for each in related if (each.id == job.id if job else each.task != "resume")]
    last = [each for each in related if each.live] or sorted(ended, key=lambda each: each.ended or each.started)
    return Standing(last[-1] if last else None, run, search, exploration)


def _resumed_by(store: Store, job: Operation) -> str | None:
    """A job that could not resume the work speaks for itself."""
    if job.task != "resume" or not (job.live or job.status == "completed") or len(job.call.arguments) != 1:
        return None
    id = _id_given_to(job)
    return id if store.operations.is_id(id) else None


def _subject_of(job: Operation) -> str | None:
    """The search, exploration or run that the job works on, once it has come to one."""
    if job.subject and (is_search(job.subject) or is_exploration(job.subject)):
        return job.subject
    if job.runs:
        return job.runs[-1]
    if (job.task == "challenge" and job.resume_with) or (job.task == "finish" and job.status == "completed"):
        return _id_given_to(job)
    return None


def _id_given_to(job: Operation) -> str:
    return str(job.call.arguments[0]).strip().lower()


def _latest_run(store: Store, id: str | None) -> Run | None:
    runs = runs_of(store, id) if id else []
    return runs[-1] if runs else None


def _run_that_asks(store: Store, operations: list[Operation]) -> Run | None:
    """Of a joint test, the run that has the request for all of them."""
    last = max(reversed(operations), key=lambda each: each.ended or each.started, default=None)
    runs = [run for id in (last.runs if last else ()) for run in runs_of(store, id)]
    return next((run for run in runs if run.request), None)


def _related(operations: list[Operation], ids: set[str]) -> list[Operation]:
    """Those that work on one of these ids, and the jobs that resume them."""
    ids = ids | {each.id for each in operations if ids & _names_of(each)}
    return [each for each in operations if each.id in ids or ids & _names_of(each)]


def _names_of(operation: Operation) -> set[str]:
    arguments = [each for each in operation.call.arguments if isinstance(each, str)]
    return {*operation.runs, *arguments, *filter(None, [operation.subject])}
