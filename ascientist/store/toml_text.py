"""Reading and editing a user's TOML, and finding the lines that tomllib does not give."""

import tomllib
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ascientist.errors import InputError
from ascientist.records.base import Location


def parse(text: str, path: Path) -> dict[str, Any]:
    """Reads the text's values. Raises InputError with the line of a fault."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        said = str(error).replace("at end of document", f"at line {len(text.rstrip().splitlines())}, where it ends")
        raise InputError(f"{path} is not valid TOML: {said}. Correct that line.") from error
    except (RecursionError, ValueError) as error:
        what = "is nested too deeply. Make it flatter" if isinstance(error, RecursionError) else "has too many digits"
        raise InputError(f"{path} line {_first_line(text, lambda values: False)}: this value {what}.") from error


def with_value(text: str, table: str, key: str, value: str | dict[str, str]) -> str:
    """Sets one key of a table, and keeps the comments and the layout."""
    import tomlkit

    document = tomlkit.parse(text)
    values = document.setdefault(table, tomlkit.table())
    if isinstance(value, str):
        values[key] = value
    else:
        values.setdefault(key, tomlkit.inline_table())
        values[key].update(value)
    return tomlkit.dumps(document)


def line_of(text: str, where: Location) -> int:
    """Finds the line that sets the deepest part of `where` that the text has."""
    parts = _parts_in(tomllib.loads(text), where)
    return _first_line(text, lambda values: _parts_in(values, where) == parts)


def _first_line(text: str, holds: Callable[[dict[str, Any]], bool]) -> int:
    """Finds the first statement after which `holds` is true of the values, or which is too much for tomllib."""
    lines = text.split("\n")

    def reached(line: int) -> bool:
        try:
            for end in range(line, len(lines) + 1):
                with suppress(tomllib.TOMLDecodeError):  # a value that goes on in the next line
                    return holds(tomllib.loads("\n".join(lines[:end]) + "\n"))
        except (RecursionError, ValueError):
            pass
        return True

    return bisect_left(range(len(lines)), True, lo=1, key=reached)


def _parts_in(values: Any, where: Location) -> int:
    for count, part in enumerate(where):
        if not isinstance(values, dict) or part not in values:
            return count
        values = values[part]
    return len(where)
