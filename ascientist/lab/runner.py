"""The sandbox's main program: executes one notebook with papermill, and answers on standard output.

It starts in a folder that holds the job's files. Each line that it prints is one JSON event, and each line
that it reads answers a question; protocol.py lists both. When standard input closes the host is gone, so it ends all
that it started.
"""

import base64
import contextlib
import ctypes
import itertools
import json
import logging
import math
import os
import shutil
import sys
import threading
import time
import traceback
from multiprocessing.connection import Listener
from pathlib import Path
from typing import Any, NoReturn

import papermill
import psutil
from nbclient.exceptions import DeadKernelError
from nbclient.util import run_sync
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import Engine, papermill_engines

from ascientist.lab import kernel
from ascientist.lab.protocol import (
    CLOSING_KEY,
    CONCURRENCY_VARIABLE,
    FAILED_TRIAL_FILE,
    GATEWAY_VARIABLE,
    KEPT_SUFFIX,
    NOTEBOOK_FILE,
    OUTPUT_VARIABLE,
    PROGRESS_FILE,
    TRIALS_CELL,
    USED_SUFFIX,
)

TEXT_PER_CELL = 50_000
DISPLAYS_PER_CELL = 10_000_000
DISPLAYS_OF_TRIALS = 500_000
_PR_SET_CHILD_SUBREAPER = 36
_sending = threading.Lock()
_events = os.fdopen(os.dup(1), "w")  # no child keeps it, so no stray output can break into an event
_keeping = threading.Lock()
_kept: dict[Path, tuple[int, int]] = {}
_host_gone = threading.Event()
_callers: dict[int, Any] = {}


def send(**event: Any) -> None:
    with _sending:
        print(json.dumps(event), file=_events, flush=True)


