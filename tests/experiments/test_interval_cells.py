"""The cells that compute and draw a claim, on rows that leave little to compute."""

import numpy as np
import pandas as pd
import pytest

from ascientist.errors import InputError
from ascientist.records.runs.finding import Closing, Results, Trials
from ascientist.reports.notebook import CheckedRows
from ascientist.reports.notebook.steps import executed_steps
from tests.designs.cases import HEAD, parsed
from tests.samples import make_plan, make_results

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
GROUPS = "test: groups, outcome: y, by: group, treatment: 1, baseline: 0"
SLOPE = "test: association, outcome: y, predictor: x, direction: positive"


def interval_of(rows):
    """What its cell prints and the line above it, once it is certain that its figure is drawn too."""
    _, (step, (printed,)), (_, (figure,)) = executed_steps(rows)
    assert "image/png" in figure.data and rows.claims[0].figures() in printed.text and "nan" not in printed.text
    return f"{step.about} {printed.text}"


@pytest.mark.parametrize(
    ("plain", "boosted", "said"),
    [
        ([1.0], [2.0], "too few"),
        ([1.0] * 9, [3.0] * 9, "too much alike"),
        ([0, 1] * 9, [1, 1] * 9, "another interval"),
        ([1e-9, 3e-9, 4e-9], [2e-9, 7e-9, 5e-9], "the same interval"),
    ],
)
def test_few_equal_binary_or_tiny_values(plain, boosted, said):
    assert said in interval_of(CheckedRows(make_plan(), make_results(plain, boosted)))


@pytest.mark.parametrize(
    ("design", "claim", "said"),
    [
        ("", f"{GROUPS}, adjust: [mixed], where: {{site: [0, 1, 2, 3, 4]}}", "the same interval"),
        ("", f"{GROUPS}, relative: true", "No plain formula"),
        ("", f"{SLOPE}, across: site", "No plain formula"),
        ("", f"{SLOPE}, at_least: 2, per: site", "what decided this run: site"),
        (", cluster: site", SLOPE, "By hand"),
        (", cluster: site", f"{SLOPE}, adjust: [site]", "No plain formula"),
    ],
)
def test_claims_on_rows_with_gaps_clusters_and_mixed_columns(design, claim, said):
    rng, places = np.random.default_rng(0), np.arange(240)
    table = pd.DataFrame({"x": rng.normal(size=240), "group": places % 2, "site": places // 30})
    table = table.assign(y=9 + table["x"] + table["group"] + rng.uniform(size=240), mixed=["a", 1, None] * 80)
    plan = parsed(f"{HEAD}design: {{kind: observations, data: t{design}}}\nclaims: [{{{claim}, min_effect: 0}}]")
    closing = Closing(stage="full", files={}, mechanism_calls={}, resampled={}, versions={})
    assert said in interval_of(CheckedRows(plan, Results(closing, Trials(), {}, rows=table)))


def test_a_wrong_name_or_number_is_explained():
    rows = CheckedRows(make_plan(), make_results([1, 2], [2, 4]))
    with pytest.raises(InputError, match='no condition "bosted"; did you mean "boosted"'):
        rows.values("bosted", "score")
    with pytest.raises(InputError, match="There is no claim 0"):
        rows.test(0)
