"""What was checked of a finding, and what was not. The challenge is the one check that the rows do not decide."""

from ascientist.evidence.audit.case import cases_of
from ascientist.evidence.audit.commands import has_commands, reads_fixed_data, why_not_fresh
from ascientist.evidence.audit.mechanisms import own_mechanisms
from ascientist.evidence.audit.wording import FAULTS, PLAIN_RULES
from ascientist.evidence.trivial import predicts
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.checks import CheckName, CheckStatus, FindingCheck
from ascientist.records.runs.finding import Finding, Flag, Results
from ascientist.records.runs.stage_result import CURRENT_RULES
from ascientist.text import count, joined

_Outcome = tuple[CheckStatus, str]
_UNFAIR = ("unequal_work", "unequal_tuning", "unequal_budgets")

_NO_CODE = "There is no code to audit: the claims are tested on the rows themselves."
_AUDIT_PASSED = "Every check of the audit that applies ran, and none blocks the finding."
_SCORED_ALIKE = "All conditions' predictions were scored in one way, outside the experiment's code."
_NO_PREDICTIONS = "The audit saw no predictions to compare with a simple guess."
_NO_GAP = "The audit saw no sign that the treatment gets more tuning than its baseline, or much more work."
# A stored result of rules 4 is compared word for word.
_EARLIER_WORDS = {
    _NO_CODE: "There are no conditions to probe: the host fits the claims to the rows.",
    _AUDIT_PASSED: "Every probe that applies ran, and none blocks.",
    _SCORED_ALIKE: "The host scored all conditions' predictions in one way.",
    _NO_PREDICTIONS: "No prediction was seen to be scored.",
    _NO_GAP: "The treatment was not seen to get more tuning than its baseline, or much more work.",
}


def checks_of(plan: Plan, results: Results, finding: Finding, rules: int = CURRENT_RULES) -> list[FindingCheck]:
    if not plan.claims:
        return []
    outcomes: dict[CheckName, _Outcome] = {
        "fresh": _fresh(plan, results, finding),
        "audited": _audited(plan, results, finding, rules),
        "scored": _scored(plan, finding, rules),
        "nontrivial": _nontrivial(plan, results, finding, rules),
        "fair": _fair(plan, results, finding),
        "attributed": _attributed(plan, results, finding),
    }
    earlier = _EARLIER_WORDS if rules < PLAIN_RULES else {}
    return [
        FindingCheck(name=name, status=status, message=earlier.get(message, message))
        for name, (status, message) in outcomes.items()
    ]


def is_simulated(plan: Plan, results: Results) -> bool:
    """Tells whether the code read none of the study's data sets, and none of scikit-learn's."""
    probes = results.closing.probes
    if plan.design.owned or plan.has_unknown_test_data or results.opened or probes is None:
        return False
    return not any(seen.kind == "bundled" for seen in probes.observations)


def _raised(finding: Finding, *checks: str) -> list[Flag]:
    """Lists the blocks and warnings of these checks, the gravest first."""
    return [flag for flag in finding.flags if flag.check in checks and flag.severity != "note"]


def _fresh(plan: Plan, results: Results, finding: Finding) -> _Outcome:
    design = plan.design
    if results.closing.stage != "full":
        return "not_done", "This is the pilot. Only the full stage has data or draws that nothing has seen."
    if plan.has_unknown_test_data:
        return "failed" if reads_fixed_data(results) else "not_done", why_not_fresh(results)
    if not design.owned:
        if _raised(finding, "fixed_data") or any(claim.resampled for claim in finding.claims):
            return "failed", "Every trial uses data that the pilots saw too. A declared design keeps rows sealed."
        return "passed", "The full stage ran on seeds that no pilot, repair or tuning had seen."
    if design.kind != "items" and not design.sealed:
        return "failed", "The plan seals no rows, so the pilots saw them all."
    what = "items that no pilot saw" if design.kind == "items" else "sealed rows"
    if results.look > 1:
        return "passed", f"The full stage had {what}, and is corrected for being look {results.look} at them."
    return "passed", f"The full stage was the first look at {what}."


