"""The commands, as the command line's own library sees them."""

from functools import cache

import typer

from ascientist.cli import app
from scripts import reference


@cache
def commands():
    """Each by its words, such as "ideas add"."""
    return dict(reference.commands(typer.main.get_command(app).commands))
