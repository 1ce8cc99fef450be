"""Weights, interactions and rates against statsmodels, and what the curve of specifications makes of a claim."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from ascientist import analyse
from ascientist.evidence.regression import regress
from ascientist.evidence.specifications.curve import curve_of
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.design import Design
from tests.exploring.samples import slope


def table(rows=800, seed=0):
    rng = np.random.default_rng(seed)
    x, m, weight = rng.normal(size=rows), rng.normal(2, 1, rows), rng.lognormal(0, 0.7, rows)
    columns = {"x": x, "m": m, "weight": weight, "z": rng.normal(size=rows), "site": rng.choice(list("abc"), rows)}
    columns["y"] = x * (m + weight) + rng.normal(size=rows)
    columns["sick"] = 1 * (rng.random(rows) < 1 / (1 + np.exp(1 - x)))
    return pd.DataFrame(columns | {"visits": rng.poisson(np.exp(0.4 * x))})


def claim_of(keys):
    return Claim(min_effect=0, **keys)


def curve(rows, keys, **design):
    claim = claim_of(keys)
    found = curve_of(1, claim, Design(kind="observations", data="rows", **design), rows, rows)
    return {each.about: (each, each.weight(claim)) for each in found.specifications}


def test_weights_give_weighted_least_squares_with_robust_errors():
    rows = table()
    theirs = smf.wls("y ~ x + z + site", rows, weights=rows.weight).fit(cov_type="HC2")
    kind = claim_of(slope("y", "x", adjust=["z", "site"], weights="weight")).kind
    ours = regress(kind, rows)
    assert (ours.estimate, ours.standard_error) == pytest.approx((theirs.params["x"], theirs.bse["x"]))
    assert kind.variables(rows).coefficient() == pytest.approx(ours.estimate) and ours.method.startswith("weighted")
    assert regress(kind, rows, "site").estimate == pytest.approx(ours.estimate)
    assert "negative value" in regress(kind, rows.assign(weight=rows.z)).fault


def test_a_moderation_is_the_coefficient_of_the_product():
    rows = table()
    keys = slope("y", "x", adjust=["z"]) | {"test": "moderation"}
    theirs = smf.ols("y ~ x * m + z", rows).fit().params["x:m"]
    assert regress(claim_of(keys | {"moderator": "m"}).kind, rows).estimate == pytest.approx(theirs)
    theirs = smf.ols("y ~ x * site + z", rows[rows.site != "b"]).fit().params["x:site[T.c]"]
    by_site = claim_of(keys | {"moderator": "site", "levels": ["a", "c"]})
    assert regress(by_site.kind, rows).estimate == pytest.approx(theirs)


def test_a_table_of_ones_own_takes_weights_and_derived_columns():
    rows = table()
    groups = {"test": "groups", "outcome": "high", "by": "site", "treatment": "a", "baseline": "b", "min_effect": 0}
    design = {"kind": "observations", "derive": {"high": "y > 0"}}
    (claim,) = analyse({"version": 2, "design": design, "claims": [groups | {"weights": "weight"}]}, rows).claims
    a, b = (np.average(part.y > 0, weights=part.weight) for part in (rows[rows.site == name] for name in "ab"))
    assert claim.estimate == pytest.approx(a - b)


def test_rates_and_counts_are_also_fitted_by_their_own_models():
    rows = table()
    for outcome, about, fit in (
        ("sick", "by logistic regression", smf.logit),
        ("visits", "by Poisson regression", smf.poisson),
    ):
        theirs = fit(f"{outcome} ~ x", rows).fit(disp=0)
        ours, _ = curve(rows, slope(outcome, "x"))[about]
        assert ours.estimate == pytest.approx(theirs.get_margeff().margeff[0], rel=1e-4)
        assert ours.remark.endswith(f"ratio {np.exp(theirs.params['x']):.3g}")


def test_a_relation_that_rests_on_outliers_fails():
    rows = table()[["x", "z"]]
    rows.iloc[:8] += 25
    assert curve(rows, slope("z", "x"))["without 8 far outliers"][1] == "fails"


def test_a_bend_does_not_pass_for_an_interaction():
    rows = table().assign(m=lambda t: t.x + 0.5 * t.z, y=lambda t: t.x**2 + 0.2 * t.weight)[["x", "m", "y"]]
    found = curve(rows, slope("y", "x") | {"test": "moderation", "moderator": "m"})
    assert found["allowing for a bend in x and m"][1] == "fails"


def test_a_flip_within_clusters_is_seen():
    rows = table().assign(person=np.arange(800) % 40)
    rows = rows.assign(x=rows.x + rows.person / 4, y=rows.person - rows.x + rows.z)[["x", "y", "person"]]
    assert curve(rows, slope("y", "x"), cluster="person")["within each person"][0].fate == "reverses"


def test_chance_among_a_few_sites_or_in_a_series_is_asked_about():
    rng = np.random.default_rng(3)
    site = rng.permutation(np.arange(600) % 6)
    rows = pd.DataFrame({"site": site, "x": site % 2, "y": np.array([0, 2, 1, -1, -1, 1])[site] + rng.normal(size=600)})
    assert curve(rows, slope("y", "x"))["with the rows of each site as one cluster"][1] == "asks"
    wave = np.linspace(0, 1, 600)
    rows = pd.DataFrame({"x": np.sin(31 * wave) + wave, "y": np.sin(19 * wave) + 2 * wave})
    assert curve(rows, slope("y", "x"))["with neighbouring rows as one cluster"][1] == "asks"


def test_what_restates_the_outcome_is_no_control_and_none_counts_against_a_randomised_treatment():
    rows = table().assign(mediator=lambda t: t.x + t.z, y=lambda t: 0.9 * t.x + t.z + t.m, grams=lambda t: 1000 * t.y)
    rows = rows[["x", "mediator", "y", "grams"]]
    found = curve(rows, slope("y", "x"))
    assert found["allowing for mediator"][1] == "asks" and "allowing for grams" not in found
    assert curve(rows, slope("y", "x", randomised=True))["allowing for mediator"][1] == "none"


def sites(effects, rows=900):
    rng = np.random.default_rng(4)
    site = rng.integers(0, len(effects), rows)
    level = np.array(effects)[site]
    return pd.DataFrame({"site": site, "x": level + rng.normal(size=rows), "y": level + rng.normal(size=rows)})


def test_a_column_that_a_claim_only_selects_by_is_still_a_control():
    assert curve(sites([0, 3, 9]), slope("y", "x", where={"site": [0, 1]}))["within each site"][1] == "asks"


def test_a_control_that_holds_codes_is_also_taken_as_categories():
    assert curve(sites([0, 4, 1, 5, 0]), slope("y", "x", adjust=["site"]))["with site as categories"][1] == "fails"


def test_a_cluster_that_cannot_be_tried_is_a_question():
    rows = sites([0, 0, 2]).assign(x=lambda t: 1 * (t.site == 2))
    claim = claim_of(slope("y", "x"))
    found = curve_of(1, claim, Design(kind="observations", data="rows"), rows, rows)
    assert "allow no test with the rows of each site as one cluster" in found.question(claim)


@pytest.mark.parametrize("as_text", [False, True])
def test_a_confounder_with_gaps_is_also_tried_on_the_rows_that_have_it(as_text):
    rows = sites([0, 2, 4, 6]).rename(columns={"site": "income"})
    rows["income"] = rows.income.map(str) if as_text else rows.income + rows.index / 1e6
    rows["income"] = rows.income.where(rows.index % 3 > 0)
    found, about = curve(rows, slope("y", "x")), "within each income" if as_text else "allowing for income"
    assert (found[about][0].rows, found[about][1]) == (600, "asks")
    assert found[f"{about} (gaps filled)"][0].rows == 900


@pytest.mark.parametrize("cluster", [None, "period"])
def test_columns_that_drift_are_a_question_and_a_sorted_table_is_none(cluster):
    rng, claim = np.random.default_rng(1), claim_of(slope("y", "x"))
    design, period = Design(kind="observations", data="rows", cluster=cluster), np.arange(800) // 20

    def question(x, y):
        rows = pd.DataFrame({"x": x, "y": y, "period": period})[["x", "y", *filter(None, [cluster])]]
        is_sealed = rng.random(800) < 0.3 if cluster is None else period % 3 == 0
        return curve_of(1, claim, design, rows[~is_sealed], rows[is_sealed]).question(claim)

    x, noise = rng.normal(size=(2, 800))
    assert "Neighbours in the table are alike" in question(x.cumsum(), 3 * x.cumsum() + noise.cumsum())
    assert question(np.sort(x), np.sort(x) + noise) == ""


@pytest.mark.parametrize(("within", "weight"), [(0, "asks"), (0.4, "none")])
def test_clusters_that_a_hypothesis_was_chosen_on_are_no_fresh_test_of_it(within, weight):
    rng = np.random.default_rng(0)
    site = rng.permutation(np.arange(900) % 12)
    rows = pd.DataFrame({f"x{n}": rng.normal(size=12)[site] + rng.normal(size=900) for n in range(12)} | {"site": site})
    between = rows.groupby("site").x0.transform("mean")
    rows["y"] = between + within * (rows.x0 - between) + rows.pop("x1")
    about = "with the rows of each site as one cluster"
    assert curve(rows, slope("y", "x0"))[about][1] == "none"
    assert curve(rows, slope("y", "x0"), explored=True)[about][1] == weight


def schools():
    """Budget, age and height are facts of 14 schools. Nothing but chance among those joins any two columns."""
    rng = np.random.default_rng(2)
    school = rng.permutation(np.arange(900) % 14)
    rows = pd.DataFrame({name: rng.normal(size=14)[school] for name in ("budget", "age", "height")})
    rows["mark"] = rng.normal(size=14)[school] + rng.normal(size=900)
    return rows.assign(school=school, urban=1 * (school < 6))


@pytest.mark.parametrize(
    ("predictor", "keys"), [("budget", {}), ("age", {"adjust": ["budget"]}), ("age", {"where": {"urban": 1}})]
)
def test_clusters_are_tried_where_the_claim_uses_their_facts_or_selects_a_few(predictor, keys):
    rows, design = schools(), Design(kind="observations", data="rows", explored=True)
    claims = [claim_of(slope("mark", predictor, **keys) | {"direction": way}) for way in ("positive", "negative")]
    (question,) = [found.question(claim) for claim in claims if (found := curve_of(1, claim, design, rows, rows))]
    assert "could be chance with the rows of each budget as one cluster" in question


def test_a_fact_of_the_declared_clusters_is_no_other_cluster():
    rows = schools().assign(mark=lambda t: t.mark + 3 * t.budget)
    assert "with the rows of each budget as one cluster" not in curve(rows, slope("mark", "budget"), cluster="school")
