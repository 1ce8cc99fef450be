"""`explore`: seals a part of a table, has the rest explored, and tests what was found."""

from collections.abc import Sequence
from pathlib import Path

from ascientist.errors import InputError
from ascientist.experiments.explorer.hypotheses import Stated, Unfit, Vetted, Vetting
from ascientist.experiments.explorer.hypothesis_file import read_hypotheses
from ascientist.records.exploring.exploration import Explored, SetAside, TableExploration
from ascientist.records.ideas.idea import Idea
from ascientist.records.runs.run import Batch
from ascientist.store.datasets import Datasets
from ascientist.store.explorations import ExplorationFiles
from ascientist.text import one_line, read_text
from ascientist.workflow.context.active_operation import ActiveOperation
from ascientist.workflow.context.people import signature
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.exploring import looking, sealing
from ascientist.workflow.discovery.exploring.digest import write_digest
from ascientist.workflow.discovery.exploring.ideas import ideas_of, keep_ideas
from ascientist.workflow.discovery.exploring.looking import Looking, Progress
from ascientist.workflow.discovery.exploring.request import Request
from ascientist.workflow.discovery.exploring.sealing import Table
from ascientist.workflow.discovery.exploring.testing import run_jointly, run_of
from ascientist.workflow.ideas import curation
from ascientist.workflow.ideas.generation import check_price
from ascientist.workflow.operations.lifecycle import begin

MOST_CODEBOOK = 40_000  # characters


def explore(workspace: Workspace, source: str, request: Request) -> Explored:
    request = request.checked()
    name = sealing.name_in_the_study(workspace, source)
    options = request.model_dump()
    terms = [name, {key: value for key, value in options.items() if key not in ("agreed", "budget_usd")}]
    with begin(workspace, "explore", [name], options, terms) as operation:
        operation.set_budget(request.budget_usd or operation.record.budget_usd)
        explored = _Exploring(workspace, operation, sealing.read_table(workspace, name), request).run()
        operation.end_with(explored)
    return explored


