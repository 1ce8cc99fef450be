"""The proposed notebook: the researcher's edited cells, between a set-up with the plan and a hand-over."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from ascientist.experiments.planning.plan_file import plan_text
from ascientist.experiments.proposing.cell_faults import in_the_experiment
from ascientist.experiments.proposing.ordinary import Ordinary
from ascientist.lab.datasets import name_of
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.proposal import CellChange, Remarks
from ascientist.text import markdown

_IMPORT = "from ascientist import lab"
_WARNING = (
    "A model proposed this notebook from {name}. **Its cells run in your own kernel, outside the sandbox, so read "
    "them first.** The last two try a few trials, and add the experiment to the study. A cell that starts with "
    "`%%scratch` stays out of the experiment. The notes below cite cells by their place in {name}."
)
_NEW_CELL: dict[str, Callable[[str], NotebookNode]] = {
    "code": v4.new_code_cell,
    "markdown": v4.new_markdown_cell,
    "raw": v4.new_raw_cell,
}


def framed(
    notebook: Ordinary, cells: Sequence[CellChange], plan: Plan, remarks: Remarks, study: str, data: Mapping[str, str]
) -> list[CellChange]:
    """All cells, with their new numbers. `study` is its path from the notebook, and `data` what to add, by name."""
    variable = _free_name("study", cells)
    set_up = ["%load_ext ascientist", "from ascientist import Study", "", f"{variable} = Study({_quoted(study)})"]
    set_up += [f"{variable}.add_data({_arguments(name, source)});" for name, source in data.items()]
    opening = ["\n".join(set_up), f"%%plan\n{plan_text(plan).rstrip()}"]
    code = [cell.after for cell in cells if in_the_experiment(cell)]
    first_use = next((source for source in code if re.search(r"\blab\b", source)), "")
    if first_use and _IMPORT not in first_use.split("\n"):
        opening.append(_IMPORT)
    whole = [
        CellChange(action="added", kind="markdown", after=_introduction(notebook, remarks)),
        *(CellChange(action="added", after=source) for source in opening),
        *(cell.model_copy() for cell in cells),
        CellChange(action="added", after=f"{variable}.try_out()"),
        CellChange(action="added", after=f"{variable}.add_experiment()"),
    ]
    for number, cell in enumerate((cell for cell in whole if cell.action != "removed"), 1):
        cell.new_number = number
    return whole


def as_a_file(notebook: Ordinary, cells: Sequence[CellChange]) -> str:
    """Of the metadata only the kernel is kept: jupytext's would pair it with the researcher's own script."""
    written = v4.new_notebook(
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"} | notebook.kernel}
    )
    for cell in cells:
        if cell.action != "removed":
            written.cells.append(_NEW_CELL[cell.kind](cell.after))
            if cell.old_number in notebook.attachments:
                written.cells[-1].attachments = notebook.attachments[cell.old_number]
    return str(nbformat.writes(written)) + "\n"


def _introduction(notebook: Ordinary, remarks: Remarks) -> str:
    paragraphs = [_WARNING.format(name=markdown(notebook.path.name))]
    for heading, items in remarks.sections():
        paragraphs += [f"**{heading}**", "\n".join(f"- {markdown(item)}" for item in items)]
    return "\n\n".join(paragraphs)


def _free_name(name: str, cells: Sequence[CellChange]) -> str:
    """A notebook that uses Optuna has a `study` of its own."""
    words = {word for cell in cells if cell.kind == "code" for word in re.findall(r"\w+", cell.after)}
    while name in words:
        name = f"my_{name}"
    return name


def _arguments(name: str, source: str) -> str:
    is_its_own_name = name_of(Path(source.rpartition(":")[2]), folder=False) == name
    return _quoted(source) if is_its_own_name else f"{_quoted(source)}, name={_quoted(name)}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
