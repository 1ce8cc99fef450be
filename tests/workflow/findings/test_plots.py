"""The observations that the workbench draws behind each claim."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ascientist import ui
from ascientist.evidence.claims import judge_claims
from ascientist.lab.kinds import KINDS
from ascientist.records.runs.finding import Closing, Results, Trials
from ascientist.records.runs.measurements import Measured, Place, Sampling
from ascientist.store.folder import Store
from ascientist.workflow.findings.evidence import evidence_of
from ascientist.workflow.findings.plots import plots, plots_of
from tests.designs.cases import HEAD, ITEMS, add_table, parsed, plan_text, questions
from tests.samples import add_experiment, make_plan, make_results
from tests.stored import stored_study

CLOSING = Closing(stage="full", files={}, mechanism_calls={}, resampled={}, versions={})
TRIALS = Sampling("trials", "trial")
PAIR = "metric: score, treatment: c, baseline: a"
FACTOR = "factor: noise, levels: [1, 3], min_effect: 0"
# Each claim, the names of its strips, and how its estimate follows from their means.
OF_CONDITIONS = {
    "difference": (f"{PAIR}, min_effect: 0", ["a", "c"], lambda a, c: c - a),
    "equivalence": (f"{PAIR}, margin: 9", ["a", "c"], lambda a, c: 9 - abs(c - a)),
    "no_worse": (f"{PAIR}, margin: 1, where: {{noise: 2}}", ["a", "c"], lambda a, c: 1 + c - a),
    "threshold": ("metric: score, condition: b, value: 0.5, min_effect: 0", ["b"], lambda b: b - 0.5),
    "trend": (
        "metric: score, conditions: [a, b, c], direction: positive, min_effect: 0",
        ["a", "b", "c"],
        lambda a, b, c: (c - a) / 2,
    ),
    "change": (
        f"metric: score, condition: c, direction: positive, {FACTOR}",
        ["c, noise = 1", "c, noise = 3"],
        lambda low, high: high - low,
    ),
    "interaction": (
        f"{PAIR}, {FACTOR}",
        ["a, noise = 1", "c, noise = 1", "a, noise = 3", "c, noise = 3"],
        lambda a1, c1, a3, c3: (c3 - a3) - (c1 - a1),
    ),
}


def simulated(claim, trials=20, sampling=TRIALS):
    plan = parsed(
        f"{HEAD}conditions: {{a: one, b: two, c: three}}\nover: {{noise: [1, 2, 3]}}\nclaims: [{claim}]\n"
        "metrics: {score: {better: higher}, size: {better: higher}}\n"
        "stages: {mini_pilot: {trials: 2}, pilot: {trials: 5}, full: {trials: 20}}\n"
    )
    rng = np.random.default_rng(0)
    measured = {
        Place(name, metric, setting): Measured(rng.normal(gain * setting, size=(1, trials)), sampling)
        for gain, name in enumerate("abc")
        for metric in plan.metrics
        for setting in range(3)
    }
    return plan, Results(CLOSING, Trials(), {}, measured)


def observed(claim):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"age": rng.normal(size=900), "ward": rng.choice(["x", "y", "z"], 900)})
    rows["dose"] = rows["age"] + rng.normal(size=900)
    rows["pulse"] = (rows["dose"] + 2 * rows["age"] + (rows["ward"] == "y")).mask(rows.index < 9)
    plan = parsed(f"{HEAD}design: {{kind: observations, data: visits}}\nclaims: [{{{claim}, min_effect: 0}}]\n")
    return plan, Results(CLOSING, Trials(), {}, rows=rows)


def test_every_kind_of_claim_has_a_case_here():
    assert set(KINDS) == {*OF_CONDITIONS, "correlation", "groups", "association", "moderation"}


@pytest.mark.parametrize("test", OF_CONDITIONS)
def test_the_strips_give_the_claims_estimate(test):
    keys, names, estimate = OF_CONDITIONS[test]
    plan, results = simulated(f"{{test: {test}, {keys}}}")
    (plot,) = plots(plan, results)
    assert [(strip.name, strip.size) for strip in plot.strips] == [(name, "20 trials") for name in names]
    assert [strip.mean for strip in plot.strips] == pytest.approx([np.mean(strip.dots) for strip in plot.strips])
    assert estimate(*(strip.mean for strip in plot.strips)) == pytest.approx(judge_claims(plan, results)[0].estimate)
    assert plot.threshold == (0.5 if test == "threshold" else None)


def test_a_claim_across_a_factor_has_a_dot_for_each_level():
    (plot,) = plots(*simulated(f"{{test: difference, {PAIR}, min_effect: 0, across: noise}}"))
    assert plot.strips[1].size == "3 noise levels" and plot.strips[1].dots == pytest.approx([0, 2, 4], abs=0.6)


def test_a_correlation_shows_the_points_that_it_is_of():
    keys = "condition: b, x: size, y: score, direction: positive, min_effect: 0, where: {noise: 2}"
    plan, results = simulated(f"{{test: correlation, {keys}}}")
    (plot,) = plots(plan, results)
    drawn = np.corrcoef(np.transpose(plot.scatter.points))[0, 1]
    assert (plot.title, plot.scatter.y_title) == ("size", "score")
    assert drawn == pytest.approx(judge_claims(plan, results)[0].estimate)


def test_groups_of_rows_leave_out_the_gaps_and_other_groups():
    plan, results = observed("test: groups, outcome: pulse, by: ward, treatment: y, baseline: x")
    ((x, y),) = [plot.strips for plot in plots(plan, results)]
    (claim,) = judge_claims(plan, results)
    assert y.mean - x.mean == pytest.approx(claim.estimate)
    assert sum(count for strip in (x, y) for _, _, count in strip.bars) == claim.trials


def test_an_associations_line_has_the_adjusted_slope():
    plan, results = observed("test: association, outcome: pulse, predictor: dose, direction: positive, adjust: [age]")
    (plot,) = plots(plan, results)
    (x1, y1), (x2, y2) = plot.scatter.line
    assert (y2 - y1) / (x2 - x1) == pytest.approx(judge_claims(plan, results)[0].estimate)
    assert plot.title == "dose, adjusted for age" and "400 of 891 rows" in plot.caption


def test_a_moderations_line_has_the_slope_of_the_product():
    plan, results = observed("test: moderation, outcome: pulse, predictor: dose, moderator: age, direction: positive")
    (plot,) = plots(plan, results)
    (x1, y1), (x2, y2) = plot.scatter.line
    assert (y2 - y1) / (x2 - x1) == pytest.approx(judge_claims(plan, results)[0].estimate)


def test_a_score_that_no_single_row_has_is_shown_by_seed():
    plan, results = simulated(f"{{test: difference, {PAIR}, min_effect: 0}}", sampling=Sampling("visits", "row"))
    for place, each in results.measured.items():
        results.measured[place] = replace(each, values=each.values.reshape(4, 5), linearised=True)
    assert [strip.size for strip in plots(plan, results)[0].strips] == ["4 seeds", "4 seeds"]


def test_many_trials_are_all_counted_in_a_small_page():
    (plot,) = plots(*simulated(f"{{test: difference, {PAIR}, min_effect: 0}}", 100_000))
    assert [sum(count for _, _, count in strip.bars) for strip in plot.strips] == [100_000, 100_000]
    assert len(plot.model_dump_json()) < 10_000


def test_right_or_wrong_gets_two_bars_and_a_plan_with_no_claim_shows_its_metrics():
    (plot,) = plots(make_plan(claims=0), make_results([0] * 15 + [1] * 5, [1] * 20))
    assert plot.claim is None and [strip.bars for strip in plot.strips] == [[(0, 0, 15), (1, 1, 5)], [(1, 1, 20)]]


def test_items_are_drawn_once_each_as_the_claim_takes_them(study):
    add_table(study, "questions", questions())
    design, scope = f"{ITEMS}, by: [level], repeats: 2", ", where: {level: =hard, help: 1}"
    text = plan_text(design, "score: {better: higher}", claim=scope, more="over: {help: [0, 1]}\n")
    code = "from ascientist import lab\n" + "".join(
        f"@lab.condition\ndef {name}(trial):\n"
        f"    return {{'score': trial.rng.normal() + {gain} * trial.setting['help'] * trial.item['number']}}\n"
        for gain, name in enumerate(["plain", "clever"])
    )
    (run,) = study.run(add_experiment(study, [code], text.replace("trials: 5", "trials: 12"))).runs
    store = Store(study.folder)
    (plot,), (checked,) = plots_of(store, run), plots(run.plan, evidence_of(store, run).results)
    plain, clever = plot.strips
    assert plot == checked and plain.size == f"{run.claims[0].trials} items"
    assert clever.mean - plain.mean == pytest.approx(run.claims[0].estimate)


@pytest.mark.parametrize("format", range(1, 8))
def test_a_stored_finding_leads_with_its_answer_and_has_its_plots(tmp_path, format):
    board = ui.FindingsBoard(stored_study(tmp_path, format))
    try:
        for row in board._page["rows"]:
            board.current = row["id"]
            finding = board._page["finding"]
            assert [plot["claim"] for plot in finding["plots"]] == list(range(1, len(row["claims"]) + 1))
            assert finding["result"]["answer"]["lead"].endswith(".")
            json.dumps(finding, allow_nan=False)
    finally:
        board.close()


def test_a_finding_whose_rows_are_lost_is_still_shown(tmp_path):
    study = stored_study(tmp_path)
    with Store(study.folder).database.transaction() as db:
        db.execute("DELETE FROM evidence")
    board = ui.FindingsBoard(study, current="run-1")
    try:
        finding = board._page["finding"]
        assert finding["plots"] == [] and "Restore" in finding["plots_problem"] and finding["result"]["claims"]
    finally:
        board.close()
