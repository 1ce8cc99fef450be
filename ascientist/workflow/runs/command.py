"""`run`: which runs the command works on, for the id that it is given."""

from collections.abc import Iterator

from ascientist.errors import InputError
from ascientist.records.runs.run import Batch, Run
from ascientist.store.folder import Store
from ascientist.workflow.context.active_operation import ActiveOperation
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.findings.meta_analysis import write_meta
from ascientist.workflow.operations.cancellation import Cancelled
from ascientist.workflow.operations.lifecycle import begin, cancelled_message, give_up, unfinished_of
from ascientist.workflow.operations.parallel import in_parallel
from ascientist.workflow.runs import advice
from ascientist.workflow.runs.lifecycle import (
    advance,
    advance_when_free,
    check_repeats,
    check_stage,
    in_order,
    start_run,
)
from ascientist.workflow.runs.revision import can_revise, follow_edits, revise
from ascientist.workflow.runs.source import ExperimentFiles, read_experiment


def run_experiment(workspace: Workspace, id: str, stage: str, repeats: int = 1, take_advice: bool = False) -> Batch:
    """A run's id takes that run further. An experiment's id starts runs, unless it has some that wait."""
    check_stage(stage)
    check_repeats(repeats)
    store = workspace.store
    earlier = runs_of(store, id)
    experiment = earlier[0].experiment if earlier else store.experiments.get(id).id
    if take_advice and (repeats > 1 or not earlier):
        raise InputError(f"Advice comes from one run's pilot. Run `ascientist run {experiment}`, and name that run.")
    one_run = earlier[-1] if take_advice or (store.runs.number(id) and repeats == 1) else None
    options = {"stage": stage, "repeats": repeats}
    if take_advice:
        options["take_advice"] = True
    with begin(workspace, "run", [one_run.id if one_run else experiment], options) as operation:
        try:
            if one_run and operation.by_resume and stage == "pilot" and one_run.stage == "full":
                batch = Batch(runs=[])  # a later command has approved it
            elif one_run:
                batch = Batch(runs=[_take_further(workspace, operation, one_run, stage, take_advice)])
            else:
                batch = _repeat(workspace, operation, read_experiment(workspace, experiment), stage, repeats)
        except Cancelled:
            batch = cancelled_batch(operation, [])
        operation.end_with(batch)
    close_finished_operations(store)
    return batch


def cancelled_batch(operation: ActiveOperation, problems: list[str]) -> Batch:
    """What a command that makes runs returns when a cancel reaches it outside any one of them."""
    operation.end_early("cancelled", "It was cancelled.")
    runs = [run for id in operation.record.runs for run in runs_of(operation.store, id)]
    return Batch(runs=in_order(runs), problems=[*problems, cancelled_message(operation.id)])


def close_finished_operations(store: Store) -> None:
    """A `run` that was cut short has no work left once another command has finished its runs."""
    for operation in unfinished_of(store, "run"):
        runs = [run for id in operation.runs for run in runs_of(store, id)]
        options = operation.call.options
        if len(runs) == options.get("repeats") and all(_has_reached(run, options.get("stage")) for run in runs):
            give_up(store, operation.id)


def _has_reached(run: Run, stage: object) -> bool:
    if run.status == "failed" or (stage == "pilot" and run.stage == "full"):
        return True
    return run.status == "completed" and run.stage == stage


def _take_further(workspace: Workspace, operation: ActiveOperation, run: Run, stage: str, take_advice: bool) -> Run:
    follow_edits(workspace, run)
    if take_advice and not operation.record.runs:
        advice.take_advice(workspace, runs_of(workspace.store, run.id)[0])
    if operation.resumed:
        operation.add_run(run.id)
        return advance_when_free(workspace, run.id, stage)
    try:
        operation.add_run(run.id)
        return advance(workspace, run.id, stage)
    except InputError:  # the run was refused, and so leaves nothing to resume
        operation.record.runs.clear()
        raise


def _repeat(
    workspace: Workspace, operation: ActiveOperation, files: ExperimentFiles, stage: str, repeats: int
) -> Batch:
    store = workspace.store
    if operation.by_resume:
        for id in operation.record.runs:
            follow_edits(workspace, runs_of(store, id)[0])
    earlier = runs_of(store, files.experiment)
    begun = [run for run in earlier if run.id in operation.record.runs]
    if not all(files.are_those_of(run) for run in begun):  # the files were edited while it was stopped
        if operation.by_resume:
            return Batch(runs=[])
        begun = []
    waiting = [run for run in earlier if run not in begun and _waits(store, run, files, stage)]
    taken = begun + waiting[max(0, len(waiting) + len(begun) - repeats) :]
    approved_since = [run for run in taken if stage == "pilot" and run.stage == "full"]
    taken = [run if run.plan == files.plan else revise(workspace, run.id, files.plan) for run in taken]
    operation.record.runs = [run.id for run in taken]
    operation.save()
    batch = Batch(runs=[])

    def next_runs() -> Iterator[Run]:
        for number in range(repeats):
            if batch.cancelled:
                return
            if number >= len(taken):
                yield start_run(workspace, files, stage, operation)
            elif taken[number] not in approved_since:
                yield taken[number]

    def work(run: Run) -> Run:
        return run if run.status == "failed" else advance_when_free(workspace, run.id, stage)

    for _, run in in_parallel(workspace, next_runs(), work):
        batch.runs.append(run)
    batch.runs = in_order(batch.runs)
    if repeats > 1 and batch.runs:
        batch.meta = write_meta(store, batch.runs)
    return batch


def _waits(store: Store, run: Run, files: ExperimentFiles, stage: str) -> bool:
    """Whether the run can be one of those that are asked for."""
    after_its_pilot = run.status == "completed" and run.stage == "pilot"
    if not files.are_those_of(run):
        # The researcher's own code costs nothing to start again. A builder's is kept for the edited plan.
        has_code_to_keep = run.built and bool(run.versions) and (after_its_pilot or run.stopped)
        return has_code_to_keep and can_revise(store, run, files)
    if run.stopped:
        return stage == "full" or run.stage != "full"
    return stage == "full" and after_its_pilot
