"""The one way to test an idea with nobody watching: plan it, pilot it, take the pilot's advice, and approve it.

`discover`, `batch`, campaigns and methods differ only in which idea goes next. What goes wrong with one idea comes back
as a `Setback`. What would go wrong with every idea is raised: a spending limit, an outage, a missing engine, Ctrl-C.
"""

import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeVar

from ascientist.errors import AscientistError, BadReply, Infeasible, LimitReached, explain
from ascientist.models.failures import PromptCut, Rejected
from ascientist.records.runs.run import Run
from ascientist.sandbox.environments.packages import Unfetched
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations.parallel import in_parallel
from ascientist.workflow.plans.creation import plan_idea
from ascientist.workflow.runs import advice
from ascientist.workflow.runs.lifecycle import advance_when_free, start_run, tell_that_it_waits, waits_for_a_person
from ascientist.workflow.runs.packages import Unapproved
from ascientist.workflow.runs.revision import follow_edits
from ascientist.workflow.runs.source import FaultyFiles, read_experiment

T = TypeVar("T")
SetbackKind = Literal["infeasible", "bad_reply", "refused", "faulty_files", "package", "past_its_pilot", "own_fault"]
_KINDS: dict[type[AscientistError], SetbackKind] = {
    Infeasible: "infeasible",
    BadReply: "bad_reply",
    Rejected: "refused",
    PromptCut: "refused",
    FaultyFiles: "faulty_files",
    Unapproved: "package",
    Unfetched: "package",
}


@dataclass(frozen=True)
class Setback:
    """Why one idea came to no run, or its run cannot go on for now."""

    kind: SetbackKind
    message: str


class _Turn:
    """Builds of one experiment pilot side by side on a cluster, but come to their advice in order."""

    def __init__(self, earlier: "_Turn | None") -> None:
        self._earlier = earlier if earlier and not earlier.over.is_set() else None
        self.over: threading.Event = threading.Event()

    def wait(self) -> bool:
        """Returns whether an earlier build was still at its pilot when this one began."""
        while self._earlier and not self._earlier.over.wait(0.2):  # in steps, so that a cancel reaches it
            pass
        return self._earlier is not None


def attempt(work: Callable[[], T]) -> T | Setback:
    try:
        return work()
    except tuple(_KINDS) as error:
        return Setback(next(kind for cause, kind in _KINDS.items() if isinstance(error, cause)), str(error))
    except (AscientistError, OSError):
        raise
    except Exception as error:  # a fault of ours that one idea's plan or rows bring out
        traceback.print_exc()
        return Setback("own_fault", explain(error))


def experiment_for(workspace: Workspace, idea: str, comments: bool | None = None) -> str | Setback:
    """The idea's latest experiment, which is planned if there is none. `comments` asks for one with or without them."""
    planned = [
        experiment
        for experiment in workspace.store.experiments.all()
        if experiment.idea == idea and comments in (None, experiment.with_comments)
    ]
    if planned:
        return planned[-1].id
    return attempt(lambda: plan_idea(workspace, idea, with_comments=comments is not False).id)


def new_run(workspace: Workspace, experiment: str) -> Run | Setback:
    return attempt(lambda: start_run(workspace, read_experiment(workspace, experiment), "pilot"))


def advance_each(workspace: Workspace, runs: Iterable[str], stage: str) -> Iterator[tuple[Run, Setback | None]]:
    """Tests runs as `runs` gives them, several at once on a cluster. None is begun after one has been cancelled."""
    cancelled = False
    last_turns: dict[str, _Turn] = {}  # of each experiment

    def until_cancelled() -> Iterator[tuple[str, _Turn]]:
        waiting = iter(runs)
        while not cancelled and (id := next(waiting, None)):
            experiment = workspace.store.runs.get(id).experiment
            last_turns[experiment] = _Turn(last_turns.get(experiment))
            yield id, last_turns[experiment]

    def work(item: tuple[str, _Turn]) -> tuple[Run, Setback | None]:
        return advance_unattended(workspace, item[0], stage, item[1])

    for _, (run, setback) in in_parallel(workspace, until_cancelled(), work):
        cancelled = cancelled or (run.status == "cancelled" and not setback)
        yield run, setback


