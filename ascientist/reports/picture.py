"""The figure as SVG, for Markdown and for viewers that run no script. Plotly's own export needs a browser."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Any

WIDTH, HEIGHT = 680, 380
LEFT, RIGHT, TOP, BOTTOM = 76, 660, 44, 334


@dataclass(frozen=True)
class Scale:
    """Maps the values from `low` to `high` onto the pixels from `start` to `end`, to a tenth of a pixel."""

    low: float
    high: float
    start: int
    end: int

    def __call__(self, value: float) -> float:
        return float(self.texts([value])[0])

    def texts(self, values: Sequence[float | None]) -> list[str]:
        """Writes each value's pixel, and "" for None."""
        low, span, start, length = self.low, self.high - self.low, self.start, self.end - self.start
        return ["" if value is None else f"{start + (value - low) / span * length:.1f}" for value in values]


def svg(figure: dict[str, Any]) -> str:
    """Draws a figure that `lab.figures` made."""
    traces, axis = figure["data"], figure["layout"]["xaxis"]
    ticks = round_ticks(_drawn(traces, "y"))
    places = axis.get("tickvals") or round_ticks(_drawn(traces, "x"))
    first, last = axis.get("range") or (places[0], places[-1])
    across, up = Scale(first, last, LEFT, RIGHT), Scale(ticks[0], ticks[-1], BOTTOM, TOP)
    parts = []
    for tick in ticks:
        parts.append(f'<path d="M{LEFT} {up(tick)}H{RIGHT}" stroke="#e5e7eb"/>')
        parts.append(f'<text x="{LEFT - 8}" y="{up(tick) + 4:.1f}" text-anchor="end">{tick:.6g}</text>')
    for place, name in zip(places, axis.get("ticktext") or [f"{place:.6g}" for place in places], strict=True):
        parts.append(f'<text x="{across(place)}" y="{BOTTOM + 20}" text-anchor="middle">{escape(name)}</text>')
    if "title" in axis:
        name = escape(axis["title"]["text"])
        parts.append(f'<text x="{(LEFT + RIGHT) / 2}" y="{BOTTOM + 40}" text-anchor="middle">{name}</text>')
    listed = [trace for trace in traces if trace.get("showlegend", True)]
    parts += [_trace(trace, None, across, up) for trace in traces if trace not in listed]
    for index, trace in enumerate(listed):
        parts.append(_trace(trace, LEFT + (200 if listed == traces else 290) * index, across, up))
    title = figure["layout"]["yaxis"]["title"]["text"]
    parts.append(
        f'<text transform="translate(16 {(TOP + BOTTOM) / 2}) rotate(-90)" text-anchor="middle">{escape(title)}</text>'
    )
    return document(title, HEIGHT, parts)


def _drawn(traces: list[dict[str, Any]], axis: str) -> list[float]:
    return [value for trace in traces for value in trace[axis] if value is not None]


def _trace(trace: dict[str, Any], legend: int | None, across: Scale, up: Scale) -> str:
    """Draws a trace, and its entry in the legend. A None in its x ends one line and starts the next."""
    colour, radius = trace["line"]["color"], 5 if "marker" in trace else 2.5
    points = list(zip(_places(across, tuple(trace["x"])), up.texts(trace["y"]), strict=True))
    if "lines" in trace["mode"]:
        dash = ' stroke-dasharray="6 4"' if "dash" in trace["line"] else ""
        stroke = f'stroke="{colour}" stroke-width="{trace["line"]["width"]}"{dash}'
        sample = "" if legend is None else f"M{legend} 18h24"
        shapes = f'<path d="{sample}{_path(points)}" fill="none" {stroke}/>'
    else:
        shapes = "" if legend is None else f'<ellipse cx="{legend + 18}" cy="18" rx="{radius}" ry="{radius}"/>'
    if "markers" in trace["mode"]:
        size = f'r="{radius}"'
        shapes += "".join([f'<circle cx="{x}" cy="{y}" {size}/>' for x, y in points if x])
    name = "" if legend is None else f'<text x="{legend + 30}" y="22">{escape(trace["name"])}</text>'
    return f'<g opacity="{trace.get("opacity", 1)}" fill="{colour}">{shapes}</g>{name}'


@lru_cache(maxsize=2)
def _places(across: Scale, xs: tuple[float | None, ...]) -> list[str]:
    """Writes the pixels of a trace's x. The figures of all metrics have the same two traces of x, so they are kept."""
    return across.texts(xs)


def _path(points: list[tuple[str, str]]) -> str:
    steps, pen = [], "M"
    for x, y in points:
        if x:
            steps.append(f"{pen}{x} {y}")
        pen = "L" if x else "M"
    return "".join(steps)


def document(title: str, height: int, parts: list[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" role="img" '
        f'font-family="sans-serif" font-size="13" fill="#1f2937"><title>{escape(title)}</title>'
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>{"".join(parts)}</svg>'
    )


def clipped(label: str, letters: int) -> str:
    """Shortens a label in its middle, since labels often differ only at an end."""
    if len(label) <= letters:
        return label
    return f"{label[: letters // 2]}\N{HORIZONTAL ELLIPSIS}{label[len(label) - (letters - 1) // 2 :]}"


def round_ticks(values: list[float], steps: int = 6) -> list[float]:
    """Finds round numbers that enclose the values, in about so many steps."""
    low, high = min(values), max(values)
    if high - low <= 1e-5 * abs(high):
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    power = 10.0 ** math.floor(math.log10((high - low) / steps))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= (high - low) / steps)
    return [index * step for index in range(math.floor(low / step), math.ceil(high / step) + 1)]
