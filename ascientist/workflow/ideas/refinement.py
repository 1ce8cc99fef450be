"""The ideator's other work: directions from papers or data, scores, a proposal, a simpler idea, follow-ups."""

from collections import Counter
from collections.abc import Sequence

from pydantic import Field

from ascientist.errors import InputError
from ascientist.ideas import directions
from ascientist.ideas.effort import effort
from ascientist.ideas.ideator import Ideator
from ascientist.records.base import Record
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.records.runs import summary
from ascientist.records.runs.run import Run
from ascientist.store.folder import Store
from ascientist.text import count as counted
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.ideas.generation import WORKERS, ideator_for, readable
from ascientist.workflow.ideas.sources import no_source, tell_of_unusable_data, tell_what_the_model_saw
from ascientist.workflow.ideas.storage import Keeper, keep
from ascientist.workflow.operations.concurrent_calls import concurrently
from ascientist.workflow.operations.lifecycle import begin
from ascientist.workflow.papers.library import text_of
from ascientist.workflow.papers.search import Library

MAX_PAPERS = 15
MAX_FOLLOW_UPS = 10
SCORED_PER_CALL = 10


class _Directions(Record):
    ideas: list[str] = Field(default_factory=list)


def explore(workspace: Workspace, guidance: str, ids: Sequence[str]) -> list[Idea]:
    """Draws five directions, the best first and with its proposal. Each step's result is stored before the next."""
    if len(ids) > MAX_PAPERS:
        raise InputError(f"Directions are drawn from at most {MAX_PAPERS} papers. Name fewer.")
    store = workspace.store
    options = {"method": "directions", "guidance": guidance, "papers": list(ids)}
    with begin(workspace, "generate_ideas", [], options) as operation:
        keeper = Keeper(workspace)
        made = operation.state(_Directions)
        earlier = [idea for idea in keeper.ideas.values() if idea.id not in made.ideas]
        ideator = ideator_for(workspace, earlier, guidance)
        papers = _set_of_papers(workspace, readable(store, ids), earlier, guidance)
        if not papers:
            if not ideator.data:
                raise no_source(workspace)
            tell_of_unusable_data(workspace)
        if not made.ideas:
            read = counted(len(papers), "paper") if papers else ", ".join(dataset.name for dataset in ideator.data)
            workspace.progress.step(f"Looking for the gaps in {read}")
            proposed = directions.diverge(ideator, papers, [text_of(store, paper) for paper in papers], earlier)
            made.ideas = [idea.id for idea in keeper.keep(proposed)]
            operation.note(made)
        ideas = [store.ideas.get(id) for id in made.ideas]
        if not all(idea.scores for idea in ideas):
            workspace.progress.step(f"Scoring {ideas[0].id} to {ideas[-1].id}")
            ideas = _scored(store, ideator, ideas, papers)
        ranked = directions.best_first(ideas)
        best = next((idea for idea in ranked if not idea.duplicate_of), ranked[0])
        others = [idea for idea in ranked if idea is not best]
        if not best.proposal:
            best = _developed(workspace, ideator, best)
        if not papers:
            tell_what_the_model_saw(workspace, ideator.data)
        return [best, *others]


def score_ideas(workspace: Workspace, ids: Sequence[str]) -> list[Idea]:
    store = workspace.store
    everything = store.ideas.all()
    ideator = ideator_for(workspace, everything)
    unscored = [idea for idea in everything if idea.is_open and not (idea.scores or idea.duplicate_of)]
    ideas = [store.ideas.get(id) for id in dict.fromkeys(ids)] or unscored
    waiting = [ideas[at : at + SCORED_PER_CALL] for at in range(0, len(ideas), SCORED_PER_CALL)]
    scored: list[Idea] = []

    def next_lot(running: list[list[Idea]]) -> list[Idea] | None:
        return next((lot for lot in waiting if not any(lot is other for other in running)), None)

    def work(lot: list[Idea]) -> list[Idea]:
        return _scored(store, ideator, lot, _papers_of(store, lot)[:MAX_PAPERS])

    for lot, done in concurrently(next_lot, work, min(WORKERS, len(waiting)), workspace.progress.step):
        waiting.remove(lot)
        scored += done
        workspace.progress.step(f"Scored {len(scored):,} of {counted(len(ideas), 'idea')}", len(scored), len(ideas))
    return directions.best_first(scored)


