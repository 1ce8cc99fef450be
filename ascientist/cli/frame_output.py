"""How commands print rows: as a table, as CSV or as JSON."""

import csv
import math
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ascientist.cli import output
from ascientist.errors import InputError
from ascientist.text import count, guarded, one_line, printable

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_ROWS = 40
_WIDEST = 40


def check_one_form(as_csv: bool, as_json: bool) -> None:
    if as_csv and as_json:
        raise InputError("--csv and --json are two forms of the same rows. Give one of them.")


def show(frame: "pd.DataFrame", title: str, as_csv: bool, as_json: bool) -> None:
    if as_csv:
        _write_csv(frame)
    else:
        output.emit(as_json, _rows(frame) if as_json else None, _table(frame, title))


def _rows(frame: "pd.DataFrame") -> list[dict[str, Any]]:
    """With None for a gap."""
    rows: list[dict[str, Any]] = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return [{name: _plain(value) for name, value in row.items()} for row in rows]


def _plain(value: Any) -> Any:
    """A date, a list or an infinite number as text, which JSON can hold."""
    is_plain = isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else str(value)


def _write_csv(frame: "pd.DataFrame") -> None:
    def safe(value: Any) -> Any:
        return value if isinstance(value, int | float | None) else guarded(printable(str(value)))

    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(encoding="utf-8")
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(safe, frame.columns))
    writer.writerows(map(safe, row.values()) for row in _rows(frame))


def _table(frame: "pd.DataFrame", title: str) -> Iterator[str]:
    yield f"{title}: {count(len(frame), 'row')}\n"
    cells = [list(map(_cell, frame.columns)), *(list(map(_cell, row.values())) for row in _rows(frame[:_SHOWN_ROWS]))]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligned = [str.rjust if kind.kind in "iuf" else str.ljust for kind in frame.dtypes]
    for row in cells:
        yield "  ".join(align(cell, width) for align, cell, width in zip(aligned, row, widths, strict=True)).rstrip()
    if len(frame) > _SHOWN_ROWS:
        yield f"\nAnd {len(frame) - _SHOWN_ROWS:,} more. --csv and --json give all."


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    text = "" if value is None else one_line(str(value))
    return text if len(text) <= _WIDEST else f"{text[: _WIDEST - 3]}..."
