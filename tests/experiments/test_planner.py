"""The planner writes plans of version 2, and a plan that does not fit its data goes back to it."""

import json

import numpy as np
import pandas as pd
import pytest

from ascientist.experiments.planning.planner import Planning
from ascientist.models.schemas import for_a_model
from benchmarks.hypotheses.__main__ import judgements
from tests import scripted
from tests.stand_ins import schemas
from tests.stand_ins.anthropic import Anthropic

ACCURACY = {"name": "accuracy", "score": "accuracy", "better": "higher", "low": 0, "high": 1, "repeatable": True}
BLANK = {"string": "", "array": [], "integer": 0, "number": 0, "boolean": False}


def strict(name, **given):
    """With every other key blank, as a model that is held to the schema writes it."""
    keys = for_a_model(Planning.model_json_schema())["$defs"][name]["properties"]
    return {
        key: part["enum"][0] if "enum" in part else BLANK.get(part.get("type")) for key, part in keys.items()
    } | given


def claim(**given):
    usual = {"hypothesis": "It helps.", "metric": "accuracy", "treatment": "boosted", "baseline": "plain"}
    return strict("ClaimDraft", **(usual | given))


def reply(design, **changes):
    stages = {name: {"trials": 3, "params": ""} for name in ("mini_pilot", "pilot", "full")}
    usual = {"over": "", "metrics": [ACCURACY], "mechanisms": [], "claims": [claim()], **stages}
    return scripted.plan(design=strict("DesignDraft", **design), **(usual | changes))


def planned(study, model, *replies):
    model.say(*replies)
    return study.read_plan(study.plan(study.add_idea("A boost helps.").id).id).plan


@pytest.fixture
def visits(study, tmp_path):
    rng = np.random.default_rng(0)
    table = {
        "visit": range(7001, 7301),
        "patient": [f"secret{n % 60}" for n in range(300)],
        "day": pd.date_range("2031-01-01", periods=100).repeat(3),
        "pulse": rng.normal(70, 5, 300),
        "ward": ["north", "south"] * 150,
        "diagnosis": rng.choice(["quinsy", "ague", "croup"], 300),
    }
    pd.DataFrame(table).to_csv(tmp_path / "visits.csv", index=False)
    study.add_data(tmp_path / "visits.csv")


def test_the_schema_stays_inside_the_strictest_providers_limits():
    parts = list(schemas.parts(for_a_model(Planning.model_json_schema())))
    assert len(parts) <= Anthropic.largest_grammar and sum("anyOf" in part for part in parts) <= 16


def test_a_reply_from_before_designs_becomes_a_simulation_of_version_2(study, model):
    plan = planned(study, model, scripted.plan())
    assert (plan.version, plan.design.kind, plan.stages.full.params) == (2, "simulation", {"size": 1})


def test_the_planner_is_shown_groups_times_and_classes_and_no_value(study, model, visits):
    design = {"kind": "prediction", "data": ["visits"], "target": "diagnosis", "features": ["pulse"]}
    plan = planned(study, model, reply(design | {"split_by": "group", "split_column": "patient"}))
    assert plan.written()["design"] == design | {"data": "visits", "split": {"by": "group", "column": "patient"}}
    shown = '"visits", 300 rows; "visit": all different; "patient": 60 values; "day": 100 dates; "ward": 2 values; '
    assert f'{shown}"diagnosis": 3 values\n' in model.prompt()
    assert not any(value in model.prompt() for value in ("secret", "2031", "7001", "quinsy", "north"))


def test_a_plan_that_does_not_fit_its_data_goes_back_with_the_fault(study, model, visits):
    design = {"kind": "prediction", "data": ["visits"], "target": "diagnosis"}
    plan = planned(study, model, reply(design | {"target": "diagnose"}), reply(design))
    assert plan.design.target == "diagnosis"
    assert 'did you mean "diagnosis"' in model.requests[-1]["messages"][-1]["content"]


def test_a_misfit_in_a_plan_file_has_its_line(study, visits):
    text = "version: 2\ntitle: T\nhypothesis: H\ndesign:\n  kind: observations\n  data: visits\n  cluster: patients\n"
    (fault,) = study.check_plan(text).faults
    assert fault.line == 7 and 'did you mean "patient"' in fault.message


