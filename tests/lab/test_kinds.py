"""What each kind of claim says and shows. Stored bundles are compared with these words."""

import pytest

from ascientist.lab.kinds import KINDS, kind_of
from ascientist.lab.kinds.base import Sample
from ascientist.records.plans.claim import Claim

COLUMNS = {("a", "x"): [3.0, 1.0], ("a", "y"): [1.0, 2.0], ("b", "y"): [2.0, 4.0], ("c", "y"): [6.0, 7.0]}
SAMPLE = Sample(lambda condition, metric: COLUMNS[condition, metric], {"x": "higher", "y": "lower"})
KNOCKOUTS = {"boost": Sample(lambda condition, metric: [1.0, 2.0], SAMPLE.better)}
CASES = {
    "difference": (
        {"metric": "y", "treatment": "b", "baseline": "a", "min_effect": 0.1, "mechanism": "boost"},
        "b beats a on y by at least 0.1, because of boost",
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
        "in a, x and y are negatively correlated, with |r| of at least 0.2",
        "correlation of x and y in a: -1",
        [2.0, 1.0],
    ),
    "trend": (
        {"metric": "y", "conditions": ["a", "b", "c"], "direction": "positive", "min_effect": 1},
        "y rises over a, b, c by at least 1 a step",
        "slope of y over a, b, c: 2.5",
        [1.5, 3.0, 6.5],
    ),
    "equivalence": (
        {"metric": "y", "treatment": "b", "baseline": "a", "margin": 0.5},
        "b is within 0.5 of a on y",
        "b minus a in y: 1.5",
        [-0.5, -0.5, None, 0.5, 0.5, None],
    ),
}


@pytest.mark.parametrize("test", KINDS)
def test_a_claim_reads_the_same_in_the_notebook_and_on_the_host(test):
    keys, statement, printed, last_trace = CASES[test]
    claim = Claim(test=test, **keys)
    for kind in (claim.kind, kind_of(claim.model_dump(mode="json", exclude_defaults=True))):
        assert (kind.statement(), kind.printed(SAMPLE, KNOCKOUTS)) == (statement, printed)
        assert kind.figure(SAMPLE)["data"][-1]["y"] == last_trace


@pytest.mark.parametrize("kind", KINDS.values())
def test_a_plan_can_hold_every_key_of_a_kind(kind):
    assert {*kind.needed_keys(), *kind.optional_keys()} <= Claim.model_fields.keys()
