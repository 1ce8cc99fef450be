"""The host's conclusion from a stage's raw rows."""

from ascientist.evidence.audit import audit
from ascientist.evidence.claims import judge_claims, plan_verdict
from ascientist.records.finding import Finding, Results
from ascientist.records.plan import Plan


def conclude(plan: Plan, results: Results) -> Finding:
    claims = judge_claims(plan, results)
    flags = audit(plan, claims, results)
    verdict = plan_verdict(claims)
    finding = Finding(verdict=verdict, claims=claims, flags=flags)
    finding.confirmed = verdict == "support" and results.closing.stage == "full" and not finding.blocked
    return finding
