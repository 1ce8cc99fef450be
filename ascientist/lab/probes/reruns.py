"""Where the probes run a condition again: in silence, under watch, and without a call to any model."""

import copy
import math
import signal
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ascientist.lab.arms import Arm, Condition, ExperimentError, measure
from ascientist.lab.params import params_of
from ascientist.lab.probes.source import CodePlace, NotebookSource
from ascientist.lab.probes.tracing import Returned as Returned
from ascientist.lab.probes.tracing import Tracer
from ascientist.lab.probes.tracing import Watcher as Watcher
from ascientist.lab.trial import Exchange, Trial, fingerprint

SPARE_SECONDS = 10
# What a formula raises for values that it is not made for.
NO_SCORE = (TypeError, ValueError, LookupError, ArithmeticError)


class Abandoned(BaseException):
    """Ends a rerun that cannot go on. The experiment's `except Exception` does not catch it."""


class _OutOfTime(Abandoned):
    pass


class _ReplayedTrial(Trial):
    """Answers each model call with the reply that the stage's own trial got."""

    def __init__(self, first: Arm, reruns: "Reruns", watchers: Sequence[Watcher]) -> None:
        params = params_of(reruns.plan, reruns.stage, first.condition)
        super().__init__(first.seed, reruns.stage, params, first.condition, index=first.index, setting=reruns.setting)
        self._left = list(first.exchanges)
        self._asked = {exchange[:2] for exchange in first.exchanges}
        self._reruns = reruns
        self._watchers = watchers
        self.abandoned = False

    def _call(self, kind: str, content: Any, options: dict[str, Any]) -> Any:
        request = fingerprint(content, options)
        fitting = [index for index, exchange in enumerate(self._left) if exchange[:2] == (kind, request)]
        if (kind, request) not in self._asked and (shared := self._reruns.exchanges.get((kind, request))):
            fitting = [len(self._left)]  # the code keeps its replies, and another trial had asked for this one
            self._left.append(shared)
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
    work: dict[str, dict[str, Any]] = field(default_factory=dict)  # condition: what was counted in one trial
    reset: Callable[[], object] = tuple  # puts the experiment's variables back as they were before the first trial
    failure: str = ""  # why the last rerun did not come to an end
    lacked_reply: bool = False  # whether that was a model call which the stage had not made
    unpaid: set[str] = field(default_factory=set)  # the conditions of which any rerun ended so
    _float_errors: Any = field(default_factory=np.geterr)  # what the experiment has NumPy do about them

    @cached_property
    def exchanges(self) -> dict[tuple[str, int], Exchange]:
        arms = (arm for by_seed in self.arms.values() for arm in by_seed.values())
        return {(exchange.kind, exchange.request): exchange for arm in arms for exchange in arm.exchanges}

    @cached_property
    def _tracer(self) -> Tracer:
        return Tracer(self.source)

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
        place = at or self.source.place(self.conditions[condition])
        key = {"kind": kind, "condition": condition, "metric": metric, "cell": place.cell}
        if place.file:
            key["in_module"] = str(place)
        numbers = {name: float(value) for name, value in {**facts, "line": at.line if at else 0}.items()}
        alike = [seen for seen in self.observations if key.items() <= seen.items()]
        if not any(_is_the_same(seen["facts"], numbers) for seen in alike):
            self.observations.append({**key, "evidence": evidence[:1000], "facts": numbers})

    def unprobed(
        self,
        condition: str,
        check: str,
        cause: str,
        *facts: str,
        metric: str | None = None,
        at: CodePlace | None = None,
    ) -> None:
        """Notes that the check for something could not run. The audit chooses its advice by the facts."""
        evidence = f"The check for {check} could not run on {condition}, because {cause}"
        self.observe("unprobed", condition, evidence, metric, at, **dict.fromkeys(facts, True))

    @contextmanager
    def scoring(self, condition: str, check: str, metric: str | None, *, only_warns: bool) -> Iterator[None]:
        """Notes it if a formula refuses the values that a check of the scores gives it.

        The kind is its own, as results of rules 1 to 4 were judged without it.
        """
        try:
            yield
        except NO_SCORE as error:
            cause = f"the audit could not work out the score itself ({type(error).__name__})"
            evidence = f"The check for {check} could not run on {condition}, because {cause}"
            self.observe("unprobed_score", condition, evidence, metric, only_warns=only_warns)

    def note_faults(self, condition: str, *watchers: Watcher) -> None:
        for watcher in watchers:
            if watcher.fault:
                self.note_error(condition, watcher.check, watcher.fault)

    def note_error(self, condition: str, check: str, error: Exception) -> None:
        self.unprobed(condition, check, f"it met code or data that it cannot handle ({type(error).__name__})")

    def note_unfinished(self, condition: str, seed: int, *, watched: bool) -> None:
        """Notes why the last rerun failed. If the trial ends when it is not watched, the fault is a watcher's."""
        check = "hidden errors" if self.give else "leaks and hidden errors"
        failure = self.failure
        if watched and self.rerun(condition, seed) is not None:
            self.unprobed(condition, check, f"under its watch the trial with the seed {seed} {failure}")
        else:
            cause = f"a second run of the seed {seed} {failure}"
            self.unprobed(condition, check if watched else "repeatable trials", cause, "unfinished")

    def watch(self, condition: str, seed: int, *watchers: Watcher) -> dict[str, float] | None:
        """Reruns a trial as it was. It must come to an end, and no watcher may fail."""
        metrics = self.rerun(condition, seed, *watchers)
        if metrics is None:
            self.note_unfinished(condition, seed, watched=bool(watchers))
        self.note_faults(condition, *watchers)
        return metrics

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
            with self._tracer.tracing(watchers):
                return self.conditions[condition](trial)

        unbounded = {name: {"score": metric.get("score")} for name, metric in self.plan["metrics"].items()}
        with ExitStack() as stack:
            stack.enter_context(capture_output())
            stack.enter_context(warnings.catch_warnings(action="ignore"))
            stack.enter_context(np.errstate(**self._float_errors))
            for watcher in watchers:
                stack.enter_context(watcher)
            # Changed data can keep a loop from ending. Tracing alone can make plain Python many times slower.
            slowdown = 8 if any(watcher.tampers for watcher in watchers) else 40
            metrics = None
            try:
                with _deadline(SPARE_SECONDS + slowdown * slowest):
                    metrics = measure(watched, trial, unbounded).metrics
            except (Exception, Abandoned, SystemExit) as error:
                self.failure = self._in_words(error)
        self.source.read_new_modules()
        self.lacked_reply = trial.abandoned
        if trial.abandoned:
            self.unpaid.add(condition)
            self.failure = "made a model call that the first run had not made"
            return None
        return metrics

    def _in_words(self, error: BaseException) -> str:
        if isinstance(error, _OutOfTime):
            return "did not come to an end"
        if isinstance(error, ExperimentError):
            return "gave no usable result"
        frames = [each for each in traceback.walk_tb(error.__traceback__) if self.source.part(each[0].f_code)]
        places = [self.source.line(self.source.part(frame.f_code), line) for frame, line in frames]
        return f"raised {type(error).__name__}" + (f" in {places[-1]}" if places else "")


def _is_the_same(one: Mapping[str, float], other: Mapping[str, float]) -> bool:
    """Compares the facts of two observations. A probe that was out of reach must not hide one that crashed."""
    return all(one.get(fact) == other.get(fact) for fact in ("line", "out_of_reach", "only_warns"))


def close(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-7, abs_tol=1e-12)


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    def end(*_: object) -> None:
        raise _OutOfTime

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
