"""What the host hands out, keeps back and refuses. No sandbox is needed for that."""

import base64

import numpy as np
import pandas as pd
import pytest

from ascientist.lab.arms import UnusablePrediction
from ascientist.lab.designs import frames
from ascientist.lab.designs.holder import Misfit
from ascientist.lab.designs.returned import row_predictions
from ascientist.lab.designs.splitting import shuffled
from ascientist.lab.designs.times import end_in_a_year
from tests.designs.cases import ACCURACY, CLASSES, FORECAST, ITEMS, holder, plan_text, questions, visits, weather

MAE = "mae: {score: mae}"


def asked(held, *which):
    answer = held.answer({"holder": "rows", "which": list(which), "from": 0})
    return answer["error"] if "error" in answer else frames.unpack(base64.b64decode(answer["piece"]))


def hand_over(held, index, values):
    prediction = {"values": base64.b64encode(values.tobytes()).decode()}
    place = {"setting": 0, "off": None, "index": index, "metrics": {}, "prediction": prediction}
    return held.answer({"holder": "take", "parts": [{"condition": name, **place} for name in ("plain", "clever")]})


def test_the_order_of_rows_never_changes():
    assert shuffled(8, 0).tolist() == [2, 4, 6, 5, 1, 7, 0, 3]


def test_no_pilot_gets_a_sealed_row_and_no_stage_a_sealed_target():
    text, table = plan_text(CLASSES, ACCURACY), visits()
    pilot, full = holder(text, "pilot", table), holder(text, "full", table, seed=9)
    sealed = asked(full, "sealed", 0)
    assert list(sealed) == ["row", "patient", "pulse"] and len(sealed) == 90
    assert not sealed["row"].is_monotonic_increasing
    assert set(asked(pilot, "open", 0)["row"]) == set(asked(full, "open", 0)["row"]) == {*range(300)} - {*sealed["row"]}
    assert asked(pilot, "sealed", 0) == "This stage may not use those rows. Use trial.train and trial.test."
    ill = (table["diagnosis"] == "ill").to_numpy()
    assert abs(ill[sealed["row"]].sum() - 0.3 * ill.sum()) <= 1


