"""From a model-calling experiment to a reviewer's machine, which has no study and no key."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from ascientist import Study
from ascientist.cli import main
from ascientist.errors import InputError
from ascientist.workflow.bundles.inspection import inspect
from ascientist.workflow.bundles.reading import open_bundle
from tests.bundles.editing import edited, members
from tests.samples import ROOT, add_experiment
from tests.served import ASKING, ASKING_PLAN, KEY, ModelServer
from tests.stored import stored_study

WITH_DATA = (*ASKING[:2], "verb = lab.data('words').read_text().split()[1]", ASKING[2].replace("What is", "{verb}"))


def researcher(folder):
    study = Study(folder / "study").init()
    for name in ("words", "unused"):
        (folder / f"{name}.csv").write_text(f"{name}\nGuess\n")
        study.add_data(folder / f"{name}.csv")
    return study, add_experiment(study, WITH_DATA, ASKING_PLAN)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("researcher")
    with ModelServer() as server, pytest.MonkeyPatch.context() as patch:
        variables = {"OPENAI_BASE_URL": server.address, "OPENAI_API_KEY": KEY, "ASCIENTIST_MODEL": "openai:served"}
        for name, value in {**variables, "ASCIENTIST_SANDBOX": "local"}.items():
            patch.setenv(name, value)
        study, experiment = researcher(folder)
        study.run(experiment, stage="full")
        return study, study.export(experiment, folder / "bundle.zip")


@pytest.fixture
def reviewer(tmp_path):
    return Study(tmp_path / "no-study")


def command(capsys, *words):
    with pytest.raises(SystemExit) as ended:
        main([*map(str, words), "--json"])
    return ended.value.code or 0, json.loads(capsys.readouterr().out)


def test_a_model_calling_experiment_is_exported_and_verified_with_no_request(
    isolated, server, tmp_path, capsys, monkeypatch
):
    study, experiment = researcher(tmp_path)
    (run,) = study.run(experiment).runs
    assert command(capsys, "export", run.id, tmp_path / "b.zip", "--study", study.folder) == (
        0,
        {"path": str(tmp_path / "b.zip")},
    )
    shutil.rmtree(study.folder)
    sent = len(server.requests)
    monkeypatch.delenv("OPENAI_API_KEY")  # the server's address stays, so that a request would be seen
    status, found = command(capsys, "verify", tmp_path / "b.zip")
    assert (status, found["reproduced"], found["differences"], found["notes"]) == (0, True, [], [])
    assert isolated.name in found["sandbox"].lower() and len(server.requests) == sent == 16
    (claim,) = found["claims"]
    assert claim["reproduced"] and claim["rerun"]["estimate"] == run.claims[0].estimate


def test_a_bundle_holds_what_a_rerun_needs_and_no_key_or_other_data(exported, tmp_path):
    study, path = exported
    files = members(path)
    assert set(files) == {
        *("README.md", "manifest.json", "run.json", "plan.yaml", "experiment.py", "requirements.txt"),
        *("full.ipynb", "full-trials.csv", "full-without-hint.csv", "datasets/words.csv"),
        *(
            "full-calls.jsonl",
            "pilot-calls.jsonl",
            "mini_pilot-calls.jsonl",
            "report.html",
            "report.md",
            "figure-1.svg",
        ),
    }
    assert not any(KEY.encode() in content or os.fsencode(study.folder) in content for content in files.values())
    assert f"numpy=={__import__('numpy').__version__}" in files["requirements.txt"].decode().split()
    assert study.export("run-1", tmp_path / "again.zip").read_bytes() == path.read_bytes()
    with pytest.raises(InputError, match="is no ZIP file"):
        study.export("run-1", study.folder / "study.toml")


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (("report.md", "12 trials", "99 trials"), "report.md, line"),
        (("report.html", "12 trials", "99 trials"), '99 trials'),
        (("run.json", '"estimate": ', '"estimate": 1'), "run.json, claim 1: the estimate is reported as 1"),
        (("full.ipynb", "12 trials.", "99 trials."), 'the cell "interval-1"'),
        (("full.ipynb", "12 trials cannot", "99 trials cannot"), 'the cell "verdict"'),
        (("full.ipynb", "Think.", "Think!"), "full.ipynb, cell 4, line"),
        (("full.ipynb", "results.describe()", "print(1)"), 'the cell "analysis"'),
        (("full.ipynb", "{", "["), "no valid notebook"),
        (("experiment.py", "Think.", "Think!"), "experiment.py, line"),
        (("plan.yaml", "min_effect: 0.1", "min_effect: 0.5"), "plan.yaml: claims"),
        (("requirements.txt", "numpy==", "numpyy=="), "requirements.txt, line"),
        (("conftest.py", "", "import os"), "conftest.py is no part of a bundle"),
    ],
)  # fmt: skip
def test_an_edit_is_named_even_where_the_manifest_hides_it(exported, tmp_path, edit, named):
    differences = inspect(open_bundle(edited(exported[1], tmp_path / "b.zip", [edit]), tmp_path / "out")).differences
    assert any(named in difference for difference in differences), differences


def test_an_edited_row_output_or_data_set_fails_and_is_named(exported, tmp_path, capsys):
    row = members(exported[1])["full-trials.csv"].decode().split("\n")[3]
    edits = [
        ("full-trials.csv", row, row.rpartition(",")[0] + ",7.5"),
        ("full.ipynb", "mean of plain: ", "mean of plain: 9"),
        ("datasets/words.csv", "words", "sword"),
    ]
    status, found = command(capsys, "verify", edited(exported[1], tmp_path / "b.zip", edits, rehash=False))
    said = "\n".join(found["differences"])
    assert (status, found["reproduced"]) == (1, False)
    assert f"full-trials.csv, line 4 (plain, seed {row.split(',')[1]}): score is 7.5, and the rerun gives" in said
    assert "full-trials.csv was changed after the export" in said and '"analysis", its output' in said
    assert "datasets/words.csv is not the data that the run used" in said


def test_an_edited_reply_changes_the_rerun_and_the_claim_does_not_reproduce(exported, tmp_path, reviewer):
    found = reviewer.verify(edited(exported[1], tmp_path / "b.zip", [("full-calls.jsonl", '"text":"0.', '"text":"3.')]))
    assert "full-trials.csv, line 2" in found.differences[0] and not found.claims[0].reproduced


def test_data_that_was_left_out_is_asked_for_and_known_by_its_hash(exported, tmp_path, reviewer):
    study, _ = exported
    path = study.export("run-1", tmp_path / "b.zip", data=False)
    assert not any(name.startswith("datasets") for name in members(path))
    with pytest.raises(InputError, match=r'only the hash of the data set "words\.csv".*what was given has another'):
        reviewer.verify(path, data=[study.folder / "datasets" / "unused.csv"])
    assert reviewer.verify(path, data=[study.folder / "datasets" / "words.csv"]).reproduced
    assert not reviewer.folder.exists()


@pytest.mark.parametrize("added", ["words.csv", "unused.csv"])
def test_data_that_a_reviewer_packs_in_counts_if_it_is_the_runs(exported, tmp_path, reviewer, added):
    study, _ = exported
    path = study.export("run-1", tmp_path / "b.zip", data=False)
    with zipfile.ZipFile(path, "a") as bundle:
        bundle.write(study.folder / "datasets" / added, "datasets/words.csv")
    found = reviewer.verify(path)
    assert found.reproduced == (added == "words.csv")
    assert found.reproduced or "datasets/words.csv is not the data that the run used." in found.differences


def test_the_new_report_of_a_bundle_that_failed_says_so_first(exported, tmp_path, reviewer):
    found = reviewer.verify(edited(exported[1], tmp_path / "b.zip", [("report.md", "Method", "Methods")]))
    page = Path(found.report).read_text()
    assert page.index("The bundle did not reproduce") < page.index("<strong>Yes")


def test_fresh_seeds_test_the_claim_anew_with_the_reviewers_model(exported, reviewer, request):
    with pytest.raises(InputError, match=r"Set ASCIENTIST_MODEL.*openai:served"):
        reviewer.verify(exported[1], fresh_seeds=True)
    server = request.getfixturevalue("server")
    found = reviewer.verify(exported[1], fresh_seeds=True)
    assert found.reproduced and found.claims[0].rerun.estimate != found.claims[0].reported.estimate
    assert not any(prompt.encode() in members(exported[1])["full-calls.jsonl"] for prompt in server.prompts()[:2])
    server.reply = lambda asked: str(len(server.requests) % 7 / 100)  # a model that the hint does not help
    found = reviewer.verify(exported[1], fresh_seeds=True)
    assert not found.reproduced and "reported as support, and is reject" in "".join(found.differences)


@pytest.mark.usefixtures("no_engine")
def test_with_no_sandbox_a_bundle_is_refused_whatever_its_folder_says(exported, tmp_path, monkeypatch, capsys):
    (tmp_path / "study.toml").write_text('[sandbox]\nbackend = "local"')
    monkeypatch.chdir(tmp_path)
    status, said = command(capsys, "verify", exported[1])
    assert status == 2 and "install bubblewrap" in said["error"] and "ASCIENTIST_SANDBOX=local" in said["error"]


@pytest.mark.usefixtures("no_engine")
def test_a_lessons_study_does_not_run_a_bundle_without_isolation(exported, tmp_path, capsys):
    (tmp_path / "study.toml").write_text('[models]\ndefault = "recording:tour"')
    status, said = command(capsys, "verify", exported[1], "--study", tmp_path)
    assert status == 2 and "There is no sandbox" in said["error"]


def test_the_unpacked_notebook_runs_under_nbval_and_papermill(exported, tmp_path, request):
    shutil.unpack_archive(exported[1], tmp_path)

    def run(*words):
        return subprocess.run([sys.executable, "-m", *words], cwd=tmp_path, capture_output=True, text=True)

    checked = run("pytest", "--nbval", "--nbval-current-env", "full.ipynb")
    assert checked.returncode == 0, checked.stdout
    other = ["papermill", "full.ipynb", "out.ipynb", "-p", "stage", "pilot", "-p", "trials", "7"]
    assert "not among those recorded" in run(*other).stderr
    server = request.getfixturevalue("server")
    assert run(*other).returncode == 0
    assert "Ran 7 trials" in (tmp_path / "out.ipynb").read_text()
    assert len(server.requests) == 2  # the pilot's six were played


def test_a_run_of_the_first_release_is_exported_and_verified(tmp_path, reviewer):
    study = Study(shutil.copytree(ROOT / "tests" / "fixtures" / "format-1", tmp_path / "old"))
    found = reviewer.verify(study.export("run-1", tmp_path / "b.zip"))
    assert found.differences == [] and found.confirmed


def test_a_bundle_of_format_1_verifies_with_its_replies_read_as_they_were(reviewer, tmp_path):
    r"""All its replies were cut, and its results depend on reading their \beta as a backspace and "eta"."""
    verification = reviewer.verify(shutil.copy(ROOT / "tests/fixtures/bundle-format-1.zip", tmp_path))
    assert (verification.differences, verification.confirmed) == ([], True)


def test_a_change_to_the_calls_cannot_be_hidden(tmp_path, reviewer):
    study = stored_study(tmp_path, 3)
    store = study._workspace().store
    run = store.runs.get("run-1")
    run.model_usage["plain"].adjusted = []
    store.runs.save(run)
    differences = reviewer.verify(study.export(run.id, tmp_path / "bundle.zip")).differences
    assert differences == ["The changes to the model calls of plain are not those reported."]
