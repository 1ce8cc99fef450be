"""A plotly figure as SVG, drawn with matplotlib. Plotly's own export needs a browser."""

import io
import json
import re
import textwrap
import warnings
from base64 import b64decode
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ascientist.text import printable

KINDS = ("scatter", "scattergl", "bar", "histogram", "box", "violin", "heatmap")
_LABEL_KEYS = ("title", "text", "name", "ticktext", "x", "y")
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"]
_STYLE: Any = {
    "font.size": 9,
    "font.family": "STIXGeneral",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,
    "svg.hashsalt": "ascientist",
}
# The browser or Typst then sets the labels, with any font of the machine. These fonts only measure them.
_LABELS_AS_TEXT = {"svg.fonttype": "none", "font.family": ["STIXGeneral", "DejaVu Sans", "serif"]}


def title_of(holder: Mapping[str, Any]) -> str:
    title = holder.get("title") or ""
    return re.sub(r"<[^<>]*>", " ", str(title.get("text", "") if isinstance(title, dict) else title))


def draw(figure: Mapping[str, Any], reworded: Callable[[str], str] = str) -> bytes:
    """Draws the figure as SVG, with its labels reworded. Raises ValueError for one that would not come out as it is."""
    from matplotlib import cycler, rc_context  # type: ignore[attr-defined]
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogFormatter

    figure = _with_labels(figure, reworded)
    traces, layout = figure["data"], figure.get("layout", {})
    if not traces or any(trace.get("type", "scatter") not in KINDS for trace in traces):
        raise ValueError(f"only these kinds of plotly trace are drawn: {', '.join(KINDS)}")
    panels = sorted({(trace.get("xaxis", "x")[1:], trace.get("yaxis", "y")[1:]) for trace in traces})
    style = _STYLE | {"axes.prop_cycle": cycler(color=_COLOURS)}
    if not json.dumps(figure, ensure_ascii=False).isascii():
        style |= _LABELS_AS_TEXT
    with rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        canvas = Figure(figsize=(2.6 + 1.8 * min(len(panels), 3), 2.4), layout="constrained")
        for axes, (across, up) in zip(canvas.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
            own = [t for t in traces if (t.get("xaxis", "x")[1:], t.get("yaxis", "y")[1:]) == (across, up)]
            _panel(axes, own, layout.get("barmode") in ("stack", "relative"))
            for letter, settings in (("x", layout.get(f"xaxis{across}", {})), ("y", layout.get(f"yaxis{up}", {}))):
                axes.set(**{f"{letter}label": textwrap.fill(title_of(settings), 38 if letter == "y" else 70)})
                if settings.get("type") == "log":
                    axes.set(**{f"{letter}scale": "log"})
                    # Matplotlib's usual labels are formulas, which are switched off here.
                    getattr(axes, f"{letter}axis").set(major_formatter="{x:g}", minor_formatter=LogFormatter())
                elif "ticktext" in settings:
                    getattr(axes, f"set_{letter}ticks")(settings["tickvals"], _folded(settings["ticktext"]))
                    if "range" in settings:
                        axes.set(**{f"{letter}lim": settings["range"]})
            if 1 < len(axes.get_legend_handles_labels()[0]) <= 12:
                axes.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0.2)
        canvas.savefig(picture := io.BytesIO(), format="svg", metadata={"Date": None}, bbox_inches="tight")
    return printable(picture.getvalue().decode()).encode()  # XML cannot hold a control character


def labels_of(figure: Mapping[str, Any]) -> list[str]:
    """Lists the titles, the legend's names and the categories."""
    found: list[str] = []

    def note(label: str) -> str:
        found.append(label)
        return label

    _with_labels(figure, note)
    return found


def _with_labels(part: Any, reworded: Callable[[str], str], key: str = "") -> Any:
    if isinstance(part, Mapping):
        return {name: _with_labels(value, reworded, name) for name, value in part.items() if name != "template"}
    if isinstance(part, list):
        return [_with_labels(value, reworded, key) for value in part]
    return reworded(part) if isinstance(part, str) and key in _LABEL_KEYS else part


