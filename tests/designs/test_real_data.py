"""Ordinary jobs on public data, which a plan without a design could only get wrong."""

import zlib

import pandas as pd
import pytest
from statsmodels.regression.linear_model import OLS

from tests.designs.cases import ACCURACY, HEAD, plan_text
from tests.samples import add_experiment, configure
from tests.served import PRICED
from tests.shared_data import shared

MEANS = """\
from ascientist import lab

@lab.condition
def plain(trial):
    return [trial.train["precipitation"][-7:].mean()] * len(trial.test)

@lab.condition
def clever(trial):
    return [trial.train["precipitation"][-28:].mean()] * len(trial.test)
"""
PROMPTS = """\
from ascientist import lab

@lab.condition
def plain(trial):
    return trial.ask(trial.item["question"] + "\\nGive only the answer.", temperature=0)

@lab.condition
def clever(trial):
    return trial.ask(trial.item["question"] + "\\nThink step by step.", temperature=0)
"""


def full_run(study, cells, plan):
    (run,) = study.run(add_experiment(study, cells, plan), stage="full").runs
    assert run.status == "completed", run.reason
    return run


@pytest.mark.slow
def test_a_year_of_forecasts_of_seattles_rain_shows_no_better_window(study):
    study.add_data(shared("tables/seattle.csv"))
    split = "split: {by: time, column: date, horizon: 30}, sealed: 0.27"
    design = f"kind: prediction, data: seattle, target: precipitation, features: [], {split}"
    run = full_run(study, [MEANS], plan_text(design, "mae: {score: mae}", full="all"))
    rain = pd.read_csv(shared("tables/seattle.csv"))["precipitation"].to_numpy()

    def error(origin, window):
        return abs(rain[origin : origin + 30] - rain[origin - window : origin].mean()).mean()

    gains = [error(origin, 7) - error(origin, 28) for origin in range(len(rain) - 394, len(rain) - 29)]
    fit = OLS(gains, [1] * 365).fit(cov_type="HAC", cov_kwds={"maxlags": 29})
    (claim,) = run.claims
    assert (claim.verdict, claim.trials) == ("inconclusive", 365)
    assert (claim.estimate, claim.textbook.p) == pytest.approx((fit.params[0], fit.pvalues[0]))
    assert claim.p > claim.textbook.p > 0.1
    assert "365 forecasts, of which 13 in a series do not overlap, cannot rule out" in claim.remarks()[-1]
    # The sealed periods set the size of the sample, and a pilot's few origins overlap less than the full stage's.
    assert run.results[-2].stage == "pilot" and run.results[-2].claims[0].power is None


def test_chinstrap_penguins_are_not_shown_to_be_heavier(study):
    study.add_data(shared("tables/penguins.csv"))
    claim = "test: groups, outcome: body_mass_g, by: species, treatment: Chinstrap, baseline: Adelie, adjust: [sex]"
    plan = f"{HEAD}design: {{kind: observations, data: penguins, sealed: 0}}\nclaims: [{{{claim}, min_effect: 10}}]\n"
    (claim,) = full_run(study, None, plan).claims
    assert (claim.verdict, claim.trials) == ("inconclusive", 214)
    assert (claim.estimate, *claim.ci) == pytest.approx((26.9, -65.9, 119.7), abs=0.05)


@pytest.mark.slow
def test_two_equal_prompts_cost_one_call_for_each_question_and_are_not_told_apart(study, server, tmp_path):
    questions = pd.read_json(shared("questions/gsm8k-test.jsonl"), lines=True)[:200]
    questions.to_json(tmp_path / "gsm200.jsonl", orient="records", lines=True)
    answers = dict(zip(questions["question"], questions["answer"].str.rpartition("#### ")[2], strict=True))

    def right_half_the_time(request):
        prompt = request["messages"][-1]["content"]
        return f"It is {answers[prompt.rpartition(chr(10))[0]] if zlib.crc32(prompt.encode()) % 100 < 50 else -1}."

    server.reply = right_half_the_time
    configure(study, PRICED)
    study.add_data(tmp_path / "gsm200.jsonl")
    design = "kind: items, data: gsm200, answer: answer"
    run = full_run(study, [PROMPTS], plan_text(design, ACCURACY, full="all", more="uses_model: [plain, clever]\n"))
    assert len(server.prompts()) == len(set(server.prompts())) == 400
    (claim,) = run.claims
    assert (claim.trials, claim.unit) == (193, "item") and claim.ci[0] < 0 < claim.ci[1]
    assert 0.4 < pd.read_csv(study.folder / "runs" / run.id / "full-trials.csv")["accuracy"].mean() < 0.6
