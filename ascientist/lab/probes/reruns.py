"""Where the probes run a condition again: in silence, under watch, and without a call to any model."""

import copy
import math
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

import numpy as np

from ascientist.lab.arms import Arm, Condition, measure
from ascientist.lab.params import params_of
from ascientist.lab.probes.source import CodePlace, NotebookSource
from ascientist.lab.trial import Exchange, Trial, fingerprint

HOT_CALLS = 100
SPARE_SECONDS = 10
Returned = Callable[[Any], None]


class Abandoned(BaseException):
    """Ends a rerun that cannot go on. The experiment's `except Exception` does not catch it."""


class Watcher:
    """Sees a rerun's frames. It may change what the code is given, between `__enter__` and `__exit__`."""

    tampers = False
    events: tuple[str, ...] = ()  # of the experiment's own code, which `own` is given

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
        """Whether `library` is to see calls of this function of other code."""
        return False

    def library(self, frame: FrameType) -> Returned | None:
        """What it returns is given the call's result."""
        return None

    def reply(self, reply: Any) -> Any:
        return reply


class _ReplayedTrial(Trial):
    """Answers each model call with the reply that the stage's own trial got."""

    def __init__(self, first: Arm, reruns: "Reruns", watchers: Sequence[Watcher]) -> None:
        params = params_of(reruns.plan, reruns.stage, first.condition)
        super().__init__(first.seed, reruns.stage, params, first.condition, index=first.index, setting=reruns.setting)
        self._left = list(first.exchanges)
        self._watchers = watchers
        self.abandoned = False

    def _call(self, kind: str, content: Any, options: dict[str, Any]) -> Any:
        request = fingerprint(content, options)
        fitting = [index for index, exchange in enumerate(self._left) if exchange[:2] == (kind, request)]
        if not fitting and not any(watcher.tampers for watcher in self._watchers):  # a prompt with the time in it
            fitting = [index for index, exchange in enumerate(self._left) if exchange.kind == kind]
        if not fitting:
            self.abandoned = True
            raise Abandoned
        reply = self._left.pop(fitting[0]).reply
        self._exchanges.append(Exchange(kind, request, None))
        if isinstance(reply, Exception):
            raise reply
        reply = copy.deepcopy(reply)
        for watcher in self._watchers:
            reply = watcher.reply(reply)
        return reply


@dataclass
class Reruns:
    plan: dict[str, Any]
    stage: str
    conditions: dict[str, Condition]
    source: NotebookSource
    arms: dict[str, dict[int, Arm]]  # condition: seed: the stage's own arm
    setting: Mapping[str, Any] = field(default_factory=dict)
    give: Callable[[Trial], None] | None = None  # of an owned design: gives a trial its rows or its item
    count: int = 0
    made: set[str] = field(default_factory=set)
    observations: list[dict[str, Any]] = field(default_factory=list)

    @property
    def seeds(self) -> list[int]:
        return list(next(iter(self.arms.values())))

    @property
    def repeatable(self) -> list[str]:
        return [name for name, metric in self.plan["metrics"].items() if metric.get("repeatable", True)]

    def column(self, condition: str, metric: str) -> Any:
        return np.array([arm.metrics[metric] for arm in self.arms[condition].values()])

    def observe(
        self,
        kind: str,
        condition: str,
        evidence: str,
        metric: str | None = None,
        at: CodePlace | None = None,
        **facts: Any,
    ) -> None:
        """Notes what was seen, once for each kind, condition, metric and place."""
        cell = (at or self.source.place(self.conditions[condition])).cell
        key = {"kind": kind, "condition": condition, "metric": metric, "cell": cell}
        numbers = {name: float(value) for name, value in {**facts, "line": at.line if at else 0}.items()}
        if not any(
            key.items() <= seen.items() and seen["facts"]["line"] == numbers["line"] for seen in self.observations
        ):
            self.observations.append({**key, "evidence": evidence[:1000], "facts": numbers})

    def has(self, kind: str, condition: str) -> bool:
        return any((seen["kind"], seen["condition"]) == (kind, condition) for seen in self.observations)

    def rerun(self, condition: str, seed: int, *watchers: Watcher) -> dict[str, float] | None:
        """The condition's metrics on that seed. None if it did not come to an end."""
        from IPython.utils.capture import capture_output

        first = self.arms[condition][seed]
        trial = _ReplayedTrial(first, self, watchers)
        if self.give:
            self.give(trial)
        self.count += 1
        slowest = max(first.seconds, next(iter(self.arms[condition].values())).seconds)

        def watched(trial: Trial) -> Any:
            for watcher in watchers:
                watcher.begin(trial)
            with _tracing(self.source.namespace, watchers):
                return self.conditions[condition](trial)

        unbounded = {name: {"score": metric.get("score")} for name, metric in self.plan["metrics"].items()}
        with ExitStack() as stack:
            stack.enter_context(capture_output())
            stack.enter_context(warnings.catch_warnings(action="ignore"))
            for watcher in watchers:
                stack.enter_context(watcher)
            try:
                with _deadline(SPARE_SECONDS + 8 * slowest):  # changed data can keep a loop from ending
                    metrics = measure(watched, trial, unbounded).metrics
            except (Exception, Abandoned, SystemExit):
                return None
        return None if trial.abandoned else metrics


def close(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-7, abs_tol=1e-12)


@contextmanager
def _tracing(namespace: dict[str, Any], watchers: Sequence[Watcher]) -> Iterator[None]:
    """Sends the frames' events to the watchers. A watcher's own error is dropped, so the experiment never sees it."""

    wanted: dict[int, list[Watcher]] = {}  # by the code's id, since hashing code is slow
    alive: list[CodeType] = []
    calls: dict[int, int] = {}

    def in_own_code(frame: FrameType, event: str, value: Any) -> Any:
        lines = False
        for watcher in watchers:
            if event in watcher.events:
                try:
                    watcher.own(frame, event, value)
                    lines = lines or watcher.wants_lines(frame)
                except Exception:
                    continue
        frame.f_trace_lines = lines or (event == "exception" and frame.f_trace_lines)
        return in_own_code

    def in_hot_code(frame: FrameType, event: str, value: Any) -> Any:
        if event == "exception":
            in_own_code(frame, event, value)
        return in_hot_code

    def on_call(frame: FrameType, event: str, value: Any) -> Any:
        code = frame.f_code
        if frame.f_globals is namespace:
            calls[id(code)] = times = calls.get(id(code), 0) + 1
            if times > HOT_CALLS:  # an inner loop, where only a caught error is still of interest
                if not code.co_exceptiontable:
                    return None
                frame.f_trace_lines = False
                return in_hot_code
            return in_own_code(frame, event, value)
        if id(code) not in wanted:
            wanted[id(code)] = [w for w in watchers if w.wants(code, frame.f_globals.get("__name__") or "")]
            alive.append(code)
        if not wanted[id(code)]:
            return None
        waiting = []
        for watcher in wanted[id(code)]:
            try:
                if returned := watcher.library(frame):
                    waiting.append(returned)
            except Exception:
                continue
        if not waiting:
            return None
        frame.f_trace_lines = False

        def on_return(_: FrameType, event: str, value: Any) -> Any:
            if event == "return":
                for returned in waiting:
                    with suppress(Exception):
                        returned(value)
            return on_return

        return on_return

    earlier = sys.gettrace()
    sys.settrace(on_call if watchers else earlier)
    try:
        yield
    finally:
        sys.settrace(earlier)


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    def end(*_: object) -> None:
        raise Abandoned

    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGALRM, end)
    signal.setitimer(signal.ITIMER_REAL, seconds, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
