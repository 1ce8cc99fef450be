"""Watches what scikit-learn's estimators are fitted on and asked about, and which scores come of it."""

import math
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations, product
from types import CodeType, FrameType
from typing import Any

import numpy as np

from ascientist.lab.probes.reruns import Reruns, Returned, Watcher, close
from ascientist.lab.probes.scorers import Formula, Scorer, by_hand, giving, of_library
from ascientist.lab.probes.source import CodePlace, NotebookSource
from ascientist.lab.probes.truths import note_truth
from ascientist.lab.trial import Trial

_FITS = {"fit", "fit_transform", "partial_fit"}
_PREDICTIONS = {"predict", "predict_proba", "decision_function"}
_NUMPY_FITS = {"polyfit": "y", "lstsq": "b"}  # and their labels
MAX_CALLS = 500
MAX_VALUES = 5_000_000
_COLUMNS_KEPT = 12
_LONGEST_COLUMN = 100_000


@dataclass
class ScoredPredictions:
    """Predictions that met labels, and the numbers that could have come of it."""

    truth: Any
    predicted: Any
    values: list[float]
    library: tuple[Formula, float] | None = None  # the scoring function that was called, and its result

    def gives(self, value: float) -> bool:
        forms = (form for v in self.values for form in (v, 1 - v, -v, 100 * v, math.sqrt(abs(v))))
        return any(close(value, form) or value in (round(form, 3), round(form, 4)) for form in forms)

    def scorers(self, value: float) -> list[Scorer]:
        """Lists the ways in which these predictions give the value."""
        return giving(value, self._results)

    @cached_property
    def _results(self) -> list[tuple[Formula, float]]:
        return [*([self.library] if self.library else []), *by_hand(self.truth, self.predicted)]


@dataclass
class _Evaluation:
    place: CodePlace
    rows: int
    seen: int  # of the rows, those that the estimator was fitted on
    scorings: list[ScoredPredictions] = field(default_factory=list)


def scoring(truth: Any, predicted: Any, *values: float) -> ScoredPredictions:
    """The predictions with their usual scores, since the code may work one out by hand."""
    truth, predicted = _dense(truth), _dense(predicted)
    found = list(values)
    if truth.shape == predicted.shape:
        hits = truth == predicted
        if hits.any():
            found += [float(hits.mean()), float(hits.sum())]
        with suppress(TypeError, ValueError, ZeroDivisionError):
            errors = truth.astype(float) - predicted.astype(float)
            found += [float(np.abs(errors).mean()), float((errors**2).mean())]
            found.append(found[-1] / float(truth.var()))
    return ScoredPredictions(truth, predicted, found)


def _dense(values: Any) -> Any:
    return values.toarray() if hasattr(values, "toarray") else np.array(values)


def _of_one_length(pairs: list[tuple[Any, Any]]) -> list[ScoredPredictions]:
    return [ScoredPredictions(truth, predicted, []) for truth, predicted in pairs if truth.shape == predicted.shape]


def both_sides(scorings: list[ScoredPredictions]) -> list[Any]:
    """Lists the arrays that may hold the true values. Most formulas give the same with their two sides swapped."""
    return [each.truth for each in scorings] + [each.predicted for each in scorings]


def numbers(rows: Any) -> Any:
    """A dense table of floats. None for text, sparse or very large data."""
    with suppress(TypeError, ValueError):
        if hasattr(rows, "__array__") and 0 < math.prod(rows.shape) <= MAX_VALUES and rows.shape:
            return np.array(rows, dtype=float).reshape(rows.shape[0], -1)
    return None


