"""Checks that try to break a claim. They find mistakes and shortcuts, not code written to deceive them.

A check blocks only where sound code could hardly give the same evidence. Where it could, the check warns.
"""

from ascientist.evidence.audit import (
    commands,
    errors,
    freshness,
    leaks,
    mechanisms,
    model_calls,
    numbers,
    scoring,
    trials,
    tuning,
    unprobed,
    work,
)
from ascientist.evidence.audit.case import cases_of
from ascientist.evidence.audit.wording import as_a_block
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import ClaimResult, Flag, Results
from ascientist.records.runs.stage_result import CURRENT_RULES

_CHECKS = (
    mechanisms.called_and_needed,
    trials.conditions_differ,
    trials.levels_differ,
    trials.seeds_matter,
    trials.repeatable,
    numbers.measured,
    numbers.scored_by_the_host,
    leaks.scored_on_test_rows,
    leaks.test_rows_kept_apart,
    freshness.fixed_data,
    errors.not_swallowed,
    errors.failures_counted,
    model_calls.asked,
    model_calls.equal_budgets,
)
_FROM_RULES_4 = (
    mechanisms.unclaimed_ones_matter,
    unprobed.all_probes_ran,
    work.like_work,
    tuning.same_tuning,
    scoring.worth_scoring,
    commands.out_of_sight,
)
_ORDER = ("block", "warn", "note")


def audit(plan: Plan, claims: list[ClaimResult], results: Results, rules: int = CURRENT_RULES) -> list[Flag]:
    """Runs every check on every claim, and returns the gravest flags first.

    What two claims both raise is given once, at its gravest. Stored results are verified by the `rules` that judged
    them, so for earlier rules the flags and their words never change.
    """
    cases = [case for claim in claims for case in cases_of(plan, claim, results, rules)]
    checks = _CHECKS + _FROM_RULES_4 if rules >= 4 else _CHECKS
    flags = [flag for case in cases for check in checks for flag in check(case)]
    observations = results.closing.probes.observations if results.closing.probes else []
    for seen in observations:
        if seen.kind == "unprobed" and rules < 4:
            message = f"{seen.evidence}, so that part of the audit is missing."
            flags.append(Flag(check="unprobed", severity="note", message=message, cell=seen.cell))
    once: dict[str, Flag] = {}
    for flag in sorted(flags, key=lambda flag: _ORDER.index(flag.severity)):
        once.setdefault(as_a_block(flag.message), flag)
    return list(once.values())
