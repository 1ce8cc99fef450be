"""Renders a plan and its cells as a notebook that a person can read and papermill can execute."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from nbformat import NotebookNode, v4

from ascientist.experiments.notebooks.earlier_layout import earlier_cells
from ascientist.experiments.notebooks.layout import OWN_PREFIX as OWN_PREFIX
from ascientist.experiments.notebooks.layout import code_cell, numbered, prose_cell
from ascientist.experiments.notebooks.story import story_cells
from ascientist.lab.protocol import TRIALS_CELL
from ascientist.records.plans.plan import Plan, StageName
from ascientist.records.plans.space import middle_values
from ascientist.records.runs.cell_numbers import STORY_RULES, positions, trials_number
from ascientist.records.runs.draw import Draw
from ascientist.records.runs.stage_result import CURRENT_RULES, LONG_MEMORY_RULES
from ascientist.records.runs.versions import Cell

HOST_TAG = "run-on-host"
_TUNING_PROSE = (
    "The host proposes values, and each is tried on the pilot's trials. To try some by hand, "
    'write them under "tuned" in the set-up cell, and call `lab.run_trials()` in place of this cell.'
)


def for_harness(plan: Plan, draw: Draw) -> dict[str, Any]:
    """The plan as the notebook and the holder of its data read it."""
    written = plan.written()
    values: dict[str, Any] = {"conditions": list(plan.conditions)}
    values |= {key: written[key] for key in ("metrics", "claims", "stages", "uses_model") if key in written}
    if plan.version == 2:
        values = {"version": 2, "design": plan.design.model_dump(mode="json"), "over": plan.factors, **values}
        values["metrics"] = {name: each.model_dump(exclude_defaults=True) for name, each in plan.metrics.items()}
        values["stages"] = plan.stages.model_dump(exclude_defaults=True)
    if plan.tune or draw.tuned:  # the middle values stand in until there are chosen ones
        tuned = {**{name: middle_values(spaces) for name, spaces in plan.tune.items()}, **draw.tuned}
        values["tuned"] = {name: dict(chosen) for name, chosen in tuned.items()}
    if plan.command:
        values["commands"] = {
            name: {"text": text, "metrics_file": plan.metrics_file.get(name)} for name, text in plan.command.items()
        }
    if plan.repository:
        values["repository"] = plan.repository.model_dump(include={"edit", "check", "timeout"}, exclude_defaults=True)
    if switched_off := plan.switched_off(draw.rules):
        values["switched_off"] = switched_off
    if plan.design.split.by == "time" and draw.rules >= LONG_MEMORY_RULES:
        values["long_memory"] = True
    if not draw.probed:
        values["probed"] = False
    if draw.spread:
        values["spread_seeds"] = True
    if draw.seen_items:
        values["seen_items"] = draw.seen_items
    return values


def render(plan: Plan, cells: Sequence[Cell], stage: StageName, draw: Draw, rules: int = CURRENT_RULES) -> NotebookNode:
    """The notebook that the sandbox executes, as it is laid out under the earlier of `rules` and the draw's."""
    rules = min(rules, draw.rules)
    values = for_harness(plan, draw)
    numbers = list(positions(cells, rules))
    if numbers != list(range(1, len(cells) + 1)):  # by which the audit's flags cite the code cells
        values["cells"] = numbers
    notebook: NotebookNode = v4.new_notebook(
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    )
    if rules < STORY_RULES:
        notebook.cells = earlier_cells(plan, cells, stage, draw.seed, values, rules)
    else:
        notebook.cells = story_cells(plan, cells, stage, draw.seed, values)
    return notebook


def render_tuning(plan: Plan, cells: Sequence[Cell], draw: Draw) -> NotebookNode:
    """The pilot's notebook, with the host's tries in the place of its trials and their analysis."""
    return _with_other_trials(plan, cells, draw, "## Tuning", _TUNING_PROSE, "harness.tune()")


def render_race(plan: Plan, draw: Draw) -> NotebookNode:
    """The pilot's notebook of a plan with one command, whose versions the host races."""
    return _with_other_trials(plan, [], draw, "## Race", "The host names each version and trial.", "harness.race()")


def _with_other_trials(
    plan: Plan, cells: Sequence[Cell], draw: Draw, heading: str, prose: str, call: str
) -> NotebookNode:
    notebook = render(plan, cells, "pilot", draw)
    results = [cell.id for cell in notebook.cells].index("results")
    notebook.cells[results:] = [
        prose_cell("results", heading, numbered(trials_number(cells), prose)),
        code_cell(TRIALS_CELL, f"from ascientist.lab import harness\n\n{call}"),
    ]
    return notebook


def code_digest(notebook: NotebookNode) -> str:
    """SHA-256 of the code that was sent to the sandbox. Stored runs are checked against it."""
    sources = [
        cell.source
        for cell in notebook.cells
        if cell.cell_type == "code"
        and cell.source
        and not {"injected-parameters", HOST_TAG}.intersection(cell.metadata.get("tags", []))
    ]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()
