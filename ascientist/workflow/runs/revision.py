"""Revising a run's plan before its full stage. The code is kept, and every revision is disclosed."""

from ascientist.errors import InputError
from ascientist.experiments.planning.plan_file import read_plan
from ascientist.records.plans.carried import carried_in
from ascientist.records.plans.plan import Plan, StageName
from ascientist.records.runs.run import Run
from ascientist.records.runs.versions import PlanVersion, keeps_the_pilot
from ascientist.store import ledger
from ascientist.store.folder import PLAN_FILE, Store
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.plans.carrying import carried_files
from ascientist.workflow.runs.source import (
    ExperimentFiles,
    FaultyFiles,
    check_unedited,
    read_cells,
    read_experiment,
    write_copies,
)


def can_revise(store: Store, run: Run, files: ExperimentFiles) -> bool:
    """Whether the edited plan is meant for this run, and it can still follow."""
    return run.stage != "full" and files.has_the_code_of(run) and not is_superseded(store, run)


def is_superseded(store: Store, run: Run) -> bool:
    """Whether a later run was started from a plan that this one never had, so that the files are that run's."""
    own = [version.plan for version in run.plans]
    runs = runs_of(store, run.experiment)
    later = runs[[other.id for other in runs].index(run.id) + 1 :]
    return any(other.plans[0].plan not in own for other in later)


def follow_edits(workspace: Workspace, run: Run) -> None:
    """Revises the run to its experiment's plan.yaml, or says why an edit does not apply to it."""
    store = workspace.store
    if not _has_other_files(store, run) or is_superseded(store, run):
        return
    try:
        files = read_experiment(workspace, run.experiment)
    except FaultyFiles:
        if run.stage == "full":  # no edit can reach it
            return
        raise
    if files.are_those_of(run) or run.status == "running":
        return
    if can_revise(store, run, files):
        goal = run.goal if run.stopped and run.goal else "pilot"
        revise(workspace, run.id, files.plan, _advice_behind(store, run, files.plan), goal)
        return
    edited = [] if files.plan == run.plan else ["plan"]
    if not files.has_the_code_of(run):
        edited.append("code")
    workspace.progress.notice(
        f"{run.id} goes on without the edits to the {' and the '.join(edited)} of {run.experiment}. "
        f"`ascientist run {run.experiment}` starts a run of the files as they are."
    )


def _advice_behind(store: Store, run: Run, plan: Plan) -> str:
    """The reason for a plan that another build's pilot led to. It is empty for the researcher's own edit."""
    for other in runs_of(store, run.experiment):
        if any(version.reason and version.plan == plan for version in other.plans):
            return f"That was the advice of the pilot of {other.id}."
    return ""


def _has_other_files(store: Store, run: Run) -> bool:
    """A first look, which needs no model or sandbox. An experiment whose plan is gone has no edit to follow."""
    folder = store.experiment_folder(run.experiment)
    if not (folder / PLAN_FILE).exists():
        return False
    try:
        cells = read_cells(folder, run.plan)
        same_code = run.built if cells is None else any(version.cells == cells for version in run.versions[-1:])
        if (cells or (run.versions and run.plan.has_a_repository)) and carried_files(folder) != carried_in(run.files):
            return True
        return not same_code or read_plan(folder / PLAN_FILE) != run.plan
    except InputError:
        return True


def revise(workspace: Workspace, id: str, plan: Plan, reason: str = "", goal: StageName = "pilot") -> Run:
    """Gives the run its next version of the plan. Advancing it then does what that calls for.

    `goal` is the stage that it is resumed to, should the process end before that.
    """
    store = workspace.store
    with store.working_on(id):
        check_unedited(store, store.runs.get(id))
        with store.runs.editing(id) as run:
            if run.plan == plan:
                return run
            if run.stage == "full":
                raise InputError(f"{run.id} has begun its full stage, so its plan cannot change. Start a new run.")
            version = PlanVersion(
                plan=plan,
                reason=reason,
                results_seen=run.has_shown_results,
                iterations_before=run.iterations,
                build_seconds_before=run.build_seconds,
            )
            run.reopened = run.reopened or not keeps_the_pilot(run.plan, plan)
            run.plans.append(version)
            if not run.versions:
                run.built_for_plan = len(run.plans)
            if run.status != "running":  # until it has been advanced, its result is not that of its plan
                run.status = "interrupted"
                run.reason = "Its plan was revised, and it has not run since."
                run.failure = None
                run.goal = goal
        write_copies(store, run)
        ledger.clear(store.run_folder(id))
    workspace.progress.notice(f"{run.id} keeps its code. {run.revisions()[-1]}")
    if _included(run.plans[-2].plan) != _included(plan):
        workspace.progress.notice(
            'The copy of the repository is frozen, so a change to "include" takes no other files along. '
            "For that, add or plan the experiment again from the repository's folder."
        )
    return run


def _included(plan: Plan) -> list[str]:
    return plan.repository.include if plan.repository else []
