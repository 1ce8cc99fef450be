"""What the unattended commands share around testing their ideas."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import Any

from ascientist.errors import BadReply, LimitReached
from ascientist.records.runs.run import Batch
from ascientist.workflow.context.active_operation import ActiveOperation
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.inputs import add_inputs
from ascientist.workflow.operations.cancellation import Cancelled
from ascientist.workflow.operations.lifecycle import as_stored_paths, begin
from ascientist.workflow.runs import unattended
from ascientist.workflow.runs.command import cancelled_batch, close_finished_operations
from ascientist.workflow.runs.lifecycle import in_order


@contextmanager
def with_inputs(
    workspace: Workspace, files: Sequence[str | PathLike[str]], options: Mapping[str, Any], terms: Any
) -> Iterator[ActiveOperation]:
    """Begins a `discover` by adding its papers and tables. What is missing shows now, before anything is spent."""
    if files:
        workspace.start_study()
    with begin(workspace, "discover", [as_stored_paths(files)], options, terms) as operation:
        add_inputs(workspace, files)
        operation.record.call.arguments = []  # their files need not be there when it is resumed
        operation.save()
        workspace.prepare_sandbox()
        yield operation


def drive(workspace: Workspace, operation: ActiveOperation, batch: Batch, runs: Iterable[str], stage: str) -> Batch:
    """Tests each run as it comes, until they run out, the money does, or the work is cancelled."""

    def noted() -> Iterator[str]:
        for id in runs:
            operation.add_run(id)
            yield id

    try:
        for run, setback in unattended.advance_each(workspace, noted(), stage):
            if not (setback and setback.kind == "past_its_pilot"):
                batch.runs.append(run)
            if setback:
                idea = workspace.store.experiments.get(run.experiment).idea
                batch.problems.append(f"{idea}: {setback.message}")
                workspace.progress.step(batch.problems[-1])
    except (LimitReached, BadReply) as error:  # the latter from the ideator
        batch.problems.append(str(error))
        operation.end_early("failed", str(error))
    except Cancelled:
        return cancelled_batch(operation, batch.problems)
    close_finished_operations(workspace.store)
    batch.runs = in_order(batch.runs)
    return operation.end_with(batch)
