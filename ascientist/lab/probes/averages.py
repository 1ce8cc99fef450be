"""Over how many cases is a metric averaged? Cases that fail must not just drop out.

It misses a case that is dropped with no exception, None or NaN, and one that a mean of pandas skips.
"""

import ast
import inspect
import math
from collections import Counter, defaultdict, deque
from collections.abc import Sized
from contextlib import suppress
from numbers import Real
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from ascientist.lab.arms import Arm
from ascientist.lab.probes.reruns import Reruns, Returned, Watcher, close
from ascientist.lab.probes.source import CodePlace, NotebookSource, called

NAN_SKIPPERS = {"nanmean", "nanmedian", "nansum"}
_AVERAGES = {"mean", "_mean", "fmean", "median", "average"}
_MAX_CASES = 10_000


class _Average(NamedTuple):
    value: float
    cases: int
    missing: int
    place: CodePlace


class AverageWatcher(Watcher):
    """Keeps the averages that equal a metric: those of a library, and the quotients that a function ends with."""

    events = ("return",)
    check = "dropped failures"

    def __init__(self, source: NotebookSource, arms: dict[int, Arm]) -> None:
        self.taken: dict[int, deque[_Average]] = {}
        self._source = source
        self._arms = arms
        self._quotients: dict[CodeType, list[CodeType]] = {}

    def begin(self, trial: Any) -> None:
        self._metrics = list(self._arms[trial.seed].metrics.values())
        self._last = self.taken[trial.seed] = deque(maxlen=50)
        self._results: dict[int, Counter[bool]] = defaultdict(Counter)  # of each function: how many were missing

    def own(self, frame: FrameType, event: str, value: Any) -> None:
        if not frame.f_code.co_flags & inspect.CO_GENERATOR:  # one ends with None, after all that it yields
            self._results[id(frame.f_code)][_is_missing(value)] += 1
        if {"sum", "len"} <= set(frame.f_code.co_names):
            for cases in frame.f_locals.values():
                if type(cases) is list and cases and isinstance(cases[0], int | float):
                    with suppress(TypeError, ValueError, OverflowError):  # the list may hold other things too
                        self._note(sum(cases) / len(cases), len(cases), frame)
        if frame.f_code not in self._quotients:
            self._quotients[frame.f_code] = _quotients(self._source.node(frame.f_code))
        for quotient in self._quotients[frame.f_code]:
            with suppress(Exception):
                total, cases = eval(quotient, frame.f_globals, frame.f_locals)
                if isinstance(cases, int) and isinstance(total, int | float | np.number):
                    self._note(float(total) / cases, cases, frame)

    def _note(self, value: float, cases: int, frame: FrameType, missing: int = 0) -> None:
        if any(close(value, metric) for metric in self._metrics):
            self._last.append(_Average(value, cases, missing or self._left_out(cases, frame), self._source.at(frame)))

    def _left_out(self, cases: int, frame: FrameType) -> int:
        """How many are None or not finite, among a function's results or in a list that has `cases` others."""
        tallies = list(self._results.values())
        for each in frame.f_locals.values():
            is_list = type(each) is list or (type(each) is np.ndarray and each.ndim == 1)
            if is_list and cases < len(each) <= _MAX_CASES:
                tallies.append(Counter(map(_is_missing, each)))
        return max((tally[True] for tally in tallies if tally[False] == cases), default=0)

    def wants(self, code: CodeType, module: str) -> bool:
        return code.co_name in _AVERAGES | NAN_SKIPPERS and module.startswith(("numpy", "statistics"))

    def library(self, frame: FrameType) -> Returned | None:
        caller = frame.f_back
        if caller is None or not self._source.owns(caller.f_globals):
            return None
        cases = frame.f_locals[frame.f_code.co_varnames[0]]
        if not isinstance(cases, Sized) or getattr(cases, "shape", None) == () or hasattr(cases, "nnz"):
            return None

        def returned(result: Any) -> None:
            if isinstance(result, Real):
                skips = frame.f_code.co_name in NAN_SKIPPERS
                missing = int(np.isnan(np.asarray(cases, dtype=float)).sum()) if skips else 0
                self._note(float(result), len(cases) - missing, caller, missing)

        return returned


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def _quotients(function: ast.AST | None) -> list[CodeType]:
    """For each `total / count`, `total / max(count, 1)` or `total / len(cases)`: what gives the two numbers."""

    def plain(node: ast.expr) -> bool:
        if isinstance(node, ast.Call):
            return isinstance(node.func, ast.Name) and called(node) in ("max", "len") and all(map(plain, node.args))
        return isinstance(node, ast.Name | ast.Constant)

    return [
        compile(f"{node.left.id}, {ast.unparse(node.right)}", "<quotient>", "eval")
        for node in (ast.walk(function) if function else ())
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div)
        if isinstance(node.left, ast.Name) and plain(node.right)
    ]


def look_at_averages(reruns: Reruns, name: str, watcher: AverageWatcher, errors: dict[int, int]) -> None:
    """Observes over how few cases each metric is averaged. `errors` is how many were caught on each seed."""
    for metric in reruns.repeatable:
        found = {
            seed: average
            for seed, averages in watcher.taken.items()
            for average in averages
            if close(average.value, reruns.arms[name][seed].metrics[metric])
        }
        if not found:
            continue
        seed, least = min(found.items(), key=lambda pair: pair[1].cases)
        lost = least.missing or errors.get(seed, 0)
        why = ""
        if lost:
            cause = "raised an error" if errors.get(seed) == lost else "are missing"
            why = f", without {lost} that {cause}"
        varies = least.missing or len({each.cases for each in found.values()}) > 1
        tried = {each.cases + (each.missing or errors.get(seed, 0)) for seed, each in found.items()}
        evidence = f"{name} averages {metric} in {least.place} over {least.cases} cases for the seed {seed}{why}"
        facts = {"cases": least.cases, "lost": lost, "steady": len(tried) == 1, "varies": bool(varies)}
        reruns.observe("averaged", name, evidence, metric, least.place, **facts)
