"""Derived columns, columns that restate others, and those that mark clusters."""

import numpy as np
import pandas as pd
import pytest

from ascientist.evidence.restating import formula_of, restatement
from ascientist.experiments.explorer import clustering
from ascientist.lab.designs.derived import BadFormula, with_derived
from ascientist.records.plans.claim import Claim
from tests.exploring.samples import slope

NAN = np.nan
ROWS = pd.DataFrame(
    {
        "income": [100.0, 0, NAN],
        "home town": ["Oslo", None, "Rome"],
        "day": ["2024-03-01", "2024-03-03", None],
        "\N{MICRO SIGN}g": [1, 2, 3],
    }
)


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ("log10(income)", [2, NAN, NAN]),
        ("income > 50", [1, 0, NAN]),
        ("not income > 50 or \N{MICRO SIGN}g == 1", [1, 1, NAN]),
        ('`home town` == "Oslo"', [1, NAN, 0]),
        ("`home town` not in ('Oslo',)", [0, NAN, 1]),
        ("missing(income)", [0, 0, 1]),
        ("only(income, income > 0) / 4", [25, NAN, NAN]),
        ("min(income, 30) - 2 ** 2", [26, -4, NAN]),
        ("weekday(day)", [4, 6, NAN]),
        ("9 ** 9 ** 9 ** 9", [NAN] * 3),
    ],
)
def test_a_formula_is_computed_row_by_row_and_a_gap_stays_a_gap(formula, values):
    np.testing.assert_array_equal(with_derived(ROWS, {"new": formula})["new"], values)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("income - income.mean()", "which no formula can"),
        ("__import__('os')", "no function of a formula"),
        ("log(incom)", 'did you mean "income"'),
        ("`home town` + 1", "has no numbers"),
        ("`home town` == 'oslo'", "which no row has"),
        ("home town", "backticks"),
        ("year(income)", "no date"),
        ("log(income, 2)", "wrong number of arguments"),
    ],
)
def test_a_bad_formula_is_named_with_its_fix(formula, words):
    with pytest.raises(BadFormula, match=words):
        with_derived(ROWS, {"new": formula})


def people(rows=500):
    rng = np.random.default_rng(0)
    height = rng.normal(170, 10, rows).round()
    weight = (height - 100 + rng.normal(0, 12, rows)).round(1)
    items = {f"item{number}": rng.integers(1, 6, rows) for number in range(8)}
    answer, kind = rng.integers(0, 3, rows), rng.integers(0, 2, rows)
    return pd.DataFrame(
        {
            "height": height,
            "inches": (height / 2.54).round(),
            "weight": weight,
            "bmi": (weight / (height / 100) ** 2).round(1),
            "tall": height > 180,
            **items,
            "total": sum(items.values()),
            "yes": answer == 0,
            "no": answer == 1,
            "kind": kind,
            "span": 12 * kind + rng.normal(size=rows),
        }
    )


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        (slope("inches", "height"), "same order"),
        (slope("tall", "height"), "tall is height cut into classes"),
        (slope("total", "item3"), "total is the sum or the mean of"),
        (slope("yes", "no", "negative"), "never both true"),
        (slope("bmi", "weight", adjust=["height"]), "tied by a formula"),
        (slope("heavy", "weight"), "both made from weight"),
        (slope("heavy", "inches", adjust=["weight"]), "both made from weight"),
        (slope("weight", "height"), None),
        (slope("item1", "item2"), None),
        (slope("span", "kind"), None),
    ],
)
def test_a_column_that_restates_another_is_told_from_a_strong_relation(claim, words):
    derive = {"heavy": "weight > 80"}
    reason = restatement(Claim(min_effect=0, **claim), with_derived(people(), derive), derive)
    assert reason is None if words is None else words in reason


def test_columns_of_one_formula_are_named():
    assert set(formula_of(Claim(min_effect=0, **slope("bmi", "weight")), people(), {}).columns) == {
        "bmi",
        "weight",
        "height",
    }


def visits(groups, rows=600):
    rng = np.random.default_rng(1)
    patient, age = rng.permutation(np.arange(rows) % groups), rng.integers(20, 80, rows)
    own = {name: rng.normal(size=groups)[patient] + rng.normal(size=rows) for name in ("pulse", "mood")}
    of_age = {name: age / 10 + rng.normal(size=rows) for name in ("wage", "stiffness")}
    return pd.DataFrame({"age": age, "patient": patient, **own, **of_age})


def test_an_identifier_marks_clusters_and_a_measurement_does_not():
    assert clustering.found_in(visits(100)).cluster == "patient"
    assert clustering.found_in(visits(100).drop(columns="patient")).cluster is None
    few = clustering.found_in(visits(10))
    assert few.cluster is None and "same patient are alike, but its groups are too few" in few.notices[1]


def test_a_series_is_sealed_by_periods():
    rng = np.random.default_rng(2)
    series = pd.DataFrame({name: rng.normal(size=400).cumsum() for name in "ab"} | {"step": range(400)})
    assert "series in time" in clustering.found_in(series).notices[1]
    dated = series.assign(day=pd.date_range("2020-01-01", periods=400).astype(str))
    for found in (clustering.found_in(dated), clustering.declared(dated, "step")):
        assert with_derived(dated, found.derive)[found.cluster].value_counts().tolist() == pytest.approx(
            [10] * 40, abs=1
        )
    assert clustering.found_in(dated.assign(a=rng.normal(size=400), b=0, step=1)).cluster is None


def test_a_change_may_be_adjusted_for_its_start():
    derive = {"change": "item2 - item1"}
    claim = Claim(min_effect=0, **slope("change", "kind", adjust=["item1"]))
    assert restatement(claim, with_derived(people(), derive), derive) is None


def test_copied_rows_are_sealed_together_unless_chance_explains_them():
    answers = pd.DataFrame(np.random.default_rng(3).integers(1, 6, (300, 12))).rename(columns=str)
    twice = pd.concat([answers, answers], ignore_index=True).assign(number=range(600))
    found = clustering.found_in(twice)
    assert with_derived(twice, found.derive)[found.cluster].tolist() == 2 * list(range(300))
    assert clustering.found_in(answers[["0", "1", "2"]]).cluster is None


def test_a_guessed_cluster_costs_no_row_and_a_declared_one_is_kept():
    rows = visits(100).assign(patient=lambda t: t.patient.where(t.patient < 60))
    found = clustering.found_in(rows)
    assert with_derived(rows, found.derive)[found.cluster].nunique() == 60 + rows.patient.isna().sum()
    assert clustering.declared(rows.assign(home=[0, *range(599)]), "home").cluster == "home"
    wide = pd.concat([pd.DataFrame(np.random.default_rng(4).normal(size=(600, 90))), visits(100)], axis=1)
    assert clustering.found_in(wide.rename(columns=str)).cluster == "patient"
