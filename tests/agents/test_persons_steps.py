"""What stays a person's: approval of sealed rows and packages, judgements, and running with no sandbox."""

import inspect

import pytest

from ascientist import Study, ui
from ascientist.errors import AwaitsApproval, Declined, InputError, PersonsStep
from ascientist.records.work.operation import Operation
from ascientist.records.work.registry import REGISTRY
from ascientist.sandbox.base import Unavailable
from ascientist.workflow.context.people import acting_as
from ascientist.workflow.runs.packages import Unapproved
from tests.agents.calling import AGENT, CODE, OBSERVATIONS, PLAN, tools_of
from tests.samples import ROOT
from tests.ui.test_views import ask
from tests.waiting import eventually


def ask_for_the_full_stage(study, id, error=AwaitsApproval):
    with acting_as(AGENT), pytest.raises(error) as raised:
        study.run(id, stage="full")
    return str(raised.value)


@pytest.mark.parametrize("name", [name for name, kind in REGISTRY.items() if kind.needs_person])
def test_an_agent_cannot_take_a_persons_step(study, name, monkeypatch):
    monkeypatch.setenv("ASCIENTIST_AGENT", AGENT)
    needed = [
        each for each in inspect.signature(getattr(study, name)).parameters.values() if each.default is each.empty
    ]
    with pytest.raises(PersonsStep, match=f"{AGENT} is a coding agent"):
        getattr(study, name)(*["run-1"] * len(needed))


def test_a_request_is_declined_and_later_approved_in_the_workbench(study, tool):
    tool("add_experiment", plan=OBSERVATIONS)
    assert "ascientist approve run-1" in ask_for_the_full_stage(study, "exp-1")
    assert not study.resume().operations and study.status()[0].stage == "pilot"

    workbench = ui.Workbench(study, author="Ada")
    (request,) = workbench._page["requests"]
    assert (request["agent"], request["run"]) == (AGENT, "run-1") and "In the pilot, yes" in request["pilot"]
    assert workbench._page["doings"][0]["agent"] == AGENT and workbench.runs._jobs == []
    assert "error" not in ask(workbench, "answer_request", id="run-1", decline="Adjust for the site.")
    assert workbench._page["requests"] == []
    assert "Ada declined" in ask_for_the_full_stage(study, "run-1", Declined)
    declined = tool("wait", id="run-1")
    assert declined["state"] == "declined" and "Adjust for the site." in declined["error"]["message"]

    assert "error" not in ask(workbench.runs, "approve", id="run-1")
    assert workbench.runs._jobs[0]["title"].startswith(f"{AGENT} · ")
    assert tool("wait", id="run-1", seconds=300)["run"]["confirmed"]
    with pytest.raises(InputError, match="No coding agent waits"):
        study.approve("run-1")


@pytest.mark.slow
def test_an_approval_holds_for_one_plan_and_every_try_is_counted(study, tool):
    tool("add_experiment", plan=OBSERVATIONS)
    ask_for_the_full_stage(study, "exp-1")
    with study._workspace().store.runs.editing("run-1") as run:
        run.approvals[0].granted = True
    tool("add_experiment", plan=OBSERVATIONS.replace("min_effect: 0", "min_effect: 0.5"), replace="exp-1")
    ask_for_the_full_stage(study, "run-1")

    reworded = OBSERVATIONS.replace("It does.", "Surely.").replace(
        "outcome: y, predictor: x", "outcome: x, predictor: y"
    )
    tool("add_experiment", plan=reworded)
    study.run("exp-2")
    assert "the whole study had 2 runs of 2 experiments" in study.report("run-2", format="md").read_text()


@pytest.mark.slow
def test_resuming_an_agents_work_or_trying_it_again_approves_nothing(study, tool):
    tool("add_experiment", plan=OBSERVATIONS)
    operations = study._workspace().store.operations
    call = {"task": "run", "arguments": ["exp-1"], "options": {"stage": "full"}, "author": AGENT, "by_agent": True}
    operations.add(Operation(**call, status="interrupted", unfinished=True))
    with pytest.raises(AwaitsApproval):
        study.resume()
    failed = operations.add(Operation(**call, status="failed", detached=True))
    assert "error" not in ask(ui.RunMonitor(study), "retry_job", id=failed.id)
    assert study.wait(study.jobs()[-1]).stopped_for_approval
    assert [run.stage for run in study.status()] == ["pilot"]


def test_a_package_that_an_agent_names_waits_for_approval(study, tool):
    tool("add_experiment", plan=f"{PLAN}packages: [made-up-name]\n", code=CODE)
    with pytest.raises(Unapproved, match="packages approve made-up-name"):
        study.run("exp-1")  # even where a person starts the run
    assert study.packages()["proposed"] == ["made-up-name"]

    folder = study.folder.parent / "code"
    folder.mkdir()
    (folder / "model.py").write_text("print('{}')\n")
    (folder / "requirements.txt").write_text("another-name\n")
    with acting_as(AGENT), pytest.raises(Unapproved, match="another-name"):
        study.improve(folder, "python model.py", "score", one_at_a_time=True)


@pytest.mark.usefixtures("no_engine")
def test_an_agents_code_never_falls_back_to_no_sandbox(tmp_path):
    study = Study(tmp_path / "lesson").classroom()
    assert study._workspace().sandbox.name == "local"
    tools_of(study)("add_experiment", folder=str(ROOT / "examples/knn-scaling"))
    with pytest.raises(Unavailable):
        study.run("exp-1")


def test_an_agent_stops_its_own_job_and_not_a_persons(study, tool):
    tool("add_experiment", plan=PLAN, code=f"import time\ntime.sleep(80)\n{CODE}")
    job = tool("run", id="exp-1")["job"]
    assert tool("wait", id=job, seconds=0)["state"] == "working"
    assert eventually(lambda: study.status())
    assert tool("cancel", id="run-1") == {"state": "stopped"}
    assert tool("wait", id=job)["error"]["code"] == "stopped"

    theirs = study._workspace().store.operations.add(Operation(task="run", author="Ada", detached=True))
    assert tool("cancel", id=theirs.id)["error"]["code"] == "needs_person"
    study._workspace().store.operations.remove(theirs.id)


def test_an_agent_overwrites_no_experiment_of_a_persons(study, tool):
    id = study.add_experiment(ROOT / "examples/knn-scaling").id
    assert tool("add_experiment", code=CODE, replace=id)["error"]["code"] == "needs_person"
    assert "load_wine" in study.outline_code(id).read_text()
    assert "is not an agent's" in ui.Workbench(study)._page["doings"][0]["error"]


def test_an_agent_with_no_code_is_asked_for_that_and_not_for_a_model(study, tool):
    assert "no code yet" in tool("add_experiment", plan=PLAN)["next"]
    with acting_as(AGENT), pytest.raises(InputError, match="exp-1 has no code yet"):
        study.run("exp-1")
