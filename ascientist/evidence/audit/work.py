"""Did the treatment get much more work than its baseline?

A method may cost more than its baseline, and the fight still be fair. It is not fair where the treatment does the same
thing many times more often, or where the gap in time or tokens is both wide and large.

A `while` loop, an array's size and a codeblock's functions are not counted, and show only as CPU time. So does work
of a kind that the baseline does none of, since it has no ratio.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag
from ascientist.records.runs.work import Work, amount

COUNT_RATIO = 3  # of model calls, of fits, or of a shared function's calls or a shared loop's steps
LEAST_EXTRA_COUNT = 4  # of all those but model calls
COST_RATIO = 5  # of CPU time or of tokens
LEAST_EXTRA_SECONDS = 1
LEAST_EXTRA_TOKENS = 1000
# Calls and steps that leave the CPU time below this ratio are a helper's, or were many in the one trial by chance.
NOTICEABLE_CPU_RATIO = 1.25


class _Gap(NamedTuple):
    words: str
    of_a_model: bool = False


def like_work(case: Case) -> Iterator[Flag]:
    work = case.results.closing.work
    if case.treatment not in work or case.baseline not in work:
        return
    gaps = list(_gaps(case, work[case.treatment], work[case.baseline]))
    if not gaps:
        return
    undeclared = [gap for gap in gaps if not (gap.of_a_model and case.plan.model_budget == "unequal")]
    gap = (undeclared or gaps)[0]
    message = f"{case.treatment} gets much more work than {case.baseline}: {gap.words}"
    if case.plan.work == "unequal" or not undeclared:
        yield Flag(check="unequal_work", severity="note", message=f"{message}, as the plan allows.")
    else:
        key = "model_budget" if gap.of_a_model else "work"
        advice = f"Give {case.baseline} as much, or put `{key}: unequal` in the plan if more work is what you test."
        yield case.flag("unequal_work", False, f"{message}. The gain may come from that. {advice}", case.treatment)


def _gaps(case: Case, treatment: Work, baseline: Work) -> Iterator[_Gap]:
    """Yields the wide gaps, the most telling first. None gives a measured time, so a rerun has the same words."""
    more, fewer = treatment.counts(), baseline.counts()
    ratios = {label: more[label] / fewer[label] for label in more if fewer.get(label)}

    def words(label: str) -> str:
        return f"in a trial, {amount(more[label])} {label}, against {amount(fewer[label])}"

    asked = ratios.get("model calls", 0)
    if asked >= COUNT_RATIO:
        yield _Gap(words("model calls"), of_a_model=True)
    if ratios.get("tokens", 0) >= COST_RATIO and treatment.tokens - baseline.tokens >= LEAST_EXTRA_TOKENS:
        yield _Gap(words("tokens"), of_a_model=True)
    noticeable = treatment.cpu_seconds >= NOTICEABLE_CPU_RATIO * baseline.cpu_seconds
    for label, ratio in ratios.items():
        if label in ("model calls", "tokens") or not (noticeable or label == "fits"):
            continue
        if ratio >= COUNT_RATIO and more[label] - fewer[label] >= LEAST_EXTRA_COUNT:
            if _is_the_metric(case, treatment, baseline, ratio):
                return
            yield _Gap(words(label), of_a_model=ratio <= 1.5 * asked)  # such as the reading of each reply
    if not all(case.plan.metrics[name].repeatable for name in case.claim.measured()):
        return  # the claim may be about a timing, and the time is then its result
    extra_seconds = treatment.cpu_seconds - baseline.cpu_seconds
    if treatment.cpu_seconds >= COST_RATIO * baseline.cpu_seconds and extra_seconds >= LEAST_EXTRA_SECONDS:
        yield _Gap(f"at least {COST_RATIO} times the CPU time")


def _is_the_metric(case: Case, treatment: Work, baseline: Work, ratio: float) -> bool:
    """Tells whether a claimed metric has the count's ratio, as the number of steps that an agent survives has."""
    pairs = [(treatment.metrics.get(name, 0), baseline.metrics.get(name, 0)) for name in case.claim.measured()]
    return any(fewer >= 1 and math.isclose(more / fewer, ratio, rel_tol=0.15) for more, fewer in pairs)
