"""Finds the scoring function or the hand formula that gives a metric, so that other predictions can be scored by it."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np

from ascientist.lab.probes.reruns import NO_SCORE, close

# Of the training labels, what a predictor that learns nothing answers. Classes may also be given as their shares.
Typical = Literal["class", "mean", "median"]


class Formula(NamedTuple):
    compute: Callable[[Any, Any], Any]  # from the true values and the predictions
    typical: Typical


class Scorer(NamedTuple):
    formula: Formula
    form: Callable[[float], float]

    def score(self, truth: Any, predicted: Any) -> float:
        with warnings.catch_warnings(action="ignore"):
            return self.form(float(self.formula.compute(truth, predicted)))


def _errors(truth: Any, predicted: Any) -> Any:
    return truth.astype(float) - predicted.astype(float)


_BY_HAND = (
    Formula(lambda truth, predicted: np.mean(truth == predicted), "class"),
    Formula(lambda truth, predicted: np.sum(truth == predicted), "class"),
    Formula(lambda truth, predicted: np.mean(_errors(truth, predicted) ** 2), "mean"),
    Formula(lambda truth, predicted: np.mean(_errors(truth, predicted) ** 2) / np.var(truth), "mean"),
    Formula(lambda truth, predicted: np.mean(np.abs(_errors(truth, predicted))), "median"),
    Formula(lambda truth, predicted: np.mean(np.abs(_errors(truth, predicted) / truth)), "median"),
)
_FORMS: tuple[Callable[[float], float], ...] = (
    lambda value: value,
    lambda value: 1 - value,
    lambda value: -value,
    lambda value: 100 * value,
    lambda value: 100 * (1 - value),
    lambda value: math.sqrt(abs(value)),
)


def of_library(function: Callable[..., Any], options: dict[str, Any]) -> Formula:
    """Wraps a function of `sklearn.metrics`, with the options that the experiment gave it."""
    typical: Typical = "class"
    if function.__module__.endswith("regression"):
        typical = "median" if "absolute" in function.__name__ else "mean"
    return Formula(lambda truth, predicted: function(truth, predicted, **options), typical)


def by_hand(truth: Any, predicted: Any) -> Iterator[tuple[Formula, float]]:
    """Yields each of the usual formulas that applies, with its result."""
    if truth.shape != predicted.shape:
        return
    for formula in _BY_HAND:
        result = 0.0
        with suppress(*NO_SCORE), np.errstate(all="ignore"):
            result = float(formula.compute(truth, predicted))
        # Numbers that are never equal have no share of hits.
        if math.isfinite(result) and result:
            yield formula, result


def giving(value: float, results: list[tuple[Formula, float]]) -> list[Scorer]:
    """Lists the ways in which the value follows from one of the results, the likeliest first."""
    return [
        Scorer(formula, form)
        for formula, result in results
        for form in _FORMS
        if math.isclose(value, form(result), rel_tol=1e-6) or _is_rounded(value, form(result))
    ]


def _is_rounded(value: float, exact: float) -> bool:
    return bool(value % 1) and any(close(value, round(exact, digits)) for digits in (3, 4))
