"""The number by which a reader finds one of the experiment's cells.

A person is told the number that the generated notebook shows: the [n] beside the cell, which the line above it
repeats. The builder patches by a cell's position in experiment.py, which counts from 1 and includes Markdown cells.
"""

import re
from collections.abc import Sequence

from ascientist.records.runs.stage_result import CURRENT_RULES
from ascientist.records.runs.versions import Cell

STORY_RULES = 5  # the first version of the rules whose notebooks are numbered so. Earlier results cite positions
_CELLS_ABOVE = 2  # the notebook's parameters and its set-up


def shown_number(cells: Sequence[Cell], position: int, rules: int = CURRENT_RULES) -> int:
    """The number of the cell at this position. A Markdown cell has that of the code which it introduces."""
    if rules < STORY_RULES:
        return position
    code_before = sum(cell.kind == "code" for cell in cells[: position - 1])
    return _CELLS_ABOVE + min(code_before + 1, sum(cell.kind == "code" for cell in cells))


def positions(cells: Sequence[Cell], rules: int = CURRENT_RULES) -> dict[int, int]:
    """Maps each code cell's shown number to its position."""
    code = [position for position, cell in enumerate(cells, 1) if cell.kind == "code"]
    return {shown_number(cells, position, rules): position for position in code}


def trials_number(cells: Sequence[Cell]) -> int:
    """The number of the cell that follows the experiment's own, and runs the trials."""
    return _CELLS_ABOVE + sum(cell.kind == "code" for cell in cells) + 1


def by_position(message: str, cells: Sequence[Cell], rules: int = CURRENT_RULES) -> str:
    """A message of the audit, for a model that is shown the cells by their positions."""
    position = positions(cells, rules)
    return re.sub(r"(?<=\bcell )\d+", lambda number: str(position.get(int(number[0]), number[0])), message)
