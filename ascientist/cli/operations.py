"""Commands that list, cancel and resume long work."""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Exit, Option

from ascientist.api import Study
from ascientist.cli import output, run_output, table_output
from ascientist.cli.app import HERE, Folder, Json, Scheduler, app
from ascientist.cli.searches import patch_lines, search_lines
from ascientist.records.work.operation import Operation
from ascientist.records.work.registry import REGISTRY
from ascientist.text import one_line

Ids = Annotated[
    list[str] | None,
    Argument(metavar="[ID]...", help="Operations (op-1, job-2), runs, experiments, methods, campaigns or searches."),
]


@app.command()
def status(folder: Folder = HERE, as_json: Json = False) -> None:
    """Show the work, the runs and the spending.

    A command that takes long is an operation, with an id such as op-3, or job-3 in the background. This lists those
    that are under way, in any process, and those that wait to be resumed.
    """
    study = Study(folder)
    runs = study.status()
    experiments = study.experiments()
    usage = study.usage()
    operations = study.operations()
    started = {run.experiment for run in runs}
    lines = [f"Spent so far: {usage}"]
    lines += [
        line
        for operation in operations
        if not operation.stopped_for_approval
        for line in _operation_lines(study, operation)
    ]
    lines += [line for run in runs for line in run_output.run_lines(study, run)]
    lines += [f"\n{item.id}  {one_line(item.title)}\n  Not run yet." for item in experiments if item.id not in started]
    searches = study.searches()
    lines += [line for search in searches for line in search_lines(study, search)]
    if not experiments and not operations and not searches:
        maker = "experiment add FOLDER" if study._acting_agent() else "plan IDEA"
        lines.append(f"No experiments yet. `ascientist {maker}` makes one.")
    jobs = [operation for operation in operations if operation.detached and operation.live]
    value = {
        "runs": [run_output.run_value(study, run) for run in runs],
        "experiments": [item.model_dump(exclude={"author", "agent"}) for item in experiments],
        "operations": [run_output.operation_value(study, operation) for operation in operations],
        "jobs": [job.model_dump(mode="json", include={"id", "task", "status", "activity"}) for job in jobs],
        "cost_usd": usage.cost_usd,
        **usage.model_dump(include={"calls", "input_tokens", "output_tokens"}),
    }
    output.emit(as_json, value, lines)


@app.command()
def cancel(ids: Ids = None, folder: Folder = HERE, as_json: Json = False) -> None:
    """Stop some or all of the study's work.

    With no id it stops everything, and marks interrupted work as cancelled too. No model call is sent after that, and
    the cancelled command exits with 1. `resume` goes on with the work.

    Naming an operation that has stopped already takes it off the list of `status`. Its runs stay, and `resume ID` still
    works.
    """
    study = Study(folder)
    before = {operation.id: operation for operation in study.operations()}
    runs = study.cancel(*ids or ())
    changed = [each for each in study.operations(all=True) if each.id in before and _was_stopped(before[each.id], each)]
    lines = [line for operation in changed for line in _operation_lines(study, operation)]
    lines += [line for run in runs for line in run_output.run_lines(study, run)]
    value = {
        "runs": [run_output.run_value(study, run) for run in runs],
        "operations": [run_output.operation_value(study, operation) for operation in changed],
    }
    output.emit(as_json, value, lines or ["Nothing was under way."])


@app.command()
def resume(ids: Ids = None, scheduler: Scheduler = None, folder: Folder = HERE, as_json: Json = False) -> None:
    """Go on with stopped work.

    With no id it takes all that was interrupted or paused by an error, but nothing that waits for approval. If there is
    none, it takes the operation that was cancelled last, and every cancelled run.

    Finished trials and answered model calls are not done or paid for again. Giving the stopped command again does the
    same.
    """
    study = Study(folder)
    batch = study.resume(*ids or (), scheduler=scheduler)
    if not (batch.runs or batch.operations or as_json):
        print("Nothing waits to be resumed.")
    run_output.batch(as_json, study, batch, resumed=True)


@app.command()
def wait(
    id: Annotated[str, Argument(metavar="ID", help="A job, an experiment, a run, a search or an exploration.")],
    seconds: Annotated[float, Option(min=0, help="The most seconds to wait. The work goes on after that.")] = 90,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Wait for background work, and show its result.

    It also waits for a person's approval, and for the work that follows it. The exit status is 1 if the work failed.
    """
    study = Study(folder)
    now = study._wait_for(id, seconds)
    runs = [now.run] if now.run else []
    lines = [line for run in runs for line in run_output.run_lines(study, run)]
    if now.search:
        lines += [*search_lines(study, now.search), *patch_lines(study, now.search, now.run)]
    operation = now.operation
    exploration = now.exploration or (now.run.joint.exploration if now.run and now.run.joint else None)
    if exploration and not (now.at_work or now.asks):
        lines += table_output.digest_lines(study, study._table_digest(exploration))
    if operation and operation.status != "completed" and not operation.stopped_for_approval:
        lines += _operation_lines(study, operation)
    state = "working" if now.at_work else "needs_approval" if now.asks else "ended"
    value = {
        "state": state,
        "runs": [run_output.run_value(study, run) for run in runs],
        "operations": [run_output.operation_value(study, operation)] if operation else [],
    }
    output.emit(as_json, value, lines or [f"Nothing is at work on {id}."])
    has_failed = operation and operation.status == "failed" and not operation.stopped_for_approval
    if state == "ended" and (has_failed or any(run.status == "failed" for run in runs)):
        raise Exit(1)


def _was_stopped(before: Operation, after: Operation) -> bool:
    return after.cleared or (before.status != after.status and not after.live)


def _operation_lines(study: Study, operation: Operation) -> Iterator[str]:
    yield f"\n{operation.id}  {operation.title}"
    state = "dismissed" if operation.cleared else operation.status
    detail = operation.activity if operation.live else study._why_it_ended(operation)
    yield f"  Status:   {state}"
    if detail and operation.status != "cancelled":
        yield f"            {one_line(detail)}"
    if operation.waits:
        label = "To resume it, which may call a model" if REGISTRY[operation.task].spends else "To resume it"
        yield f"  {label}: {output.command(study, f'resume {operation.id}')}"
