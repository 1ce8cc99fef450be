"""The host's conclusion from a stage's raw rows, by the current rules."""

from ascientist.evidence.audit import audit
from ascientist.evidence.claims import judge_claims, plan_verdict
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Finding, Results


def conclude(plan: Plan, results: Results) -> Finding:
    claims = judge_claims(plan, results)
    return Finding.of(plan_verdict(claims), claims, audit(plan, claims, results), results.closing.stage)
