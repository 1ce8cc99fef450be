"""Ideas as the rows of a spreadsheet, in and out."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from ascientist.errors import InputError
from ascientist.ideas.files.fields import field_of
from ascientist.ideas.files.values import unpacked
from ascientist.lab.tables import wording
from ascientist.lab.tables.cells import read_cells
from ascientist.lab.tables.grids import dialects
from ascientist.lab.tables.options import Options, TableError
from ascientist.text import guarded, one_line, printable, unguarded

_EXTRA = "extra."
_LINES_ABOVE = 30  # in which the header is looked for


def rows(path: Path, options: Options, notices: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row with its place. What was decided about the file, and the rows left out, go to `notices`."""
    try:
        table = read_cells(path, options, fields_named)
    except TableError as error:
        raise InputError(one_line(error.about(path))) from error
    if not fields_named(table.written):
        raise InputError(f'{path} has no header that names a column such as "hypothesis" or "name". Add or rename one.')
    header = _column_names(table.written)
    totals = []
    for line, row in zip(table.lines, table.rows, strict=True):
        cells = [unguarded(printable(_text(cell))).strip() for cell in row]
        if not options.keeps_other_rows and _is_total(cells):
            totals.append(line)
        else:
            yield f"{table.noun} {line}", _row(header, cells)
    notices += table.notices
    if totals:
        notices.append(f"Left out {wording.lines(totals, table.noun)}: a total. If that is an idea, give --skip 0.")


def fields_named(cells: Sequence[str]) -> int:
    return len({field_of(cell[:200]) for cell in cells} - {None})


def has_header(path: Path, options: Options) -> bool:
    """Whether a text file is a table of ideas, as Excel's "Unicode text" is, and not notes."""
    try:
        grid = dialects(path, options)[-1]
        return grid.separator != " " and any(_is_header(row.cells) for row in islice(grid.rows(), _LINES_ABOVE))
    except TableError:
        return False


def _is_header(cells: Sequence[str]) -> bool:
    return fields_named(cells) > 1 and not any(":" in cell for cell in cells)


def _text(cell: Any) -> str:
    if hasattr(cell, "tolist"):  # a list, as Parquet has it
        return "\n".join(map(str, cell.tolist()))
    return "" if cell is None else str(cell).replace("\r\n", "\n").replace("\r", "\n")


def _is_total(cells: list[str]) -> bool:
    worded = [cell.lower().rstrip(":") for cell in cells if any(map(str.isalpha, cell))]
    return worded in (["total"], ["sum"], ["average"], ["mean"])


def _column_names(cells: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = unguarded(cell).strip().lstrip("#\ufeff").strip() or f"column {number}"
        names[f"{name} ({number})" if name in names else name] = None
    return list(names)


def _row(header: list[str], cells: list[str]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for name, cell in zip(header, cells, strict=True):
        if name.startswith(_EXTRA) and "duplicate_of" in header:
            if cell:
                row.setdefault("extra", {})[name.removeprefix(_EXTRA)] = unpacked(cell)
        elif cell or (name in ("duplicate_of", "hypothesis") and "duplicate_of" in header):
            row[name] = cell
    if "duplicate_of" in header and "comments" in row:
        row["comments"] = [_comment(paragraph) for paragraph in row["comments"].split("\n\n")]
    return row


def _comment(paragraph: str) -> dict[str, str]:
    signed = re.fullmatch(r"\[(.{1,80}?)\] (.*)", paragraph, re.DOTALL)
    return {"author": signed[1], "text": signed[2]} if signed else {"text": paragraph}


def written(ideas: Sequence[dict[str, Any]]) -> bytes:
    """UTF-8 with the mark that Excel needs, and no cell that a spreadsheet would run."""
    flat = []
    for idea in ideas:
        comments = [f"[{comment['author']}] " + re.sub(r"\n\s*", "\n", comment["text"]) for comment in idea["comments"]]
        own = {key: value for key, value in idea.items() if key != "extra"} | {"comments": "\n\n".join(comments)}
        flat.append(own | {_EXTRA + key: value for key, value in idea["extra"].items()})
    header = list(dict.fromkeys(["id", "name", "hypothesis", *(key for row in flat for key in row)]))
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)  # or a spreadsheet that splits at semicolons finds formulas inside
    writer.writerow(header)
    writer.writerows([_cell(row.get(key), key) for key in header] for row in flat)
    return out.getvalue().encode("utf-8-sig", errors="replace")


def _cell(value: Any, column: str) -> str:
    listed = isinstance(value, list) and not column.startswith(_EXTRA)
    if listed and all(isinstance(item, str) and ";" not in item for item in value):
        value = "\n".join(value)
    if value in (None, {}):
        return ""
    text = printable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
    return guarded(text)
