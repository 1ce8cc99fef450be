"""`ask`: a question of a finding, answered by one cell that is run on its rows. Nothing that is judged reads it."""

import re
from collections.abc import Mapping, Sequence

import nbformat
from nbformat import NotebookNode

from ascientist.errors import InputError
from ascientist.experiments.exploring import notebook
from ascientist.experiments.exploring.cell_writer import FailedCell, told_problem, write_cell
from ascientist.experiments.exploring.execution import CellRun, run_cell, valid_notebook
from ascientist.experiments.exploring.outputs import brief_outputs, notebook_outputs
from ascientist.lab.exploring import frame_text
from ascientist.models.agent import Agent
from ascientist.records.base import Record
from ascientist.records.runs.exploration import NOTEBOOK, Exploration
from ascientist.records.runs.run import Run
from ascientist.sandbox.environments import allowed
from ascientist.store import files
from ascientist.text import typed
from ascientist.workflow.context.people import signature
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.findings.ratings import completed_run, show_in_reports
from ascientist.workflow.findings.trials import trial_frame
from ascientist.workflow.operations.lifecycle import begin

MOST_REPAIRS = 2


class _Progress(Record):
    place: int | None = None  # of the answer among the run's, once it is stored


def ask(workspace: Workspace, id: str, question: str, code: str | None, author: str | None) -> Exploration:
    store = workspace.store
    run = completed_run(store, id)
    question, asker = typed(question, "question"), signature(author)
    own_code = None if code is None else _own_cell(code)
    with begin(workspace, "ask", [run.id, question], {"code": code, "author": author}) as operation:
        place, outputs = operation.state(_Progress).place, None
        if place is None:
            exploration, outputs = _explore(workspace, run, question, own_code, asker)
            with store.runs.editing(run.id) as run:
                place = len(run.explorations)
                run.explorations.append(exploration)
                run.usage = store.calls.usage(run.id)
                operation.note(_Progress(place=place))
        _add_to_notebook(workspace, run, place, outputs)
        show_in_reports(store, run, "The answer")
    return run.explorations[place]


def _own_cell(code: object) -> str:
    if not isinstance(code, str) or re.fullmatch(r"[\w./\\~: -]+\.(py|ipynb)", code):
        raise InputError(f"`code` is the cell's own text, not a file. Give Path({str(code)!r}).read_text().")
    return typed(code, "cell")


def _explore(
    workspace: Workspace, run: Run, question: str, code: str | None, asker: str
) -> tuple[Exploration, list[NotebookNode]]:
    agent = workspace.agent("builder", run.id) if code is None else None
    trials = trial_frame(workspace.store, run, run.stage)
    runner = _CellRunner(workspace, run, frame_text(trials))
    if agent:
        types = {str(name): str(dtype) for name, dtype in trials.dtypes.items()}
        code, ran = _write_and_repair(agent, runner, run, question, types)
    else:
        assert code is not None
        ran = runner.run(code)
    exploration = Exploration(
        run=run.id,
        question=question,
        author=asker,
        stage=run.stage,
        code_author=agent.provider.label if agent else asker,
        code=code,
        outputs=brief_outputs(ran.outputs),
        error=ran.error,
    )
    if not (exploration.outputs or exploration.error):
        exploration.error = "It showed nothing. End a cell with an expression, or call print or display."
    return exploration, notebook_outputs(ran.outputs)


class _CellRunner:
    """Runs cells on one finding's rows. A package that a cell lacks is installed, if it needs no approval."""

    def __init__(self, workspace: Workspace, run: Run, trials: str) -> None:
        workspace.prepare_sandbox()
        self._workspace = workspace
        self._id = run.id
        self._trials = trials
        self._packages: list[str] = []

    def run(self, code: str) -> CellRun:
        workspace = self._workspace
        while True:
            sandbox = workspace.sandbox_with(self._packages)
            workspace.progress.step(f"{self._id}: running the cell on its rows")
            ran = run_cell(sandbox, code, self._trials, workspace.settings.limits.pilot_seconds)
            package = allowed.package_for(ran.raised.missing_module) if ran.raised else None
            if not package or package in self._packages or not allowed.is_allowed(package, ()):
                return ran
            self._packages.append(package)


def _write_and_repair(
    agent: Agent, runner: _CellRunner, run: Run, question: str, types: Mapping[str, str]
) -> tuple[str, CellRun]:
    """The first cell that shows something and has no error, or else the last."""
    failed: list[FailedCell] = []
    while True:
        agent.tell(f"{run.id}: a model {'repairs' if failed else 'writes'} the cell")
        code = write_cell(agent, run, question, types, failed)
        ran = runner.run(code)
        if len(failed) == MOST_REPAIRS or (not ran.error and brief_outputs(ran.outputs)):
            return code, ran
        failed.append(FailedCell(code, told_problem(code, ran)))


def _add_to_notebook(workspace: Workspace, run: Run, place: int, outputs: Sequence[NotebookNode] | None) -> None:
    """Appends the answer, and leaves a person's own cells as they are. A notebook that was deleted is made again."""
    store = workspace.store
    path = store.run_folder(run.id) / NOTEBOOK
    with store.database.transaction():  # so that two answers do not write it at once
        if path.exists():
            answers = valid_notebook(path.read_bytes())
        else:
            answers = notebook.opening(run)
            for earlier in run.explorations[:place]:
                answers.cells += notebook.answer_cells(run, earlier, None)
        if answers:
            answers.cells += notebook.answer_cells(run, run.explorations[place], outputs)
            files.write(path, nbformat.writes(answers))
    if not answers:
        workspace.progress.notice(
            f"{path} is no valid notebook, so the answer was not added to it. Repair or delete it."
        )
