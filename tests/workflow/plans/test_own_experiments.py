import json
import zipfile

import nbformat
import pytest
from nbformat import v4

from ascientist.errors import InputError
from ascientist.experiments.notebooks import folders
from ascientist.workflow.plans.own_experiments import texts_of
from tests.samples import CODE, PLAN, add_experiment, with_boost


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def script(cells):
    return "".join(f"# %%\n{cell}\n" for cell in cells)


def notebook(cells):
    return nbformat.writes(v4.new_notebook(cells=[v4.new_code_cell(cell) for cell in cells]))


def carried(study, experiment):
    return json.loads(texts_of(study._workspace().store, experiment.id).get("carried.json", "{}"))


def test_a_script_runs_with_its_modules_and_data_and_only_what_it_read_counts(study, tmp_path, isolated):
    top = (
        "import argparse, asyncio, pathlib, subprocess\nfrom tools.sizes import size\n"
        "parser = argparse.ArgumentParser()\nparser.add_argument('--n', default=2)\nn = parser.parse_args().n\n"
        "async def twice(x):\n    return n * x\n"
        "given = float(subprocess.check_output(['cat', pathlib.Path(__file__).parent / 'data/given.csv']))\n"
        "pathlib.Path('old.png').write_bytes(b'new')"
    )
    cells = (top, *with_boost("return asyncio.run(twice(size() * given)) + trial.rng.normal() / 1000"))
    files = {"plan.yaml": PLAN, "experiment.py": script(cells), "data/given.csv": "5\n", "unread.csv": "a\n1\n"}
    files |= {"tools/sizes.py": "def size():\r\n    return int(open('size.txt').read())\r\n", "size.txt": "3"}
    experiment = study.add_experiment(write(tmp_path / "mine", files | {"old.png": b"\x89PNG"}))
    (run,) = study.run(experiment.id).runs
    assert run.claims[0].estimate == pytest.approx(30, abs=0.01), run.reason
    assert [item.name.partition("-")[0] for item in run.data] == ["data"]


def test_an_edited_module_makes_a_new_run_and_the_bundle_has_the_old_one(study, tmp_path):
    cells = (
        "from size import SIZE",
        *with_boost("return SIZE * float(open('f.csv').read()) + trial.rng.normal() / 100"),
    )
    files = {"plan.yaml": PLAN, "experiment.py": script(cells), "size.py": "SIZE = 1\n", "f.csv": "2\n"}
    experiment = study.add_experiment(write(tmp_path / "mine", files))
    study.run(experiment.id)
    (study.folder / "experiments" / experiment.id / "size.py").write_text("SIZE = 4\n")
    (run,) = study.run(experiment.id).runs
    assert run.id == "run-2" and run.claims[0].estimate == pytest.approx(8, abs=0.1)
    verified = study.verify(study.export("run-1", tmp_path / "first.zip"))
    assert verified.reproduced and zipfile.ZipFile(tmp_path / "first.zip").read("size.py") == b"SIZE = 1\n"


def test_an_exit_is_named_with_its_line_and_remedy(study):
    (run,) = study.run(add_experiment(study, [*CODE, "import sys\nif __name__ == '__main__':\n    sys.exit(0)"])).runs
    assert "SystemExit in cell 4, line 3" in run.reason and "no cell may exit" in run.reason


def test_keys_environments_and_studies_stay_out_of_a_folder(study, tmp_path, capsys):
    files = {"plan.yaml": PLAN, "experiment.py": script(CODE), "a.py": "", ".env": "K=1", "secrets.toml": "k = 1"}
    files |= {
        "venv/pyvenv.cfg": "",
        "venv/b.py": "",
        "old/study.toml": "",
        "README.md": "Mine",
        "conftest.py": "",
        "random.py": "",
    }
    folder = write(tmp_path / "mine", files | {"set.yaml": f"key: sk-proj-{'a' * 40}"})
    (folder / "outside.txt").symlink_to(write(tmp_path, {"private.txt": "x"}) / "private.txt")
    assert carried(study, study.add_experiment(folder)) == {"files": ["a.py"], "data": {}}
    assert "outside.txt, secrets.toml, random.py, set.yaml" in capsys.readouterr().err


