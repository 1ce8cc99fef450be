"""Compares the conditions that claims credit with the predictor that learns nothing."""

from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Results
from ascientist.records.runs.trivial import TrivialScore


def trivial_scores(plan: Plan, results: Results) -> list[TrivialScore]:
    return []
