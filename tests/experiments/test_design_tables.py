"""`analyse` with plans of version 2."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import metrics

from ascientist import InputError, analyse
from ascientist.cli import main
from tests.shared_data import shared

HIGHER = {"score": {"better": "higher"}}
ACCURACY = {"accuracy": {"score": "accuracy"}}


def plan(design=None, measures=HIGHER, over=None, conditions=("old", "new"), **claim):
    claim = {"test": "difference", "treatment": "new", "baseline": "old", "min_effect": 0, **claim}
    return {
        "version": 2,
        "design": design,
        "over": over,
        "conditions": dict.fromkeys(conditions, ""),
        "metrics": measures,
        "claims": [{"metric": next(iter(measures)), **claim}],
    }


@pytest.fixture
def saved(tmp_path):
    def saved(table, name="table.csv"):
        (tmp_path / name).write_text(table if isinstance(table, str) else table.to_csv(index=False))
        return tmp_path / name

    return saved


def told(found, words):
    return any(words in notice for notice in found.notices)


# Factors

NOISE = {"noise": [0.1, 0.3]}
BY_NOISE = """condition,seed,noise,score
old,1,0.1,1
new,1,0.1,2
old,2,0.1,1
new,2,0.1,3
old,1,0.3,1
new,1,0.3,5
old,2,0.3,1
new,2,0.3,8
"""


def gains(found):
    return {tuple(part.setting.values()): part.estimate for part in found.claims[0].parts}


@pytest.mark.parametrize(
    "text",
    [
        BY_NOISE,
        BY_NOISE.replace("0.1", "0.10").replace("0.3", "0.30000001192092896"),
        BY_NOISE.replace(",", ";").replace(".", ","),
        BY_NOISE.replace("0.1", "10%").replace("0.3", "3e-1").replace("noise", "params.noise"),
        BY_NOISE + "old,mean,0.1,1\nnew,mean,0.1,2.5\nold,mean,,1\n",
        "noise,seed,old,new\n0.1,1,1,2\n0.3,1,1,5\n0.3,2,1,8\n0.1,2,1,3\n",
        "condition,noise,seed 1,seed 2\nold,0.1,1,1\nnew,0.1,2,3\nold,0.3,1,1\nnew,0.3,5,8\n",
    ],
)
def test_a_cell_matches_a_level_by_its_value_in_any_layout(saved, text):
    found = analyse(plan(over=NOISE), saved(text))
    claim = found.claims[0]
    assert gains(found) == {(0.1,): 1.5, (0.3,): 5.5}
    assert (claim.estimate, claim.standard_error, claim.trials) == pytest.approx((3.5, 1, 2))


def test_levels_may_be_true_false_or_null(saved):
    text = BY_NOISE.replace("0.1", "TRUE").replace("0.3", "false")
    assert gains(analyse(plan(over={"noise": [False, True]}), saved(text))) == {(True,): 1.5, (False,): 5.5}
    assert gains(analyse(plan(over={"noise": [None, 0.3]}), saved(BY_NOISE.replace("0.1", ""))))[(None,)] == 1.5


def test_a_level_that_the_plan_lacks_is_named(saved):
    found = analyse(plan(over={"noise": [0.3]}), saved(BY_NOISE))
    assert found.claims[0].estimate == 5.5
    assert told(found, 'no level of noise in the plan: "0.1" (lines 2-5)')


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (BY_NOISE.replace("noise", "noises"), 'no column "noise".*Each factor'),
        (BY_NOISE.replace("0.3", "0.4"), 'where noise is "0.3". It also has "0.4"'),
        (BY_NOISE.replace("new,2,0.3,8\n", ""), 'no score of new where noise = 0.3 for the seed "2"'),
        (BY_NOISE.replace("old,2,0.3,1\nnew,2,0.3,8\n", ""), 'where noise = 0.3 for the seed "2"'),
        (BY_NOISE.replace("new,1,0.3,5\n", "").replace("new,2,0.3,8\n", ""), "no score of new where noise = 0.3. "),
        (BY_NOISE.replace("old,2,0.3", "old,2,"), "line 8 has no noise"),
        (BY_NOISE.replace("old,2,0.3", "old,1,0.3"), "line 8: old has the seed 1 twice where noise = 0.3"),
        (BY_NOISE.replace("seed", "run"), "line 4: old comes again where noise = 0.1.*--seed"),
        (BY_NOISE.replace(",8", ","), "line 9 has no value for score"),
    ],
)
def test_a_table_that_does_not_fill_the_settings_is_refused(saved, text, words):
    with pytest.raises(InputError, match=words):
        analyse(plan(over=NOISE), saved(text))


def test_a_level_that_may_be_a_thousand_is_not_guessed(saved):
    text = BY_NOISE.replace(",", ";").replace("0.1", "1.000").replace("0.3", "2.000")
    assert gains(analyse(plan(over={"noise": [1000, 2000]}), saved(text)))[(2000,)] == 5.5
    with pytest.raises(InputError, match="--decimal"):
        analyse(plan(over={"noise": [1, 2, 1000, 2000]}), saved(text))


def test_settings_with_seeds_of_their_own_are_independent(saved):
    found = analyse(plan(over=NOISE), saved(BY_NOISE.replace("1,0.3", "3,0.3").replace("2,0.3", "4,0.3")))
    assert found.claims[0].standard_error == pytest.approx(np.hypot(0.5, 1.5) / 2)
    assert told(found, "2 independent samples")


def test_data_sets_need_not_share_their_seeds_or_their_number_of_trials():
    rows = [
        {"condition": name, "dataset": f"d{size}", "seed": seed, "score": (name == "new") * size + seed % 2}
        for size in range(1, 9)
        for seed in range(size + 1)
        for name in ("old", "new")
    ]
    claim = analyse(plan(across="dataset"), rows).claims[0]
    assert (claim.trials, claim.estimate, claim.verdict) == (8, 4.5, "support")


def test_a_last_row_of_means_is_no_data_set(saved):
    table = pd.DataFrame({"dataset": list("ABCDEF"), "old": [0.71, 0.62, 0.93, 0.54, 0.85, 0.77]})
    table["new"] = table["old"] + [0.01, 0.02, 0.03, 0.04, 0.05, 0.07]
    table.loc[6] = ["Average", *table[["old", "new"]].mean().round(4)]
    for over in (None, {"dataset": "all"}, {"dataset": list("ABCDEF")}):
        found = analyse(plan(over=over, across="dataset"), saved(table.round(4)))
        assert found.claims[0].trials == 6 and told(found, "line 8")


def test_what_no_claim_is_about_may_be_missing(saved):
    whole = plan(measures=HIGHER | {"seconds": {"better": "lower"}}, over=NOISE, conditions=("old", "new", "third"))
    third = "".join(f"{line.replace('old', 'third')}\n" for line in BY_NOISE.splitlines() if "old" in line)
    found = analyse(whole, saved(BY_NOISE + third))
    assert list(found.breakdown[0].rows[0].conditions) == ["old", "new", "third"]
    assert told(found, 'Left out "seconds", which no claim is about. The table has no column "seconds"')
    assert told(analyse(whole, saved(BY_NOISE)), 'Left out "third", "seconds"')


def test_garcia_and_herreras_table_gives_their_figures():
    path = shared("statistics/garcia-herrera-2008.csv")
    wide = pd.read_csv(path)
    long = wide.melt("dataset", var_name="classifier", value_name="score")
    for table in (path, long):
        for rival, p in (("NaiveBayes", 0.54), ("CN2", 0.00014)):
            found = analyse(
                plan(conditions=wide.columns[1:], treatment="C4.5", baseline=rival, across="dataset"), table
            )
            assert found.claims[0].p == pytest.approx(p, rel=0.04)
    ranking = found.breakdown[0].ranking
    figures = (ranking.statistic, ranking.statistic_with_ties, ranking.critical_difference)
    assert figures == pytest.approx((39.647, 39.913, 1.128), abs=0.015)


# Items

ITEMS = {"kind": "items"}
ANSWERS = """item,topic,answer,old,new
q1,sums,4,4,The answer is 4
q2,sums,7,6,7
q3,words,Paris,,paris
q4,words,Rome,Rome,Milan
"""


def test_predictions_are_matched_with_answers_wide_or_long(saved):
    wide = pd.read_csv(saved(ANSWERS))
    long = wide.melt(["item", "topic", "answer"], var_name="condition", value_name="prediction")
    for table in (saved(ANSWERS), wide, saved(long, "long.csv")):
        found = analyse(plan({**ITEMS, "answer": "answer", "by": "topic"}, ACCURACY), table)
        assert (found.claims[0].estimate, found.claims[0].trials, found.claims[0].unit) == (0.25, 4, "item")
        assert gains(found) == {("sums",): 0.5, ("words",): 0}
        assert told(found, "An empty prediction counts as wrong")


def test_a_score_that_the_table_has_is_taken_as_given():
    rows = [
        {"condition": name, "item": item, "accuracy": float(name == "new"), "prediction": "x", "answer": "y"}
        for name in ("old", "new")
        for item in range(5)
    ]
    found = analyse(plan({**ITEMS, "answer": "answer"}, ACCURACY), rows)
    assert found.claims[0].estimate == 1 and told(found, "taken as given")


def test_an_item_counts_once_however_often_it_is_repeated():
    rows = [{"condition": "old", "item": item, "seed": 0, "score": 0} for item in ("a", "A", "b")]
    scores = [("a", 1), ("a", 0), ("a", 0), ("a", 0), ("A", 1), ("b", 0.25)]
    rows += [{"condition": "new", "item": item, "seed": at, "score": score} for at, (item, score) in enumerate(scores)]
    found = analyse(plan(ITEMS), rows)
    assert (found.claims[0].estimate, found.claims[0].trials) == (0.5, 3)
    assert told(found, "several rows for 1 item")


@pytest.mark.parametrize(
    ("design", "text", "words"),
    [
        ({"id": "question"}, ANSWERS.replace("item", "number"), 'no column "question".*--id'),
        ({"cluster": "task"}, ANSWERS, 'no column "task".*"cluster"'),
        ({"cluster": "topic"}, ANSWERS.replace("words", "sums"), 'the same "topic"'),
        ({"cluster": "topic"}, ANSWERS.replace("q2,sums", "q2,"), 'line 3 has no "topic"'),
        ({"by": "topic"}, ANSWERS.replace("q3", "q1"), 'line 4 has another "topic" than line 2'),
        ({}, ANSWERS.replace("q3", "q1"), 'line 4 has another "answer" than line 2'),
        ({}, "item,answer,old,new\nq1,Paris,0,1\nq2,Rome,1,1\n", 'as in "old_accuracy"'),
        ({}, "item,condition,prediction\nq1,old,4\nq1,new,5\n", 'no column "answer"'),
    ],
)
def test_items_that_do_not_fit_their_design_are_refused(saved, design, text, words):
    with pytest.raises(InputError, match=words):
        analyse(plan(ITEMS | design, ACCURACY), saved(text))


def test_unpaired_items_are_dropped_only_if_that_is_declared(saved):
    wide = saved("item,old,new\na,0,1\nb,0,0.5\nc,,0\n")
    long = pd.read_csv(wide).melt("item", var_name="condition", value_name="score").dropna()
    with pytest.raises(InputError, match=r'no score of old for the item "c".*--drop-unpaired'):
        analyse(plan(ITEMS), long)
    for table in (wide, long):
        found = analyse(plan(ITEMS), table, drop_unpaired=True)
        assert found.claims[0].estimate == 0.75 and told(found, "Left out 1 item of 3")


def test_two_models_on_livebench_agree_with_statsmodels_clustered_errors():
    path, new, old = shared("statistics/livebench.parquet"), "chatgpt-4o-latest", "gpt-4o-2024-08-06"
    design = {**ITEMS, "data": "livebench", "id": "question_id", "cluster": "task", "by": ["category"]}
    found = analyse(plan(design, conditions=(old, new), treatment=new, baseline=old), path)
    scores = pd.read_parquet(path).pivot_table("score", ["question_id", "task"], "model")[[old, new]].dropna()
    tasks = pd.factorize(scores.index.get_level_values("task"))[0]
    model = sm.OLS((scores[new] - scores[old]).to_numpy(), np.ones(len(scores)))
    fit, claim = model.fit(cov_type="cluster", cov_kwds={"groups": tasks}, use_t=True), found.claims[0]
    assert (claim.trials, claim.estimate, len(claim.parts)) == (1136, pytest.approx(fit.params[0]), 6)
    assert claim.standard_error == pytest.approx(fit.bse[0])
    assert claim.ci == pytest.approx(fit.conf_int()[0], abs=0.001)
    assert max(map(len, found.notices)) < 500


def test_lm_evals_questions_are_items_with_their_task_and_fields(tmp_path):
    for model, task, scores in [("old", "a", [0, 0]), ("old", "b", [1, 0]), ("new", "a", [1, 1]), ("new", "b", [1, 0])]:
        samples = [
            {"doc_id": at, "doc": {"level": at}, "metrics": ["acc"], "acc": score} for at, score in enumerate(scores)
        ]
        (tmp_path / model).mkdir(exist_ok=True)
        (tmp_path / model / f"samples_{task}_2025-01-02T03-04-05.6.jsonl").write_text(
            "\n".join(map(json.dumps, samples))
        )
    found = analyse(plan({**ITEMS, "by": ["task", "level"]}, {"acc": {"better": "higher"}}), tmp_path)
    assert gains(found) == {("a",): 1, ("b",): 0, ("0",): 0.5, ("1",): 0.5}


# Predictions

PREDICTION = {"kind": "prediction", "target": "y"}


def predictions(rows=60):
    rng = np.random.default_rng(0)
    y = rng.normal(size=rows)
    return pd.DataFrame(
        {"row": range(rows), "y": y, "old": y + rng.normal(size=rows), "new": y + rng.normal(0, 0.5, rows)}
    )


def lengthened(wide, name="prediction"):
    return wide.melt(list(wide.columns.drop(["old", "new"])), var_name="condition", value_name=name)


def errors(wide):
    return (wide["old"] - wide["y"]).abs() - (wide["new"] - wide["y"]).abs()


MAE = {"mae": {"score": "mae"}}


def test_predictions_are_scored_and_paired_by_row(saved):
    wide = predictions()
    for table in (wide, wide.drop(columns="row"), saved(lengthened(wide).sample(frac=1, random_state=0))):
        found = analyse(plan(PREDICTION, MAE), table)
        claim = found.claims[0]
        assert (claim.estimate, claim.standard_error) == pytest.approx((errors(wide).mean(), errors(wide).sem()))
        assert (claim.trials, claim.unit) == (60, "row") and told(found, "ascientist did not split these data")


def test_more_seeds_on_the_same_rows_add_no_rows():
    wide = predictions()
    claim = analyse(plan(PREDICTION, MAE), pd.concat(lengthened(wide).assign(seed=n) for n in range(5))).claims[0]
    assert (claim.trials, claim.standard_error) == (60, pytest.approx(errors(wide).sem()))


def test_classes_and_probabilities_get_scikit_learns_scores(saved):
    wide = predictions()
    y, chances = wide["y"] > 0, 1 / (1 + np.exp(-wide[["old", "new"]]))
    table = lengthened(chances.assign(row=wide["row"], y=np.where(y, "sick", "healthy")), "probability")
    for name, score in {
        "roc_auc": metrics.roc_auc_score,
        "log_loss": lambda y, chance: -metrics.log_loss(y, chance),
        "f1": lambda y, chance: metrics.f1_score(y, chance > 0.5),
    }.items():
        measures = {name: {"score": name}, "brier": {"score": "brier"}}
        gain = score(y, chances["new"]) - score(y, chances["old"])
        first = table.assign(probability_healthy=1 - table["probability"]).drop(columns="probability")
        for each in (saved(table), first):
            assert analyse(plan(PREDICTION, measures), each).claims[0].estimate == pytest.approx(gain)


def test_each_data_set_has_its_own_classes_and_rows(saved):
    text = "dataset,y,old,new\nA,1,0.0,1.0\nA,0,0.0,0.0\nB,cat,cat,cat\nB,dog,dog,dog\nB,dog,cat,Dog\nB,cat,cat,cat\n"
    found = analyse(plan({**PREDICTION, "data": ["A", "B"]}, {"f1": {"score": "f1"}}), saved(text))
    assert gains(found) == pytest.approx({("A",): 1, ("B",): 1 / 3})


def test_rows_of_one_group_are_clustered():
    wide = predictions().assign(patient=np.arange(60) // 6)
    claim = analyse(plan({**PREDICTION, "split": {"by": "group", "column": "patient"}}, MAE), wide).claims[0]
    assert claim.standard_error == pytest.approx(errors(wide).groupby(wide["patient"]).mean().sem())


def test_forecasts_are_put_in_the_order_of_time(saved):
    wide = predictions().drop(columns="row").assign(day=pd.date_range("2024-01-01", periods=60))
    forecast = plan({**PREDICTION, "split": {"by": "time", "column": "day", "horizon": 3}}, MAE)
    scores = wide.assign(**{name: (wide[name] - wide["y"]).abs() for name in ("old", "new")}).drop(columns="y")
    claim = analyse(forecast, wide).claims[0]
    assert (claim.estimate, claim.unit, claim.trials) == (pytest.approx(errors(wide).mean()), "forecast", 60)
    for table in (wide, lengthened(wide), scores, lengthened(scores, "mae")):
        shuffled = saved(table.sample(frac=1, random_state=0))
        assert analyse(forecast, shuffled).claims[0].ci == pytest.approx(claim.ci)
    with pytest.raises(InputError, match='line 2: "01/01/2024" is no time that can be ordered'):
        analyse(forecast, saved(wide.assign(day=wide["day"].dt.strftime("%d/%m/%Y"))))


def test_a_forecast_of_several_periods_is_one_observation():
    wide = predictions().drop(columns="row").assign(origin=np.arange(60) // 2)
    wide["day"] = wide["origin"] + 1 + np.arange(60) % 2
    forecast = plan({**PREDICTION, "split": {"by": "time", "column": "day", "horizon": 2}}, MAE)
    for table in (wide, wide.assign(seed=wide["origin"] * 7)):
        claim = analyse(forecast, table).claims[0]
        assert (claim.trials, claim.estimate) == (30, pytest.approx(errors(wide).mean()))


def test_scores_of_splits_need_the_test_share():
    wide = predictions().assign(seed=np.arange(60) % 5)
    by_split = errors(wide).groupby(wide["seed"]).mean()
    scores = pd.DataFrame({"old": by_split + 1, "new": 1})
    for table in (wide, scores):
        with pytest.raises(InputError, match="--test-share"):
            analyse(plan(PREDICTION, MAE), table)
        claim = analyse(plan(PREDICTION, MAE), table, test_share=0.2).claims[0]
        assert claim.standard_error == pytest.approx(by_split.std() * (1 / 5 + 0.25) ** 0.5)


LABELS = "condition,row,y,prediction\nold,1,a,a\nold,2,b,a\nnew,1,a,a\nnew,2,b,b\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (LABELS.replace("new,2,b,b", "new,2,b,0.9"), 'line 5: the prediction "0.9" is none of the classes'),
        (LABELS.replace("new,2,b,b", "new,2,b,"), "line 5 has no prediction"),
        (LABELS.replace("new,2,b,b", "new,2,a,b"), 'line 5 has another "y" than line 3'),
        (LABELS.replace("new,2,b,b\n", ""), 'no prediction of new for the row "2"'),
        (LABELS + "new,2,b,a\n", 'line 6: new predicts the row "2" twice.*--seed'),
        (LABELS.replace("row", "patient"), 'no column "row".*--id'),
        (LABELS.replace(",y,", ",label,"), 'no column "y"'),
        ("name,y,old,new\nAnn,a,a,a\nBo,b,a,b\nTotal,b,b,b\n", 'line 4: "Total" may mark a summary'),
    ],
)
def test_predictions_that_cannot_be_scored_are_refused_with_their_line(saved, text, words):
    with pytest.raises(InputError, match=words):
        analyse(plan(PREDICTION, ACCURACY), saved(text))


# Observations


def of_rows(**claim):
    return {"version": 2, "design": {"kind": "observations"}, "claims": [{"min_effect": 0, **claim}]}


YEARS = of_rows(test="groups", outcome="mass", by="year", treatment=2008, baseline=2007)
MASSES = "Weighed in May;\nYear;Mass\n2007;1,5\n2007;2,5\n2007;-999\n2008;4,5\n2008;5,5\n2008;6,5\n"


def test_observations_are_read_as_a_data_set_is(saved):
    found = analyse(YEARS, saved(MASSES), gaps=["-999"])
    assert (found.claims[0].estimate, found.claims[0].trials) == (pytest.approx(3.5), 5)
    assert told(found, "All of its 6 rows")
    records = [{"year": 2007 + at // 3, "mass": mass} for at, mass in enumerate([1.5, 2.5, None, 4.5, 5.5, 6.5])]
    assert analyse(YEARS, records).claims[0].ci == pytest.approx(found.claims[0].ci)
    with pytest.raises(InputError, match='"mass"'):
        analyse(YEARS, saved(MASSES.replace("Mass", "Weight")))
    with pytest.raises(InputError, match="--decimal"):
        analyse(YEARS, saved('year,mass\n2007,900\n2007,950\n2008,"1,200"\n2008,"1,300"\n'))


def test_the_penguins_give_the_known_answers():
    path, sexed = shared("tables/penguins.csv"), {"adjust": ["sex"], "treatment": "Chinstrap", "baseline": "Adelie"}
    claim = analyse(of_rows(test="groups", outcome="body_mass_g", by="species", **sexed), path).claims[0]
    assert (claim.estimate, *(claim.textbook or claim).ci) == pytest.approx((26.9, -65.9, 119.7), abs=0.05)
    bills = {"test": "association", "outcome": "bill_depth_mm", "predictor": "bill_length_mm", "direction": "positive"}
    for adjust, slope in (([], -0.082), (["species"], 0.2)):
        found = analyse(of_rows(**bills, adjust=adjust), pd.read_csv(path).dropna())
        assert found.claims[0].estimate == pytest.approx(slope, abs=0.0005)


# The command


def test_an_option_that_does_not_fit_the_design_is_refused(saved):
    with pytest.raises(InputError, match="--test-share is for trials that split"):
        analyse(plan(ITEMS), saved(ANSWERS), test_share=0.2)


def test_the_command_prints_each_setting(saved, capsys):
    files = [str(saved(json.dumps(plan(over=NOISE)), "plan.yaml")), str(saved(BY_NOISE))]
    for options in ([], ["--json"]):
        with pytest.raises(SystemExit) as ended:
            main(["analyse", *files, *options])
        assert not ended.value.code
    lines, _, value = capsys.readouterr().out.partition("{")
    assert ["0.3", "1", "±", "0", "6.5", "±", "2.1", "2"] in map(str.split, lines.splitlines())
    shown = json.loads("{" + value)
    assert shown["breakdown"][0]["rows"][1]["conditions"]["new"]["mean"] == 6.5
    assert shown["claims"][0]["parts"][1]["p"] == pytest.approx(stats.ttest_1samp([4, 7], 0).pvalue)


def test_a_word_among_an_adjustments_numbers_is_refused_also_from_a_row_of_another_group():
    rows = [{"arm": "ab"[at % 2], "age": str(20 + at // 4), "y": at % 7} for at in range(60)]
    plan = of_rows(test="groups", outcome="y", by="arm", treatment="a", baseline="b", adjust=["age"])
    with pytest.raises(InputError, match='"age" has numbers and a few words'):
        analyse(plan, [*rows, {"arm": "c", "age": "unknown", "y": 1}])
