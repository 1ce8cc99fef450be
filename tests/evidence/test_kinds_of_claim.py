"""Each kind of claim against scipy's own result, and at the edges of too little evidence."""

import numpy as np
import pytest
from scipy import stats

from ascientist import InputError, analyse
from ascientist.evidence import intervals
from ascientist.evidence.claims import judge_claims
from ascientist.records.plans.plan import Plan
from tests.samples import make_plan, make_results

A, B, C = np.random.default_rng(1).normal(size=(3, 20))
THRESHOLD = {"test": "threshold", "condition": "a", "metric": "y", "min_effect": 0}
CORRELATION = {"test": "correlation", "condition": "a", "x": "x", "y": "y", "direction": "positive", "min_effect": 0.2}
TREND = {"test": "trend", "metric": "y", "conditions": ["a", "b", "c"], "direction": "increasing", "min_effect": 0}
EQUIVALENCE = {"test": "equivalence", "metric": "y", "treatment": "b", "baseline": "a"}
DIFFERENCE = {"test": "difference", "metric": "y", "treatment": "b", "baseline": "a", "min_effect": 0}


def plan_of(claim, better="higher"):
    metrics = {"x": {"better": "higher"}, "y": {"better": better}}
    return {"conditions": dict.fromkeys("abc", "a condition"), "metrics": metrics, "claims": [claim]}


def judge(claim, *columns, x=None, better="higher", **options):
    rows = [
        {"condition": name, "seed": seed, "y": y, "x": None if x is None else x[seed]}
        for name, column in zip("abc", columns, strict=False)
        for seed, y in enumerate(column)
    ]
    return analyse(plan_of(claim, better), rows, **options).claims[0]


@pytest.mark.parametrize(("better", "sign", "verdict"), [("higher", 1, "support"), ("lower", -1, "reject")])
def test_a_threshold_is_the_one_sample_t_test_in_the_metrics_direction(better, sign, verdict):
    claim, expected = judge(THRESHOLD | {"value": 2}, A + 3, better=better), stats.ttest_1samp(A + 3, 2)
    assert claim.ci == pytest.approx(sorted(sign * (np.array(expected.confidence_interval()) - 2)))
    assert (claim.p, claim.verdict) == (pytest.approx(expected.pvalue), verdict)


def test_a_threshold_on_successes_is_exact():
    claim = judge(THRESHOLD | {"value": 0.5}, [1] * 16 + [0] * 4)
    assert np.add(claim.ci, 0.5) == pytest.approx(tuple(stats.binomtest(16, 20).proportion_ci()))
    assert claim.p == pytest.approx(stats.binomtest(16, 20).pvalue)
    assert [judge(THRESHOLD | {"value": 0.5}, [1] * n).verdict for n in (5, 6)] == ["inconclusive", "support"]


def test_a_correlation_is_pearsons_and_signed_by_its_direction():
    expected, claim = stats.pearsonr(A, A + B / 3), judge(CORRELATION, A + B / 3, x=A)
    assert (claim.estimate, *claim.ci) == pytest.approx((expected.statistic, *expected.confidence_interval()))
    opposite = judge(CORRELATION | {"direction": "negative"}, A + B / 3, x=A)
    assert (claim.verdict, opposite.verdict, opposite.estimate) == ("support", "reject", -claim.estimate)


@pytest.mark.parametrize(
    ("x", "y"),
    [([1, 2, 3], [2, 4, 6]), ([1, 2, 3, 4], [2, 4, 6, 8]), (A, [7] * 20), ([*A, 60], [*B, 60]), ([0] * 9 + [1],) * 2],
    ids=["three trials", "four on a line", "constant", "one outlier", "one rare event"],
)
def test_a_correlation_on_too_little_is_inconclusive(x, y):
    assert judge(CORRELATION, y, x=x).verdict == "inconclusive"


def test_a_trend_is_the_mean_slope_over_its_levels():
    columns = np.array([A, B + 1, C + 10])
    slopes = np.polyfit([0, 1, 10], columns, 1)[0]
    claim = judge(TREND | {"levels": [0, 1, 10]}, *columns)
    assert claim.ci == pytest.approx(tuple(stats.ttest_1samp(slopes, 0).confidence_interval()))
    assert (claim.verdict, judge(TREND | {"direction": "decreasing"}, *columns).verdict) == ("support", "reject")


