"""The versions of the rules that judge a result.

A version is all that `conclude` returns for given rows: numbers, verdicts, and flags with their words. To change any
of that, raise CURRENT_RULES, and keep the earlier behaviour for the earlier number: in a module as second_rules.py
does or, in the audit, by `Case.rules` and `Case.worded`. The probes' evidence is part of those words. So are the
code of a notebook's host cells and the bold lead of its answer.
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
