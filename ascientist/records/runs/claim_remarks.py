"""The sentences that stand beside a claim's verdict, so that it says no more than was shown."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ascientist.text import count, joined, number

if TYPE_CHECKING:
    from ascientist.records.runs.finding import ClaimResult


def interval_text(ci: tuple[float | None, float | None]) -> str:
    low, high = ci
    return "unbounded" if low is None or high is None else f"{number(low)} to {number(high)}"


def claim_remarks(claim: "ClaimResult") -> Iterator[str]:
    if claim.ci == (None, None):
        yield f"Nothing bounds the estimate. The method: {claim.method}."
        return
    yield from _on_the_scope(claim)
    if claim.look > 1:
        yield (
            f"This is look {claim.look} at the same sealed data, so p is multiplied by "
            f"{claim.look * (claim.look + 1) // 2} and the interval is widened to match."
        )
    if claim.left_out:
        yield f"It leaves out {count(claim.left_out, 'row')} with a gap in one of the claim's columns."
    if claim.seeds == 1:
        yield "The interval counts the noise of the rows alone: with one seed, that of training is unknown."
    if other := claim.textbook:
        chance = "p < 0.001" if other.p < 0.001 else f"p = {other.p:.3f}"
        yield f"The textbook's interval is {interval_text(other.ci)}, {chance}, by {other.method}. It decides nothing."
    yield from _on_rare_failures(claim)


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
    if claim.parts:
        yield "Each setting or category is also tested alone, with no correction for their number."


def _on_rare_failures(claim: "ClaimResult") -> Iterator[str]:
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
        yield f"{sample} cannot rule out a failure that none of them met, in up to {share} of {unit}s."
    if other := claim.assumption_free:
        found = f"A test that assumes only the range of {claim.metric} gives {interval_text(other.ci)}"
        if claim.verdict != "support":
            yield f"{found}."
        elif other.verdict == "support":
            yield f"{found}, so the claim holds even allowing for such failures."
        else:
            yield f"{found}, so the claim holds only if large failures are rarer than that."
