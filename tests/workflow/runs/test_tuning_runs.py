"""Tuning in a sandbox: what its tries see, and where its values go."""

import pytest

from ascientist.experiments.notebooks.knockouts import knockouts
from ascientist.experiments.planning.plan_file import check_plan, plan_text
from ascientist.models.gateway import Playback
from ascientist.records.plans.space import Space
from ascientist.workflow.context.datasets import datasets, shown
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.runs.executor import Executor
from ascientist.workflow.runs.tuning import TuningFailed, tune
from tests.designs import cases
from tests.samples import add_experiment, make_plan, make_run

PLAN = """\
version: 2
title: Does a boost help?
hypothesis: It does.
conditions:
  plain: {about: a draw, tune: {depth: [1, 2, 3, 4, 5]}}
  boosted: {about: a draw with a boost, tune: {depth: [1, 2, 3, 4, 5]}}
metrics: {score: {better: higher}}
mechanisms: {boost: adds to the draw}
claims: [{test: difference, metric: score, treatment: boosted, baseline: plain, min_effect: 0, mechanism: boost}]
stages: {mini_pilot: {trials: 2}, pilot: {trials: 6}, full: {trials: 12}}
"""
CODE = """\
import numpy as np
from ascientist import lab

def fit(trial, best):
    depth = trial.params["depth"]
    if depth == 5:
        raise OverflowError("too deep")
    return np.median(trial.rng.normal(size=9) - (depth - best) ** 2)

@lab.mechanism(off=lambda trial: 0)
def boost(trial):
    return np.median(trial.rng.exponential(size=9))

@lab.condition
def plain(trial):
    return {"score": fit(trial, 2)}

@lab.condition
def boosted(trial):
    return {"score": fit(trial, 4) + boost(trial)}
"""


def tuned(study, plan, code, **spaces):
    """Tunes a run that is not saved."""
    plan = plan.model_copy()
    plan.tune = {name: {"choice": Space.model_validate(space)} for name, space in spaces.items()}
    executor = Executor(Workspace(study.folder, True), {}, [], Playback([]))
    run = make_run(plan=plan, code=[f"from ascientist import lab\n{code}"])
    return tune(executor, run, shown(study.folder, datasets(study.folder)), lambda done, total: None)


def test_the_chosen_values_are_frozen_for_every_later_use(study, tmp_path):
    (piloted,) = study.run(add_experiment(study, [CODE], PLAN)).runs
    (run,) = study.run(piloted.id, stage="full").runs
    (tuning,) = run.tunings
    assert tuning.chosen == {"plain": {"depth": 2}, "boosted": {"depth": 4}}
    assert [each.error for each in tuning.tries_of("plain")] == ["", "", "", "", "OverflowError: too deep"]
    best = {name: max(each.score for each in tuning.tries_of(name) if not each.error) for name in tuning.chosen}
    assert piloted.claims[0].estimate == pytest.approx(best["boosted"] - best["plain"])
    assert (run.confirmed, run.flags) == (True, [])
    assert "'tuned': {'plain': {'depth': 2}, 'boosted': {'depth': 4}}" in (study.folder / run.notebook).read_text()
    verification = study.verify(study.export(run.id, tmp_path / "run.zip"))
    assert (verification.differences, verification.unchecked) == ([], [])

    ablation, faults = check_plan(plan_text(knockouts(run)[0]))
    assert faults == []
    frozen = {name: spaces["depth"].values for name, spaces in ablation.tune.items()}
    assert frozen == {"plain": [2], "boosted": [4], "without_boost": [4]}


def test_each_try_starts_afresh_and_a_condition_whose_tries_all_fail_fails_with_its_error(study):
    code = (
        "calls = []\n@lab.condition\ndef plain(trial):\n    return {'score': 0}\n"
        "@lab.condition\ndef boosted(trial):\n    calls.append(1)\n    raise KeyError(len(calls))"
    )
    with pytest.raises(TuningFailed) as failed:
        tuned(study, make_plan(), code, boosted=[1, 2, 3])
    assert failed.value.execution.problem == (
        "The code raised KeyError in cell 1, line 9 of that cell in experiment.py: 1. "
        "That was in try 3 of 3 at tuning boosted, with choice = 3. The tries before it had all failed."
    )


def test_the_host_scores_forecasts_that_see_no_sealed_row(study):
    table = cases.weather()
    cases.add_table(study, "weather", table)
    code = """
@lab.condition
def plain(trial):
    return [0.0] * len(trial.test)

@lab.condition
def clever(trial):
    assert trial.train["day"].max() < trial.test["day"].min() and trial.test["day"].max() < 84
    if trial.params["choice"] == "short" and trial.index == 2:
        return [0.0]
    return [trial.train["rain"].iloc[-1] + 100 * (trial.params["choice"] == "far")] * len(trial.test)
"""
    plan = cases.parsed(cases.plan_text(cases.FORECAST, "mae: {score: mae}"))
    tuning = tuned(study, plan, code, clever=["far", "short", "near"])
    short, far, near = tuning.tries
    assert short.score is None and short.error.startswith("clever returned")
    assert far.score == pytest.approx(100, abs=3) and near.score < 3
    assert tuning.chosen == {"clever": {"choice": "near"}}
