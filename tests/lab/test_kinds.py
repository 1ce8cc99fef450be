"""What each kind of claim says and shows. Stored bundles are compared with these words."""

import pandas as pd
import pytest

from ascientist.lab.kinds import KINDS, kind_of
from ascientist.lab.kinds.base import Sample
from ascientist.records.plans.claim import Claim

COLUMNS = {("a", "x"): [3.0, 1.0], ("a", "y"): [1.0, 2.0], ("b", "y"): [2.0, 4.0], ("c", "y"): [6.0, 7.0]}
BETTER = {"x": "higher", "y": "lower"}


def times_the_level(where):
    return Sample(lambda *place: [value * where["size"][0] for value in COLUMNS[place]], BETTER)


SAMPLE = Sample(lambda condition, metric: COLUMNS[condition, metric], BETTER, times_the_level)
ROWS = pd.DataFrame({"y": [1.0, 2, 4, 7], "x": [0.0, 1, 2, 3], "kind": ["old", "old", "new", "new"]})
LEVELS = {"metric": "y", "factor": "size", "levels": [1, 3], "min_effect": 0}
KNOCKOUTS = {"boost": Sample(lambda condition, metric: [1.0, 2.0], SAMPLE.better)}
CASES = {
    "difference": (
        {"metric": "y", "treatment": "b", "baseline": "a", "min_effect": 0.1, "mechanism": "boost"},
        "b beats a on y, by an estimated 0.1 or more, because of boost",
        "gain of b over a in y: -1.5\n  with boost switched off: 0",
        [1.5, 3.0],
    ),
    "threshold": (
        {"condition": "a", "metric": "y", "value": 2, "min_effect": 0},
        "a does better than 2 on y",
        "lead of a over 2 in y: 0.5",
        [2, 2, None],
    ),
    "correlation": (
        {"condition": "a", "x": "x", "y": "y", "direction": "negative", "min_effect": 0.2},
        "in a, x and y are negatively correlated, with an estimated |r| of 0.2 or more",
        "correlation of x and y in a: -1",
        [2.0, 1.0],
    ),
    "trend": (
        {"metric": "y", "conditions": ["a", "b", "c"], "direction": "positive", "min_effect": 1},
        "y rises over a, b, c, by an estimated 1 or more a step",
        "slope of y over a, b, c: 2.5",
        [1.5, 3.0, 6.5],
    ),
    "equivalence": (
        {"metric": "y", "treatment": "b", "baseline": "a", "margin": 0.5},
        "b is within 0.5 of a on y",
        "b minus a in y: 1.5",
        [-0.5, -0.5, None, 0.5, 0.5, None],
    ),
    "no_worse": (
        {"metric": "y", "treatment": "b", "baseline": "a", "margin": 0.5},
        "b is at most 0.5 worse than a on y",
        "b minus a in y: 1.5",
        [0.5, 0.5, None],
    ),
    "interaction": (
        {"treatment": "b", "baseline": "a"} | LEVELS,
        "the gain of b over a in y is larger at size = 3 than at 1",
        "gain of b over a in y: -1.5 at size = 1, and -4.5 at size = 3",
        [-1.5, -4.5],
    ),
    "change": (
        {"condition": "a", "direction": "positive"} | LEVELS,
        "in a, y rises as size goes from 1 to 3",
        "mean of y in a: 1.5 at size = 1, and 4.5 at size = 3",
        [1.5, 4.5],
    ),
    "groups": (
        {"outcome": "y", "by": "kind", "treatment": "new", "baseline": "old", "min_effect": 0},
        "the mean of y is higher where kind is new than where it is old",
        "y where kind is new, less old: 4, on 4 rows",
        [1.5, 5.5],
    ),
    "association": (
        {"outcome": "y", "predictor": "x", "direction": "positive", "min_effect": 0},
        "higher x goes with higher y",
        "slope of y on x: 2, on 4 rows",
        pytest.approx([0.5, 6.5]),
    ),
    "moderation": (
        {"outcome": "y", "predictor": "x", "direction": "positive", "min_effect": 0}
        | {"moderator": "kind", "levels": ["old", "new"]},
        "the slope of y on x is higher where kind is new than where it is old",
        "change with kind in the slope of y on x: 2, on 4 rows",
        pytest.approx([4, 7]),
    ),
}


@pytest.mark.parametrize("test", KINDS)
def test_a_claim_reads_the_same_in_the_notebook_and_on_the_host(test):
    keys, statement, printed, last_trace = CASES[test]
    claim = Claim(test=test, **keys)
    for kind in (claim.kind, kind_of(claim.model_dump(mode="json", exclude_defaults=True))):
        sample = ROWS if claim.outcome else SAMPLE
        assert (kind.statement(), kind.printed(sample, KNOCKOUTS)) == (statement, printed)
        assert kind.figure(sample)["data"][-1]["y"] == last_trace


def test_a_claim_of_no_harm_says_the_loss_itself():
    kind = Claim(test="no_worse", **CASES["no_worse"][0]).kind
    assert kind.reading("inconclusive", 0.3, -0.1, 0).startswith("The estimate is a loss of 0.2. ")


@pytest.mark.parametrize("kind", KINDS.values())
def test_a_plan_can_hold_every_key_of_a_kind(kind):
    assert {*kind.needed_keys(), *kind.optional_keys()} <= Claim.model_fields.keys()
