"""Observations in clusters, over time, or shared by seeds; and what a claim cannot rule out."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS

from ascientist import analyse
from ascientist.records.runs.measurements import Sampling
from benchmarks import designs
from tests.evidence.measuring import DIFFERENCE, judge

SHARE = {"range": [0, 1]}


def mean_by_statsmodels(values, **errors):
    return OLS(values, np.ones(len(values))).fit(**errors)


def test_clustered_items_have_statsmodels_errors():
    rng, clusters = np.random.default_rng(0), np.repeat(np.arange(12), 8)
    a = rng.normal(size=96)
    b = a + rng.normal(size=12)[clusters] + rng.normal(size=96)
    claim = judge(DIFFERENCE, sampling=Sampling("items", "item", clusters), a=a, b=b)
    fit = mean_by_statsmodels(b - a, cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True)
    assert claim.ci == pytest.approx(fit.conf_int()[0])
    assert (claim.trials, claim.clusters, claim.textbook) == (96, 12, None)


def test_a_series_has_newey_and_wests_interval_beside_our_wider_one():
    (a,), (b,) = designs.autoregressive(np.random.default_rng(0), 200)[0]
    claim = judge(DIFFERENCE, sampling=Sampling("series", "forecast", overlap=6), a=a, b=b)
    fit = mean_by_statsmodels(b - a, cov_type="HAC", cov_kwds={"maxlags": 6})
    assert claim.textbook.ci == pytest.approx(fit.conf_int()[0])
    assert claim.ci[0] < claim.textbook.ci[0] < claim.textbook.ci[1] < claim.ci[1]
    assert any("Newey-West" in remark for remark in claim.remarks())


def test_a_lasting_regime_that_neighbouring_periods_hide_gives_no_support():
    """The treatment is ahead for 250 periods and behind for 150, under noise that is far larger."""
    rng = np.random.default_rng(0)
    regime = np.repeat([0.5, -0.5], [250, 150]) + 0.05
    values = {"a": np.zeros(400), "b": regime + rng.normal(size=400)}
    series = Sampling("series", "forecast", overlap=0)
    assert judge(DIFFERENCE, sampling=replace(series, long_memory=False), **values).ci[0] > 0
    claim = judge(DIFFERENCE, sampling=series, **values)
    assert claim.verdict == "inconclusive" and "21 cosine waves" in claim.method


def test_many_rows_cannot_make_up_for_a_few_seeds_that_disagree():
    rng, rows = np.random.default_rng(0), Sampling("rows", "row")
    a, b = rng.normal(size=(2, 3, 5000))
    assert judge(DIFFERENCE, sampling=rows, a=a, b=b + 0.3).verdict == "support"
    claim = judge(DIFFERENCE, sampling=rows, a=a, b=b + np.array([[0.9], [0.1], [-0.1]]))
    assert (claim.verdict, claim.seeds) == ("inconclusive", 3)


def test_many_seeds_cannot_make_up_for_a_few_rows():
    a, b = np.random.default_rng(0).normal(size=(2, 30))
    claim = judge(DIFFERENCE, sampling=Sampling("rows", "row"), a=np.tile(a, (500, 1)), b=np.tile(b, (500, 1)))
    assert claim.ci == pytest.approx(stats.ttest_rel(b, a).confidence_interval())


def test_a_later_look_widens_the_interval_and_multiplies_p():
    a, b = np.random.default_rng(0).normal(size=(2, 30))
    expected, claim = stats.ttest_rel(b + 0.5, a), judge(DIFFERENCE, look=3, a=a, b=b + 0.5)
    assert claim.p == pytest.approx(6 * expected.pvalue)
    assert claim.ci == pytest.approx(expected.confidence_interval(1 - 0.05 / 6))


@pytest.mark.parametrize("name", designs.NULLS)
def test_no_design_supports_a_false_claim_grossly_often(name):
    """The benchmark has the draws to tell 5% from 2.5%. These few tell it from a correction that is missing."""
    claim, design, sizes = designs.NULLS[name]
    plan, rng = designs.plan_for(claim, design, sizes[1]), np.random.default_rng(0)
    assert sum(designs.supported(plan, designs.results_of(*design(rng, sizes[1]))) for _ in range(100)) <= 8


def test_students_sleep_data_give_the_textbooks_interval():
    first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
    second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
    plan = {"conditions": {"a": "a drug", "b": "another"}, "metrics": {"y": {"better": "higher"}}}
    rows = [{"seed": seed, "a": a, "b": b} for seed, (a, b) in enumerate(zip(first, second, strict=True))]
    (claim,) = analyse(plan | {"claims": [DIFFERENCE]}, rows).claims
    assert (claim.estimate, *claim.ci) == pytest.approx((1.58, 0.70, 2.46), abs=0.005)


def test_a_gain_that_may_hide_a_rare_collapse_says_so():
    rng = np.random.default_rng(0)
    a = rng.normal(0.8, 0.01, 1000)
    b = a + rng.normal(0.03, 0.01, 1000)
    few, many = (judge(DIFFERENCE, metric=SHARE, a=a[:trials], b=b[:trials]) for trials in (10, 1000))
    assert (few.verdict, few.assumption_free.verdict) == ("support", "inconclusive")
    assert (1 - few.rare_failure) ** 10 == pytest.approx(0.05)
    assert "up to 26% of trials" in " ".join(few.remarks())
    assert many.assumption_free.verdict == "support"
    assert judge(DIFFERENCE, a=a, b=b).assumption_free is None


def test_a_claim_does_not_say_that_its_least_effect_was_shown():
    a, b = np.random.default_rng(0).normal(size=(2, 100))
    claim = judge(DIFFERENCE | {"min_effect": 0.5}, a=a - a.mean(), b=b - b.mean() + 0.55)
    assert claim.verdict == "support"
    assert claim.ci[0] < 0.5
    assert claim.statement() == "b beats a on y, by an estimated 0.5 or more"


@pytest.mark.parametrize(("better", "value"), [("higher", 1.0), ("lower", 0.0)])
def test_scores_at_their_limit_are_not_taken_for_coin_tosses(better, value):
    splits, scores = Sampling("data", "trial", test_share=1 / 3), np.full(30, value)
    closing = {"split_rows": {"a": 400, "b": 400}}
    claim = judge(DIFFERENCE, metric=SHARE | {"better": better}, sampling=splits, closing=closing, a=scores, b=scores)
    assert claim.ci == pytest.approx((-0.01, 0.01), abs=0.002)


def test_a_win_on_every_clustered_item_leaves_room_for_clusters_that_were_not_met():
    sampling = Sampling("items", "item", np.repeat(np.arange(30), 2))
    claim = judge(DIFFERENCE, metric={"binary": True}, sampling=sampling, a=np.zeros(60), b=np.ones(60))
    assert claim.verdict == "support" and claim.ci == pytest.approx((0.025 ** (1 / 30), 1))
