"""Executes one notebook in a sandbox, talking over its standard streams alone."""

import base64
import json
import queue
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from ascientist.lab.protocol import DATA_RECORDS_FILE
from ascientist.sandbox.base import LOST, STDERR, WORK, WRITABLE, MountedData, Sandbox
from ascientist.shipped import PACKAGE
from ascientist.text import MEGABYTE, one_line

MAX_OUTPUT_MB = 128
# The runner interrupts the kernel at the time limit. Code that ignores that is killed this much later.
GRACE_SECONDS = 15.0
STANDBY_SECONDS = 900

Ending = Literal[
    "finished",
    "timeout",
    "kernel_died",
    "out_of_memory",
    "disk_full",
    "too_many_processes",
    "too_much_output",
    "crashed",
]

BOOTSTRAP = """\
import gc, json, pathlib, sys
job, files = json.loads(sys.stdin.buffer.readline())
for name, text in files.items():
    path = pathlib.Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
sys.modules["rfc3987_syntax"] = None  # jsonschema would spend seconds on a grammar that no notebook needs
gc.disable()  # imports leave no garbage to speak of
from ascientist.lab.standby import main
gc.freeze()
gc.enable()
main(job, files)
"""


class Answerer(Protocol):
    """Who serves the code's model calls."""

    concurrency: int

    def answer(self, message: object) -> dict[str, Any]:
        """Called from several threads. What it raises ends the job."""


@dataclass
class SandboxOutput:
    ending: Ending = "crashed"
    files: dict[str, bytes] = field(default_factory=dict)  # the names are the sandbox's: never use one as a path
    log: str = ""
    lost: str = ""  # why the sandbox is out of reach, where that is known
    seconds: float = 0.0
    failure: Exception | None = None  # what the answerer raised

    def last_message(self) -> str:
        """Gives the likeliest reason for an ending that nothing else explains."""
        return one_line(self.lost or (self.log.strip().splitlines() or ["it said nothing"])[-1])[:300]


class _RunningSandbox:
    """A sandbox's running process, with a thread that reads its output."""

    def __init__(self, sandbox: Sandbox, seconds: float, data: Sequence[MountedData]) -> None:
        self._expires = time.monotonic() + seconds
        self._started_with = sandbox, list(data)
        self._process = sandbox.start(BOOTSTRAP, seconds, data)
        self.news = queue.Queue[tuple[int, bytes] | int | Exception | None]()  # an int: bytes that are no longer held
        self._writing = threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def serves(self, sandbox: Sandbox, seconds: float, data: Sequence[MountedData]) -> bool:
        in_time = time.monotonic() + seconds < self._expires
        return in_time and self._reader.is_alive() and self._started_with == (sandbox, list(data))

    def write(self, data: bytes) -> None:
        with self._writing, suppress(OSError, ValueError):  # if it ended early, its output says why
            self._process.write(data)

    def close(self) -> None:
        self._process.close()

    def _read(self) -> None:
        try:
            with suppress(OSError, ValueError):  # closed under the read
                for chunk in self._process.chunks():
                    self.news.put(chunk)
                    if self.news.qsize() > 1000:  # the sandbox writes faster than its lines are read
                        time.sleep(0.05)
        finally:
            self.news.put(None)


class Standby:
    """Holds a sandbox from one execution to the next, which then starts with its libraries imported.

    Code could tamper with the execution that follows it, so a run's own pilot and full stage get a new sandbox.
    """

    def __init__(self) -> None:
        self.process: _RunningSandbox | None = None

    def close(self) -> None:
        process = self.process
        self.process = None
        if process:
            process.close()


def execute(
    sandbox: Sandbox,
    files: Mapping[str, str],
    seconds: float,
    on_trials: Callable[[int, int], None],
    answerer: Answerer,
    data: Sequence[MountedData] = (),
    on_kept: Callable[[str, bytes], None] = lambda name, content: None,
    standby: Standby | None = None,
) -> SandboxOutput:
    """Sends the files, among them the notebook, and returns when it has ended.

    Nothing is left running, except an emptied sandbox in `standby`.
    """
    harness = {p.relative_to(PACKAGE.parent).as_posix(): p.read_text("utf-8") for p in (PACKAGE / "lab").rglob("*.py")}
    harness[DATA_RECORDS_FILE] = f"[{', '.join(item.record for item in data)}]"
    job: dict[str, Any] = {"seconds": seconds, "concurrency": answerer.concurrency, "standby": bool(standby)}
    job["other_folders"] = [folder for folder in WRITABLE if folder != WORK and sandbox.name != "local"]
    payload = json.dumps([job, {**files, **harness, "ascientist/__init__.py": ""}]).encode() + b"\n"
    kept: dict[str, int] = {}

    def keep(name: str, content: bytes) -> bool:
        """Keeps a file, or returns False if there is no room: the host takes no more than the sandbox could hold."""
        kept[name] = len(content) + 4096
        if sum(kept.values()) > sandbox.settings.disk_mb * MEGABYTE:
            return False
        on_kept(name, content)
        return True

    holder = standby or Standby()
    longest = seconds + 2 * GRACE_SECONDS
    reusable = False
    try:
        if not (holder.process and holder.process.serves(sandbox, longest, data)):
            holder.close()
            lifetime = longest + STANDBY_SECONDS if standby else longest
            holder.process = _RunningSandbox(sandbox, lifetime, data)
        started = time.monotonic()
        with closing(_Conversation(holder.process, answerer, on_trials, keep, bool(standby))) as conversation:
            outcome = conversation.hold(payload, started + seconds + GRACE_SECONDS)
        reusable = conversation.reusable
    finally:
        if not reusable:
            holder.close()
    outcome.seconds = time.monotonic() - started
    return outcome