def develop_idea(workspace: Workspace, id: str) -> Idea:
    idea = workspace.store.ideas.get(id)
    return _developed(workspace, ideator_for(workspace, []), idea)


def simplify_idea(workspace: Workspace, id: str) -> Idea:
    store = workspace.store
    idea = store.ideas.get(id)
    ideator = ideator_for(workspace, [])
    earlier = sum(other.parents == [idea.id] and other.origin == "simplified" for other in store.ideas.all())
    workspace.progress.step(f"Simplifying {idea.id}: {idea.name}")
    return keep(store, ideator.simplify(idea, effort(idea, ideator.resources), 1 + earlier))


def follow_up(workspace: Workspace, id: str, count: int, guidance: str = "") -> list[Idea]:
    if not 1 <= count <= MAX_FOLLOW_UPS:
        raise InputError(f"The number of follow-ups must be from 1 to {MAX_FOLLOW_UPS}.")
    run = _finished(workspace.store, id)
    keeper = Keeper(workspace)
    ideas = list(keeper.ideas.values())
    ideator = ideator_for(workspace, ideas, guidance)
    workspace.progress.step(f"Drawing ideas from {run.id}: {summary.in_a_word(run)}")
    earlier = [idea for idea in ideas if idea.run == run.id]
    return keeper.keep(ideator.follow_up(run, workspace.store.idea_of(run), count, earlier))


def _finished(store: Store, id: str) -> Run:
    """That run, or that experiment's latest run with a result."""
    if store.experiments.number(id) is None:
        runs = [store.runs.get(id)]
    else:
        runs = [run for run in store.runs.all() if run.experiment == store.experiments.get(id).id]
    completed = [run for run in runs if run.status == "completed"]
    failed = [run for run in runs if run.status == "failed"]
    ended = completed or failed
    if not ended:
        raise InputError(f"{id} has no finished run to follow up. Finish one with `ascientist run {id}`.")
    return ended[-1]


def _set_of_papers(workspace: Workspace, papers: list[Paper], ideas: Sequence[Idea], guidance: str) -> list[Paper]:
    """Of a large library, those nearest to the guidance, or else to the paper that has given the fewest ideas."""
    if len(papers) <= MAX_PAPERS:
        return papers
    uses = Counter(paper for idea in ideas for paper in idea.papers)
    papers = sorted(papers, key=lambda paper: uses[paper.id])
    hits = Library(workspace).search(guidance.strip() or f"{papers[0].title}. {papers[0].abstract}", MAX_PAPERS * 4)
    ranks = {hit.id: rank for rank, hit in enumerate(hits)}
    return sorted(papers, key=lambda paper: ranks.get(paper.id, len(ranks)))[:MAX_PAPERS]


def _papers_of(store: Store, ideas: Sequence[Idea]) -> list[Paper]:
    return [store.papers.get(id) for id in dict.fromkeys(paper for idea in ideas for paper in idea.papers)]


def _scored(store: Store, ideator: Ideator, ideas: Sequence[Idea], papers: Sequence[Paper]) -> list[Idea]:
    scored = []
    for idea, scores in zip(ideas, directions.score(ideator, ideas, papers), strict=True):
        with store.ideas.editing(idea.id) as stored:
            stored.scores = scores
            scored.append(stored)
    return scored


def _developed(workspace: Workspace, ideator: Ideator, idea: Idea) -> Idea:
    store = workspace.store
    papers = _papers_of(store, [idea])
    workspace.progress.step(f"Developing {idea.id}: {idea.name}")
    proposal = directions.develop(ideator, idea, papers, [text_of(store, paper) for paper in papers])
    with store.ideas.editing(idea.id) as stored:
        stored.proposal = proposal
    return stored
