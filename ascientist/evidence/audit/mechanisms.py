"""Is the gain caused by what the plan credits?"""

from collections.abc import Iterator

import numpy as np

from ascientist.evidence.audit.case import Case
from ascientist.evidence.audit.trials import really_differ, tells_apart
from ascientist.evidence.claims import effect
from ascientist.records.plans.claim import Claim
from ascientist.records.runs.finding import Flag
from ascientist.text import joined


def called_and_needed(case: Case) -> Iterator[Flag]:
    claim, results = case.claim, case.results
    name = claim.mechanism
    if name is None or not case.decides:
        return
    if not results.closing.mechanism_calls.get(case.treatment, {}).get(name):
        message = f"The claim credits {name}, but {case.treatment} never calls it."
        message += case.worded(" Call it there, or take it out of the claim.")
        yield case.flag("mechanism_unused", True, message, case.treatment)
        return
    on, off = case.column(case.treatment, claim.metric), case.column(case.treatment, claim.metric, off=name)
    left = effect(case.plan, claim, results, knocked_out=True).estimate
    if claim.verdict == "support" and left >= claim.estimate / 2:
        yield case.flag("knockout", True, _keeps_its_gain(case, name, left), name)
    elif np.array_equal(on, off) and tells_apart(case, case.treatment):
        same = f"{case.treatment} gives the same {claim.metric} in {case.all_observations()}"
        message = case.worded(
            f"The trials do not test {name}: with it switched off, {same}. Check that what it returns is used.",
            f"With {name} switched off, {same}. "
            f"What {name} returns is not used, or makes no difference, so the trials do not test it.",
        )
        tie = np.array_equal(on, case.column(case.baseline, claim.metric)) and really_differ(case)
        yield case.flag("knockout", not tie, message, name)


def unclaimed_ones_matter(case: Case) -> Iterator[Flag]:
    """Checks the mechanisms that the plan declares and this claim does not name."""
    if case.claim.test != "difference" or not case.decides:
        return
    closing = case.results.closing
    credited = {claim.mechanism for claim in case.plan.claims}
    for name in case.plan.mechanisms:
        if name not in credited and not any(calls.get(name) for calls in closing.mechanism_calls.values()):
            message = f"The plan declares the mechanism {name}, but no condition calls it."
            message += case.worded(" Call it, or take it out of the plan.")
            yield case.flag("mechanism_unused", False, message, name)
    own = own_mechanisms(case)
    for name in own:
        if error := closing.failed_knockouts.get(name):
            message = f"{name} could not be switched off: {case.treatment} then raises {error[:80]}. Mend its `off`."
            yield case.flag("knockout_failed", False, message, name)
    if not own or closing.failed_knockouts.keys() & set(own):
        return
    idle = [name for name in own if name not in credited and _changes_nothing(case, name)]
    if case.claim.verdict == "support" and not _some_gain_is_explained(case, own):
        if len(own) == 1:
            message = _keeps_its_gain(case, own[0], _gain_without(case, case.claim, own[0]))
        else:
            message = (
                f"{case.treatment} keeps its gain in {case.claim.metric} with any one of {joined(own)} switched off. "
                "Either they stand in for each other, or something else causes it."
            )
            advice = "Add a condition that has none of them."
            message = case.worded(f"No one mechanism explains the gain. {message} {advice}", message)
        yield case.flag("knockout", len(own) == 1 or idle == own, message, own[0])
        return
    for name in idle if tells_apart(case, case.treatment) else ():
        same = f"{case.treatment} gives the same results in {case.all_observations()}"
        message = case.worded(
            f"{name} makes no difference: with it switched off, {same}. Check that what it does is used.",
            f"With {name} switched off, {same}. What {name} does is not used, or makes no difference.",
        )
        yield case.flag("knockout", False, message, name)


def own_mechanisms(case: Case) -> list[str]:
    """Lists the mechanisms that the treatment calls and the baseline does not, where they were switched off."""
    calls, knockouts = case.results.closing.mechanism_calls, case.results.knockouts
    return [
        name
        for name in case.plan.mechanisms
        if calls.get(case.treatment, {}).get(name) and not calls.get(case.baseline, {}).get(name)
        if name in knockouts and knockouts[name].seeds.get(case.treatment)
    ]


def _some_gain_is_explained(case: Case, names: list[str]) -> bool:
    """Tells whether these mechanisms, taken one at a time, account for half of one of the treatment's gains.

    A treatment may be claimed to be faster too, which its mechanism is not meant to cause.
    """
    for claim in case.plan.claims:
        if claim.test != "difference" or claim.treatments() != case.claim.treatments():
            continue
        if claim.mechanism:  # which `called_and_needed` judges
            return True
        gain = effect(case.plan, claim, case.results).estimate
        if gain > 0 and sum(gain - _gain_without(case, claim, name) for name in names) > gain / 2:
            return True
    return False


def _gain_without(case: Case, claim: Claim, name: str) -> float:
    return effect(case.plan, claim.model_copy(update={"mechanism": name}), case.results, knocked_out=True).estimate


def _changes_nothing(case: Case, name: str) -> bool:
    metrics = [metric for metric, about in case.plan.metrics.items() if about.repeatable or metric == case.claim.metric]
    return all(
        np.array_equal(case.column(case.treatment, metric), case.column(case.treatment, metric, off=name))
        for metric in metrics
    )


def _keeps_its_gain(case: Case, name: str, left: float) -> str:
    claim = case.claim
    keeps = (
        f"{case.treatment} keeps {left / claim.estimate:.0%} of its gain in {claim.metric} "
        f"({left:.3g} of {claim.estimate:.3g})"
    )
    return case.worded(
        f"{name} is not what causes the gain: with it switched off, {keeps}. "
        f"Look for what else differs between {case.treatment} and {case.baseline}.",
        f"With {name} switched off, {keeps}, so {name} is not what causes it.",
    )
