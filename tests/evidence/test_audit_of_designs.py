"""The audit of plans of version 2, on results that are given."""

import numpy as np
import pytest

from ascientist.evidence.finding import conclude
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Closing, Observation, Probes, Results, Trials
from ascientist.records.runs.measurements import Measured, Place, Sampling

RNG = np.random.default_rng(0)
BASE, NOISE, OTHER = RNG.normal(size=(3, 30))
GAINED = BASE + 1 + NOISE / 10
HARD = RNG.random(200)  # each item's difficulty
WEAK, STRONG, PERFECT = ((skill > HARD).astype(float) for skill in (0.6, 0.85, 1))
CLAIM = {"test": "difference", "metric": "y", "treatment": "b", "baseline": "a", "min_effect": 0}
DESIGNS = {
    "simulation": ({}, "trial"),
    "prediction": ({"data": "d", "target": "t"}, "row"),
    "items": ({"data": "d", "answer": "t"}, "item"),
}


def audited(values, kind="simulation", claim=None, off=None, seen=(), calls=None, used=1, **plan):
    """The flags. `values` has, for each condition, its values in each setting; `off` has b's with no mechanism."""
    design, noun = DESIGNS[kind]
    settings = len(values["a"])
    plan = Plan.model_validate(
        {
            "version": 2,
            "title": "A case",
            "hypothesis": "As the claim says.",
            "design": {"kind": kind, **design},
            "over": {"size": list(range(settings))} if settings > 1 else {},
            "conditions": dict.fromkeys(values, "a method"),
            "metrics": {"y": {"score": "accuracy"} if design else {"better": "higher"}},
            "mechanisms": {"m": "what helps"},
            "claims": [claim if claim and "test" in claim else CLAIM | (claim or {})],
            "stages": {stage: {"trials": 3} for stage in ("mini_pilot", "pilot", "full")},
        }
        | plan
    )
    observations = [Observation(**{"evidence": "It was seen", "metric": "y"} | each) for each in seen]
    closing = Closing(
        stage="full",
        files={},
        mechanism_calls={"b": {"m": used}},
        model_calls=calls or {},
        resampled={},
        versions={},
        probes=Probes(reruns=1, made=[], observations=observations),
    )
    results = Results(closing, Trials(), {"m": Trials()})
    arms = [(name, None, each) for name, each in values.items()] + ([("b", "m", off)] if off else [])
    for name, without, columns in arms:
        for metric in plan.metrics:
            for setting, column in enumerate(columns):
                table = np.tile(column, (3 if kind == "prediction" else 1, 1))  # every seed predicts the same
                sampling = Sampling("d" if design else "trials", noun)
                results.measured[Place(name, metric, setting, without)] = Measured(table, sampling, bool(design))
        rows = {seed: [value] * len(plan.metrics) for seed, value in enumerate(np.mean(columns, axis=0))}
        (results.knockouts[without] if without else results.trials).add(name, plan.metrics, rows)
    return [(flag.check, flag.severity) for flag in conclude(plan, results).flags]


@pytest.mark.parametrize("kind", ["prediction", "items"])
@pytest.mark.parametrize("treated", [STRONG, PERFECT], ids=["ties", "perfect"])
def test_deterministic_methods_on_owned_data_raise_no_flag(kind, treated):
    seen = [{"kind": "fixed_seed", "condition": "b"}, {"kind": "seen_rows", "condition": "b"}]
    assert audited({"a": [WEAK], "b": [treated]}, kind, {"mechanism": "m"}, off=[WEAK], seen=seen) == []


@pytest.mark.parametrize("kind", ["prediction", "items"])
@pytest.mark.parametrize(("skill", "severity"), [(0.6, "block"), (0.97, "warn"), (1, "warn")])
def test_the_same_results_on_every_row_block_only_where_many_rows_are_missed(kind, skill, severity):
    hits = (skill > HARD).astype(float)
    assert audited({"a": [hits], "b": [hits]}, kind) == [("same_conditions", severity)]


def test_estimators_that_differ_may_tie_on_every_row():
    seen = [{"kind": "fitted", "condition": name, "facts": {"checksum": ord(name)}} for name in "ab"]
    assert audited({"a": [WEAK], "b": [WEAK]}, "prediction", seen=seen) == [("same_conditions", "warn")]


@pytest.mark.parametrize(("scope", "expected"), [({}, []), ({"where": {"size": 0}}, [("same_conditions", "block")])])
def test_conditions_may_agree_in_some_of_a_claims_settings_but_not_in_all(scope, expected):
    assert audited({"a": [BASE, OTHER], "b": [BASE, OTHER + GAINED]}, claim=scope) == expected


def test_a_setting_with_no_noise_is_no_copy():
    assert audited({"a": [np.zeros(30), BASE], "b": [np.ones(30), GAINED]}) == []


def test_trials_that_are_copies_in_every_setting_block():
    values = {"a": [np.full(30, 0.1), np.full(30, 0.2)], "b": [np.full(30, 0.5), np.full(30, 0.7)]}
    assert audited(values) == [("trials_are_copies", "block")]


