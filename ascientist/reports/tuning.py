"""The report's section on tuning: what each side could choose from, what it chose, and how its tries went."""

from itertools import cycle
from typing import Any

from ascientist.lab.factors import in_words, level_text
from ascientist.lab.figures import LINE_COLOURS, Figure, metric_title
from ascientist.lab.kinds.wording import as_words
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.run import Run
from ascientist.records.runs.tuning import Try, Tuning
from ascientist.reports.exhibits import Drawing, Section
from ascientist.reports.picture import clipped, round_ticks
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.nodes import Content, Node, bullets, heading, paragraph, strong
from ascientist.text import joined, number

_LINES_IN_A_FIGURE = 3  # as many as its legend has room for
_LEGEND_LETTERS = 22


def tuning_section(run: Run) -> Section:
    """Builds the section, which is empty for a run with no tuned values."""
    plan, tuning = run.plan, run.tuning
    if not tuning or not tuning.chosen:
        return Section()
    section = Section([heading("Tuning"), paragraph(_terms(plan, tuning)), _spaces_table(plan, tuning)])
    tuned = [name for name in tuning.chosen if plan.objective(name) and _scores(tuning.tries_of(name))]
    if not tuned:
        return section
    section.blocks.append(_tries_table(plan, tuning, tuned))
    if failures := [_failures(name, tuning.tries_of(name)) for name in tuned if _failed(tuning.tries_of(name))]:
        section.blocks.append(bullets(failures))
    for index, names in enumerate(_comparable(plan, tuned), 1):
        about = f"The best mean {_metric(plan, names[0])} so far of {joined(names)}, after each try"
        picture = f"tuning-{index}.svg"
        section.drawings[picture] = Drawing.of(_best_so_far_figure(plan, tuning, names), about)
        section.blocks.append(nodes.chart(picture, about))
    section.blocks.append(
        nodes.note(
            "A line that still improves at its end suggests that more tries would help that side. These scores and "
            "the pilot's flatter the chosen values, since they come from the trials that chose them."
        )
    )
    return section


def _terms(plan: Plan, tuning: Tuning) -> str:
    if not tuning.tries:
        return "These values were fixed beforehand, so nothing was searched."
    said = (
        f"Each tuned condition had up to {plan.tuning.budget} tries, all on the pilot's trials. "
        "Its best values were then frozen."
    )
    if untuned := [name for name in plan.conditions if not tuning.tries_of(name)]:
        said += f" Not tuned: {joined(untuned)}."
    return said


def _spaces_table(plan: Plan, tuning: Tuning) -> Node:
    rows: list[list[Content]] = []
    for name, chosen in tuning.chosen.items():
        for parameter, value in chosen.items():
            space = plan.tune.get(name, {}).get(parameter)
            edge = space.edge(value) if space else None
            shown = f"{level_text(value)}, at the {edge} edge" if edge else level_text(value)
            rows.append([name, parameter, space.in_words() if space else "fixed", strong(shown)])
    return nodes.table(["Condition", "Parameter", "Space", "Chosen"], rows)


def _tries_table(plan: Plan, tuning: Tuning, names: list[str]) -> Node:
    rows: list[list[Content]] = []
    for name in names:
        tries = tuning.tries_of(name)
        scores = sorted(_scores(tries), reverse=_better(plan, name) == "higher")
        counts = [str(len(tries)), str(len(_failed(tries)))]
        rows.append([name, *counts, _metric(plan, name), number(scores[0]), number(scores[-1])])
    return nodes.table(["Condition", "Tries", "Failed", "Metric", "Best try", "Worst try"], rows)


def _failures(name: str, tries: list[Try]) -> str:
    failed = _failed(tries)
    which = "It" if len(failed) == 1 else "The first"
    return f"{name} failed in {len(failed)} of its tries. {which} had {in_words(failed[0].values)}: {failed[0].error}"


def _comparable(plan: Plan, names: list[str]) -> list[list[str]]:
    """Groups the conditions that were scored on the same metric in the same settings, a figure's worth at a time."""
    groups: dict[tuple[str, tuple[int, ...]], list[str]] = {}
    for name in names:
        if claim := plan.objective(name):
            groups.setdefault((claim.metric, tuple(plan.settings_of(claim))), []).append(name)
    step = _LINES_IN_A_FIGURE
    return [group[start : start + step] for group in groups.values() for start in range(0, len(group), step)]


def _best_so_far_figure(plan: Plan, tuning: Tuning, names: list[str]) -> Figure:
    better = _better(plan, names[0])
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": clipped(name, _LEGEND_LETTERS),
            "line": {"width": 2.5, "color": colour},
            "hovertemplate": "%{y:.4g}<extra></extra>",
            **_steps(tuning.tries_of(name), better),
        }
        for name, colour in zip(names, cycle(LINE_COLOURS))
    ]
    last = max(len(tuning.tries_of(name)) for name in names)
    ticks = sorted({1, *(int(tick) for tick in round_ticks([0, last]) if 1 <= tick <= last)})
    return {
        "data": traces,
        "layout": {
            "height": 380,
            "margin": {"l": 70, "r": 20, "t": 40, "b": 55},
            "showlegend": True,
            "legend": {"orientation": "h", "y": 1.12},
            "xaxis": {"title": {"text": "Tries"}, "tickvals": ticks, "range": [0.5, last + 0.5], "showgrid": False},
            "yaxis": {
                "title": {"text": f"Best {metric_title(as_words(_metric(plan, names[0])), better)}"},
                "zeroline": False,
            },
        },
    }


def _steps(tries: list[Try], better: str) -> dict[str, Any]:
    """Gives the corners of a line that is level across each try, at the best score up to that one."""
    best_of = max if better == "higher" else min
    x: list[float] = []
    y: list[float] = []
    for place, tried in enumerate(tries, 1):
        if known := y[-1:] + _scores([tried]):
            x += [place - 0.5, place + 0.5]
            y += [best_of(known)] * 2
    return {"x": x, "y": y}


def _metric(plan: Plan, condition: str) -> str:
    claim = plan.objective(condition)
    return claim.metric if claim else ""


def _better(plan: Plan, condition: str) -> str:
    return plan.metrics[_metric(plan, condition)].better


def _scores(tries: list[Try]) -> list[float]:
    return [each.score for each in tries if each.score is not None]


def _failed(tries: list[Try]) -> list[Try]:
    return [each for each in tries if each.score is None]
