import numpy as np
import pytest
from sklearn import metrics

from ascientist.lab.designs.scores import PREDICTION_SCORES
from ascientist.lab.designs.scoring import Predicted, contributions, is_mean, score, target_fault

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

OF_VALUES = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "f1": metrics.f1_score,
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1_macro": lambda *pair: metrics.f1_score(*pair, average="macro"),
    "f1_weighted": lambda *pair: metrics.f1_score(*pair, average="weighted"),
    "precision_macro": lambda *pair: metrics.precision_score(*pair, average="macro"),
    "recall_macro": lambda *pair: metrics.recall_score(*pair, average="macro"),
    "mcc": metrics.matthews_corrcoef,
    "mae": metrics.mean_absolute_error,
    "mse": metrics.mean_squared_error,
    "rmse": metrics.root_mean_squared_error,
    "mape": metrics.mean_absolute_percentage_error,
    "r2": metrics.r2_score,
}
OF_PROBABILITIES = {
    "roc_auc": lambda *pair: metrics.roc_auc_score(*pair, multi_class="ovr"),
    "average_precision": metrics.average_precision_score,
    "log_loss": metrics.log_loss,
    "brier": metrics.brier_score_loss,
}
CASES = [
    (name, classes)
    for name, kind in PREDICTION_SCORES.items()
    for classes in ([0] if kind.reads == "numbers" else [2] if kind.two_classes else [2, 4])
]


def drawn(rows, classes, seed=0):
    """The truth, and two predictions that share some of their errors. Probabilities have ties and are overconfident."""
    rng = np.random.default_rng(seed)
    if not classes:
        truth, shared = rng.normal(10, 2, rows), rng.normal(size=rows)
        return truth, *(Predicted(truth + shared + rng.normal(0, spread, rows)) for spread in (0.5, 1))
    weights = np.arange(classes, 0, -1)
    truth = rng.choice(classes, rows, p=weights / weights.sum())
    shared = np.eye(classes)[truth] + rng.normal(size=(rows, classes))
    odds = [np.exp(3 * (shared + rng.normal(0, spread, shared.shape)).round(1)) for spread in (0.5, 1)]
    return truth, *(Predicted(each.argmax(1), (each / each.sum(1, keepdims=True)).round(12)) for each in odds)


def on_rows(name, truth, predicted, classes, rows):
    part = Predicted(*(None if each is None else each[rows] for each in predicted))
    return score(name, truth[rows], part, classes)


@pytest.mark.parametrize(("name", "classes"), [case for case in CASES if case[0] != "ece"])
def test_a_score_is_scikit_learns(name, classes):
    truth, predicted, _ = drawn(200, classes)
    if name in OF_VALUES:
        expected = OF_VALUES[name](truth, predicted.values)
    else:
        expected = OF_PROBABILITIES[name](truth, predicted.probabilities[:, 1 if classes == 2 else slice(None)])
    assert score(name, truth, predicted, classes) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    "name", ["balanced_accuracy", "f1_macro", "f1_weighted", "precision_macro", "recall_macro", "mcc"]
)
@pytest.mark.parametrize("values", [[0, 0, 0, 0, 0], [0, 4, 1, 1, 0]])
def test_classes_that_are_absent_or_never_predicted_count_as_in_scikit_learn(name, values):
    truth = np.array([0, 0, 1, 1, 2])
    assert score(name, truth, Predicted(np.array(values)), 6) == pytest.approx(OF_VALUES[name](truth, values))


def test_calibration_error_is_the_gap_in_each_bin_of_confidence():
    second = np.array([0.9, 0.9, 0.1, 0.1, 0.6, 0.62])  # 0.6 is the upper end of its bin
    predicted = Predicted(second > 0.5, np.c_[1 - second, second])
    assert score("ece", np.array([1, 1, 0, 1, 1, 0]), predicted, 2) == pytest.approx((4 * 0.15 + 0.4 + 0.62) / 6)


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_contributions_are_the_jackknifes_and_their_mean_is_the_score(name, classes):
    truth, predicted, _ = drawn(40, classes)
    whole = score(name, truth, predicted, classes)
    without = np.array([on_rows(name, truth, predicted, classes, np.arange(40) != row) for row in range(40)])
    values = contributions(name, truth, predicted, classes)
    assert values.mean() == pytest.approx(whole, abs=1e-12)
    assert values == pytest.approx(whole + 39 * (without.mean() - without), abs=1e-9)


@pytest.mark.parametrize(("name", "classes"), [case for case in CASES if not is_mean(case[0])])
def test_the_error_of_a_paired_difference_by_cluster_agrees_with_a_bootstrap(name, classes):
    truth, first, second = drawn(400, classes)
    clusters = np.repeat(np.arange(400), 2).reshape(200, 4)  # each row stands twice in its cluster
    rows = clusters.ravel()
    both = [Predicted(*(None if each is None else each[rows] for each in one)) for one in (first, second)]
    gaps = contributions(name, truth[rows], both[0], classes) - contributions(name, truth[rows], both[1], classes)
    error = gaps.reshape(200, 4).mean(axis=1).std(ddof=1) / np.sqrt(200)
    draws = clusters[np.random.default_rng(1).integers(200, size=(200, 200))].reshape(200, -1)
    again = [on_rows(name, truth, first, classes, d) - on_rows(name, truth, second, classes, d) for d in draws]
    assert error == pytest.approx(np.std(again), rel=0.2)


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_a_class_with_one_row_has_finite_contributions(name, classes):
    _, predicted, _ = drawn(5, classes)
    assert np.isfinite(contributions(name, np.array([0, 0, 0, 0, 1]) + (not classes), predicted, classes)).all()


@pytest.mark.parametrize(
    ("name", "truth", "classes", "words"),
    [
        ("roc_auc", [1, 1], 2, "all have one class"),
        ("average_precision", [0, 0], 2, "no positive"),
        ("f1", [0, 1], 3, "use f1_macro"),
        ("r2", [2.0, 2.0], 0, "the same target"),
        ("mape", [0.0, 2.0], 0, "use mae"),
        ("mae", [0, 1], 2, "a target of numbers"),
        ("accuracy", [0.5, 1.0], 0, "two or more classes"),
        ("mse", [], 0, "at least one row"),
    ],
)
def test_an_undefined_score_says_why(name, truth, classes, words):
    assert words in target_fault(name, np.array(truth), classes)
    with pytest.raises(ValueError, match=words):
        score(name, np.array(truth), Predicted(np.zeros(2), np.full((2, 2), 0.5)), classes)


@pytest.mark.parametrize(
    ("name", "predicted", "words"),
    [
        ("accuracy", Predicted(np.array([0])), "shape"),
        ("accuracy", Predicted(np.array([0, 2])), "none of the target's 2 classes"),
        ("accuracy", Predicted(np.array([0, np.nan])), "missing"),
        ("brier", Predicted(np.array([0, 1])), "predict_proba"),
        ("log_loss", Predicted(np.array([0, 1]), np.ones((2, 2))), "add up to 1"),
    ],
)
def test_a_prediction_that_cannot_be_scored_says_why(name, predicted, words):
    with pytest.raises(ValueError, match=words):
        score(name, np.array([0, 1]), predicted, 2)
