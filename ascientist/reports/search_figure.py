"""The figure of a search, as SVG: the best so far, each attempt, and the final run in a panel of its own."""

from html import escape

from ascientist.lab.figures import metric_title
from ascientist.records.improving.course import Course, FinalScores, Interval, Point
from ascientist.records.improving.search import Goal, Outcome
from ascientist.reports.picture import LEFT, RIGHT, Scale, clipped, document, round_ticks

_HEIGHT, _TOP, _BOTTOM, _STRIP = 410, 52, 330, 349
_PANEL = 124  # the width of the final run's panel
_BLUE, _ORANGE, _GREY, _RED, _GREEN, _INK = "#1d4ed8", "#c2740a", "#6b7280", "#b91c1c", "#15803d", "#1f2937"
_COLOURS: dict[Outcome, str] = {
    "kept": _BLUE,
    "dropped": _BLUE,
    "promising": _ORANGE,
    "lost": _GREY,
    "same": _GREY,
    "racing": _INK,
    "unfinished": _ORANGE,
    "refused": _RED,
    "failed": _RED,
}
_HOLLOW: tuple[Outcome, ...] = ("dropped", "same", "racing", "unfinished", "refused")
_LETTER = 6.6  # pixels, in the legend


def search_svg(course: Course, goal: Goal, outcomes: dict[Outcome, str], title: str) -> str:
    ticks = round_ticks([course.low, course.high])
    right = RIGHT - _PANEL - 14 if course.final else RIGHT
    last = len(course.points)
    across, up = Scale(0, last + 0.8, LEFT, right), Scale(ticks[0], ticks[-1], _BOTTOM, _TOP)
    radius = max(1.5, min(4.5, (right - LEFT) / (last + 1) / 1.5))
    parts = [*_axes(ticks, last, goal, across, up), _best_so_far(course, across, up)]
    for point in sorted(course.points, key=lambda point: point.outcome == "kept"):  # so that no other covers those
        parts.append(_attempt(point, across, up, 4.5 if point.outcome == "kept" else radius))
    if course.final:
        parts += _final_run(course.final, up)
    return document(title, _HEIGHT, [*parts, *_legend(outcomes)])


def _axes(ticks: list[float], last: int, goal: Goal, across: Scale, up: Scale) -> list[str]:
    parts = []
    for tick in ticks:
        parts.append(f'<path d="M{LEFT} {up(tick)}H{across.end}" stroke="#e5e7eb"/>')
        parts.append(_text(LEFT - 8, up(tick) + 4, f"{tick:.6g}", "end"))
    parts.append(f'<rect x="{LEFT}" y="{_STRIP - 9}" width="{across.end - LEFT}" height="18" fill="#f3f4f6"/>')
    parts.append(_text(LEFT - 8, _STRIP + 4, "no score", "end"))
    for number in sorted({1, *(int(tick) for tick in round_ticks([0, max(last, 6)], 10) if 1 <= tick <= last)}):
        parts.append(_text(across(number), _STRIP + 26, str(number)))
    parts.append(_text((LEFT + across.end) / 2, _STRIP + 48, "Attempt"))
    name = escape(metric_title(clipped(goal.metric, 24), goal.better))
    parts.append(
        f'<text transform="translate(14 {(_TOP + _BOTTOM) / 2}) rotate(-90)" text-anchor="middle">{name}</text>'
    )
    return parts


def _best_so_far(course: Course, across: Scale, up: Scale) -> str:
    corners, level = [(0.0, course.start)], course.start
    for point in course.points:
        if point.best != level:
            corners += [(point.number, level), (point.number, point.best)]
            level = point.best
    corners.append((across.high, level))

    def line(shift: float) -> list[str]:
        return [f"{across(place)},{up(height + shift)}" for place, height in corners]

    band = " ".join([*line(course.noise), *reversed(line(-course.noise))])
    return (
        f'<polygon points="{band}" fill="{_BLUE}" opacity=".12"/>'
        f'<polyline points="{" ".join(line(0))}" fill="none" stroke="{_BLUE}" stroke-width="1.8"/>'
    )


