"""How every operation begins, is held and ends.

A task calls `begin` with the call of `Study` that would do it again. That call is what `resume` makes.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from ascientist.errors import AscientistError, BadReply, Infeasible, InputError, code_of, explain
from ascientist.records.base import now
from ascientist.records.work.operation import Operation, OperationStatus
from ascientist.store.folder import Busy, Store
from ascientist.workflow.context.active_operation import ActiveOperation, current_operation, made_current
from ascientist.workflow.context.people import acting_agent, signature
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations.cancellation import Cancelled, cancellable
from ascientist.workflow.operations.status import open_operations


class OperationCancelled(AscientistError):
    """What a cancelled command raises to its caller, who did not press Ctrl-C."""


def cancelled_message(id: str) -> str:
    return f"{id} was cancelled. `ascientist resume {id}` goes on with it."


def as_stored_paths(sources: Sequence[str | os.PathLike[str]]) -> list[str]:
    """Arguments that mean the same from any folder: a file gets its absolute path, and an identifier stays."""
    stored = []
    for source in sources:
        path = Path(source).expanduser().absolute()
        is_file = False
        with suppress(OSError):  # such as an address that is too long for a file's name
            is_file = path.exists()
        stored.append(os.fspath(path if is_file else source))
    return stored


@contextmanager
def begin(
    workspace: Workspace,
    task: str,
    arguments: Sequence[Any] = (),
    options: Mapping[str, Any] | None = None,
    terms: Any = None,
) -> Iterator[ActiveOperation]:
    """The unfinished operation of this task with the same terms, or else a new one.

    The terms are all the arguments and options, unless others are given. An error that ends the block ends the
    operation, with its work left for `resume`.
    """
    store = workspace.store
    call = Operation(
        task=task,
        arguments=to_jsonable_python(arguments),
        options=to_jsonable_python(options or {}),
        author=signature(),
        by_agent=bool(acting_agent()),
        unfinished=True,
    )
    call.terms = [call.arguments, dict(call.options)] if terms is None else to_jsonable_python(terms)
    outer = current_operation(workspace.folder)
    handed_over = outer if outer and outer.record.task == task and not outer.begun else None
    try:
        with ExitStack() as stack:
            if handed_over and handed_over.resumed:
                active = handed_over
            elif earlier := _hold_unfinished(stack, workspace, call):
                active = earlier
                if handed_over:  # the job only carries the earlier operation
                    handed_over.begun = True
                    handed_over.record.unfinished = False
                    handed_over.record.carries = earlier.id
                    handed_over.save()
            elif handed_over:
                active = handed_over
            else:
                with store.database.transaction():  # so that nobody sees it before it is locked
                    store.operations.add(call)
                    stack.enter_context(store.working_on(call.id))
                active = stack.enter_context(_running(workspace, call))
            active.begun = True
            active.record.terms = active.record.terms or call.terms
            active.record.resume_with = call.call
            active.record.unfinished = True
            active.save()
            yield active
    except Cancelled:
        if outer:
            raise
        raise OperationCancelled(cancelled_message(call.id or active.id)) from None


@contextmanager
def hold(workspace: Workspace, id: str) -> Iterator[ActiveOperation | None]:
    """Holds a stored operation while its task is called. None if another process has ended it meanwhile.

    Raises Busy if one is still at it.
    """
    store = workspace.store
    with store.working_on(id):
        record = store.operations.get(id)
        if not (record.unfinished or record.live):
            yield None
            return
        if record.status != "starting":
            store.cancel_request(id).unlink(missing_ok=True)  # one that a killed process never saw
        with _running(workspace, record) as active:
            yield active


def unfinished_of(store: Store, task: str, terms: JsonValue = None) -> list[Operation]:
    """The stopped operations of this task that have work left, the latest first."""
    stopped = [each for each in open_operations(store) if each.task == task and each.unfinished and not each.live]
    return [each for each in reversed(stopped) if terms is None or each.terms == terms]


def give_up(store: Store, id: str) -> None:
    """Marks a stopped operation as having no work left, since something else has done it or taken its place."""
    with suppress(Busy), store.working_on(id), store.operations.editing(id) as operation:
        operation.unfinished = False
        operation.cleared = True
        if operation.live:
            operation.status = "interrupted"
        _give_up_parts(store, id)


def _give_up_parts(store: Store, id: str) -> None:
    for part in store.operations.open():
        if part.parent == id:
            give_up(store, part.id)


def _is_the_same_work(earlier: Operation, call: Operation) -> bool:
    if earlier.terms is not None:
        return earlier.terms == call.terms
    # A job that ended in the queue has only the call that it was given.
    same_options = all(call.options.get(key) == value for key, value in earlier.options.items())
    return earlier.arguments == call.arguments and same_options


def _hold_unfinished(stack: ExitStack, workspace: Workspace, call: Operation) -> ActiveOperation | None:
    for earlier in unfinished_of(workspace.store, call.task):
        if not _is_the_same_work(earlier, call):
            continue
        with suppress(Busy), ExitStack() as attempt:
            if active := attempt.enter_context(hold(workspace, earlier.id)):
                stack.push(attempt.pop_all())
                return active
    return None


@contextmanager
def _running(workspace: Workspace, record: Operation) -> Iterator[ActiveOperation]:
    store = workspace.store
    parent = current_operation(workspace.folder)
    active = ActiveOperation(store, record, parent)
    record.parent = parent.id if parent else None
    record.status = "running"
    record.reason = record.error = record.ended = None
    record.cleared = False
    request = store.cancel_request(record.id)
    workspace.progress.listeners.append(active.hear)
    try:
        active.save()
        with made_current(active), cancellable(request.exists, active.scope.stop):
            if request.exists():  # before anything is spent
                raise Cancelled
            yield active
    except BaseException as error:
        with suppress(AscientistError):  # on a full disk, its free lock says as much
            _end_with_error(active, error)
        raise
    else:
        status, reason, has_work_left = active.ending
        _end(active, status, reason, has_work_left and record.unfinished)  # a job may only have carried another
    finally:
        active.scope.stop.set()
        workspace.progress.listeners.remove(active.hear)


def _end_with_error(active: ActiveOperation, error: BaseException) -> None:
    record = active.record
    if isinstance(error, Cancelled) or active.scope.stop.is_set():
        _end(active, "cancelled", "It was cancelled.", record.unfinished)
    elif not isinstance(error, Exception):
        _end(active, "interrupted", "It was stopped.", record.unfinished)
    else:
        # An answer, or a wrong argument, would be the same again. An outage or an empty account may pass.
        has_progress = record.runs or record.state
        is_final = isinstance(error, InputError | BadReply | Infeasible) and not has_progress
        if isinstance(error, InputError) and active.resumed:  # such as a key that this terminal lacks
            is_final = False
        record.error = code_of(error)
        _end(active, "failed", explain(error), record.unfinished and not is_final)


def _end(active: ActiveOperation, status: OperationStatus, reason: str | None, unfinished: bool) -> None:
    record = active.record
    owns_its_parts = record.unfinished
    record.status = status
    record.reason = reason
    record.unfinished = unfinished
    record.activity = ""
    record.ended = now()
    with active.store.database.transaction():
        active.save()
        if owns_its_parts and not unfinished:
            _give_up_parts(active.store, record.id)
