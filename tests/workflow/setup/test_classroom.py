import json
import re

import nbformat
import pytest
from nbformat.sign import NotebookNotary

from ascientist import AscientistError, InputError, Study
from ascientist.records.work.operation import Operation
from ascientist.workflow.operations import jobs
from tests.samples import make_run
from tests.stored import stored_study

pytestmark = pytest.mark.usefixtures("no_engine")


@pytest.fixture
def tour(tmp_path):
    return Study(tmp_path / "tour").classroom(tour=True)


def shorten(study, experiment):
    """The student's edit: two trials in each stage."""
    plan = study.read_plan(experiment).plan.model_dump(mode="json", exclude_defaults=True)
    for stage in plan["stages"].values():
        stage["trials"] = 2
    assert not study.save_plan(experiment, json.dumps(plan)).faults


# The demo's test runs the first, and lesson 1's the fourth.
@pytest.mark.slow
@pytest.mark.parametrize("idea", ["idea-2", "idea-3", "idea-5", "idea-6"])
def test_every_idea_of_the_tour_runs_also_with_an_edited_plan(tour, idea):
    experiment = tour.plan(idea)
    shorten(tour, experiment.id)
    (run,) = tour.run(experiment.id).runs
    assert (run.status, run.sandbox, run.claims[0].trials, run.cost_usd) == ("completed", "local", 2, 0)


def test_setting_up_again_keeps_the_students_work(tour):
    tour.comment("idea-3", "Mine.", author="Ada")
    before = tour.ideas(all=True)
    assert tour.classroom(tour=True).ideas(all=True) == before and len(tour.ideas()) == 6


def test_the_tours_ideas_are_the_recordings_even_where_a_model_is_set(tmp_path, model):
    assert len(Study(tmp_path / "tour").classroom(tour=True).ideas()) == 6 and not model.requests


def test_the_tour_gives_an_empty_study_the_recording_and_no_seed(tmp_path):
    study = Study(tmp_path / "mine").init()
    before = study._workspace().settings
    after = study.classroom(tour=True)._workspace().settings
    before.models.default = "recording:tour"
    assert after == before and after.seed is None
    assert study.plan("idea-1").idea == "idea-1"


@pytest.mark.parametrize("key", ["default", "builder"])
def test_the_tour_leaves_a_model_of_the_users_own(tmp_path, key):
    (tmp_path / "study.toml").write_text(text := f'[models]\n{key} = "openai:mine"  # mine\n')
    assert Study(tmp_path).classroom(tour=True).ideas() and (tmp_path / "study.toml").read_text() == text


def test_an_idea_can_be_planned_twice(tour, capsys):
    assert tour.plan("idea-1").title == tour.plan("idea-1").title
    assert "cannot follow new comments or edits" in capsys.readouterr().err


@pytest.mark.parametrize(
    "stray",
    [
        lambda study: study.plan(study.add_idea("Tea helps.").id),
        lambda study: study.revise_idea("idea-1"),
        lambda study: study.generate_ideas(3),
    ],
)
def test_a_student_off_the_recorded_path_is_told_what_still_works(tour, stray):
    with pytest.raises(AscientistError, match=r"left the recorded path.*With no key you can"):
        stray(tour)


def test_a_student_whose_plan_the_recording_cannot_build_writes_the_code(tour):
    experiment = tour.outline_plan()
    (run,) = tour.run(experiment.id).runs
    assert run.status == "failed" and "left the recorded path" in run.reason
    code = tour.outline_code(experiment.id)
    code.write_text(re.sub(r"raise .*", 'return {"score": trial.rng.random()}', code.read_text()))
    assert tour.run(experiment.id).completed


def test_recorded_code_is_not_run_for_a_condition_that_now_says_something_else(tour):
    experiment = tour.plan("idea-3")
    plan = tour.read_plan(experiment.id).plan.model_dump(mode="json", exclude_defaults=True)
    plan["conditions"]["fixed_dropout"] = "No dropout at all"
    tour.save_plan(experiment.id, json.dumps(plan))
    (run,) = tour.run(experiment.id).runs
    assert (run.status, run.attempts) == ("failed", []) and "write it yourself" in run.reason
    assert "def fixed_dropout" in tour.outline_code(experiment.id).read_text()


def test_code_written_by_hand_starts_from_the_latest_runs(tmp_path):
    study = stored_study(tmp_path)
    built = study.status()[0]
    assert built.versions[-1].cells[-1].source in study.outline_code(built.experiment).read_text()


def test_code_of_a_live_model_gets_no_local_sandbox_by_a_switch_to_the_recording(tour):
    experiment = tour.plan("idea-1")
    plan = tour.read_plan(experiment.id).plan
    tour._workspace().store.runs.add(make_run(experiment=experiment.id, plan=plan, author="openai:gpt-5"))
    with pytest.raises(AscientistError, match="There is no sandbox"):
        tour.run(experiment.id)


def test_lessons_are_copied_but_never_over_a_students_own(tmp_path):
    first, *rest = Study(tmp_path).lessons()
    first.write_text("mine")
    assert Study(tmp_path).lessons() == [first, *rest] and first.read_text() == "mine"
    with NotebookNotary() as notary:
        assert [notary.check_signature(nbformat.read(lesson, 4)) for lesson in rest] == [True] * 3
    with pytest.raises(InputError, match="is a file"):
        Study(first).lessons()


def test_a_server_with_one_gigabyte_runs_one_job_at_a_time(study, monkeypatch):
    workspace = study._workspace()
    _, second = (workspace.store.operations.add(Operation(task="run", author="Ada", detached=True)) for _ in range(2))

    def refuse(ahead):
        raise TimeoutError(ahead)

    jobs.wait_for_turn(workspace, second, refuse)
    monkeypatch.setenv("MEM_LIMIT", str(1 << 30))
    with pytest.raises(TimeoutError, match="1"):
        jobs.wait_for_turn(workspace, second, refuse)
