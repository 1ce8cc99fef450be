"""The plotly figures of trials, which the notebook and the report share."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

Figure = dict[str, Any]  # in plotly's JSON form

MAX_DRAWN = 300
TRIAL_COLOUR = "#6b8fb8"
MEAN_COLOUR = "#c2410c"
MARK_COLOUR = "#374151"
LINE_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#374151")


def jitter(trial: int) -> float:
    """Gives a small sideways shift, so that trials with equal values do not hide each other."""
    return round(((trial * 0.618034) % 1 - 0.5) * 0.14, 4)


def _rounded(value: float) -> float:
    """Keeps six digits, since nbval compares figures too and the last digits differ between machines."""
    return float(f"{value:.6g}")


def metric_title(metric: str, better: str) -> str:
    return f"{metric} ({better} is better)"


def paired_figure(metric: str, better: str, values: Mapping[str, Sequence[float]]) -> Figure:
    """Draws a line through each trial's results. `values` holds each condition's, in the same order of trials."""
    trials = min(map(len, values.values()))  # data sets differ in their number of rows
    drawn = zip(*(column[: min(trials, MAX_DRAWN)] for column in values.values()), strict=True)
    places = list(range(len(values)))
    x: list[float | None] = []
    y: list[float | None] = []
    for number, trial in enumerate(drawn):
        shift = jitter(number)
        x += [*(place + shift for place in places), None]
        y += [*map(_rounded, trial), None]
    shown = "one trial" if trials <= MAX_DRAWN else f"one trial (the first {MAX_DRAWN})"
    line = {"type": "scatter", "mode": "lines+markers", "hovertemplate": "%{y:.4g}<extra></extra>"}
    means = [_rounded(sum(column) / len(column)) for column in values.values()]
    return {
        "data": [
            {**line, "name": shown, "x": x, "y": y, "opacity": 0.6, "line": {"width": 1, "color": TRIAL_COLOUR}},
            {
                **line,
                "name": f"mean of {trials} trials",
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
            "yaxis": {"title": {"text": metric_title(metric, better)}, "zeroline": False},
        },
    }


def means_figure(metric: str, better: str, settings: Sequence[str], means: Mapping[str, Sequence[float]]) -> Figure:
    """Draws a line through each condition's means, of which there is one for each setting."""
    figure = paired_figure(metric, better, {setting: [0.0] for setting in settings})
    style = figure["data"][0] | {"opacity": 1, "x": list(range(len(settings))), "marker": {"size": 8}}
    figure["data"] = [
        style | {"name": name, "y": [*map(_rounded, values)], "line": {"width": 2, "color": colour}}
        for (name, values), colour in zip(means.items(), cycle(LINE_COLOURS))
    ]
    return figure


def strip_figure(name: str, values: Sequence[float], title: str) -> Figure:
    """Draws one column of results as dots, with their mean."""
    figure = paired_figure("", "", {name: values})
    figure["layout"]["yaxis"]["title"]["text"] = title
    for trace in figure["data"]:
        trace["mode"] = "markers"
    return figure


def dashed_lines(name: str, *heights: float) -> dict[str, Any]:
    """Makes a trace that marks these heights across a strip figure."""
    x = [end for _ in heights for end in (-0.4, 0.4, None)]
    y = [end for height in heights for end in (height, height, None)]
    line = {"width": 1.5, "color": MARK_COLOUR, "dash": "dash"}
    return {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "line": line, "hoverinfo": "y"}


def scatter_figure(x_name: str, y_name: str, x: Sequence[float], y: Sequence[float]) -> Figure:
    """Draws one metric against another, with their least-squares line."""
    figure = strip_figure("", y, y_name)
    trials, fit = figure["data"]
    trials |= {"x": [*map(_rounded, x[:MAX_DRAWN])], "y": [*map(_rounded, y[:MAX_DRAWN])]}
    trials["hovertemplate"] = "%{x:.4g}, %{y:.4g}<extra></extra>"
    middle_x, middle_y = sum(x) / len(x), sum(y) / len(y)
    spread = sum((value - middle_x) ** 2 for value in x)
    slope = sum((a - middle_x) * (b - middle_y) for a, b in zip(x, y, strict=True)) / spread if spread else 0.0
    ends = [min(x), max(x)]
    fit |= {"mode": "lines", "name": "least-squares line", "x": [*map(_rounded, ends)]}
    fit["y"] = [_rounded(middle_y + slope * (end - middle_x)) for end in ends]
    figure["layout"]["xaxis"] = {"title": {"text": x_name}, "zeroline": False}
    figure["layout"]["margin"]["b"] = 55
    return figure
