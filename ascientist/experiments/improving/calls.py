"""The host's side of the commands that a search runs: it hands each sandbox its next call, and takes the score."""

import math
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, cast

import nbformat

from ascientist.experiments.notebooks.execution import Execution, execution_of, held_and_shown
from ascientist.experiments.notebooks.handover import WithHolder
from ascientist.experiments.notebooks.rendering import render_race
from ascientist.lab.edits import Edit
from ascientist.lab.protocol import NOTEBOOK_FILE
from ascientist.models.gateway import Gateway
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.draw import Draw
from ascientist.sandbox import conversation
from ascientist.sandbox.base import MountedData, Sandbox
from ascientist.text import one_line, printable

if TYPE_CHECKING:
    from ascientist.lab.designs.arm_holder import ArmHolder


@dataclass(eq=False)
class Side:
    """One version of the code, with its score in each trial so far."""

    edits: Sequence[Edit]
    timeout: float = math.inf  # of one run
    scores: dict[int, float] = field(default_factory=dict)
    seconds: list[float] = field(default_factory=list)


Call = tuple[Side, int]  # with the trial's index


@dataclass(frozen=True)
class Failed:
    side: Side
    problem: str
    output: str = ""


class Schedule(Protocol):
    def wanted(self) -> Iterator[Call]:
        """The calls that have no score yet and may be needed, the most urgent first."""


class Calls:
    """Shares a schedule among sandboxes. The first call that fails ends it."""

    def __init__(self, schedule: Schedule, on_scored: Callable[[], None], is_late: Callable[[], bool]) -> None:
        self.failed: Failed | None = None
        self.made = 0
        self._schedule = schedule
        self._on_scored = on_scored
        self._is_late = is_late
        self._under_way: list[Call] = []
        self._lock = threading.Lock()

    def next(self) -> Call | None:
        with self._lock:
            call = next(self._waiting(), None)
            if call:
                self._under_way.append(call)
            return call

    def has_more(self) -> bool:
        with self._lock:
            return any(self._waiting())

    def score(self, call: Call, value: float, seconds: float) -> None:
        side, index = call
        with self._lock:
            self._under_way.remove(call)
            self.made += 1
            side.scores[index] = value
            side.seconds.append(seconds)
            self._on_scored()

    def fail(self, call: Call, problem: str, output: str = "") -> None:
        with self._lock:
            self.made += 1
            self.failed = self.failed or Failed(call[0], problem, output)

    def give_back(self, call: Call) -> None:
        with self._lock, suppress(ValueError):
            self._under_way.remove(call)

    def _waiting(self) -> Iterator[Call]:
        if not self.failed and not self._is_late():
            yield from (call for call in self._schedule.wanted() if call not in self._under_way)


class Caller:
    """Answers one sandbox. All that it sends is untrusted."""

    def __init__(self, calls: Calls, plan: Plan, metric: str, may_install: bool) -> None:
        self.call: Call | None = None  # that is under way
        self.concurrency = 1
        self._calls = calls
        self._plan = plan
        self._metric = metric
        self._may_install = may_install
        self._holder: ArmHolder | None = None

    def execute(
        self,
        sandbox: Sandbox,
        files: Mapping[str, str],
        draw: Draw,
        data: Sequence[MountedData],
        seconds: float,
        standby: conversation.Standby | None,
        gateway: Gateway,
    ) -> Execution:
        """Runs calls until there is none for this sandbox. A problem of the execution is one of the sandbox itself."""
        self.give_back()
        sent = render_race(self._plan, draw)
        holder, shown = held_and_shown(self._plan, "pilot", draw, data)
        self._holder = cast("ArmHolder | None", holder)
        answerer = WithHolder(self, holder) if holder else self
        files = {**files, NOTEBOOK_FILE: nbformat.writes(sent)}
        outcome = conversation.execute(sandbox, files, seconds, lambda *_: None, answerer, shown, standby=standby)
        return execution_of(outcome, sent, sandbox, self._plan, "pilot", data, gateway, seconds)

    def give_back(self) -> None:
        if self.call:
            self._calls.give_back(self.call)
        self.call = None

    def answer(self, message: object) -> dict[str, Any]:
        call = self.call
        match message:
            case {"race": "next"} if call is None:
                return self._next()
            case {"race": "ran", "metrics": dict(metrics), "seconds": float(seconds)} if call:
                self._take(call, metrics, seconds)
            case {"race": "failed", "error": str(error), "output": str(output)} if call:
                self._calls.fail(call, one_line(error)[:600], printable(output)[-4000:])
            case _:
                return {}
        self.call = None
        return {}

    def _next(self) -> dict[str, Any]:
        self.call = self._calls.next()
        if self.call is None:
            return {}
        side, index = self.call
        if self._holder:
            self._holder.begin_call(next(iter(self._plan.conditions)), index)
        return {"edits": side.edits, "index": index, "timeout": side.timeout, "may_install": self._may_install}

    def _take(self, call: Call, metrics: dict[str, Any], seconds: float) -> None:
        value = metrics.get(self._metric)
        if self._holder:
            from ascientist.lab.designs.holder import Refused  # which needs pandas

            try:
                value = self._holder.score_of_the_call(self._metric, call[1])
            except Refused as refused:
                self._calls.fail(call, str(refused))
                return
        if isinstance(value, float) and abs(value) < 1e150 and math.isfinite(seconds):
            self._calls.score(call, value, seconds)
        else:
            self._calls.fail(call, f"The command gave no usable number for {self._metric}.")
