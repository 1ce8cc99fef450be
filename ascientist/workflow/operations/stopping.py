"""`cancel`: asks operations and runs to stop, in whichever process they are."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress

from ascientist.errors import AscientistError, InputError
from ascientist.records.runs.run import Run
from ascientist.records.work.operation import Operation
from ascientist.store.folder import Busy, Store
from ascientist.workflow.context.active_operation import outermost_operation
from ascientist.workflow.context.run_status import all_runs, runs_of
from ascientist.workflow.operations import jobs
from ascientist.workflow.operations.status import as_it_stands, open_operations, outermost

_SECONDS_TO_STOP = 60


def operations_named(store: Store, id: str) -> list[Operation] | None:
    """The operation with this id, or those on this method, campaign, search or exploration. Else None."""
    if store.operations.is_id(id):
        return [as_it_stands(store, store.operations.get(id))]
    subject = id.strip().lower()
    if not re.fullmatch(r"(method|campaign|search|exploration)-\d+", subject):
        return None
    if not (found := store.operations.about(subject)):
        raise InputError(f"There is no work on {subject}. `ascientist status` lists the work that there is.")
    return [as_it_stands(store, operation) for operation in found]


def cancel(store: Store, ids: Sequence[str], wait: bool) -> list[Run]:
    """Returns the runs that were under way. An operation that is named, and had stopped already, is dismissed."""
    operations: list[Operation] = []
    runs: list[Run] = []
    for id in ids:
        named = operations_named(store, id)
        if named is None:
            runs += runs_of(store, id)
            operations += [each for each in open_operations(store) if each.live and _is_run_of(each, id)]
        else:
            operations += named
    if not ids:
        operations = open_operations(store)
    running_before = [run.id for run in all_runs(store) if run.status == "running"]
    running = [run.id for run in runs if run.status == "running"] if ids else running_before

    caller = outermost_operation()
    caller_id = caller.id if caller and caller.record.task == "cancel" else None
    # The latest first, so that no job that waits takes the place of one that stops.
    live = [
        operation.id for operation in reversed(outermost(operations)) if operation.live and operation.id != caller_id
    ]
    for id in [*live, *running]:
        store.cancel_request(id).touch()
    for operation in operations:
        if operation.waits and ids:
            jobs.clear(store, operation.id)
        elif operation.waits:
            _mark_cancelled(store, operation.id)
    if wait:
        _wait_until_stopped(store, [*live, *running])
    stopped = [runs_of(store, id)[0] for id in running_before]
    return [run for run in stopped if run.id in running or run.status == "cancelled"]


def _mark_cancelled(store: Store, id: str) -> None:
    with suppress(Busy), store.working_on(id), store.operations.editing(id) as operation:
        if operation.unfinished:
            operation.status = "cancelled"
            operation.activity = ""


def _is_run_of(operation: Operation, id: str) -> bool:
    """Such a command may not have started a run yet, as while it builds its sandbox."""
    return operation.task in ("run", "challenge") and id.strip().lower() in operation.call.arguments


def _wait_until_stopped(store: Store, ids: list[str]) -> None:
    deadline = time.monotonic() + _SECONDS_TO_STOP
    while busy := [id for id in ids if _is_at_work(store, id)]:
        if time.monotonic() > deadline:
            raise AscientistError(f"{', '.join(busy)} will stop, but has not yet. `ascientist status` shows when.")
        time.sleep(0.1)


def _is_at_work(store: Store, id: str) -> bool:
    if store.operations.is_id(id):
        return as_it_stands(store, store.operations.get(id)).live
    return store.is_worked_on(id)
