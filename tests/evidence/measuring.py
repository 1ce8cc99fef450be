"""Plans of version 2 and their results, made from arrays."""

import numpy as np

from ascientist.evidence.claims import judge_claims
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Closing, Results, Trials
from ascientist.records.runs.measurements import Measured, Place, Sampling

DIFFERENCE = {"test": "difference", "metric": "y", "treatment": "b", "baseline": "a", "min_effect": 0}
TRIALS = Sampling("trials", "trial")


def plan_of(*claims, metric=None, full=30, pilot=10, **keys):
    plan = {
        "version": 2,
        "title": "A title",
        "hypothesis": "It holds.",
        "unit": "one trial",
        "conditions": dict.fromkeys("abcd", "a condition"),
        "metrics": {"x": {"better": "higher"}, "y": {"better": "higher"} | (metric or {})},
        "claims": claims,
        "stages": {"mini_pilot": {"trials": 2}, "pilot": {"trials": pilot}, "full": {"trials": full}},
    }
    return Plan.model_validate(plan | keys)


def results_of(plan, sampling=TRIALS, look=1, closing=None, x=None, **conditions):
    """Each condition has an array, or with factors one for each setting. `sampling` may be one for each too."""
    trials, measured = Trials(), {}
    for name, values in conditions.items():
        for metric, columns in (("y", values), ("x", values if x is None else x)):
            for setting, column in enumerate(columns if plan.factors else [columns]):
                own = sampling[setting] if isinstance(sampling, list) else sampling
                measured[Place(name, metric, setting)] = Measured(np.atleast_2d(np.asarray(column, float)), own)
    keys = {"stage": "full", "files": {}, "mechanism_calls": {}, "resampled": {}, "versions": {}} | (closing or {})
    return Results(Closing(**keys), trials, {}, measured, look=look)


def judge(claim, *, over=None, metric=None, design=None, **results):
    plan = plan_of(claim, metric=metric, over=over, design=design)
    assert not list(plan.contradictions())
    return judge_claims(plan, results_of(plan, **results))[0]
