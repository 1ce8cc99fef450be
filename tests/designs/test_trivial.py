"""The trivial predictor beside the predictions that the host scores."""

import base64
import hashlib
import io

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import get_scorer

from ascientist.evidence.finding import conclude
from ascientist.evidence.trivial import predicts
from ascientist.records.runs.draw import Draw
from ascientist.records.runs.finding import Closing
from ascientist.store.results import read_results
from tests.designs.cases import (
    ACCURACY,
    CLASSES,
    FORECAST,
    ITEMS,
    holder,
    parsed,
    plan_text,
    questions,
    visits,
    weather,
)

PULSE = "kind: prediction, data: visits, target: pulse"


def encoded(values):
    return base64.b64encode(np.ascontiguousarray(values).tobytes()).decode()


def finished(text, stage, table, predict):
    """The plan and the holder of a stage in which `predict(holder, variant, index)` gives each prediction."""
    held = holder(text, stage, table)
    for index in range(held.trials):
        for variant in held.variants:
            part = {"index": index, "metrics": {}, "prediction": predict(held, variant, index)}
            held.take(variant._asdict() | part)
    held.finish()
    return parsed(text), held


def results_of(plan, held):
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in held.files.items()}
    closing = Closing(stage=held.stage, files=digests, held=held.held, mechanism_calls={}, resampled={}, versions={})
    return read_results(closing, held.files, plan, held.stage, Draw(1))


def by(rule):
    """Predicts by a rule of the test rows and the setting, which gives a number or the second class's probability."""

    def predict(held, variant, index):
        place = held._table_of(variant)
        table, sets = held.tables[place], held.test_sets(place)
        rows = table.table.iloc[sets[index % len(sets)]]
        given = np.asarray(rule(rows, held.settings[variant.setting]), dtype=float)
        if not table.classes:
            return {"values": encoded(given)}
        return {"values": encoded((given > 0.5).astype(np.int16)), "probabilities": encoded(given)}

    return predict


def sound(rows, setting):
    return 1 / (1 + np.exp(3 * (rows["pulse"] - 0.5)))


def judged(text, stage, table, rule):
    plan, held = finished(text, stage, table, by(rule))
    return conclude(plan, results_of(plan, held)), held


@pytest.mark.parametrize("stage", ["pilot", "full"])
@pytest.mark.parametrize(
    ("design", "score", "theirs", "dummy"),
    [
        (CLASSES, "accuracy", "accuracy", DummyClassifier()),
        (f"{CLASSES}, split: {{by: group, column: patient}}", "log_loss", "neg_log_loss", DummyClassifier()),
        (PULSE, "r2", "r2", DummyRegressor()),
        (PULSE, "mae", "neg_mean_absolute_error", DummyRegressor(strategy="median")),
    ],
)
def test_it_scores_what_scikit_learns_dummy_does_from_the_training_rows(stage, design, score, theirs, dummy):
    rule = sound if design != PULSE else lambda rows, _: rows["pulse"] * 0.8
    finding, held = judged(plan_text(design, f"y: {{score: {score}}}"), stage, visits(), rule)
    (table,), expected = held.tables, []
    for test in held.test_sets(0):
        train = sorted(set(table.open) - set(test))
        expected.append(get_scorer(theirs)(dummy.fit(train, table.truth[train]), test, table.truth[test]))
    (scored,) = finding.trivial
    assert scored.trivial == pytest.approx(np.mean(expected) * (-1 if theirs.startswith("neg") else 1))
    assert scored.beaten and "trivial" not in [flag.check for flag in finding.flags]


@pytest.mark.parametrize("stage", ["pilot", "full"])
def test_a_forecast_meets_the_last_value_before_its_origin(stage):
    text = plan_text(FORECAST, "mae: {score: mae}")
    finding, held = judged(text, stage, weather(), lambda rows, _: np.zeros(len(rows)))
    rain = weather().sort_values("day")["rain"].to_numpy()
    errors = [np.abs(rain[origin : origin + 3] - rain[origin - 1]).mean() for origin in held.origins(0)]
    (scored,) = finding.trivial
    assert (scored.predictor, scored.trivial) == ("the last value", pytest.approx(np.mean(errors)))


