import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import linalg, stats

from ascientist.evidence.regression import regress
from ascientist.evidence.row_faults import row_faults
from ascientist.lab.kinds.association import Association
from ascientist.lab.kinds.groups import Groups
from ascientist.records.plans.claim import Claim
from tests.shared_data import shared

GROUPS = {"test": "groups", "outcome": "y", "by": "group", "treatment": "new", "baseline": "old", "min_effect": 0}
SLOPE = {"test": "association", "outcome": "y", "predictor": "x", "direction": "positive", "min_effect": 0}


def groups(**keys):
    return Claim(**GROUPS | keys).kind


def slope(**keys):
    return Claim(**SLOPE | keys).kind


def interval(found):
    return found.interval().low, found.interval().high


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(12), np.arange(2, 14))
    table = pd.DataFrame({"site": site, "x": rng.normal(size=90), "kind": rng.choice(list("abc"), 90)})
    table["group"] = np.where(site % 3 == 0, "new", "old")
    table["y"] = 10 + table.x + 2 * (table.kind == "a") + rng.normal(size=12)[site] + rng.normal(size=90)
    return table


@pytest.fixture
def penguins():
    return pd.read_csv(shared("tables/penguins.csv"))


def test_penguins_differ_as_least_squares_has_it(penguins):
    found = regress(Groups("body_mass_g", "species", "Chinstrap", "Adelie", 0, ["sex"]), penguins)
    assert (found.estimate, *interval(found)) == pytest.approx((26.9, -65.9, 119.7), abs=0.05)
    assert (found.rows, found.left_out, found.textbook) == (214, 6, None)


def test_adjusting_for_species_reverses_the_slope_of_penguins_bills(penguins):
    alone, adjusted = (Association("bill_depth_mm", "bill_length_mm", "positive", 0, by) for by in ([], ["species"]))
    whole = penguins.dropna()
    assert [regress(kind, whole).estimate for kind in (alone, adjusted)] == pytest.approx([-0.082, 0.200], abs=5e-4)


def test_an_adjustment_takes_numbers_and_categories_of_any_name_and_drops_what_repeats(rows):
    terms = pd.get_dummies(rows[["x", "site", "kind"]], drop_first=True).astype(float)
    expected = sm.OLS(rows.y, sm.add_constant(terms)).fit()
    odd = rows.rename(columns={"site": "a + b", "kind": "C(1) ~ 'x'"}).assign(again=rows.site * 2 + 1, one="same")
    found = regress(slope(adjust=["a + b", "C(1) ~ 'x'", "again", "one"], direction="negative"), odd)
    assert found.estimate == pytest.approx(-expected.params["x"])
    classical = found.textbook or found
    assert (classical.standard_error, classical.freedom) == pytest.approx((expected.bse["x"], expected.df_resid))


def test_a_small_group_with_a_wide_spread_gets_welchs_error_beside_the_textbooks():
    rng = np.random.default_rng(0)
    new, old = rng.normal(0, 5, 10), rng.normal(0, 1, 100)
    found = regress(groups(), pd.DataFrame({"y": [*new, *old], "group": ["new"] * 10 + ["old"] * 100}))
    assert found.estimate / found.standard_error == pytest.approx(stats.ttest_ind(new, old, equal_var=False).statistic)
    assert found.estimate / found.textbook.standard_error == pytest.approx(stats.ttest_ind(new, old).statistic)
    assert 9 < found.freedom < 12


@pytest.mark.parametrize(("direction", "lengthened"), [("positive", False), ("negative", True)])
def test_a_long_tail_against_the_claim_lengthens_that_side_of_the_interval(direction, lengthened):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"y": [*5 * rng.lognormal(size=60), *rng.normal(size=200)], "x": [1] * 60 + [0] * 200})
    found = regress(slope(direction=direction), table)
    below, above = np.abs(np.array(interval(found)) - found.estimate)
    assert (below > 1.01 * above) == lengthened


