"""Long work: listing, cancelling and resuming it, and doing it in the background."""

import inspect
from pathlib import Path
from typing import Any

from pydantic_core import PydanticSerializationError, to_jsonable_python

from ascientist.errors import InputError, suggest
from ascientist.records.display import Listing
from ascientist.records.runs.run import Batch, Run
from ascientist.records.work.operation import Operation
from ascientist.records.work.registry import REGISTRY
from ascientist.records.work.snapshot import Snapshot
from ascientist.study.base import Base, Scheduler
from ascientist.workflow.operations import jobs, snapshot, status, stopping


class Operations(Base):
    def operations(self, *, all: bool = False) -> list[Operation]:
        """Lists the long commands and jobs that are under way or wait to be resumed.

        With `all`, it lists every one, with its parts.
        """
        store = self._workspace().store
        if all:
            return Listing(status.all_operations(store))
        return Listing(each for each in status.outermost(status.open_operations(store)) if each.live or each.waits)

    def cancel(self, *ids: str, wait: bool = True) -> list[Run]:
        """Stops these operations, runs, experiments, methods, campaigns or searches, or else all work, in any process.

        Returns the runs that were stopped. With `wait=False` it returns without waiting for them to stop.
        """
        return Listing(stopping.cancel(self._workspace().store, ids, wait))

    def resume(self, *ids: str, scheduler: Scheduler = None) -> Batch:
        """Goes on with these operations, runs, methods or campaigns, and returns when no work on them is left.

        With no id: all that was interrupted or, if there is nothing, what was cancelled last and every cancelled run.
        """
        from ascientist.workflow.runs.resuming import resume

        def call(operation: Operation) -> object:
            method = getattr(self, operation.task)
            options: dict[str, Any] = dict(operation.call.options)
            if scheduler and "scheduler" in inspect.signature(method).parameters:
                options["scheduler"] = scheduler
            return method(*operation.call.arguments, **options)

        with self._workspace().on(scheduler) as workspace:
            return resume(workspace, ids, call)

    def submit(self, task: str, /, *arguments: Any, **options: Any) -> Operation:
        """Has a detached process call this method of the study, as in `submit("run", "exp-1")`, and returns at once.

        The process gets this one's environment variables, and outlives it.
        """
        if task not in REGISTRY:
            raise InputError(f'A study has no task "{task}"; {suggest(task, REGISTRY)}')
        try:
            inspect.signature(getattr(self, task)).bind(*arguments, **options)
            plain = to_jsonable_python([arguments, options])
        except (TypeError, PydanticSerializationError) as error:
            raise InputError(f"{task} cannot be called with these arguments: {error}.") from error
        return jobs.submit(self._workspace().start_study(), task, *plain)

    def jobs(self) -> list[Operation]:
        """Lists every job, which is work that `submit` started in the background, as it stands now."""
        return Listing(each for each in status.all_operations(self._workspace().store) if each.detached)

    def wait(self, job: Operation | str) -> Operation:
        """Waits until a job has ended, in whatever way, and returns it."""
        return jobs.wait(self._workspace().store, job if isinstance(job, str) else job.id)

    def _uploads(self) -> Path:
        """Where files wait, a folder for each job, that the job removes when it has taken them in."""
        return self._workspace().start_study().uploads

    def _clear(self, job: str) -> Operation:
        return jobs.clear(self._workspace().store, job)

    def _refresh(self, seen: Snapshot) -> set[str]:
        return snapshot.refresh(self._workspace(), seen)
