"""A model's edits of a notebook's cells, and the cells that they leave."""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from ascientist.models.replies import Unusable
from ascientist.records.plans.proposal import Action, CellChange

_SCRATCH = re.compile(r"\s*%%scratch\b.*\n?")


class Edit(BaseModel):
    cell: int = Field(description="its number in the notebook as you were shown it")
    action: Literal["replace", "scratch", "remove", "add_after"]
    source: str = Field(description='the whole new text of the cell; "" to remove it, or to mark it scratch as it is')


def is_scratch(source: str) -> bool:
    return bool(_SCRATCH.match(source))


def without_scratch(source: str) -> str:
    mark = _SCRATCH.match(source)
    return source[mark.end() :] if mark else source


def edited(cells: Sequence[CellChange], edits: Sequence[Edit]) -> list[CellChange]:
    """Every cell in its order, the removed ones too. Raises Unusable for an edit that cannot be made."""
    changes: dict[int, Edit] = {}
    added: dict[int, list[CellChange]] = {}
    for edit in edits:
        if not (0 if edit.action == "add_after" else 1) <= edit.cell <= len(cells):
            raise Unusable(f"There is no cell {edit.cell}. The cells are numbered from 1 to {len(cells)}.")
        if edit.action in ("replace", "add_after") and not edit.source.strip():
            raise Unusable(f'The edit "{edit.action}" of cell {edit.cell} has no source. Give the whole cell.')
        if edit.action == "add_after":
            added.setdefault(edit.cell, []).append(CellChange(action="added", after=_tidy(edit.source)))
        elif changes.setdefault(edit.cell, edit) is not edit:
            raise Unusable(f'Cell {edit.cell} is edited twice. To change it and mark it, give "scratch" a source.')
    result = [*added.get(0, [])]
    for number, cell in enumerate(cells, 1):
        result.append(_changed(cell, changes[number]) if number in changes else cell)
        result += added.get(number, [])
    return result


def _changed(cell: CellChange, edit: Edit) -> CellChange:
    if edit.action == "remove":
        return cell.model_copy(update={"action": "removed", "after": ""})
    after = _tidy(edit.source) or cell.before
    if edit.action == "scratch":
        if cell.kind != "code":
            raise Unusable(f"Cell {edit.cell} is no code, so it cannot be marked scratch. Leave it as it is.")
        after = f"%%scratch\n{without_scratch(after)}"
    if after.strip() == cell.before.strip():
        return cell
    action: Action = "scratch" if cell.kind == "code" and is_scratch(after) else "changed"
    return cell.model_copy(update={"action": action, "after": after})


def _tidy(source: str) -> str:
    return re.sub(r"\r\n?", "\n", source).strip("\n").rstrip()
