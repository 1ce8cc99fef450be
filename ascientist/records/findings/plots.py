"""The data behind a claim, in a form that is small however many trials there are."""

from pydantic import Field

from ascientist.records.base import Record
from ascientist.records.plans.claim import Claim


class Strip(Record):
    """One condition's or group's observations: each of them if they are few, and otherwise their histogram."""

    name: str
    size: str = Field(description='such as "30 trials"')
    mean: float
    shown_mean: str
    dots: list[float] = Field(default_factory=list)
    bars: list[tuple[float, float, int]] = Field(default_factory=list, description="from, to, and how many")


class Scatter(Record):
    y_title: str
    points: list[tuple[float, float]]
    line: list[tuple[float, float]] = Field(description="the two ends of the least-squares line of all the points")


class Plot(Record):
    claim: int | None = Field(description="its number, from 1; None for a metric of a plan with no claim")
    title: str = Field(description="of the horizontal axis")
    caption: str
    strips: list[Strip] = Field(default_factory=list)
    threshold: float | None = None
    scatter: Scatter | None = None


def estimate_title(claim: Claim) -> str:
    """Names the axis of a claim's estimate. Estimates with the same title can share a scale."""
    quantity = claim.kind.quantity()
    if claim.predictor:
        return f"{quantity} of {claim.outcome} on {claim.predictor}"
    if claim.x:
        return f"{quantity} of {claim.x} and {claim.y}"
    share = ", as a share of the baseline" if claim.relative and "relative" not in quantity.lower() else ""
    return f"{quantity} in {claim.metric or claim.outcome}{share}"
