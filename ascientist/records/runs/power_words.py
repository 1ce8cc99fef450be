"""Whether a full stage has enough trials, in words. The sentences have no full stop at their end."""

import math

from ascientist.records.runs.finding import WANTED_POWER, ClaimResult, Power
from ascientist.text import count


def advice(claim: ClaimResult) -> str:
    """Says whether the planned full stage is large enough. It is empty for a claim that is not a pilot's."""
    power = claim.power
    if power is None:
        return ""
    planned, chance = count(power.trials, power.unit), _chance(power, claim, "is")
    if power.chance >= WANTED_POWER:
        return f"{planned} are enough for the full stage: {chance}"
    return f"{planned} may be too few for the full stage: {chance}. {_remedy(power, 'would take')}"


def hindsight(power: Power, claim: ClaimResult) -> str:
    """Sets what the pilot expected of the full stage beside that stage's result, which is `claim`."""
    planned, chance = count(power.trials, power.unit), _chance(power, claim, "was")
    if power.chance >= WANTED_POWER:
        return f"Going by the pilot, {planned} were enough: {chance}"
    doubt = f"Going by the pilot, {planned} were rather few: {chance}. {_remedy(power, 'needed')}"
    if power.suggested_trials is None:
        return doubt
    if claim.trials >= power.suggested_trials or claim.verdict != "inconclusive":
        return f"{doubt}, and the full stage ran {claim.trials:,}"
    return f"{doubt}, and the full stage ran only {claim.trials:,}, so it could well miss a real effect"


def _chance(power: Power, claim: ClaimResult, verb: str) -> str:
    if math.isclose(power.effect, claim.min_effect):
        effect = "the smallest effect that the plan asks for"
    elif math.isclose(power.effect, claim.kind.fallback_effect()):
        effect = "that the claim holds, if the true gap is half the margin,"
    else:
        effect = "an effect a little smaller than the pilot's"
    chance = "over 99%" if power.chance > 0.99 else f"{power.chance:.0%}"
    return f"their chance to show {effect} {verb} {chance}"


def _remedy(power: Power, verb: str) -> str:
    wanted = f"chance of {WANTED_POWER:.0%}"
    if power.suggested_trials:
        return f"A {wanted} {verb} {count(power.suggested_trials, power.unit)}"
    if power.unit == "trial":
        return f"No number of trials would give a {wanted}"
    return f"The data have too few {power.unit}s for a {wanted}"
