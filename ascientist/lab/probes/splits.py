"""Watches a condition's train/test split, and on a later rerun changes its test rows.

The changes also reach the arrays that the split was made from, as soon as they exist, and are undone afterwards.
"""

import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from types import CodeType, FrameType
from typing import Any

import numpy as np

from ascientist.lab.probes.learning import MAX_CALLS, ScoredPredictions, numbers, scoring
from ascientist.lab.probes.reruns import Watcher
from ascientist.lab.probes.seeding import generator_states
from ascientist.lab.probes.source import CodePlace, NotebookSource
from ascientist.lab.trial import Trial, length

LINES_PER_FUNCTION = 150
_COMPARISONS = (np.equal, np.not_equal, np.subtract, np.multiply)


@dataclass
class Split:
    arrays: list[Any]
    train: Any  # row numbers
    test: Any
    target: Any = None  # the column with the labels, where one DataFrame holds them and the features
    columns: list[Any] = field(default_factory=list)  # where row numbers are split: what they may be numbers of
    indexed: Any = None  # of those, the labels

    @property
    def of_row_numbers(self) -> bool:
        return len(self.arrays) == 1 and np.array_equal(self.arrays[0], np.arange(self.rows))

    @property
    def rows(self) -> int:
        return length(self.arrays[0])

    def features(self) -> Any:
        """As a table of floats, or None."""
        table = self.arrays[0]
        if hasattr(table, "select_dtypes"):
            table = table.drop(columns=[self.target], errors="ignore").select_dtypes(["number", "bool"])
        return numbers(table)

    def find_target(self, fitted: list[Any]) -> None:
        """The column that an estimator was given as its labels, or else one that is named so."""
        table = self.arrays[0]
        if len(self.arrays) == 1 and hasattr(table, "columns") and len(table.columns) <= 1000:
            wanted = [(rows, y) for y in fitted[:5] for rows in (self.train, slice(None))]
            taught = (c for c in table.columns for rows, y in wanted if np.array_equal(table[c].iloc[rows], y))
            named = (c for c in table.columns if str(c).lower() in ("target", "label", "y", "class"))
            self.target = next(taught, next(named, None))

    def find_indexed(self, truths: list[Any]) -> None:
        """The column whose test rows were scored as the truth."""
        scored = (column for column in self.columns for truth in truths if np.array_equal(column[self.test], truth))
        self.indexed = next(scored, None)

    def labels(self) -> Any:
        if self.indexed is not None:
            return self.indexed
        if self.target is not None:
            return np.asarray(self.arrays[0][self.target])
        with suppress(ValueError):
            if len(self.arrays) > 1 and (labels := np.asarray(self.arrays[1])).ndim == 1 and labels.dtype.kind != "V":
                return labels
        return None

    def parts(self, test: Any = None) -> list[Any]:
        from sklearn.utils import _safe_indexing

        chosen = (self.train, self.test if test is None else test)
        return [_safe_indexing(array, rows) for array in self.arrays for rows in chosen]


class _Labels(np.ndarray):
    """The test labels, which note the predictions that are compared with them by hand."""

    note: Callable[[Any], None] | None = None

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        others = [given for given in inputs if given is not self]
        by_hand = not sys._getframe(1).f_globals.get("__name__", "").startswith(("numpy", "sklearn", "scipy"))
        if self.note and by_hand and ufunc in _COMPARISONS and others and np.shape(others[0]) == self.shape:
            self.note(others[0])
        if "out" in options:
            options["out"] = tuple(map(_plain, options["out"]))
        return getattr(ufunc, method)(*map(_plain, inputs), **options)


def _plain(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, _Labels) else value


