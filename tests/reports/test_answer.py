"""The question and the answer in words, for each kind of claim and each standing of a finding."""

import numpy as np
import pandas as pd
import pytest

from ascientist.evidence.claims import judge_claims, plan_verdict
from ascientist.evidence.means import with_means
from ascientist.evidence.meta import synthesise
from ascientist.lab.kinds import KINDS
from ascientist.lab.kinds.wording import Scale
from ascientist.records.findings.meta_answer import answer_across_runs
from ascientist.records.runs.answer import answer, question
from ascientist.records.runs.checks import CHECK_NAMES, FindingCheck
from ascientist.records.runs.claim_answers import scale_of, sentence
from ascientist.records.runs.finding import Finding, Flag
from ascientist.reports.exhibits import claim_exhibits
from tests.evidence.measuring import DIFFERENCE, plan_of, results_of
from tests.samples import make_run
from tests.stored import stored_study

RATE = {"range": [0, 1]}
NOISE = {"noise": [0.1, 0.2, 0.3]}
SIDES = {"metric": "y", "treatment": "b", "baseline": "a"}
THRESHOLD = {"test": "threshold", "condition": "a", "metric": "y", "value": 0.7, "min_effect": 0}
ROWS = {"kind": "observations", "data": "patients"}


def around(mean, spread=0.02):
    """Thirty values with just this mean. Those of another mean have other noise."""
    noise = np.random.default_rng(round(1e4 * abs(mean))).normal(size=30)
    return mean + spread * (noise - noise.mean())


def judged(*claims, metric=RATE, over=None, stage="full", flags=(), statuses=(), plan=None, rows=None, **conditions):
    plan = plan or plan_of(*claims, metric=metric, over=over, design=None if rows is None else ROWS)
    results = results_of(plan, **conditions)
    results.rows = rows
    found = with_means(plan, judge_claims(plan, results), results)
    checks = [FindingCheck(name=name, status=dict(statuses).get(name, "passed"), message="") for name in CHECK_NAMES]
    return plan, Finding.of(plan_verdict(found), found, list(flags), stage, checks=checks), stage


def said(*claims, **options):
    return answer(*judged(*claims, **options))


def test_a_loss_is_a_no_with_its_size_in_points_and_both_rates():
    claim = DIFFERENCE | {"treatment": "dropout", "baseline": "weight_decay"}
    plan = plan_of(claim, metrics={"y": {"better": "higher"} | RATE})
    assert question(plan) == "Does dropout beat weight decay on y?"
    assert said(plan=plan, dropout=around(0.6674), weight_decay=around(0.7146)) == (
        "No. Dropout was 4.7 points worse than weight decay: 66.7% against 71.5%."
    )


@pytest.mark.parametrize(
    ("least", "mean", "lead", "reason"),
    [
        (0.01, 0.75, "Yes.", "75.0% against 70.0%."),
        (0.10, 0.75, "Not by enough.", "That is real, but less than the 10 points that the plan asked for."),
        (0.052, 0.75, "Perhaps not by enough.", "may be less than the 5.2 points that the plan asked for."),
        (0.05, 0.701, "No.", "That may be chance, and is less than the 5 points that the plan asked for."),
        (0, 0.701, "Too close to call.", "points better."),
    ],
)
def test_a_gain_is_weighed_against_chance_and_against_what_the_plan_asked_for(least, mean, lead, reason):
    words = said(DIFFERENCE | {"min_effect": least}, a=around(0.7), b=around(mean))
    assert words.startswith(f"{lead} B was") and words.endswith(reason)


def test_too_few_trials_are_not_called_close():
    assert said(DIFFERENCE, a=[0.1] * 3, b=[0.9] * 3).startswith("These results cannot say. B was 80.0 points better")


