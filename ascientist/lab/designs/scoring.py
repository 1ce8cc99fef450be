"""Scores a prediction, and divides the score among its rows so that its error can be estimated.

The values are scikit-learn's. They are computed here because the jackknife needs the score without each row in turn,
which these formulas give in one pass.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ascientist.lab.designs.scores import PREDICTION_SCORES

Array = NDArray[np.float64]
Column = NDArray[Any]

ECE_BINS = 15


class Predicted(NamedTuple):
    """Classes are codes from 0, in sorted order. Of two classes, 1 is the positive one."""

    values: Column
    probabilities: Array | None = None  # a row for each row, and a column for each class


class _Jackknife(NamedTuple):
    whole: float
    without: Array  # the score with each row left out


def is_mean(name: str) -> bool:
    """Whether the score is the mean of a loss that each row has by itself."""
    return name in _LOSSES


def score(name: str, truth: Column, predicted: Predicted, classes: int) -> float:
    """Scores the rows. `classes` is 0 for a target of numbers. Raises ValueError where the score is undefined."""
    truth, read = _checked(name, truth, predicted, classes)
    if is_mean(name):
        return float(_LOSSES[name](truth, read).mean())
    return _JACKKNIVES[name](truth, read).whole


def contributions(name: str, truth: Column, predicted: Predicted, classes: int) -> Array:
    """Gives a value for each row. Their mean is the score, and the standard error of that mean is the score's.

    They are the rows' losses for a mean, and otherwise the jackknife's pseudo-values, centred on the score.
    """
    truth, read = _checked(name, truth, predicted, classes)
    if is_mean(name):
        return _LOSSES[name](truth, read)
    whole, without = _JACKKNIVES[name](truth, read)
    change = whole - without
    return np.asarray(whole + (len(truth) - 1) * (change - change.mean()))


def target_fault(name: str, truth: Column, classes: int) -> str | None:
    """Says why no prediction of these rows could be given this score."""
    kind = PREDICTION_SCORES[name]
    if not len(truth):
        return f"{name} needs at least one row to score."
    if kind.reads == "numbers":
        return _fault_of_numbers(name, truth, classes)
    if classes < 2:
        return f"{name} needs a target of two or more classes; for numbers, use a score such as mae."
    if kind.two_classes and classes > 2:
        other = "roc_auc" if kind.reads == "probabilities" else f"{name}_macro"
        return f"{name} is for two classes, and the target has {classes}; use {other}."
    if name == "roc_auc" and np.ptp(truth) == 0:
        return "roc_auc is undefined on rows that all have one class; score more rows, or use log_loss or brier."
    if name == "average_precision" and not np.any(truth):
        return "average_precision is undefined on rows with no positive one; score more rows, or use log_loss or brier."
    return None


def _fault_of_numbers(name: str, truth: Column, classes: int) -> str | None:
    if classes:
        return f"{name} needs a target of numbers; for classes, use a score such as accuracy."
    if not np.isfinite(truth).all():
        return f"{name} is undefined where the target is missing or infinite; take those rows out."
    if name == "r2" and np.ptp(truth) == 0:
        return "r2 is undefined on rows that all have the same target; score more rows, or use mse or mae."
    if name == "mape" and not np.all(truth):
        return "mape divides by the target, which is 0 in some rows; use mae."
    return None


def _checked(name: str, truth: Column, predicted: Predicted, classes: int) -> tuple[Column, Column]:
    """Returns the truth, and the part of the prediction that the score reads."""
    reads = PREDICTION_SCORES[name].reads
    truth = np.asarray(truth, dtype=np.intp if classes else float)
    if fault := target_fault(name, truth, classes):
        raise ValueError(fault)
    if reads == "probabilities" and predicted.probabilities is None:
        raise ValueError(f"{name} needs the probability of each class; return those, as predict_proba gives them.")
    read = np.asarray(predicted.probabilities if reads == "probabilities" else predicted.values, dtype=float)
    shape = (len(truth), classes) if reads == "probabilities" else truth.shape
    if read.shape != shape:
        raise ValueError(f"{name} needs predictions of the shape {shape}, and got {read.shape}.")
    if not np.isfinite(read).all():
        raise ValueError(f"{name} cannot score predictions that are missing or infinite; predict every row.")
    if reads == "labels":
        if read.min() < 0 or read.max() >= classes or (read != read.round()).any():
            raise ValueError(f"{name} got a prediction that is none of the target's {classes} classes.")
        return truth, read.astype(np.intp)
    if name in ("log_loss", "brier", "ece") and (read.min() < -1e-6 or np.abs(read.sum(axis=1) - 1).max() > 1e-3):
        raise ValueError(f"{name} needs probabilities between 0 and 1 that add up to 1 in each row.")
    return truth, read


def _ratio(above: Any, below: Any, otherwise: float = 0.0) -> Array:
    """Divides, and gives `otherwise` where there is nothing to divide by."""
    above, below = np.broadcast_arrays(above, below)
    return np.asarray(np.divide(above, below, out=np.full(above.shape, otherwise), where=below > 0))


def _log_loss(truth: Column, probabilities: Array) -> Array:
    tiny = np.finfo(float).eps
    return np.asarray(-np.log(probabilities[np.arange(len(truth)), truth].clip(tiny, 1 - tiny)))


def _brier(truth: Column, probabilities: Array) -> Array:
    """Sums the squared errors over the classes. With two classes it is half of that, as is usual."""
    errors = probabilities.copy()
    errors[np.arange(len(truth)), truth] -= 1
    return np.asarray((errors**2).sum(axis=1) / (2 if errors.shape[1] == 2 else 1))


_LOSSES: dict[str, Callable[[Column, Column], Array]] = {
    "accuracy": lambda truth, values: (truth == values).astype(float),
    "log_loss": _log_loss,
    "brier": _brier,
    "mae": lambda truth, values: np.abs(truth - values),
    "mse": lambda truth, values: (truth - values) ** 2,
    "mape": lambda truth, values: np.abs((truth - values) / truth),
}


class _Counts(NamedTuple):
    """The rows of each class in a confusion table."""

    hits: Array
    actual: Array
    called: Array


def _by_confusion(
    terms: Callable[[_Counts], list[Any]], combine: Callable[..., Array], truth: Column, values: Column
) -> _Jackknife:
    """Jackknifes a score that combines some sums over the classes. Leaving a row out changes at most two classes."""
    right, size = truth == values, max(truth.max(), values.max(), 1) + 1
    hits, actual, called = (np.bincount(codes, minlength=size).astype(float) for codes in (truth[right], truth, values))
    every = np.array(terms(_Counts(hits, actual, called)), dtype=float)
    less_a_hit = np.array(terms(_Counts(hits - 1, actual - 1, called - 1))) - every
    less_a_miss = np.array(terms(_Counts(hits, actual - 1, called))) - every
    less_a_false_call = np.array(terms(_Counts(hits, actual, called - 1))) - every
    change = np.where(right, less_a_hit[:, truth], less_a_miss[:, truth] + less_a_false_call[:, values])
    sums = every.sum(axis=1)
    return _Jackknife(float(combine(*sums)), combine(*(sums[:, None] + change)))


def _precision(counts: _Counts) -> Array:
    return _ratio(counts.hits, counts.called)


def _recall(counts: _Counts) -> Array:
    return _ratio(counts.hits, counts.actual)


def _f1(counts: _Counts) -> Array:
    return _ratio(2 * counts.hits, counts.actual + counts.called)


def _positive(counts: _Counts) -> Column:
    return np.asarray(np.arange(len(counts.hits)) == 1)


def _true_or_called(counts: _Counts) -> Column:
    return counts.actual + counts.called > 0


def _average(
    of_class: Callable[[_Counts], Array], weight: Callable[[_Counts], Column]
) -> Callable[[Column, Column], _Jackknife]:
    return partial(_by_confusion, lambda counts: [weight(counts) * of_class(counts), weight(counts)], _ratio)


def _terms_of_mcc(counts: _Counts) -> list[Any]:
    return [counts.actual, counts.hits, counts.actual * counts.called, counts.actual**2, counts.called**2]


def _mcc(rows: Array, hits: Array, by_chance: Array, actual_squares: Array, called_squares: Array) -> Array:
    return _ratio(hits * rows - by_chance, np.sqrt((rows**2 - actual_squares) * (rows**2 - called_squares)))


def _tally(positive: Column, values: Array) -> tuple[Column, Array, Array]:
    """Gives each row's place among the distinct values, from the lowest, and the positive and negative rows at each."""
    place = np.unique(values, return_inverse=True)[1]
    return place, np.bincount(place, positive).astype(float), np.bincount(place, ~positive).astype(float)