class LearningWatcher(Watcher):
    events = ("return",)

    def __init__(self, source: NotebookSource) -> None:
        self.scorings: list[ScoredPredictions] = []
        self.evaluations: list[_Evaluation] = []
        self.fitted: list[tuple[CodePlace, Any]] = []  # the rows given to each `fit` that the experiment itself calls
        self.targets: list[Any] = []  # and the labels
        self.fit_sizes: list[tuple[CodePlace, int]] = []  # of each fit with labels, by numpy too
        self.fit_checksum = 0  # a checksum of every predictor that was fitted, with its settings and its rows
        self.predictions: list[Any] = []
        self._source = source
        self._training_rows: dict[int, tuple[Any, dict[bytes, Any], bool]] = {}
        self._inside = False
        self._calls = 0
        self._columns: deque[Any] = deque(maxlen=_COLUMNS_KEPT)  # the last that the experiment's functions held
        self.seed = 0

    def begin(self, trial: Trial) -> None:
        self.seed = trial.seed

    def own(self, frame: FrameType, event: str, value: Any) -> None:
        returns_a_score = isinstance(value, float | np.floating | dict)
        for thing in frame.f_locals.values() if returns_a_score else [value]:
            is_array = isinstance(thing, np.ndarray) or (type(thing).__name__ == "Series" and hasattr(thing, "iloc"))
            is_column = is_array and thing.ndim == 1 and 4 <= len(thing) <= _LONGEST_COLUMN
            if is_column and not any(thing is kept for kept in self._columns):
                self._columns.append(thing)

    def behind(self, value: float) -> list[ScoredPredictions]:
        """Lists the scorings that give the value: scikit-learn's, or else those of two columns by a usual formula."""
        found = [each for each in self.scorings if each.scorers(value)]
        found = found or [each for each in self._pairs if each.scorers(value)]
        if found or not value % 1:
            return found
        return [each for each in self._altered_pairs if each.scorers(value)]

    @cached_property
    def _sides(self) -> tuple[list[Any], list[Any]]:
        """The columns that may hold true values, and the estimators' last predictions."""
        predicted = [each for each in self.predictions[-4:] if each.ndim == 1]
        columns = map(np.asarray, self._columns)
        return [each for each in columns if not any(np.array_equal(each, known) for known in predicted)], predicted

    @cached_property
    def _pairs(self) -> list[ScoredPredictions]:
        columns, predicted = self._sides
        return _of_one_length([*product(columns, predicted), *permutations(columns, 2)])

    @cached_property
    def _altered_pairs(self) -> list[ScoredPredictions]:
        """A formula may select rows or take a logarithm in passing, with no variable for the result."""
        columns, predicted = self._sides
        masks = [each for each in columns if each.dtype == bool and each.any()]
        pairs = []
        for truth, given in product(columns, predicted):
            for mask in (mask for mask in masks if mask.shape == truth.shape and mask is not truth):
                pairs.append((truth[mask], given[mask] if given.shape == mask.shape else given))
            if truth.shape == given.shape and truth.dtype.kind in "iuf" and truth.min() > 0:
                pairs += [(transform(truth), given) for transform in (np.log, np.log1p, np.log10, np.sqrt)]
        return _of_one_length(pairs)

    def wants(self, code: CodeType, module: str) -> bool:
        scores = module.startswith("sklearn.metrics") and code.co_varnames[:1] == ("y_true",)
        fits = module.startswith("numpy") and code.co_name in _NUMPY_FITS
        return scores or fits or (module.startswith("sklearn") and code.co_name in _FITS | _PREDICTIONS)

    def library(self, frame: FrameType) -> Returned | None:
        if self._inside or self._calls > MAX_CALLS:
            return None
        name = frame.f_code.co_name
        scores = frame.f_code.co_varnames[0] == "y_true"
        given = dict(frame.f_locals)
        place = self._caller(frame)
        parameters, function = frame.f_code.co_varnames[:2], frame.f_globals.get(name)
        if name in _NUMPY_FITS:
            if place:
                self.fit_sizes.append((place, len(given[_NUMPY_FITS[name]])))
            return None
        self._inside = True
        self._calls += 1

        def returned(result: Any) -> None:
            self._inside = False
            if scores:
                values = [float(result)] if isinstance(result, float | np.number) else []
                self.scorings.append(scoring(given["y_true"], given[parameters[1]], *values))
                if values and function:
                    options = {key: option for key, option in given.items() if key not in parameters}
                    self.scorings[-1].library = of_library(function, options), values[0]
                if self.evaluations:
                    self.evaluations[-1].scorings.append(self.scorings[-1])
            elif name in _FITS:
                self._note_fit(given["self"], numbers(given.get("X")), given.get("y"), place)
            else:
                self._note_prediction(given["self"], numbers(given.get("X")), result, place)

        return returned

    def _caller(self, frame: FrameType) -> CodePlace | None:
        """Where the experiment made this call, if it did so itself or through `score`."""
        caller = frame.f_back
        while caller and caller.f_code.co_name.startswith(("wrap", "score")) and not self._is_own(caller):
            caller = caller.f_back
        return self._source.at(caller) if caller and self._is_own(caller) else None

    def _is_own(self, frame: FrameType) -> bool:
        return self._source.owns(frame.f_globals)

    def _note_fit(self, estimator: Any, rows: Any, labels: Any, place: CodePlace | None) -> None:
        labels = labels.toarray() if hasattr(labels, "toarray") else labels
        if labels is not None and place:
            self.targets.append(np.array(labels))
            self.fit_sizes.append((place, len(labels)))
        if rows is None or place is None:
            return
        if hasattr(estimator, "predict"):
            self.fit_checksum = zlib.crc32(repr(estimator).encode() + rows.tobytes(), self.fit_checksum)
        self.fitted.append((place, rows[:, :64]))
        if labels is not None:
            known = dict(zip(map(bytes, rows), np.asarray(labels), strict=True))
            # Rows of few values recur by chance, which shows as repeats among the training rows themselves.
            distinctive = len(known) >= 0.98 * len(rows) or int((rows % 1 != 0).any(axis=0).sum()) >= 8
            self._training_rows[id(estimator)] = estimator, known, distinctive

    def _note_prediction(self, estimator: Any, rows: Any, predicted: Any, place: CodePlace | None) -> None:
        if isinstance(predicted, list | tuple) and len(set(map(np.shape, predicted))) > 1:
            return  # a table for each of several targets, or a mean and its covariance
        if place:
            self.predictions.append(np.array(predicted))
        _, known, distinctive = self._training_rows.get(id(estimator), (None, {}, False))
        if rows is None or place is None or not distinctive:
            self.evaluations.append(_Evaluation(place or CodePlace(None, 0), 1, 0))
            return
        labels = [known[row] for row in map(bytes, rows) if row in known]
        own_scoring = [scoring(labels, predicted)] if len(labels) == len(rows) else []
        self.evaluations.append(_Evaluation(place, len(rows), len(labels), own_scoring))


