"""The host's conclusion from a stage's raw rows, by the current rules."""

from ascientist.evidence.audit import audit
from ascientist.evidence.claims import judge_claims, plan_verdict
from ascientist.records.finding import Finding, Results
from ascientist.records.plan import Plan


def conclude(plan: Plan, results: Results) -> Finding:
    claims = judge_claims(plan, results)
    return Finding.of(plan_verdict(claims), claims, audit(plan, claims, results), results.closing.stage)
