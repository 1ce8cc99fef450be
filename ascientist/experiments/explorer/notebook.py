"""The notebook of an exploration. It runs the same in a sandbox and in the researcher's own kernel."""

from collections.abc import Sequence

import nbformat
import pandas as pd
from nbformat import NotebookNode, v4
from pydantic import Field

from ascientist.errors import AscientistError
from ascientist.experiments.exploring.execution import (
    KERNEL,
    execute_without_models,
    raised_by,
    returned_cells,
    why_stopped,
)
from ascientist.experiments.exploring.outputs import brief_outputs, notebook_outputs
from ascientist.lab.kinds.rows import as_numbers
from ascientist.lab.protocol import NOTEBOOK_FILE
from ascientist.records.base import Record
from ascientist.records.exploring.exploration import OPEN_ROWS_FILE, TableExploration
from ascientist.sandbox import conversation
from ascientist.sandbox.base import Sandbox
from ascientist.text import markdown, shorten

PACKAGES = ("matplotlib", "statsmodels")
_MOST_SHOWN = 5000  # characters of one cell's outputs, for the model
_IN_A_SANDBOX = "from ascientist.lab.exploring import show_in_brief\n\nshow_in_brief(get_ipython())\ndel show_in_brief"
_GAPS = """\
columns = pd.DataFrame({"type": rows.dtypes.astype(str), "gaps": rows.isna().sum(), "different": rows.nunique()})
columns.join(rows.describe().T.filter(["mean", "std", "min", "50%", "max"]))"""
_DISTRIBUTIONS = """\
names = rows.select_dtypes("number").columns[:16]
lines = max(1, (len(names) + 3) // 4)
figure, axes = plt.subplots(lines, 4, figsize=(11, 2.2 * lines), layout="constrained")
for axis, name in zip(axes.flat, names):
    axis.hist(rows[name][np.isfinite(rows[name])], bins=30)
    axis.set_title(name.replace("$", r"\\$"), fontsize=9)
for axis in axes.flat[len(names) :]:
    axis.remove()
plt.show()"""
_WARNING = (
    "**Nothing here is a finding.** Whoever looks at enough patterns will see some by chance. A hypothesis counts "
    "only once it has held in the sealed rows, which this notebook does not have.\n\n"
    "You can go on with cells of your own. What you run here runs in your own kernel, with no sandbox, so read a "
    "model's cell before you run it."
)


class ExplorerCell(Record):
    about: str
    code: str
    shown: str = Field(default="", description="its outputs as the model is told them")
    stopped: bool = Field(default=False, description="it ended the notebook, and so is not run again")


def opening(exploration: TableExploration, rows: pd.DataFrame) -> list[NotebookNode]:
    """The cells that read the open rows, and show their gaps and distributions."""
    question = f"**The question:** {markdown(exploration.question)}" if exploration.question else ""
    notes = markdown(" ".join([exploration.division(), *exploration.notices]))
    heading = "\n\n".join(filter(None, [f"# Exploring {markdown(exploration.table)}", question, notes, _WARNING]))
    text = {name: "str" for name in rows.columns if as_numbers(rows[name]) is None}
    setup = (
        "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd\n"
        "import statsmodels.formula.api as smf\n\n"
        f'text = {text!r}\nrows = pd.read_csv("{OPEN_ROWS_FILE}", dtype=text, keep_default_na=False, na_values=[""])\n'
        "rows.head()"
    )
    return [
        v4.new_markdown_cell(heading, id="heading"),
        v4.new_code_cell(setup, id="setup"),
        v4.new_markdown_cell("## Columns and gaps", id="about-gaps"),
        _code_cell(_GAPS, "gaps"),
        v4.new_markdown_cell("## Distributions\n\nOf the first 16 columns of numbers.", id="about-distributions"),
        _code_cell(_DISTRIBUTIONS, "distributions"),
    ]


def as_notebook(cells: Sequence[NotebookNode]) -> NotebookNode:
    notebook: NotebookNode = v4.new_notebook(cells=list(cells), metadata=KERNEL)
    return notebook


def execute(
    sandbox: Sandbox, first: Sequence[NotebookNode], cells: Sequence[ExplorerCell], rows: str, seconds: float
) -> NotebookNode:
    """Runs the whole notebook, and notes in each of `cells` what it showed. `rows` is the text of the open rows' file.

    A cell that raises an error stays, and the rest go on. The first that ends the kernel is marked as stopped.
    """
    sent = [*first]
    for number, cell in enumerate(cells, 1):
        if not cell.stopped:
            sent.append(v4.new_markdown_cell(f"## {markdown(cell.about)}", id=f"about-{number}"))
            sent.append(_code_cell(cell.code, f"cell-{number}"))
    files = {
        NOTEBOOK_FILE: nbformat.writes(as_notebook([v4.new_code_cell(_IN_A_SANDBOX), *sent])),
        OPEN_ROWS_FILE: rows,
    }
    outcome = execute_without_models(sandbox, files, seconds)
    returned = returned_cells(outcome)
    if outcome.ending != "finished" or outcome.failure:
        _stop_the_new_cells(cells, outcome, seconds)
        return execute(sandbox, first, cells, rows, seconds)
    if "setup" not in returned or raised_by(returned["setup"]):
        raised = raised_by(returned["setup"]) if "setup" in returned else None
        cause = raised.sentence() if raised else "it gave no notebook back"
        raise AscientistError(f"The sandbox could not load the open rows ({cause}). Run `ascientist doctor`.")
    for number, cell in enumerate(cells, 1):
        if not cell.shown:  # an earlier cell keeps its words, so that a resumed request is the same
            cell.shown = _in_words(returned.get(f"cell-{number}"))
    code_cells = [each for each in sent if each.cell_type == "code"]
    for number, each in enumerate(code_cells, 1):
        each.execution_count = number
        each.outputs = notebook_outputs(returned[each.id].outputs) if each.id in returned else []
        for output in each.outputs:
            if "execution_count" in output:
                output.execution_count = number
    return as_notebook(sent)


def _code_cell(source: str, id: str) -> NotebookNode:
    cell: NotebookNode = v4.new_code_cell(source, id=id, metadata={"tags": ["raises-exception"]})
    return cell


def _stop_the_new_cells(cells: Sequence[ExplorerCell], outcome: conversation.SandboxOutput, seconds: float) -> None:
    """Raises AscientistError where no new cell can be at fault."""
    cause = why_stopped(outcome, seconds)
    new = [cell for cell in cells if not cell.shown]
    if not (new and cause):
        reason = cause or outcome.last_message()
        raise AscientistError(f"The notebook did not run to its end. {reason} Run `ascientist doctor`.")
    for cell in new:
        cell.stopped = True
        cell.shown = f"The notebook ended in one of this round's cells, so all of them were taken out. {cause}"


def _in_words(cell: NotebookNode | None) -> str:
    if cell is None:
        return "It was not run."
    lines = []
    for output in brief_outputs(cell.outputs):
        lines += ["(a figure, which the researcher can see)"] if output.kind == "png" else output.lines()
    if raised := raised_by(cell):
        lines.append(f"It raised {raised.sentence()}")
    return shorten("\n".join(lines), _MOST_SHOWN).replace("</output>", "") or "It showed nothing."
