"""Turns what a condition returned into the prediction that the host scores."""

import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ascientist.lab.arms import UnusablePrediction
from ascientist.lab.designs.frames import plain
from ascientist.lab.designs.scores import PREDICTION_SCORES

_OF_RANKS = {"roc_auc", "average_precision"}


def item_prediction(returned: object) -> tuple[Any, float]:
    """The prediction as JSON has it, and a number that differs where it does."""
    if isinstance(returned, Mapping):
        if "prediction" not in returned:
            raise UnusablePrediction('did not return "prediction", which ascientist scores. Add it to the dict.')
        returned = returned["prediction"]
    if isinstance(returned, float) and not np.isfinite(returned):
        returned = None
    try:
        text = json.dumps(returned, default=plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise UnusablePrediction(f"returned the prediction {returned!r:.80}. Return a text or a number.") from error
    return json.loads(text), float(zlib.crc32(text.encode()))


def row_predictions(
    returned: object, rows: int, classes: Sequence[Any], scores: Sequence[str]
) -> tuple[dict[str, bytes], float]:
    """The arrays' bytes, and a number that differs where the predictions differ by more than rounding."""
    given, chances = returned, None
    if isinstance(returned, Mapping):
        given, chances = returned.get("prediction"), returned.get("probabilities")
    if given is None and chances is None:
        raise UnusablePrediction(
            'returned no prediction. Return one for each row of trial.test, or {"prediction": ...}.'
        )
    if classes:
        arrays = _of_classes(given, chances, rows, classes, scores)
    else:
        arrays = {"values": _numbers(_in_order(given, rows, classes))}
    weights = 2 + np.sin(np.arange(rows))
    fingerprint = sum(float((array.T * weights).mean()) for array in arrays.values())
    return {name: array.tobytes() for name, array in arrays.items()}, fingerprint


def _in_order(given: Any, rows: int, classes: Sequence[Any]) -> NDArray[Any]:
    """An array with a row for each test row. A Series or DataFrame with the test rows' index is put in their order."""
    if isinstance(given, pd.Series | pd.DataFrame) and given.index.sort_values().equals(pd.RangeIndex(rows)):
        given = given.sort_index()
    if isinstance(given, pd.DataFrame) and given.shape[1] > 1 and set(given.columns) <= set(classes):
        given = given.reindex(columns=classes, fill_value=0.0)
    try:
        array = np.asarray(given)
    except ValueError as error:
        raise UnusablePrediction(
            "returned predictions of unequal lengths. Return one for each row of trial.test."
        ) from error
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim == 0 or len(array) != rows:
        what = f"{len(array):,} predictions" if array.ndim else f"a single {type(given).__name__}"
        raise UnusablePrediction(f"returned {what} for the {rows:,} rows of trial.test. Return one for each row.")
    return array


def _numbers(array: NDArray[Any], dimensions: int = 1) -> NDArray[np.float64]:
    try:
        numbers = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise UnusablePrediction(f"returned predictions such as {array[0]!r:.40}. Return numbers.") from error
    if numbers.ndim > dimensions:
        raise UnusablePrediction(
            f"returned an array of the shape {array.shape}. Return one number for each row of trial.test."
        )
    if bad := int((~np.isfinite(numbers)).sum()):
        raise UnusablePrediction(
            f"returned NaN or infinity for {bad:,} of its predictions. Return a finite number for each row."
        )
    return numbers


def _of_classes(
    given: Any, chances: Any, rows: int, classes: Sequence[Any], scores: Sequence[str]
) -> dict[str, NDArray[Any]]:
    reads_chances = any(PREDICTION_SCORES[name].reads == "probabilities" for name in scores)
    labels = None if given is None else _in_order(given, rows, classes)
    if chances is not None:
        chances = _in_order(chances, rows, classes)
    elif labels is not None and _are_probabilities(labels, classes, reads_chances):
        labels, chances = None, labels
    codes = None if labels is None else _codes(labels, classes)
    if chances is not None and (reads_chances or codes is None):
        chances = _probabilities(chances, classes, set(scores) <= _OF_RANKS)
    elif reads_chances and codes is not None and not np.ptp(codes):  # a baseline that always gives one class
        chances = np.eye(len(classes))[codes]
    elif reads_chances:
        raise UnusablePrediction(
            "returned classes alone, and a score of the plan needs probabilities. Return predict_proba's array, with "
            "a column for each of trial.classes."
        )
    arrays = {"values": (chances.argmax(axis=1) if codes is None else codes).astype(np.int16)}
    if reads_chances:
        arrays["probabilities"] = np.ascontiguousarray(chances[:, 1:] if len(classes) == 2 else chances)
    return arrays


def _are_probabilities(array: NDArray[Any], classes: Sequence[Any], reads_chances: bool) -> bool:
    if array.ndim > 1:
        return True
    if len(classes) > 2 or array.dtype.kind != "f":
        return False
    if not set(np.unique(array).tolist()) <= set(classes):
        return True
    return reads_chances and list(classes) == [0, 1] and type(classes[0]) is not float


def _codes(labels: NDArray[Any], classes: Sequence[Any]) -> NDArray[Any]:
    if labels.ndim > 1:
        raise UnusablePrediction(
            f"returned labels of the shape {labels.shape}. Return one class for each row of trial.test."
        )
    places, distinct = pd.factorize(labels, use_na_sentinel=False)
    known = {label: code for code, label in enumerate(classes)}
    for label in distinct.tolist():
        if label not in known:
            listed = ", ".join(map(repr, classes[:8])) + (", ..." if len(classes) > 8 else "")
            raise UnusablePrediction(
                f"predicted {label!r:.60}, which is no class of the target. Return one of {listed:.200}."
            )
    codes: NDArray[Any] = np.array([known[label] for label in distinct.tolist()])[places]
    return codes


def _probabilities(array: NDArray[Any], classes: Sequence[Any], of_ranks: bool) -> NDArray[np.float64]:
    """A column for each class. Where only their order is scored, two classes may have any numbers."""
    chances = _numbers(array, dimensions=2)
    if chances.ndim == 1 and len(classes) == 2:
        if of_ranks and (chances.min() < 0 or chances.max() > 1):
            chances = pd.Series(chances).rank(pct=True).to_numpy()
        chances = np.column_stack([1 - chances, chances])
    if chances.shape[1:] != (len(classes),):
        raise UnusablePrediction(
            f"returned probabilities of the shape {array.shape}. Give a column for each of the {len(classes):,} "
            "classes in trial.classes, or a DataFrame whose columns are classes."
        )
    totals = chances.sum(axis=1, keepdims=True)
    if chances.min() < -1e-9 or np.abs(totals - 1).max() > 1e-3:
        raise UnusablePrediction(
            "returned numbers that are neither classes nor probabilities, which sum to 1 in each row."
        )
    chances = np.where(np.abs(totals - 1) > 1e-12, chances / totals, chances)
    return np.asarray(chances.clip(0, 1))