def advance_unattended(
    workspace: Workspace, id: str, stage: str, turn: _Turn | None = None
) -> tuple[Run, Setback | None]:
    """Takes the run as far toward `stage` as it may go with nobody watching."""
    turn = turn or _Turn(None)
    try:
        outcome = attempt(lambda: _take_to(workspace, id, stage, turn))
    finally:
        turn.over.set()
    if isinstance(outcome, Setback):
        return runs_of(workspace.store, id)[0], outcome
    return outcome, None


def _take_to(workspace: Workspace, id: str, stage: str, turn: _Turn) -> Run | Setback:
    (run,) = runs_of(workspace.store, id)
    if run.status == "failed" and not run.out_of_budget:
        return run
    if run.stage == "full" and stage != "full":
        if run.stopped:
            return Setback("past_its_pilot", f"{id} was stopped in its full stage. `ascientist resume {id}` goes on.")
        return run
    if run.stage != "full":
        run = _pilot(workspace, id, stage)
        if turn.wait() and run.status == "completed":  # an earlier build's advice may have revised the plan
            run = _pilot(workspace, id, stage)
        if run.result and run.result.needs_another_task and run.built and _takes_advice(workspace, run):
            run = _back_to_the_planner(workspace, run)
        if stage != "full" or not _may_be_approved(workspace, run):
            return run
        if run.advised_trials and _takes_advice(workspace, run, again=True):
            advice.add_trials(workspace, run, goal="full")
        workspace.progress.step(f"{run.id}: nothing blocks the pilot, so the full stage starts")
    turn.over.set()
    return advance_when_free(workspace, id, "full")


def _pilot(workspace: Workspace, id: str, stage: str) -> Run:
    """Pilots the plan as it now is. A pilot that stands is not run again on the way to more trials."""
    follow_edits(workspace, runs_of(workspace.store, id)[0])
    (run,) = runs_of(workspace.store, id)
    if stage == "full" and _has_only_more_trials(run) and not run.blocked:
        return run
    return advance_when_free(workspace, id, "pilot")


def _has_only_more_trials(run: Run) -> bool:
    return run.result is not None and run.result.plan < len(run.plans)


def _may_be_approved(workspace: Workspace, run: Run) -> bool:
    if run.stage == "full" or not (run.status == "completed" or _has_only_more_trials(run)):
        return False
    if run.blocked:
        workspace.progress.step(f"{run.id}: the audit found a fault in the pilot, so the full stage waits for you")
        return False
    if waits_for_a_person(workspace, run):
        tell_that_it_waits(workspace, run)
        return False
    return True


def _takes_advice(workspace: Workspace, run: Run, again: bool = False) -> bool:
    """Only the experiment's first sound pilot advises, so that independent builds test one plan.

    The planner is asked once. `again` allows advice on a plan that was revised before this pilot.
    """
    if run.status != "completed" or run.blocked or not run.result or run.result.plan != len(run.plans):
        return False
    if not again and any(version.reason for version in run.plans):
        return False
    runs = runs_of(workspace.store, run.experiment)
    first = next(other for other in runs if other.id == run.id or not (other.status == "failed" or other.blocked))
    approved = any(other.stage == "full" for other in runs)
    return first.id == run.id and not approved and read_experiment(workspace, run.experiment).are_those_of(run)


def _back_to_the_planner(workspace: Workspace, run: Run) -> Run:
    try:
        advice.take_advice(workspace, run)
    except (Infeasible, BadReply, LimitReached) as error:
        if isinstance(error, LimitReached) and error.source != "run":
            raise
        workspace.progress.notice(f"{run.id} keeps its plan. {error}")
        return run
    return advance_when_free(workspace, run.id, "pilot")
