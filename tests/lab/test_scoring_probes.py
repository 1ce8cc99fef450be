"""What watched trials show of how a simulation scores: the trivial predictor, and the true values."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, log_loss, mean_absolute_error, recall_score

from ascientist import lab
from ascientist.evidence.finding import conclude
from ascientist.evidence.trivial import predicts
from ascientist.lab import harness
from ascientist.lab.probes import training_scores, trivial
from ascientist.records.runs.finding import Probes
from tests.samples import make_plan, make_results


@pytest.fixture
def judge(monkeypatch):
    seen, probe = {}, harness.probe
    monkeypatch.setattr(harness, "probe", lambda *given: seen.update(probe(*given)))

    def judge(plain, boosted, better="higher"):
        plan = make_plan(better).model_copy(update={"mechanisms": {}})
        plan.stages.full.trials = 6
        lab.begin(plan.written(), "full", 1)
        for name, function in (("plain", plain), ("boosted", boosted)):

            def condition(trial, function=function):
                return {"score": float(function(trial))}

            condition.__name__ = name
            lab.condition(condition)
        rows = lab.run_trials().rows
        results = make_results(
            *([row["score"] for row in rows if row["condition"] == name] for name in plan.conditions)
        )
        results.closing.probes = Probes(reruns=0, made=[], observations=seen["observations"])
        finding = conclude(plan, results)
        assert predicts(plan, results) or not finding.trivial
        return finding.trivial, {(flag.check, flag.severity) for flag in finding.flags}

    return judge


def classes(trial):
    features = trial.rng.normal(size=(200, 2))
    return trial.split(features, (2 * features[:, 0] + trial.rng.normal(size=200) > -1.5).astype(int))


def prices(trial):
    features = trial.rng.normal(size=(80, 2))
    return trial.split(features, np.exp(3 + 0.3 * features[:, 0] + trial.rng.normal(0, 0.1, 80)))


def classifier(score, strength):
    def condition(trial):
        train, test, labels, truth = classes(trial)
        return score(LogisticRegression(C=strength).fit(train, labels), test, truth)

    return condition


@pytest.mark.parametrize(
    ("score", "better", "predictor"),
    [
        (lambda model, test, truth: accuracy_score(model.predict(test), truth), "higher", "the commonest class"),
        (lambda model, test, truth: 100 * np.mean(model.predict(test) != truth), "lower", "the commonest class"),
        (
            lambda model, test, truth: log_loss(truth, model.predict_proba(test)),
            "lower",
            "a guess by the classes' shares",
        ),
    ],
    ids=["swapped", "by hand", "probabilities"],
)
def test_the_conditions_own_formula_scores_the_trivial_predictor(judge, score, better, predictor):
    (learner,), flags = judge(classifier(score, 1e-9), classifier(score, 1), better)
    assert (learner.predictor, learner.beaten, flags) == (predictor, True, set())
    (lazy,), flags = judge(classifier(score, 1), classifier(score, 1e-9), better)
    assert lazy.own == pytest.approx(lazy.trivial, rel=1e-3) and ("trivial", "warn") in flags


def test_a_score_that_one_answer_makes_perfect_gets_no_trivial_score(judge):
    def recall(model, test, truth):
        return recall_score(truth, model.predict(test))

    assert judge(classifier(recall, 0.1), classifier(recall, 1))[0] == []


def in_prices(trial):
    train, test, known, truth = prices(trial)
    return mean_absolute_error(truth, LinearRegression().fit(train, known).predict(test))


def transformed_back(trial):
    train, test, known, truth = prices(trial)
    return np.abs(np.exp(LinearRegression().fit(train, np.log(known)).predict(test)) - truth).mean()


def in_logs(trial):
    train, test, known, truth = prices(trial)
    return np.abs(LinearRegression().fit(train, np.log(known)).predict(test) - pd.Series(np.log(truth))).mean()


def of_the_cheap(trial):
    train, test, known, truth = prices(trial)
    return mean_absolute_error(truth[truth < 22], LinearRegression().fit(train, known).predict(test[truth < 22]))


@pytest.mark.parametrize(("treatment", "differs"), [(transformed_back, False), (in_logs, True), (of_the_cheap, True)])
def test_other_units_or_fewer_rows_are_warned_of(judge, treatment, differs):
    assert (("scored_differently", "warn") in judge(in_prices, treatment, "lower")[1]) == differs


def test_the_worst_of_the_same_groups_is_one_truth(judge):
    def worst(weights):
        def condition(trial):
            train, test, labels, truth = classes(trial)
            model = LogisticRegression(class_weight=weights).fit(train, labels)
            return min(model.score(test[truth == group], truth[truth == group]) for group in (0, 1))

        return condition

    assert judge(worst(None), worst({0: 100}))[1] == set()


@pytest.mark.parametrize(("is_a_score", "severity"), [(True, "block"), (False, "warn")])
def test_a_formula_on_the_training_labels_blocks_and_a_models_size_does_not(judge, is_a_score, severity):
    def fitted(degree):
        def condition(trial):
            train, _, known, _ = prices(trial)
            weights = np.polyfit(train[:, 0], known, degree)
            return np.mean((np.polyval(weights, train[:, 0]) - known) ** 2) if is_a_score else np.abs(weights).sum()

        return condition

    assert ("scored_on_training_data", severity) in judge(fitted(1), fitted(6), "lower")[1]


@pytest.mark.parametrize(("probe", "severity"), [(trivial, "note"), (training_scores, "block")])
def test_a_check_of_the_scores_that_cannot_run_says_so(judge, monkeypatch, probe, severity):
    def on_training_rows(trial):
        train, _, labels, _ = prices(trial)
        return np.abs(labels - LinearRegression().fit(train, labels).coef_[0]).mean()

    monkeypatch.setattr(probe, "both_sides", lambda scorings: 1 / 0)
    assert ("unprobed", severity) in judge(on_training_rows, lambda trial: on_training_rows(trial) / 2, "lower")[1]
