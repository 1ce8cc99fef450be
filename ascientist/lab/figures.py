"""The plotly figure of paired trials, which the notebook and the report share."""

from collections.abc import Mapping, Sequence
from typing import Any

MAX_DRAWN = 300
TRIAL_COLOUR = "#6b8fb8"
MEAN_COLOUR = "#c2410c"


def jitter(trial: int) -> float:
    """A small sideways shift, so that trials with equal values do not hide each other."""
    return round(((trial * 0.618034) % 1 - 0.5) * 0.14, 4)


def _rounded(value: float) -> float:
    """nbval compares figures too, and the last digits differ between machines."""
    return float(f"{value:.6g}")


def paired_figure(metric: str, better: str, values: Mapping[str, Sequence[float]]) -> dict[str, Any]:
    """A figure in plotly's JSON form. `values` holds each condition's results in the same order of trials."""
    trials = list(zip(*values.values(), strict=True))
    places = list(range(len(values)))
    x: list[float | None] = []
    y: list[float | None] = []
    for number, trial in enumerate(trials[:MAX_DRAWN]):
        x += [*(place + jitter(number) for place in places), None]
        y += [*map(_rounded, trial), None]
    shown = "one trial" if len(trials) <= MAX_DRAWN else f"one trial (the first {MAX_DRAWN})"
    line = {"type": "scatter", "mode": "lines+markers", "hovertemplate": "%{y:.4g}<extra></extra>"}
    means = [_rounded(sum(column) / len(column)) for column in values.values()]
    return {
        "data": [
            {**line, "name": shown, "x": x, "y": y, "opacity": 0.6, "line": {"width": 1, "color": TRIAL_COLOUR}},
            {
                **line,
                "name": f"mean of {len(trials)} trials",
                "x": places,
                "y": means,
                "line": {"width": 3, "color": MEAN_COLOUR},
                "marker": {"size": 11, "symbol": "diamond"},
            },
        ],
        "layout": {
            "height": 380,
            "margin": {"l": 70, "r": 20, "t": 40, "b": 40},
            "legend": {"orientation": "h", "y": 1.12},
            "xaxis": {
                "tickvals": places,
                "ticktext": list(values),
                "range": [-0.4, len(places) - 0.6],
                "showgrid": False,
                "zeroline": False,
            },
            "yaxis": {"title": {"text": f"{metric} ({better} is better)"}, "zeroline": False},
        },
    }
