"""Gives a figure the words and the units of the answer: names with spaces, and a rate in percent."""

from dataclasses import replace

from ascientist.lab.figures import Figure, metric_title
from ascientist.lab.kinds.wording import as_words
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.breakdown import Breakdown, Summary
from ascientist.records.runs.claim_answers import is_a_rate, scale_of, sentence
from ascientist.reports.forest import Line, estimates_picture


def metric_axis(plan: Plan, name: str) -> tuple[str, int]:
    """Returns the title of a metric's axis, and the factor for its values."""
    metric = plan.metrics[name]
    if is_a_rate(metric):
        return _title(metric_title(f"{name}, in %", metric.better)), 100
    return _title(metric_title(name, metric.better)), 1


def readable_figure(plan: Plan, figure: Figure) -> Figure:
    """Returns a copy of a figure that `lab.figures` made."""
    layout = dict(figure["layout"])
    written = layout["yaxis"]["title"]["text"]
    drawn = [name for name, metric in plan.metrics.items() if written == metric_title(name, metric.better)]
    title, factor = metric_axis(plan, drawn[0]) if drawn else (_title(written), 1)
    layout["yaxis"] = layout["yaxis"] | {"title": {"text": title}}
    across = layout["xaxis"] = dict(layout["xaxis"])
    if "title" in across:
        across["title"] = {"text": _title(across["title"]["text"])}
    if "ticktext" in across:
        across["ticktext"] = _names(across["ticktext"])
    traces = [
        trace | {"name": name, "y": [_times(value, factor) for value in trace["y"]]}
        for trace, name in zip(figure["data"], _names([trace["name"] for trace in figure["data"]]), strict=True)
    ]
    return {"data": traces, "layout": layout}


def readable_breakdown(found: Breakdown, factor: int) -> Breakdown:
    """Returns a copy for drawing, with the conditions' names in words and their results multiplied."""

    def scaled(each: Summary) -> Summary:
        ci = (_times(each.ci[0], factor), _times(each.ci[1], factor))
        return each.model_copy(update={"mean": each.mean * factor, "sd": _times(each.sd, factor), "ci": ci})

    rows = []
    for row in found.rows:
        conditions = dict(zip(_names(list(row.conditions)), map(scaled, row.conditions.values()), strict=True))
        rows.append(row.model_copy(update={"conditions": conditions}))
    return found.model_copy(update={"rows": rows})


def effects_picture(plan: Plan, claim: Claim, lines: list[Line], whole: Line | None = None) -> str:
    """Draws estimates of a claim's effect, in points or percent where its answer has those."""
    scale, quantity = scale_of(plan, claim), claim.kind.quantity()
    factor = 100 if scale.share or scale.relative else 1
    if factor > 1:
        quantity += " in %" if scale.relative else " in points"

    def scaled(line: Line, name: str) -> Line:
        ci = (_times(line.ci[0], factor), _times(line.ci[1], factor))
        return replace(line, name=name, estimate=line.estimate * factor, ci=ci)

    lines = list(map(scaled, lines, _names([line.name for line in lines])))
    whole = scaled(whole, whole.name) if whole else None
    return estimates_picture(claim.statement(), quantity, lines, whole, claim.min_effect * factor)


def _title(text: str) -> str:
    """A single letter, such as x, is a symbol and keeps its case."""
    words = as_words(text)
    return sentence(words, end="") if len(words.partition(" ")[0].rstrip(",")) > 1 else words


def _names(names: list[str]) -> list[str]:
    """Names that would read alike stay as they are."""
    words = list(map(as_words, names))
    return words if len(set(words)) == len(set(names)) else names


def _times(value: float | None, factor: int) -> float | None:
    """Keeps the six digits that a figure has, without the noise of a multiplication."""
    return value if value is None or factor == 1 else float(f"{value * factor:.6g}")
