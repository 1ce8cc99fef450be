"""The host's conclusion from a stage's raw rows."""

from dataclasses import replace

from ascientist.evidence.audit import audit
from ascientist.evidence.checks import checks_of, is_simulated
from ascientist.evidence.claims import judge_claims, plan_verdict
from ascientist.evidence.means import with_means
from ascientist.evidence.trivial import trivial_scores
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Finding, Results
from ascientist.records.runs.measurements import Measurements
from ascientist.records.runs.stage_result import CURRENT_RULES, LONG_MEMORY_RULES


def conclude(plan: Plan, results: Results, rules: int = CURRENT_RULES) -> Finding:
    results = seen_by(rules, results)
    claims = judge_claims(plan, results)
    flags = audit(plan, claims, results, rules)
    finding = Finding.of(plan_verdict(claims), claims, flags, results.closing.stage)
    if rules >= 4:
        finding.trivial = trivial_scores(plan, results)
        finding.simulated = is_simulated(plan, results)
        finding.checks = checks_of(plan, results, finding, rules)
    if rules >= 5:
        finding.claims = with_means(plan, finding.claims, results)
    return finding


def seen_by(rules: int, results: Results) -> Results:
    """The same results, with each series' interval as these rules compute it."""
    return replace(results, measured=_marked(rules, results.measured), trivial=_marked(rules, results.trivial))


def _marked(rules: int, measurements: Measurements) -> Measurements:
    seen = dict(measurements)
    for place, measured in measurements.items():
        if measured.sampling.overlap is not None:
            sampling = replace(measured.sampling, long_memory=rules >= LONG_MEMORY_RULES)
            seen[place] = replace(measured, sampling=sampling)
    return seen
