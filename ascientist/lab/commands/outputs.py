"""Reads a command's metrics and predictions from what it printed and wrote."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ascientist.lab.arms import ExperimentError


def last_object(output: str) -> dict[str, Any] | None:
    """The last line that is a JSON object."""
    for line in reversed(output.splitlines()):
        if line.lstrip().startswith("{") and (found := _object(line)) is not None:
            return found
    return None


def object_in_file(path: Path) -> dict[str, Any] | None:
    """The file as one JSON object, or else its last line that is one."""
    text = path.read_text("utf-8-sig", errors="replace")
    return _object(text) or last_object(text)


def printed_in_notebooks(folder: Path) -> str:
    """What the cells of the notebooks that a command executed have printed. The repository's own have no outputs."""
    printed = []
    for path in sorted(folder.rglob("*.ipynb"), key=lambda path: path.lstat().st_mtime_ns):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            outputs = [output for cell in json.loads(path.read_bytes())["cells"] for output in cell.get("outputs", [])]
            printed += ["".join(output["text"]) for output in outputs if output.get("name") == "stdout"]
    return "".join(printed)


def flattened(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A value inside another object is named as in test.accuracy."""
    for name, value in values.items():
        yield prefix + name, value
        if isinstance(value, dict) and prefix.count(".") < 5:
            yield from flattened(value, f"{prefix}{name}.")


def read_predictions(path: Path, rows: int, target: str, classes: Sequence[Any]) -> Any:
    """A CSV file with a line for each test row, and a header or none: one column, or one for each class."""
    import pandas as pd

    if not path.is_file():
        raise ExperimentError("The command wrote no file at {predictions}. Write a line there for each row of {test}.")
    try:
        table = pd.read_csv(path, header=None, dtype=str, keep_default_na=False, encoding="utf-8-sig")
    except ValueError as error:
        raise ExperimentError(f"The file at {{predictions}} is no CSV table: {error}") from None
    if len(table) not in (rows, rows + 1):
        raise ExperimentError(
            f"The file at {{predictions}} has {len(table):,} lines for the {rows:,} rows of {{test}}. "
            "Write one for each."
        )
    by_text = {str(label): label for label in classes}
    if len(table) > rows:
        table = table.iloc[1:].set_axis(table.iloc[0], axis=1).reset_index(drop=True)
        named = [name for name in ("prediction", target) if name in table.columns]
        table = table[named[:1]] if named else table.drop(columns="", errors="ignore")  # which is pandas' index
    if table.shape[1] == 1 and table.iloc[:, 0].isin(by_text).all():
        return [by_text[text] for text in table.iloc[:, 0]]
    with suppress(ValueError):  # else the harness says which value is no class or number
        table = table.astype(float)
    if table.shape[1] > 1 and set(table.columns) <= by_text.keys():
        return table.rename(columns=by_text)
    return table.to_numpy()


def _object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