def test_clustered_errors_and_their_freedom_are_those_of_the_whole_matrices(rows):
    rows["y"] += np.where(rows.group == "new", 3 * (rows.site - 5), 0)
    found = regress(groups(adjust=["x"]), rows, "site")
    terms = np.c_[np.ones(90), rows.x, rows.group == "new"].astype(float)
    rest, member = np.eye(90) - terms @ np.linalg.pinv(terms), pd.get_dummies(rows.site).to_numpy(float)
    corrected = linalg.fractional_matrix_power(rest * (member @ member.T), -0.5).real @ np.linalg.pinv(terms)[-1]
    scores, residuals = rest @ (member * corrected[:, None]), pd.Series(rest @ rows.y)
    within = (residuals - residuals.groupby(rows.site).transform("mean")).pow(2).sum() / 78
    covariance = scores.T @ (within * np.eye(90) + (residuals @ residuals / 87 - within) * member @ member.T) @ scores
    assert found.standard_error == pytest.approx(np.linalg.norm(scores.T @ rows.y))
    assert found.freedom == pytest.approx(np.trace(covariance) ** 2 / np.sum(covariance**2))
    assert (found.clusters, found.textbook.method) == (12, "ordinary least squares")


@pytest.mark.parametrize("adjust", [[], ["patient"]])
def test_two_rows_of_each_patient_give_the_paired_t_test(adjust):
    old = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]  # Student's sleep data
    new = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
    table = pd.DataFrame({"y": old + new, "group": ["old"] * 10 + ["new"] * 10, "patient": [*range(10)] * 2})
    found = regress(groups(adjust=adjust), table, "patient")
    assert (found.estimate, *interval(found)) == pytest.approx((1.58, 0.70, 2.46), abs=0.005)


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        ([1, 0], (1, 0)),
        ([1.0, 0.0], (1, 0)),
        ([2, 1], (2.0, "1")),
        ([True, False], (True, False)),
        ([True, False], ("true", "false")),
        (["TRUE", "FALSE"], (True, False)),
        (["10", "010"], (10, "010")),
        (pd.to_datetime(["2021-01-01", "2020-01-01"]), ("2021-01-01", "2020-01-01")),
        (pd.Categorical(["b", "a"]), ("b", "a")),
    ],
)
def test_a_groups_name_matches_a_cell_by_its_text(cells, names):
    table = pd.DataFrame({"group": pd.Series(cells).repeat(3).array, "y": [5, 6, 7, 1, 2, 3]})
    assert regress(groups(treatment=names[0], baseline=names[1]), table).estimate == pytest.approx(4)


@pytest.mark.parametrize("dtype", ["object", "boolean"])
def test_gaps_in_the_claims_own_columns_are_left_out_and_counted(dtype):
    outcome = pd.Series([True, True, False, None, False, False, True, True, None], dtype=dtype)
    table = pd.DataFrame({"y": outcome, "group": ["new"] * 4 + ["old"] * 3 + [None, "third"], "unused": np.nan})
    found = regress(groups(), table)
    assert (found.estimate, found.rows, found.left_out) == (pytest.approx(1 / 3), 6, 2)


@pytest.mark.parametrize(("each", "shown"), [(2, False), (3, False), (5, True)])
def test_groups_that_part_exactly_need_as_many_rows_as_fishers_test(each, shown):
    found = regress(groups(), pd.DataFrame({"y": [1, 0] * each, "group": ["new", "old"] * each}))
    assert (interval(found)[0] > 0) == shown


@pytest.mark.parametrize(("x_unit", "y_unit", "origin"), [(1e-9, 1e9, 0), (1e100, 1e100, 0), (1, 1, 1e9)])
def test_units_change_nothing_but_the_units(rows, x_unit, y_unit, origin):
    kind = slope(adjust=["kind"])
    moved = regress(kind, rows.assign(x=rows.x * x_unit + origin, y=rows.y * y_unit + origin), "site")
    assert np.array(interval(moved)) * x_unit / y_unit == pytest.approx(interval(regress(kind, rows, "site")), rel=1e-5)


def test_a_relative_difference_has_the_error_of_a_ratio_of_means():
    rng = np.random.default_rng(0)
    new, old = rng.normal(-10, 2, 200), rng.normal(-20, 2, 200)
    table = pd.DataFrame({"y": [*new, *old], "group": ["new"] * 200 + ["old"] * 200})
    found = regress(groups(relative=True), table)
    assert found.estimate == pytest.approx(1 - new.mean() / old.mean())
    error = np.hypot(stats.sem(new), new.mean() / old.mean() * stats.sem(old)) / -old.mean()
    assert found.standard_error == pytest.approx(error, rel=1e-3)


