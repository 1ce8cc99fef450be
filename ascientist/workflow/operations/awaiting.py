"""`wait`: for the work on a job, an experiment, a run or a search, and for the approval that it has asked for."""

import time
from dataclasses import dataclass

from ascientist.records.improving.search import Search
from ascientist.records.runs.run import Run
from ascientist.records.work.operation import Operation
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
    with store.database.transaction(write=False):  # an approval and its job are seen together
        operations = all_operations(store)
        id = id.strip().lower()
        job = store.operations.get(id) if store.operations.is_id(id) else None
        subject = _subject_of(job, operations) if job else id
        search = SearchFiles(store).get(subject) if subject and is_search(subject) else None
        run_or_experiment = search.run if search else subject
        runs = runs_of(store, run_or_experiment) if run_or_experiment else []
    names = {id, subject, *(run.id for run in runs[-1:])}
    names |= {each.id for each in operations if names & _names_of(each)}
    related = [each for each in operations if each.id in names or names & _names_of(each)]
    ended = [each for each in related if each.task != "resume" and (job is None or each.id == job.id)]
    last = [each for each in related if each.live] or sorted(ended, key=lambda each: each.ended or each.started)
    return Standing(last[-1] if last else job, runs[-1] if runs else None, search)


def _subject_of(job: Operation, operations: list[Operation]) -> str | None:
    """The search, run or experiment that the job works on, or the earlier operation that it carries does."""
    for operation in (job, *(each for each in operations if each.parent == job.id)):
        if operation.subject and is_search(operation.subject):
            return operation.subject
        if operation.runs:
            return operation.runs[-1]
    got_far = job.stopped_for_approval or job.status == "completed"
    if (job.task in ("run", "challenge", "finish") and got_far) or (job.task == "challenge" and job.resume_with):
        return str(job.call.arguments[0]).strip().lower()
    return None


def _names_of(operation: Operation) -> set[str]:
    arguments = [each for each in operation.call.arguments if isinstance(each, str)]
    return {*operation.runs, *arguments, *filter(None, [operation.subject])}
