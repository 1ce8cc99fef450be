"""The `ascientist` command."""

import gc
import json
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import typer

from ascientist import grammar
from ascientist.cli.app import app
from ascientist.errors import AscientistError, InputError, explain
from ascientist.text import printable

# Each adds its commands to `app`, and --help lists them in this order.
for _part in (
    "start",
    "papers",
    "ideas",
    "curation",
    "codeblocks",
    "experiments",
    "runs",
    "operations",
    "batches",
    "searches",
    "findings",
    "trials",
    "challenges",
    "manuscripts",
    "methods",
    "bundles",
):
    import_module(f"{__name__}.{_part}")


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exits with 0 when the work was done, 1 when it failed, and 2 for bad input."""
    if arguments is None:  # the process is the command's own, and what it has imported stays to its end
        gc.freeze()
        grammar.defer()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a container is cleaned up then too
    try:
        sys.exit(app(arguments or ["--help"], prog_name="ascientist", standalone_mode=False))
    except typer.TyperException as error:
        message, status = f"{error.format_message()} See --help.", 2
    except (AscientistError, OSError) as error:
        message, status = explain(error), 2 if isinstance(error, InputError) else 1
    print(f"Error: {printable(message)}", file=sys.stderr)
    if "--json" in arguments:
        print(json.dumps({"error": message}))
    sys.exit(status)
