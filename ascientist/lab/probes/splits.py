"""Watches a condition's train/test split, and on a later rerun changes its test rows.

The changes also reach the arrays that the split was made from, as soon as they exist, and are undone afterwards.
"""

import sys
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from types import CodeType, FrameType, MethodType
from typing import Any

import numpy as np

from ascientist.lab.probes.learning import MAX_CALLS, ScoredPredictions, numbers, scoring
from ascientist.lab.probes.reruns import Watcher
from ascientist.lab.probes.seeding import generator_states
from ascientist.lab.probes.source import CodePlace, NotebookSource
from ascientist.lab.probes.tables import Change, float_columns, same, shape_of, tables_among, write_column, write_rows
from ascientist.lab.probes.variables import Variable, values_of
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
        return len(self.arrays) == 1 and same(self.arrays[0], np.arange(self.rows))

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
        if len(self.arrays) == 1 and hasattr(table, "iloc") and table.ndim == 2 and table.shape[1] <= 1000:
            table = table.loc[:, ~table.columns.duplicated(keep=False)]
            wanted = [(rows, y) for y in fitted[:5] for rows in (self.train, slice(None))]
            taught = (c for c in table.columns for rows, y in wanted if same(table[c].iloc[rows], y))
            named = (c for c in table.columns if str(c).lower() in ("target", "label", "y", "class"))
            self.target = next(taught, next(named, None))

    def find_indexed(self, truths: list[Any]) -> None:
        """The column whose test rows were scored as the truth."""
        scored = (column for column in self.columns for truth in truths if same(column[self.test], truth))
        self.indexed = next(scored, None)

    def labels(self) -> Any:
        if self.indexed is not None:
            return self.indexed
        if self.target is not None:
            return np.asarray(self.arrays[0][self.target])
        with suppress(ValueError, TypeError, RuntimeError):  # ragged, or on a GPU
            if len(self.arrays) > 1 and (labels := np.asarray(self.arrays[1])).ndim == 1 and labels.dtype.kind != "V":
                return labels if labels.dtype.kind != "O" or all(map(_is_a_label, labels)) else None
        return None

    def holds(self, rows: Any) -> bool:
        """Whether these rows seem to be taken from this split's, as those that are split again to validate are."""
        if length(rows) in (len(self.train), len(self.test)):
            return length(rows) != self.rows
        if length(rows) > max(len(self.train), len(self.test)):
            return False
        own, other = self.features(), Split([rows], self.train, self.test).features()
        if own is None or other is None or self.of_row_numbers:
            return True
        return own.shape[1] == other.shape[1] and set(map(bytes, other[:5])) <= set(map(bytes, own))

    def parts(self, test: Any = None) -> list[Any]:
        from sklearn.utils import _safe_indexing

        chosen = (self.train, self.test if test is None else test)
        return [_safe_indexing(array, rows) for array in self.arrays for rows in chosen]


def _is_a_label(value: Any) -> bool:
    return value is None or np.isscalar(value) or type(value).__name__ == "NAType"


class WatchedLabels(np.ndarray):
    """The test labels, which note the predictions that are compared with them by hand."""

    note: Callable[[Any], None] | None = None

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        others = [given for given in inputs if given is not self]
        by_hand = not sys._getframe(1).f_globals.get("__name__", "").startswith(("numpy", "sklearn", "scipy"))
        if self.note and by_hand and ufunc in _COMPARISONS and others and shape_of(others[0]) == self.shape:
            self.note(others[0])
        if "where" in options:
            options["where"] = _plain(options["where"])
        if "out" in options:
            options["out"] = tuple(map(_plain, options["out"]))
        return getattr(ufunc, method)(*map(_plain, inputs), **options)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return _plain(self).__reduce_ex__(protocol)


def _plain(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, WatchedLabels) else value


