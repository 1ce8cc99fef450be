"""Checks that try to break a claim. They find mistakes and shortcuts, not code written to deceive them."""

from collections.abc import Iterator

import numpy as np

from ascientist.evidence.claims import gain, values
from ascientist.records.finding import ClaimResult, Flag, Results
from ascientist.records.plan import Plan


def audit(plan: Plan, claims: list[ClaimResult], results: Results) -> list[Flag]:
    checks = (_mechanism, _sameness)
    flags = [flag for claim in claims for check in checks for flag in check(plan, claim, results)]
    return list({flag.message: flag for flag in flags}.values())


def _mechanism(plan: Plan, claim: ClaimResult, results: Results) -> Iterator[Flag]:
    name = claim.mechanism
    if name is None:
        return
    if not results.closing.mechanism_calls.get(claim.treatment, {}).get(name):
        message = f"The claim credits {name}, but {claim.treatment} never calls it."
        yield Flag(check="mechanism_unused", severity="block", message=message)
    elif claim.verdict == "support":
        left = gain(plan, claim, results, knocked_out=True).estimate
        if left >= claim.estimate / 2:
            message = (
                f"With {name} switched off, {claim.treatment} keeps {left / claim.estimate:.0%} of its gain in "
                f"{claim.metric} ({left:.3g} of {claim.estimate:.3g}), so {name} is not what causes it."
            )
            yield Flag(check="knockout", severity="block", message=message)


def _sameness(plan: Plan, claim: ClaimResult, results: Results) -> Iterator[Flag]:
    measured = [name for name, metric in plan.metrics.items() if metric.repeatable or name == claim.metric]
    treatment, baseline = (
        np.array([values(results.rows, condition, metric) for metric in measured])
        for condition in (claim.treatment, claim.baseline)
    )
    if claim.trials < 2:
        return
    if np.array_equal(treatment, baseline):
        message = (
            f"{claim.treatment} and {claim.baseline} gave the same values in every trial. "
            "They may be the same in effect, or the task too easy or too hard to tell them apart."
        )
        yield Flag(check="same_conditions", severity="warn", message=message)
    elif not np.ptp(treatment, axis=1).any() and not np.ptp(baseline, axis=1).any():
        message = (
            f"Every trial of {claim.treatment} and of {claim.baseline} gave the same values, so the trials "
            "are copies of one observation. Draw what varies from trial.rng or trial.seed."
        )
        yield Flag(check="trials_are_copies", severity="block", message=message)
