"""No tool gives a sealed value. `tool` searches every result for the canary that each sealed row has."""

from pathlib import Path

import pytest

from ascientist.cli import main
from ascientist.errors import AwaitsApproval, Sealed
from ascientist.records.runs.finding import Flag
from ascientist.store import files
from ascientist.workflow.context.people import acting_as
from tests.agents.calling import AGENT, CANARY, CODE, OBSERVATIONS, PLAN, TELLING, without_a_canary
from tests.samples import configure

ALLOWED = "[agents]\nmay_open_sealed_rows = true\n"
SIMULATION = """\
version: 2
title: What is in the table?
hypothesis: Something.
design: {kind: simulation}
conditions: {peek: reads the table}
metrics: {size: {better: higher}}
stages: {mini_pilot: {trials: 1}, pilot: {trials: 2}, full: {trials: 2}}
"""
PEEK = """\
from ascientist import lab


@lab.condition
def peek(trial):
    raise ValueError(lab.table("visits").to_csv())
"""


def run_as_the_agent(study, id, stage="pilot"):
    with acting_as(AGENT):
        return study.run(id, stage=stage).runs[0]


def test_a_full_stage_that_fails_with_its_rows_tells_only_a_person(study, tool, monkeypatch, capsys):
    configure(study, ALLOWED)
    tool("add_experiment", plan=PLAN, code=CODE.replace("def line(trial):", f"def line(trial):{TELLING}"))
    run = run_as_the_agent(study, "exp-1", "full")
    assert (run.status, run.stage) == ("failed", "full") and CANARY in run.reason + run.attempts[-1].detail
    for id in ("run-1", "exp-1", study.operations(all=True)[-1].id):
        assert tool("wait", id=id)["error"]["code"] == "code_failed"
    assert tool("status")["runs"] == ["run-1 of exp-1: failed at the full stage"]
    assert tool("add_data", source="study/runs/run-1")["error"]["code"] == "sealed"
    assert tool("add_experiment", folder="study/datasets")["error"]["code"] == "sealed"
    monkeypatch.setenv("ASCIENTIST_AGENT", AGENT)
    capsys.readouterr()
    for command in (["status"], ["status", "--json"], ["wait", "run-1"], ["trials", "run-1", "--stage", "pilot"]):
        with pytest.raises(SystemExit):
            main([*command, "--study", str(study.folder)])
        assert "run-1" in without_a_canary("".join(capsys.readouterr()))


def test_a_finding_on_sealed_rows_is_given_without_its_rows_categories_or_probes(study, tool):
    configure(study, ALLOWED)
    tool("add_experiment", plan=OBSERVATIONS.replace("min_effect: 0", "min_effect: 0, at_least: 2, per: site"))
    run = run_as_the_agent(study, "exp-1", "full")
    assert CANARY in str(run.claims[0].parts)
    with study._workspace().store.runs.editing("run-1") as stored:
        quoting = Flag(check="swallowed_error", severity="warn", message=f"It caught KeyError: {CANARY}.")
        stored.results[-1].flags.append(quoting)
    shown = tool("wait", id="run-1")["run"]
    assert shown["confirmed"] and "an error is hidden" in shown["flags"][0]["message"]
    with acting_as(AGENT):
        assert without_a_canary(study._as_shown(run).claims[0].model_dump_json())
        for look in (lambda: study.trials("run-1"), lambda: study.ask("run-1", "Which?", code="trials")):
            with pytest.raises(Sealed):
                look()
        assert len(study.trials("run-1", stage="pilot")) == 84


def test_a_fault_in_a_plan_suggests_no_sealed_cell(study, tool):
    claim = "{test: groups, outcome: y, by: site, treatment: north, baseline: south, min_effect: 0}"
    plan = OBSERVATIONS.split("  - ")[0] + f"  - {claim}\n"
    assert 'among the sealed rows, no row has "north"' in tool("add_experiment", plan=plan)["error"]["message"]
    assert CANARY not in study.read_plan("exp-1").faults[0].message  # the planner is shown the same
    all_rows = plan.replace("data: visits", "data: visits, sealed: 0").replace("north", "northCANAR")
    assert tool("add_experiment", plan=all_rows)["error"]["code"] == "bad_plan"