class QuietClient(PapermillNotebookClient):  # type: ignore[misc]
    """Drops what a cell shows past its allowance, so that a print in a loop cannot swell the notebook."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._used: dict[tuple[int, bool], int] = {}

    def start_new_kernel_client(self) -> None:
        self.kc = run_sync(kernel.connect)(self.km)

    def output(self, outs: list[Any], msg: dict[str, Any], display_id: str | None, cell_index: int) -> Any:
        content = msg["content"]
        is_text = msg["msg_type"] == "stream"
        if msg["msg_type"] != "error" and CLOSING_KEY not in content.get("metadata", {}):
            displays = DISPLAYS_OF_TRIALS if self.nb.cells[cell_index].get("id") == TRIALS_CELL else DISPLAYS_PER_CELL
            allowance = TEXT_PER_CELL if is_text else displays
            used = self._used.get((cell_index, is_text), 0)
            room = allowance - used
            if room < 0:
                return None
            size = len(content["text"] if is_text else json.dumps(content))
            self._used[cell_index, is_text] = used + size
            if size > room:
                text = f"{content.get('text', '')[:room]}\n[The rest of this cell's output was dropped.]\n"
                msg = {**msg, "msg_type": "stream", "content": {"name": "stdout", "text": text}}
                msg["header"] = {**msg["header"], "msg_type": "stream"}
        return super().output(outs, msg, display_id, cell_index)


class LabEngine(Engine):  # type: ignore[misc]
    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, *, km: Any, deadline: float, **_: Any) -> Any:
        # An interrupt, unlike a kill, leaves a traceback that shows where the code was stuck.
        client = QuietClient(
            nb_man,
            kernel_name=kernel_name,
            km=km,
            timeout_func=lambda cell: max(1, math.ceil(deadline - time.monotonic())),
            interrupt_on_timeout=True,
            raise_on_iopub_timeout=False,
            record_timing=False,
            coalesce_streams=True,
        )
        path = nb_man.output_path
        nb_man.output_path = None  # nobody reads it before the end
        try:
            return client.execute()
        finally:
            nb_man.output_path = path


def end_children() -> None:
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            child.kill()


def gateway_address(work: Path) -> str | None:
    """The path of the gateway's socket. It may have about 100 bytes, and a cluster's temporary folder can be longer."""
    if len(bytes(work)) > 80 and Path("/proc/self/cwd").exists():
        return f"/proc/{os.getpid()}/cwd/.gateway"
    return str(work / ".gateway") if os.name == "posix" else None


def pass_questions(listener: Listener) -> None:
    for number in itertools.count():
        with contextlib.suppress(OSError, EOFError, ValueError):
            caller = listener.accept()
            question = json.loads(caller.recv_bytes())
            _callers[number] = caller
            send(event="ask", number=number, question=question)


def pass_answers(work: Path) -> None:
    """Passes each answer to its caller until the host is gone. Then cleans up, since nobody else will."""
    try:
        for line in sys.stdin.buffer:
            number, _, answer = line.partition(b" ")
            with contextlib.suppress(OSError, KeyError), _callers.pop(int(number)) as caller:
                caller.send_bytes(answer)
    finally:
        _host_gone.set()
        end_children()
        shutil.rmtree(work, ignore_errors=True)
        os._exit(1)


def report_progress(path: Path) -> None:
    told = b""
    while True:
        time.sleep(0.25)
        with contextlib.suppress(OSError, ValueError):
            text = path.read_bytes()
            if text != told:
                done, total = map(int, text.split())
                send(event="progress", done=done, total=total)
                told = text


def send_file(event: str, path: Path) -> None:
    if path.is_file() and not path.is_symlink():
        send(event=event, name=path.name, content=base64.b64encode(path.read_bytes()).decode())


def send_kept(output: Path) -> None:
    with _keeping:
        for path in sorted(output.glob(f"*{KEPT_SUFFIX}")):
            with contextlib.suppress(OSError):
                about = path.stat()
                stamp = about.st_mtime_ns, about.st_size
                if _kept.get(path) != stamp:
                    send_file("kept", path)
                    _kept[path] = stamp


def keep_sending(output: Path) -> None:
    while True:
        time.sleep(1)
        send_kept(output)


def execute(work: Path, output: Path, manager: Any, deadline: float) -> str:
    papermill_engines.register("lab", LabEngine)
    try:
        papermill.execute_notebook(
            work / NOTEBOOK_FILE,
            output / NOTEBOOK_FILE,
            engine_name="lab",
            kernel_name="python3",
            progress_bar=False,
            km=manager,
            deadline=deadline,
        )
    except DeadKernelError:
        return "kernel_died"
    except papermill.PapermillExecutionError:
        pass  # the notebook shows the error
    return "timeout" if time.monotonic() >= deadline else "finished"


def run(job: dict[str, Any], deadline: float) -> NoReturn:
    """Executes the job's notebook, and exits: with 0 if it came to its end or to an error of its own."""
    try:
        ending = _run(job, deadline)
        send(event="end", ending=ending)
        _sending.acquire()  # no other thread leaves half an event behind
        os._exit(0 if ending == "finished" else 1)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def _run(job: dict[str, Any], deadline: float) -> str:
    adopt_orphans()
    work = Path.cwd()
    output = work / ".output"
    output.mkdir()
    listener = Listener(gateway_address(work), backlog=128)
    os.environ[OUTPUT_VARIABLE] = str(output)
    os.environ[GATEWAY_VARIABLE] = str(listener.address)
    os.environ[CONCURRENCY_VARIABLE] = str(job["concurrency"])
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(work), os.environ.get("PYTHONPATH")]))
    sys.path.insert(0, str(work))
    manager = kernel.manager(work, _events.close)
    logging.disable(logging.WARNING)
    threading.Thread(target=pass_answers, args=[work], daemon=True).start()
    threading.Thread(target=pass_questions, args=[listener], daemon=True).start()
    threading.Thread(target=report_progress, args=[output / PROGRESS_FILE], daemon=True).start()
    threading.Thread(target=keep_sending, args=[output], daemon=True).start()
    try:
        ending = execute(work, output, manager, deadline)
    finally:
        end_children()
        if _host_gone.is_set():  # the kernel died of that, and the clean-up is under way
            threading.Event().wait()
    send_kept(output)
    for path in sorted(output.iterdir()):
        if path.suffix in (".ipynb", ".csv", USED_SUFFIX) or path.name == FAILED_TRIAL_FILE:
            send_file("file", path)
    return ending


def adopt_orphans() -> None:
    """Keeps within reach a process whose parent has ended."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
