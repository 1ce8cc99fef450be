"""The detached worker: `python -m ascientist.worker FOLDER JOB` carries out one job and records how it went."""

import shutil
import signal
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from ascientist.errors import AscientistError, explain
from ascientist.records.idea import Idea
from ascientist.records.job import Job
from ascientist.records.paper import Paper
from ascientist.records.plan import Experiment
from ascientist.records.run import Batch, Run
from ascientist.store.folder import Store
from ascientist.study import Study
from ascientist.text import count, one_line
from ascientist.workflow.context import progress
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations import jobs
from ascientist.workflow.operations.cancellation import Cancelled, cancellable

_MAX_NOTICES = 20


def work(folder: Path, id: str) -> None:
    workspace = Workspace(folder)
    store = workspace.store
    with store.working_on(id):
        job = store.jobs.get(id)
        try:
            with cancellable(store.cancel_request(id)):
                _carry_out(workspace, job)
        except Cancelled:
            job.status = "cancelled"
        except KeyboardInterrupt:
            job.status, job.reason = "interrupted", "It was stopped."
        except Exception as error:
            job.status, job.reason = "failed", explain(error)
            if not isinstance(error, AscientistError):
                traceback.print_exc()
                job.reason += f" The details are in {store.job_folder(id)}."
        job.activity = ""
        store.jobs.save(job)
    if job.status == "completed":
        _remove_uploads(store, job)


def _carry_out(workspace: Workspace, job: Job) -> None:
    saving = threading.Lock()

    def hear(text: str, lasting: bool = False) -> None:
        with saving:
            if lasting and text not in job.notices:
                job.notices = [*job.notices, text][-_MAX_NOTICES:]
            elif lasting or text == job.activity:
                return
            else:
                job.activity = text
            workspace.store.jobs.save(job)

    if workspace.store.cancel_request(job.id).exists():  # before anything is spent
        raise Cancelled
    job.status = "waiting"
    jobs.wait_for_turn(workspace, job, lambda ahead: hear(f"Waiting behind {count(ahead, 'job')}"))
    job.status = "running"
    hear("Working")
    progress.listeners.append(hear)
    returned = getattr(Study(workspace.folder), job.task)(*job.arguments, **job.options)
    job.status, job.result = "completed", _brief(returned)
    if isinstance(returned, Batch) and returned.problems:
        job.status, job.reason = "failed", one_line(" ".join(returned.problems))
    elif isinstance(returned, Batch) and any(run.status == "cancelled" for run in returned.runs):
        job.status = "cancelled"


def _brief(value: Any) -> Any:
    """A stored record is given by its id and what was found out about it, since the store has the rest."""
    if isinstance(value, Batch | list):
        return [_brief(item) for item in (value.runs if isinstance(value, Batch) else value)]
    if isinstance(value, Paper | Idea | Experiment | Run) and value.id:
        stored = next(kind for kind in (Paper, Idea, Experiment, Run) if isinstance(value, kind))
        added = value.model_dump(mode="json", exclude=set(stored.model_fields))
        return {"id": value.id, **added} if added else value.id
    return to_jsonable_python(value, fallback=str)


def _remove_uploads(store: Store, job: Job) -> None:
    """Files that were dropped on the workbench have been copied into the study by now."""
    for path in (Path(argument) for argument in job.arguments if isinstance(argument, str)):
        if path.resolve().parent.parent == store.uploads.resolve():
            with suppress(OSError):  # another job may still need the rest of the batch
                shutil.rmtree(path) if path.is_dir() else path.unlink()
                path.parent.rmdir()


if __name__ == "__main__":
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]  # spares nbformat's import two seconds
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    work(Path(sys.argv[1]), sys.argv[2])
