"""The sentences that stand beside a claim's verdict, so that it says no more than was shown."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ascientist.text import count, joined, number

if TYPE_CHECKING:
    from ascientist.records.runs.finding import ClaimResult


class Wording(NamedTuple):
    """The remarks that results of earlier rules have in other words."""

    unbounded: str
    look: str
    left_out: str
    one_seed: str
    textbook: str
    parts: str
    rare_failure: str
    by_range: str
    holds_anyway: str
    holds_if_rare: str


_TODAY = Wording(
    unbounded="No interval could be computed, so the estimate may be far off. The method: {method}.",
    look="This is look {look} at the same sealed data. Each look is another chance of a lucky result, so p is "
    "multiplied by {factor} and the interval is widened to match.",
    left_out="It leaves out {rows} with a missing value in one of the claim's columns.",
    one_seed="Only one seed was run, so the interval does not show how much another training could change the result.",
    textbook="For comparison only, the textbook's method, {method}, gives an interval of {interval} and {chance}.",
    parts="Each setting or category is also tested alone. Among many, some can stand out by chance, and those tests "
    "do not allow for that.",
    rare_failure="A rare failure could have been missed: {sample} cannot rule out one that strikes up to {share} of "
    "{unit}s.",
    by_range="A more cautious test, which assumes only the range of {metric}, gives an interval of {interval}",
    holds_anyway="{test}. So the claim holds even if there are such failures.",
    holds_if_rare="{test}. So the claim holds only if large failures are rarer than that.",
)


def interval_text(ci: tuple[float | None, float | None]) -> str:
    low, high = ci
    return "unbounded" if low is None or high is None else f"{number(low)} to {number(high)}"


def claim_remarks(claim: "ClaimResult", wording: Wording = _TODAY) -> Iterator[str]:
    if claim.ci == (None, None):
        yield wording.unbounded.format(method=claim.method)
        return
    yield from _on_the_scope(claim)
    if claim.parts:
        yield wording.parts
    yield from claim_cautions(claim, wording)
    if other := claim.textbook:
        chance = "p < 0.001" if other.p < 0.001 else f"p = {other.p:.3f}"
        yield wording.textbook.format(interval=interval_text(other.ci), chance=chance, method=other.method)
    yield from _on_rare_failures(claim, wording)


def claim_cautions(claim: "ClaimResult", wording: Wording = _TODAY) -> Iterator[str]:
    """Yields the remarks that even a short summary must have."""
    if claim.look > 1:
        yield wording.look.format(look=claim.look, factor=claim.look * (claim.look + 1) // 2)
    if claim.tested_with:
        yield (
            f"It is one of {claim.tested_with + 1:,} hypotheses that were tested together. Its p is corrected so that "
            "at most 5% of those that hold are expected to be false. The interval is not widened for that."
        )
    if claim.left_out:
        yield wording.left_out.format(rows=count(claim.left_out, "row"))
    if claim.seeds == 1:
        yield wording.one_seed


def _on_the_scope(claim: "ClaimResult") -> Iterator[str]:
    if claim.at_least and len(claim.parts) > 1:
        which = "best" if claim.at_least == 1 else f"weakest of the best {claim.at_least}"
        counted = f"levels of {claim.per}" if claim.per else "settings"
        yield f"The estimate is that of the {which} among {len(claim.parts)} {counted}."
    elif claim.across:
        yield f"The estimate is that of a typical level of {claim.across}, if these stand for the others."
    if claim.pair:
        yield f"The estimate is for {claim.pair}."
    if len(claim.treatments()) > 1 and claim.winners:
        yield f"The evidence is strongest for {joined(claim.winners)}; p and the interval allow for that choice."


def _on_rare_failures(claim: "ClaimResult", wording: Wording) -> Iterator[str]:
    if claim.rare_failure:
        units, unit = (claim.clusters, "cluster") if claim.clusters else (claim.trials, claim.unit)
        if claim.clusters == claim.trials:
            unit = claim.unit
        share = f"{100 * claim.rare_failure:.2g}%"
        sample, independent = count(units, unit), round(math.log(0.05) / math.log1p(-claim.rare_failure))
        if independent < units and unit == "forecast":
            sample += f", of which {independent:,} in a series do not overlap,"
        elif independent < units:
            sample += f", of which the smallest sample has {independent:,},"
        yield wording.rare_failure.format(sample=sample, share=share, unit=unit)
    if other := claim.assumption_free:
        found = wording.by_range.format(metric=claim.metric, interval=interval_text(other.ci))
        if claim.verdict != "support":
            yield f"{found}."
        elif other.verdict == "support":
            yield wording.holds_anyway.format(test=found)
        else:
            yield wording.holds_if_rare.format(test=found)
