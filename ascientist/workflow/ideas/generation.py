"""Generating ideas by genetic search, in batches that can be stopped and resumed."""

import time
import uuid
from collections.abc import Callable, Sequence

from pydantic import Field

from ascientist.errors import AscientistError, InputError, LimitReached
from ascientist.ideas.feedback import Feedback
from ascientist.ideas.genetic import IDEAS_PER_CALL, Cross, Population
from ascientist.ideas.ideator import Ideator
from ascientist.ideas.tables import dataset_of, with_tables
from ascientist.models import budget
from ascientist.records.base import Record
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.store.folder import SETTINGS_FILE, Store
from ascientist.text import count as counted
from ascientist.text import typed
from ascientist.workflow.context.active_operation import ActiveOperation
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.ideas.sources import no_source, tell_of_unusable_data, tell_what_the_model_saw
from ascientist.workflow.ideas.storage import Keeper
from ascientist.workflow.operations.concurrent_calls import concurrently
from ascientist.workflow.operations.lifecycle import begin, unfinished_of
from ascientist.workflow.papers.library import text_of

MAX_IDEAS = 10_000
WORKERS, MAX_WORKERS = 8, 64
_ONE_AT_A_TIME = 9  # ideas. In a batch this small, each call is shown what those before it gave
_FRESH_SECONDS = 30  # after which a batch reads the study again, for what has been rated meanwhile


class _Request(Record):
    count: int
    guidance: str
    papers: list[str]
    parents: list[str]


class _IdeaMark(Record):
    batch: str = Field(default_factory=lambda: f"batch-{uuid.uuid4().hex[:8]}", description="which its ideas carry")


def generate_ideas(
    workspace: Workspace,
    count: int,
    guidance: str = "",
    *,
    papers: Sequence[str] = (),
    parents: Sequence[str] = (),
    budget_usd: float | None = None,
    workers: int | None = None,
    resume: bool = False,
    enough: Callable[[], bool] = bool,
) -> list[Idea]:
    """The whole batch. Each call's ideas are stored as they come, so an error part of the way loses none.

    Once it has some ideas, the batch ends early when `enough` says so.
    """
    if not 1 <= count <= MAX_IDEAS:
        raise InputError(f"The number of ideas must be from 1 to {MAX_IDEAS:,}.")
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"The number of workers must be from 1 to {MAX_WORKERS}.")
    budget.check_dollars(budget_usd)
    request = _Request(count=count, guidance=guidance, papers=list(papers), parents=list(parents))
    if resume:
        request, budget_usd = _latest_unfinished(workspace, budget_usd)
    terms = request.model_dump()
    options = {**terms, "budget_usd": budget_usd, "workers": workers}
    with begin(workspace, "generate_ideas", [], options, terms) as operation:
        if budget_usd:
            check_price(workspace, workspace.provider("ideator").label)
        operation.set_budget(budget_usd)
        search = _Search(workspace, operation, request, enough)
        try:
            search.run(workers or (WORKERS if request.count > _ONE_AT_A_TIME else 1))
        except AscientistError as error:
            kept = f"{len(search.made):,} of {counted(request.count, 'idea')} are made and kept"
            if not (isinstance(error, LimitReached) and error.source == operation.id):
                if search.made:
                    workspace.progress.notice(f"{kept}. Run `ascientist ideas generate --resume` for the rest.")
                raise
            spent = operation.usage(pending=True).priced_usd
            advice = (
                f"${spent:.2f} is spent, and the next call could pass the budget of ${budget_usd:g}. {kept}. "
                "To go on: `ascientist ideas generate --resume --budget MORE`."
            )
            operation.end_early("completed", advice)
            if not search.made:
                raise LimitReached(advice, error.source) from error
            workspace.progress.notice(advice)
        search.tell_of_data()
    return search.made


def check_price(workspace: Workspace, model: str) -> None:
    if budget.cost(model, 1, 1, workspace.settings) is None:
        raise InputError(
            f"{model} has no known price, so a budget in dollars cannot hold it. Give its price under [prices] "
            f"in {SETTINGS_FILE}, or leave --budget out and set study_tokens under [limits]."
        )


