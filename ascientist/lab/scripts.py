"""Lets code that was written as a script run in a notebook's cells."""

import asyncio
import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

SCRIPT = "experiment.py"


def act_as_a_script(shell: Any) -> None:
    """The code then has a `__file__`, no arguments, and an `asyncio.run` that works."""
    shell.user_ns.setdefault("__file__", str(Path(SCRIPT).absolute()))
    sys.argv = [SCRIPT]
    if not hasattr(asyncio.run, "__wrapped__"):
        asyncio.run = _beside_the_kernels_loop(asyncio.run)
    show = functools.partial(type(shell).showtraceback, shell)
    # IPython shows an exit with no traceback, and so with no line.
    shell.showtraceback = lambda *arguments, **options: show(*arguments, **options | {"exception_only": False})


def _beside_the_kernels_loop(run: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel's own loop is running, and waits while a cell does. It is set aside for the time of the call."""

    @functools.wraps(run)
    def nested(*arguments: Any, **options: Any) -> Any:
        loop = asyncio._get_running_loop()
        asyncio._set_running_loop(None)
        try:
            return run(*arguments, **options)
        finally:
            asyncio._set_running_loop(loop)
            if loop:
                asyncio.set_event_loop(loop)

    return nested
