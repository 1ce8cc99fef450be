"""What the generated notebooks of every release are made of."""

from collections.abc import Sequence

import nbformat
from nbformat import NotebookNode, v4

OWN_PREFIX = "experiment-"
UNCOMPARED_TAG = "nbval-ignore-output"
TRIALS_SOURCE = "from ascientist import lab\n\nresults = lab.run_trials()"


def code_cell(id: str, source: str, tags: Sequence[str] = ()) -> NotebookNode:
    cell: NotebookNode = v4.new_code_cell(source, id=id, metadata={"tags": list(tags)} if tags else {})
    return cell


def prose_cell(id: str, *paragraphs: str) -> NotebookNode:
    cell: NotebookNode = v4.new_markdown_cell("\n\n".join(filter(None, paragraphs)), id=id)
    return cell


def numbered(number: int, words: str) -> str:
    """The line above a code cell. It keeps the cell's number in sight where a kernel has counted on."""
    return f"**Cell {number}.** {words}"


def set_up_source(plan: str, arguments: str = "stage, seed, trials") -> str:
    return f"from ascientist import lab\n\nplan = {plan}\nlab.begin(plan, {arguments})"


def notebook_bytes(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode(errors="replace")
