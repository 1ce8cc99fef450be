"""Finding operations, as they stand now."""

from datetime import timedelta

from ascientist.records.base import now
from ascientist.records.work.operation import Operation
from ascientist.store.folder import Store
from ascientist.text import one_line

LOG_FILE = "log.txt"
_TIME_TO_START = timedelta(minutes=2)


def all_operations(store: Store) -> list[Operation]:
    return [as_it_stands(store, operation) for operation in store.operations.all()]


def open_operations(store: Store) -> list[Operation]:
    """Those that are at work or have work left, oldest first."""
    return [as_it_stands(store, operation) for operation in store.operations.open()]


def outermost(operations: list[Operation]) -> list[Operation]:
    """Without the parts of others among them, which are cancelled and resumed with those."""
    wholes = {operation.id for operation in operations if operation.unfinished}
    return [operation for operation in operations if operation.parent not in wholes]


def as_it_stands(store: Store, operation: Operation) -> Operation:
    """A process that is killed writes nothing, so its end shows only in its lock."""
    if not operation.live or store.is_worked_on(operation.id):
        return operation
    operation = store.operations.get(operation.id)  # it may have begun or ended since it was read
    if not operation.live or store.is_worked_on(operation.id):
        return operation
    if operation.status != "starting" or not operation.detached:
        operation.status = "interrupted"
        operation.activity = ""
        operation.reason = "The process that did it ended."
        return operation
    log = store.job_folder(operation.id) / LOG_FILE
    said = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
    if now() - operation.started > _TIME_TO_START or any(line.startswith("Traceback") for line in said):
        operation.status = "failed"
        operation.reason = f"Its process did not start. {one_line(said[-1]) if said else ''}".strip()
    return operation