def _latest_unfinished(workspace: Workspace, budget_usd: float | None) -> tuple[_Request, float | None]:
    for operation in unfinished_of(workspace.store, "generate_ideas"):
        if isinstance(operation.terms, dict):  # and not those of the directions
            return _Request.model_validate(operation.terms), budget_usd or operation.budget_usd
    raise InputError("No batch of ideas is waiting to be resumed. Start one with `ascientist ideas generate`.")


def ideator_for(workspace: Workspace, ideas: Sequence[Idea], guidance: str = "") -> Ideator:
    agent, guidance = workspace.agent("ideator"), guidance.strip() and typed(guidance, "guidance")
    resources = workspace.resources()
    data = with_tables(resources.data)
    if data and workspace.store.papers.all():
        data = []
    return Ideator(agent, resources, _feedback(workspace.store, ideas), guidance, data)


def readable(store: Store, ids: Sequence[str]) -> list[Paper]:
    """The papers named; or else all, but for those known only by their title while there are others."""
    papers = [store.papers.get(id) for id in dict.fromkeys(ids)] or store.papers.all()
    return papers if ids else [paper for paper in papers if paper.full_text or paper.abstract] or papers


def _feedback(store: Store, ideas: Sequence[Idea]) -> Feedback:
    tested = {experiment.id: experiment.idea for experiment in store.experiments.all()}
    return Feedback.of(ideas, [(run, tested.get(run.experiment)) for run in store.runs.all()])


class _Search:
    def __init__(
        self, workspace: Workspace, operation: ActiveOperation, request: _Request, enough: Callable[[], bool]
    ) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._operation = operation
        self._request = request
        self._enough = enough
        self._mark = operation.state(_IdeaMark)
        self._keeper = Keeper(workspace)
        ideas = list(self._keeper.ideas.values())
        self.made = [idea for idea in ideas if idea.batch == self._mark.batch]
        self._ideator = ideator_for(workspace, ideas, request.guidance)
        self._papers = readable(self._store, request.papers)
        self._populate(ideas)
        if self._population.barren:
            raise no_source(self._workspace)

    def run(self, workers: int) -> None:
        progress, wanted = self._workspace.progress, self._request.count
        if not (self._papers or self._request.parents):
            tell_of_unusable_data(self._workspace)
        if self.made:
            progress.notice(f"Resuming an unfinished batch, which has {len(self.made):,} of its {wanted:,} ideas.")
        for _, ideas in concurrently(self._next, self._breed, workers, progress.step):
            self._operation.note(self._mark)
            for idea in self._keeper.keep([idea.model_copy(update={"batch": self._mark.batch}) for idea in ideas]):
                self.made.append(idea)
                self._population.add(idea)
                duplicate = f" (a duplicate of {idea.duplicate_of})" if idea.duplicate_of else ""
                done = len(self.made)
                progress.step(f"{idea.id}, {done:,} of {wanted:,}: {idea.name}{duplicate}", done, wanted)

    def tell_of_data(self) -> None:
        used = set(map(dataset_of, self.made))
        if data := [dataset for dataset in self._ideator.data if dataset.name in used]:
            tell_what_the_model_saw(self._workspace, data)

    def _next(self, running: list[Cross]) -> Cross | None:
        lacking = self._request.count - len(self.made) - sum(len(cross.operators) for cross in running)
        if lacking <= 0 or ((self.made or running) and self._enough()):
            return None
        if time.monotonic() - self._read_at > _FRESH_SECONDS:
            self._populate(self._store.ideas.all())
            if self._population.barren:  # its last parents were dismissed meanwhile
                raise no_source(self._workspace)
        cross = self._population.next(min(IDEAS_PER_CALL, lacking))
        sources = [idea.id for idea in cross.parents] or [f'"{paper.title}"' for paper in cross.papers]
        self._workspace.progress.step(f"Drawing ideas from {cross.dataset or ' and '.join(sources)}")
        return cross

    def _breed(self, cross: Cross) -> list[Idea]:
        return self._ideator.breed(cross, [text_of(self._store, paper) for paper in cross.papers])

    def _populate(self, ideas: Sequence[Idea]) -> None:
        self._ideator.feedback = feedback = _feedback(self._store, ideas)
        parents = [self._store.ideas.get(id) for id in dict.fromkeys(self._request.parents)]
        codeblocks, data = list(self._ideator.resources.codeblocks), [dataset.name for dataset in self._ideator.data]
        self._population = Population(self._papers, ideas, feedback, codeblocks, parents, data)
        self._read_at = time.monotonic()
