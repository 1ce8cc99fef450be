"""Executes one stage to its end: shared among workers if it is large, and restarted where its sandbox is lost."""

import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ascientist.errors import AscientistError
from ascientist.experiments.notebooks.execution import Execution
from ascientist.experiments.notebooks.handover import Assignment
from ascientist.records.runs.run import Run
from ascientist.text import MEGABYTE, count
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations.parallel import in_parallel

# The same end this often with no trial finished in between is taken for the code's own doing.
_TIMES = {"kernel_died": 3, "crashed": 3}
_TIMES_ON_A_CLUSTER = {"kernel_died": 3, "crashed": 6}
MOST_RESTARTS = 20

Execute = Callable[[Assignment], Execution]


def execute_to_the_end(workspace: Workspace, run: Run, assignment: Assignment, execute: Execute) -> Execution:
    """The execution that has the stage's results, or its problem. It is always of the whole notebook, in one kernel."""
    started = time.monotonic()
    ledger = assignment.ledger
    was_dependent = ledger.dependent
    with_restarts = partial(_with_restarts, workspace, run, execute)
    handed_on = False

    def enough() -> bool:
        """The stage has turned out to be large, or more workers have come."""
        nonlocal handed_on
        handed_on = handed_on or _shares(workspace, run, assignment) > 1
        return handed_on

    if not enough():
        execution = with_restarts(replace(assignment, enough=enough))
    if handed_on:
        left = [seed for seed in assignment.seeds if seed not in ledger.seeds]
        number = _shares(workspace, run, assignment)
        workspace.progress.step(f"{run.id}: its trials go to the cluster in {count(number, 'share')}")
        parts = [replace(assignment, share=left[start::number]) for start in range(number)]
        # A share's error shows again in the last kernel, at the same trial as it would on one machine.
        late = [ended for _, ended in in_parallel(workspace, parts, with_restarts) if ended.ending == "timeout"]
        execution = late[0] if late else with_restarts(assignment)
        execution.seconds = time.monotonic() - started
    if ledger.dependent and not was_dependent:
        workspace.progress.step(f"{run.id}: its trials depend on each other, so they all run again in one kernel")
        execution = with_restarts(assignment)
    return execution


def _shares(workspace: Workspace, run: Run, assignment: Assignment) -> int:
    """How many shares to split the trials into: 0 where they measure time, or depend on each other."""
    cluster, ledger = workspace.cluster, assignment.ledger
    if not cluster or ledger.dependent or not all(metric.repeatable for metric in run.plan.metrics.values()):
        return 0
    if run.plan.design.split.by == "time":  # an origin's rows are given only after the forecasts before it
        return 0
    earlier = [attempt.trial_seconds for attempt in run.attempts if attempt.closing]
    left = len(assignment.seeds) - len(ledger.seeds)
    trial_seconds = ledger.trial_seconds
    if not trial_seconds and earlier:
        trial_seconds = earlier[-1]
    return min(cluster.slots(), left, int(left * trial_seconds / cluster.settings.share_seconds))


def _with_restarts(workspace: Workspace, run: Run, execute: Execute, assignment: Assignment) -> Execution:
    times = _TIMES_ON_A_CLUSTER if workspace.cluster else _TIMES
    ledger = assignment.ledger
    wanted = set(assignment.share or assignment.seeds)
    fruitless = 0
    for _ in range(MOST_RESTARTS):
        started = time.monotonic()
        done = len(wanted & ledger.seeds)
        execution = execute(assignment)
        if assignment.share:
            left = [seed for seed in assignment.share if seed not in ledger.seeds]
            if not left:
                return replace(execution, ending="finished")
            assignment = replace(assignment, share=left)
        if execution.problem:
            _check_disk(run)
        fruitless = 1 if len(wanted & ledger.seeds) > done else fruitless + 1
        if execution.ending == "timeout" and workspace.outages.seconds_since(started) > execution.seconds / 10:
            cause = "its time went on waiting for the model"
        elif (
            execution.ending == "timeout"
            and workspace.cluster
            and workspace.cluster.stalled > started
            and fruitless < 3
        ):
            cause = "its time ran out while a worker was out of reach"
        elif fruitless >= times.get(execution.ending or "", 0):
            break
        elif execution.ending == "kernel_died":
            cause = "its kernel died"
        else:
            cause = execution.lost or "its sandbox ended"
        kept = f", and keeps the {count(len(ledger.seeds), 'trial')} that had finished" if ledger.seeds else ""
        workspace.progress.step(f"{run.id}: {cause}. The stage is resumed{kept}")
    return execution


def _check_disk(run: Run) -> None:
    """Raises if the host's temporary folder, where a local sandbox works, is full. That is no fault of the code."""
    folder = tempfile.gettempdir()
    if run.sandbox == "local" and shutil.disk_usage(folder).free < MEGABYTE:
        raise AscientistError(f"The disk of {folder} is full. Make room, then run `ascientist resume`.")
