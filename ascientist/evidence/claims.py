"""From a stage's results to a verdict on each claim."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ascientist.evidence.intervals import ALPHA, Interval, Values
from ascientist.evidence.measured import Metrics
from ascientist.evidence.multiplicity import benjamini_hochberg, holm
from ascientist.evidence.observed import Rows
from ascientist.evidence.power import power_after_pilot
from ascientist.evidence.scopes import Decided, Question, reachable
from ascientist.evidence.selection import Selection, by_trial
from ascientist.evidence.source import DoesNotApply, Size, Test
from ascientist.lab import claim_views
from ascientist.lab.factors import DATASET, Setting
from ascientist.lab.figures import Figure
from ascientist.lab.kinds.base import Sample, Where
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import MAX_SETTINGS, Plan
from ascientist.records.runs.finding import ClaimResult, OtherTest, Part, Results, Trials, Verdict

if TYPE_CHECKING:
    import pandas as pd

_NOTICEABLE = 0.01  # of an interval's width: another's end that is nearer than this is the same


class _Answer(NamedTuple):
    question: Question
    decided: Decided
    by_range: Interval | None


def values(trials: Trials, condition: str, metric: str) -> Values:
    """Returns a metric's results in the order of their seeds."""
    return np.array(trials.column(condition, metric), dtype=np.float64)


def sample_of(plan: Plan, results: Results) -> Sample:
    """Gives each trial's results, as the kinds of claim draw them."""

    def column(condition: str, metric: str, where: Where) -> list[float]:
        if not where:
            return list(results.trials.column(condition, metric))
        columns = [by_trial(each)[0] for each in selection.of(condition, metric, where)]
        if len(set(map(len, columns))) == 1:
            return list(np.mean(columns, axis=0).tolist())
        return [value for each in columns for value in each.tolist()]

    selection = Selection(plan, results)
    return claim_views.narrowing(column, {name: metric.better for name, metric in plan.metrics.items()})


def claim_figure(plan: Plan, claim: Claim, results: Results) -> Figure:
    """Draws the trials or the rows behind any claim."""
    keys = claim.model_dump(include=set(Claim.model_fields))
    if results.rows is not None:
        return claim_views.figure_of_rows(keys, results.rows)
    return claim_views.figure_of_sample(keys, plan.factors, sample_of(plan, results))


def effect(plan: Plan, claim: Claim, results: Results, *, knocked_out: bool = False) -> Interval:
    """Estimates what the claim is about, signed so that positive favours it, with its mechanism on or off."""
    return _decided(_question(plan, claim, results, knocked_out), results.look).interval


def decide(interval: Interval, adjusted_p: float, min_effect: float) -> Verdict:
    least = reachable(min_effect)
    if interval.high < least:
        return "reject"
    if interval.low > 0 and interval.estimate >= least and adjusted_p < ALPHA:
        return "support"
    return "inconclusive"


def judge_claims(plan: Plan, results: Results) -> list[ClaimResult]:
    answers = []
    for claim in plan.claims:
        question = _question(plan, claim, results)
        answers.append(_Answer(question, _decided(question, results.look), _by_range(question, results.look)))
    own_ps = holm([answer.decided.interval.p for answer in answers])
    if results.other_p:
        own_ps = [benjamini_hochberg([p, *results.other_p])[0] for p in own_ps]
    range_ps = holm([(answer.by_range or answer.decided.interval).p for answer in answers])
    return [_result(plan, results, *each) for each in zip(plan.claims, answers, own_ps, range_ps, strict=True)]


def p_in_a_joint_test(claim: Claim, rows: "pd.DataFrame", cluster: str | None) -> float:
    """Gives the p-value that a claim about rows brings to the others. One that points the wrong way brings 1."""
    interval = _decided(Question.of(claim, Rows(rows, cluster), {}, 1), look=1).interval
    return interval.p if interval.estimate > 0 else 1.0


def plan_verdict(claims: Sequence[ClaimResult]) -> Verdict | None:
    verdicts = {claim.verdict for claim in claims}
    if not verdicts:
        return None
    if "reject" in verdicts:
        return "reject"
    return "support" if verdicts == {"support"} else "inconclusive"


def finite_ends(interval: Interval) -> tuple[float | None, float | None]:
    low, high = (end + 0.0 if math.isfinite(end) else None for end in (interval.low, interval.high))
    return low, high


