"""Claims about several settings, treatments or baselines, against SciPy on the same values."""

import numpy as np
import pytest
from scipy import stats

from ascientist.evidence.claims import judge_claims
from tests.evidence.measuring import DIFFERENCE, judge, plan_of, results_of

THREE = {"f": [1, 2, 3]}


def noise(*shape, seed=0):
    """Values whose mean is exactly 0 and which have no skewness, so that the plain t-test applies."""
    half = np.random.default_rng(seed).normal(size=(*shape[:-1], shape[-1] // 2))
    return np.concatenate([half, -half], axis=-1)


def with_gains(*gains, trials=20):
    base = noise(len(gains), trials)
    return {"a": base, "b": base + np.array(gains)[:, None] + noise(len(gains), trials, seed=1)}


def p_of(first, second):
    return stats.ttest_rel(first, second).pvalue


def test_a_claim_is_about_each_trials_mean_over_its_settings():
    values = with_gains(0, 0.5, 1.3)
    for scope, rows in (({}, [0, 1, 2]), ({"where": {"f": [2, 3]}}, [1, 2]), ({"where": {"f": 1}}, [0])):
        claim = judge(DIFFERENCE | scope, over=THREE, **values)
        expected = stats.ttest_rel(values["b"][rows].mean(axis=0), values["a"][rows].mean(axis=0))
        assert claim.ci == pytest.approx(expected.confidence_interval())
        assert claim.trials == 20


def test_each_setting_has_a_part_of_its_own():
    claim = judge(DIFFERENCE, over=THREE, **with_gains(-2, 0, 2))
    assert [(part.setting, part.verdict) for part in claim.parts] == [
        ({"f": 1}, "reject"),
        ({"f": 2}, "inconclusive"),
        ({"f": 3}, "support"),
    ]


@pytest.mark.parametrize(("needed", "verdict"), [(1, "support"), (2, "support"), (3, "reject")])
def test_at_least_rests_on_the_weakest_setting_that_it_needs(needed, verdict):
    values = with_gains(-2, 0.9, 2)
    claim = judge(DIFFERENCE | {"at_least": needed}, over=THREE, **values)
    weakest = 3 - needed
    assert (claim.verdict, claim.estimate) == (verdict, pytest.approx([-2, 0.9, 2][weakest]))
    if verdict == "support":
        gaining = sorted(p_of(values["b"][setting], values["a"][setting]) for setting in (1, 2))
        assert claim.p == pytest.approx((4 - needed) * gaining[needed - 1])


def test_per_counts_the_levels_of_one_factor_and_averages_the_others():
    over = {"f": [1, 2], "g": [1, 2]}
    values = with_gains(3, 3, 3, -9)
    assert judge(DIFFERENCE | {"at_least": 2}, over=over, **values).verdict == "support"
    assert judge(DIFFERENCE | {"at_least": 2, "per": "f"}, over=over, **values).verdict == "reject"


def test_the_best_of_several_treatments_pays_for_the_choice():
    a = noise(20)
    lucky = a + noise(20, seed=1)
    lucky += 2.3 * stats.sem(lucky - a)
    values = {"a": a, "b": a + noise(20, seed=2), "c": lucky, "d": a + noise(20, seed=3)}
    assert judge(DIFFERENCE | {"treatment": "c"}, **values).verdict == "support"
    claim = judge(DIFFERENCE | {"treatment": {"any_of": ["b", "c", "d"]}}, **values)
    assert (claim.verdict, claim.winners) == ("inconclusive", ["c"])
    assert claim.p == pytest.approx(3 * p_of(lucky, a))


def test_the_largest_estimate_is_not_credited_to_the_treatment_with_the_strongest_evidence():
    a = noise(20)
    values = {"a": a, "b": a + 1 + noise(20, seed=1) / 10, "c": a + 2 + 5 * noise(20, seed=2)}
    claim = judge(DIFFERENCE | {"treatment": {"any_of": ["b", "c"]}}, **values)
    assert (claim.estimate, claim.pair, claim.winners) == (pytest.approx(2), "c against a", ["b"])
    assert "The estimate is for c against a." in claim.remarks()


def test_the_same_treatment_must_win_in_all_settings_only_where_that_is_asked():
    first, second = with_gains(3, -3, 0), with_gains(-3, 3, 0)
    values = {"a": first["a"], "b": first["b"], "c": second["b"]}
    for same, supported in ((False, True), (True, False)):
        claim = DIFFERENCE | {"treatment": {"any_of": ["b", "c"], "same": same}, "at_least": 2}
        assert (judge(claim, over=THREE, **values).verdict == "support") is supported


def test_a_treatment_must_beat_each_baseline_of_a_list():
    values = {"a": noise(20), "b": 2 + noise(20, seed=1), "c": 1.9 + noise(20, seed=2)}
    claim = judge(DIFFERENCE | {"baseline": ["a", "c"]}, **values)
    assert (claim.verdict, claim.estimate) == ("inconclusive", pytest.approx(0.1))
    assert claim.p == pytest.approx(p_of(values["b"], values["c"]))


def test_across_takes_each_level_for_one_observation_however_many_trials_it_has():
    gains = [0.5, 0.7, -0.9, 1.1, -0.2, 0.3, 1.3, 0.4]
    over, values = {"f": list(range(8))}, with_gains(*gains, trials=2000)
    assert judge(DIFFERENCE, over=over, **values).verdict == "support"
    claim = judge(DIFFERENCE | {"across": "f"}, over=over, **values)
    assert (claim.verdict, claim.trials) == ("inconclusive", 8)
    assert claim.p == pytest.approx(stats.wilcoxon(gains).pvalue)


def test_too_few_levels_show_nothing_in_general():
    claim = judge(DIFFERENCE | {"across": "f"}, over=THREE, **with_gains(5, 6, 7))
    assert (claim.verdict, claim.ci) == ("inconclusive", (None, None))
    assert "needs 6 or more" in claim.remarks()[0]


def test_a_relative_gain_has_fiellers_interval():
    a, b = 10 + noise(30), 8 + noise(30, seed=1)
    claim = judge(DIFFERENCE | {"relative": True, "min_effect": 0.1}, metric={"better": "lower"}, a=a, b=b)
    assert (claim.verdict, claim.estimate) == ("support", pytest.approx(0.2))
    assert [p_of(a - b, end * a) for end in claim.ci] == pytest.approx([0.05, 0.05])


def test_no_share_is_taken_of_a_baseline_that_may_be_zero():
    claim = judge(DIFFERENCE | {"relative": True}, a=0.01 + noise(30), b=5 + noise(30, seed=1))
    assert (claim.verdict, claim.ci) == ("inconclusive", (None, None))


@pytest.mark.parametrize(("gain", "verdict"), [(5, "support"), (0, "support"), (-0.9, "inconclusive"), (-2, "reject")])
def test_no_worse_is_one_sided(gain, verdict):
    claim = {"test": "no_worse", "metric": "y", "treatment": "b", "baseline": "a", "margin": 1}
    assert judge(claim, a=noise(40), b=gain + noise(40, seed=1)).verdict == verdict


def test_a_gain_at_both_levels_is_no_interaction():
    values = with_gains(2, 0, 2.1)
    claim = judge(DIFFERENCE | {"test": "interaction", "factor": "f", "levels": [1, 3]}, over=THREE, **values)
    gains = values["b"] - values["a"]
    assert claim.verdict == "inconclusive"
    assert claim.ci == pytest.approx(stats.ttest_rel(gains[2], gains[0]).confidence_interval())


@pytest.mark.parametrize(("direction", "verdict"), [("positive", "reject"), ("negative", "support")])
def test_a_change_follows_its_direction(direction, verdict):
    claim = {"test": "change", "condition": "b", "metric": "y", "factor": "f", "levels": [1, 2], "min_effect": 0}
    assert judge(claim | {"direction": direction}, over=THREE, **with_gains(3, 0, 9)).verdict == verdict


def test_each_claim_has_its_own_verdict_under_holms_correction():
    values = with_gains(0.9, 0, -2)
    plan = plan_of(*(DIFFERENCE | {"where": {"f": level}} for level in (1, 2, 3)), over=THREE)
    claims = judge_claims(plan, results_of(plan, **values))
    assert [claim.verdict for claim in claims] == ["support", "inconclusive", "reject"]
    assert claims[0].p == pytest.approx(2 * p_of(values["b"][0], values["a"][0]))


def test_gains_and_losses_that_cancel_give_an_estimate_of_exactly_zero():
    claim = judge(DIFFERENCE, a=[0.1, 0.7, 0.3], b=[0.4, 0.5, 0.2])
    assert claim.estimate == 0 and claim.ci[0] < 0 < claim.ci[1]
