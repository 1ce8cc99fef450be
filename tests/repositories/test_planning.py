import json

import pytest
from typer.testing import CliRunner

from ascientist import InputError, Study
from ascientist.cli import app
from ascientist.experiments.building import static_check
from ascientist.experiments.planning.plan_file import check_plan, read_plan
from ascientist.experiments.planning.planner import revise_plan
from ascientist.experiments.repository.showing import shown
from ascientist.records.runs.versions import Cell, CodeVersion, needs_other_code
from ascientist.workflow.plans.carrying import carried_files
from tests import scripted
from tests.repositories import toy
from tests.samples import make_run

VISITS = "age,ill\n" + "".join(f"{7000 + age},{age % 2}\n" for age in range(100))


@pytest.fixture
def folder(tmp_path):
    more = {
        ".gitignore": "private*\n",
        "private.py": "IGNORED_WORD = 1",
        "private.csv": VISITS,
        "client.py": "KEY = 'AKIA" + "A" * 16 + "'",
        "data/visits.csv": VISITS,
        "labels.json": '["ANSWER_WORD"]',
        "requirements.txt": "an-odd-package==1.0\n",
    }
    return toy.repository(tmp_path / "code", **more)


@pytest.fixture
def idea(study):
    return study.add_idea("The median is nearer the centre.").id


def plan_of(study, experiment="exp-1"):
    return read_plan(study.folder / "experiments" / experiment / "plan.yaml")


def test_the_planner_reads_the_code_and_the_experiment_gets_a_frozen_copy(study, model, folder, idea):
    model.say(toy.plan(packages=["An_Odd.Package"], repository={"edit": ["*"]}))
    arguments = ["plan", idea, "--repository", folder, "--edit", "estimator.py", "--edit", "*.json", "--json"]
    (folder / "settings.json").write_text('{"rate": 1}')
    before = toy.state_of(folder)
    done = CliRunner().invoke(app, [*map(str, arguments), "--study", str(study.folder)])
    assert done.exit_code == 0, done.output
    prompt = model.prompt()
    assert toy.MEASURE in prompt and '"estimator.py" editable="yes"' in prompt and "an-odd-package==1.0" in prompt
    assert '"visits", the file "data/visits.csv": shape 100 x 2; "age"' in prompt
    assert not [word for word in ("IGNORED_WORD", "private", "AKIA", "ANSWER_WORD", "7042") if word in prompt]
    plan = plan_of(study, json.loads(done.stdout)["id"])
    assert (plan.command, plan.packages) == ({"mean": toy.COMMAND}, [])
    assert plan.repository.edit == ["estimator.py", "*.json"] and not plan.has_unknown_test_data
    frozen = study.folder / "experiments/exp-1/repository"
    assert {path.name for path in frozen.iterdir()} == {
        "measure.py",
        "estimator.py",
        "requirements.txt",
        "settings.json",
    }
    assert toy.state_of(folder) == before
    assert "tokens of the repository" in study.estimate("exp-1").basis
    outline = study.outline_code("exp-1").read_text()
    assert "def mean" not in outline and f'lab.command("{toy.COMMAND}", trial, edits=' in outline


def test_test_data_are_unknown_unless_declared_or_owned(study, model, folder, idea):
    conditions = [{"name": name, "description": name, "command": ""} for name in ("mean", "median")]
    metrics = [{"name": "error", "score": "accuracy", "better": "higher", "low": 0, "high": 1, "repeatable": True}]
    claims = [toy.plan()["plan"]["claims"][0] | {"hypothesis": "It wins."}]

    def owned(table):
        design = {"kind": "prediction", "data": [table], "target": "ill"}
        return toy.plan(
            seed_makes_test_data=False, design=design, conditions=conditions, metrics=metrics, claims=claims
        )

    model.say(toy.plan(seed_makes_test_data=False), owned("private"), owned("visits"))
    assert plan_of(study, study.plan(idea, repository=folder, edit="estimator.py").id).has_unknown_test_data
    assert plan_of(study, study.plan(idea, repository=folder).id).repository.test_data == "by_design"
    assert [item.name for item in study.data() if not item.carried] == ["visits"]


def test_a_faulty_command_is_asked_for_again(study, model, folder, idea):
    mean, median = toy.plan()["plan"]["conditions"]
    model.say(toy.plan(conditions=[mean | {"command": "run {sead}"}, median | {"command": "run"}]), toy.plan())
    study.plan(idea, repository=folder)
    assert 'did you mean "seed"' in model.prompt() and "nothing can be switched off" in model.prompt()


