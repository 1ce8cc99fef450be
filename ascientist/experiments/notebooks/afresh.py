"""Runs an experiment's cells from the top in the researcher's kernel, and leaves the kernel's variables alone."""

import builtins
import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from IPython.utils.capture import capture_output

from ascientist.records.runs.versions import Cell

_PLAIN = (bool, int, float, str, type(None))
_MOST_PARTS = 100


def run_from_the_top(shell: Any, cells: Sequence[Cell], modules: Collection[Path]) -> dict[str, Any]:
    """Returns the cells' variables. `modules` are imported anew, as a sandbox would import them."""
    for name, module in list(sys.modules.items()):
        if name.startswith("codeblocks.") or Path(getattr(module, "__dict__", {}).get("__file__") or "") in modules:
            package, _, inner = name.rpartition(".")
            vars(sys.modules.get(package, module)).pop(inner, None)
            del sys.modules[name]
    own = shell.user_ns
    fresh = {"__name__": "__main__", "__builtins__": builtins, "__file__": own.get("__file__")}
    history = [source.strip() for source in shell.history_manager.input_hist_raw]
    shell.user_ns = fresh  # for magics such as %%time
    try:
        with capture_output():  # they have shown it before
            for cell in cells:
                if cell.kind == "code":
                    # A traceback then names the cell by the number that the notebook shows.
                    counts = [count for count, source in enumerate(history) if cell.source in source]
                    python = shell.transform_cell(cell.source)
                    name = shell.compile.cache(python, counts[-1] if counts else 0, raw_code=cell.source)
                    exec(compile(python, name, "exec"), fresh)
    finally:
        shell.user_ns = own
    return fresh


def differences(fresh: dict[str, Any], own: dict[str, Any]) -> Iterator[str]:
    """A sentence for each plain value that the kernel has otherwise, as after cells were run out of order."""
    for name, value in fresh.items():
        if name[0] != "_" and name in own and _is_plain(value) and _is_plain(own[name]) and value != own[name]:
            yield (
                f"`{name}` is {own[name]!r:.60} in your kernel, but {value!r:.60} when the experiment's cells run "
                "from the top. The experiment has the latter."
            )


def _is_plain(value: object, depth: int = 3) -> bool:
    if isinstance(value, dict | list | tuple) and depth and len(value) <= _MOST_PARTS:
        return all(_is_plain(part, depth - 1) for part in (value.values() if isinstance(value, dict) else value))
    return isinstance(value, _PLAIN) and value == value  # which a gap is not
