"""Forest plots, as SVG: estimates with their intervals, one on each line."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from ascientist.lab.figures import MARK_COLOUR, MEAN_COLOUR, TRIAL_COLOUR
from ascientist.records.findings.meta import Synthesis
from ascientist.records.runs.claim_remarks import interval_text
from ascientist.reports.picture import WIDTH, Scale, clipped, document, round_ticks
from ascientist.text import number

LEFT, RIGHT, TOP, ROW = 130, 460, 34, 28
BLOCKED_COLOUR = "#9ca3af"
MOST_LINES = 20
_LETTER, _LONGEST_NAME = 7, 32


@dataclass(frozen=True)
class Line:
    name: str
    estimate: float
    ci: tuple[float | None, float | None]
    weight: float = 0.0
    blocked: bool = False


def forest(claim: Synthesis) -> str:
    """Draws one claim over several runs."""
    lines = [
        Line(
            f"{each.run} (blocked)" if each.blocked else each.run,
            each.estimate,
            each.ci,
            each.weight or 0,
            each.blocked,
        )
        for each in claim.estimates
    ]
    pooled = Line("Pooled", claim.pooled.estimate, claim.pooled.ci) if claim.pooled else None
    return estimates_picture(claim.statement, claim.quantity, lines, pooled, claim.min_effect)


def estimates_picture(
    title: str, quantity: str, lines: Sequence[Line], whole: Line | None = None, least: float | None = None
) -> str:
    """Draws the lines, with `whole` as a diamond below them. `least` is given for an effect, whose axis then has 0."""
    every = [*lines, whole] if whole else lines
    ends = [end for each in every for end in (each.estimate, *each.ci) if end is not None]
    left = max(LEFT, 16 + _LETTER * min(_LONGEST_NAME, max(len(each.name) for each in every)))
    ticks = round_ticks(ends if least is None else [0.0, least, *ends], 6 if left == LEFT else 4)
    across = Scale(ticks[0], ticks[-1], left, RIGHT)
    row = ROW if len(every) <= 14 else 21
    bottom = TOP + row * len(every)
    parts = []
    for tick in ticks:
        colour = "#e5e7eb" if tick or least is None else MARK_COLOUR
        parts.append(f'<path d="M{across(tick)} {TOP}V{bottom}" stroke="{colour}"/>')
        parts.append(f'<text x="{across(tick)}" y="{bottom + 18}" text-anchor="middle">{tick:.6g}</text>')
    if least:
        x = across(least)
        parts.append(f'<path d="M{x} {TOP - 6}V{bottom}" stroke="{MARK_COLOUR}" stroke-dasharray="4 3"/>')
        parts.append(f'<text x="{x}" y="{TOP - 12}" text-anchor="middle">least that matters</text>')
    for index, each in enumerate(lines):
        y, (start, end) = TOP + row * (index + 0.5), _ends(each, across)
        colour, half = BLOCKED_COLOUR if each.blocked else TRIAL_COLOUR, round(3 + 5 * each.weight**0.5, 1)
        parts.append(f'<path d="M{start} {y}H{end}" stroke="{colour}" stroke-width="2"/>')
        parts.append(
            f'<rect x="{across(each.estimate) - half:.1f}" y="{y - half:.1f}" width="{2 * half}" height="{2 * half}" '
            f'fill="{"#fff" if each.blocked else colour}" stroke="{colour}" stroke-width="1.5"/>'
        )
        parts.append(_labels(y, each))
    if whole:
        y, (start, end), middle = bottom - row / 2, _ends(whole, across), across(whole.estimate)
        diamond = f"M{start} {y}L{middle} {y - 8}L{end} {y}L{middle} {y + 8}Z"
        parts.append(f'<path d="{diamond}" fill="{MEAN_COLOUR}" stroke="{MEAN_COLOUR}"/>')
        parts.append(f'<g font-weight="bold">{_labels(y, whole)}</g>')
    axis = f"{clipped(quantity, 50)}, with its 95% interval"
    parts.append(f'<text x="{(left + RIGHT) / 2}" y="{bottom + 40}" text-anchor="middle">{escape(axis)}</text>')
    return document(title, bottom + 52, parts)


def _ends(line: Line, across: Scale) -> tuple[float, float]:
    low, high = line.ci
    return across.start if low is None else across(low), across.end if high is None else across(high)


def _labels(y: float, line: Line) -> str:
    return (
        f'<text x="4" y="{y + 4}">{escape(clipped(line.name, _LONGEST_NAME))}</text>'
        f'<text x="{WIDTH - 4}" y="{y + 4}" text-anchor="end">{number(line.estimate)} ({interval_text(line.ci)})</text>'
    )
