"""The names of the scores that the host computes, and what each name settles."""

from typing import Literal, NamedTuple

# What a score is computed from. The first two are of a target of classes.
Reads = Literal["labels", "probabilities", "numbers", "text"]


class Score(NamedTuple):
    reads: Reads
    better: Literal["higher", "lower"]
    range: tuple[float | None, float | None]
    binary: bool = False  # each row is either right or wrong
    two_classes: bool = False


_SHARE = (0.0, 1.0)
_ERROR = (0.0, None)

PREDICTION_SCORES = {
    "accuracy": Score("labels", "higher", _SHARE, binary=True),
    "balanced_accuracy": Score("labels", "higher", _SHARE),
    "f1": Score("labels", "higher", _SHARE, two_classes=True),
    "precision": Score("labels", "higher", _SHARE, two_classes=True),
    "recall": Score("labels", "higher", _SHARE, two_classes=True),
    "f1_macro": Score("labels", "higher", _SHARE),
    "f1_weighted": Score("labels", "higher", _SHARE),
    "precision_macro": Score("labels", "higher", _SHARE),
    "recall_macro": Score("labels", "higher", _SHARE),
    "mcc": Score("labels", "higher", (-1.0, 1.0)),
    "roc_auc": Score("probabilities", "higher", _SHARE),
    "average_precision": Score("probabilities", "higher", _SHARE, two_classes=True),
    "log_loss": Score("probabilities", "lower", _ERROR),
    "brier": Score("probabilities", "lower", (0.0, 2.0)),
    "ece": Score("probabilities", "lower", _SHARE),
    "mae": Score("numbers", "lower", _ERROR),
    "mse": Score("numbers", "lower", _ERROR),
    "rmse": Score("numbers", "lower", _ERROR),
    "mape": Score("numbers", "lower", _ERROR),
    "r2": Score("numbers", "higher", (None, 1.0)),
}

ITEM_SCORES = {
    "accuracy": Score("text", "higher", _SHARE, binary=True),
    "exact_match": Score("text", "higher", _SHARE, binary=True),
    "number_match": Score("text", "higher", _SHARE, binary=True),
    "choice_match": Score("text", "higher", _SHARE, binary=True),
    "f1": Score("text", "higher", _SHARE),
    "mae": Score("numbers", "lower", _ERROR),
    "mse": Score("numbers", "lower", _ERROR),
}

SCORES = {"prediction": PREDICTION_SCORES, "items": ITEM_SCORES}

# Of all constant predictions the median suits these scores, and the mean the other scores of numbers.
BY_THE_MEDIAN = ("mae", "mape")

# What scikit-learn and others call them.
_OTHER_NAMES = {
    "mean_absolute_error": "mae",
    "mean_squared_error": "mse",
    "root_mean_squared_error": "rmse",
    "mean_absolute_percentage_error": "mape",
    "matthews_corrcoef": "mcc",
    "brier_score_loss": "brier",
    "macro_f1": "f1_macro",
    "auc": "roc_auc",
}


def score_name(written: str) -> str:
    """Our name for a score, such as `accuracy` for `accuracy_score`."""
    return _OTHER_NAMES.get(written, written.removesuffix("_score"))
