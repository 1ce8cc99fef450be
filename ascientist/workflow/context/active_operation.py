"""The operation that this thread is at work on."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

from ascientist.errors import AscientistError
from ascientist.models.scope import Scope
from ascientist.records.base import Record
from ascientist.records.runs.run import Batch
from ascientist.records.work.call import Usage, total
from ascientist.records.work.operation import Operation, OperationStatus
from ascientist.store.folder import Store
from ascientist.text import one_line

State = TypeVar("State", bound=Record)
_MOST_NOTICES = 20
_current: ContextVar["ActiveOperation | None"] = ContextVar("operation", default=None)


class ActiveOperation:
    """An operation whose lock this process holds, and which it alone writes."""

    def __init__(self, store: Store, record: Operation, parent: "ActiveOperation | None") -> None:
        self.store = store
        self.record = record
        self.parent = parent
        self.resumed = record.status != "starting"
        self.scope: Scope = Scope(
            id=record.id,
            number=store.operations.number(record.id) or 0,
            parent=parent.scope if parent else None,
            budget_usd=record.budget_usd,
            earlier_usd=record.earlier_usage.priced_usd,
            resumed_after_call=store.calls.last_number() if self.resumed else None,
        )
        self.begun = False  # whether its task has taken it over from the worker, or from `resume`
        self.by_resume = False  # whether `resume` holds it, and not the same command given again
        self.ending: tuple[OperationStatus, str | None, bool] = ("completed", None, False)
        self._saving = threading.RLock()

    @property
    def id(self) -> str:
        return self.record.id

    def save(self) -> None:
        with self.store.database.transaction(), self._saving:
            self.store.operations.save(self.record)

    def state(self, kind: type[State]) -> State:
        """What its task noted before it was cut short, or else the defaults."""
        return kind.model_validate(self.record.state)

    def note(self, state: Record) -> None:
        with self._saving:
            self.record.state = state.model_dump(mode="json")
        self.save()

    def add_run(self, run: str) -> None:
        if run not in self.record.runs:
            self.record.runs.append(run)
            self.save()

    def set_budget(self, usd: float | None) -> None:
        self.record.budget_usd = self.scope.budget_usd = usd
        self.record.call.options["budget_usd"] = usd
        self.save()

    def usage(self, *, pending: bool = False, with_runs: bool = True) -> Usage:
        own = self.store.calls.usage_of_operation(self.scope.number, pending=pending, with_runs=with_runs)
        return total([self.record.earlier_usage, own])

    def end_early(self, status: OperationStatus, reason: str) -> None:
        """It is about to return with work left, which the same command goes on with."""
        self.ending = (status, reason, True)

    def end_with(self, batch: Batch) -> Batch:
        if batch.cancelled:
            self.end_early("cancelled", "It was cancelled.")
        elif batch.problems and self.ending[0] == "completed":
            self.ending = ("failed", one_line(" ".join(batch.problems)), self.ending[2])
        return batch

    def hear(self, text: str, lasting: bool) -> None:
        """Notes a line of progress, for `status` and the workbench."""
        record = self.record
        if not record.live or text == record.activity or text in record.notices:
            return
        if lasting:
            record.notices = [*record.notices, text][-_MOST_NOTICES:]
        else:
            record.activity = text
        with suppress(AscientistError):  # on a full disk the work itself will say so
            self.save()


def current_operation(study: Path) -> ActiveOperation | None:
    """None also where the operation is another study's, as when a job verifies a bundle in a scratch study."""
    active = _current.get()
    return active if active and active.store.folder == study else None


def outermost_operation() -> ActiveOperation | None:
    active = _current.get()
    while active and active.parent:
        active = active.parent
    return active


@contextmanager
def made_current(active: ActiveOperation) -> Iterator[None]:
    token = _current.set(active)
    try:
        yield
    finally:
        _current.reset(token)
