import json
from pathlib import Path

import pytest

from ascientist.cli import main
from tests import scripted
from tests.samples import PLAN, ROOT, add_experiment, configure, make_pdf, with_boost


@pytest.fixture
def command(capsys, study, monkeypatch):
    monkeypatch.chdir(study.folder.parent)

    def command(*words, status=0, as_json=True):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([*map(str, words), "--study", "study", *["--json"] * as_json])
        out, command.err = capsys.readouterr()
        assert (ended.value.code or 0) == status, command.err
        return json.loads(out) if as_json else out

    return command


def test_a_study_step_by_step(command, model):
    model.say(scripted.ideas("a", "b"), scripted.plan(), scripted.code(), scripted.accept())
    assert Path(command("init")["study"]).name == "study"
    papers = command("papers", "add", ROOT / "demo/papers")
    assert papers == command("papers", "list")
    assert {"id", "title", "authors", "year"} <= papers[0].keys() and papers[0]["year"] == 2002
    ideas = command("ideas", "generate", "-n", 2)
    assert {"id", "name", "hypothesis", "duplicate_of", "comments"} <= ideas[0].keys()
    assert command("ideas", "add", "Mine \x1b[31mhelps.")[0]["hypothesis"] == "Mine helps."
    assert command("ideas", "comment", "idea-1", "Smaller.")[0]["comments"][0]["text"] == "Smaller."
    assert command("ideas", "select", "idea-1")[0]["selected"]
    assert "baselines: no boost" in command("ideas", "list", "--long", as_json=False)
    experiment = command("plan", "idea-1")["id"]
    assert "ascientist run run-1 --stage full --study study" in command("run", experiment, as_json=False)
    assert "Smaller." in model.prompt(2)
    assert "$0.01] run-1: a model reviews" in command.err
    batch = command("run", experiment, "--stage", "full")
    (run,) = batch["runs"]
    assert (run["status"], run["stage"], run["verdict"], run["confirmed"]) == ("completed", "full", "support", True)
    assert {"estimate", "ci", "p", "verdict"} <= run["claims"][0].keys()
    assert (run["flags"], batch["meta"]) == ([], None) and run["cost_usd"] > 0
    assert Path(run["notebook"]).is_file() and Path(run["report"]).is_file()
    assert command("status")["runs"] == [run]
    assert Path(command("report", experiment, "--format", "md")["path"]).read_text().startswith("# Does a boost")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["ideas", "generate"], "No model is set"),
        (["ideas", "add", " "], "is empty"),
        (["ideas", "comment", "7", "x"], 'no idea "7"'),
        (["papers", "add", "scan.pdf"], "OCR"),
        (["papers", "add", "missing.pdf"], "no such file"),
        (["experiment", "add", "."], 'condition "bosted"'),
        (["experiment", "add", "nowhere"], "There is no"),
        (["run", "idea-1"], "ascientist plan idea-1"),
        (["run", "exp-1", "--stage", "ful"], 'did you mean "full"'),
        (["run"], "Missing argument"),
        (["report", "exp-1", "--format", "doc"], "html, md"),
        (["demo", "--live"], "No model is set"),
    ],
)
def test_bad_input_gives_one_message_and_leaves_the_study_usable(command, words, message):
    Path("scan.pdf").write_bytes(make_pdf())
    Path("plan.yaml").write_text(PLAN.replace("treatment: boosted", "treatment: bosted"))
    assert message in command(*words, status=2)["error"]
    assert command.err.startswith("Error: ") and command.err.count("\n") == 1
    assert command("status")["runs"] == []


def test_code_that_never_ends_fails_the_command(command, study):
    configure(study, "[limits]\nmini_pilot_seconds = 4")
    (run,) = command("run", add_experiment(study, with_boost("while True: pass")), status=1)["runs"]
    assert run["status"] == "failed" and "raise mini_pilot_seconds" in run["reason"]


@pytest.mark.usefixtures("no_engine")
def test_with_the_engine_down_a_run_is_refused_and_doctor_says_why(command, study):
    assert "Start Docker" in command("run", add_experiment(study), status=2)["error"]
    checks = command("doctor", status=1)["checks"]
    assert [(check["name"], check["status"]) for check in checks] == [
        ("study", "ok"),
        ("model", "warn"),
        ("sandbox", "fail"),
        ("jupyterlab", "ok"),
    ]


def test_doctor_finds_an_unknown_model(command, model):
    model.say(scripted.error(404, "no such model"))
    assert "is unknown" in command("doctor", status=1, as_json=False)


def test_doctor_names_the_packages_whose_files_jupyterlab_lacks(command, monkeypatch, tmp_path):
    for part in ("lab/static", "kernels/python3", "labextensions/@jupyter-widgets/jupyterlab-manager"):
        (tmp_path / part).mkdir(parents=True)
    monkeypatch.setattr("jupyter_core.paths.jupyter_path", lambda part: [tmp_path / part])
    check = command("doctor", status=1)["checks"][-1]
    assert check["status"] == "fail" and "pip install --force-reinstall --no-deps anywidget`" in check["message"]
