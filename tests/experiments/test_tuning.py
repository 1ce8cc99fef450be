"""Spaces in a plan, the search over them, and what the planner, the audit and the report make of it."""

import json
import math

import pytest

from ascientist.evidence.audit.case import Case
from ascientist.evidence.audit.tuning import same_tuning
from ascientist.evidence.finding import conclude
from ascientist.experiments.building import static_check
from ascientist.experiments.planning.plan_file import check_plan, plan_text
from ascientist.experiments.tuning.search import Search
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.space import Space
from ascientist.records.runs.tuning import Tuning
from ascientist.records.runs.versions import Cell, keeps_the_pilot, needs_other_code
from ascientist.reports.tuning import tuning_section
from ascientist.reports.typeset import save
from ascientist.reports.typeset.nodes import Document, text
from tests import scripted
from tests.samples import add_experiment, make_plan, make_results, make_run

PLAN = """\
version: 2
title: Does a boost help?
hypothesis: It does.
conditions:
  plain:
    about: a draw
    tune: {depth: [1, 2, 4]}
  boosted:
    about: a draw with a boost
    tune:
      rate: {log: [1e-3, 10]}
metrics: {score: {better: higher}}
claims: [{test: difference, metric: score, treatment: boosted, baseline: plain, min_effect: 0}]
stages: {mini_pilot: {trials: 2}, pilot: {trials: 5}, full: {trials: 9, params: {size: 1}}}
"""
RATE = "{log: [1e-3, 10]}"


def parsed(*changes, more=""):
    written = PLAN + more
    for old, new in changes:
        written = written.replace(old, new)
    plan, faults = check_plan(written)
    assert plan, faults
    return plan


def searched(plan, score, seed=1, known=()):
    """Plays the kernel. `score` gives None for a failure. Returns the search, and the tries that it asked for."""
    search, asked = Search(plan, seed, known), []
    while wanted := json.loads(json.dumps(search.answer({"tuning": "next"}, None))):
        asked.append(wanted)
        mean = score(**wanted["values"])
        told = {"tuning": "failed", "error": "too fast"} if mean is None else {"tuning": "scored", "mean": float(mean)}
        assert search.answer(told, None) == {}
    return search, asked


def hill(depth=2, rate=1.0):
    return -abs(depth - 2) - math.log10(rate) ** 2


@pytest.mark.parametrize(
    ("space", "middle"),
    [
        (RATE, 0.1),
        ('{log: ["1e-3", "1e1"]}', 0.1),
        ("{uniform: [-1, 2]}", 0.5),
        ("{int: [1, 9]}", 5),
        ("{log_int: [4, 64]}", 16),
        ("[10, 1e-5, 0.1]", 0.1),
        ('[null, "1", true]', "1"),
    ],
)
def test_a_space_is_written_and_stored_as_it_was_read(space, middle):
    plan = parsed((RATE, space), more="tuning: {budget: 7}\nwork: unequal\n")
    assert plan.tune["boosted"]["rate"].middle == middle
    assert check_plan(plan_text(plan)) == (plan, [])
    assert Plan.model_validate_json(plan.model_dump_json()) == plan


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        (RATE, "{log: [0, 10]}", 11, '"conditions.boosted.tune.rate": a log scale must start above 0'),
        (RATE, "{log: [10, 1]}", 11, "the range is empty"),
        (RATE, "{logs: [1, 10]}", 11, 'did you mean "log"'),
        (RATE, "{int: [0.5, 10]}", 11, "takes whole numbers"),
        (RATE, "{uniform: [0, .inf]}", 11, "must lie between"),
        (RATE, "{uniform: [0, 1, 2]}", 11, "a range has two numbers"),
        (RATE, "0.1", 11, "write a list of choices"),
        (RATE, "[]", 11, "one choice or more"),
        (RATE, "[1, 1]", 11, "each only once"),
        (RATE, "[[8], [8, 8]]", 11, "give it a name"),
        ("rate:", "size:", 11, '"size" is tuned, and is in the params of the full stage'),
        ("metrics:", "over: {rate: [1, 2]}\nmetrics:", 11, '"rate" is tuned, and is a factor'),
        ("    tune: {depth", "    tuned: {depth", 5, 'did you mean "tune"'),
        ("metrics:", "  third: {about: more, tune: {a: [1, 2]}}\nmetrics:", 12, "no claim says by which metric"),
        ("metrics:", "tuning: {budget: 501}\nmetrics:", 12, "less than or equal to 500"),
        ("version: 2", "unit: a draw", 5, 'put "version: 2" at the top'),
    ],
)
def test_a_fault_of_tuning_has_its_line(old, new, line, said):
    _, faults = check_plan(PLAN.replace(old, new))
    assert faults[0][0] == line and said in faults[0][1], faults


