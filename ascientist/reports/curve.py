"""The curve of specifications, as a picture and as a section of a report."""

from html import escape

from ascientist.lab.figures import MARK_COLOUR, MEAN_COLOUR, TRIAL_COLOUR
from ascientist.lab.kinds.wording import as_words
from ascientist.records.plans.claim import Claim
from ascientist.records.runs.specifications import Curve, Specification
from ascientist.reports.exhibits import Drawing, Section
from ascientist.reports.picture import WIDTH, Scale, clipped, document, round_ticks
from ascientist.reports.typeset import nodes
from ascientist.text import joined, number

_LEFT, _RIGHT, _TOP, _ROW = 310, 590, 12, 19
_MOST_PARTS = 14


def curve_section(curve: Curve, claim: Claim, picture: str) -> Section:
    drawing = curve_drawing(curve, claim)
    blocks = [nodes.paragraph(nodes.strong(flip)) for flip in curve.flips(claim)]
    blocks += [nodes.chart(picture, drawing.about), nodes.note(f"{drawing.about}.")]
    rows = [
        [each.about, ", ".join(filter(None, [each.figures(claim), each.remark])), f"{each.rows:,}", _fate(each)]
        for each in curve.specifications
    ]
    blocks.append(nodes.folded("The numbers", nodes.table(["Analysis", "Estimate", "Rows", "The claim"], rows)))
    if curve.not_computed:
        blocks.append(nodes.note(f"The rows allowed no estimate {joined(list(curve.not_computed))}."))
    return Section(blocks, {picture: drawing})


def curve_drawing(curve: Curve, claim: Claim) -> Drawing:
    """Draws the analyses of all rows in the order of their estimates, and below them single groups."""
    of_all = sorted((each for each in curve.specifications if each.kind != "part"), key=lambda each: -each.estimate)
    parts = [each for each in curve.specifications if each.kind == "part"]
    weakest = sorted(parts, key=lambda each: (each.fate != "reverses", each.ci[1]))[:_MOST_PARTS]
    lines = [*of_all, *(each for each in parts if each in weakest)]
    values = [0.0, *(each.in_units(claim)[0] for each in lines), *curve.specifications[0].in_units(claim)]
    reach = (max(values) - min(values)) / 2
    ends = [end for each in of_all for end in each.in_units(claim) if min(values) - reach < end < max(values) + reach]
    ticks = round_ticks([*values, *ends], 4)
    across, bottom = Scale(ticks[0], ticks[-1], _LEFT, _RIGHT), _TOP + _ROW * len(lines) + 6
    shapes = []
    for tick in ticks:
        shapes.append(f'<path d="M{across(tick)} {_TOP}V{bottom}" stroke="{"#e5e7eb" if tick else MARK_COLOUR}"/>')
        shapes.append(f'<text x="{across(tick)}" y="{bottom + 16}" text-anchor="middle">{tick:.6g}</text>')
    if parts:
        shapes.append(f'<path d="M4 {_TOP + _ROW * len(of_all)}H{WIDTH - 4}" stroke="#9ca3af" stroke-dasharray="3 3"/>')
    shapes += [_line(each, claim, _TOP + _ROW * (place + 0.5), across) for place, each in enumerate(lines)]
    axis = f"{claim.kind.noun.capitalize()}{' in points' * claim.binary}, with its 95% interval"
    shapes.append(f'<text x="{(_LEFT + _RIGHT) / 2}" y="{bottom + 36}" text-anchor="middle">{escape(axis)}</text>')
    about = (
        f"The {claim.kind.noun} as planned and in other analyses{', and below them in single groups' * bool(parts)}. "
        "Orange has the opposite sign, a hollow mark's interval includes zero, and one with an arrow goes on. Ranks "
        "and logarithms are stretched to the columns' own spread"
    )
    return Drawing(about, document("The curve of specifications", bottom + 46, shapes))


def _line(specification: Specification, claim: Claim, y: float, across: Scale) -> str:
    estimate, low, high = specification.in_units(claim)
    start, end = (across(min(max(value, across.low), across.high)) for value in (low, high))
    colour = MEAN_COLOUR if specification.estimate < 0 else TRIAL_COLOUR
    if specification.kind == "planned":
        colour = MARK_COLOUR
    weight = ' font-weight="bold"' if specification.kind == "planned" or specification.fate == "reverses" else ""
    path = f"M{start} {y}H{end}"
    if low < across.low:
        path += f"M{start + 5} {y - 4}l-5 4l5 4"
    if high > across.high:
        path += f"M{end - 5} {y - 4}l5 4l-5 4"
    return (
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="2"/>'
        f'<circle cx="{across(estimate)}" cy="{y}" r="4" fill="{"#fff" if low <= 0 <= high else colour}" '
        f'stroke="{colour}" stroke-width="1.5"/>'
        f'<g{weight} font-size="12"><text x="4" y="{y + 4}">{escape(clipped(as_words(specification.about), 46))}</text>'
        f'<text x="{WIDTH - 4}" y="{y + 4}" text-anchor="end">{number(estimate)}</text></g>'
    )


def _fate(specification: Specification) -> str:
    if specification.fate == "stands" and specification.ci[0] <= 0:
        return "keeps its size, less surely"
    return specification.fate