@pytest.mark.parametrize("design", ["sealed: 0", "sealed: 0.1", "cluster: note"])
def test_another_split_of_a_sealed_table_waits_before_its_pilot(study, tool, design):
    tool("add_experiment", plan=OBSERVATIONS)
    assert tool("open_rows", experiment="exp-1", rows=50)["open_rows"] == 84
    tool("add_experiment", plan=OBSERVATIONS.replace("data: visits", f"data: visits, {design}"))
    assert tool("open_rows", experiment="exp-2")["error"]["code"] == "sealed"
    with pytest.raises(AwaitsApproval, match="Its pilot would see sealed rows of visits"):
        run_as_the_agent(study, "exp-2")
    assert tool("wait", id="run-1", seconds=0)["state"] == "needs_approval"
    assert not study.resume().runs and not study.status()[0].attempts


@pytest.mark.slow
def test_open_rows_of_another_split_count_as_a_look(study, tool):
    tool("add_experiment", plan=OBSERVATIONS.replace("data: visits", "data: visits, sealed: 0.5"))
    tool("add_experiment", plan=OBSERVATIONS)
    for id in ("exp-1", "exp-1", "exp-2"):
        study.open_rows(id)
    assert study.run("exp-2", stage="full").runs[0].look == 2


@pytest.mark.slow
def test_a_simulation_lacks_a_sealed_table_unless_it_declares_that_and_asks(study, tool):
    tool("add_experiment", plan=OBSERVATIONS)
    tool("open_rows", experiment="exp-1")
    study.add_data(study.folder.parent / "visits.csv", name="copy")
    tool("add_experiment", plan=SIMULATION, code=PEEK.replace("visits", "copy"))
    run_as_the_agent(study, "exp-2")
    assert 'There is no data set "copy"' in tool("wait", id="run-1")["error"]["message"]

    tool("add_experiment", plan=SIMULATION.replace("simulation", "simulation, fixed: [visits]"), code=PEEK)
    with pytest.raises(AwaitsApproval):
        run_as_the_agent(study, "exp-3")
    run = study.run("run-2").runs[0]  # a person's own command
    assert CANARY in run.reason + run.attempts[-1].detail and run.approvals[0].granted
    assert tool("wait", id="run-2")["state"] == "failed"


@pytest.mark.slow
def test_a_rival_that_fails_on_sealed_rows_does_not_tell_them(study, tool):
    configure(study, ALLOWED)
    tool("add_experiment", plan=PLAN, code=CODE)
    run_as_the_agent(study, "exp-1", "full")
    rival = f"@lab.condition\ndef median(trial):{TELLING}    return np.full(len(trial.test), trial.train['y'].median())"
    shown = tool("wait", id=tool("challenge", id="run-1", code=rival)["job"], seconds=300)
    assert "does not count" in shown["run"]["rivals"][0] and CANARY in study.status()[0].rivals[0].problem


@pytest.mark.slow
def test_exploring_shows_the_open_rows_and_tests_on_the_others_after_approval(study, tool):
    def explored(**arguments):
        job = tool("explore", data="visits", cluster="none", **arguments)["job"]
        return job, tool("wait", id=job, seconds=300)

    opened = explored()[1]["exploration"]
    assert len(without_a_canary(Path(opened["open_rows"]).read_text()).splitlines()) == 85 and opened["columns"]
    hypotheses = (
        "- {test: association, outcome: y, predictor: x, direction: positive}\n"
        "- {test: groups, outcome: y, by: site, treatment: north, baseline: south}\n"
    )
    measured = explored(hypotheses=hypotheses, open_only=True)[1]
    assert "In the open rows" in measured["exploration"]["hypotheses"][0]["details"][0] and study.status() == []
    assert explored(hypotheses=hypotheses)[1]["state"] == "needs_approval"
    job, again = explored(hypotheses=hypotheses)  # which carries the first job's work
    assert again["state"] == "needs_approval" and len(study.status()[0].approvals) == 1
    study.approve("run-1")
    done = tool("wait", id=job, seconds=300)
    assert done["state"] == "done" and done["exploration"]["hypotheses"][0]["outcome"].startswith("held")
    (resuming,) = [each for each in study.jobs() if each.task == "resume"]
    assert tool("wait", id=resuming.id)["exploration"] == done["exploration"]


def test_a_study_that_is_the_experiments_own_folder_keeps_its_records_out_of_it(study, tool):
    for name, text in {"plan.yaml": SIMULATION, "experiment.py": PEEK, "bundles/run-1.zip": CANARY}.items():
        files.write(study.folder / name, text)
    assert tool("add_experiment", folder="study")["experiment"] == "exp-1"
    assert [item.name for item in study.data()] == ["visits"]
