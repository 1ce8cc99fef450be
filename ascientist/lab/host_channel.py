"""The kernel's channel to a model: through the runner in a sandbox, and from recorded calls anywhere else."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any

from ascientist.lab.protocol import GATEWAY_VARIABLE, call_key, calls_file

Answer = Callable[[dict[str, Any]], dict[str, Any]]
_recorded_lock = threading.Lock()
_in_this_process: list[Answer] = []


class NoReply(BaseException):
    """Not an Exception, so that code which catches those cannot go on with made-up values."""


@contextmanager
def answered_by(host: Answer) -> Iterator[None]:
    """For trials that run in the host's own process."""
    _in_this_process.append(host)
    try:
        yield
    finally:
        _in_this_process.pop()


def has_host() -> bool:
    return bool(_in_this_process) or GATEWAY_VARIABLE in os.environ


def exchange(question: dict[str, Any]) -> dict[str, Any]:
    """The reply, and whether a model had to be asked for it."""
    if _in_this_process:
        return _in_this_process[-1](question)
    if address := os.environ.get(GATEWAY_VARIABLE):
        with Client(address) as connection:  # one for each call, which suits threads and forks alike
            connection.send_bytes(json.dumps(question).encode())
            return dict(json.loads(connection.recv_bytes()))
    with _recorded_lock:
        recorded = _recorded(Path.cwd())
        key = call_key(question["request"], question["seed"], question["order"])
        if key not in recorded:
            recorded[key] = _ask_own_gateway(question)
        return {"reply": recorded[key], "sent": False}


@cache
def _recorded(folder: Path) -> dict[str, Any]:
    lines = [line for path in sorted(folder.glob(calls_file("*"))) for line in path.read_bytes().splitlines()]
    calls = [json.loads(line) for line in lines if line.strip()]
    return {call_key(call["request"], call["seed"], call["order"]): call["reply"] for call in calls}


def _ask_own_gateway(question: dict[str, Any]) -> Any:
    if not os.environ.get("ASCIENTIST_MODEL"):
        raise NoReply(
            f"This model call is not among those recorded in {Path.cwd()}. Run the notebook in its own folder "
            "(papermill has --cwd). Other seeds or prompts need a model: set ASCIENTIST_MODEL and its key."
        )
    gateway = _own_gateway()
    assert gateway.stdin and gateway.stdout
    try:
        print(json.dumps(question), file=gateway.stdin, flush=True)
        answer = json.loads(gateway.stdout.readline() or '{"error": "The gateway ended. Run `ascientist doctor`."}')
    except BaseException:  # after an interrupt, its next line would answer the wrong question
        gateway.kill()
        _own_gateway.cache_clear()
        raise
    if "error" in answer:
        raise NoReply(answer["error"])
    return answer["reply"]


@cache
def _own_gateway() -> "subprocess.Popen[str]":
    """A notebook that is run by hand has no host, so it starts one, which ends with the kernel."""
    command = [sys.executable, "-P", "-m", "ascientist.workflow.context.notebook_gateway"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True)
