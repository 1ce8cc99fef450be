from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from ascientist.evidence.breakdown import breakdown
from ascientist.records.runs.measurements import Sampling
from tests.evidence.measuring import plan_of, results_of
from tests.shared_data import shared

VALUES = np.random.default_rng(0).normal(size=(3, 4, 12))  # conditions, settings, observations


def tables(plan, results):
    return [table for table in breakdown(plan, results) if table.metric == "y"]


def summary(values, metric=None, linearised=False, **results):
    plan = plan_of(metric=metric)
    found = results_of(plan, a=values, **results)
    found.measured = {place: replace(cell, linearised=linearised) for place, cell in found.measured.items()}
    (table,) = tables(plan, found)
    assert (table.by, table.rows[0].setting, table.ranking) == ([], {}, None)
    return table.rows[0].conditions["a"]


def test_garcia_and_herreras_classifiers_are_ranked_as_published():
    scores = pd.read_csv(shared("statistics/garcia-herrera-2008.csv"), index_col=0)
    plan = plan_of(over={"problem": list(scores.index)}, conditions=dict.fromkeys("abcde", "a classifier"))
    (table,) = tables(plan, results_of(plan, **dict(zip("abcde", scores.to_numpy().T, strict=True))))
    found = table.ranking
    assert (found.statistic, found.statistic_with_ties, found.critical_difference) == pytest.approx(
        (39.647, 39.913, 1.128), abs=5e-4
    )
    assert (table.rows[0].conditions["a"].sd, table.rows[0].conditions["a"].ci) == (None, (None, None))


def test_each_setting_has_its_mean_spread_interval_and_rank():
    plan = plan_of(over={"noise": [1, 2], "size": ["s", "l"]}, metric={"better": "lower"})
    (table,) = tables(plan, results_of(plan, a=VALUES[0], b=VALUES[0] + 1, c=VALUES[0] + 1))
    row, values = table.rows[2], VALUES[0, 2]
    assert (table.by, row.setting, row.observations) == (["noise", "size"], {"noise": 2, "size": "s"}, 12)
    first = row.conditions["a"]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (first.mean, first.sd, *first.ci) == pytest.approx((values.mean(), values.std(ddof=1), *expected))
    assert table.ranking.mean_ranks == {"a": 1, "b": 2.5, "c": 2.5}


@pytest.mark.parametrize(("factor", "tested"), [("dataset", True), ("noise", False)])
def test_ranks_are_tested_only_over_settings_that_are_independent(factor, tested):
    plan = plan_of(over={factor: list("pqrs")})
    (table,) = tables(plan, results_of(plan, **dict(zip("abc", VALUES, strict=True))))
    assert table.ranking.p == (pytest.approx(stats.friedmanchisquare(*VALUES.mean(axis=2)).pvalue) if tested else None)


def test_conditions_that_always_tie_do_not_differ():
    plan = plan_of(over={"dataset": list("pqrs")})
    (table,) = tables(plan, results_of(plan, a=VALUES[0], b=VALUES[0], c=VALUES[0][:, ::-1]))
    assert (table.ranking.statistic_with_ties, table.ranking.p) == (0, 1)


def test_a_category_has_the_mean_over_the_settings_and_the_errors_of_its_own_clusters():
    clusters, topic = np.arange(12) // 2, np.array(["b", "b", "a", "a"] * 3)
    plan = plan_of(over={"noise": [1, 2, 3, 4]})
    sampling = Sampling("items", "item", clusters, categories={"topic": topic})
    _, table = tables(plan, results_of(plan, sampling, a=VALUES[0], b=VALUES[1]))
    values = VALUES[0].mean(axis=0)[topic == "a"]
    fit = sm.OLS(values, np.ones(6)).fit(cov_type="cluster", cov_kwds={"groups": clusters[topic == "a"]}, use_t=True)
    assert [(row.setting, row.observations) for row in table.rows] == [({"topic": "a"}, 6), ({"topic": "b"}, 6)]
    assert table.rows[0].conditions["a"].ci == pytest.approx(fit.conf_int()[0])


def test_successes_have_an_exact_interval_even_when_none_fails():
    assert summary(np.ones(20), {"binary": True}).ci == pytest.approx(stats.binomtest(20, 20).proportion_ci())
    assert summary(np.ones((3, 20)), {"binary": True}).ci == pytest.approx(stats.binomtest(20, 20).proportion_ci())


def test_seeds_that_predict_alike_count_as_one():
    found = summary(np.tile(np.arange(53) < 51, (3, 1)), {"binary": True})
    assert (found.sd, found.ci) == (0, pytest.approx(stats.binomtest(51, 53).proportion_ci()))


def test_seeds_that_disagree_widen_the_interval_of_successes():
    found = summary([np.arange(100) < right for right in (30, 50, 70)], {"binary": True})
    assert found.ci[0] < stats.binomtest(50, 100).proportion_ci().low - 0.1


def test_an_interval_stays_in_the_metrics_range():
    assert summary([1, 1, 0.5], {"range": [0, 1]}).ci[1] == 1


def test_the_spread_is_of_the_seeds_scores_where_they_share_their_rows():
    assert summary(VALUES[0]).sd == pytest.approx(VALUES[0].mean(axis=1).std(ddof=1))
    assert summary(VALUES[0, 0], linearised=True).sd is None
    assert summary(np.ones(20), linearised=True).ci == (None, None)


def test_observations_are_given_by_the_groups_that_a_claim_compares():
    claim = {"test": "groups", "outcome": "y", "by": "arm", "treatment": 1, "baseline": 0, "min_effect": 0}
    plan = plan_of(claim, claim | {"min_effect": 1}, design={"kind": "observations", "data": "rows"})
    rows = pd.DataFrame({"arm": [0, 0, 0, 1, 1, 1, 2], "y": [1, 3, None, 4, 5, 6, 9]})
    (table,) = breakdown(plan, replace(results_of(plan), rows=rows))
    assert [(row.setting, row.observations, row.conditions["y"].mean) for row in table.rows] == [
        ({"arm": "0"}, 2, 2),
        ({"arm": "1"}, 3, 5),
    ]


def test_results_of_a_plan_with_no_version_have_no_breakdown():
    plan = plan_of(version=1)
    assert breakdown(plan, results_of(plan)) == []