class _Conversation:
    """Sends one job to a sandbox, and handles its events until the job ends.

    All blocking I/O is in other threads, so that the deadline and a cancel hold whatever the sandbox does.
    """

    def __init__(
        self,
        process: _RunningSandbox,
        answerer: Answerer,
        on_trials: Callable[[int, int], None],
        keep: Callable[[str, bytes], bool],
        stays: bool,
    ) -> None:
        self._news = process.news
        self._write = process.write
        self._stays = stays
        self._answerer = answerer
        self._on_trials = on_trials
        self._keep = keep
        self._outcome = SandboxOutput()
        self._questions = queue.Queue[tuple[int, object, int] | None]()
        self._servers = 0
        self._trials = (0, 0)
        self._told = 0.0
        self.reusable = False

    def hold(self, payload: bytes, deadline: float) -> SandboxOutput:
        threading.Thread(target=self._write, args=[payload], daemon=True).start()
        outcome = self._outcome
        line = bytearray()
        held = 0
        while (left := deadline - time.monotonic()) > 0:
            try:
                news = self._news.get(timeout=min(left, 0.5))
            except queue.Empty:
                continue
            if news is None or isinstance(news, Exception):
                outcome.failure = news
                return outcome
            if isinstance(news, int):
                held -= news
                if time.monotonic() - self._told > 1:  # money is being spent, though no trial may have ended
                    self._told = time.monotonic()
                    self._on_trials(*self._trials)
                continue
            stream, data = news
            held += len(data)
            if held > MAX_OUTPUT_MB * MEGABYTE:
                return SandboxOutput("too_much_output")
            if stream == LOST:
                outcome.lost = data.decode(errors="replace")
                continue
            if stream == STDERR:
                outcome.log = (outcome.log + data.decode(errors="replace"))[-4000:]
                continue
            *ends, rest = data.split(b"\n")
            for end in ends:
                if self._handle_event(bytes(line + end)):
                    return outcome
                line.clear()
            line += rest
        outcome.ending = "timeout"
        return outcome

    def close(self) -> None:
        for _ in range(self._servers):
            self._questions.put(None)

    def _serve(self) -> None:
        while question := self._questions.get():
            number, message, size = question
            try:
                answer = self._answerer.answer(message)
            except Exception as error:
                self._news.put(error)
                return
            self._write(f"{number} {json.dumps(answer)}\n".encode())
            self._questions.task_done()
            self._news.put(size)

    def _handle_event(self, line: bytes) -> bool:
        """Handles one event, and returns whether it was the last. A line that is no event is skipped."""
        try:
            event = json.loads(line) if line.startswith(b'{"event"') else None
        except (ValueError, RecursionError):
            return False
        match event:
            case {"event": "progress", "done": int(done), "total": int(total)}:
                self._trials = done, total
                self._on_trials(done, total)
            case {"event": "ask", "number": int(number), "question": message}:
                self._questions.put((number, message, len(line)))
                if self._servers < self._answerer.concurrency:
                    self._servers += 1
                    threading.Thread(target=self._serve, daemon=True).start()
            case {"event": "file", "name": str(name), "content": str(content)}:
                with suppress(ValueError):
                    self._outcome.files[name] = base64.b64decode(content)
            case {"event": "kept", "name": str(name), "content": str(content)}:
                self._news.put(len(line))
                with suppress(ValueError):
                    if not self._keep(name, base64.b64decode(content)):
                        self._outcome.ending = "disk_full"
                        return True
            case {"event": "end", "ending": "finished" | "timeout" | "kernel_died" as ending}:
                self._outcome.ending = ending
                # The keeper may yet say why it died.
                return ending == "timeout" or (ending == "finished" and not self._stays)
            case {"event": "ready"}:  # a late answer would be taken for the next job
                self.reusable = self._stays and not self._questions.unfinished_tasks
                return True
            case {
                "event": "limit",
                "ending": "timeout" | "out_of_memory" | "disk_full" | "too_many_processes" as limit,
            }:
                self._outcome.ending = limit
                return True
        return False