def _area_of_class(positive: Column, values: Array) -> _Jackknife:
    """Counts the pairs that each row orders rightly, as DeLong's method does."""
    place, positives, negatives = _tally(positive, values)
    below = negatives.cumsum() - negatives / 2
    above = positives.sum() - positives.cumsum() + positives / 2
    won, pairs = positives @ below, positives.sum() * negatives.sum()
    own_wins = np.where(positive, below[place], above[place])
    own_pairs = np.where(positive, negatives.sum(), positives.sum())
    return _Jackknife(float(won / pairs), _ratio(won - own_wins, pairs - own_pairs, otherwise=0.5))


def _roc_auc(truth: Column, probabilities: Array) -> _Jackknife:
    """With more than two classes, it is the mean area of each class that the rows have against the rest."""
    codes = [1] if probabilities.shape[1] == 2 else np.unique(truth).tolist()
    whole, without = 0.0, np.zeros(len(truth))
    for code in codes:
        area = _area_of_class(truth == code, probabilities[:, code])
        whole += area.whole
        without += area.without
    return _Jackknife(whole / len(codes), without / len(codes))


def _average_precision(truth: Column, probabilities: Array) -> _Jackknife:
    positive = truth == 1
    place, positives, negatives = _tally(positive, -probabilities[:, 1])
    found, called = positives.cumsum(), (positives + negatives).cumsum()
    terms = positives * found / called
    before = terms.cumsum() - terms
    # Leaving a row out changes the precision at its own threshold and at all lower ones.
    less_a_negative, less_a_positive = _ratio(found, called - 1), _ratio(found - 1, called - 1)
    after_a_negative = (positives * less_a_negative)[::-1].cumsum()[::-1]
    after_a_positive = (positives * less_a_positive)[::-1].cumsum()[::-1] - less_a_positive
    sums = before[place] + np.where(positive, after_a_positive[place], after_a_negative[place])
    return _Jackknife(float(terms.sum() / found[-1]), _ratio(sums, found[-1] - positive))


