"""The host's conclusion from a stage's raw rows, by the current rules."""

from ascientist.evidence.audit import audit
from ascientist.evidence.claims import judge_claims, plan_verdict
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Finding, Results
from ascientist.records.runs.stage_result import CURRENT_RULES


def conclude(plan: Plan, results: Results) -> Finding:
    claims = judge_claims(plan, results)
    flags = audit(plan, claims, results, CURRENT_RULES)
    return Finding.of(plan_verdict(claims), claims, flags, results.closing.stage)
