"""The queue of jobs. Each has a detached process of its own, so it outlives the kernel that asked for it."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import timedelta

from pydantic import JsonValue

from ascientist.records.base import now
from ascientist.records.job import Job
from ascientist.store.folder import Store
from ascientist.text import one_line
from ascientist.workflow.context.people import signature
from ascientist.workflow.context.workspace import Workspace

# These execute notebooks. They queue apart from the rest, so that a long run does not hold up a plan.
_IN_A_SANDBOX = ("run", "resume", "discover", "demo", "batch", "check_codeblocks", "run_method", "bench")
_OTHERS_AT_ONCE = 4
_BYTES_FOR_A_JOB = 900 << 20  # with its share of JupyterLab and the kernel
_TIME_TO_START = timedelta(minutes=2)
_LOG = "log.txt"

# It starts the worker and ends at once. The worker is then no descendant of the kernel, whose restart ends those.
_LAUNCHER = """\
import os, subprocess, sys
apart = {"creationflags": 0x208} if os.name == "nt" else {"start_new_session": True}
subprocess.Popen([sys.executable, "-P", "-m", "ascientist.worker", *sys.argv[1:]], **apart)
"""


def submit(store: Store, task: str, arguments: list[JsonValue], options: dict[str, JsonValue]) -> Job:
    """The same call, while it is still under way, is that job: a second click spends nothing."""
    with store.database.transaction():
        for job in all_jobs(store):
            if job.live and (job.task, job.arguments, job.options) == (task, arguments, options):
                return job
        job = store.jobs.add(Job(task=task, arguments=arguments, options=options, author=signature()))
    store.job_folder(job.id).mkdir(parents=True, exist_ok=True)
    with (store.job_folder(job.id) / _LOG).open("wb") as log:
        command = [sys.executable, "-I", "-S", "-c", _LAUNCHER, str(store.folder), job.id]
        subprocess.run(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, check=True)
    return job


def all_jobs(store: Store) -> list[Job]:
    return [as_it_stands(store, job) for job in store.jobs.all()]


def as_it_stands(store: Store, job: Job) -> Job:
    if not job.live or store.is_worked_on(job.id):
        return job
    job = store.jobs.get(job.id)  # it may have begun or ended since it was read
    if not job.live or store.is_worked_on(job.id):
        return job
    log = store.job_folder(job.id) / _LOG
    said = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
    if job.status != "starting":
        job.status, job.activity, job.reason = "interrupted", "", "The process that did it ended."
    elif now() - job.started > _TIME_TO_START or any(line.startswith("Traceback") for line in said):
        job.status, job.reason = "failed", f"Its process did not start. {one_line(said[-1]) if said else ''}".strip()
    return job


def wait(store: Store, id: str) -> Job:
    while (job := as_it_stands(store, store.jobs.get(id))).live:
        time.sleep(0.2)
    return job


def wait_for_turn(workspace: Workspace, job: Job, tell: Callable[[int], None]) -> None:
    """Returns when few enough earlier jobs of its kind are left. Until then it tells how many."""
    store, sandboxed = workspace.store, job.task in _IN_A_SANDBOX
    room = max(2, (os.cpu_count() or 1) // workspace.settings.sandbox.cores) if sandboxed else _OTHERS_AT_ONCE
    if (memory := os.environ.get("MEM_LIMIT", "")).isdigit():  # in bytes, from JupyterHub and Binder
        room = max(1, min(room, int(memory) // _BYTES_FOR_A_JOB))
    jobs = store.jobs.all()
    earlier = jobs[: [other.id for other in jobs].index(job.id)]
    ahead = [other for other in earlier if (other.task in _IN_A_SANDBOX) == sandboxed]
    while len(ahead := [other for other in ahead if as_it_stands(store, other).live]) >= room:
        tell(len(ahead))
        time.sleep(0.5)


def clear(store: Store, id: str) -> Job:
    """Takes an ended job out of view, and drops its result, which may be large."""
    with store.database.transaction():
        job = as_it_stands(store, store.jobs.get(id))
        if not job.live:
            job.cleared, job.result = True, None
            store.jobs.save(job)
    return job