@pytest.mark.parametrize(
    ("claim", "change", "cluster", "words"),
    [
        (SLOPE | {"adjust": ["knd"]}, {}, None, 'no column "knd"; did you mean "kind"?'),
        (SLOPE, {}, "sites", 'no column "sites"; did you mean "site"?'),
        (SLOPE | {"where": {"kind": "z"}}, {}, None, 'no row has "z" in the column "kind"; write it as'),
        (SLOPE | {"outcome": "kind"}, {}, None, 'the outcome "kind" is not a column of numbers'),
        (SLOPE | {"predictor": "kind"}, {}, None, '"test: groups"'),
        (GROUPS | {"treatment": {"any_of": ["new", "NEW"]}}, {}, None, 'column "group"; did you mean "new"?'),
        (GROUPS, {"site": 1}, "site", "all the rows are in one cluster"),
        (GROUPS, {}, "group", '"new" has 1 cluster'),
        (GROUPS | {"by": "site", "treatment": "1", "baseline": "1.0"}, {}, None, "the same group"),
        (GROUPS | {"relative": True}, {"y": [1, -1] * 45}, None, "may be zero"),
        (SLOPE, {"x": 3}, None, 'the predictor "x" is the same in every row'),
        (SLOPE, {"y": False}, None, 'the outcome "y" is the same in every row'),
        (SLOPE, {"y": np.nan}, None, "no row has a value"),
        (SLOPE, {"x": [1] + [0] * 89}, None, "a single row settles the estimate"),
        (SLOPE, {"y": [1, 2] + [np.inf] * 88}, None, "2 rows with every value cannot test"),
        (GROUPS | {"adjust": ["site"]}, {}, "site", 'the adjustment fully explains "group"'),
        (SLOPE | {"adjust": ["z"]}, {"z": lambda rows: 2 * rows.x}, None, 'the adjustment fully explains "x"'),
        (SLOPE | {"adjust": ["z"]}, {"z": lambda rows: rows.y}, None, 'nothing is left of "y"'),
        (SLOPE | {"adjust": ["z"]}, {"z": lambda rows: rows.x.astype(str)}, None, '"z" has 90 levels'),
    ],
)
def test_rows_that_cannot_decide_a_claim_say_why(rows, claim, change, cluster, words):
    (fault,) = row_faults(Claim(**claim), rows.assign(**change), cluster)
    assert words in fault


def test_sound_rows_have_no_fault_and_unfit_ones_no_test(rows):
    assert row_faults(Claim(**GROUPS, adjust=["x", "kind"], where={"kind": ["a", "b"]}), rows, "site") == []
    found = regress(groups(), rows.iloc[:0])
    assert (found.standard_error, found.method) == (None, 'no test, as no row has "new" in the column "group"')


def test_the_notebook_prints_and_draws_the_adjusted_estimate(rows):
    kind = groups(adjust=["x", "kind"])
    estimate = regress(kind, rows).estimate
    assert f": {estimate:.4g}, on 90 rows" in kind.printed(rows, {})
    assert np.diff(kind.figure(rows)["data"][1]["y"]) == pytest.approx(estimate, abs=1e-4)
    kind = slope(adjust=["kind"])
    line = kind.figure(rows)["data"][1]
    assert np.diff(line["y"]) / np.diff(line["x"]) == pytest.approx(regress(kind, rows).estimate, abs=1e-4)


@pytest.mark.parametrize("kind", [groups(), slope()])
def test_with_no_rows_the_notebook_says_so(rows, kind):
    assert "not shown, as no row has a value" in kind.printed(rows.iloc[:0], {})
    assert kind.figure(rows.iloc[:0])["data"] == []


def test_a_claim_says_what_goes_with_what():
    assert slope(direction="negative", min_effect=2, adjust=["a", "b"]).statement() == (
        "higher x goes with lower y, by an estimated 2 or more for each unit, adjusted for a and b"
    )
    assert groups().statement() == "the mean of y is higher where group is new than where it is old"


def test_one_word_in_a_column_of_numbers_does_not_make_it_categories(rows):
    written = rows.assign(x=rows.x.round(1).astype(str))
    written.loc[3, "x"] = "moved away"
    assert "numbers and a few words" in regress(groups(adjust=["x"]), written).fault
    assert not regress(slope(adjust=["site"]), rows.astype({"site": str})).fault
