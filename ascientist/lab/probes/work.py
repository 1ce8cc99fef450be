"""Counts what a condition does in one trial: fits, calls of the experiment's functions, and steps of its loops."""

import ast
import inspect
import operator
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from types import CodeType, FrameType
from typing import Any

from ascientist.lab.arms import PREDICTION
from ascientist.lab.probes.reruns import Reruns, Returned, Watcher
from ascientist.lab.probes.source import CodePlace, NotebookSource, code_of

MOST_NAMES = 8  # of the functions, and of the loops, that each condition's record has
_FITS = ("fit", "fit_predict", "fit_transform")
_SEARCHES = "sklearn.model_selection._search"


class _Range:
    """Stands in for `range` in the code, and counts the steps of the loops over it. Tracing lines would cost more."""

    def __init__(self, source: NotebookSource) -> None:
        self._source = source
        self._loops = _loops_over_ranges(source)
        self._sites: dict[tuple[int, int], list[Any]] = {}  # the loop's name, its steps so far, and its iterator

    def __call__(self, *ends: Any) -> Any:
        made = range(*ends)
        frame = sys._getframe(1)
        site = self._sites.get(key := (id(frame.f_code), frame.f_lasti))
        if site is None:
            place = self._source.at(frame)
            site = self._sites[key] = [f"the loop in {place}" if place in self._loops else "", 0, iter(())]
        if not site[0] or made.stop > sys.maxsize // 2:
            return made
        site[1] += len(made) - operator.length_hint(site[2])  # the last loop may have been left early
        site[2] = iter(made)
        return site[2]

    def __reduce__(self) -> tuple[Any, ...]:
        return type, (range(0),)  # a function that is sent to another process has the real one there

    def steps(self) -> Counter[str]:
        steps: Counter[str] = Counter()
        for name, begun, last in self._sites.values():
            steps[name] += begun - operator.length_hint(last)
        return +steps


def _loops_over_ranges(source: NotebookSource) -> set[CodePlace]:
    """The lines on which every `range(...)` is what a loop runs over."""
    looped: set[CodePlace] = set()
    other: set[CodePlace] = set()
    for part, nodes in source.nodes_by_part.items():
        iterated = {node.iter for node in nodes if isinstance(node, ast.For | ast.comprehension)}
        for node in nodes:
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "range":
                (looped if node in iterated else other).add(source.line(part, node.lineno))
    return looped - other


def _only_calls_range(source: NotebookSource) -> bool:
    if "numba" in sys.modules:  # which compiles with the real one alone
        return False
    callees = {node.func for node in source.nodes() if isinstance(node, ast.Call)}
    uses = [node for node in source.nodes() if isinstance(node, ast.Name) and node.id == "range"]
    redefined = any("range" in namespace for namespace in source.namespaces)
    return bool(uses) and all(node in callees for node in uses) and not redefined


class WorkWatcher(Watcher):
    """A fit is one that the code makes, or that a search or a cross-validation does. One inside another is its part."""

    check = "unequal work"

    def __init__(self, source: NotebookSource) -> None:
        self.fits = 0
        self.calls: Counter[str] = Counter()
        self.ran: list[CodeType] = []
        self._source = source
        self._range = _Range(source) if _only_calls_range(source) else None
        self._fitting = False

    def __enter__(self) -> None:
        self._namespaces = self._source.namespaces if self._range else []
        for namespace in self._namespaces:
            namespace["range"] = self._range

    def __exit__(self, *_: object) -> None:
        for namespace in self._namespaces:
            namespace.pop("range", None)

    def wants(self, code: CodeType, module: str) -> bool:
        return code.co_name in _FITS and code.co_varnames[:1] == ("self",)

    def library(self, frame: FrameType) -> Returned | None:
        searches = frame.f_globals.get("__name__") == _SEARCHES
        if self._fitting and not searches:
            return None
        estimator, outermost = frame.f_locals["self"], not self._fitting
        self._fitting = True

        def returned(_: Any) -> None:
            self._fitting = not outermost
            if searches:  # whose fits may be made in other processes
                self.fits += len(estimator.cv_results_["params"]) * estimator.n_splits_ + bool(estimator.refit)
            elif any(hasattr(estimator, use) for use in ("predict", "fit_predict", "score")):
                self.fits += 1

        return returned

    def counted(self, calls: list[tuple[CodeType, int]]) -> None:
        self.ran = [code for code, _ in calls]
        values = [value for namespace in self._source.namespaces for value in namespace.values()]
        cached = {code_of(value) for value in values if hasattr(type(value), "cache_info")}  # others' calls fill it
        for code, times in calls:
            if code in cached or code.co_flags & inspect.CO_GENERATOR or not (part := self._source.part(code)):
                continue
            place = self._source.line(part, code.co_firstlineno)
            if code.co_name == "<lambda>":
                self.calls[f"the lambda in {place}"] += times
            elif not code.co_name.startswith("<"):
                name = code.co_qualname.rpartition("<locals>.")[2]
                self.calls[f"{name} in {place.file}" if place.file else name] += times

    def counts(self, metrics: dict[str, float]) -> dict[str, Any]:
        steps = self._range.steps() if self._range else Counter()
        return {"fits": self.fits, "calls": self.calls, "steps": steps, "metrics": metrics}


def mean_work(settings: Sequence[Reruns]) -> dict[str, dict[str, Any]]:
    """Each condition's counts, as means over the settings. Only functions and loops that several use are kept."""
    names = [name for name in settings[0].conditions if all(name in reruns.work for reruns in settings)]
    work: dict[str, dict[str, Any]] = {}
    for name in names:
        counts = [reruns.work[name] for reruns in settings]
        reported = [metric for metric in settings[0].repeatable if metric != PREDICTION]
        work[name] = {
            "fits": fmean(each["fits"] for each in counts),
            "metrics": {metric: fmean(each["metrics"][metric] for each in counts) for metric in reported},
        }
    for kind in ("calls", "steps"):
        totals = {name: sum((reruns.work[name][kind] for reruns in settings), Counter[str]()) for name in names}
        kept = sorted(_shared(totals), key=_by_gap(totals))[:MOST_NAMES]
        for name, total in totals.items():
            work[name][kind] = {label: total[label] / len(settings) for label in kept if label in total}
    return work


def _shared(totals: dict[str, Counter[str]]) -> Iterator[str]:
    users = Counter(label for total in totals.values() for label in total)
    return (label for label, count in users.items() if count > 1)


def _by_gap(totals: dict[str, Counter[str]]) -> Callable[[str], tuple[float, str]]:
    """Sorts the widest gap between two conditions first."""

    def key(label: str) -> tuple[float, str]:
        counts = [total[label] for total in totals.values() if label in total]
        return min(counts) / max(counts), label

    return key
