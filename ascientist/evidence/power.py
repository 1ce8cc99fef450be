"""From the pilot: the chance that the full stage shows the effect, and how many trials it needs."""

import bisect
import math

from scipy import special

from ascientist.evidence.intervals import ALPHA, Interval, effective
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import MAX_TRIALS, Plan
from ascientist.records.runs.finding import WANTED_POWER, Power

FEWEST_TRIALS = 10  # below this the exact tests for ties and binary values decide, whatever the spread


def estimate_power(plan: Plan, claim: Claim, pilot: Interval, trials: int, test_share: float) -> Power | None:
    """Estimates the full stage's chance to show the effect, and the trials that it needs.

    Returns None where the pilot shows no spread, or where neither it nor the plan gives an effect to look for.
    A pilot's estimate is often too high, so the effect is the lower end of its one-sided 80% interval (Perugini's
    safeguard), or `min_effect` if that is more.
    """
    if not pilot.error:
        return None
    effect = max(
        claim.min_effect, pilot.estimate - float(special.stdtrit(max(trials - 1, 1), WANTED_POWER)) * pilot.error
    )
    if not effect:
        effect = claim.kind.fallback_effect()
    if effect <= 0:
        return None
    size, lost = effect / pilot.error / math.sqrt(effective(trials, test_share)), 0
    if claim.kind.on_fishers_scale:
        size, lost = math.atanh(min(effect, 0.999)), 3
    tail = ALPHA / len(plan.claims) / 2  # Holm's strictest step

    def chance(n: int) -> float:
        if n <= max(lost, 1):
            return 0.0
        shift = min(size * math.sqrt(effective(n - lost, test_share)), 30.0)
        critical = special.stdtrit(n - 1, 1 - tail)
        missed = float(special.nctdtr(n - 1, shift, critical))  # scipy.stats would take half a second to import
        return float(shift > critical) if math.isnan(missed) else 1 - missed  # far out in a tail

    enough = bisect.bisect_left(range(MAX_TRIALS + 1), WANTED_POWER, lo=FEWEST_TRIALS, key=chance)
    planned = plan.stages.full.trials
    return Power(
        effect=effect, trials=planned, chance=chance(planned), suggested_trials=enough if enough <= MAX_TRIALS else None
    )
