"""The sentences on a stage's size, the words that earlier rules keep, and the names and units of figures."""

import pytest

from ascientist.evidence.claims import judge_claims
from ascientist.experiments.notebooks.standing import verdict_paragraphs
from ascientist.records.runs import power_words
from ascientist.records.runs.finding import Finding, Power
from ascientist.reports.exhibits import claim_exhibits, metric_exhibits
from ascientist.reports.forest import Line
from ascientist.reports.readable import effects_picture
from tests.evidence.measuring import DIFFERENCE, plan_of, results_of
from tests.reports.test_answer import RATE, around

CLAIM = DIFFERENCE | {"treatment": "drop_out", "baseline": "weight_decay", "min_effect": 0.01}


def measured(metric=RATE):
    plan = plan_of(CLAIM, metric=metric, conditions={"weight_decay": "decays", "drop_out": "drops"})
    results = results_of(plan, drop_out=around(0.75), weight_decay=around(0.7))
    return plan, judge_claims(plan, results)[0], results


def piloted(**power):
    return measured()[1].model_copy(update={"power": Power(trials=30, **power)})


@pytest.mark.parametrize(
    ("power", "opening", "ending"),
    [
        ({"effect": 0.04, "chance": 0.95, "suggested_trials": 16}, "30 trials are enough", "the pilot's is 95%"),
        ({"effect": 0.01, "chance": 0.59, "suggested_trials": 48}, "30 trials may be too few", "take 48 trials"),
        ({"effect": 0.01, "chance": 0.2, "suggested_trials": None, "unit": "item"}, "30 items may", "a chance of 80%"),
    ],
)
def test_a_pilot_says_first_whether_the_trials_are_enough(power, opening, ending):
    said = power_words.advice(piloted(**power))
    assert said.startswith(opening) and said.endswith(ending)
    assert ("that the plan asks for" in said) == (power["effect"] == 0.01)


def test_a_verdict_of_earlier_rules_keeps_the_words_that_it_was_stored_with():
    finding = Finding.of("support", [piloted(effect=0.04, chance=0.95, suggested_trials=16)], [], "pilot")
    earlier, today = (" ".join(verdict_paragraphs(finding, "pilot", rules)) for rules in (4, 5))
    assert "30 trials cannot rule out a failure that none of them met, in up to 9.5% of trials." in earlier
    assert "30 trials would detect 0.04 with a chance of 95%; 80% needs 16 trials." in earlier
    assert "A rare failure could have been missed" in today and "30 trials are enough" in today


@pytest.mark.parametrize(
    ("metric", "title", "means"),
    [(RATE, "y, in % (higher is better)", [70, 75]), ({}, "y (higher is better)", [0.7, 0.75])],
)
def test_a_figure_has_names_in_words_and_only_a_rate_in_percent(metric, title, means):
    plan, claim, results = measured(metric)
    results.trials.add("weight_decay", ["y"], {0: [0.7]})
    results.trials.add("drop_out", ["y"], {0: [0.75]})
    figure = claim_exhibits(plan, [claim], results)[0].drawing.figure
    assert figure["layout"]["yaxis"]["title"]["text"] == title and figure["data"][1]["y"] == pytest.approx(means)
    assert figure["layout"]["xaxis"]["ticktext"] == ["weight decay", "drop out"]
    by_condition = next(each for each in metric_exhibits(plan, results) if each.breakdown.metric == "y")
    assert ">drop out<" in by_condition.drawing.svg and f">{means[1]} (" in by_condition.drawing.svg
    assert by_condition.breakdown.rows[0].conditions["drop_out"].mean == pytest.approx(0.75)


def test_a_gain_in_a_rate_is_drawn_in_points():
    plan, claim, _ = measured()
    picture = effects_picture(plan, claim, [Line("tuned_rate", 0.05, (0.04, 0.06))])
    assert "Gain in points" in picture and ">5 (4 to 6)<" in picture and ">tuned rate<" in picture
