"""Checks what a caller declares about a table."""

from typing import Any

from pydantic import TypeAdapter, ValidationError

from ascientist.errors import InputError
from ascientist.lab.tables.options import Options
from ascientist.records.base import faults
from ascientist.text import one_line


def declared(**values: Any) -> Options:
    """Raises InputError for a value that cannot be meant. One value may stand for a list of one."""
    for name in ("skip", "gaps", "text"):
        if isinstance(values.get(name), str | int):
            values[name] = [values[name]]
    try:
        return TypeAdapter(Options).validate_python(values).checked()
    except ValidationError as error:
        raise InputError(" ".join(sentence for _, sentence in faults(error))) from error
    except ValueError as error:
        raise InputError(one_line(str(error))) from error
