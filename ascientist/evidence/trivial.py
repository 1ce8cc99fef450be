"""Compares the conditions that claims credit with the predictor that learns nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ascientist.evidence.claims import judge_claims
from ascientist.evidence.contrasts import Combination
from ascientist.evidence.dependence import summed_mean
from ascientist.evidence.selection import Selection
from ascientist.lab.designs.scores import BY_THE_MEDIAN, SCORES
from ascientist.records.plans.claim import AnyOf, Claim
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import ClaimResult, Observation, Results
from ascientist.records.runs.measurements import Measured, Place, Sampling
from ascientist.records.runs.trivial import JUDGED_BY, TRIVIAL, TrivialScore

# A lead that may be chance counts, unless there are rows enough to rule out this share of the way to a perfect score.
_WORTH_HAVING = 0.2
_ALPHA = 0.1  # of both ends together
# What the probes see of a metric only where it scores predictions.
_OF_PREDICTIONS = ("tested", "trivial", "truth", "truth_of_split", "seen_rows", "memorised")


@dataclass(frozen=True)
class _Pair:
    """A condition and the trivial predictor in one setting, on the same observations."""

    own: Measured
    trivial: Measured
    perfect: float


def trivial_scores(plan: Plan, results: Results) -> list[TrivialScore]:
    """Lists a score for each condition that a claim credits, where the trivial predictor could be scored."""
    claims: list[Claim] = plan.claims
    if any(isinstance(claim.treatment, AnyOf) for claim in claims) and predicts(plan, results):
        claims = [*judge_claims(plan, results)]  # which names the winners
    scores = (trivial_score(plan, claim, name, results) for claim in claims for name in credited(claim))
    return list(dict.fromkeys(score for score in scores if score))


def predicts(plan: Plan, results: Results) -> bool:
    """Tells whether a claim rests on predictions that one answer for all rows could compete with."""
    claimed = {(name, metric) for claim in plan.claims for name in claim.compared() for metric in claim.measured()}
    scores = [score for _, metric in claimed if (score := plan.metrics[metric].score)]
    if plan.design.kind == "items":
        return any(Place(TRIVIAL, score) in results.trivial for score in scores)
    if plan.design.owned:
        return bool(scores)
    return any(seen.kind in _OF_PREDICTIONS and (seen.condition, seen.metric) in claimed for seen in _seen(results))


def credited(claim: Claim) -> list[str]:
    """Lists the conditions that the claim says are good. Of several that may win, they are those that did."""
    if not claim.compared():
        return []
    if isinstance(claim, ClaimResult) and isinstance(claim.treatment, AnyOf) and claim.winners:
        return claim.winners
    return [claim.condition] if claim.test == "threshold" else claim.treatments()


def trivial_score(plan: Plan, claim: Claim, condition: str, results: Results) -> TrivialScore | None:
    metric = plan.metrics[claim.metric]
    if metric.score:
        return _by_the_host(plan, claim, condition, results, metric.score)
    settings = plan.settings_of(claim)
    watched = [
        seen
        for seen in _seen(results)
        if (seen.kind, seen.condition, seen.metric) == ("trivial", condition, claim.metric)
        and seen.facts.get("setting", 0) in settings
    ]
    share = results.closing.test_shares().get(condition, 0.0)
    pairs = [pair for number, seen in enumerate(watched) if (pair := _watched_pair(seen, number, share))]
    if not pairs:
        return None
    beaten, remark = _judge(pairs, 1 if metric.better == "higher" else -1)
    trials = max(pair.own.values.size for pair in pairs)
    if trials < len(results.trials.seeds[condition]):
        remark = f", in {'the trial that was' if trials == 1 else f'the {trials} trials that were'} watched{remark}"
    predictor = watched[0].evidence.rpartition(", ")[2]  # after the words for its setting
    return _score(condition, claim.metric, predictor, pairs, beaten, remark)


def _by_the_host(plan: Plan, claim: Claim, condition: str, results: Results, score: str) -> TrivialScore | None:
    if Place(TRIVIAL, score) not in results.trivial:
        return None
    where, scores = claim.scope.where, SCORES[plan.design.kind]
    if claim.factor:
        where = {**where, claim.factor: claim.levels}
    others = Selection(plan, replace(results, measured=results.trivial))

    def paired(own: list[Measured], name: str) -> list[_Pair]:
        perfect = 1.0 if scores[name].better == "higher" else 0.0
        return [_Pair(*both, perfect) for both in zip(own, others.of(TRIVIAL, name, where), strict=True)]

    pairs = paired(Selection(plan, results).of(condition, claim.metric, where), score)
    deciding = JUDGED_BY.get(score, score)
    judged = pairs if deciding == score else paired(others.of(condition, deciding, where), deciding)
    if all(pair.trivial.values.mean() == pair.perfect for pair in judged):  # as where all items have one answer
        return None
    beaten, remark = _judge(judged, 1 if scores[deciding].better == "higher" else -1)
    if deciding != score:
        own, trivial = _means(judged)
        why = f"One answer for all rows can have a perfect {score}, so {deciding} decides"
        remark = f". {why}: {own:.3g} against {trivial:.3g}{remark}"
    return _score(condition, claim.metric, _predictor(plan, score), pairs, beaten, remark)


def _score(condition: str, metric: str, predictor: str, pairs: list[_Pair], beaten: bool, remark: str) -> TrivialScore:
    own, trivial = _means(pairs)
    return TrivialScore(
        condition=condition, metric=metric, predictor=predictor, trivial=trivial, own=own, beaten=beaten, remark=remark
    )


def _predictor(plan: Plan, score: str) -> str:
    reads = SCORES[plan.design.kind][score].reads
    if reads == "probabilities":
        return "a guess by the classes' shares"
    if plan.design.split.by == "time":
        return "the last value"
    if reads == "numbers":
        return "the median" if score in BY_THE_MEDIAN else "the mean"
    return "the commonest answer" if reads == "text" else "the commonest class"


def _judge(pairs: list[_Pair], sign: int) -> tuple[bool, str]:
    """Tells whether the condition is ahead on average or in half the settings, and what a reader should be told."""
    if _beats(pairs, sign):
        return True, ""
    ahead = sum(_beats([pair], sign) for pair in pairs)
    if 2 * ahead >= len(pairs):
        return True, f"; it is ahead in {ahead} of {len(pairs)} settings"
    return False, "; a lead so small may be chance" if _lead(pairs, sign).mean > 0 else ""


def _beats(pairs: list[_Pair], sign: int) -> bool:
    lead = _lead(pairs, sign)
    if lead.mean <= 1e-9 * lead.scale:
        return False
    low, high = summed_mean(list(lead.parts.values()), "", lead.scale, skewness=False).ends(_ALPHA)
    room = float(np.mean([abs(pair.perfect - pair.trivial.values.mean()) for pair in pairs]))
    return low > 0 or high > _WORTH_HAVING * room


def _lead(pairs: list[_Pair], sign: int) -> Combination:
    weight = sign / len(pairs)
    return Combination.of([term for pair in pairs for term in ((weight, pair.own), (-weight, pair.trivial))])


def _means(pairs: list[_Pair]) -> tuple[float, float]:
    own, trivial = np.mean([(pair.own.values.mean(), pair.trivial.values.mean()) for pair in pairs], axis=0)
    return float(own), float(trivial)


def _watched_pair(seen: Observation, number: int, test_share: float) -> _Pair | None:
    """Reads the probe's facts. Settings need not have had the same trials watched, so each is a sample of its own."""
    facts = seen.facts
    trials = [key.removeprefix("own_") for key in facts if key.startswith("own_")]
    values = [(facts[f"own_{n}"], facts[f"trivial_{n}"]) for n in trials if f"trivial_{n}" in facts]
    if not values or "perfect" not in facts or not np.isfinite(values).all():
        return None
    sampling = Sampling(str(number), "trial", test_share=test_share)
    own, trivial = np.array(values).T
    return _Pair(Measured(own[None], sampling), Measured(trivial[None], sampling), facts["perfect"])


def _seen(results: Results) -> Iterator[Observation]:
    return iter(results.closing.probes.observations if results.closing.probes else ())
