"""Ideas as the rows of a spreadsheet, in and out."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from ascientist.errors import InputError
from ascientist.ideas.files.fields import field_of
from ascientist.ideas.files.values import unpacked
from ascientist.text import printable, unfenced

_EXTRA = "extra."
# What a spreadsheet would take for a formula, also behind the apostrophes that guard one.
_FORMULA = re.compile(r"['\s]*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_LINES_ABOVE = 30  # in which the header is looked for


def rows(path: Path, text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row with its place. Takes any usual delimiter, lines above the header, and empty rows."""
    csv.field_size_limit(2**31 - 1)
    text = unfenced(printable(text))
    above, delimiter = _header(path, text)
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        header = _column_names(next(reader))
        line = above + reader.line_num + 1
        for cells in reader:
            cells = [_unguarded(cell).strip() for cell in cells]
            if any(cells[len(header) :]):
                raise InputError(
                    f"{path} line {line} has more cells than the header. Put text with {delimiter!r} in double quotes."
                )
            remark = lines[line - 1].startswith("#") and not any(cells[1:])
            if _column_names(cells) != header and not remark and not _is_total(cells):
                yield f"line {line}", _row(header, cells)
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path} line {line}: its quotes do not pair up ({error}). Double those inside text."
        ) from error


def _header(path: Path, text: str) -> tuple[int, str]:
    """The line and delimiter that give the most known column names."""
    options = [
        (len({field_of(cell) for cell in line.split(delimiter)} - {None}), -at, line.count(delimiter), delimiter)
        for at, line in enumerate(line[:20_000] for line in islice(io.StringIO(text), _LINES_ABOVE))
        for delimiter in ("|", ";", "\t", ",")
    ]
    known, at, cuts, delimiter = max(options, default=(0, 0, 0, ","))
    if not known:
        raise InputError(f'{path} has no header that names a column such as "hypothesis" or "name". Add one.')
    return -at, delimiter if cuts else "\0"  # with one column, a comma is part of the text


def _is_total(cells: list[str]) -> bool:
    worded = [cell.lower().rstrip(":") for cell in cells if any(map(str.isalpha, cell))]
    return worded in (["total"], ["sum"], ["average"], ["mean"])


def _column_names(cells: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = _unguarded(cell).strip().lstrip("#\ufeff").strip() or f"column {number}"
        names[f"{name} ({number})" if name in names else name] = None
    return list(names)


def _row(header: list[str], cells: list[str]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for name, cell in zip_longest(header, cells[: len(header)], fillvalue=""):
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
    return f"'{text}" if _FORMULA.match(text) else text


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