BY_NOISE = {"over": NOISE, "a": [around(0.5)] * 3, "b": [around(0.5001), around(0.56), around(0.62)]}
PATIENTS = pd.DataFrame(
    {"pulse_rate": np.r_[around(80, 3), around(70, 3)], "smokes": ["yes"] * 30 + ["no"] * 30, "age": np.arange(60)}
)
SLOPE = np.polyfit(PATIENTS.age, PATIENTS.pulse_rate, 1)[0]
TWO_SLOPES = pd.DataFrame(
    [
        {"ward": ward, "dose": dose, "y": slope * dose + noise}
        for ward, slope in (("east", 1), ("west", 3))
        for dose in range(10)
        for noise in (-1, 1)
    ]
)
CASES = {
    "lower is better": (
        DIFFERENCE | {"relative": True, "min_effect": 0.05},
        {"metric": {"better": "lower"}, "a": around(1500, 20), "b": around(1200, 20)},
        "Does b beat a on y, by 5% or more?",
        "Yes. B was 20.0% better than a on y (lower is better): 1,200 against 1,500.",
    ),
    "several on each side": (
        DIFFERENCE | {"treatment": {"any_of": ["d", "b"]}, "baseline": ["a", "c"]},
        {"a": around(0.1), "b": around(0.9), "c": around(0.5), "d": around(0.2)},
        "Does one of d and b beat each of a and c on y?",
        "Yes. B was 40.0 points better than c on y: 90.0% against 50.0%. "
        "Those figures are for the best of 2 treatments and the hardest of 2 baselines.",
    ),
    "all settings": (
        DIFFERENCE,
        BY_NOISE,
        "Does b beat a on y?",
        "Yes. Averaged over 3 settings, b was 6.0 points better than a on y: 56.0% against 50.0%. "
        "Tested alone, 2 of the 3 settings showed it clearly.",
    ),
    "where": (
        DIFFERENCE | {"where": {"noise": 0.3}},
        BY_NOISE,
        "Where noise is 0.3, does b beat a on y?",
        "Yes. Where noise is 0.3, b was 12.0 points better than a on y: 62.0% against 50.0%.",
    ),
    "at least": (
        DIFFERENCE | {"at_least": 2},
        BY_NOISE,
        "In at least 2 settings, does b beat a on y?",
        "Yes. Where noise is 0.2, b was 6.0 points better than a on y: 56.0% against 50.0%. "
        "Of 3 settings, that is the weakest of the best 2.",
    ),
    "at least all": (
        DIFFERENCE | {"at_least": 2},
        {"over": {"noise": [0.1, 0.2]}, "a": [around(0.5)] * 2, "b": [around(0.56), around(0.62)]},
        "In at least 2 settings, does b beat a on y?",
        "Yes. Where noise is 0.1, b was 6.0 points better than a on y: 56.0% against 50.0%. "
        "Of 2 settings, that is the weakest.",
    ),
    "across": (
        DIFFERENCE | {"across": "noise"},
        {"over": {"noise": list(range(7))}, "a": [around(0.5)] * 7, "b": [around(0.57 + n / 100) for n in range(7)]},
        "For levels of noise in general, does b beat a on y?",
        "Yes. For a typical one of 7 levels of noise, b was 10.0 points better than a on y.",
    ),
    "interaction": (
        DIFFERENCE | {"test": "interaction", "factor": "noise", "levels": [0.2, 0.3]},
        BY_NOISE | {"metric": RATE | {"better": "lower"}},
        "Is the gain of b over a on y larger at noise = 0.3 than at 0.2?",
        "No. The gain of b over a on y (lower is better) was 6.0 points smaller at noise = 0.3 than at 0.2: "
        "a loss of 12.0 points against a loss of 6.0 points.",
    ),
    "change": (
        {"test": "change", "condition": "b", "metric": "y", "factor": "noise", "levels": [0.2, 0.3]}
        | {"direction": "negative", "min_effect": 0},
        BY_NOISE,
        "Does the y of b fall as noise goes from 0.2 to 0.3?",
        "No. The y of b was 6.0 points higher at noise = 0.3 than at 0.2: 62.0% against 56.0%.",
    ),
    "equivalence": (
        SIDES | {"test": "equivalence", "margin": 0.05},
        {"a": around(0.7), "b": around(0.68)},
        "Is b within 5 points of a on y?",
        "Yes. B and a differed by 2.0 points on y: 68.0% against 70.0%. The plan allows a gap of 5 points.",
    ),
    "no worse": (
        SIDES | {"test": "no_worse", "margin": 0.01},
        {"a": around(0.7), "b": around(0.6)},
        "Is b at most 1 point worse than a on y?",
        "No. B was 10.0 points worse than a on y: 60.0% against 70.0%. The plan allows a loss of 1 point.",
    ),
    "threshold": (
        THRESHOLD,
        {"metric": {"better": "lower"}, "a": around(0.45)},
        "Is the y of a below 0.7?",
        "Yes. The y of a was 0.450, 0.25 below the threshold of 0.7.",
    ),
    "trend": (
        {"test": "trend", "metric": "y", "conditions": ["a", "b", "c"], "direction": "positive", "min_effect": 0},
        {"metric": {}, "a": around(3), "b": around(2), "c": around(1.2)},
        "Does y rise over a, b and c?",
        "No. Over a, b and c, y fell by 0.9 at each step: 3.00, 2.00 and 1.20.",
    ),
    "correlation": (
        {"test": "correlation", "condition": "a", "x": "x", "y": "y", "direction": "negative", "min_effect": 0},
        {"x": around(0.5), "a": around(0.4, 0.0005) - around(0.5)},
        "In a, does higher x go with lower y?",
        "Yes. In a, higher x went with lower y: their correlation was -1.00.",
    ),
    "groups": (
        {"test": "groups", "outcome": "pulse_rate", "by": "smokes", "treatment": "yes", "baseline": "no"}
        | {"min_effect": 0},
        {"rows": PATIENTS},
        "Is the mean pulse rate higher where smokes is yes than where it is no?",
        "Yes. The mean pulse rate was 10 higher where smokes is yes than where it is no: 80.0 against 70.0.",
    ),
    "association": (
        {"test": "association", "outcome": "pulse_rate", "predictor": "age", "direction": "positive", "min_effect": 0},
        {"rows": PATIENTS},
        "Does higher age go with higher pulse rate?",
        f"No. One unit more of age goes with pulse rate being {-SLOPE:.3g} lower.",
    ),
    "moderation": (
        {"test": "moderation", "outcome": "y", "predictor": "dose", "moderator": "ward", "levels": ["east", "west"]}
        | {"direction": "positive", "min_effect": 0},
        {"rows": TWO_SLOPES},
        "Is the slope of y on dose higher where ward is west than where it is east?",
        "Yes. The change in y that goes with one unit more of dose was 2 higher where ward is west than where it is "
        "east.",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_each_kind_and_scope_of_claim_has_its_words(name):
    claim, options, asked, answered = CASES[name]
    plan, finding, stage = judged(claim, **options)
    assert (question(plan), answer(plan, finding, stage)) == (asked, answered)


def test_no_kind_of_claim_is_without_a_case():
    assert {claim["test"] for claim, *_ in CASES.values()} == set(KINDS)


@pytest.mark.parametrize(
    ("name", "metric", "is_a_rate"),
    [
        ("accuracy", {"better": "higher"}, False),
        ("accuracy", {"better": "higher", "range": [0, 100]}, False),
        ("y", {"better": "higher", "binary": True}, True),
        ("y", {"score": "accuracy"}, True),
        ("accuracy", {"score": "roc_auc"}, False),
    ],
)
def test_percentages_come_from_what_is_declared_and_never_from_a_name(name, metric, is_a_rate):
    plan = plan_of(DIFFERENCE | {"metric": name}, metrics={name: metric}, design={"kind": "prediction"})
    assert scale_of(plan, plan.claims[0]).share is is_a_rate


@pytest.mark.parametrize(
    ("share", "values", "written"),
    [
        (True, [0.71502, 0.71498], ["71.502%", "71.498%"]),
        (True, [0.9997, 1], ["99.97%", "100.00%"]),
        (False, [1000.25, 1000.5], ["1,000.25", "1,000.50"]),
        (False, [2e-7, 0], ["2e-07", "0"]),
    ],
)
def test_values_have_digits_enough_to_tell_them_apart(share, values, written):
    assert Scale(share=share).values(values) == written


def test_a_name_with_capitals_keeps_them():
    assert sentence("kNN was better") == "kNN was better."


def blocked_by(check):
    return {"flags": [Flag(check=check, severity="block", message="")]}


@pytest.mark.parametrize(
    ("options", "lead", "ending"),
    [
        ({"stage": "pilot"}, "In the pilot, yes.", "Only the full stage can settle it."),
        ({"statuses": {"challenged": "not_done"}}, "Yes, but it is not established.", "yet to pass a challenge."),
        ({"statuses": {"fair": "failed"}}, "Yes, but it is not established.", "the same tuning or work."),
        (blocked_by("leak"), "No answer: the audit blocked this run.", "Do not rely on it."),
        (blocked_by("veto"), "No answer: a researcher vetoed this finding.", "Do not rely on it."),
        (blocked_by("rival"), "Not once it was challenged.", "did not stand up to a fairer test."),
    ],
)
@pytest.mark.parametrize("claims", [1, 2, 5])
def test_only_an_established_finding_gets_a_bare_yes(options, lead, ending, claims):
    words = said(*[DIFFERENCE] * claims, a=around(0.6), b=around(0.7), **options)
    assert words.startswith(lead) and words.endswith(ending)
    assert "flags" not in options or " hold" not in words


def test_mixed_claims_are_each_answered_or_if_many_counted():
    sides = {"a": around(0.6), "b": around(0.7)}
    two, four = said(DIFFERENCE, THRESHOLD, **sides), said(DIFFERENCE, *[THRESHOLD] * 3, **sides)
    assert two.startswith("Only in part. Claim 1 holds. B was 10.0") and "Claim 2 does not hold. The y of a" in two
    assert four.startswith("Only in part. Of 4 claims, 3 do not hold and 1 holds.")


def test_a_claim_with_a_mechanism_is_drawn_from_rows_that_have_no_knockouts():
    plan = plan_of(DIFFERENCE | {"mechanism": "boost"}, mechanisms={"boost": "adds"})
    results = results_of(plan, a=around(0.6), b=around(0.7))
    results.trials.add("a", ["y"], {0: [0.6]})
    results.trials.add("b", ["y"], {0: [0.7]})
    (exhibit,) = claim_exhibits(plan, judge_claims(plan, results), results)
    assert exhibit.drawing and not exhibit.sentences


def test_an_exploratory_plan_and_a_run_with_no_result_say_neither_yes_nor_no():
    assert "exploratory" in answer(plan_of(), Finding(), "full")
    assert answer(plan_of(DIFFERENCE), Finding(), "full") == "No answer. The run has no result."


def test_an_earlier_releases_result_is_answered_without_the_means_that_it_lacks(tmp_path):
    run = stored_study(tmp_path).status()[0]
    assert answer(run.plan, run.finding, run.stage) == (
        f"Yes, but it is not established. Boosted was {run.claims[0].estimate:.3g} better than plain on score. "
        "An earlier release judged it, without today's checks."
    )


@pytest.mark.parametrize(
    ("means", "lead"),
    [
        ([0.7, 0.72], "Both runs with a result say yes."),
        ([0.7, 0.5, 0.72], "The runs disagree: 2 say yes and 1 says no."),
        ([0.7, 0.6001], "The runs do not all settle it: 1 says yes and 1 says neither."),
    ],
)
def test_several_runs_are_answered_together(means, lead):
    runs = []
    for number, mean in enumerate(means, 1):
        plan, finding, _ = judged(DIFFERENCE, a=around(0.6), b=around(mean))
        runs.append(make_run(finding.verdict, finding.claims, plan=plan, code=["pass"], id=f"run-{number}"))
    meta = synthesise(runs)
    together = answer_across_runs(plan, meta)
    assert together.lead == lead
    pooled = f"Pooled over {len(means)} runs, b was {100 * meta.claims[0].pooled.estimate:.1f} points better than a"
    assert together.evidence[0].startswith(pooled)
