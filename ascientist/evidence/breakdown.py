"""Each metric for each setting and category."""

from ascientist.records.plans.plan import Plan
from ascientist.records.runs.breakdown import Breakdown
from ascientist.records.runs.finding import Results


def breakdown(plan: Plan, results: Results) -> list[Breakdown]:
    return []
