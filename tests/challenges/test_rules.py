"""What a rival's results and code mean, with no execution."""

import pytest

from ascientist import InputError
from ascientist.evidence.retests import fate, is_a_straw_man
from ascientist.experiments.challenging.rival_code import fault_of, lacks_the_treatments_parts, rivals_in
from ascientist.experiments.challenging.rival_runs import meeting
from ascientist.experiments.challenging.vetting import problem_in_its_code
from ascientist.experiments.planning.plan_file import check_plan
from ascientist.records.ideas.idea import Comment
from ascientist.records.runs.challenge import Meeting, Query, Retest, Rival, challenged
from ascientist.records.runs.checks import CHECK_NAMES, FindingCheck
from ascientist.records.runs.tuning import Tuning
from ascientist.records.runs.versions import Cell
from tests.challenges.findings import CODE, PLAN, STRONG, WEAK, claim, rival, unexecuted_run
from tests.samples import make_run


@pytest.mark.parametrize(
    ("after", "wanted"),
    [
        (claim("support", 0.2, (0.1, 0.3)), "stands"),
        (claim("inconclusive", 0.6, (0.1, 1.1)), "stands"),
        (claim("inconclusive", 0.6, (-0.1, 1.3)), "undecided"),
        (claim("inconclusive", 0.1, (-1.0, 1.2)), "undecided"),
        (claim("inconclusive", 0.1, (None, None)), "undecided"),
        (claim("inconclusive", 0.1, (-0.2, 0.4)), "falls"),
        (claim("reject", -0.5, (-0.7, -0.3)), "falls"),
    ],
)
def test_a_finding_falls_on_evidence_and_not_for_want_of_trials(after, wanted):
    assert fate(claim(), after) == wanted


def test_a_doubled_gain_shows_a_straw_man_unless_it_is_a_timing():
    plan = unexecuted_run().plan
    doubled, grown = (Retest(claim=1, before=1, result=claim(ci=(low, 9)), fate="stands") for low in (2.1, 1.9))
    assert is_a_straw_man(plan, [doubled]) and not is_a_straw_man(plan, [doubled, grown])
    plan.metrics["error"].repeatable = False
    assert not is_a_straw_man(plan, [doubled])


def met(outcome, kind="tuned", challenge=1):
    made = Rival(name="other", kind=kind, about="", author="Ada", challenge=challenge)
    if outcome == "not_counted":
        made.problem = "It raised an error."
    elif outcome != "waiting":
        retest = Retest(claim=1, before=1, result=claim(), fate=outcome)
        made.meeting = Meeting(seed=1, trials=20, retests=[retest], notebook="full.ipynb")
    return made


OPEN = Query(text="Are both in metres?", author="a model")
ANSWERED = OPEN.model_copy(update={"answer": Comment(author="Ada", text="Yes.")})


@pytest.mark.parametrize(
    ("rivals", "questions", "status"),
    [
        ([], [], "not_done"),
        ([met("stands")], [], "passed"),
        ([met("stands")], [OPEN], "not_done"),
        ([met("stands")], [ANSWERED], "passed"),
        ([], [ANSWERED], "not_done"),
        ([met("falls"), met("stands", challenge=2)], [], "failed"),
        ([met("stands"), met("falls", "unrelated")], [], "passed"),
        ([met("stands", "unrelated")], [], "not_done"),
        ([met("stands"), met("waiting")], [], "not_done"),
        ([met("undecided"), met("stands", challenge=2)], [], "not_done"),
        ([met("stands"), met("not_counted")], [], "not_done"),
        ([met("not_counted"), met("stands", challenge=2)], [], "passed"),
    ],
)
def test_the_challenge_is_passed_only_when_all_of_it_was_run_and_answered(rivals, questions, status):
    assert challenged(rivals, questions, 2, {1}).status == status


def test_every_claim_with_a_baseline_must_meet_a_rival():
    check = challenged([met("stands")], [], 1, {1, 2})
    assert check.status == "not_done" and "claim 2" in check.message


def test_with_no_baseline_a_whole_reading_is_enough():
    statuses = [challenged([met("not_counted", "split")][:made], [], made, set()).status for made in (0, 1, 2)]
    assert statuses == ["not_done", "not_done", "not_applicable"]


def test_the_baselines_that_a_rival_does_not_replace_stay_in_the_claim():
    run = unexecuted_run()
    run.plan.conditions["mode"] = "the commonest value"
    for each in (run.plan.claims[0], run.result.claims[0]):
        each.baseline = ["mean", "mode"]
    plan = meeting(run, own(rival("mean", "return 0"))[0], 1, 20).plan
    assert (plan.claims[0].baseline, set(plan.conditions)) == (["mean_rival", "mode"], {"median", "mode", "mean_rival"})


def test_a_rival_has_the_tuned_values_of_the_side_that_it_is_made_from():
    run = unexecuted_run()
    run.tunings = [Tuning(iteration=1, plan=1, chosen={"median": {"rate": 3, "beta": 2}, "mean": {"rate": 1}})]
    (ablation,), (other,) = own(rival("other", "return lab.without('middle', median, trial)")), own(WEAK)
    assert meeting(run, ablation, 1, 20).frozen.tuned["other"] == {"rate": 3, "beta": 2}
    assert meeting(run, other, 1, 20).frozen.tuned["clipped"] == {"rate": 1, "beta": 2}


@pytest.mark.parametrize("name", [name for name in CHECK_NAMES if name != "challenged"])
@pytest.mark.parametrize("status", ["passed", "failed", "not_done", "not_applicable"])
def test_established_needs_four_checks_and_no_failure(name, status):
    run = unexecuted_run()
    checks = [
        FindingCheck(name=each, status=status if each == name else "passed", message="") for each in CHECK_NAMES[:-1]
    ]
    run.results = [run.result.model_copy(update={"checks": checks})]
    assert run.confirmed and not run.established
    run.rivals = [met("stands")]
    is_held_back = status == "failed" or (status == "not_done" and name in ("fresh", "audited", "fair"))
    assert run.established == run.finding.established == (not is_held_back)


