"""A probe that could not run blocks a finding, and much more work for the treatment is warned of."""

import numpy as np
import pytest

from ascientist.evidence.finding import conclude
from ascientist.records.runs.work import Work, work_rows
from tests.evidence.measuring import DIFFERENCE, plan_of, results_of

A, B = np.random.default_rng(0).normal(size=(2, 30))
EVIDENCE = "The check for leaks could not run on b, because it broke"
BASELINE = {"cpu_seconds": 0.1, "fits": 1, "calls": {"f": 10}, "metrics": {"y": 10}, "model_calls": 1, "tokens": 500}


def flags(check, closing, rules=4, **keys):
    plan = plan_of(DIFFERENCE, **keys)
    finding = conclude(plan, results_of(plan, closing=closing, a=A, b=B + 2), rules)
    return [(flag.severity, flag.message) for flag in finding.flags if flag.check == check]


def unprobed(rules=4, seen=None, **keys):
    observation = {"kind": "unprobed", "condition": "b", "evidence": EVIDENCE, "facts": {"unread": 1}} | (seen or {})
    return flags("unprobed", {"probes": {"reruns": 1, "made": [], "observations": [observation]}}, rules, **keys)


def unequal(treatment, rules=4, **keys):
    return flags("unequal_work", {"work": {"a": BASELINE, "b": BASELINE | treatment}}, rules, **keys)


def test_a_probe_that_could_not_run_blocks_with_its_cause_and_its_fix():
    ((severity, message),) = unprobed()
    assert severity == "block" and message.startswith(EVIDENCE)
    assert "plain cell" in message and "give b `allow: {unprobed: why}`" in message and "version" not in message


def test_todays_words_give_the_result_first_and_the_fourth_rules_keep_theirs():
    assert unprobed(5)[0][1].startswith(
        "The check for leaks could not run on b, so this finding is not confirmed. That is because it broke. Define"
    )
    evidence = "With only the test rows' features changed, b changes the training rows that it passes to the split"
    seen = {"kind": "feature_leak", "condition": "b", "cell": 6, "evidence": evidence}
    closing = {"probes": {"reruns": 1, "made": [], "observations": [seen]}}
    advice = "Fit, scale and choose on the training rows alone."
    assert flags("leak", closing, 4) == [("block", f"In cell 6: {evidence}. {advice}")]
    assert flags("leak", closing, 5)[0][1] == (
        "In cell 6: Test data leaked into training. When only the test rows are changed, the training rows of b "
        f"change too, even before the split. {advice}"
    )


def test_earlier_rules_do_not_know_of_a_check_of_the_scores_that_could_not_run():
    assert unprobed(4, {"kind": "unprobed_score"}) == unprobed(3, {"kind": "unprobed_score"}) == []


def test_a_plan_may_allow_it():
    conditions = {"a": "one", "b": {"about": "another", "allow": {"unprobed": "made by a tool"}}}
    assert unprobed(conditions=conditions) == [("warn", f"{EVIDENCE}. The plan allows it: made by a tool.")]


def test_it_does_not_concern_a_claim_on_another_condition_or_metric():
    assert unprobed(seen={"condition": "c"}) == unprobed(seen={"metric": "x"}) == []


def test_the_third_rules_only_note_it_and_count_no_work():
    assert unprobed(3) == [("note", f"{EVIDENCE}, so that part of the audit is missing.")]
    assert unequal({"fits": 20}, 3) == []


@pytest.mark.parametrize(
    ("treatment", "words"),
    [
        ({"fits": 5}, "5 fits, against 1"),
        ({"calls": {"f": 3000}, "cpu_seconds": 7}, "3,000 calls of f, against 10"),
        ({"cpu_seconds": 1.2345}, "at least 5 times the CPU time"),
        ({"model_calls": 3}, "3 model calls, against 1"),
        ({"tokens": 2500}, "2,500 tokens, against 500"),
    ],
)
def test_much_more_work_is_a_warning_unless_the_plan_declares_it(treatment, words):
    ((severity, message),) = unequal(treatment)
    assert severity == "warn" and f"{words}. " in message
    assert [severity for severity, _ in unequal(treatment, work="unequal")] == ["note"]


@pytest.mark.parametrize(
    "treatment",
    [
        {"cpu_seconds": 0.9},  # a dearer method on a cheap problem
        {"fits": 4},
        {"calls": {"f": 3000}},  # of a helper that takes no time
        {"calls": {"f": 100}, "metrics": {"y": 99}, "cpu_seconds": 5},  # the count is the metric
        {"calls": {"f": 1}, "cpu_seconds": 0.001},
        {"tokens": 1400},
    ],
)
def test_like_work_is_not_flagged(treatment):
    assert unequal(treatment) == []


def test_a_claim_on_a_timing_is_not_warned_of():
    assert unequal({"cpu_seconds": 9}, metric={"repeatable": False}) == []
    assert unequal({"fits": 20}, metric={"repeatable": False})


def test_an_unequal_model_budget_covers_the_calls_and_their_reading_but_not_a_search():
    votes = {"model_calls": 5, "tokens": 2500, "calls": {"f": 50}, "cpu_seconds": 0.5}
    assert [severity for severity, _ in unequal(votes, model_budget="unequal")] == ["note"]
    assert [severity for severity, _ in unequal(votes | {"fits": 40}, model_budget="unequal")] == ["warn"]


def test_the_table_has_a_row_for_each_count_that_some_condition_has():
    work = {"a": Work(cpu_seconds=0.01234, fits=0, calls={"f": 1830}), "b": Work(cpu_seconds=2, model_calls=1.5)}
    assert list(work_rows(work)) == [
        ("CPU seconds", {"a": "0.0123", "b": "2"}),
        ("model calls", {"a": "0", "b": "1.5"}),
        ("calls of f", {"a": "1,830", "b": ""}),
    ]


def test_a_probe_that_no_code_could_let_run_warns_and_leaves_the_audit_not_done():
    observation = {"kind": "unprobed", "condition": "b", "evidence": EVIDENCE, "facts": {"out_of_reach": 1}}
    plan = plan_of(DIFFERENCE)
    closing = {"probes": {"reruns": 1, "made": [], "observations": [observation]}}
    finding = conclude(plan, results_of(plan, closing=closing, a=A, b=B + 2))
    assert finding.confirmed and [flag.severity for flag in finding.flags] == ["warn"]
    assert {check.name: check.status for check in finding.checks}["audited"] == "not_done"