def _attempt(point: Point, across: Scale, up: Scale, radius: float) -> str:
    x, colour = across(point.number), _COLOURS[point.outcome]
    if point.score is None:
        return _mark(point.outcome, x, _STRIP, radius)
    if not up.low <= point.score <= up.high:
        edge, tip = (_BOTTOM, radius + 2) if point.score < up.low else (_TOP, -radius - 2)
        return f'<path d="M{x - radius} {edge}h{2 * radius}l{-radius} {tip}z" fill="{colour}"/>'
    bar = _bar(x, point.interval, up, f'stroke="{colour}" stroke-width="{radius / 3:.1f}" opacity=".6"')
    return bar + _mark(point.outcome, x, up(point.score), radius)


def _bar(x: float, interval: Interval | None, up: Scale, style: str) -> str:
    if interval is None:
        return ""
    return f'<path d="M{x} {up(max(interval[0], up.low))}V{up(min(interval[1], up.high))}" {style}/>'


def _mark(outcome: Outcome, x: float, y: float, radius: float) -> str:
    colour = _COLOURS[outcome]
    style = f'fill="{"#fff" if outcome in _HOLLOW else colour}" stroke="{colour}" stroke-width="{radius / 3:.1f}"'
    if outcome in ("refused", "failed"):
        side = 1.6 * radius
        return f'<rect x="{x - side / 2:.1f}" y="{y - side / 2:.1f}" width="{side:.1f}" height="{side:.1f}" {style}/>'
    return f'<circle cx="{x}" cy="{y}" r="{0.9 * radius:.1f}" {style}/>'


def _final_run(final: FinalScores, up: Scale) -> list[str]:
    left, colour = RIGHT - _PANEL, _GREEN if final.confirmed else _INK
    original, result = left + 0.27 * _PANEL, left + 0.73 * _PANEL
    frame = f'x="{left}" y="{_TOP - 10}" width="{_PANEL}" height="{_STRIP - _TOP + 19}"'
    return [
        f'<rect {frame} rx="4" fill="none" stroke="{colour}"/>',
        f'<path d="M{left} {up(final.original)}h{_PANEL}" stroke="{_GREY}" stroke-dasharray="3 3"/>',
        _diamond(original, up(final.original), _GREY),
        _bar(result, final.interval, up, f'stroke="{colour}" stroke-width="2.5"'),
        _diamond(result, up(final.result), colour),
        _text(original, _STRIP + 3, "original"),
        _text(result, _STRIP + 3, "result"),
        _text(left + _PANEL / 2, _STRIP + 26, "Final run"),
        f'<g fill="{colour}" font-weight="bold">',
        _text(left + _PANEL / 2, _STRIP + 44, "confirmed" if final.confirmed else "not confirmed"),
        "</g>",
    ]


def _diamond(x: float, y: float, colour: str) -> str:
    return f'<path d="M{x - 6:.1f} {y}l6 -6l6 6l-6 6z" fill="{colour}"/>'


def _legend(outcomes: dict[Outcome, str]) -> list[str]:
    x, y = LEFT + 160.0, 12
    parts = [
        f'<rect x="{LEFT}" y="{y - 5}" width="20" height="10" fill="{_BLUE}" opacity=".12"/>',
        f'<path d="M{LEFT} {y}h20" stroke="{_BLUE}" stroke-width="1.8"/>',
        _text(LEFT + 25, y + 4, "best so far ± noise", "start"),
    ]
    for outcome, words in outcomes.items():
        width = 24 + _LETTER * len(words)
        if x + width > RIGHT + 20:
            x, y = LEFT + 5, y + 18
        parts += [_mark(outcome, x, y, 4.5), _text(x + 9, y + 4, words, "start")]
        x += width
    return ['<g font-size="12">', *parts, "</g>"]


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'