def test_unequal_work_needs_version_2():
    _, faults = check_plan(plan_text(make_plan()) + "work: unequal\n")
    assert '"work" is a key of version 2' in faults[0][1]


def test_another_range_needs_a_new_pilot_and_another_name_new_code():
    plan, wider, renamed = parsed(), parsed(("1e-3", "1e-5")), parsed(("rate", "speed"))
    assert not keeps_the_pilot(plan, wider) and not needs_other_code(plan, wider)
    assert needs_other_code(plan, renamed)
    assert needs_other_code(parsed((RATE, "[sgd, adam]")), parsed((RATE, "[sgd, lion]")))


def test_the_search_is_silent_and_repeatable_and_finds_the_best(capfd):
    plan = parsed()
    search, _ = searched(plan, hill)
    assert [each.values for each in search.tries[:4]] == [{"depth": 2}, {"depth": 1}, {"depth": 4}, {"rate": 0.1}]
    assert len(search.tries) == search.total == 23
    assert search.chosen() == {"plain": {"depth": 2}, "boosted": {"rate": pytest.approx(1, rel=0.3)}}
    assert searched(plan, hill)[0].tries == search.tries != searched(plan, hill, seed=2)[0].tries
    assert searched(parsed(("higher", "lower")), lambda **values: -hill(**values))[0].chosen() == search.chosen()
    assert capfd.readouterr() == ("", "")


def test_no_try_is_spent_on_values_that_were_tried():
    plan = parsed(("{depth: [1, 2, 4]}", "{depth: {int: [1, 7]}, rate: [0.1, 1, 10]}"))
    search, _ = searched(plan, hill)
    assert len({str(each.values) for each in search.tries if each.condition == "plain"}) == 20


def test_a_search_that_was_cut_short_goes_on_to_the_same_end():
    whole, _ = searched(parsed(), hill)
    resumed, asked = searched(parsed(), hill, known=whole.tries[:15])
    assert resumed.tries == whole.tries and len(asked) == 8


def test_a_tie_goes_to_a_value_inside_the_space():
    search, _ = searched(parsed(("[1, 2, 4]", "[1, 2, 4, 8, 16]")), lambda depth=0, rate=0: depth < 4)
    assert search.chosen()["plain"] == {"depth": 2}


def test_a_condition_is_tuned_in_the_settings_of_its_first_claim():
    plan = parsed(("min_effect: 0", "min_effect: 0, where: {noise: 3}"), more="over: {noise: [1, 3], shape: [a, b]}\n")
    assert {tuple(wanted["settings"]) for wanted in searched(plan, hill)[1]} == {(2, 3)}


@pytest.mark.parametrize(
    ("space", "value", "edge"),
    [
        ({"log": [0.001, 10]}, 0.0015, "lower"),
        ({"log": [0.001, 10]}, 0.002, None),
        ({"uniform": [0, 1]}, 0.96, "upper"),
        ({"int": [1, 5]}, 5, "upper"),
        ([10, 1, 3], 1, "lower"),
        ([10, 1, 3], 3, None),
        ([1, 10], 10, None),
        ([2, 4, 8, None], 2, None),
    ],
)
def test_the_edge_of_a_space(space, value, edge):
    assert Space.model_validate(space).edge(value) == edge