class SplitWatcher(Watcher):
    """Sees scikit-learn's `train_test_split`, which `trial.split` calls too. A split of a part is left alone."""

    events = ("call", "line", "return")

    def __init__(self, source: NotebookSource, *, lines: bool = False) -> None:
        """With `lines` it is slower, and finds the last draw before the split, which a tampering needs."""
        self.splits: list[Split] = []
        self.calls: list[int | None] = []  # for each call, its place among the splits. None if it split a part
        self.guesses: list[Any] = []  # the variables that may hold predictions which are compared one by one
        self.scorings: list[ScoredPredictions] = []
        self.made: list[tuple[CodePlace, list[Any]]] = []  # the tables that functions return after the split
        self.settled = 0  # the line, counted from the start, after which nothing was drawn before the split
        self._source = source
        self._follows_lines = lines
        self._lines: Counter[int] = Counter()
        self._states: list[Any] = []
        self._replaced: list[tuple[dict[str, Any], str]] = []

    def __enter__(self) -> None:
        if module := sys.modules.get("sklearn.model_selection"):
            self._real = module.train_test_split
            for space in (vars(module), *self._source.namespaces):
                self._replaced += [(space, name) for name, value in space.items() if value is self._real]
        for space, name in self._replaced:
            space[name] = self._split

    def __exit__(self, *_: object) -> None:
        for space, name in self._replaced:
            space[name] = self._real
        self._source.read_new_modules()
        for space in self._source.namespaces if self._replaced else ():  # a module may have imported it meanwhile
            watching = [name for name, value in space.items() if isinstance(value, MethodType) and value == self._split]
            space.update(dict.fromkeys(watching, self._real))

    def begin(self, trial: Trial) -> None:
        self._rng = trial.rng

    def wants_lines(self, frame: FrameType) -> bool:
        before_split = self._follows_lines and bool(self._replaced) and not self.splits
        return before_split and self._lines[id(frame.f_code)] < LINES_PER_FUNCTION

    def own(self, frame: FrameType, event: str, value: Any) -> None:
        if event == "line" and self.wants_lines(frame):
            self._lines[id(frame.f_code)] += 1
            self.before_split(frame, self._lines.total())
        elif event == "return" and self.splits:
            self._note_tables(frame, value)
            self._note_guesses([value, *frame.f_locals.values()])

    def _note_tables(self, frame: FrameType, value: Any) -> None:
        split = self.splits[0]
        parts = value[:8] if isinstance(value, tuple | list) else [value]
        parts = [part for part in parts if hasattr(part, "shape") and shape_of(part)[:1] == split.train.shape]
        if len(split.train) == len(split.test):  # only a pair of tables is sure to hold the training rows
            parts = [part for part in parts if len(part.shape) == 2]
            groups = [parts] if len(parts) == 2 and parts[0].shape == parts[1].shape else []
        else:
            groups = [[part] for part in parts]
        for group in groups if len(self.made) < 50 else ():
            tables = list(map(numbers, group))
            if all(rows is not None for rows in tables):
                self.made.append((self._source.at(frame), [rows[:, :64] for rows in tables]))

    def _note_guesses(self, things: list[Any]) -> None:
        size = len(self.splits[0].test)
        for thing in things:
            if type(thing) is list and len(thing) == size and len(self.guesses) < 50 and all(map(np.isscalar, thing)):
                self.guesses.append(np.array(thing))

    def wants(self, code: CodeType, module: str) -> bool:
        return module == "pandas.core.series" and code.co_name in ("_cmp_method", "_arith_method")

    def library(self, frame: FrameType) -> None:
        left, right = frame.f_locals["self"], frame.f_locals["other"]
        if any(shape_of(left) == split.test.shape == shape_of(right) for split in self.splits):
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
        split.columns = [np.array(each) for each in tables_among(things, split.rows) if getattr(each, "ndim", 0) == 1]

    def _in_reach(self) -> list[Any]:
        """The variables of the experiment's functions that are under way, and its globals."""
        source = self._source
        frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
        own = [value for frame in frames if source.owns(frame.f_globals) for value in frame.f_locals.values()]
        outer = (Variable.of(space, name) for space in source.namespaces for name in space if not name.startswith("_"))
        return [*own, *values_of(outer)]

    def _note(self, truth: Any, predicted: Any) -> None:
        if len(self.scorings) < MAX_CALLS:
            with suppress(Exception):
                self.scorings.append(scoring(truth, predicted))

    def _is_of_a_part(self, rows: Any) -> bool:
        return any(split.holds(rows) for split in self.splits[-1:] + self.splits[:1])

    def _split(self, *arrays: Any, **options: Any) -> Any:
        if self._is_of_a_part(arrays[0]):
            self.calls.append(None)
            return self._real(*arrays, **options)
        *parts, train, test = self._real(*arrays, np.arange(length(arrays[0])), **options)
        try:
            return self._watched_parts(arrays, train, test)
        except Exception as error:
            self.note_fault(error)
            return parts

    def _watched_parts(self, arrays: tuple[Any, ...], train: Any, test: Any) -> list[Any]:
        from sklearn.utils import indexable

        if not self.splits and not set(generator_states(self._rng)) <= set(self._states):
            self.settled = sys.maxsize
        split, parts = self.given(Split([_copy(array) for array in indexable(*arrays)], train, test))
        self.calls.append(len(self.splits))
        self.splits.append(split)
        if split.of_row_numbers:
            self.at_row_numbers(split, self._in_reach())
        if len(parts) > 3 and split.labels() is not None and type(parts[3]) is np.ndarray:
            truth = parts[3].copy()
            labels = parts[3].view(WatchedLabels)
            labels.note = lambda predicted: self._note(truth, predicted)
            parts[3] = labels
        return parts


def _copy(array: Any) -> Any:
    if isinstance(array, np.ndarray):
        return array.copy(order="K")  # another order would round sums otherwise
    return array.copy() if hasattr(array, "copy") else array


