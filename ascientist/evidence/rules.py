"""The versions of the rules that judge a result.

A version is all that `conclude` returns for given rows: numbers, verdicts, and flags with their words. To change any
of that, raise CURRENT_RULES, and keep the earlier behaviour for the earlier number: in a module as second_rules.py
does or, in the audit, by `Case.rules` and `Case.worded`. The probes' evidence is part of those words. So are the
code of a notebook's host cells and the bold lead of its answer.

Each version, by how it differs from the next:

5. A series' interval goes by the memory between neighbouring periods alone.
4. A flag cites a cell by its place in experiment.py, in other words. A claim has no `means`, and a forecast of several
   series meets their mean last value.
3. No list of checks, and no flags on work, tuning or the trivial predictor. A probe that could not run is a note.
2. Simulations only. Any values of 0 and 1 count as successes, and there is no `fixed_data`.
1. Differences only, with no correction for skewness and an audit of the rows alone.
"""

from ascientist.evidence import second_rules
from ascientist.evidence.finding import conclude
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Finding, Results
from ascientist.records.runs.stage_result import CURRENT_RULES


def can_judge(rules: int, plan: Plan) -> bool:
    if rules == 1:
        return plan.version == 1 and all(claim.test == "difference" for claim in plan.claims)
    if rules == 2:
        return plan.version == 1
    return 3 <= rules <= CURRENT_RULES


def conclude_by(rules: int, plan: Plan, results: Results) -> Finding:
    if rules == 1:
        from ascientist.evidence import first_rules  # which imports scipy.stats, and takes half a second

        return first_rules.conclude(plan, results)
    if rules == 2:
        return second_rules.conclude(plan, results)
    return conclude(plan, results, rules)
