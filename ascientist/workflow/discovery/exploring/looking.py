"""The open rows in their notebook, and the rounds in which a model explores them."""

import shlex
from collections.abc import Sequence
from itertools import islice

import nbformat
import pandas as pd
from nbformat import NotebookNode, v4
from pydantic import Field

from ascientist.errors import NeedsAgreement, PersonsStep
from ascientist.experiments.explorer import doubts, explorer, hypothesis_file, notebook
from ascientist.experiments.explorer.explorer import Briefing
from ascientist.experiments.explorer.hypotheses import Stated, Vetting
from ascientist.experiments.explorer.notebook import ExplorerCell
from ascientist.experiments.explorer.overview import column_lines
from ascientist.records.base import Record
from ascientist.records.exploring.exploration import HYPOTHESES_FILE, NOTEBOOK_FILE, OPEN_ROWS_FILE, TableExploration
from ascientist.store import files
from ascientist.store.explorations import ExplorationFiles
from ascientist.text import markdown
from ascientist.workflow.context.active_operation import ActiveOperation
from ascientist.workflow.context.people import acting_agent
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.exploring.ideas import ideas_of
from ascientist.workflow.discovery.exploring.sealing import Table, sample_for_the_notebook

_MOST_PAPERS = 8
_MOST_DOUBTS = 20
_FOR_CELLS = 0.5  # the share of a budget after which the model must give its hypotheses


class Progress(Record):
    """What the operation notes."""

    exploration: str = ""
    cells: list[ExplorerCell] = Field(default_factory=list)
    rounds: int = 0
    ideas: list[str] | None = Field(default=None, description="those to test, once they are made")


def check_agreement(workspace: Workspace, table: Table, exploration: TableExploration, agreed: bool) -> None:
    """An agreement holds for one table and one model."""
    model = exploration.explorer
    earlier = [each for each in table.explorations(workspace) if each.shows_rows or not exploration.shows_rows]
    if any(each.explorer == model for each in earlier):
        return
    if acting_agent():
        raise PersonsStep(f"Only the researcher can agree that {model} is shown {table.name}. Use --by-hand.")
    if agreed:
        return
    values = (
        f"values from the {exploration.open_rows:,} open rows of {table.name}: summaries, and whatever its cells print"
    )
    if not exploration.shows_rows:
        values = f"the names of the categories in {table.name}"
    what = f"Exploring sends {values}, to {model}. It is sent no sealed row."
    raise NeedsAgreement(
        f"{what} If you agree, add --yes, or agreed=True in Python. To explore with no model, use --by-hand.", what
    )


def brief(workspace: Workspace, exploration: TableExploration, shown: pd.DataFrame, codebook: str = "") -> Briefing:
    """It has nothing that rests on sealed rows, and so no result of an earlier test."""
    papers = sorted(workspace.store.papers.all(), key=lambda paper: not paper.abstract)[:_MOST_PAPERS]
    earlier = [idea for idea in ideas_of(workspace.store, exploration) if not idea.replaced_by]
    return Briefing(exploration, column_lines(shown, exploration.shows_rows), codebook, papers, earlier)


def set_out_by_hand(workspace: Workspace, exploration: TableExploration, open_rows: pd.DataFrame) -> None:
    """Writes the open rows, a notebook that reads them, and a file for the hypotheses. Nothing is run."""
    folder = ExplorationFiles(workspace.store).folder(exploration.id)
    shown = sample_for_the_notebook(open_rows)
    files.write(folder / OPEN_ROWS_FILE, shown.to_csv(index=False, lineterminator="\n"))
    files.write(folder / NOTEBOOK_FILE, nbformat.writes(notebook.as_notebook(notebook.opening(exploration, shown))))
    path = workspace.store.relative(folder / HYPOTHESES_FILE)
    command = f"ascientist explore {shlex.quote(exploration.table)} --hypotheses {path}"
    files.write(folder / HYPOTHESES_FILE, hypothesis_file.TEMPLATE.format(command=command))
    for doubt in islice(doubts.on_codes(shown, list(shown.columns)), _MOST_DOUBTS):  # while that still costs no look
        workspace.progress.notice(doubt)


class Looking:
    def __init__(
        self, workspace: Workspace, operation: ActiveOperation, exploration: TableExploration, open_rows: pd.DataFrame
    ) -> None:
        self._workspace = workspace
        self._operation = operation
        self._exploration = exploration
        self._folder = ExplorationFiles(workspace.store).folder(exploration.id)
        self._shown = sample_for_the_notebook(open_rows)
        self._progress = operation.state(Progress)

    def hypotheses(self, vetting: Vetting, codebook: str) -> list[Stated]:
        workspace, exploration, progress = self._workspace, self._exploration, self._progress
        agent, briefing = workspace.agent("ideator"), brief(workspace, exploration, self._shown, codebook)
        if not exploration.shows_rows:
            agent.tell(f"{exploration.id}: a model states its hypotheses")
            return [draft.stated() for draft in explorer.next_step(agent, briefing, vetting, [], 1, 0).hypotheses]
        rows = self._shown.to_csv(index=False, lineterminator="\n")
        files.write(self._folder / OPEN_ROWS_FILE, rows)
        while True:
            executed = self._execute(rows)
            agent.tell(f"{exploration.id}: a model explores the open rows, round {progress.rounds + 1}")
            step = explorer.next_step(
                agent, briefing, vetting, progress.cells, progress.rounds + 1, self._rounds_left()
            )
            if not step.cells:
                self._write([*executed.cells, _closing(agent.provider.label, step.notes)])
                return [draft.stated() for draft in step.hypotheses]
            progress.cells += [ExplorerCell(about=cell.about, code=cell.code) for cell in step.cells]
            progress.rounds += 1
            self._operation.note(progress)

    def _rounds_left(self) -> int:
        budget = self._operation.record.budget_usd
        if budget and self._operation.usage(pending=True).priced_usd > _FOR_CELLS * budget:
            return 0
        return explorer.ROUNDS - self._progress.rounds

    def _execute(self, rows: str) -> NotebookNode:
        workspace = self._workspace
        sandbox = workspace.sandbox_with(notebook.PACKAGES)
        workspace.progress.step(f"{self._exploration.id}: running the notebook")
        first = notebook.opening(self._exploration, self._shown)
        executed = notebook.execute(sandbox, first, self._progress.cells, rows, workspace.settings.limits.pilot_seconds)
        self._operation.note(self._progress)
        self._write(executed.cells)
        return executed

    def _write(self, cells: Sequence[NotebookNode]) -> None:
        files.write(self._folder / NOTEBOOK_FILE, nbformat.writes(notebook.as_notebook(cells)))


def _closing(model: str, notes: str) -> NotebookNode:
    text = f"## The explorer's notes\n\n*These are the words of {markdown(model)}, and nothing in them is checked.*"
    cell: NotebookNode = v4.new_markdown_cell(f"{text}\n\n{markdown(notes)}", id="notes")
    return cell
