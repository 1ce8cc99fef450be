"""A plan of each design, so that a model which has yet to choose one is told what the builder is told of each."""

from typing import Any

from ascientist.lab.designs.scores import SCORES
from ascientist.records.plans.plan import STAGES, Plan

_TABLE = {"kind": "prediction", "data": "visits", "target": "outcome"}
# What each is an example of, its design, and its score.
_DESIGNS: list[tuple[str, dict[str, Any], str | None]] = [
    ("A `simulation`", {"kind": "simulation"}, None),
    ("A `prediction` whose scores all read classes", _TABLE, "accuracy"),
    (
        "A `prediction` with any score that reads probabilities, here split by group",
        _TABLE | {"split": {"by": "group", "column": "patient"}},
        "roc_auc",
    ),
    ("A `prediction` of numbers, here split by time", _TABLE | {"split": {"by": "time", "column": "day"}}, "mae"),
    ("`items`", {"kind": "items", "data": "questions", "answer": "answer"}, "exact_match"),
    ("`observations`", {"kind": "observations", "data": "visits"}, None),
]


def examples_of_designs() -> list[dict[str, Any]]:
    examples = []
    for about, design, score in _DESIGNS:
        plan = _plan(design=design, metrics={score: {"score": score}} if score else {"error": {"better": "lower"}})
        scores = {score: SCORES[design["kind"]][score]} if score else {}
        examples.append({"about": about, "plan": plan, "scores": scores})
    return examples


def example_with_tuning_and_a_factor() -> Plan:
    conditions = {"clipped": {"about": "An example", "tune": {"rate": [0.1, 1]}}}
    return _plan(conditions=conditions, over={"noise": [0.1, 0.3]})


def _plan(**keys: Any) -> Plan:
    least = {
        "version": 2,
        "title": "An example",
        "hypothesis": "An example",
        "conditions": {"clipped": "An example"},
        "metrics": {"error": {"better": "lower"}},
        "stages": {name: {"trials": 3} for name in STAGES},
    }
    return Plan.model_validate(least | keys)