def test_the_sealed_rows_are_the_same_whatever_the_features_and_groups_stay_whole():
    design = f"{CLASSES}, split: {{by: group, column: patient}}"
    one, other = (holder(plan_text(design + more, ACCURACY), "full", visits()) for more in ("", ", features: [row]"))
    assert list(asked(one, "sealed", 0)) == ["row", "pulse"] and one.split == other.split
    sealed, open_ = asked(other, "sealed", 0)["row"], asked(one, "open", 0)["row"]
    assert sealed.equals(asked(one, "sealed", 0)["row"]) and set(sealed // 5).isdisjoint(open_ // 5)
    tested = asked(holder(plan_text(design, ACCURACY), "pilot", visits()), "tested", 0, 0)["tested"]
    assert tested.any() and set(open_[tested] // 5).isdisjoint(open_[~tested] // 5)


def test_a_forecast_gets_later_rows_only_once_the_earlier_forecasts_are_in():
    held = holder(plan_text(FORECAST, MAE, full="all"), "full", weather())
    assert held.trials == 34 and asked(held, "known", 0, 0, 0)["day"].tolist() == list(range(84))
    assert asked(held, "ahead", 0, 0).to_dict("list") == {"day": [84, 85, 86]}
    assert asked(held, "known", 0, 1, 0) == asked(held, "open", 0)
    assert asked(held, "open", 0).startswith("A forecast may not see rows from after")
    assert hand_over(held, 0, np.zeros(3)) == {}
    assert asked(held, "known", 0, 1, 84)["day"].tolist() == [84]
    assert "already" in hand_over(held, 0, np.ones(3))["error"]
    assert "never scored" in held.answer({"holder": "finish"})["error"]


def test_a_full_stage_covers_the_sealed_periods_however_few_trials_it_asks_for():
    held = holder(plan_text(FORECAST, MAE, full=2), "full", weather())
    assert set(np.concatenate(held.test_sets(0))) == set(held.tables[0].sealed) and held.trials == 12


@pytest.mark.parametrize("values", [np.zeros(89, np.int16), np.full(90, 2, np.int16), np.zeros(90)])
def test_the_host_checks_predictions_itself(values):
    assert "unreadable message" in hand_over(holder(plan_text(CLASSES, ACCURACY), "full", visits()), 0, values)["error"]


def test_no_two_stages_share_an_item_nor_the_full_stage_one_of_another_runs_pilot():
    text = plan_text(f"{ITEMS}, cluster: topic", ACCURACY, full="all")
    given = [asked(holder(text, stage, questions())) for stage in ("mini_pilot", "pilot", "full")]
    assert sorted(pd.concat(given)["number"]) == list(range(60)) and "answer" not in given[0]
    assert len(set(pd.concat(given[:2])["topic"]) & set(given[2]["topic"])) == 1
    longer = asked(holder(text.replace("trials: 5", "trials: 18"), "pilot", questions()))
    later = asked(holder(text, "full", questions(), seen_items=20))
    assert len(later) == 40 and set(later["number"]).isdisjoint(longer["number"])


@pytest.mark.parametrize(
    ("design", "metrics", "table", "words"),
    [
        (
            CLASSES.replace("diagnosis", "diagnose"),
            ACCURACY,
            visits(),
            'no column "diagnose"; did you mean "diagnosis"',
        ),
        (CLASSES, ACCURACY, visits(20), "too few rows to seal: 6 would be sealed"),
        (f"{CLASSES}, split: {{by: group, column: patient}}", ACCURACY, visits().assign(patient=1), "one group"),
        (CLASSES, ACCURACY, visits().assign(diagnosis="well"), "nothing to predict"),
        (CLASSES.replace("diagnosis", "pulse"), ACCURACY, visits(), "no classes. For numbers choose"),
        (CLASSES, MAE, visits(), "does not hold finite numbers"),
        (CLASSES, "f1: {score: f1}", visits().assign(diagnosis=np.arange(300) % 3), "a score of two classes"),
        (CLASSES, "auc: {score: auc}", visits().assign(diagnosis=np.arange(300) == 7), "roc_auc has no value"),
        (CLASSES, ACCURACY, visits().assign(path=lambda t: t["diagnosis"] + "/x.png"), "give away the target"),
        (CLASSES, ACCURACY, visits().assign(path=lambda t: t["diagnosis"] + t["row"].map("_{}.png".format)), "away"),
        (CLASSES, ACCURACY, visits().assign(path=lambda t: t["row"].map("{}-".format) + t["diagnosis"] + ".x"), "away"),
        (FORECAST, MAE, weather().assign(date="03/04/2024"), "without a guess"),
        (FORECAST, MAE, weather().assign(date=lambda t: t["day"] % 12 + 1.2015 + t["day"] // 12 / 1e4), "their year"),
        (FORECAST.replace("3}", "40}"), MAE, weather(), "too few periods"),
        (FORECAST, MAE, weather().sort_values("day").assign(lag=lambda t: t["rain"].shift(2)), "target of 2 periods"),
        (ITEMS, ACCURACY, questions(9), "leaves 2 for this stage"),
        (ITEMS, ACCURACY, questions().assign(name="q"), 'row 2 of questions has the same "name"'),
        (f"{ITEMS}, cluster: topic", ACCURACY, questions().assign(topic=1), "one observation"),
        (ITEMS, MAE, questions().assign(answer="many"), "cannot be scored by mae"),
    ],
)
def test_a_design_that_does_not_fit_its_data_says_why(design, metrics, table, words):
    with pytest.raises(Misfit, match=words):
        holder(plan_text(design, metrics), "full", table).check()


@pytest.mark.parametrize(
    ("times", "are_dates"),
    [
        ([12.2019, 1.202], True),
        ([122019, 12020], True),
        ([31122019, 1012020], True),
        ([201912, 202001], False),
        ([20191231, 20200101], False),
        ([2019.2, 2020.2], False),
        ([1950, 2020], False),
    ],
)
def test_numbers_that_end_in_a_year_are_no_times(times, are_dates):
    assert end_in_a_year(np.array(times, float)) == are_dates


@pytest.mark.parametrize("form", ["%m.%y", "%m%y", "%d%m%y", "%m%d%y", "%Y.%m", "%y%m%d"])
def test_dates_with_a_short_year_last_are_known_by_their_order(form):
    times = pd.date_range("2015-01-01", periods=40, freq="31D").strftime(form).to_numpy().astype(float)
    year_first = form[1] in "Yy"
    assert end_in_a_year(times) == end_in_a_year(np.tile(times[::-1], 2)) == (not year_first)
    assert not end_in_a_year(np.random.default_rng(0).permutation(400) / 4)


def test_a_category_that_no_item_has_is_refused_before_it_costs_a_look():
    def checked(level):
        text = plan_text(f"{ITEMS}, by: level", ACCURACY, "all", f", where: {{level: '{level}'}}")
        holder(text, "full", questions()).check()

    checked("=hard")
    with pytest.raises(Misfit, match='"easi" in the column "level"; did you mean "easy"'):
        checked("easi")


def test_the_positive_class_and_the_sealed_times_are_recorded():
    assert holder(plan_text(CLASSES, "recall: {score: recall}"), "full", visits()).held[0]["positive"] == "well"
    assert holder(plan_text(FORECAST, MAE), "full", weather()).held[0]["sealed_times"] == ("2024-03-25", "2024-04-29")


def test_rows_without_a_target_are_counted_and_move_no_other_row():
    whole = visits().assign(diagnosis=np.arange(300.0))
    gappy = whole.assign(diagnosis=whole["diagnosis"].where(whole["row"] % 10 > 0))
    one, other = (holder(plan_text(CLASSES, MAE), "full", table) for table in (whole, gappy))
    assert other.held[0]["left_out"] == 30
    assert set(asked(other, "sealed", 0)["row"]) == {row for row in asked(one, "sealed", 0)["row"] if row % 10}


def test_a_table_arrives_with_its_types_and_gaps():
    table = pd.DataFrame(
        {
            "text": ["a", None, "1"],
            "flag": [True, False, True],
            "count": [1, 2, 2**60],
            "kind": pd.Categorical([3, None, 1]),
            "when": pd.to_datetime(["2024-01-01", None, "2024-07-01"]).tz_localize("Europe/Oslo"),
            "choices": [["x", "y"], [], np.nan],
        }
    )
    pd.testing.assert_frame_equal(frames.unpack(frames.pack(table)).iloc[:, :-1], table.iloc[:, :-1])
    assert frames.cells(frames.unpack(frames.pack(table))["choices"]) == [["x", "y"], [], None]


@pytest.mark.parametrize(
    "returned",
    [
        ["b", "a", "b"],
        pd.Series(["b", "b", "a"], index=[2, 0, 1]),
        np.array([["b"], ["a"], ["b"]]),
        [0.9, 0.2, 0.6],
        [[0.1, 0.9], [0.8, 0.2], [0.4, 0.6]],
        pd.DataFrame({"b": [0.9, 0.2, 0.6], "a": [0.1, 0.8, 0.4]}),
        {"prediction": ["b", "a", "b"], "seconds": 1},
    ],
)
def test_each_usual_form_of_a_prediction_is_read(returned):
    content, _ = row_predictions(returned, 3, ["a", "b"], ["accuracy"])
    assert np.frombuffer(content["values"], np.int16).tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("returned", "classes", "score", "words"),
    [
        ([1.0, 2.0], [], "mae", "2 predictions for the 3 rows"),
        (1.5, [], "mae", "a single float"),
        ([1, np.nan, 2], [], "mae", "NaN or infinity for 1"),
        ({"accuracy": 0.99}, ["a", "b"], "accuracy", "returned no prediction"),
        ([0, 1, 0], ["a", "b"], "accuracy", "predicted 0, which is no class"),
        (["a", "b", "a"], ["a", "b"], "roc_auc", "needs probabilities"),
        ([[0.5, 0.5]] * 3, ["a", "b", "c"], "log_loss", "each of the 3 classes"),
        ([2.5, -1.0, 0.0], ["a", "b"], "log_loss", "neither classes nor probabilities"),
    ],
)
def test_a_prediction_that_cannot_be_scored_says_what_to_return(returned, classes, score, words):
    with pytest.raises(UnusablePrediction, match=words):
        row_predictions(returned, 3, classes, [score])