def test_a_notebook_takes_only_what_its_code_names(study, tmp_path):
    cells = [f"%%plan\n{PLAN}", "import first\nrows = [f'parts/{n}.csv' for n in (1, 2)]", *CODE]
    files = {"work.ipynb": notebook(cells), "first.py": "import second", "second.py": "open('c.yaml')", "c.yaml": ""}
    folder = write(tmp_path / "downloads", files | {"parts/1.csv": "a\n1\n", "tax.csv": "a\n2\n", "other.py": ""})
    found = carried(study, study.add_experiment(folder / "work.ipynb"))
    assert found["files"] == ["c.yaml", "first.py", "second.py"] and list(found["data"]) == ["parts"]


def test_a_folder_past_the_limit_gives_what_the_code_names(study, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(folders, "MAX_FILES", 3)
    files = {"plan.yaml": PLAN, "experiment.py": script(["import a", *CODE]), "a.py": "", "b.py": "", "c.py": ""}
    assert carried(study, study.add_experiment(write(tmp_path / "mine", files)))["files"] == ["a.py"]
    assert "over 3 files" in capsys.readouterr().err


def test_a_notebook_beside_a_plan_is_the_code(study, tmp_path):
    folder = write(tmp_path / "mine", {"plan.yaml": PLAN, "analysis.ipynb": notebook(CODE)})
    assert texts_of(study._workspace().store, study.add_experiment(folder).id)["experiment.py"].count("@lab.") == 3


PREDICTION = """\
version: 2
title: T
hypothesis: H
design: {kind: prediction, data: visits, target: ill}
conditions: {a: one}
metrics: {accuracy: {score: accuracy}}
stages: {mini_pilot: {trials: 2}, pilot: {trials: 2}, full: {trials: 2}}
"""
VISITS = "age,ill\n" + "".join(f"{age},{int(age > 50)}\n" for age in range(100))


def test_no_copy_of_the_designs_table_reaches_the_sandbox(study, tmp_path):
    code = (
        "import glob\nfrom ascientist import lab\nassert glob.glob('**/*.csv', recursive=True) == ['sites.csv']\n"
        "@lab.condition\ndef a(trial):\n    return (trial.test.age > 50).astype(int)"
    )
    files = {"plan.yaml": PREDICTION, "experiment.py": code, "visits.csv": VISITS, "sites.csv": "site\n1\n"}
    experiment = study.add_experiment(write(tmp_path / "mine", files | {"old/backup.csv": VISITS + "1,0\n"}))
    (run,) = study.run(experiment.id).runs
    assert run.status == "completed", run.reason


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (CODE, "has no %%plan cell"),
        ([f"%%plan\n{PLAN.replace('treatment: boosted', 'treatment: bosted')}", *CODE], "line 15 of the %%plan cell"),
        ([f"%%plan\n{PLAN}", "label = 1"], "no function is marked"),
        ([f"%%plan\n{PLAN}", f"%%plan\n{PLAN}"], "2 %%plan cells"),
        ([f"%%plan\n{PREDICTION}", "pd.read_csv('visits.csv')", *CODE], "start that cell with %%scratch"),
    ],
)
def test_a_notebook_that_is_no_experiment_says_why(study, tmp_path, cells, words):
    with pytest.raises(InputError, match=words):
        study.add_experiment(write(tmp_path / "mine", {"a.ipynb": notebook(cells)}) / "a.ipynb")
    assert study.experiments() == []


def test_a_short_file_of_answers_is_withheld_like_any_table(study, tmp_path):
    plan = PREDICTION.replace("prediction, data: visits, target: ill", "items, data: quiz, answer: ill")
    quiz = json.dumps([{"age": age, "ill": str(age % 2)} for age in range(20)])
    code = "from ascientist import lab\n@lab.condition\ndef a(trial):\n    return open('d/quiz.json').read()"
    folder = write(tmp_path / "mine", {"plan.yaml": plan, "experiment.py": code, "d/quiz.json": quiz})
    study.add_data(folder / "d/quiz.json")
    (run,) = study.run(study.add_experiment(folder).id).runs
    assert "FileNotFoundError" in run.reason and list(run.files) == ["carried.json"]


