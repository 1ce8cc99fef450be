"""The end of a search: the result meets the original in an ordinary run."""

from ascientist.evidence.claims import judge_claims
from ascientist.experiments.improving import plans
from ascientist.experiments.improving.races import OneRun
from ascientist.experiments.notebooks.cells import format_cells
from ascientist.experiments.planning.plan_file import plan_text
from ascientist.lab.protocol import CARRIED_FILE
from ascientist.records.improving.search import Change, Gain, Search
from ascientist.records.plans.carried import Carried
from ascientist.records.plans.plan import STAGES, Experiment, Plan
from ascientist.records.runs.finding import Results
from ascientist.records.runs.run import Run
from ascientist.store.folder import CODE_FILE, PLAN_FILE
from ascientist.workflow.discovery.improving.at_work import SearchAtWork
from ascientist.workflow.discovery.improving.pruning import drop
from ascientist.workflow.findings.evidence import evidence_of
from ascientist.workflow.plans.carrying import with_manifest
from ascientist.workflow.plans.creation import keep
from ascientist.workflow.runs.lifecycle import advance_when_free, start_run
from ascientist.workflow.runs.source import read_experiment

_USUAL_PAIRS = 10  # to take one change out
_USUAL_TRIALS = 20
_SPARE_TRIALS = 12  # for the audit's reruns, and a rival's rehearsal
_MOST_ORIGINS = 1000


def seconds_to_close(search: Search, changes: int) -> float:
    """About how long it takes to prune and confirm so many changes."""
    conditions = 2 + changes if changes > 1 else 2
    return search.run_seconds * ((changes + 1) * _USUAL_PAIRS + conditions * _USUAL_TRIALS)


def confirm(work: SearchAtWork, seconds: float) -> Run:
    """Returns the run of the result, having gone on with it if it had begun. `seconds` are the whole search's.

    Where a confirmed run shows that a change adds nothing, the rest meet the original in a second run. If that one
    is not confirmed, the first stands. So the second cannot make a finding of what the first did not. It is another
    look at any sealed rows.
    """
    search = work.search
    run = _meet(work, seconds)
    if run.confirmed and search.other_run is None and (idle := _idle_changes(work)):
        search.other_run, search.best_at_first = run.id, list(search.best)
        search.experiment = search.run = None
        for change in idle:
            drop(work, change, f"In {run.id} the result did as well without it.")
        run = _meet(work, seconds)
    if search.best_at_first and search.other_run and not (run.confirmed or run.stopped):
        first = work.workspace.store.runs.get(search.other_run)
        search.best, search.best_at_first = search.best_at_first, []
        search.experiment, search.other_run = first.experiment, run.id
        for change in (change for change in search.best_changes() if change.outcome == "dropped"):
            change.outcome = "kept"
            change.message += f" It stays, since {run.id} did not confirm the result without it."
        run = _meet(work, seconds)
    return run


def _meet(work: SearchAtWork, seconds: float) -> Run:
    workspace, search, store = work.workspace, work.search, work.workspace.store
    if not (search.goal.design and search.goal.design.owned):
        search.doubt = work.guard.doubt(work.versions.texts(search.best))
    if search.experiment is None:
        search.experiment = _experiment(work, seconds - work.seconds).id
        work.save()
    work.close()
    begun = [run for run in map(store.runs.get, work.operation.record.runs) if run.experiment == search.experiment]
    run = (
        begun[0]
        if begun
        else start_run(workspace, read_experiment(workspace, search.experiment), "full", work.operation)
    )
    search.run = run.id
    work.say(f"the result meets the original in {run.id}")
    _allow_the_time(work, run.plan)
    run = advance_when_free(workspace, run.id, "full")
    if run.passed == "full":
        results = evidence_of(store, run).results
        for change in search.best_changes():
            change.final_gain = _final_gain(search, run, results, change)
    return run


def _idle_changes(work: SearchAtWork) -> list[Change]:
    """Those without which the final run did as well, if the others run without them all."""
    idle = [each for each in plans.taken_out(work.search) if each.final_gain and each.final_gain.estimate <= 0]
    others = [change.number for change in work.search.best_changes() if change not in idle]
    if not (idle and others) or work.run(OneRun(work.side(others, work.timeout_of_a_winner)))[1]:
        return []
    return idle


def _experiment(work: SearchAtWork, seconds_left: float) -> Experiment:
    search = work.search
    steps = _steps_to_measure(work)
    trials = plans.final_trials(search)
    affordable = seconds_left / (search.run_seconds * (2 + len(plans.taken_out(search)) + len(steps)))
    trials = int(min(trials, max(plans.FEWEST_TRIALS, affordable)))
    plan = plans.final_plan(search, work.versions, steps, trials, work.timeout_of_a_winner)
    manifest = Carried.of(work.files)
    assert manifest.repository
    manifest.repository.packages += search.packages
    sources = {name: text for name, text in work.files.items() if name != CARRIED_FILE}
    code = format_cells(plans.final_cells(search, work.versions, steps))
    texts = {PLAN_FILE: plan_text(plan), CODE_FILE: code, **with_manifest(sources, manifest)}
    return keep(work.workspace.store, Experiment(title=plan.title, agent=search.agent), texts)


def _steps_to_measure(work: SearchAtWork) -> list[int]:
    """A change that cannot be taken out is measured against the code before it, if that runs."""
    changes = work.search.best_changes()
    steps = [step for step in range(1, len(changes)) if changes[step - 1].needed or changes[step].needed]
    trials = {step: OneRun(work.side(work.search.best[:step], work.timeout_of_a_winner)) for step in steps}
    return [step for step, trial in trials.items() if work.run(trial)[1] is None]


def _allow_the_time(work: SearchAtWork, plan: Plan) -> None:
    """Each command has a time limit of its own, so a stage may take as long as all of them together."""
    settings = work.workspace.settings.model_copy(deep=True)
    for stage in STAGES:
        trials = _MOST_ORIGINS if plan.design.split.by == "time" else plan.stage(stage).count + _SPARE_TRIALS
        needed = trials * len(plan.conditions) * work.timeout_of_a_winner
        setattr(settings.limits, f"{stage}_seconds", max(settings.limits.seconds(stage), needed))
    work.workspace.settings = settings


def _final_gain(search: Search, run: Run, results: Results, change: Change) -> Gain | None:
    place = search.best.index(change.number)
    sides = {"treatment": plans.up_to(search, place + 1), "baseline": plans.up_to(search, place)}
    if change in plans.taken_out(search):
        sides = {"treatment": plans.IMPROVED, "baseline": plans.without(change)}
    if not set(sides.values()) <= run.plan.conditions.keys():
        return None
    claim = run.plan.claims[0].model_copy(update=sides)
    (judged,) = judge_claims(run.plan.model_copy(update={"claims": [claim]}), results)
    return Gain(estimate=judged.estimate, ci=judged.ci, pairs=judged.trials)
