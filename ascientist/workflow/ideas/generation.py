"""Generating ideas by genetic search, in batches that can be stopped and taken up again."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from ascientist.errors import AscientistError, InputError, LimitReached
from ascientist.ideas.feedback import Feedback
from ascientist.ideas.genetic import IDEAS_PER_CALL, Cross, Population
from ascientist.ideas.ideator import Ideator
from ascientist.models import budget
from ascientist.models.agent import Agent
from ascientist.records.idea import Idea
from ascientist.records.paper import Paper
from ascientist.store.folder import SETTINGS_FILE, Store
from ascientist.text import count as counted
from ascientist.text import typed
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.ideas import unfinished
from ascientist.workflow.ideas.storage import Keeper
from ascientist.workflow.operations.concurrent_calls import concurrently
from ascientist.workflow.papers.library import text_of

MAX_IDEAS = 10_000
WORKERS, MAX_WORKERS = 8, 64
_ONE_AT_A_TIME = 9  # ideas. In a batch this small, each call is shown what those before it gave
_FRESH_SECONDS = 30  # after which a batch reads the study again, for what has been rated meanwhile
NO_PAPERS = "This study has no papers to draw ideas from. Add some with `ascientist papers add FILE...`."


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
    if budget_usd is not None and not 0 < budget_usd < math.inf:
        raise InputError("The budget must be a number of dollars above 0.")
    order = unfinished.Order(count=count, guidance=guidance, papers=list(papers), parents=list(parents))
    workspace.store  # noqa: B018 (a folder that is no study is left as it is)
    with unfinished.taken_up(workspace.folder, None if resume else order) as batch:
        batch.budget_usd = budget_usd or (batch.budget_usd if resume else None)
        search = _Search(workspace, batch, enough)
        try:
            search.run(workers or (WORKERS if batch.order.count > _ONE_AT_A_TIME else 1))
        except AscientistError as error:
            kept = f"{len(search.made):,} of {counted(batch.order.count, 'idea')} are made and kept"
            if not (isinstance(error, LimitReached) and search.budget_binds):
                if search.made:
                    workspace.progress.notice(f"{kept}. `ascientist ideas generate --resume` goes on.")
                raise
            stop = f"${batch.spent_usd:.2f} is spent, and the next call could pass the budget of ${batch.budget_usd:g}"
            advice = f"{stop}. {kept}. To go on: `ascientist ideas generate --resume --budget MORE`."
            if not search.made:
                raise LimitReached(advice) from error
            workspace.progress.notice(advice)
        else:
            unfinished.close(workspace.folder, batch)
    return search.made


def ideator_for(workspace: Workspace, ideas: Sequence[Idea], guidance: str = "") -> Ideator:
    agent, guidance = workspace.agent("ideator"), guidance.strip() and typed(guidance, "guidance")
    return Ideator(agent, workspace.resources(), _feedback(workspace.store, ideas), guidance)


def readable(store: Store, ids: Sequence[str]) -> list[Paper]:
    """The papers named; or else all, but for those known only by their title while there are others."""
    papers = [store.papers.get(id) for id in dict.fromkeys(ids)] or store.papers.all()
    return papers if ids else [paper for paper in papers if paper.full_text or paper.abstract] or papers


def _feedback(store: Store, ideas: Sequence[Idea]) -> Feedback:
    tested = {experiment.id: experiment.idea for experiment in store.experiments.all()}
    return Feedback.of(ideas, [(run, tested.get(run.experiment)) for run in store.runs.all()])


class _Search:
    def __init__(self, workspace: Workspace, batch: unfinished.IdeaBatch, enough: Callable[[], bool]) -> None:
        self._enough = enough
        self._workspace, self._store, self._batch = workspace, workspace.store, batch
        self._keeper = Keeper(workspace)
        ideas = list(self._keeper.ideas.values())
        self.made = [idea for idea in ideas if idea.batch == batch.id]
        self._ideator = ideator_for(workspace, ideas, batch.order.guidance)
        self._papers = readable(self._store, batch.order.papers)
        self._spent_elsewhere = self._spent() - batch.spent_usd
        self.budget_binds = False
        if batch.budget_usd:
            self._ideator.agent = self._within(self._ideator.agent, batch.budget_usd)
        self._populate(ideas)
        if self._population.barren:
            raise InputError(NO_PAPERS)

    def run(self, workers: int) -> None:
        progress, wanted = self._workspace.progress, self._batch.order.count
        if self.made:
            progress.notice(f"Going on with an unfinished batch, which has {len(self.made):,} of its {wanted:,} ideas.")
        try:
            self._save()
            for _, ideas in concurrently(self._next, self._breed, workers, progress.step):
                for idea in self._keeper.keep([idea.model_copy(update={"batch": self._batch.id}) for idea in ideas]):
                    self.made.append(idea)
                    self._population.add(idea)
                    folded = f" (a duplicate of {idea.duplicate_of})" if idea.duplicate_of else ""
                    progress.step(f"{idea.id}, {len(self.made):,} of {wanted:,}: {idea.name}{folded}")
                self._save()
        finally:
            self._save()

    def _next(self, running: list[Cross]) -> Cross | None:
        lacking = self._batch.order.count - len(self.made) - sum(len(cross.operators) for cross in running)
        if lacking <= 0 or ((self.made or running) and self._enough()):
            return None
        if time.monotonic() - self._read_at > _FRESH_SECONDS:
            self._populate(self._store.ideas.all())
            if self._population.barren:  # its last parents were dismissed meanwhile
                raise InputError(NO_PAPERS)
        cross = self._population.next(min(IDEAS_PER_CALL, lacking))
        sources = [idea.id for idea in cross.parents] or [f'"{paper.title}"' for paper in cross.papers]
        self._workspace.progress.step(f"Drawing ideas from {' and '.join(sources)}")
        return cross

    def _breed(self, cross: Cross) -> list[Idea]:
        return self._ideator.breed(cross, [text_of(self._store, paper) for paper in cross.papers])

    def _populate(self, ideas: Sequence[Idea]) -> None:
        self._ideator.feedback = feedback = _feedback(self._store, ideas)
        parents = [self._store.ideas.get(id) for id in dict.fromkeys(self._batch.order.parents)]
        self._population = Population(self._papers, ideas, feedback, list(self._ideator.resources.codeblocks), parents)
        self._read_at = time.monotonic()

    def _within(self, agent: Agent, budget_usd: float) -> Agent:
        """The agent holds each call's worst case against the study's limit, so the budget becomes a lower one."""
        if budget.cost(agent.provider.label, 1, 1, agent.settings) is None:
            raise InputError(
                f"{agent.provider.label} has no known price, so a budget in dollars cannot hold it. "
                f"Give its price under [prices] in {SETTINGS_FILE}, or set study_tokens under [limits]."
            )
        settings = agent.settings.model_copy(deep=True)
        self.budget_binds = self._spent_elsewhere + budget_usd < settings.limits.study_usd
        settings.limits.study_usd = min(settings.limits.study_usd, self._spent_elsewhere + budget_usd)
        return replace(agent, settings=settings)

    def _spent(self) -> float:
        return self._store.calls.usage(pending=True).priced_usd

    def _save(self) -> None:
        self._batch.spent_usd = max(0.0, self._spent() - self._spent_elsewhere)
        self._batch.save(self._store.folder)
