"""From the pilot: the chance that the full stage shows the effect, and how many trials it needs."""

import bisect
import math
from collections.abc import Sequence

from scipy import special

from ascientist.evidence.intervals import ALPHA, Interval, effective
from ascientist.evidence.scopes import Ground
from ascientist.evidence.source import Size
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import MAX_TRIALS, Plan
from ascientist.records.runs.finding import WANTED_POWER, Closing, Power

FEWEST_TRIALS = 10  # below this the exact tests for ties and binary values decide, whatever the spread


def power_after_pilot(
    plan: Plan, claim: Claim, grounds: Sequence[Ground], size: Size, closing: Closing
) -> Power | None:
    """Returns None at other stages, and where the number of trials does not set the size of the sample."""
    design, planned, most = plan.design, plan.stages.full.count, MAX_TRIALS
    on_sealed_rows = design.kind == "prediction" and (design.sealed or design.split.by == "time")
    if closing.stage != "pilot" or claim.across or on_sealed_rows or design.kind == "observations":
        return None
    piloted, unit = size.observations, size.unit
    if design.kind == "items":
        piloted = plan.stages.pilot.count  # a claim may cover only some of them
        most = min([most, *(held.sealed for held in closing.held if held.sealed)])
        if closing.held:
            piloted = min(piloted, closing.held[0].rows - closing.held[0].sealed)
            planned = planned or most
    if not planned or not piloted:
        return None
    alike = size.independent / piloted if size.clusters else 1.0
    power = estimate_power(plan, claim, grounds, piloted, size.test_share, planned, most, alike)
    return power and power.model_copy(update={"unit": unit})


def estimate_power(
    plan: Plan,
    claim: Claim,
    grounds: Sequence[Ground],
    trials: int,
    test_share: float,
    planned: int,
    most: int = MAX_TRIALS,
    clusters_each: float = 1.0,
) -> Power | None:
    """Estimates the chance that `planned` trials show the effect, and how many of the `most` are needed.

    Every comparison that the claim rests on must be shown. Returns None where the pilot shows no spread, or where
    neither it nor the plan gives an effect to look for.
    """
    lost = 3 if claim.kind.on_fishers_scale else 0
    effects = [_assumed_effect(claim, ground.interval, trials) for ground in grounds]
    if min(effects, default=0.0) <= 0:
        return None
    sizes = [
        math.atanh(min(effect, 0.999)) if lost else effect / error / math.sqrt(effective(trials, test_share))
        for effect, error in zip(effects, (ground.interval.error or 1.0 for ground in grounds), strict=True)
    ]
    tail = ALPHA / len(plan.claims) / 2  # Holm's strictest step

    def chance_of_one(n: int, size: float, tries: int) -> float:
        freedom = n * clusters_each - 1
        if n <= lost or freedom < 1:
            return 0.0
        shift = min(size * math.sqrt(effective(n - lost, test_share)), 30.0)
        critical = special.stdtrit(freedom, 1 - tail / tries)
        missed = float(special.nctdtr(freedom, shift, critical))  # scipy.stats would take half a second to import
        return float(shift > critical) if math.isnan(missed) else 1 - missed  # far out in a tail

    def chance(n: int) -> float:
        return math.prod(chance_of_one(n, size, ground.tries) for size, ground in zip(sizes, grounds, strict=True))

    enough = bisect.bisect_left(range(MAX_TRIALS + 1), WANTED_POWER, lo=FEWEST_TRIALS, key=chance)
    suggested = enough if enough <= most else None
    return Power(effect=min(effects), trials=planned, chance=chance(planned), suggested_trials=suggested)


def _assumed_effect(claim: Claim, pilot: Interval, trials: int) -> float:
    """Gives the lower end of the pilot's one-sided 80% interval (Perugini's safeguard), or `min_effect` if more."""
    if not pilot.error:
        return 0.0
    safeguard = pilot.estimate - float(special.stdtrit(max(trials - 1, 1), WANTED_POWER)) * pilot.error
    return max(claim.min_effect, safeguard) or claim.kind.fallback_effect()