def test_a_bundled_set_that_the_plan_names_is_added_and_no_file_of_that_name(study, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wine").write_text("not for a model")
    plan = planned(study, model, reply({"kind": "prediction", "data": ["wine", "iris"], "target": "target"}))
    assert plan.factors == {"dataset": ["wine", "iris"]}
    assert {data.name: data.parts[0].shape for data in study.data()} == {"iris": [150, 5], "wine": [178, 14]}


def test_each_of_many_hypotheses_keeps_its_words_and_its_scope(study, model):
    conditions = [{"name": name, "description": "a draw"} for name in ("plain", "boosted", "null", "d", "e")]
    claims = [
        claim(hypothesis="H1", treatment="{any_of: [boosted, d]}", at_least=2, per="noise"),
        claim(hypothesis="H2", baseline="[plain, e]", where="{noise: 0.3}", relative=True, min_effect=0.2),
        claim(hypothesis="H3", test="interaction", baseline="null", factor="noise", levels="[0.1, 0.3]"),
    ]
    changes = {"over": '{"noise": [0.1, 0.3], size: [1, 2]}', "metrics": [ACCURACY | {"score": ""}]}
    full = {"trials": 9, "params": "{rates: [0.1, 1]}"}
    plan = planned(study, model, reply({}, conditions=conditions, claims=claims, full=full, **changes))
    first, second, third = plan.claims
    assert (first.hypothesis, first.treatments(), first.at_least, first.per) == ("H1", ["boosted", "d"], 2, "noise")
    assert (second.baseline, second.where, second.relative) == (["plain", "e"], {"noise": 0.3}, True)
    assert (third.baseline, third.levels, third.at_least) == ("null", [0.1, 0.3], None)
    assert (len(plan.settings()), plan.stages.full.params) == (4, {"rates": [0.1, 1]})


@pytest.mark.parametrize(
    ("faulty", "told"),
    [
        (claim(hypothesis=""), 'Give each claim its "hypothesis"'),
        (claim(where="{noise: 0.3"), "\"where\" is '{noise: 0.3', and this is not valid YAML"),
        (claim(baseline="plane"), 'In claim 2, the claim names the condition "plane"'),
    ],
)
def test_a_faulty_claim_is_asked_for_again(study, model, faulty, told):
    metrics = [ACCURACY | {"score": ""}]
    planned(study, model, reply({}, metrics=metrics, claims=[claim(), faulty]), reply({}, metrics=metrics))
    assert told in model.requests[-1]["messages"][-1]["content"]


def test_a_plan_of_observations_costs_one_call_in_all(study, model, visits):
    groups = claim(test="groups", outcome="pulse", by="ward", treatment="north", baseline="south")
    design = {"kind": "observations", "data": ["visits"], "sealed": 0}
    plan = planned(study, model, reply(design, conditions=[], metrics=[], claims=[groups]))
    assert plan.design.sealed == 0 and study.estimate("exp-1").tokens == (0, 0)
    (run,) = study.run("exp-1", stage="full").runs
    assert (run.status, run.claims[0].trials, len(model.requests), model.readings) == ("completed", 300, 1, [])


def test_the_builder_is_taught_the_plans_design_and_sent_back_for_reading_the_answer(study, model, tmp_path):
    rows = [{"question": f"{n} + 1", "answer": n + 1} for n in range(30)]
    (tmp_path / "sums.jsonl").write_text("\n".join(map(json.dumps, rows)))
    study.add_data(tmp_path / "sums.jsonl")
    design = {"kind": "items", "data": ["sums"], "answer": "answer"}
    assert planned(study, model, reply(design, full={"trials": 0, "params": ""})).stages.full.trials == "all"
    plain = "from ascientist import lab\n@lab.condition\ndef plain(trial):\n    return {'prediction': 3}"
    boosted = "@lab.condition\ndef boosted(trial):\n    return {'prediction': %s}"
    solved = boosted % "int(trial.item['question'].split()[0]) + 1"
    model.say(scripted.code([plain, boosted % "trial.item['answer']"]), scripted.patch(2, solved), scripted.accept())
    (run,) = study.run("exp-1", stage="full").runs
    assert "`trial.item` is a dict" in model.prompt(1) and "trial.train" not in model.prompt(1)
    assert 'lab.table("sums")' not in model.prompt(1) and "trial.item has no answer" in model.prompt(2)
    assert run.confirmed


def test_plans_state_34_of_the_benchmarks_39_hypotheses():
    judged = judgements()
    assert (list(judged.values()).count(None), len(judged)) == (34, 39)