def test_the_audit_warns_of_an_untuned_baseline_and_of_an_edge():
    results = make_results([0, 1, 0], [2, 3, 4], without=[0, 1, 0])
    (claim,) = conclude(make_plan(), results).claims

    def flags(plan, **tuned):
        results.tuned = tuned
        return [(flag.check, flag.severity) for flag in same_tuning(Case(plan, claim, results, 4, "boosted", "plain"))]

    assert flags(parsed(), plain={"depth": 2}, boosted={"rate": 1}) == []
    assert flags(parsed(), plain={"depth": 4}, boosted={"rate": 1}) == [("tuning_edge", "warn")]
    assert flags(parsed(("[1, 2, 4]", "[1]")), plain={"depth": 1}) == [("unequal_tuning", "warn")]
    assert flags(parsed(("{depth: [1, 2, 4]}", ""), more="work: unequal\n")) == [("unequal_tuning", "note")]
    assert flags(parsed((RATE, "[1]"))) == []
    for scores, warns in (([1, 2, 3], False), ([1, 2, None], False), ([1, None, None], True), ([2, 2, 2], True)):
        results.tries = {"plain": scores, "boosted": [4, 5, 6]}
        assert flags(parsed()) == [("unequal_tuning", "warn")] * warns


def test_the_planner_is_asked_again_until_it_tunes_the_baseline_or_says_why_not(study, model):
    def reply(baseline="", **changes):
        spaces = {"plain": baseline, "boosted": "{rate: {log: [1e-3, 1]}}"}
        conditions = [{"name": name, "description": "a draw", "tune": tune} for name, tune in spaces.items()]
        return scripted.plan(conditions=conditions, **changes)

    model.say(reply(), reply("{depth: [1, 2]}", tuning_budget=8), reply(work="unequal", tuning_budget=0))
    both = study.read_plan(study.plan(study.add_idea("A boost helps.").id).id).plan
    assert "boosted is tuned, and its baseline plain is not" in model.prompt()
    assert (both.tries("plain"), both.tries("boosted")) == (2, 8)
    unequal = study.read_plan(study.plan(study.add_idea("Another thing.").id).id).plan
    assert (unequal.work, unequal.tries("plain"), unequal.tries("boosted")) == ("unequal", 0, 20)


def test_reading_the_code_knows_the_tuned_names():
    code = "@lab.condition\ndef plain(trial):\n    return trial.params['depth']\n"
    code += "@lab.condition\ndef boosted(trial):\n    return trial.params['rates']"
    (fault,) = static_check.faults(parsed(), [Cell(source=code)], {})
    assert "'rates' is not among the plan's params; did you mean \"rate\"?" in fault


def test_the_estimate_counts_the_tries_and_their_model_calls(study, model):
    plain = study.estimate(add_experiment(study, plan=PLAN))
    assert (plain.tries, plain.cost_usd) == (23, (0, 0)) and "a condition runs 115 times" in plain.basis
    asking = study.estimate(add_experiment(study, plan=f"{PLAN}uses_model: [boosted]\n"))
    assert "about 100 model calls" in asking.basis and 0 < asking.cost_usd[0] < asking.cost_usd[1]


def test_the_report_shows_each_sides_space_tries_and_best_so_far(tmp_path):
    run = make_run(plan=parsed(), code=["pass"])
    assert tuning_section(run).blocks == []
    search, _ = searched(run.plan, lambda depth=0, rate=1: None if depth == 2 else depth + hill(rate=rate))
    run.tunings.append(Tuning(iteration=1, plan=1, chosen=search.chosen(), tries=search.tries))
    section = tuning_section(run)
    pictures = {name: drawing.svg.encode() for name, drawing in section.drawings.items()}
    written = save(Document(text("A"), section.blocks, "report", pictures=pictures), "md", tmp_path / "a").read_text()
    assert "| plain | depth | 1, 2, 4 | **4, at the upper edge** |" in written
    assert "| plain | 3 | 1 | score | 4 | 1 |" in written and "It had depth = 2: too fast" in written
    plain, boosted = section.drawings["tuning-1.svg"].figure["data"]
    assert (plain["x"], plain["y"]) == ([1.5, 2.5, 2.5, 3.5], [1, 1, 4, 4])
    assert boosted["y"] == sorted(boosted["y"]) and boosted["x"][-1] == 20.5
