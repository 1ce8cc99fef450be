"""Reads a command's metrics from what it printed and wrote."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ascientist.lab.arms import ExperimentError

_START_OF_AN_OBJECT = re.compile(r'\{\s*"')


def last_object(output: str, keys: Sequence[str], where: str = "The command's output") -> dict[str, Any] | None:
    """The last line that is a JSON object.

    Raises ExperimentError if a later object, which is no line of its own, has another value for one of the keys.
    """
    end = len(output)
    for line in reversed(output.splitlines(keepends=True)):
        if line.lstrip().startswith("{") and (found := _object(line.strip())) is not None:
            _check_that_it_is_final(found, _objects_after(output, end), keys, where)
            return found
        end -= len(line)
    return None


def object_in_file(path: Path, keys: Sequence[str]) -> dict[str, Any] | None:
    """The file as one JSON object, or else its last line that is one."""
    text = path.read_text("utf-8-sig", errors="replace")
    return _object(text) or last_object(text, keys, path.name)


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


def _objects_after(output: str, place: int) -> Iterator[dict[str, Any]]:
    """The JSON objects that end after this place, however they are laid out."""
    may_be_inside_one = output[place:].lstrip().startswith((",", "]", "}"))
    position, decoder = 0 if may_be_inside_one else place, json.JSONDecoder()
    while start := _START_OF_AN_OBJECT.search(output, position):
        try:
            value, position = decoder.raw_decode(output, start.start())
        except (ValueError, RecursionError):
            position = start.end()
            continue
        if position > place:
            yield value


def _check_that_it_is_final(
    found: dict[str, Any], later: Iterable[dict[str, Any]], keys: Sequence[str], where: str
) -> None:
    taken = dict(flattened(found))
    latest = {name: value for each in later for name, value in flattened(each) if name in keys}
    for name, value in latest.items():
        if name not in taken or (value != taken[name] and repr(value) != repr(taken[name])):  # NaN equals nothing
            in_the_line = f"{json.dumps(taken[name]):.40}" if name in taken else "missing"
            raise ExperimentError(
                f'{where} leaves "{name}" in doubt. It is {in_the_line} in the last line that is a JSON object, and '
                f"{json.dumps(value):.40} in a later object that spans lines or shares its line with other text. "
                "Write the final metrics last, alone on one line: print(json.dumps(metrics))."
            )


def _object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