@pytest.mark.parametrize(
    ("shift", "margin", "verdict"), [(0, 1, "support"), (0, 0.1, "inconclusive"), (-3, 1, "reject")]
)
def test_equivalence_needs_the_whole_interval_inside_the_margin(shift, margin, verdict):
    noise = np.tile([-1.0, 1.0], 10)
    claim = judge(EQUIVALENCE | {"margin": margin}, A, A + shift + noise)
    assert (claim.estimate, claim.verdict) == (pytest.approx(margin - abs(shift)), verdict)
    if verdict == "support":
        assert claim.p == pytest.approx(2 * stats.ttest_1samp(noise, margin, alternative="less").pvalue)


@pytest.mark.parametrize("claim", [DIFFERENCE, EQUIVALENCE | {"margin": 0.1}, TREND | {"min_effect": 0.05}])
def test_ten_ties_in_successes_decide_nothing(claim):
    assert judge(claim, *[[0, 1] * 5] * 3).verdict == "inconclusive"


@pytest.mark.parametrize(("wins", "verdict"), [(4, "inconclusive"), (5, "inconclusive"), (6, "support")])
def test_paired_successes_are_no_surer_than_the_exact_test(wins, verdict):
    claim = judge(DIFFERENCE, [0] * wins, [1] * wins)
    assert (claim.verdict, claim.ci[0] > 0, claim.p) == (verdict, verdict == "support", 2 * 0.5**wins)


def test_a_long_tail_against_the_claim_widens_that_side_only():
    gains = 1.9 - np.random.default_rng(3).lognormal(size=40)
    interval, plain = intervals.mean(gains, 0, "t"), stats.ttest_1samp(gains, 0).confidence_interval()
    assert interval.low < plain.low and interval.high == pytest.approx(plain.high)
    assert interval.against(interval.low) == pytest.approx(0.05)


@pytest.mark.parametrize("unit", [1e-140, 1, 1e140])
def test_the_unit_changes_no_verdict(unit):
    assert judge(DIFFERENCE, A * unit, (A + B + 1) * unit).p == pytest.approx(stats.ttest_1samp(B + 1, 0).pvalue)


def test_a_gain_of_exactly_min_effect_reaches_it():
    assert judge(DIFFERENCE | {"min_effect": 0.1}, [0.2] * 8, [0.3] * 8).verdict == "support"


def test_a_table_of_splits_is_corrected_for_their_overlap():
    plain, corrected = (judge(DIFFERENCE, A, A + B + 1, test_share=share) for share in (0, 0.25))
    assert corrected.standard_error == pytest.approx(plain.standard_error * np.sqrt(1 + 20 / 3))


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        (TREND | {"conditions": ["a", "b"]}, "three conditions"),
        (TREND | {"conditions": ["a", "b", "d"]}, 'condition "d"'),
        (TREND | {"levels": [3, 2, 1]}, "rising number"),
        (CORRELATION | {"x": "y"}, "with itself"),
        (EQUIVALENCE | {"margin": 0}, "margin above 0"),
        (THRESHOLD, '"value" is missing'),
    ],
)
def test_a_claim_that_cannot_be_decided_is_refused(claim, words):
    with pytest.raises(InputError, match=words):
        analyse(plan_of(claim), [])


@pytest.mark.parametrize("claim", [THRESHOLD | {"value": 0}, CORRELATION, TREND, EQUIVALENCE | {"margin": 1}])
def test_every_claim_survives_writing(claim):
    plan = Plan.model_validate(make_plan().written() | plan_of(claim))
    assert Plan.model_validate(plan.written()) == plan
    assert plan.written()["claims"][0].keys() - {"min_effect"} == claim.keys() - {"min_effect"}


def test_the_suggested_trials_give_the_promised_power():
    plan = make_plan(min_effect=0.5)
    (claim,) = judge_claims(plan, make_results(A, A + (B - B.mean()) / B.std(ddof=1), stage="pilot"))
    assert (claim.power.effect, claim.power.suggested_trials) == (0.5, 34)  # the textbook's number for d = 0.5
    draws = np.random.default_rng(0).normal(0.5, 1, (4000, plan.stages.full.trials))
    reached = stats.ttest_1samp(draws, 0, axis=1, alternative="greater").pvalue < 0.025
    assert claim.power.chance == pytest.approx(reached.mean(), abs=0.02)


def test_no_number_of_splits_is_enough_for_a_small_effect():
    results = make_results(A, A + B - B.mean(), stage="pilot", resampled={"plain": 1 / 3})
    assert judge_claims(make_plan(), results)[0].power.suggested_trials is None
