"""Reads the CSV file that a command wrote at {predictions}, and refuses one whose lines may belong to other rows.

Rows are never reordered. A wrong order can be seen only by an index, or by a column of {test} that comes back.
"""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd

from ascientist.lab.arms import ExperimentError

_FILE = "The file at {predictions}"
_INDEX_NAMES = ("", "index", "level_0", "unnamed: 0", "id", "row")
_GAPS = ("", "na", "n/a", "<na>", "none", "null")
_WHOLE_NUMBER = re.compile(r"[-+]?\d+")


def read_predictions(path: Path, test: pd.DataFrame, target: str, classes: Sequence[Any]) -> Any:
    """A CSV file with a line for each test row, and a header or none: one column, or one for each class."""
    if not path.is_file():
        raise ExperimentError("The command wrote no file at {predictions}. Write a line there for each row of {test}.")
    try:
        lines = pd.read_csv(path, header=None, dtype=str, keep_default_na=False, encoding="utf-8-sig")
    except ValueError as error:
        raise ExperimentError(f"{_FILE} is no CSV table: {error}") from None
    if len(lines) not in (len(test), len(test) + 1):
        raise ExperimentError(
            f"{_FILE} has {len(lines):,} lines for the {len(test):,} rows of {{test}}. Write one for each."
        )
    if (has_text := (lines != "").any()).any():
        lines = lines.loc[:, has_text]  # a comma at the end of each line makes no column
    by_text = {str(label): label for label in classes}
    table = lines
    if _has_header(lines, len(test), target, by_text):
        names = [name if name in by_text else name.strip() for name in lines.iloc[0]]
        table = _predicted_columns(lines.iloc[1:].set_axis(names, axis=1).reset_index(drop=True), test, target, by_text)
    if table.shape[1] == 1 and table.iloc[:, 0].isin(by_text).all():
        return [by_text[text] for text in table.iloc[:, 0]]
    with suppress(ValueError):  # else the harness says which value is no class or number
        table = table.astype(float)
    if table.shape[1] > 1 and set(table.columns) <= by_text.keys():
        return table.rename(columns=by_text)
    _check_order_of_classes([name for name in table.columns if isinstance(name, str)], list(by_text))
    return table.to_numpy()


def _has_header(lines: pd.DataFrame, rows: int, target: str, by_text: dict[str, Any]) -> bool:
    """What the first line is, by its content. The number of lines must then agree."""
    first, rest = lines.iloc[0].tolist(), lines.iloc[1:]
    if (rest == first).all(axis=None):
        return len(lines) > rows  # either reading gives every row the same
    is_header = _is_header(first, set(rest.to_numpy().ravel()), target, by_text)
    if is_header is None:  # as a 0 above labels of 0 and 1, where only a second fault could mislead the count
        return len(lines) > rows
    if len(lines) - is_header == rows:
        return is_header
    shown = f"{','.join(first)!r:.60}"
    fix = 'Start the file with the header "prediction" (in pandas: header=["prediction"])'
    if len(first) > 1:
        fix = "Start the file with a header that no row could be, such as that of pandas' to_csv with index=True"
    if is_header:
        raise ExperimentError(
            f"{_FILE} has {rows - 1:,} predictions for the {rows:,} rows of {{test}}, since its first line, {shown}, "
            f"reads as a header. Write one for each row. Is that line a prediction? {fix}."
        )
    raise ExperimentError(
        f"{_FILE} has {len(lines):,} predictions for the {rows:,} rows of {{test}}, since its first line, {shown}, "
        f"reads as a prediction. Write one for each row. Is that line a header? {fix}."
    )


def _is_header(first: list[str], below: set[str], target: str, by_text: dict[str, Any]) -> bool | None:
    """Whether the first line names the columns, or None where it could as well be a prediction."""
    if len(first) > 1 and first[0] == "" and any(first):
        return True  # above pandas' index
    words = [cell for cell in first if cell not in by_text and _number(cell) is None]
    if words:
        return any(word.strip().lower() not in _GAPS and word not in below for word in words)
    if len(first) > 1:
        positions = [str(place) for place in range(len(first))]
        names_classes = len(set(first)) == len(first) and set(first) <= by_text.keys()
        if not _are_probabilities(first):
            labels = {_comparable(text) for text in by_text}
            return first == positions or {_comparable(cell) for cell in first} <= labels
        return _is_header_by_notation(first, below) if names_classes or first == positions else False
    (cell,) = first
    usual_name = cell in ("0", "prediction", target)  # pandas calls a column with no name 0
    if by_text and below <= by_text.keys():
        if usual_name:
            return None if cell in by_text else True
        return False
    if _number(cell) is None:  # a class, which names the column if its probabilities are below
        return all(_number(text) is not None for text in below)
    if usual_name or (len(by_text) == 2 and (cell == "1" or cell in by_text)):
        return _is_header_by_notation(first, below)
    return False


