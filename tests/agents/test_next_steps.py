"""An agent is told the step that is due, in words that it can act on."""

import shlex

import pytest

from ascientist.cli import main
from ascientist.shipped import shipped
from ascientist.workflow.context.people import acting_as
from tests.agents.calling import AGENT, CODE, OBSERVATIONS, PLAN

NOISY = """\
version: 2
title: Is a shifted draw larger?
hypothesis: It is.
design: {kind: simulation}
conditions: {plain: a draw, shifted: another draw with a shift}
metrics: {size: {better: higher}}
claims: [{test: difference, metric: size, treatment: shifted, baseline: plain, min_effect: 0.5}]
stages: {mini_pilot: {trials: 2}, pilot: {trials: 30}, full: {trials: 10}}
"""
DRAWS = """\
from ascientist import lab


@lab.condition
def plain(trial):
    return {"size": trial.rng.normal(size=2)[0]}


@lab.condition
def shifted(trial):
    return {"size": trial.rng.normal(size=2)[1] + 0.8}
"""


def after_its_pilot(study, tool, **experiment):
    tool("add_experiment", **experiment)
    with acting_as(AGENT):
        study.run("exp-1")
    result = tool("wait", id="run-1")
    assert result["state"] == "done" and 'run(id="run-1", stage="full")' in result["next"], result
    return result


@pytest.mark.parametrize("experiment", [{"plan": PLAN, "code": CODE}, {"plan": OBSERVATIONS}])
def test_a_pilot_on_a_table_leads_to_the_full_stage(study, tool, experiment):
    assert "advises" not in after_its_pilot(study, tool, **experiment)["next"]


def test_a_pilot_of_items_gives_its_means_and_leads_to_the_full_stage(study, tool):
    example = shipped("examples") / "plurals"
    study.add_data(example / "nouns.csv")
    means = after_its_pilot(study, tool, folder=str(example))["run"]["means"]
    assert means["rules"]["right"] > means["add_s"]["right"]


def test_a_pilot_that_wants_more_trials_says_how_many(study, tool):
    step = after_its_pilot(study, tool, plan=NOISY, code=DRAWS)["next"]
    assert f"advises {study.status()[0].advised_trials} trials" in step


def test_the_commands_name_the_study_and_the_person_who_approved(study, tool, tmp_path, monkeypatch, capsys):
    def printed(*words):
        with pytest.raises(SystemExit):
            main([*words, "--study", str(study.folder)])
        return "".join(capsys.readouterr())

    monkeypatch.setenv("ASCIENTIST_AGENT", AGENT)
    assert "experiment add FOLDER" in printed("status")
    (tmp_path / "line").mkdir()
    (tmp_path / "line/plan.yaml").write_text(PLAN)
    assert "Next: write experiment.py" in printed("experiment", "add", str(tmp_path / "line"))
    (tmp_path / "line/experiment.py").write_text(CODE)
    assert "Next: ascientist run exp-1" in printed("experiment", "add", str(tmp_path / "line"), "--replace", "exp-1")

    asking = printed("run", "exp-1", "--stage", "full")
    assert "Waiting: run-1" in asking and "Error" not in asking
    assert shlex.join(["ascientist", "approve", "run-1", "--study", str(study.folder)]) in asking
    monkeypatch.delenv("ASCIENTIST_AGENT")
    study.approve("run-1", author="Ada")
    monkeypatch.setenv("ASCIENTIST_AGENT", AGENT)
    assert "Ada approved the opening of sealed rows for its full stage." in printed("wait", "run-1", "--seconds", "300")


def test_a_file_that_is_no_table_is_for_the_code_and_no_plan(tool, tmp_path):
    (tmp_path / "words.txt").write_text("apple\npear\n")
    assert 'lab.data("words")' in tool("wait", id=tool("add_data", source="words.txt")["job"], seconds=300)["next"]