class _Exploring:
    def __init__(self, workspace: Workspace, operation: ActiveOperation, table: Table, request: Request) -> None:
        self._workspace = workspace
        self._operation = operation
        self._table = table
        self._request = request
        self._records = ExplorationFiles(workspace.store)

    def run(self) -> Explored:
        workspace, operation, request = self._workspace, self._operation, self._request
        if operation.state(Progress).ideas is None:
            self._make_ideas()
        progress = operation.state(Progress)
        exploration = self._stored(progress.exploration)
        ideas = [workspace.store.ideas.get(id) for id in progress.ideas or ()]
        batch = Batch(runs=[])
        if ideas and not request.ideas_only:
            try:
                batch = run_jointly(workspace, operation, self._table, exploration, ideas)
            finally:
                with self._records.editing(exploration.id) as stored:
                    stored.untested = exploration.untested
        return Explored(runs=batch.runs, problems=batch.problems, digest=write_digest(workspace.store, exploration))

    def _make_ideas(self) -> None:
        request = self._request
        if request.selected:
            exploration = self._latest()
            self._note(exploration, self._selected(exploration))
        elif request.hypotheses:
            self._take_the_file(request.hypotheses)
        elif request.by_hand:
            exploration = self._begin(sealing.new_exploration(self._workspace, self._table, request))
            looking.set_out_by_hand(self._workspace, exploration, self._table.open_rows(exploration.design))
            self._note(exploration, [])
        else:
            self._ask_the_model()

    def _ask_the_model(self) -> None:
        workspace, operation, request = self._workspace, self._operation, self._request
        codebook = _codebook(workspace, request.codebook) if request.codebook else ""
        begun = operation.state(Progress).exploration
        exploration = self._stored(begun) if begun else sealing.new_exploration(workspace, self._table, request)
        exploration.explorer = _model(workspace)
        if operation.record.budget_usd:
            check_price(workspace, exploration.explorer)
        looking.check_agreement(workspace, self._table, exploration, request.agreed)
        workspace.prepare_sandbox()
        operation.record.call.options["agreed"] = False  # the exploration has it, for this model alone
        exploration = self._begin(exploration)
        open_rows = self._table.open_rows(exploration.design)
        vetting = Vetting(exploration, open_rows, self._table.rows)
        try:
            stated = Looking(workspace, operation, exploration, open_rows).hypotheses(vetting, codebook)
        finally:
            exploration.usage = operation.usage(with_runs=False)
            self._records.save(exploration)
        workspace.progress.step(f"{exploration.id}: checking the hypotheses on the open rows")
        self._keep(exploration, [_vetted(vetting, each) for each in stated], exploration.explorer)

    def _take_the_file(self, path: Path) -> None:
        workspace, request = self._workspace, self._request
        stated = read_hypotheses(path)
        exploration = sealing.new_exploration(workspace, self._table, request)
        declared = {"design", "weights", "randomised"}
        for earlier in self._table.explorations(workspace)[-1:]:
            if (
                earlier.model_dump(include=declared) == exploration.model_dump(include=declared)
                and not request.question
            ):
                exploration = earlier
        vetting = Vetting(exploration, self._table.open_rows(exploration.design), self._table.rows)
        faults = []
        for place, each in enumerate(stated, 1):
            try:
                vetting.check(each)
            except Unfit as unfit:
                faults.append(f"{path}, claim {place}: {unfit}")
        if faults:
            raise InputError("\n".join(faults[:20]))
        if not request.ideas_only:
            workspace.prepare_sandbox()
        exploration = exploration if exploration.id else self._begin(exploration)
        self._keep(exploration, [vetting.vet(each) for each in stated], signature())

    def _begin(self, exploration: TableExploration) -> TableExploration:
        operation = self._operation
        if exploration.shows_rows:  # so that a plan which seals other rows counts this as a look
            Datasets(self._workspace.folder).note_shown(exploration.use)
        if exploration.id:
            self._records.save(exploration)
        else:
            self._records.add(exploration)
            operation.record.subject = exploration.id
            operation.note(Progress(exploration=exploration.id))
        for notice in [exploration.division(), *exploration.notices]:
            self._workspace.progress.notice(notice)
        return exploration

    def _keep(self, exploration: TableExploration, found: Sequence[Vetted | SetAside], author: str) -> None:
        store = self._workspace.store
        with self._records.editing(exploration.id) as stored:
            stored.set_aside += [each for each in found if isinstance(each, SetAside) and each not in stored.set_aside]
        with store.database.transaction():
            ideas = keep_ideas(store, exploration, [each for each in found if isinstance(each, Vetted)], author)
            if not self._request.hypotheses:  # a model does not bring back what the researcher has dismissed
                ideas = [idea for idea in ideas if idea.is_open]
            if not self._request.ideas_only:
                curation.select(store, [idea.id for idea in ideas])
            self._note(exploration, ideas)

    def _note(self, exploration: TableExploration, ideas: Sequence[Idea]) -> None:
        self._operation.record.subject = exploration.id
        self._operation.note(Progress(exploration=exploration.id, ideas=[idea.id for idea in ideas]))

    def _stored(self, id: str) -> TableExploration:
        exploration = self._records.get(id)
        if exploration.use.digest != self._table.dataset.digest:
            raise InputError(
                f"{self._table.name} has changed since {id} began. Restore it, or drop this work with "
                f"`ascientist cancel {id}` and explore the table again."
            )
        return exploration

    def _latest(self) -> TableExploration:
        if not (explorations := self._table.explorations(self._workspace)):
            name = self._table.name
            raise InputError(
                f"{name} has not been explored as it is now. Run `ascientist explore {name} --ideas-only`."
            )
        return explorations[-1]

    def _selected(self, exploration: TableExploration) -> list[Idea]:
        store = self._workspace.store
        ideas = [idea for idea in ideas_of(store, exploration) if idea.selected and idea.is_open]
        if all((run := run_of(store, idea)) and run.passed == "full" for idea in ideas):
            raise InputError(
                f"No selected idea of {exploration.id} waits for its test. Select some with "
                "`ascientist ideas select IDEA...`."
            )
        self._workspace.prepare_sandbox()
        return ideas


def _model(workspace: Workspace) -> str:
    if not workspace.settings.models.of("ideator"):
        raise InputError(
            "No model is set. Set ASCIENTIST_MODEL and its key, or explore the open rows yourself with --by-hand."
        )
    return workspace.provider("ideator").label


def _codebook(workspace: Workspace, path: Path) -> str:
    if path.suffix.lower() in (".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ods"):
        raise InputError(f"{path.name} is no plain text. Save the codebook as text, Markdown, CSV or JSON.")
    text = read_text(path, limit_mb=5)
    if len(text) > MOST_CODEBOOK:
        workspace.progress.notice(f"The model reads only the first {MOST_CODEBOOK:,} characters of {path.name}.")
    return text[:MOST_CODEBOOK].strip()


def _vetted(vetting: Vetting, stated: Stated) -> Vetted | SetAside:
    try:
        return vetting.vet(stated)
    except Unfit as unfit:
        claim = stated.claim
        about = one_line(f"{claim['outcome']} and {claim.get('by') or claim.get('predictor')}")
        return SetAside(hypothesis=f"A hypothesis on {about}.", reason=f"It could not be tested as written: {unfit}")