class SplitWatcher(Watcher):
    """Sees scikit-learn's `train_test_split`, which `trial.split` calls too. A split of a part is left alone."""

    events = ("call", "line", "return")

    def __init__(self, source: NotebookSource) -> None:
        self.splits: list[Split] = []
        self.scorings: list[ScoredPredictions] = []
        self.made: list[tuple[CodePlace, Any]] = []  # the tables that the experiment's functions return after the split
        self.settled = 0  # the line, counted from the start, after which nothing was drawn before the split
        self._source = source
        self._lines: Counter[int] = Counter()
        self._states: list[Any] = []
        self._replaced: list[tuple[dict[str, Any], str]] = []

    def __enter__(self) -> None:
        if module := sys.modules.get("sklearn.model_selection"):
            self._real = module.train_test_split
            for space in (vars(module), self._source.namespace):
                self._replaced += [(space, name) for name, value in space.items() if value is self._real]
        for space, name in self._replaced:
            space[name] = self._split

    def __exit__(self, *_: object) -> None:
        for space, name in self._replaced:
            space[name] = self._real

    def begin(self, trial: Trial) -> None:
        self._rng = trial.rng

    def wants_lines(self, frame: FrameType) -> bool:
        return bool(self._replaced) and not self.splits and self._lines[id(frame.f_code)] < LINES_PER_FUNCTION

    def own(self, frame: FrameType, event: str, value: Any) -> None:
        if event == "line" and self.wants_lines(frame):
            self._lines[id(frame.f_code)] += 1
            self.before_split(frame, self._lines.total())
        elif event == "return" and self.splits and len(self.made) < 50:
            parts = value[:8] if isinstance(value, tuple | list) else [value]
            for part in parts:
                if getattr(part, "shape", ())[:1] != self.splits[0].train.shape:
                    continue
                rows = numbers(part)
                if rows is not None:
                    self.made.append((self._source.at(frame), rows[:, :64]))

    def wants(self, code: CodeType, module: str) -> bool:
        return module == "pandas.core.series" and code.co_name in ("_cmp_method", "_arith_method")

    def library(self, frame: FrameType) -> None:
        left, right = frame.f_locals["self"], frame.f_locals["other"]
        if self.splits and np.shape(left) == np.shape(right) == self.splits[0].test.shape:
            self._note(left, right)
            self._note(right, left)

    def before_split(self, frame: FrameType, line: int) -> None:
        states = generator_states(self._rng, *frame.f_locals.values())
        if not set(states) <= set(self._states):
            self.settled = line
        self._states += [state for state in states if state not in self._states[-20:]]

    def given(self, split: Split) -> tuple[Split, list[Any]]:
        """The split that the code is to go on with, and its parts."""
        return split, split.parts()

    def at_row_numbers(self, split: Split, things: list[Any]) -> None:
        split.columns = [
            np.array(each) for each in _tables(things, split.rows) if hasattr(each, "shape") and each.ndim == 1
        ]

    def _in_reach(self) -> list[Any]:
        """The variables of the experiment's functions that are under way, and its globals."""
        space = self._source.namespace
        frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
        own = [value for frame in frames if frame.f_globals is space for value in frame.f_locals.values()]
        return [*own, *(value for name, value in space.items() if not name.startswith("_"))]

    def _note(self, truth: Any, predicted: Any) -> None:
        if len(self.scorings) < MAX_CALLS:
            with suppress(Exception):
                self.scorings.append(scoring(truth, predicted))

    def _split(self, *arrays: Any, **options: Any) -> Any:
        rows = length(arrays[0])
        if self.splits and rows <= max(len(self.splits[0].train), len(self.splits[0].test)):
            return self._real(*arrays, **options)
        *parts, train, test = self._real(*arrays, np.arange(rows), **options)
        if not self.splits and not set(generator_states(self._rng)) <= set(self._states):
            self.settled = sys.maxsize
        copies = [array.copy() if hasattr(array, "copy") else array for array in arrays]
        split, parts = self.given(Split(copies, train, test))
        self.splits.append(split)
        if split.of_row_numbers:
            self.at_row_numbers(split, self._in_reach())
        if len(parts) > 3 and split.labels() is not None and type(parts[3]) is np.ndarray:
            truth = parts[3].copy()
            labels = parts[3].view(_Labels)
            labels.note = lambda predicted: self._note(truth, predicted)
            parts[3] = labels
        return parts


