"""The `ascientist` command."""

import gc
import json
import shlex
import signal
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from itertools import pairwise
from typing import NoReturn

import typer

from ascientist import grammar
from ascientist.api import Study
from ascientist.cli.app import app
from ascientist.errors import AscientistError, AwaitsApproval, InputError, code_of, explain
from ascientist.text import printable

# Each adds its commands to `app`. --help lists those that `command_list.GROUPS` names.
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
    "exploring",
    "findings",
    "trials",
    "challenges",
    "manuscripts",
    "methods",
    "bundles",
    "agents",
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
        with _shown_in_the_workbench(arguments):
            status = app(arguments or ["--help"], prog_name="ascientist", standalone_mode=False)
        sys.exit(status)
    except typer.TyperException as error:
        message, code, status = f"{error.format_message()} See --help.", InputError.code, 2
    except (AscientistError, OSError) as error:
        message, code, status = explain(error), code_of(error), 2 if isinstance(error, InputError) else 1
    label = "Waiting" if code == AwaitsApproval.code else "Error"
    print(f"{label}: {printable(message)}", file=sys.stderr)
    if "--json" in arguments:
        print(json.dumps({"error": message, **({"code": code} if Study._acting_agent() else {})}))
    sys.exit(status)


def _shown_in_the_workbench(arguments: list[str]) -> AbstractContextManager[None]:
    """Records a coding agent's command in the study that it names. A server records each call instead."""
    if not Study._acting_agent() or arguments[:1] == ["mcp"]:
        return nullcontext()
    words = [part for each in arguments for part in (each.split("=", 1) if each.startswith("--study=") else [each])]
    folder = next((after for word, after in pairwise(words) if word == "--study"), ".")
    return Study(folder)._doing(shlex.join(["ascientist", *arguments]))
