"""Sends the events of a rerun's frames to its watchers."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from ascientist.lab.probes.source import NotebookSource
from ascientist.lab.trial import Trial

HOT_CALLS = 100
SPARE_FRAMES = 100  # the watchers' own, on top of the deepest recursion
Returned = Callable[[Any], None]


class Watcher:
    """Sees a rerun's frames. It may change what the code is given, between `__enter__` and `__exit__`."""

    tampers = False
    stops = False  # whether it may end the rerun early, which also ends the tracing
    events: tuple[str, ...] = ()  # of the experiment's own code, which `own` is given
    check = "leaks"  # what the audit cannot check if this watcher fails, in a user's words
    fault: Exception | None = None  # its own first error, which the experiment never sees

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        pass

    def begin(self, trial: Trial) -> None:
        pass

    def wants_lines(self, frame: FrameType) -> bool:
        return False

    def own(self, frame: FrameType, event: str, value: Any) -> None:
        """An event in the experiment's own code."""

    def wants(self, code: CodeType, module: str) -> bool:
        """Whether `library` is to see calls of this function of other code. The answer is kept for the class."""
        return False

    def library(self, frame: FrameType) -> Returned | None:
        """What it returns is given the call's result."""
        return None

    def reply(self, reply: Any) -> Any:
        return reply

    def counted(self, calls: list[tuple[CodeType, int]]) -> None:
        """Is given, at the end, each of the experiment's functions that ran, with the number of its calls."""

    def note_fault(self, error: Exception) -> None:
        self.fault = self.fault or error


class Tracer:
    """Traces the reruns of one stage."""

    def __init__(self, source: NotebookSource) -> None:
        self._source = source
        # For each line-up of watchers, the places of those that want a function. By its id, as hashing code is slow.
        self._wanted: dict[tuple[Any, ...], dict[int, list[int]]] = {}
        self._alive: dict[int, CodeType] = {}

    @contextmanager
    def tracing(self, watchers: Sequence[Watcher]) -> Iterator[None]:
        if not watchers:
            yield
            return
        calls: dict[int, int] = {}
        on_call = self._on_call(watchers, calls)
        earlier, limit = sys.gettrace(), sys.getrecursionlimit()
        sys.setrecursionlimit(limit + SPARE_FRAMES)
        sys.settrace(on_call)
        try:
            yield
        finally:
            lost = sys.gettrace() is not on_call and not any(watcher.stops for watcher in watchers)
            sys.settrace(earlier)
            sys.setrecursionlimit(limit)
        for watcher in watchers:
            watcher.counted([(self._alive[key], times) for key, times in calls.items()])
            if lost:
                watcher.note_fault(RuntimeError("tracing was switched off"))

    def _on_call(self, watchers: Sequence[Watcher], calls: dict[int, int]) -> Callable[..., Any]:
        namespace, adopt, alive = self._source.namespace, self._source.adopt, self._alive
        wanted = self._wanted.setdefault(tuple(type(watcher).wants for watcher in watchers), {})
        asking = [(place, w.wants) for place, w in enumerate(watchers) if type(w).wants is not Watcher.wants]
        listening = {
            event: [watcher for watcher in watchers if event in watcher.events]
            for event in ("call", "line", "return", "exception")
        }

        def in_own_code(frame: FrameType, event: str, value: Any) -> Any:
            lines = False
            for watcher in listening[event]:
                try:
                    watcher.own(frame, event, value)
                    lines = lines or watcher.wants_lines(frame)
                except Exception as error:
                    watcher.note_fault(error)
            frame.f_trace_lines = lines or (event == "exception" and frame.f_trace_lines)
            return in_own_code

        def in_hot_code(frame: FrameType, event: str, value: Any) -> Any:
            if event == "exception":
                in_own_code(frame, event, value)
            return in_hot_code

        def on_call(frame: FrameType, event: str, value: Any) -> Any:
            code = frame.f_code
            key = id(code)
            if key in wanted:
                return _in_library(frame, [watchers[place] for place in wanted[key]]) if wanted[key] else None
            if frame.f_globals is namespace or key in calls or adopt(frame.f_globals):
                calls[key] = times = calls.get(key, 0) + 1
                if times <= HOT_CALLS:
                    alive[key] = code
                    return in_own_code(frame, event, value)
                if not code.co_exceptiontable:  # an inner loop, where only a caught error is still of interest
                    return None
                frame.f_trace_lines = False
                return in_hot_code
            alive[key] = code
            module = frame.f_globals.get("__name__") or ""
            wanted[key] = [place for place, wants in asking if wants(code, module)]
            return on_call(frame, event, value)

        return on_call


def _in_library(frame: FrameType, watchers: list[Watcher]) -> Callable[..., Any] | None:
    waiting = []
    for watcher in watchers:
        try:
            if returned := watcher.library(frame):
                waiting.append((watcher, returned))
        except Exception as error:
            watcher.note_fault(error)
    if not waiting:
        return None
    frame.f_trace_lines = False
    raised = False

    def on_return(_: FrameType, event: str, value: Any) -> Any:
        nonlocal raised
        if event != "return":
            raised = True
            return on_return
        for watcher, returned in waiting:
            try:
                returned(value)
            except Exception as error:
                if not (raised and value is None):  # a call that failed has nothing to be seen
                    watcher.note_fault(error)
        return on_return

    return on_return
