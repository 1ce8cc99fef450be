"""`discover`: from papers or data to reports in one pass, with nobody watching."""

from collections import Counter
from collections.abc import Iterator, Sequence
from os import PathLike

from pydantic import Field

from ascientist.errors import InputError
from ascientist.ideas.genetic import sources_of
from ascientist.records.base import Record
from ascientist.records.ideas.idea import Idea
from ascientist.records.runs.run import Batch, Run
from ascientist.store.folder import Store
from ascientist.text import count
from ascientist.workflow.context.active_operation import ActiveOperation
from ascientist.workflow.context.run_status import all_runs, runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.driver import drive, with_inputs
from ascientist.workflow.ideas import curation
from ascientist.workflow.ideas.generation import generate_ideas
from ascientist.workflow.ideas.sources import has_source
from ascientist.workflow.runs import unattended
from ascientist.workflow.runs.lifecycle import check_stage
from ascientist.workflow.runs.source import read_experiment
from ascientist.workflow.runs.unattended import Setback


class _Queue(Record):
    ideas: list[str] = Field(default_factory=list, description="those that it has yet to try")
    generated: bool = Field(default=False, description="whether it has asked for its new ideas")


def discover(
    workspace: Workspace, papers: Sequence[str | PathLike[str]], generate: int, top: int, stage: str, guidance: str
) -> Batch:
    check_stage(stage)
    if top < 1 or generate < 1:
        raise InputError("The numbers of ideas to generate and to run must be at least 1.")
    workspace.connect_all_roles()
    options = {"ideas": generate, "top": top, "stage": stage, "guidance": guidance}
    with with_inputs(workspace, papers, options, terms=[[], options]) as operation:
        batch = Batch(runs=[])
        runs = _next_runs(workspace, operation, batch, max(generate, top), top, guidance)
        return drive(workspace, operation, batch, runs, stage)


def in_turn(proposed: Sequence[Idea]) -> list[Idea]:
    """The ideator's first choice from each pair of papers or data set, then its second choices, and so on."""
    taken: Counter[frozenset[str]] = Counter()
    ranks = {}
    for idea in proposed:
        ranks[idea.id] = taken[frozenset(sources_of(idea))]
        taken[frozenset(sources_of(idea))] += 1
    return sorted((idea for idea in proposed if not idea.duplicate_of), key=lambda idea: ranks[idea.id])


def waiting_ideas(store: Store) -> list[Idea]:
    """The researcher's selected ideas that have no finished run."""
    taken = {store.experiments.get(run.experiment).idea for run in all_runs(store) if not run.stopped}
    return [idea for idea in store.ideas.all() if idea.selected and idea.is_open and idea.id not in taken]


def _next_runs(
    workspace: Workspace, operation: ActiveOperation, batch: Batch, generate: int, top: int, guidance: str
) -> Iterator[str]:
    """The runs that it has begun, then one for each idea that waits, then for new ideas if those are needed."""
    store, runs = workspace.store, operation.record.runs
    queue = operation.state(_Queue)
    if not operation.record.state:
        queue.ideas = [idea.id for idea in waiting_ideas(store)]
        queue.generated = bool(queue.ideas) and not has_source(workspace)
    yield from list(runs)
    last_setback: list[str] = []
    while len(runs) < top:
        if not queue.ideas and not queue.generated:
            queue.ideas = [idea.id for idea in in_turn(generate_ideas(workspace, generate, guidance))]
            queue.generated = True
        if not queue.ideas:
            batch.problems += [f"Only {count(len(runs), 'idea')} of {top} could be run.", *last_setback]
            return
        operation.note(queue)
        idea = queue.ideas[0]
        run = _run_of(workspace, idea)
        queue.ideas.pop(0)
        with store.database.transaction():
            operation.note(queue)
            if isinstance(run, Run):
                operation.add_run(run.id)
        if isinstance(run, Run):
            yield run.id
        else:
            workspace.progress.step(f"Skipping {idea}. {run.message}")
            if run.kind in ("infeasible", "bad_reply"):
                last_setback = [run.message]
            else:  # the researcher has something to mend
                batch.problems.append(f"{idea}: {run.message}")


def _run_of(workspace: Workspace, idea: str) -> Run | Setback:
    """One that was approved, or else one of its files as they are that was cut short, or else a new one."""
    experiment = unattended.experiment_for(workspace, idea)
    if isinstance(experiment, Setback):
        return experiment
    curation.select(workspace.store, [idea])
    runs = runs_of(workspace.store, experiment)
    if approved := [run for run in runs if run.stage == "full"]:
        return approved[-1]
    files = unattended.attempt(lambda: read_experiment(workspace, experiment))
    if isinstance(files, Setback):
        return files
    if stopped := [run for run in runs if run.stopped and files.are_those_of(run)]:
        return stopped[-1]
    return unattended.new_run(workspace, experiment)
