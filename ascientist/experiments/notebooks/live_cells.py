"""The cells of the notebook that this kernel runs: each as it last ran, so that nobody need save the file first.

A front end that does not name its cells, such as papermill or a terminal, gives every execution in order.
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

from ascientist.errors import InputError
from ascientist.records.runs.versions import Cell
from ascientist.text import one_line


@dataclass
class _Ran:
    source: str
    failed: bool = False
    has_id: bool = True  # JupyterLab and VS Code say which cell it is; papermill and a terminal do not


class LiveCells:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self._ran: dict[str, _Ran] = {}  # in the order of their first execution
        self._running = ""
        history = shell.history_manager
        for count, source in enumerate(history.input_hist_raw):
            if count not in getattr(history, "exceptions", {}):
                self._ran[f"earlier {count}"] = _Ran(source, has_id=False)

    def before_cell(self, info: Any) -> None:
        metadata = getattr(self.shell, "parent_header", {}).get("metadata", {})
        for id in metadata.get("deletedCells", []):
            self._ran.pop(id, None)
        self._running = ""
        if not info.store_history:  # a front end's own request
            return
        self._running = info.cell_id or f"later {self.shell.execution_count} {len(self._ran)}"
        source = info.raw_cell.strip()
        self._ran = {id: ran for id, ran in self._ran.items() if ran.has_id or ran.source.strip() != source}
        self._ran[self._running] = _Ran(info.raw_cell, has_id=bool(info.cell_id))

    def after_cell(self, result: Any) -> None:
        if self._running in self._ran and not result.success:
            self._ran[self._running].failed = True

    def cells(self) -> tuple[list[Cell], bool]:
        """With the Markdown and in the order of the saved file, where that has them. True if it has all of them."""
        ran = self._with_one_plan()
        saved = _saved_cells()
        if not any(cell.get("id") in ran for cell in saved):
            saved = []
        for cell in saved:  # those that ran before the extension was loaded are known by their text
            earlier = [id for id, each in ran.items() if not each.has_id and each.source.strip() == cell.source.strip()]
            if earlier and cell.get("id") not in ran:
                cell["id"] = earlier[0]
        order = [cell.get("id", "") for cell in saved]
        unsaved = [id for id in ran if id not in order and ran[id].source.strip()]
        for id in unsaved:
            before = [other for other in list(ran)[: list(ran).index(id)] if other in order]
            order.insert(max(map(order.index, before), default=-1) + 1, id)
        prose = {cell.get("id"): cell.source for cell in saved if cell.cell_type == "markdown"}
        scratch = {cell.get("id") for cell in saved if "scratch" in cell.metadata.get("tags", [])}
        cells = []
        for id in order:
            if id in prose:
                cells.append(Cell(source=prose[id], kind="markdown"))
            elif id in ran and id not in scratch and _counts(ran[id]):
                cells.append(Cell(source=ran[id].source))
        return cells, bool(saved) and not unsaved

    def _with_one_plan(self) -> dict[str, _Ran]:
        """The plan that ran last stands in the place of any before it."""
        plans = [id for id, ran in self._ran.items() if ran.source.lstrip().startswith("%%plan")]
        return {id: ran for id, ran in self._ran.items() if id not in plans[:-1]}


def _counts(ran: _Ran) -> bool:
    """A cell that failed is left out. Where it was to define a condition, the kernel may still hold an earlier one."""
    if ran.failed and ran.has_id and "@lab." in ran.source:
        first = one_line(ran.source.strip().split("\n")[0])[:60]
        raise InputError(f"The cell that starts with `{first}` failed when it last ran. Mend it, and run it again.")
    return not ran.failed


def _saved_cells() -> list[Any]:
    name = os.environ.get("JPY_SESSION_NAME", "")
    for path in (Path(name), Path(Path(name).name)) if name.endswith(".ipynb") else ():
        with suppress(OSError, ValueError, nbformat.ValidationError):
            return list(nbformat.read(path, as_version=4).cells)
    return []


_watched: LiveCells | None = None


def watch(shell: Any) -> None:
    global _watched
    if _watched is None:
        _watched = LiveCells(shell)
        shell.events.register("pre_run_cell", _watched.before_cell)
        shell.events.register("post_run_cell", _watched.after_cell)


def all_that_ran() -> list[str]:
    """With the cells that have been changed or deleted since."""
    return list(_watched.shell.history_manager.input_hist_raw) if _watched else []


def kernel_shell() -> Any:
    assert _watched
    return _watched.shell


def are_watched() -> bool:
    return _watched is not None


def current() -> tuple[list[Cell], bool]:
    if _watched is None:
        raise InputError(
            "This works on the cells of a notebook. Run `%load_ext ascientist` at its top, write the plan in a "
            "%%plan cell, and run the cells again. For files, give the experiment's path."
        )
    return _watched.cells()
