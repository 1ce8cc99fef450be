"""What a run's record keeps of a cell's outputs. They come from a sandbox, so each is checked and cut to size."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from nbformat import NotebookNode
from pydantic import BaseModel, ValidationError

from ascientist.lab.exploring import BRIEF_TYPE, MOST_COLUMNS, MOST_PICTURE_BYTES, MOST_ROWS
from ascientist.records.runs.exploration import MOST_CHARACTERS, MOST_OUTPUTS, MOST_PICTURES, Output
from ascientist.text import count, one_line, printable

_MOST_INDEX_LEVELS = 4
_MOST_IN_A_CELL = 60
_MOST_IN_ALL_TABLES = 4 * MOST_CHARACTERS
_SEE_THE_NOTEBOOK = "is in the notebook of answers."


class _Table(BaseModel):
    columns: list[str]
    rows: list[list[str]]
    shape: tuple[int, int]


def brief_outputs(outputs: Sequence[NotebookNode]) -> list[Output]:
    found = [brief for output in outputs if (brief := _brief(output))]
    kept: list[Output] = []
    for output in found[:MOST_OUTPUTS]:
        if output.kind == "png" and sum(each.kind == "png" for each in kept) >= MOST_PICTURES:
            output = _left_out("A further figure")
        elif output.kind == "table" and sum(map(_size, kept)) > _MOST_IN_ALL_TABLES:
            output = _left_out("A further table")
        kept.append(output)
    if len(found) > MOST_OUTPUTS:
        kept.append(_left_out(f"The rest, {count(len(found) - MOST_OUTPUTS, 'output')},"))
    return kept


def notebook_outputs(outputs: Sequence[NotebookNode]) -> list[NotebookNode]:
    """The outputs without their brief forms, and without what matplotlib's first import says in a bare sandbox."""
    for output in outputs:
        output.get("data", {}).pop(BRIEF_TYPE, None)
        if output.get("name") == "stderr":
            output.text = re.sub(r"(?m)^(Fontconfig |Matplotlib is building the font cache).*\n?", "", output.text)
    return [output for output in outputs if output.get("text") != ""]


def _brief(output: NotebookNode) -> Output | None:
    if output.output_type == "stream":
        return _text(output.text) if output.name == "stdout" else None  # the other stream has libraries' warnings
    data: Mapping[str, Any] = output.get("data", {})
    brief = data.get(BRIEF_TYPE)
    if "image/png" in data:
        return _picture(brief.get("png") if isinstance(brief, dict) else data["image/png"])
    with suppress(ValidationError):
        return _table(_Table.model_validate(brief))
    if any(kind.startswith(("image/", "application/vnd.plotly")) for kind in data):
        return _left_out("A figure")
    text = data.get("text/plain", "")
    is_a_plots_handle = text.lstrip("[").startswith(("<Axes", "<matplotlib.", "Text(", "array([[<Axes", "array([<Axes"))
    return None if is_a_plots_handle else _text(text)


def _text(text: str) -> Output | None:
    text = printable(text).strip("\n")
    if not text.strip():
        return None
    cut = f"The rest {_SEE_THE_NOTEBOOK}" if len(text) > MOST_CHARACTERS else ""
    return Output(kind="text", text=text[:MOST_CHARACTERS], cut=cut)


def _picture(content: object) -> Output:
    packed = "".join(content.split()) if isinstance(content, str) else ""
    if packed and len(packed) * 3 // 4 <= MOST_PICTURE_BYTES + 2:
        with suppress(ValidationError):
            return Output(kind="png", png=packed)
    return _left_out("A figure")


def _table(table: _Table) -> Output:
    width = min(len(table.columns), MOST_COLUMNS + _MOST_INDEX_LEVELS)
    columns, *rows = ([_cell(text) for text in row[:width]] for row in [table.columns, *table.rows[:MOST_ROWS]])
    all_rows, all_columns = table.shape
    parts = [f"the first {len(rows)} of {all_rows:,} rows"] if all_rows > len(rows) else []
    if all_columns > MOST_COLUMNS:
        parts.append(f"the first {MOST_COLUMNS} of {all_columns:,} columns")
    cut = f"These are {' and '.join(parts)}." if parts else ""
    return Output(kind="table", columns=columns, rows=[row + [""] * (width - len(row)) for row in rows], cut=cut)


def _cell(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _MOST_IN_A_CELL else text[: _MOST_IN_A_CELL - 1] + "\N{HORIZONTAL ELLIPSIS}"


def _size(output: Output) -> int:
    return sum(len(cell) for row in output.rows for cell in row)


def _left_out(what: str) -> Output:
    return Output(kind="text", cut=f"{what} {_SEE_THE_NOTEBOOK}")
