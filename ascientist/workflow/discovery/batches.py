"""`batch`: many ideas, each run several times."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ascientist.errors import InputError
from ascientist.records.runs.run import Batch
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.driver import drive
from ascientist.workflow.findings.meta_analysis import write_meta
from ascientist.workflow.operations.lifecycle import begin
from ascientist.workflow.runs import unattended
from ascientist.workflow.runs.lifecycle import check_repeats, check_stage
from ascientist.workflow.runs.unattended import Setback


def run_batch(
    workspace: Workspace, ids: Sequence[str], repeats: int, stage: str, comments: bool, table: Path | None = None
) -> Batch:
    """Gives each idea `repeats` runs. Those that it has count, failed ones too, so a second call only goes on.

    `table` is only noted, for `resume` to write.
    """
    check_stage(stage)
    check_repeats(repeats)
    store = workspace.store
    ideas = list(dict.fromkeys(store.ideas.get(id).id for id in ids))
    ideas = ideas or [idea.id for idea in store.ideas.all() if idea.selected and idea.is_open]
    if not ideas:
        raise InputError("No idea is selected. Name some, or select them with `ascientist ideas select ID...`.")
    workspace.provider("planner")
    workspace.provider("builder")
    options = {"repeats": repeats, "stage": stage, "comments": comments}
    with begin(workspace, "batch", [ideas], {**options, "table": table}, terms=[[ideas], options]) as operation:
        workspace.prepare_sandbox()
        batch = Batch(runs=[])
        batch = drive(workspace, operation, batch, _next_runs(workspace, batch, ideas, repeats, comments), stage)
        for experiment in dict.fromkeys(run.experiment for run in batch.runs):
            runs = [run for run in batch.runs if run.experiment == experiment]
            if len(runs) == repeats > 1:
                write_meta(store, runs)
    return batch


def _next_runs(workspace: Workspace, batch: Batch, ideas: list[str], repeats: int, comments: bool) -> Iterator[str]:
    for number, idea in enumerate(ideas, 1):
        workspace.progress.step(f"Idea {number} of {len(ideas)}: {idea}")
        for run in _runs_of_idea(workspace, idea, repeats, comments):
            if isinstance(run, Setback):
                batch.problems.append(f"{idea}: {run.message}")
                workspace.progress.step(batch.problems[-1])
                break
            yield run
            if _has_setback(workspace, batch, idea):  # its other runs would meet the same
                break


def _runs_of_idea(workspace: Workspace, idea: str, repeats: int, comments: bool) -> Iterator[str | Setback]:
    """Those that it has, and then new ones."""
    experiment = unattended.experiment_for(workspace, idea, comments)
    if isinstance(experiment, Setback):
        yield experiment
        return
    earlier = [run.id for run in runs_of(workspace.store, experiment)][:repeats]
    yield from earlier
    for _ in range(repeats - len(earlier)):
        run = unattended.new_run(workspace, experiment)
        yield run if isinstance(run, Setback) else run.id


def _has_setback(workspace: Workspace, batch: Batch, idea: str) -> bool:
    """Whether a run of the idea was left interrupted, as by a package that waits for approval."""
    experiments = workspace.store.experiments
    return any(run.status == "interrupted" and experiments.get(run.experiment).idea == idea for run in batch.runs)
