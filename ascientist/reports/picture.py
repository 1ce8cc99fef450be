"""The figure as SVG, for Markdown and for viewers that run no script. Plotly's own export needs a browser."""

import math
from collections.abc import Callable
from html import escape
from typing import Any

WIDTH, HEIGHT = 680, 380
LEFT, RIGHT, TOP, BOTTOM = 76, 660, 44, 340


def svg(figure: dict[str, Any]) -> str:
    """Draws a figure that `lab.figures.paired_figure` made."""
    (trials, means), layout = figure["data"], figure["layout"]
    ticks = _ticks([y for y in (*trials["y"], *means["y"]) if y is not None])
    first, last = layout["xaxis"]["range"]
    across = _scale(first, last, LEFT, RIGHT)
    up = _scale(ticks[0], ticks[-1], BOTTOM, TOP)
    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>']
    for tick in ticks:
        parts.append(f'<path d="M{LEFT} {up(tick)}H{RIGHT}" stroke="#e5e7eb"/>')
        parts.append(f'<text x="{LEFT - 8}" y="{up(tick) + 4:.1f}" text-anchor="end">{tick:.6g}</text>')
    for place, name in zip(layout["xaxis"]["tickvals"], layout["xaxis"]["ticktext"], strict=True):
        parts.append(f'<text x="{across(place)}" y="{BOTTOM + 24}" text-anchor="middle">{escape(name)}</text>')
    for trace, radius, legend in ((trials, 2.5, LEFT), (means, 5, LEFT + 220)):
        colour, width = trace["line"]["color"], trace["line"]["width"]
        path, dots, pen = f"M{legend} 18h24", "", "M"
        for x, y in zip(trace["x"], trace["y"], strict=True):
            if x is not None:
                path += f"{pen}{across(x)} {up(y)}"
                dots += f'<circle cx="{across(x)}" cy="{up(y)}" r="{radius}"/>'
            pen = "M" if x is None else "L"
        line = f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'
        parts.append(f'<g opacity="{trace.get("opacity", 1)}" fill="{colour}">{line}{dots}</g>')
        parts.append(f'<text x="{legend + 30}" y="22">{escape(trace["name"])}</text>')
    title = escape(layout["yaxis"]["title"]["text"])
    parts.append(
        f'<text transform="translate(16 {(TOP + BOTTOM) / 2}) rotate(-90)" text-anchor="middle">{title}</text>'
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" role="img" '
        f'font-family="sans-serif" font-size="13" fill="#1f2937"><title>{title}</title>{"".join(parts)}</svg>'
    )


def _scale(low: float, high: float, start: int, end: int) -> Callable[[float], float]:
    return lambda value: round(start + (value - low) / (high - low) * (end - start), 1)


def _ticks(values: list[float]) -> list[float]:
    """Round numbers that enclose the values."""
    low, high = min(values), max(values)
    if high - low <= 1e-5 * abs(high):
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= (high - low) / 6)
    return [index * step for index in range(math.floor(low / step), math.ceil(high / step) + 1)]
