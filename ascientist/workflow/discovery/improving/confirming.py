"""The end of a search: each change is taken out in turn, and what is left meets the original once."""

from ascientist.errors import InputError
from ascientist.evidence import racing
from ascientist.evidence.claims import judge_claims
from ascientist.experiments.improving import plans
from ascientist.experiments.improving.calls import Failed
from ascientist.experiments.improving.races import OneRun
from ascientist.experiments.notebooks.cells import format_cells
from ascientist.experiments.planning.plan_file import plan_text
from ascientist.lab.protocol import CARRIED_FILE
from ascientist.records.improving import search_words
from ascientist.records.improving.search import Change, Gain, Search
from ascientist.records.plans.carried import Carried
from ascientist.records.plans.plan import STAGES, Experiment, Plan
from ascientist.records.runs.finding import Results
from ascientist.records.runs.run import Run
from ascientist.store.folder import CODE_FILE, PLAN_FILE
from ascientist.text import joined
from ascientist.workflow.discovery.improving.at_work import SearchAtWork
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


def stumble(work: SearchAtWork, failed: Failed, by_the_original: bool) -> None:
    """The best so far has failed on a seed. It is forgiven once; then its latest change goes."""
    search = work.search
    search.stumbles += 1
    work.end_race(with_new_seeds=True)
    if search.stumbles == 1:
        work.say(f"the best version so far failed on a new seed, so the race starts again. {failed.problem}")
        return
    if by_the_original:
        raise InputError(f"The original fails on some seeds, so no gain could be confirmed. {failed.problem}")
    change = search.change(search.best.pop())
    change.outcome, change.output = "failed", failed.output
    change.message = f"It won its race, and then failed on other seeds. {failed.problem}"
    search.stumbles = 0
    work.say(f"{change.name}: {change.message}")


def prune(work: SearchAtWork) -> None:
    """The seeds are new, so a change that won by luck is not missed."""
    search = work.search
    while change := next((each for each in search.best_changes() if not (each.gain_again or each.needed)), None):
        others = [number for number in search.best if number != change.number]
        if work.versions.texts(others) == work.versions.texts(search.best):
            _drop(work, change, "Later changes have replaced its lines, or hold them.")
            continue
        work.say(f"taking out {change.name}")
        race = work.race(search.best, others, racing.TO_STAY)
        _, failed = work.run(race)
        if failed and (failed.side is not race.best or not others):
            stumble(work, failed, by_the_original=failed.side is race.best)
            continue
        if failed:
            change.needed = True
        else:
            change.gain_again = racing.gain_of(race.gains)
            if race.decision() != "wins":
                _drop(work, change, f"On new seeds it was {search_words.gain_words(change.gain_again)}.")
        work.end_race(with_new_seeds=False)
    shared = list(work.guard.shared_settings(work.versions.texts(search.best)))
    if shared and not (search.goal.design and search.goal.design.owned):
        search.doubt = (
            f"The result changes {joined([name for name, _ in shared])}, which {shared[0][1]} reads. "
            "Check that this changes the method, and does not make the task easier."
        )
    search.stage = "confirming"
    work.save()


def confirm(work: SearchAtWork, seconds_left: float) -> Run:
    """Runs the experiment in which the result meets the original, or goes on with it."""
    workspace, search, operation = work.workspace, work.search, work.operation
    if search.experiment is None:
        search.experiment = _experiment(work, seconds_left).id
        work.save()
    work.close()
    if not operation.record.runs:
        start_run(workspace, read_experiment(workspace, search.experiment), "full", operation)
    search.run = operation.record.runs[0]
    work.say(f"the result meets the original in {search.run}")
    _allow_the_time(work, workspace.store.runs.get(search.run).plan)
    run = advance_when_free(workspace, search.run, "full")
    if run.passed == "full":
        results = evidence_of(workspace.store, run).results
        for change in search.best_changes():
            change.final_gain = _final_gain(search, run, results, change)
    return run


def _drop(work: SearchAtWork, change: Change, why: str) -> None:
    work.search.best.remove(change.number)
    change.outcome, change.message = "dropped", f"{change.message} {why}"
    for other in work.search.best_changes():
        other.needed = False  # it may have been needed by this one alone
    work.say(f"{change.name} is dropped. {why}")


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
    return keep(work.workspace.store, Experiment(title=plan.title), texts)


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
