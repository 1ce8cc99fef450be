"""The forest plot of one claim over several runs, as SVG."""

from html import escape

from ascientist.lab.figures import MARK_COLOUR, MEAN_COLOUR, TRIAL_COLOUR
from ascientist.records.findings.meta import Synthesis
from ascientist.reports.picture import WIDTH, Scale, document, round_ticks
from ascientist.text import number

LEFT, RIGHT, TOP, ROW = 130, 460, 34, 28
BLOCKED_COLOUR = "#9ca3af"


def forest(claim: Synthesis) -> str:
    pooled = claim.pooled
    ends = [*(end for each in claim.estimates for end in (each.estimate, *each.ci)), *(pooled.ci if pooled else ())]
    ticks = round_ticks([0.0, claim.min_effect, *(end for end in ends if end is not None)])
    across = Scale(ticks[0], ticks[-1], LEFT, RIGHT)
    rows = len(claim.estimates) + (1 if pooled else 0)
    bottom = TOP + ROW * rows
    parts = []
    for tick in ticks:
        colour = "#e5e7eb" if tick else MARK_COLOUR
        parts.append(f'<path d="M{across(tick)} {TOP}V{bottom}" stroke="{colour}"/>')
        parts.append(f'<text x="{across(tick)}" y="{bottom + 18}" text-anchor="middle">{tick:.6g}</text>')
    if claim.min_effect:
        least = across(claim.min_effect)
        parts.append(f'<path d="M{least} {TOP - 6}V{bottom}" stroke="{MARK_COLOUR}" stroke-dasharray="4 3"/>')
        parts.append(f'<text x="{least}" y="{TOP - 12}" text-anchor="middle">least that matters</text>')
    for index, each in enumerate(claim.estimates):
        y, (low, high) = TOP + ROW * (index + 0.5), each.ci
        colour, half = BLOCKED_COLOUR if each.blocked else TRIAL_COLOUR, round(3 + 5 * (each.weight or 0) ** 0.5, 1)
        start, end = LEFT if low is None else across(low), RIGHT if high is None else across(high)
        parts.append(f'<path d="M{start} {y}H{end}" stroke="{colour}" stroke-width="2"/>')
        parts.append(
            f'<rect x="{across(each.estimate) - half:.1f}" y="{y - half:.1f}" width="{2 * half}" height="{2 * half}" '
            f'fill="{"#fff" if each.blocked else colour}" stroke="{colour}" stroke-width="1.5"/>'
        )
        name = f"{each.run} (blocked)" if each.blocked else each.run
        parts.append(_labels(y, name, each.estimate, low, high))
    if pooled:
        y, (low, high), middle = bottom - ROW / 2, pooled.ci, across(pooled.estimate)
        diamond = f"M{across(low)} {y}L{middle} {y - 8}L{across(high)} {y}L{middle} {y + 8}Z"
        parts.append(f'<path d="{diamond}" fill="{MEAN_COLOUR}"/>')
        parts.append(f'<g font-weight="bold">{_labels(y, "Pooled", pooled.estimate, low, high)}</g>')
    axis = f"{claim.quantity}, with its 95% interval"
    parts.append(f'<text x="{(LEFT + RIGHT) / 2}" y="{bottom + 40}" text-anchor="middle">{escape(axis)}</text>')
    return document(claim.statement, bottom + 52, parts)


def _labels(y: float, name: str, estimate: float, low: float | None, high: float | None) -> str:
    interval = "unbounded" if low is None or high is None else f"{number(low)} to {number(high)}"
    return (
        f'<text x="4" y="{y + 4}">{escape(name)}</text>'
        f'<text x="{WIDTH - 4}" y="{y + 4}" text-anchor="end">{number(estimate)} ({interval})</text>'
    )
