"""`resume`: goes on with operations and runs that were cut short."""

import time
from collections.abc import Callable, Sequence
from itertools import takewhile

from ascientist.errors import InputError, LimitReached
from ascientist.records.runs.run import Batch, Run
from ascientist.records.work.operation import Operation
from ascientist.store.folder import Busy, Store
from ascientist.workflow.context.people import acting_as
from ascientist.workflow.context.run_status import all_runs, runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations.cancellation import Cancelled
from ascientist.workflow.operations.lifecycle import cancelled_message, hold
from ascientist.workflow.operations.parallel import in_parallel
from ascientist.workflow.operations.results import brief
from ascientist.workflow.operations.status import open_operations, outermost
from ascientist.workflow.operations.stopping import operations_named
from ascientist.workflow.runs import unattended
from ascientist.workflow.runs.command import close_finished_operations
from ascientist.workflow.runs.lifecycle import advance_when_free, in_order
from ascientist.workflow.runs.revision import follow_edits

Redo = Callable[[Operation], object]  # makes the operation's call of `Study` again


def resume(workspace: Workspace, ids: Sequence[str], call: Redo) -> Batch:
    """With no id: all that was interrupted or, if there is nothing, what was cancelled last and every cancelled run."""
    store = workspace.store
    operations, named_runs = _named(store, ids) if ids else (_waiting_operations(store), [])
    batch = Batch(runs=[])
    ended: dict[str, Run] = {}
    for operation in operations:
        part, cancelled = _resume_operation(workspace, operation, call)
        ended |= {run.id: run for run in part.runs}
        batch.problems += part.problems
        batch.operations += part.operations
        batch.meta = part.meta or batch.meta
        batch.digest = part.digest or batch.digest
        if cancelled:
            batch.runs = in_order(ended.values())
            return batch

    def finish(run: Run) -> Run | unattended.Setback:
        goal = run.goal or ("full" if run.stage == "full" else "pilot")

        def go_on() -> Run:
            follow_edits(workspace, run)
            return advance_when_free(workspace, run.id, goal)

        is_all_the_work = len(runs) == 1 and not batch.operations
        return go_on() if is_all_the_work else unattended.attempt(go_on)

    only_cancelled = all(operation.status == "cancelled" for operation in operations)
    runs = [run for run in (named_runs if ids else _waiting_runs(store, only_cancelled)) if run.id not in ended]
    turns = takewhile(lambda _: all(run.status != "cancelled" for run in ended.values()), runs)
    for run, outcome in in_parallel(workspace, turns, finish):
        if isinstance(outcome, unattended.Setback):
            batch.problems.append(f"{run.id}: {outcome.message}")
        ended[run.id] = runs_of(store, run.id)[0]
    if not ids:
        ended |= _await_other_commands(store)
    close_finished_operations(store)
    batch.runs = in_order(ended.values())
    return batch


def _named(store: Store, ids: Sequence[str]) -> tuple[list[Operation], list[Run]]:
    operations: list[Operation] = []
    runs: list[Run] = []
    for id in ids:
        named = operations_named(store, id)
        if named is None:
            runs += [run for run in runs_of(store, id) if store.runs.number(id) or run.stopped]
        elif any(operation.live for operation in named):
            raise Busy(f"{id} is under way. `ascientist status` shows how far it is.")
        else:
            operations += [_whole_of(store, operation) for operation in named if operation.unfinished]
    return operations, runs


def _whole_of(store: Store, operation: Operation) -> Operation:
    """A part goes on inside the operation that it belongs to, and so inside its budget."""
    parent = store.operations.get(operation.parent) if operation.parent else None
    return _whole_of(store, parent) if parent and parent.unfinished else operation


def _waiting_operations(store: Store) -> list[Operation]:
    waiting = [operation for operation in outermost(open_operations(store)) if operation.waits]
    waiting = [operation for operation in waiting if not operation.stopped_for_approval]
    interrupted = [operation for operation in waiting if operation.status != "cancelled"]
    if interrupted or not waiting:
        return interrupted
    last = max(reversed(waiting), key=lambda operation: operation.ended or operation.started)
    other_runs = [run for run in _waiting_runs(store, cancelled_too=False) if run.id not in last.runs]
    return [] if other_runs else [last]


def _waiting_runs(store: Store, cancelled_too: bool) -> list[Run]:
    """Without those of a campaign that has work left, which go on only inside its budget."""
    budgeted = {run for each in open_operations(store) if each.budget_usd is not None for run in each.runs}
    stopped = [run for run in all_runs(store) if run.stopped and run.id not in budgeted and not run.request]
    interrupted = [run for run in stopped if run.status == "interrupted"]
    return interrupted or (stopped if cancelled_too else [])


def _resume_operation(workspace: Workspace, operation: Operation, call: Redo) -> tuple[Batch, bool]:
    """What it came to, and whether it was cancelled again."""
    store = workspace.store
    stopped_before = [run.id for run in all_runs(store) if run.stopped]

    def go_on() -> object:
        with hold(workspace, operation.id) as active:
            if active is None:
                raise Busy(f"{operation.id} has been finished by another command.")
            active.by_resume = True
            workspace.progress.notice(f"Resuming {operation.id}: {operation.title}")
            with acting_as(active.record.agent):  # whose work must still ask before it opens sealed rows
                returned = call(active.record)
            active.record.result = brief(returned)
            return returned

    try:
        returned = unattended.attempt(go_on)
    except Busy:  # another command has it
        return Batch(runs=[]), False
    except (InputError, LimitReached) as error:  # the rest may still be done
        returned = Batch(runs=[], problems=[str(error)])
    except Cancelled:
        returned = Batch(runs=[], problems=[cancelled_message(operation.id)])
    ended = store.operations.get(operation.id)
    if isinstance(returned, Batch):
        batch = returned
    elif isinstance(returned, unattended.Setback):
        batch = Batch(runs=[run for id in ended.runs for run in runs_of(store, id)], problems=[returned.message])
    else:
        runs = [run for id in stopped_before for run in runs_of(store, id) if not run.stopped]
        batch = Batch(runs=runs, problems=[ended.reason] if ended.reason else [])
    batch.operations = [ended]
    return batch, ended.status == "cancelled"


def _await_other_commands(store: Store) -> dict[str, Run]:
    """A run that another command is at work on is part of the work, which must have ended when `resume` returns."""
    ended = {}
    for run in all_runs(store):
        while store.is_worked_on(run.id):
            time.sleep(0.2)
        if run.status == "running":
            ended[run.id] = runs_of(store, run.id)[0]
    return ended