@pytest.mark.parametrize("score", ["accuracy", "recall", "ece", "roc_auc", "f1"])
def test_one_answer_for_all_rows_is_warned_of_and_a_learner_is_not(score):
    text = plan_text(CLASSES, f"y: {{score: {score}}}")
    lazy, _ = judged(text, "full", visits(900), lambda rows, _: np.full(len(rows), 0.9))
    learner, _ = judged(text, "full", visits(900), sound)
    assert [each.beaten for each in lazy.trivial + learner.trivial] == [False, True]
    assert [(flag.severity) for flag in lazy.flags + learner.flags if flag.check == "trivial"] == ["warn"]


@pytest.mark.parametrize(("rows", "beaten"), [(50, True), (3000, False)])
def test_a_lead_of_one_row_counts_only_where_the_rows_are_too_few_to_tell(rows, beaten):
    def one_more(rows, _):
        return np.arange(len(rows)) != np.argmax(rows["diagnosis"] == "ill")

    (scored,) = judged(plan_text(CLASSES, ACCURACY), "full", visits(rows), one_more)[0].trivial
    assert scored.own > scored.trivial and scored.beaten == beaten


@pytest.mark.parametrize(("where", "beaten"), [("", True), (", where: {skill: 0}", False)])
def test_only_the_claims_own_settings_count_over_several_data_sets(where, beaten):
    design = CLASSES.replace("visits", "[here, there]")
    text = plan_text(design, ACCURACY, claim=where, more="over: {skill: [0, 1]}\n")
    finding, _ = judged(text, "full", visits(), lambda rows, at: sound(rows, at) * at["skill"])
    assert [each.beaten for each in finding.trivial] == [beaten]


def test_predictions_of_an_earlier_release_are_read_and_have_no_trivial_score():
    plan, held = finished(plan_text(CLASSES, ACCURACY), "full", visits(), by(sound))
    arrays, earlier = dict(np.load(io.BytesIO(held.files["full-predictions.npz"]))), io.BytesIO()
    del arrays["typical_0"]
    np.savez(earlier, **arrays)
    held.files["full-predictions.npz"] = earlier.getvalue()
    results = results_of(plan, held)
    assert conclude(plan, results).trivial == [] and predicts(plan, results)


@pytest.mark.parametrize(
    ("answers", "expected"),
    [(["yes", "yes", "no"] * 20, [("the commonest answer", False)]), (range(60), []), (["yes"] * 60, [])],
    ids=["recurring", "distinct", "one"],
)
def test_items_meet_the_commonest_answer_where_answers_recur_and_differ(answers, expected):
    table = questions().assign(answer=pd.Series(answers))
    plan, held = finished(plan_text(ITEMS, ACCURACY, full="all"), "full", table, lambda *_: "yes")
    assert [(each.predictor, each.beaten) for each in conclude(plan, results_of(plan, held)).trivial] == expected


@pytest.mark.parametrize("columns", [["store"], ["town", "aisle"]])
def test_a_forecast_of_several_series_meets_the_last_value_of_each(columns):
    stores = [weather().assign(store=n, town=n // 2, aisle=n % 2, level=100 * n) for n in range(4)]
    table = pd.concat([each.assign(rain=each["rain"] + each["level"]) for each in stores], ignore_index=True)
    table = table[["date", "day", "rain", *columns]]
    finding, held = judged(plan_text(FORECAST, "mae: {score: mae}"), "full", table, lambda rows, _: np.zeros(len(rows)))
    rain = weather().sort_values("day")["rain"].to_numpy()
    errors = [np.abs(rain[origin : origin + 3] - rain[origin - 1]).mean() for origin in held.origins(0)]
    assert finding.trivial[0].trivial == pytest.approx(np.mean(errors))