def test_a_result_with_no_list_of_checks_is_never_established():
    run = unexecuted_run()
    run.rivals = [met("stands")]
    assert [check.status for check in run.checks] == ["not_done"] * 6 + ["passed"]
    assert run.confirmed and not run.established


def test_an_unrelated_winner_is_a_note_and_a_fair_one_blocks():
    run = unexecuted_run()
    run.rivals = [met("falls", "unrelated")]
    assert run.confirmed and [flag.severity for flag in run.flags] == ["note"]
    run.rivals.append(met("falls"))
    assert not run.confirmed and not run.claims[0].confirmed and run.outcome() == "support, but it fell to a rival"


def own(code):
    return rivals_in(unexecuted_run(), code, "mine.py", "own", "Ada")


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (f"def scored(x):\n    return {{'error': 0}}\n{WEAK}", "defines scored anew"),
        (f"SIZES = {{}}\n{WEAK}", "defines SIZES anew"),
        (f"for samples in range(3):\n    pass\n{WEAK}", "defines samples anew"),
        (f"import math as np\n{WEAK}", "defines np anew"),
        (f"SIZES['sample'] = 3\n{WEAK}", "changes SIZES"),
        (f"np.median = np.mean\n{WEAK}", "changes np"),
        (rival("other", "global SIZES"), "changes SIZES"),
        (rival("median", "return mean(trial)"), "defines median anew"),
        ("def other(trial):\n    return 1", "must define from 1 to 10 rivals"),
        (CODE, "must define from 1 to 10 rivals"),
        ("def other(:", "mine.py line 1"),
        (rival("trial", "return mean(trial)"), "cannot name"),
    ],
)
def test_a_file_that_could_change_the_treatment_or_has_no_rival_is_refused(code, words):
    with pytest.raises(InputError, match=words):
        own(code)


def test_a_file_may_import_again_and_hold_several_rivals():
    first, second = own(f"import numpy as np\nfrom ascientist import lab\n# %%\n{WEAK}\n{STRONG}")
    assert (first.name, second.name) == ("clipped", "trimmed")
    assert first.code.count("@lab.condition") == second.code.count("@lab.condition") == 1


def test_an_edited_copy_of_the_experiment_gives_its_edited_baseline():
    run = unexecuted_run()
    run.versions[0].cells.insert(0, Cell(source="%precision 3"))
    edited = CODE.replace("samples(trial).mean(axis=1)", "samples(trial).clip(-5, 5).mean(axis=1)")
    edited = edited.replace("def scored(estimates):", 'def scored(estimates):\n    "The mean error."')
    (made,) = rivals_in(run, f"%precision 3\n# %%\n{edited}", "mine.py", "own", "Ada")
    assert (made.name, made.replaces) == ("mean_rival", ["mean"])
    assert "def mean_rival(trial):" in made.code and "def samples" not in made.code


def test_an_edit_is_not_lost_with_the_unedited_statement_on_its_line():
    run = unexecuted_run()
    run.versions[0].cells.insert(0, Cell(source="import math; SHIFT = 0.3; STEPS = 5"))
    (made,) = rivals_in(run, f"import math; SHIFT = 0.3; STEPS = 5\n{WEAK}", "mine.py", "own", "Ada")
    assert "STEPS" not in made.code
    with pytest.raises(InputError, match=r"defines \w+ anew"):
        rivals_in(run, f"import math; SHIFT = 0.3; STEPS = 500\n{WEAK}", "mine.py", "own", "Ada")


@pytest.mark.parametrize(
    ("body", "is_disguise"),
    [
        ("return median(trial)", True),
        ("method = median\n    return method(trial)", True),
        ("return lab.without('middle', median, trial)", False),
        ("median = np.median(samples(trial))\n    return scored(median)", False),
    ],
)
def test_a_rival_may_use_the_treatment_only_with_a_mechanism_off(body, is_disguise):
    (made,) = own(rival("other", body))
    assert bool(problem_in_its_code(unexecuted_run(), made)) == is_disguise


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (rival("median", "return mean(trial)"), "all sides alike"),
        ("def middle(rows):\n    return 0", "leaves the methods"),
    ],
)
def test_a_split_may_not_change_one_side_or_a_method(code, words):
    made = Rival(name="strict", kind="split", about="", author="a model", code=code)
    assert words in fault_of(unexecuted_run(), made)


@pytest.mark.parametrize(
    ("treatment", "body", "lacks"),
    [
        ("weighted(rows(trial), 0.7)", "return max(rows(trial))", True),
        ("weighted(rows(trial), 0.7)", "return max(0.7 * row for row in rows(trial))", False),
        ("weighted(rows(trial), 0.7)", "return weighted(rows(trial), 7 / 10)", False),
        ("max(rows(trial))", "return sorted(rows(trial))[-1]", False),
    ],
)
def test_the_same_values_count_only_from_code_with_none_of_the_treatments_parts(treatment, body, lacks):
    helpers = (
        "def rows(trial):\n    return trial.rng.random(9)\ndef weighted(rows, weight):\n    return max(weight * rows)"
    )
    code = [helpers, rival("mean", "return rows(trial)[0]"), rival("median", f"return {treatment}")]
    run = make_run("support", [claim()], plan=check_plan(PLAN)[0], code=code)
    (made,) = rivals_in(run, rival("other", body), "mine.py", "own", "Ada")
    assert lacks_the_treatments_parts(run, made) == lacks