def _folded(labels: list[Any]) -> list[str]:
    """Breaks the labels of one axis into lines, so that neighbours do not overlap."""
    letters = max(8, 64 // max(1, len(labels)))
    return [textwrap.fill(str(label), letters, break_long_words=len(str(label)) > 2 * letters) for label in labels]


def _panel(axes: Any, traces: list[Mapping[str, Any]], stacked: bool) -> None:
    groups: dict[str, Any] = {}
    for trace in traces:
        kind, x, y = trace.get("type", "scatter"), _array(trace.get("x")), _array(trace.get("y"))
        label = str(trace.get("name", "")).lstrip("_") if trace.get("showlegend", True) else ""
        if kind in ("scatter", "scattergl"):
            _line(axes, trace, np.arange(len(y)) if x is None else x, y, label)
        elif kind == "histogram":
            if x is not None and y is not None or trace.get("histnorm") not in (None, ""):  # noqa: RUF021
                raise ValueError("only a histogram of counts is drawn")
            axes.hist(y if x is None else x, bins=trace.get("nbinsx") or "auto", alpha=0.7, label=label)
        elif kind == "heatmap":
            axes.figure.colorbar(axes.imshow(_array(trace["z"]), aspect="auto"), ax=axes)
            for names, ticks in ((x, axes.set_xticks), (y, axes.set_yticks)):
                if names is not None and len(names) <= 20:
                    ticks(range(len(names)), list(map(str, names)))
        elif kind in ("box", "violin"):
            names, sample = (y, x) if y is None or trace.get("orientation") == "h" else (x, y)
            parts = {"": sample} if names is None else {name: sample[names == name] for name in dict.fromkeys(names)}
            groups |= {f"{name} {label}".strip() or str(len(groups) + 1): part for name, part in parts.items()}
    if groups:
        axes.boxplot(list(groups.values()), tick_labels=_folded(list(groups)))
    _bars(axes, [trace for trace in traces if trace.get("type") == "bar"], stacked)


def _line(axes: Any, trace: Mapping[str, Any], x: Any, y: Any, label: str) -> None:
    mode, line = trace.get("mode", "lines+markers" if len(y) < 20 else "lines"), trace.get("line", {})
    colour, width = str(line.get("color", "")), float(line.get("width", 2))
    dashes = "-" if line.get("dash", "solid") == "solid" else "--"
    axes.errorbar(
        x,
        y,
        yerr=_array(trace.get("error_y", {}).get("array")),
        label=label,
        color=colour if re.fullmatch(r"#[0-9a-fA-F]{6}", colour) else None,
        alpha=trace.get("opacity", 1),
        linestyle=dashes if "lines" in mode else "none",
        linewidth=0.6 * width,
        marker="o" if "markers" in mode else None,
        markersize=1.5 + width,
    )


def _bars(axes: Any, traces: list[Mapping[str, Any]], stacked: bool) -> None:
    lying = any(trace.get("orientation") == "h" for trace in traces)
    along, size = "yx" if lying else "xy"
    places: dict[str, int] = {}
    tops: dict[tuple[int, bool], float] = {}
    width = 0.8 / (1 if stacked else max(1, len(traces)))
    for index, trace in enumerate(traces):
        sizes, names = _array(trace[size]), _array(trace.get(along))
        at = [places.setdefault(str(name), len(places)) for name in (range(len(sizes)) if names is None else names)]
        starts = []
        for place, length in zip(at, sizes, strict=True):
            starts.append(tops.get((place, length < 0), 0.0) if stacked else 0.0)
            tops[place, length < 0] = starts[-1] + length
        shift = 0 if stacked else (index - (len(traces) - 1) / 2) * width
        errors = {f"{size}err": _array(trace.get(f"error_{size}", {}).get("array"))}
        (axes.barh if lying else axes.bar)(np.add(at, shift), sizes, width, starts, label=trace.get("name"), **errors)
    if places:
        getattr(axes, f"set_{along}ticks")(range(len(places)), list(places) if lying else _folded(list(places)))


def _array(values: Any) -> Any:
    if isinstance(values, dict):  # plotly's packed form
        packed = np.frombuffer(b64decode(values["bdata"]), dtype=values["dtype"])
        return packed.reshape([int(size) for size in str(values.get("shape", len(packed))).split(",")])
    if values is None:
        return None
    return np.array(values, dtype=str if any(isinstance(value, str) for value in values) else float)