def _question(plan: Plan, claim: Claim, results: Results, knocked_out: bool = False) -> Question:
    if plan.design.kind == "observations":
        return Question.of(claim, Rows(results.rows, plan.design.cluster), {}, 1)
    metrics = Metrics(plan, claim, results, knocked_out)
    return Question.of(claim, metrics, plan.factors, metrics.sign)


def _decided(question: Question, look: int) -> Decided:
    """A long tail in the claim's favour matters only to a rejection, so only that is tested for it."""
    for test in (Test.OWN, Test.BOTH_TAILS):
        decided = question.answer(test)
        decided = decided._replace(interval=_at_look(decided.interval, look))
        if decided.interval.high >= question.least:
            break
    return decided


def _at_look(interval: Interval, look: int) -> Interval:
    """Look k is allowed 2 / (k (k + 1)) of one side's 2.5%, so that all looks together stay under 5%."""
    return interval.corrected(look * (look + 1) / 2) if look > 1 else interval


def _by_range(question: Question, look: int) -> Interval | None:
    try:
        return _at_look(question.answer(Test.RANGE_ALONE).interval, look)
    except DoesNotApply:
        return None


def _result(plan: Plan, results: Results, claim: Claim, answer: _Answer, p: float, range_p: float) -> ClaimResult:
    question, (interval, grounds, _), by_range = answer
    size = _size(question)
    assumption_free = None
    if by_range:
        assumption_free = _other(by_range)
        assumption_free.verdict = decide(by_range, range_p, claim.min_effect)
    return ClaimResult(
        **claim.model_dump(),
        estimate=_without_rounding(interval),
        ci=finite_ends(interval),
        p=p,
        verdict=decide(interval, p, claim.min_effect),
        trials=size.observations,
        method=interval.method,
        standard_error=interval.error,
        resampled=size.test_share > 0,
        power=power_after_pilot(plan, claim, grounds, size, results.closing),
        parts=[_part(question, setting, claim, results.look) for setting in _settings_of_parts(plan, question)],
        unit=size.unit,
        clusters=size.clusters,
        seeds=size.seeds,
        left_out=size.left_out,
        winners=list(dict.fromkeys(ground.treatment for ground in grounds if ground.treatment)),
        pair=_pair(question, answer.decided),
        look=results.look,
        tested_with=len(results.other_p),
        textbook=_textbook(question, interval),
        rare_failure=1 - ALPHA ** (1 / size.independent) if size.independent else None,
        assumption_free=assumption_free,
    )


def _size(question: Question) -> Size:
    scope = question.scope
    size = question.source.size(question.comparison(**scope.pairs()[0]), scope.where)
    if not scope.across:
        return size
    levels = len(question.levels(scope.across))
    unit = "data set" if scope.across == DATASET else f"{scope.across} level"
    return replace(size, observations=levels, unit=unit, independent=levels, clusters=None)


def _settings_of_parts(plan: Plan, question: Question) -> list[Setting]:
    scope = question.scope
    if scope.at_least:
        return question.counted_settings()
    if scope.across:
        return question.levels(scope.across)
    divisions = [scope.free_settings(plan.factors), *map(question.levels, plan.design.by)]
    return [setting for settings in divisions if 1 < len(settings) <= MAX_SETTINGS for setting in settings]


def _part(question: Question, setting: Setting, claim: Claim, look: int) -> Part:
    decided = _decided(question.at(setting), look)
    interval = decided.interval
    return Part(
        setting=setting,
        estimate=_without_rounding(interval),
        ci=finite_ends(interval),
        p=interval.p,
        verdict=decide(interval, interval.p, claim.min_effect),
        pair=_pair(question, decided),
    )


def _pair(question: Question, decided: Decided) -> str:
    return decided.pair if len(question.scope.pairs()) > 1 else ""


def _without_rounding(interval: Interval) -> float:
    """Gains and losses that cancel leave an estimate such as 1e-17."""
    is_rounding = abs(interval.estimate) < 1e-12 * (interval.high - interval.low) < math.inf
    return 0.0 if is_rounding else interval.estimate


def _textbook(question: Question, ours: Interval) -> OtherTest | None:
    theirs = question.answer(Test.TEXTBOOK).interval
    width = theirs.high - theirs.low
    if not 0 < width < math.inf:
        return None
    same = max(abs(theirs.low - ours.low), abs(theirs.high - ours.high)) <= _NOTICEABLE * width
    return None if same else _other(theirs)


def _other(interval: Interval) -> OtherTest:
    return OtherTest(method=interval.method, ci=finite_ends(interval), p=interval.p)
