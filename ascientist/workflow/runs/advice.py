"""Taking a pilot's advice: more trials, or a task that can tell the conditions apart."""

import math
from functools import partial

from ascientist.errors import InputError
from ascientist.experiments.planning import stage_size
from ascientist.experiments.planning.plan_edits import with_full_trials
from ascientist.experiments.planning.plan_file import plan_text
from ascientist.experiments.planning.planner import revise_plan
from ascientist.records.plans.plan import MAX_TRIALS, Plan, StageName
from ascientist.records.runs.run import Run
from ascientist.records.settings import Limits
from ascientist.store import files
from ascientist.store.folder import PLAN_FILE
from ascientist.text import count, read_pasted
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.plans.fitting import fit_a_models_plan
from ascientist.workflow.runs.revision import can_revise, revise
from ascientist.workflow.runs.source import read_experiment

# A pilot's pace and cost are rough, so advice may plan to use only this share of what the limits leave.
SHARE_OF_LIMITS = 0.5


def take_advice(workspace: Workspace, run: Run) -> Run:
    """Revises the experiment's plan.yaml and the run as the pilot advises. A run that needs nothing stays as it is."""
    if run.status != "completed" or run.stage != "pilot" or not run.result:
        raise InputError(f"{run.id} has no advice to take: only a finished pilot gives any. Leave --take-advice out.")
    source = read_experiment(workspace, run.experiment)
    if not source.are_those_of(run) or not can_revise(workspace.store, run, source):
        raise InputError(
            f"The files of {run.experiment} are no longer those of {run.id}, so advice cannot be written into them. "
            f"Run `ascientist run {run.experiment}` for a pilot of the files as they are."
        )
    if run.result.needs_another_task:
        return _change_the_task(workspace, run)
    return add_trials(workspace, run)


def add_trials(workspace: Workspace, run: Run, goal: StageName = "pilot") -> Run:
    advised, planned = run.advised_trials, run.plan.stages.full.count
    if advised is None:
        size = count(planned, "trial") if planned else "trials"
        workspace.progress.step(f"{run.id}: the plan keeps its {size}, since the pilot does not ask for more")
        return run
    trials = min(advised, affordable_trials(run, workspace.settings.limits))
    reason = f"The pilot asked for {advised:,}."
    if trials < advised:
        reason = f"The pilot asked for {advised:,}, which is more than the limits in study.toml leave room for."
    if trials <= planned:
        workspace.progress.notice(f"{run.id} keeps its {count(planned, 'trial')}. {reason}")
        return run
    path = workspace.store.experiment_folder(run.experiment) / PLAN_FILE
    plan, text = with_full_trials(run.plan, read_pasted(path), trials)
    return _adopt(workspace, run, plan, text, reason, goal)


def affordable_trials(run: Run, limits: Limits) -> int:
    """The most trials of a full stage that fit the limits, at the pilot's pace, size and cost.

    These mislead where the full stage has other `params` than the pilot.
    """
    pilot = run.attempts[run.results[-1].attempt - 1]
    pilot_trials = run.plan.stages.pilot.count
    usages = run.model_usage.values()
    # A knock-out makes its treatment's calls again, which at most doubles them.
    factor = 2 if any(claim.mechanism for claim in run.plan.claims) else 1
    room_and_use = [
        (limits.full_seconds, (pilot.trial_seconds * pilot_trials * run.plan.design.repeats) or pilot.seconds),
        (limits.run_calls - run.usage.calls, factor * sum(usage.calls for usage in usages)),
        (limits.run_usd - run.usage.priced_usd, factor * sum(usage.priced_usd for usage in usages)),
        (limits.run_tokens - run.usage.unpriced_tokens, factor * sum(usage.unpriced_tokens for usage in usages)),
    ]
    fitting = [math.floor(SHARE_OF_LIMITS * room / used * pilot_trials) for room, used in room_and_use if used]
    if run.plan.design.kind == "items" and pilot.closing:
        fitting.append(min(pilot.closing.held[0].sealed, MAX_TRIALS // run.plan.design.repeats))
    return min(MAX_TRIALS, stage_size.most_trials(run.plan, pilot.trial_bytes), *fitting)


def _change_the_task(workspace: Workspace, run: Run) -> Run:
    assert run.result
    problems = " ".join(f"{each.sentence()}." for each in run.result.saturated)
    if not run.built:
        raise InputError(
            f"{problems} More trials would not help, and the code is yours: change the task in {run.experiment}, "
            "and run that again."
        )
    workspace.progress.step(f"{run.id}: a model revises the plan. {problems}")
    agent = workspace.agent("planner", run.id)
    agent.recall = True
    fit = partial(fit_a_models_plan, workspace)
    plan = revise_plan(agent, run, workspace.store.idea_of(run), workspace.resources(), fit)
    if plan == run.plan:
        workspace.progress.notice(f"The planner left the plan of {run.id} as it is. {problems}")
        return run
    return _adopt(
        workspace, run, plan, plan_text(plan), f"The planner revised it after that pilot, which said: {problems}"
    )


def _adopt(workspace: Workspace, run: Run, plan: Plan, text: str, reason: str, goal: StageName = "pilot") -> Run:
    """The file comes first: a run that is killed in between then follows it as it would an edit."""
    store = workspace.store
    with store.experiments.editing(run.experiment) as experiment:
        files.write(store.experiment_folder(run.experiment) / PLAN_FILE, text)
        experiment.title = plan.title
    return revise(workspace, run.id, plan, reason, goal)
