"""Puts the intervals and the figures into a notebook that has come back from the sandbox."""

from collections.abc import Sequence

from nbformat import NotebookNode

from ascientist.experiments.notebooks.layout import UNCOMPARED_TAG, code_cell, numbered, prose_cell
from ascientist.experiments.notebooks.rendering import HOST_TAG
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.cell_numbers import trials_number
from ascientist.records.runs.finding import ClaimResult, Results
from ascientist.records.runs.versions import Cell
from ascientist.reports.notebook import CheckedRows
from ascientist.reports.notebook.steps import STEP_KINDS, executed_steps


def add_analysis(
    notebook: NotebookNode, plan: Plan, cells: Sequence[Cell], results: Results, claims: Sequence[ClaimResult]
) -> None:
    """Adds the executed cells to the notebook's end, in the place of any that it has already."""
    others = [cell for cell in notebook.cells if not is_of_the_analysis(cell)]
    notebook.cells = [*others, *analysis_cells(CheckedRows(plan, results, claims), cells)]


def analysis_cells(rows: CheckedRows, cells: Sequence[Cell]) -> list[NotebookNode]:
    made = []
    first = trials_number(cells) + 2  # after the trials and their means
    for number, (step, outputs) in enumerate(executed_steps(rows), first):
        repeats = all(rows.plan.metrics[name].repeatable for name in step.metrics)
        cell = code_cell(step.id, step.source, [HOST_TAG] if repeats else [HOST_TAG, UNCOMPARED_TAG])
        cell.execution_count, cell.outputs = number, outputs
        made += [prose_cell(f"about-{step.id}", step.heading, numbered(number, step.about)), cell]
    return made


def is_of_the_analysis(cell: NotebookNode) -> bool:
    return cell.get("id", "").removeprefix("about-").partition("-")[0] in STEP_KINDS
