"""The predictor that learns nothing but what is typical of the training rows' targets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascientist.lab.designs.predictions import AnswerKey
from ascientist.lab.designs.scores import BY_THE_MEDIAN
from ascientist.lab.designs.scoring import Predicted


def typical(targets: NDArray[Any], classes: int) -> tuple[float, float]:
    """Gives the mean and the median; of classes, the commonest as both."""
    if classes:
        commonest = float(np.bincount(targets).argmax())
        return commonest, commonest
    return float(targets.mean()), float(np.median(targets))


def shares(targets: NDArray[Any], classes: int) -> NDArray[np.float64]:
    return np.bincount(targets, minlength=classes) / len(targets)


def trivial_predictions(key: AnswerKey, score: str) -> Predicted:
    """Gives its prediction of every test row in the key."""
    if key.typical is None:
        raise ValueError("the file has no trivial predictor")
    values = np.repeat(key.typical[:, int(score in BY_THE_MEDIAN)], key.sizes)
    if key.last is not None:
        values = key.last
    return Predicted(values, None if key.shares is None else np.repeat(key.shares, key.sizes, axis=0))
