"""What a command prints when some of what it was given went in and some did not."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import typer

from ascientist.cli import output
from ascientist.records.ideas.intake import PartlyAdded
from ascientist.text import printable


@contextmanager
def partly(as_json: bool, value: Callable[[Any], dict[str, Any]]) -> Iterator[None]:
    try:
        yield
    except PartlyAdded as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        if as_json:
            added = [value(record) for record in error.added]
            output.emit(True, {"error": str(error), "added": added, "refused": error.refused}, [])
        raise typer.Exit(2) from error
