"""The detached worker: `python -m ascientist.worker FOLDER JOB` carries out one job and records how it went."""

import shutil
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path

from ascientist import grammar
from ascientist.api import Study
from ascientist.errors import AscientistError
from ascientist.records.runs.run import Batch
from ascientist.records.work.operation import Operation
from ascientist.store.folder import Store
from ascientist.text import count
from ascientist.workflow.context.active_operation import ActiveOperation
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations import jobs
from ascientist.workflow.operations.lifecycle import hold
from ascientist.workflow.operations.results import brief


def work(folder: Path, id: str) -> None:
    workspace = Workspace(folder)
    try:
        with hold(workspace, id) as active:
            if active:
                _carry_out(workspace, active)
    except (KeyboardInterrupt, AscientistError):
        pass  # its record says so
    except Exception:
        traceback.print_exc()
        with workspace.store.operations.editing(id) as job:
            job.reason = f"{job.reason} The details are in {workspace.store.job_folder(id)}."


def _carry_out(workspace: Workspace, active: ActiveOperation) -> None:
    job = active.record

    def tell(ahead: int) -> None:
        job.status = "waiting"
        active.hear(f"Waiting behind {count(ahead, 'job')}", False)

    jobs.wait_for_turn(workspace, job, tell)
    job.status = "running"
    active.hear("Working", False)
    returned = getattr(Study(workspace.folder), job.task)(*job.arguments, **job.options)
    job.result = brief(returned)
    if isinstance(returned, Batch):
        active.end_with(returned)
    if workspace.store.cancel_request(job.id).exists() and active.ending[0] == "failed":
        active.end_early("cancelled", "It was cancelled.")
    if active.ending[0] == "completed":
        _remove_uploads(workspace.store, job)


def _remove_uploads(store: Store, job: Operation) -> None:
    """Files that were dropped on the workbench have been copied into the study by now."""
    for path in (Path(argument) for argument in job.arguments if isinstance(argument, str)):
        if path.resolve().parent.parent == store.uploads.resolve():
            with suppress(OSError):  # another job may still need the rest of the folder
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink()
                path.parent.rmdir()


if __name__ == "__main__":
    grammar.defer()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    work(Path(sys.argv[1]), sys.argv[2])