class Tampering(SplitWatcher):
    """Gives the code the splits that `first` saw, with a change to the test part of one."""

    tampers = True

    def __init__(
        self,
        source: NotebookSource,
        first: SplitWatcher,
        reached: list[Any] | None,
        *,
        early: bool = True,
        place: int = 0,
    ) -> None:
        """`reached` are the globals that the condition reads. Unless `early`, they change after its last draw.

        With None, only the parts change. `place` is that of the split to change.
        """
        super().__init__(source, lines=reached is not None)
        self._early = early
        self.first = first
        self.original = first.splits[place]
        self.arrived: Split | None = None  # what the code passed to the split this time
        self._reached = reached or []
        self._changes: dict[int, Change] = {}

    def begin(self, trial: Trial) -> None:
        super().begin(trial)
        self.change_all(self._reached if self._early else [])
        self.changed_globals = bool(self._changes)

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        self.undo(lambda _: True)

    def before_split(self, frame: FrameType, line: int) -> None:
        if line >= self.first.settled:
            self.change_all([*self._reached, *frame.f_locals.values()])

    def _is_of_a_part(self, rows: Any) -> bool:
        calls = self.first.calls
        return len(self.calls) >= len(calls) or calls[len(self.calls)] is None

    def given(self, split: Split) -> tuple[Split, list[Any]]:
        original = self.first.splits[len(self.splits)]
        if original is self.original:
            self.arrived = split
        split.target = self.original.target
        return original, self.changed_parts(original)

    def at_row_numbers(self, split: Split, things: list[Any]) -> None:
        if split is self.original:
            self.change_all(things)

    def change_all(self, things: list[Any]) -> None:
        # An array may be a view of a DataFrame, which must be noted as it was.
        for thing in sorted(tables_among(things, self.original.rows), key=lambda thing: isinstance(thing, np.ndarray)):
            with suppress(Exception):  # it may be read-only, or of another type
                if id(thing) not in self._changes and (rows := self.changed_rows(thing)) is not None:
                    self._changes[id(thing)] = change = Change(thing)
                    change.write(self.original.test, rows)

    def undo(self, chosen: Callable[[Any], bool]) -> None:
        for key, change in reversed(list(self._changes.items())):
            if chosen(change.before):
                self._changes.pop(key).undo()

    def changed_rows(self, source: Any) -> Any:
        """What this array's test rows become; of a DataFrame, by the column's place. None to leave it alone."""
        return None

    def changed_parts(self, split: Split) -> list[Any]:
        raise NotImplementedError


class OtherLabels(Tampering):
    def __init__(
        self, source: NotebookSource, first: SplitWatcher, reached: list[Any] | None, labels: Any, **options: Any
    ) -> None:
        super().__init__(source, first, reached, **options)
        self.labels = labels
        self._true = self.original.labels()

    def changed_rows(self, source: Any) -> Any:
        if not hasattr(source, "columns"):
            return self.labels if same(source, self._true) else None
        columns = (column for _, column in islice(source.items(), 1000))
        return {place: self.labels for place, column in enumerate(columns) if same(column, self._true)} or None

    def changed_parts(self, split: Split) -> list[Any]:
        parts = split.parts()
        if split is not self.original or split.indexed is not None:  # if indexed, the labels themselves are changed
            return parts
        if split.target is None:
            write_rows(parts[3], np.arange(len(self.labels)), self.labels)
        else:
            parts[1] = parts[1].copy()
            write_column(parts[1], parts[1].columns.get_loc(split.target), np.arange(len(self.labels)), self.labels)
        return parts


class DistortedFeatures(Tampering):
    """With `gentle`, each test row takes its column's highest value, for code that refuses values out of range."""

    def __init__(self, source: NotebookSource, first: SplitWatcher, reached: list[Any], *, gentle: bool) -> None:
        super().__init__(source, first, reached)
        self._gentle = gentle

    def changed_rows(self, source: Any) -> Any:
        return self._distorted(source, self.original.test)

    def changed_parts(self, split: Split) -> list[Any]:
        # Only the array that was split is known to have its rows in the split's order.
        self.undo(lambda before: not same(before, split.arrays[0]))
        parts = split.parts()
        if split is self.original:
            places = np.arange(len(split.test))
            parts[1] = _copy(parts[1])
            write_rows(parts[1], places, self._distorted(parts[1], places))
        return parts

    def _distorted(self, table: Any, places: Any) -> Any:
        columns = float_columns(table, but=self.original.target)
        if not columns:
            return None
        is_frame = hasattr(table, "iloc")
        rows = np.asarray(table.iloc[places, columns] if is_frame else table[places])
        if self._gentle:
            rows = np.where(np.isnan(rows), rows, np.nanmax(rows, axis=0))
        else:
            rows = rows * 3 + np.nanstd(rows, axis=0) * (1 + np.arange(rows.shape[1]) % 3)
        return dict(zip(columns, rows.T, strict=True)) if is_frame else rows


class OtherTestRows(Tampering):
    """In every split, other rows take the test part's place."""

    def __init__(self, source: NotebookSource, first: SplitWatcher, choose: Callable[[Split], Any]) -> None:
        super().__init__(source, first, None)
        self._choose = choose

    def changed_parts(self, split: Split) -> list[Any]:
        return split.parts(self._choose(split))


class FewerTrainingRows(Tampering):
    def changed_parts(self, split: Split) -> list[Any]:
        return replace(split, train=split.train[::2]).parts()
