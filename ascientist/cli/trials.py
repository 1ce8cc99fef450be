"""The command that prints a run's trials."""

import csv
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ascientist.api import Study
from ascientist.cli import output
from ascientist.cli.app import HERE, Folder, Json, WorkId, app
from ascientist.errors import InputError
from ascientist.records.plans.plan import STAGE_WORDS
from ascientist.text import count, guarded, one_line, printable

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_ROWS = 40
_WIDEST = 40


@app.command()
def trials(
    id: WorkId,
    stage: Annotated[str | None, Option(metavar="pilot|full", help="The last with a result if left out.")] = None,
    knockouts: Annotated[
        bool, Option("--knockouts", help="Add the trials with a mechanism off, named in the column `without`.")
    ] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print all rows as CSV in UTF-8, safe for a spreadsheet.")] = False,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Show a run's trials: a row for each condition, seed and setting or item."""
    if as_csv and as_json:
        raise InputError("--csv and --json are two forms of the same rows. Give one of them.")
    frame = Study(folder).trials(id, stage=stage, knockouts=knockouts)
    if as_csv:
        _write_csv(frame)
    else:
        output.emit(as_json, _rows(frame) if as_json else None, _table(frame))


def _rows(frame: "pd.DataFrame") -> list[dict[str, Any]]:
    """With None for a gap."""
    rows: list[dict[str, Any]] = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return rows


def _write_csv(frame: "pd.DataFrame") -> None:
    def safe(value: Any) -> Any:
        return value if isinstance(value, int | float | None) else guarded(printable(str(value)))

    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(encoding="utf-8")
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(safe, frame.columns))
    writer.writerows(map(safe, row.values()) for row in _rows(frame))


def _table(frame: "pd.DataFrame") -> Iterator[str]:
    yield f"{frame.attrs['run']}, {STAGE_WORDS[frame.attrs['stage']]}: {count(len(frame), 'row')}\n"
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
