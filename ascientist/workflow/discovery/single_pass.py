"""From papers to reports with nobody watching. The policies here stand in for the researcher."""

from collections import Counter
from collections.abc import Iterator, Sequence
from os import PathLike

from ascientist.errors import BadReply, InputError, LimitReached
from ascientist.experiments.planning.planner import Infeasible
from ascientist.records.idea import Idea
from ascientist.records.run import Batch, Run
from ascientist.store.folder import Store
from ascientist.text import count
from ascientist.workflow.context.run_status import all_runs, runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.ideas import curation
from ascientist.workflow.ideas.generation import generate_ideas
from ascientist.workflow.operations import orders
from ascientist.workflow.operations.parallel import together
from ascientist.workflow.papers.library import add_papers
from ascientist.workflow.plans.creation import plan_idea
from ascientist.workflow.runs.lifecycle import check_stage, in_order, join, waiting_or_new


def discover(
    workspace: Workspace, papers: Sequence[str | PathLike[str]], generate: int, top: int, stage: str, guidance: str
) -> Batch:
    check_stage(stage)
    if top < 1 or generate < 1:
        raise InputError("The numbers of ideas to generate and to run must be at least 1.")
    workspace.connect_all_roles()
    add_papers(workspace, papers)
    workspace.store, workspace.sandbox  # noqa: B018 (what is missing shows now, before anything is spent)
    runs, passed_over, problems = list[Run](), list[str](), list[str]()
    with orders.standing(
        workspace, "discover", papers=[], generate=generate, top=top, stage=stage, guidance=guidance
    ) as order:

        def begun() -> Iterator[str]:
            yield from list(order.runs)
            candidates = _candidates(workspace, order, max(generate, top), guidance)
            while len(order.runs) < top and all(run.status != "cancelled" for run in runs):
                if not (idea := next(candidates, None)):
                    problems.extend(
                        [f"Only {count(len(order.runs), 'idea')} of {top} could be run.", *passed_over[-1:]]
                    )
                    return
                new = []
                try:
                    new = [_run_of(workspace, idea).id]
                except (Infeasible, BadReply) as error:
                    passed_over.append(str(error))
                    workspace.progress.step(f"Passing over {idea}. {error}")
                order.runs, order.ideas = order.runs + new, order.ideas[1:]
                order.save(workspace.folder)
                yield from new

        try:
            for _, run in together(workspace, begun(), lambda id: _test(workspace, id, stage)):
                runs.append(run)
        except (LimitReached, BadReply) as error:
            problems.append(str(error))
    return Batch(runs=in_order(runs), problems=problems)


def in_turn(proposed: Sequence[Idea]) -> list[Idea]:
    """The ideator's first choice from each pair of papers, then its second choices, and so on."""
    taken: Counter[frozenset[str]] = Counter()
    ranks = {}
    for idea in proposed:
        ranks[idea.id] = taken[frozenset(idea.papers)]
        taken[frozenset(idea.papers)] += 1
    return sorted((idea for idea in proposed if not idea.duplicate_of), key=lambda idea: ranks[idea.id])


def waiting_ideas(store: Store) -> list[Idea]:
    """The researcher's selected ideas that have no finished run."""
    taken = {store.experiments.get(run.experiment).idea for run in all_runs(store) if not run.stopped}
    return [idea for idea in store.ideas.all() if idea.selected and idea.is_open and idea.id not in taken]


def _candidates(workspace: Workspace, order: orders.Order, generate: int, guidance: str) -> Iterator[str]:
    """The first of the order's ideas, for as long as it has any: those that wait, then new ones if they are needed."""
    store = workspace.store
    if not (order.runs or order.ideas or order.generated):
        order.ideas = [idea.id for idea in waiting_ideas(store)]
        order.generated = bool(order.ideas) and not store.papers.all()  # there is nothing to draw more from
    while order.ideas or not order.generated:
        if not order.ideas:
            order.ideas = [idea.id for idea in in_turn(generate_ideas(workspace, generate, guidance))]
            order.generated = True
        order.save(workspace.folder)
        yield from order.ideas[:1]


def _run_of(workspace: Workspace, idea: str) -> Run:
    planned = [experiment for experiment in workspace.store.experiments.all() if experiment.idea == idea]
    experiment = planned[-1] if planned else plan_idea(workspace, idea)
    curation.select(workspace.store, [idea])
    approved = [run for run in runs_of(workspace.store, experiment.id) if run.stage == "full"]
    return approved[-1] if approved else waiting_or_new(workspace, experiment.id)


def _test(workspace: Workspace, id: str, stage: str) -> Run:
    (run,) = runs_of(workspace.store, id)
    if run.status == "failed":
        return run
    if run.stage == "full":  # it was approved before it was cut short
        return join(workspace, id, "full")
    run = join(workspace, id, "pilot")
    if stage != "full" or run.status != "completed":
        return run
    if run.blocked:
        workspace.progress.step(f"{run.id}: the audit blocks the pilot, so the full stage waits for a person")
        return run
    workspace.progress.step(f"{run.id}: the pilot passed with no blocking flag, which approves the full stage")
    return join(workspace, id, "full")