def _audited(plan: Plan, results: Results, finding: Finding, rules: int) -> _Outcome:
    if not plan.conditions:
        return "not_applicable", _NO_CODE
    blocks = [flag.check for flag in finding.flags if flag.severity == "block" and flag.check != "unprobed"]
    if blocks and rules < PLAIN_RULES:
        return "failed", f"The audit blocks it: {joined(list(dict.fromkeys(blocks)))}."
    if blocks:
        faults = [FAULTS.get(check, f"of the check {check}") for check in dict.fromkeys(blocks)]
        return "failed", f"The audit blocks it, because {joined(faults)}."
    if results.closing.probes is None or _raised(finding, "unprobed", "knockout_failed"):
        return "not_done", "Part of the audit could not run on this code."
    if _raised(finding, "excused_by_words"):
        return "not_done", "Words in the plan set a check aside. Only an `allow` line can excuse it here."
    if has_commands(results):
        return "passed", "Only the probes that need no sight of the code apply to a command. They ran, and none blocks."
    return "passed", _AUDIT_PASSED


def _scored(plan: Plan, finding: Finding, rules: int) -> _Outcome:
    if not plan.conditions:
        return "not_applicable", "There are no conditions to score."
    if _raised(finding, "scored_differently"):
        return "failed", "The conditions are scored against different true values."
    metrics = dict.fromkeys(name for claim in plan.claims for name in claim.measured())
    if own := [name for name in metrics if not plan.metrics[name].score]:
        consequence = "the host did not score it" if rules < PLAIN_RULES else "its formula is taken on trust"
        return "not_done", f"The code computes {joined(own)} itself, so {consequence}."
    return "passed", _SCORED_ALIKE


def _nontrivial(plan: Plan, results: Results, finding: Finding, rules: int) -> _Outcome:
    if unbeaten := [each for each in finding.trivial if not each.beaten]:
        result = "" if rules < PLAIN_RULES else "It does not beat a simple guess: "
        return "failed", f"{result}{unbeaten[0].sentence()}."
    if finding.trivial:
        result = "" if rules < PLAIN_RULES else "It beats a simple guess: "
        return "passed", f"{result}{finding.trivial[0].sentence()}."
    if predicts(plan, results):
        return "not_done", "A predictor that learns nothing could not be scored in the way that the code scores."
    if has_commands(results):
        return "not_done", "A command's predictions are out of sight, so none was compared with a simple guess."
    return "not_applicable", _NO_PREDICTIONS


def _fair(plan: Plan, results: Results, finding: Finding) -> _Outcome:
    if not any(len(claim.compared()) > 1 for claim in plan.claims):
        return "not_applicable", "No claim compares conditions."
    # `unequal_budgets` warns of any tenth more, on either side, and blocks a gap that favours the treatment.
    raised = _raised(finding, *_UNFAIR)
    if unfair := [flag for flag in raised if flag.check != "unequal_budgets" or flag.severity == "block"]:
        return "failed", unfair[0].message
    if not results.closing.work:
        return "not_done", "The conditions' work was not counted."
    if any(flag.check in _UNFAIR and flag.severity == "note" for flag in finding.flags):
        return "passed", "The sides' work or tuning differs, and the plan declares that."
    if all(plan.tries(name) for claim in plan.claims for name in claim.compared()):
        return "passed", "The sides were tuned with one budget, and no large gap in their work was seen."
    return "passed", _NO_GAP


def _attributed(plan: Plan, results: Results, finding: Finding) -> _Outcome:
    if faults := _raised(finding, "knockout", "mechanism_unused"):
        return "failed", faults[0].message
    if broken := _raised(finding, "knockout_failed"):
        return "not_done", broken[0].message
    supported = [claim for claim in finding.claims if claim.verdict == "support"]
    names = {claim.mechanism for claim in supported if claim.mechanism}
    explained = [claim.treatments() for claim in plan.claims if claim.mechanism]
    for claim in supported:
        if claim.test == "difference" and claim.treatments() not in explained:
            cases = [case for case in cases_of(plan, claim, results, CURRENT_RULES) if case.decides]
            names.update(name for case in cases for name in own_mechanisms(case))
    if not names:
        why = "No supported gain has a mechanism of its own" if plan.mechanisms else "The plan declares no mechanism"
        return "not_applicable", f"{why}, so the cause is untested."
    off = joined(sorted(names)) if len(names) == 1 else f"its {count(len(names), 'mechanism')}"
    return "passed", f"Most of the gain goes with {off} switched off."