def _is_header_by_notation(first: list[str], below: set[str]) -> bool | None:
    """For numbers that could name the columns. Under its header 0, pandas writes a float as 0.0 and never as 0."""
    whole = {bool(_WHOLE_NUMBER.fullmatch(text.strip())) for text in below}
    if len(whole) > 1:
        return False
    if whole == {False} and all(_WHOLE_NUMBER.fullmatch(cell) for cell in first):
        return True
    return None


def _are_probabilities(cells: list[str]) -> bool:
    numbers = [number for cell in cells if (number := _number(cell)) is not None]
    return len(numbers) == len(cells) and min(numbers) >= 0 and math.isclose(sum(numbers), 1, abs_tol=1e-3)


def _predicted_columns(table: pd.DataFrame, test: pd.DataFrame, target: str, by_text: dict[str, Any]) -> pd.DataFrame:
    """The columns that hold predictions. The others must not show that the rows were moved."""
    names = list(table.columns)
    if named := [name for name in ("prediction", target) if name in names and name not in by_text]:
        kept = [name == named[0] for name in names]
    else:
        kept = [name in by_text or name.lower() not in _INDEX_NAMES for name in names]
    if not any(kept):
        raise ExperimentError(f'{_FILE} has an index alone, {names[0]!r}. Add a column named "prediction".')
    for place, name in enumerate(names):
        if not kept[place]:
            _check_order_of_rows(name, table.iloc[:, place].tolist(), test)
    return table.loc[:, kept]


def _check_order_of_rows(name: str, cells: list[str], test: pd.DataFrame) -> None:
    """A column that is out of order is never honoured: it may have come from other rows than the predictions did."""
    is_index = name not in test.columns
    if is_index and name.lower() not in _INDEX_NAMES:
        return
    if is_index and any(cells == [str(start + place) for place in range(len(cells))] for start in (0, 1)):
        return
    written = [_comparable(cell) for cell in cells]
    moved = None
    for column in test.columns if is_index else [name]:
        given = [_comparable(text) for text in test[column].astype(str).where(test[column].notna(), "")]
        if written == given:
            return
        if sorted(written) == sorted(given):
            moved = next(place for place in range(len(given)) if written[place] != given[place])
            evidence = f"has {cells[moved]!r:.40} in row {moved + 1:,}, where {{test}} has {given[moved]!r:.40}"
    if moved is None and is_index:
        numbers = [_number(cell) for cell in cells]
        keys: list[Any] = cells if None in numbers else list(numbers)
        moved = next((place for place, (one, other) in enumerate(pairwise(keys), 1) if not one < other), None)
        if moved is not None:
            evidence = f"has {cells[moved]!r:.40} after {cells[moved - 1]!r:.40}, in row {moved + 1:,}"
    if moved is not None:
        subject = f'column "{name}"' if name else "index"
        raise ExperimentError(
            f"{_FILE} is not in the order of {{test}}: its {subject} {evidence}. Write the rows in that order (in "
            f"pandas: sort_index() before to_csv). If they are in that order, leave the {subject} out."
        )


def _check_order_of_classes(names: list[str], classes: list[str]) -> None:
    """Columns that are not named exactly as the classes are read by their place, so no name may say otherwise."""
    if len(names) == 1 and len(classes) == 2 and names[0] == classes[0] and _number(names[0]) is None:
        raise ExperimentError(
            f"{_FILE} has one column, {names[0]!r:.40}, but a single probability is that of {classes[1]!r:.40}. "
            "Write that one, or a column for each class under its name."
        )
    if len(names) != len(classes) or len(names) < 2:
        return
    meant = [_class_in(name, classes) for name in names]
    if set(meant) == set(classes) and meant != classes:
        raise ExperimentError(
            f"{_FILE} has the columns {', '.join(names):.100}, which seem to be the classes in another order. "
            f"Name each exactly as its class: {', '.join(classes):.100}."
        )


def _class_in(name: str, classes: list[str]) -> str | None:
    """The class that a name such as p_cat, Cat or 1.0 speaks of."""
    same = [text for text in classes if _comparable(text) == _comparable(name)]
    within = [text for text in classes if re.search(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])", name, re.IGNORECASE)]
    return max(same or within, key=len, default=None)


def _comparable(text: str) -> str:
    """The same for a value that was read and written again, as 3 and 3.0."""
    number = _number(text)
    if number is None or _WHOLE_NUMBER.fullmatch(text):
        return text.strip()
    return str(int(number)) if number.is_integer() else f"{number:.12g}"


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
