"""The notebook of a run's answers, in which a person can go on exploring."""

from collections.abc import Sequence

from nbformat import NotebookNode, v4

from ascientist.experiments.exploring.execution import IMPORTS, KERNEL
from ascientist.records.runs.exploration import EXPLORATORY, Exploration, Output
from ascientist.records.runs.run import Run
from ascientist.text import markdown

_HOW_TO_GO_ON = (
    "Each answer was run in the sandbox, and a new one is added at the end. You can add cells of your own. "
    "What you run here runs in your own kernel, with no sandbox, so read a model's cell before you run it."
)


def opening(run: Run) -> NotebookNode:
    heading = f"# Questions on {run.id}: {markdown(run.plan.title)}\n\n**{EXPLORATORY}**\n\n{_HOW_TO_GO_ON}"
    setup = f'{IMPORTS}\n\nfrom ascientist import Study\n\nstudy = Study("../..")'
    notebook: NotebookNode = v4.new_notebook(
        cells=[v4.new_markdown_cell(heading), v4.new_code_cell(setup)], metadata=KERNEL
    )
    return notebook


def answer_cells(run: Run, exploration: Exploration, outputs: Sequence[NotebookNode] | None) -> list[NotebookNode]:
    """With no `outputs`, the cell shows those that the record has. Each answer starts from fresh rows."""
    heading = f"## {markdown(exploration.question)}\n\n*Exploratory.* {markdown(exploration.origin())}"
    if exploration.error:
        heading += f"\n\nThe cell failed: {markdown(exploration.error)}"
    shown = [_restored(output) for output in exploration.outputs] if outputs is None else list(outputs)
    for output in shown:
        if output.output_type == "execute_result":
            output.execution_count = None
    return [
        v4.new_markdown_cell(heading),
        v4.new_code_cell(f'trials = study.trials("{run.id}", stage="{exploration.stage}")'),
        v4.new_code_cell(exploration.code, outputs=shown),
    ]


def _restored(output: Output) -> NotebookNode:
    data = {"image/png": output.png} if output.png else {"text/html": output.html()}
    restored: NotebookNode = v4.new_output("display_data", {"text/plain": "\n".join(output.lines()), **data})
    return restored