@pytest.mark.parametrize(
    ("cell", "is_a_look"),
    [
        ("pd.read_csv('visits.csv')", True),
        ("%time rows = pd.read_csv('visits.csv')", True),
        ("%%scratch\npd.read_csv(study.folder / 'visits.csv').corr().to_csv('c.csv')", True),
        ("%%scratch\nmade.to_csv('visits.csv')\nstudy.add_data('visits.csv')", False),
    ],
)
def test_a_notebook_that_read_its_table_has_had_a_look_for_good(study, tmp_path, cell, is_a_look):
    plan = (
        "version: 2\ntitle: T\nhypothesis: H\ndesign: {kind: observations, data: visits}\n"
        "claims: [{test: association, outcome: ill, predictor: age, direction: positive, min_effect: 0.001}]"
    )
    files = {"a.ipynb": notebook([f"%%plan\n{plan}", cell]), "b.ipynb": notebook([f"%%plan\n{plan}"])}
    folder = write(tmp_path / "mine", files | {"visits.csv": VISITS})
    study.add_experiment(folder / "a.ipynb")
    later = study.add_experiment(folder / "b.ipynb")
    assert study.run(later.id, stage="full").runs[0].claims[0].look == 1 + is_a_look


def test_saving_a_scratch_notebook_keeps_the_data_and_reopening_it_keeps_an_analysis(study, tmp_path):
    files = {"plan.yaml": PLAN, "experiment.py": script(CODE), "unnamed.csv": "a\n1\n", "unused.py": ""}
    experiment = study.add_experiment(write(tmp_path / "mine", files))
    before, scratch = carried(study, experiment), study.scratch_notebook(experiment.id)
    edit(scratch, "normal() / 10", "normal() / 20")
    study.save_notebook(experiment.id)
    assert carried(study, experiment) == before
    edit(scratch, "study.try_out()", "study.try_out().describe()")
    edit(scratch.with_name("plan.yaml"), "trials: 30", "trials: 40")
    assert "describe()" in study.scratch_notebook(experiment.id).read_text()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_scratch_notebook_is_saved_back_and_loses_nobodys_edit(study):
    id = add_experiment(study)
    folder, scratch = study.folder / "experiments" / id, study.scratch_notebook(id)
    edit(scratch, "normal() / 10", "normal() / 20")
    edit(folder / "plan.yaml", "trials: 30", "trials: 40")
    assert "/ 20" in study.scratch_notebook(id).read_text()
    study.save_notebook(id)
    assert "/ 20" in (folder / "experiment.py").read_text() and "trials: 40" in (folder / "plan.yaml").read_text()
    assert "study" not in (folder / "experiment.py").read_text()
    assert "trials: 40" in study.scratch_notebook(id).read_text()
    edit(scratch, "/ 20", "/ 30")
    edit(folder / "experiment.py", "/ 20", "/ 40")
    with pytest.raises(InputError, match="was changed too"):
        study.save_notebook(id)
    assert "/ 40" in (folder / "experiment.py").read_text()


def test_what_a_trial_prints_and_draws_is_kept_with_its_condition(study):
    draws = "print('seed', trial.seed); import matplotlib.pyplot as plt; plt.plot([1]); plt.show(); return 1"
    plan = PLAN.replace("trials: 10", "trials: 2").replace("trials: 3,", "trials: 1,")
    (run,) = study.run(add_experiment(study, with_boost(draws), plan)).runs
    kept = study._workspace().store.evidence.read(run.result.evidence["pilot-logs.jsonl"])
    logs = [json.loads(line) for line in kept.splitlines()]
    assert [(log["condition"], len(log["figures"])) for log in logs] == [("boosted", 1)] * 2
    assert all(log["log"] == f"seed {log['seed']}\n" for log in logs)


def test_a_model_that_reads_the_code_sees_its_modules_and_no_data(study, tmp_path, model):
    files = {"plan.yaml": PLAN, "experiment.py": script(CODE), "helper.py": "HELPS = 1", "few.txt": "private"}
    study.run(study.add_experiment(write(tmp_path / "mine", files)).id)
    study.opinion("run-1")
    asked = study.calls()[-1].messages[-1].content
    assert "HELPS = 1" in asked and "private" not in asked