def _ece(truth: Column, probabilities: Array) -> _Jackknife:
    """Bins the rows by their likeliest class's probability, in bins of equal width that include their upper ends.

    The score is the gap between a bin's accuracy and its mean probability, averaged over the rows.
    """
    confidence = probabilities.max(axis=1)
    errors = (probabilities.argmax(axis=1) == truth) - confidence
    bins = np.searchsorted(np.arange(1, ECE_BINS) / ECE_BINS, confidence)
    gaps = np.bincount(bins, errors)
    total = np.abs(gaps).sum()
    sums = total - np.abs(gaps[bins]) + np.abs(gaps[bins] - errors)
    return _Jackknife(float(total / len(truth)), _ratio(sums, len(truth) - 1))


def _rmse(truth: Array, values: Array) -> _Jackknife:
    errors = (truth - values) ** 2
    return _Jackknife(float(np.sqrt(errors.mean())), np.sqrt(_ratio(errors.sum() - errors, len(truth) - 1)))


def _r2(truth: Array, values: Array) -> _Jackknife:
    errors, spread = (truth - values) ** 2, (truth - truth.mean()) ** 2
    spread_left = spread.sum() - spread * len(truth) / (len(truth) - 1)
    spread_left[spread_left < 1e-12 * spread.sum()] = 0  # the other rows are all alike, but for rounding
    return _Jackknife(float(1 - errors.sum() / spread.sum()), 1 - _ratio(errors.sum() - errors, spread_left, 1.0))


_JACKKNIVES: dict[str, Callable[[Column, Column], _Jackknife]] = {
    "balanced_accuracy": _average(_recall, lambda counts: counts.actual > 0),
    "f1": _average(_f1, _positive),
    "precision": _average(_precision, _positive),
    "recall": _average(_recall, _positive),
    "f1_macro": _average(_f1, _true_or_called),
    "f1_weighted": _average(_f1, lambda counts: counts.actual),
    "precision_macro": _average(_precision, _true_or_called),
    "recall_macro": _average(_recall, _true_or_called),
    "mcc": partial(_by_confusion, _terms_of_mcc, _mcc),
    "roc_auc": _roc_auc,
    "average_precision": _average_precision,
    "ece": _ece,
    "rmse": _rmse,
    "r2": _r2,
}