@pytest.mark.parametrize(
    ("inner", "options", "words"),
    [
        ("missing", {}, "is no folder"),
        ("measure.py", {}, "is no folder"),
        ("data", {}, "has no code"),
        ("", {"edit": ["estimater.py"]}, 'did you mean "estimator.py"'),
        ("", {"edit": ["private.py"]}, "names no code"),
        ("", {"edit": [" "]}, "is empty"),
        ("", {"include": ["client.py"]}, "names no file"),
        (None, {"edit": ["a.py"]}, "--repository"),
    ],
)
def test_a_bad_folder_fails_before_any_call(study, model, folder, idea, inner, options, words):
    with pytest.raises(InputError, match=words):
        study.plan(idea, repository=None if inner is None else folder / inner, **options)
    assert not model.requests and not study.experiments()


def test_no_study_is_started_in_the_folder_but_one_there_is_used(model, tmp_path, monkeypatch):
    folder = toy.repository(tmp_path / "code", **{"plan.yaml": toy.PLAN, "inner/notes.md": "Mine."})
    monkeypatch.chdir(folder / "inner")
    before = toy.state_of(folder)
    for place in (folder, "."):
        with pytest.raises(InputError, match="never written to"):
            Study(place).add_experiment(folder)
        with pytest.raises(InputError):
            Study(place).plan("idea-1", repository=folder)
    assert toy.state_of(folder) == before
    study = Study(folder).init()
    study.add_experiment(folder)
    model.say(toy.plan())
    study.plan(study.add_idea("It wins.").id, repository=folder)
    assert not [name for name in carried_files(folder / "experiments/exp-2") if "exp-1" in name or "study." in name]


def test_a_revision_keeps_the_repository(study, model, folder, idea):
    model.say(toy.plan(seed_makes_test_data=False), toy.plan(title="Harder"))
    study.plan(idea, repository=folder, edit=["estimator.py"], include=["private.py"])
    run = make_run("support", plan=plan_of(study))
    run.versions.append(CodeVersion(cells=[], files=carried_files(study.folder / "experiments/exp-1")))
    workspace = study._workspace()
    revised = revise_plan(workspace.agent("planner"), run, None, workspace.resources(), lambda plan: [])
    assert (revised.title, revised.repository) == ("Harder", run.plan.repository)
    assert toy.MEASURE in model.prompt() and "IGNORED_WORD" in model.prompt()


def test_a_plan_with_no_repository_hears_of_none(study, model, idea):
    model.say(scripted.plan())
    study.plan(idea)
    assert "repository" not in model.prompt() + json.dumps(model.requests[0]["response_format"])


@pytest.mark.parametrize(
    ("old", "new", "needed"),
    [("200", "300", True), ("edit: estimator.py", "edit: []", True), ("edit:", "timeout: 9, edit:", False)],
)
def test_the_builder_follows_a_change_of_a_command_or_of_what_may_be_edited(old, new, needed):
    revised = toy.PLAN.replace("200 values", "more").replace(old, new)
    assert needs_other_code(check_plan(toy.PLAN.replace("200 values", "more"))[0], check_plan(revised)[0]) == needed


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (toy.rival("own", edits=[("estimator.py", "a", "b")]), None),
        (toy.rival("own", edits=[("measure.py", "a", "b")]), "line 3: measure.py may not be edited"),
        (toy.rival("own") + "\n" + toy.rival("few"), "'few' has a command in the plan"),
        ("x = 1", "'own' is not in the code"),
        (
            "PATH = 'measure.py'\nONE = [(PATH, 'a', 'b')]\ndef more():\n    return [*ONE]\n"
            + toy.rival("own").replace("[]", "[] + more()"),
            "measure.py may not be edited",
        ),
        ("PATH = 'measure.py'\nPATH = 'estimator.py'\n" + toy.rival("own").replace("[]", "[(PATH, '', '')]"), None),
    ],
)
def test_reading_the_builders_code(code, words):
    plan, _ = check_plan(toy.PLAN.replace("repository:", "  own: patched\nrepository:"))
    found = static_check.faults(plan, [Cell(source=code)], {})
    assert (len(found) == 1 and words in found[0]) if words else not found


def test_the_budget_goes_to_editable_files_and_then_to_those_that_are_named():
    texts = {"a.py": "a" * 40, "deep/named.py": "n" * 40, "deep/own.py": "o" * 40, "notes.txt": "data"}
    found = shown(texts, ["deep/own.py"], "python deep/named.py", room=110)
    assert [file.path for file in found.files] == ["deep/own.py", "deep/named.py"]
    assert found.others == ["a.py", "notes.txt"]


def test_adding_code_as_data_says_how_to_have_it_read(study, folder, capsys):
    study.add_data(folder / "data")
    assert "--repository" not in capsys.readouterr().err
    study.add_data(folder)
    assert "--repository" in capsys.readouterr().err
