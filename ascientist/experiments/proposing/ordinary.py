"""The researcher's ordinary notebook: its cells without their outputs, and what a model is shown of them."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascientist.errors import InputError
from ascientist.experiments.notebooks import authored
from ascientist.records.plans.proposal import CellChange
from ascientist.records.runs.versions import Cell
from ascientist.text import fenced, read_text

MAX_CELLS, MAX_CHARACTERS = 400, 120_000
_PICTURE = re.compile(r"data:[\w.+-]+/[\w.+-]+;base64,[\w+/=]+")


@dataclass
class Ordinary:
    path: Path
    cells: list[CellChange]  # each is kept, so far
    kernel: dict[str, Any]
    attachments: dict[int, Any]  # the pictures of Markdown cells, by the cell's number

    def code(self) -> list[Cell]:
        return [Cell(source=cell.before) for cell in self.cells if cell.kind == "code"]

    def for_a_model(self) -> str:
        return "\n\n".join(
            f"## Cell {cell.old_number}\n\n"
            + fenced(_PICTURE.sub("data:...", cell.before), "python" if cell.kind == "code" else "markdown")
            for cell in self.cells
            if cell.kind != "raw" and cell.before.strip()
        )


def read_ordinary(path: Path) -> Ordinary:
    """Raises InputError for a notebook of which no proposal can be made."""
    import jupytext

    if not path.is_file():
        raise InputError(f"There is no notebook at {path}. Give the path of its file.")
    if path.suffix.lower() not in authored.NOTEBOOK_ENDINGS:
        raise InputError(f"{path} is no notebook. Give a .ipynb file, or a script or Markdown that jupytext reads.")
    read = authored.read_notebook(path)
    if authored.plans_in(read):
        raise InputError(f"{path} has a %%plan cell already. Add it with `ascientist experiment add {path.name}`.")
    if not any(cell.kind == "code" and cell.source.strip() for cell in read):
        raise InputError(f"{path} has no code. If you have just written some, save the notebook first.")
    # Read again for what an experiment has no use for, and the researcher's copy must keep.
    whole = jupytext.reads(read_text(path, authored.MAX_NOTEBOOK_MB), fmt=authored.jupytext_format(path))
    sources = (cell.source for cell in read)
    notebook = Ordinary(path, [], dict(whole.metadata.get("kernelspec", {})), {})
    for number, node in enumerate(whole.cells, 1):
        kind: Any = node.cell_type if node.cell_type in ("code", "markdown") else "raw"
        source = node.source if kind == "raw" else next(sources)
        notebook.cells.append(CellChange(action="kept", old_number=number, kind=kind, before=source, after=source))
        if kind == "markdown" and node.get("attachments"):
            notebook.attachments[number] = node.attachments
    if len(notebook.cells) > MAX_CELLS or len(notebook.for_a_model()) > MAX_CHARACTERS:
        raise InputError(
            f"{path} is over the limit of {MAX_CELLS} cells or {MAX_CHARACTERS:,} characters of code and Markdown. "
            "Copy the cells of one comparison into a notebook of their own, and move pasted data into files."
        )
    return notebook