class Tampering(SplitWatcher):
    """Gives the code the split that `first` saw, with a change to its test part."""

    tampers = True

    def __init__(self, source: NotebookSource, first: SplitWatcher, reached: list[Any], *, early: bool = True) -> None:
        """`reached` are the globals that the condition reads. Unless `early`, they change after its last draw."""
        super().__init__(source)
        self._early = early
        self.first = first
        self.original = first.splits[0]
        self.arrived: Split | None = None  # what the code passed to the split this time
        self._reached = reached
        self._undo: dict[int, tuple[Any, Any]] = {}

    def begin(self, trial: Trial) -> None:
        super().begin(trial)
        self.change_all(self._reached if self._early else [])
        self.changed_globals = bool(self._undo)

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        self.undo(lambda _: True)

    def before_split(self, frame: FrameType, line: int) -> None:
        if line >= self.first.settled:
            self.change_all([*self._reached, *frame.f_locals.values()])

    def given(self, split: Split) -> tuple[Split, list[Any]]:
        if self.arrived is None:
            self.arrived = split
        split.target = self.original.target
        original = self.first.splits[len(self.splits)]
        return original, self.changed_parts(original)

    def at_row_numbers(self, split: Split, things: list[Any]) -> None:
        self.change_all(things)

    def change_all(self, things: list[Any]) -> None:
        for thing in _tables(things, self.original.rows):
            with suppress(Exception):  # it may be read-only, or of another type
                if id(thing) not in self._undo and (rows := self.changed_rows(thing)) is not None:
                    self._undo[id(thing)] = thing, thing.copy()
                    _write_rows(thing, self.original.test, rows)

    def undo(self, chosen: Callable[[Any], bool]) -> None:
        for key, (thing, before) in reversed(list(self._undo.items())):
            if chosen(before):
                with suppress(ValueError):  # read-only, and so unchanged
                    _write_rows(thing, np.arange(len(before)), before)
                del self._undo[key]

    def changed_rows(self, source: Any) -> Any:
        """What this array's test rows become. None to leave it alone."""
        return None

    def changed_parts(self, split: Split) -> list[Any]:
        raise NotImplementedError


class OtherLabels(Tampering):
    def __init__(
        self, source: NotebookSource, first: SplitWatcher, reached: list[Any], labels: Any, *, early: bool
    ) -> None:
        super().__init__(source, first, reached, early=early)
        self.labels = labels

    def changed_rows(self, source: Any) -> Any:
        true = self.original.labels()
        if not hasattr(source, "columns"):
            return self.labels if np.array_equal(source, true) else None
        rows = source.iloc[self.original.test].copy()
        holding = [column for column in source.columns[:1000] if np.array_equal(source[column], true)]
        for column in holding:
            rows[column] = self.labels
        return rows if holding else None

    def changed_parts(self, split: Split) -> list[Any]:
        parts = split.parts()
        if split.indexed is not None:  # the labels themselves have been changed
            return parts
        if split.target is None:
            _write_rows(parts[3], np.arange(len(self.labels)), self.labels)
        else:
            parts[1][split.target] = self.labels
        return parts


class DistortedFeatures(Tampering):
    def changed_rows(self, source: Any) -> Any:
        rows = np.asarray(source if hasattr(source, "shape") else ())
        return _distorted(rows[self.original.test]) if rows.ndim == 2 and rows.dtype.kind == "f" else None

    def changed_parts(self, split: Split) -> list[Any]:
        # Only the array that was split is known to have its rows in the split's order.
        self.undo(lambda before: not np.array_equal(before, split.arrays[0]))
        parts = split.parts()
        getattr(parts[1], "iloc", parts[1])[:] = _distorted(np.asarray(parts[1]))
        return parts


class OtherTestRows(Tampering):
    """Training rows take the test part's place, one fewer, so that no share of them is equal by chance."""

    def changed_parts(self, split: Split) -> list[Any]:
        return split.parts(split.train[: len(split.test) - 1])


class FewerTrainingRows(Tampering):
    def changed_parts(self, split: Split) -> list[Any]:
        return replace(split, train=split.train[::2]).parts()


def _write_rows(thing: Any, places: Any, rows: Any) -> None:
    if isinstance(thing, list):
        for place, row in zip(places, rows.tolist() if isinstance(rows, np.ndarray) else rows, strict=True):
            thing[place] = row
    elif hasattr(rows, "columns"):
        for column in range(rows.shape[1]):
            thing.iloc[places, column] = rows.iloc[:, column].to_numpy()
    else:
        getattr(thing, "iloc", thing)[places] = np.asarray(rows)


def _distorted(rows: Any) -> Any:
    return rows * 3 + np.nanstd(rows, axis=0) * (1 + np.arange(rows.shape[1]) % 3)


def _tables(things: list[Any], rows: int) -> Iterator[Any]:
    for thing in things:
        parts = thing.values() if isinstance(thing, dict) and len(thing) < 20 else [thing]
        for part in parts:
            is_table = not isinstance(part, type) and hasattr(part, "__array__") and np.shape(part)[:1] == (rows,)
            if is_table or (type(part) is list and len(part) == rows):
                yield part
