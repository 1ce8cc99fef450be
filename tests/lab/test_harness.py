import random
from collections import Counter

import numpy as np
import pytest

from ascientist import lab
from ascientist.lab.arms import ExperimentError
from ascientist.lab.seeds import seeds
from tests.samples import make_plan


def run(plain, boosted=None, **metric):
    plan = make_plan().written()
    plan["metrics"]["score"] |= metric
    lab.begin(plan, "pilot", 1)
    for name, function in (("plain", plain), ("boosted", boosted or plain)):
        function.__name__ = name
        lab.condition(function)
    return lab.run_trials()


def scores(rows, condition):
    return [row["score"] for row in rows if row["condition"] == condition]


def test_seeds_never_change_and_no_two_stages_share_one():
    assert seeds(1, "mini_pilot", 3, spread=False)[0] == 917752060
    assert seeds(1, "mini_pilot", 3)[0] == 1635070677
    drawn = [seed for stage in ("mini_pilot", "pilot", "full") for seed in seeds(1, stage, 100_000)]
    assert len(set(drawn)) == 300_000
    assert seeds(1, "full", 5) == seeds(1, "full", 50)[:5] != seeds(2, "full", 5)


def test_a_stages_seeds_are_even_in_every_bit():
    assert Counter(seed % 4 for seed in seeds(7, "full", 24)) == dict.fromkeys(range(4), 6)
    drawn = np.array(seeds(7, "full", 4000))
    assert all(abs((drawn >> bit & 1).mean() - 0.5) < 0.03 for bit in range(31))


@pytest.mark.parametrize(
    "draw",
    [
        lambda trial: trial.rng.random(),
        lambda trial: random.random(),
        lambda trial: np.random.rand(),
        lambda trial: trial.split(np.arange(1000))[1].sum(),
    ],
)
def test_conditions_share_a_trials_randomness_and_trials_do_not(draw):
    rows = run(lambda trial: {"score": draw(trial)}).rows
    assert scores(rows, "plain") == scores(rows, "boosted")
    assert len(set(scores(rows, "plain"))) == 3


def test_a_change_to_params_does_not_reach_the_next_call():
    assert scores(run(lambda trial: {"score": trial.params.pop("size")}).rows, "boosted") == [1, 1, 1]


def test_splitting_a_fixed_data_set_is_told_from_splitting_fresh_data():
    results = run(
        lambda trial: {"score": len(trial.split(np.arange(100), list(range(100)))[1])},
        lambda trial: {"score": len(trial.split(trial.rng.random(100))[0])},
    )
    assert (scores(results.rows, "plain")[0], scores(results.rows, "boosted")[0]) == (25, 75)
    assert results.resampled == {"plain": pytest.approx(1 / 3)}


def test_shuffling_a_fixed_data_set_does_not_make_it_fresh():
    table = np.random.default_rng(0).random((40, 3))
    results = run(
        lambda trial: {"score": len(trial.split(trial.rng.permutation(table))[1])},
        lambda trial: {"score": len(trial.split(trial.rng.permutation(np.eye(2)[np.arange(40) % 2]))[1])},
    )
    assert list(results.resampled) == ["plain"]


def test_a_method_is_knocked_out_on_the_same_seeds():
    lab.begin(make_plan(mechanism="boost").written(), "full", 1)

    class Agent:
        @lab.mechanism(off=lambda self, value: value)
        def boost(self, value):
            return value + 1

    @lab.condition
    def plain(trial):
        return {"score": trial.seed}

    @lab.condition
    def boosted(trial):
        return {"score": Agent().boost(trial.seed)}

    results = lab.run_trials()
    assert scores(results.knockouts["boost"], "boosted") == scores(results.rows, "plain")
    assert scores(results.rows, "boosted") == [score + 1 for score in scores(results.rows, "plain")]
    assert results.mechanism_calls == {"plain": {}, "boosted": {"boost": 3}}


@pytest.mark.parametrize(
    ("returned", "words"),
    [
        (0.5, "Return a dict"),
        ({"scor": 1}, "did not return the plan's metric 'score'"),
        ({"score": float("nan")}, "one finite number"),
        ({"score": "0.5"}, "one finite number"),
        ({"score": None}, "one finite number"),
        ({"score": [0.1, 0.2]}, "one finite number"),
        ({"score": 87.5}, "outside the plan's range"),
    ],
)
def test_a_bad_value_stops_the_stage(returned, words):
    with pytest.raises(ExperimentError, match=words):
        run(lambda trial: returned, range=[0, 1])


@pytest.mark.parametrize("value", [True, np.bool_(True), np.float32(1), np.array(1), 1 + 1e-15])
def test_numbers_as_libraries_return_them(value):
    assert run(lambda trial: {"score": value, "extra": "words"}, range=[0, 1]).rows[0]["score"] == pytest.approx(1)


def test_the_code_must_have_the_plans_conditions():
    lab.begin(make_plan().written(), "pilot", 1)
    with pytest.raises(ExperimentError, match="'boosted' is not in the code"):
        lab.run_trials()