def test_each_baseline_of_a_list_is_audited():
    values = {"a": [BASE], "c": [GAINED], "b": [GAINED]}
    assert audited(values, claim={"baseline": ["a", "c"]}) == [("same_conditions", "block")]


def test_a_losing_treatment_that_is_the_baseline_does_not_block_the_winner():
    claim = {"treatment": {"any_of": ["c", "b"]}}
    assert audited({"a": [BASE], "c": [BASE], "b": [GAINED]}, claim=claim) == [("same_conditions", "warn")]


def test_no_worse_warns_of_the_same_values_and_blocks_the_same_code():
    claim = {"test": "no_worse", "metric": "y", "treatment": "b", "baseline": "a", "margin": 0.1}
    twins = [{"kind": "twin", "condition": name, "facts": {"group": 0}} for name in "ab"]
    assert audited({"a": [WEAK], "b": [WEAK]}, "items", claim) == [("same_conditions", "warn")]
    assert audited({"a": [WEAK], "b": [WEAK]}, "items", claim, seen=twins) == [("same_conditions", "block")]


@pytest.mark.parametrize(
    "claim",
    [
        {**CLAIM, "test": "interaction"},
        {"test": "change", "condition": "b", "metric": "y", "direction": "positive", "min_effect": 0},
    ],
    ids=["interaction", "change"],
)
def test_a_claim_on_a_factor_that_changes_nothing_blocks(claim):
    claim = claim | {"factor": "size", "levels": [0, 1]}
    assert audited({"a": [BASE, BASE], "b": [GAINED, GAINED]}, claim=claim) == [("same_conditions", "block")]
    assert audited({"a": [BASE, BASE], "b": [BASE, GAINED]}, claim=claim) == []


@pytest.mark.parametrize("kind", ["prediction", "items"])
def test_a_mechanism_must_be_called_and_needed_on_owned_data(kind):
    values, claim = {"a": [WEAK], "b": [STRONG]}, {"mechanism": "m"}
    assert audited(values, kind, claim, off=[STRONG], used=0) == [("mechanism_unused", "block")]
    assert audited(values, kind, claim, off=[STRONG]) == [("knockout", "block")]
    assert audited({"a": [STRONG], "b": [WEAK]}, kind, claim, off=[WEAK]) == [("knockout", "block")]


def test_a_knock_out_is_judged_in_the_claims_own_settings():
    values, off = {"a": [BASE, BASE], "b": [GAINED, GAINED + 5]}, [BASE + NOISE / 10, GAINED + 5]
    assert audited(values, claim={"mechanism": "m", "where": {"size": 0}}, off=off) == []
    assert audited(values, claim={"mechanism": "m"}, off=off) == [("knockout", "block")]


def test_more_model_calls_than_any_one_baseline_block():
    values, calls = {"a": [WEAK], "c": [1 - WEAK], "b": [STRONG]}, {"a": 600, "c": 200, "b": 600}
    assert audited(values, "items", {"baseline": ["a", "c"]}, calls=calls) == [("unequal_budgets", "block")]


def test_only_allow_and_no_prose_lifts_a_block():
    values = {"a": [WEAK], "b": [STRONG]}
    seen = [{"kind": "caught", "condition": "b", "metric": None, "facts": {"broad": 1, "deep": 1}}]
    prose = {"a": "a method", "b": "a failure counts as wrong"}
    allowed = {"a": "a method", "b": {"about": "a method", "allow": {"swallowed_error": "a failure is wrong"}}}
    assert audited(values, "items", seen=seen, conditions=prose) == [("swallowed_error", "block")]
    assert audited(values, "items", seen=seen, conditions=allowed) == [("swallowed_error", "warn")]


@pytest.mark.parametrize("kind", ["seen_rows", "untested", "memorised", "fitted_on_all", "noise", "unrepeatable"])
def test_a_metrics_name_changes_no_flag(kind):
    def flags(name):
        facts = {"mean": 0.8, "spread": 0.01, "value": 0.9, "clock": 1}
        seen = [{"kind": kind, "condition": each, "metric": name, "facts": facts} for each in "ab"]
        metrics = {name: {"better": "higher", "range": [0, 1]}}
        values = {"a": [HARD / 2], "b": [HARD]}
        return audited(values, claim={"metric": name}, seen=seen, metrics=metrics)

    assert flags("accuracy") == flags("train_fitness") == flags("score") == flags("seconds") != []


def test_a_metric_that_the_host_did_not_score_is_noted_and_may_not_be_typed():
    plan = {"metrics": {"y": {"score": "accuracy"}, "speed": {"better": "higher"}}, "claim": {"metric": "speed"}}
    typed = [{"kind": "typed", "condition": "b", "metric": "speed", "facts": {"mean": 0.9}}]
    values = {"a": [WEAK], "b": [STRONG]}
    assert audited(values, "prediction", **plan) == [("self_reported", "note")]
    assert audited(values, "prediction", seen=typed, **plan) == [("made_up", "block"), ("self_reported", "note")]