def look_at_learning(reruns: Reruns, name: str, metrics: dict[str, float], watcher: LearningWatcher) -> None:
    """However the data was split: was every prediction made on rows that the estimator had been fitted on?"""
    if watcher.fit_checksum:
        reruns.observe("fitted", name, f"{name} fits an estimator", checksum=watcher.fit_checksum)
    if not reruns.give and (watcher.scorings or watcher.fit_sizes) and not reruns.has("truth", name):
        parts = [each.truth for each in watcher.scorings[:_COLUMNS_KEPT]]
        for metric in reruns.repeatable:
            with reruns.scoring(name, "unlike scoring", metric, only_warns=True):
                truths = both_sides(watcher.behind(metrics[metric]))
                note_truth(reruns, "truth", name, metric, watcher.seed, truths, parts)
    if any(evaluation.seen < max(0.25 * evaluation.rows, 5) for evaluation in watcher.evaluations):
        return
    for evaluation in watcher.evaluations:
        for metric in reruns.repeatable:
            if any(each.gives(metrics[metric]) for each in evaluation.scorings):
                evidence = (
                    f"{name} takes {metric} from {evaluation.rows} rows in {evaluation.place}, and its model was "
                    f"fitted on {'all' if evaluation.seen == evaluation.rows else evaluation.seen} of them"
                )
                reruns.observe("seen_rows", name, evidence, metric, evaluation.place)
