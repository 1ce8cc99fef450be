"""Jobs: operations with a detached process of their own, which outlives the kernel that asked for it."""

import os
import subprocess
import sys
import time
from collections.abc import Callable

from pydantic import JsonValue

from ascientist.records.work.operation import Operation
from ascientist.records.work.registry import REGISTRY
from ascientist.store.folder import Store
from ascientist.workflow.context.people import AGENT_VARIABLE, acting_agent, signature
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations.status import LOG_FILE, as_it_stands, open_operations

_OTHERS_AT_ONCE = 4
_BYTES_FOR_A_JOB = 900 << 20  # with its share of JupyterLab and the kernel
# It starts the worker and ends at once. The worker is then no descendant of the kernel, whose restart ends those.
_LAUNCHER = """\
import os, subprocess, sys
apart = {"creationflags": 0x208} if os.name == "nt" else {"start_new_session": True}
subprocess.Popen([sys.executable, "-P", "-m", "ascientist.worker", *sys.argv[1:]], **apart)
"""


def submit(store: Store, task: str, arguments: list[JsonValue], options: dict[str, JsonValue]) -> Operation:
    """The same call, while it is still under way, is that job: a second click spends nothing."""
    with store.database.transaction():
        for job in open_operations(store):
            if job.detached and job.live and (job.task, job.arguments, job.options) == (task, arguments, options):
                return job
        job = Operation(task=task, arguments=arguments, options=options, author=signature(), detached=True)
        job.by_agent = bool(acting_agent())
        job.unfinished = REGISTRY[task].long
        store.operations.add(job)
    store.job_folder(job.id).mkdir(parents=True, exist_ok=True)
    with (store.job_folder(job.id) / LOG_FILE).open("wb") as log:
        command = [sys.executable, "-I", "-S", "-c", _LAUNCHER, str(store.folder), job.id]
        variables = os.environ | {AGENT_VARIABLE: acting_agent()}
        subprocess.run(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=variables, check=True)
    return job


def wait(store: Store, id: str) -> Operation:
    while (operation := as_it_stands(store, store.operations.get(id))).live:
        time.sleep(0.2)
    return operation


def wait_for_turn(workspace: Workspace, job: Operation, tell: Callable[[int], None]) -> None:
    """Returns when few enough earlier jobs of its kind are left. Until then it tells how many.

    Those that execute code queue apart from the rest, so that a long run does not hold up a plan.
    """
    store = workspace.store
    executes = REGISTRY[job.task].executes
    room = max(2, (os.cpu_count() or 1) // workspace.settings.sandbox.cores) if executes else _OTHERS_AT_ONCE
    if (memory := os.environ.get("MEM_LIMIT", "")).isdigit():  # in bytes, from JupyterHub and Binder
        room = max(1, min(room, int(memory) // _BYTES_FOR_A_JOB))
    ahead = []
    for other in store.operations.open():
        if other.id == job.id:
            break
        if other.detached and not other.parent and REGISTRY[other.task].executes == executes:
            ahead.append(other)
    while len(ahead := [other for other in ahead if as_it_stands(store, other).live]) >= room:
        tell(len(ahead))
        time.sleep(0.5)


def clear(store: Store, id: str) -> Operation:
    """Takes an ended operation out of view, and drops its result, which may be large."""
    with store.database.transaction():
        operation = as_it_stands(store, store.operations.get(id))
        if not operation.live:
            operation.cleared = True
            operation.result = None
            store.operations.save(operation)
    return operation
