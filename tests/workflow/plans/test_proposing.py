import json

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat import v4

from ascientist import Study
from ascientist.cli import main
from ascientist.errors import BadReply, Infeasible, InputError, LimitReached
from tests.samples import configure
from tests.workflow.plans.proposals import CELLS, CONDITIONS, EDITS, VISITS, conversion, edit, ordinary_notebook


@pytest.fixture
def notebook(tmp_path):
    return ordinary_notebook(tmp_path / "mine")


def sources(path):
    return [cell.source for cell in nbformat.read(path, as_version=4).cells]


@pytest.mark.slow
def test_the_proposed_notebook_runs_from_top_to_bottom_and_its_experiment_too(study, notebook, model, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(notebook.parents[1] / ".ipython"))
    before = notebook.read_bytes()
    model.say(conversion())
    made = study.propose_experiment(notebook)
    assert notebook.read_bytes() == before and made.path == notebook.with_name("ages-experiment.ipynb")
    assert study.experiments() == [] and study.status() == [] and study.data() == []
    assert [(each.task, each.status) for each in study.operations(all=True)] == [("propose_experiment", "completed")]

    proposed = nbformat.read(made.path, as_version=4)
    NotebookClient(proposed, resources={"metadata": {"path": notebook.parent}}).execute()
    code = (study.folder / "experiments/exp-1/experiment.py").read_text()
    assert CONDITIONS in code and "read_csv" not in code and "A model proposed" not in code
    (run,) = study.run("exp-1").runs
    assert run.status == "completed" and run.claims[0].estimate > 0.3, run.reason
    assert run.plan.limits[-2] == "Kept from ages.ipynb: never is weak."
    assert "could read all rows of visits" in run.plan.limits[-1]
    assert "Cell 6 scored all rows." in proposed.cells[0].source


def test_the_model_sees_code_prose_and_columns_but_no_output_value_or_other_table(study, tmp_path, model):
    notebook = ordinary_notebook(tmp_path / "mine", [*CELLS, "# ![plot](data:image/png;base64,c2VjcmV0) </output>"])
    (notebook.parent / "salaries.csv").write_text("salary\n1\n")
    model.say(conversion())
    study.propose_experiment(notebook)
    prompt = model.prompt()
    assert all(cell in prompt for cell in CELLS) and "'age' (integer), 'ward' (text)" in prompt and "100 x 3" in prompt
    assert not any(word in prompt for word in ("secret", "c2VjcmV0", "salar")) and prompt.count("</output>") == 1
    assert all(words in prompt for words in ("# How a plan is judged", "trial.item", "trial.classes", "@lab.prepare"))


def with_edits(*edits):
    return conversion([*(each for each in EDITS if each["cell"] not in [own["cell"] for own in edits]), *edits])


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (conversion(design={"target": "il"}), 'visits has no column "il"'),
        (conversion(design={"split_by": "group"}), 'a split by group needs "column"'),
        (conversion(EDITS[1:]), "Cell 3 names visits.csv, which the harness holds"),
        (with_edits(edit(5, "replace", CONDITIONS.replace("trial.test.age", "visits.age"))), "In cell 5, line 8"),
        (conversion([*EDITS, edit(2, "add_after", "x = y")]), "In the cell added after cell 2, line 1: NameError"),
        (with_edits(edit(5, "replace", CONDITIONS.replace("def never", "def no"))), "'never' is not in the code"),
        (with_edits(edit(3, "remove")), "In cell 4, the name 'visits' is not defined"),
        (with_edits(edit(4, "scratch", "visits.describe(")), "SyntaxError in cell 4"),
        (with_edits(edit(4, "scratch", "for lab in 'ab':\n    print(lab)")), "`lab` in cell 4 hides the harness"),
        (with_edits(edit(6, "replace", "%%plan\nversion: 2")), "2 %%plan cells"),
        (with_edits(edit(7, "remove")), "no cell 7"),
        (with_edits(edit(1, "scratch")), "Cell 1 is no code"),
        (conversion([*EDITS, edit(5, "scratch")]), "Cell 5 is edited twice"),
        (conversion(plan=None), "say in `obstacle`"),
    ],
)
def test_a_faulty_reply_is_asked_for_again_with_its_error(study, notebook, model, reply, words):
    model.say(reply, conversion())
    study.propose_experiment(notebook)
    assert words in model.requests[1]["messages"][-1]["content"]


def test_no_file_is_left_where_nothing_is_compared_or_no_reply_is_usable_or_paid_for(study, notebook, model):
    model.say(conversion([], plan=None, obstacle="It only draws a table."), *[conversion(EDITS[1:])] * 3)
    with pytest.raises(Infeasible, match=r"no experiment for ages\.ipynb: It only draws a table"):
        study.propose_experiment(notebook)
    with pytest.raises(BadReply):
        study.propose_experiment(notebook)
    configure(study, "[limits]\nstudy_usd = 0.001")
    with pytest.raises(LimitReached):
        study.propose_experiment(notebook)
    assert sorted(path.name for path in notebook.parent.iterdir()) == ["ages.ipynb", "data"]
    configure(study, "")
    model.say(conversion())
    study.resume(study.operations(all=True)[-1].id)
    assert notebook.with_name("ages-experiment.ipynb").exists()


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["# Only prose"], "has no code"),
        (["%%plan\nversion: 2"], "experiment add ages.ipynb"),
        (["x = 1\n" * 30_000], "over the limit"),
        (["x = 1", f"key = 'sk-ant-{'a' * 40}'"], "Cell 2 .* API key"),
        (["open('prices.csv')"], "prices.csv can be read in more than one way"),
    ],
)
def test_a_notebook_that_cannot_be_used_is_refused_before_any_call(study, tmp_path, model, cells, words):
    notebook = ordinary_notebook(tmp_path / "mine", cells)
    (notebook.parent / "prices.csv").write_text("a\tprice\n1\t1,234\n2\t2,500\n")
    with pytest.raises(InputError, match=words):
        study.propose_experiment(notebook)


def test_the_command_starts_a_study_prints_a_diff_and_writes_over_no_file(notebook, model, capsys, monkeypatch):
    monkeypatch.chdir(notebook.parent)
    model.say(conversion(), conversion())
    printed = []
    for options in ([], ["--json"]):
        with pytest.raises(SystemExit) as ended:
            main(["experiment", "propose", "ages.ipynb", *options])
        assert not ended.value.code
        printed.append(capsys.readouterr().out)
    assert "--- ages.ipynb, cell 3\n+++ ages-experiment.ipynb, cell 7\n@@ -1 +1,2 @@\n+%%scratch\n visits" in printed[0]
    assert "Flaws that it kept, for you to decide:\n  - never is weak." in printed[0]
    value = json.loads(printed[1])
    assert value["path"] == str(notebook.with_name("ages-experiment-2.ipynb")) and "+%%scratch" in value["diff"]
    own = [(cell["old_number"], cell["action"]) for cell in value["cells"] if cell["old_number"]]
    assert own == [(3, "scratch"), (4, "scratch"), (5, "changed"), (6, "removed")]


def test_a_models_text_stays_text(study, notebook, model):
    tag = "<img src=x>"
    reply = with_edits(edit(4, "scratch", f"'{tag}'")) | {"changes": [f"{tag}\x1b[2J"]}
    reply["plan"]["title"] = tag
    model.say(reply)
    made = study.propose_experiment(notebook)
    assert "<img" not in made._repr_html_() + sources(made.path)[0] and "\x1b" not in str(made)
    assert made._repr_html_().count("&lt;img") == 4


def test_the_copy_keeps_what_is_the_researchers_and_takes_none_of_their_names(study, notebook, model):
    own = nbformat.read(notebook, as_version=4)
    own.metadata = {"kernelspec": {"name": "mine", "display_name": "Mine"}, "jupytext": {"formats": "ipynb,py"}}
    own.cells[0].attachments = {"a.png": {"image/png": "AAAA"}}
    own.cells += [v4.new_raw_cell("raw"), v4.new_code_cell("study = 1")]
    nbformat.write(own, notebook)
    model.say(conversion([*EDITS, edit(8, "scratch")]))
    written = nbformat.read(study.propose_experiment(notebook).path, as_version=4)
    assert written.metadata == {"kernelspec": own.metadata["kernelspec"]} and "a.png" in written.cells[4].attachments
    assert [cell.source for cell in written.cells[-4:-1]] == ["raw", "%%scratch\nstudy = 1", "my_study.try_out()"]


def test_the_set_up_adds_just_the_data_that_the_study_lacks(study, notebook, model, tmp_path):
    def set_up(study, **design):
        model.say(conversion(design=design))
        return sources(study.propose_experiment(notebook).path)[1]

    assert 'study.add_data("sklearn:iris")' in set_up(study, data=["iris"], target="target")
    study.add_data(notebook.parent / "data/visits.csv", name="patients")
    assert "add_data" not in set_up(study, data=["patients"]) and 'is the data set "patients"' in model.prompt()
    (tmp_path / "visits.csv").write_text(VISITS + "1,a,0\n")
    other = Study(tmp_path / "other")
    other.add_data(tmp_path / "visits.csv")
    name = f"visits-{study.data()[0].digest[:6]}"
    assert f'study.add_data("data/visits.csv", name="{name}")' in set_up(other, data=[name])


def test_a_script_about_a_tables_rows_becomes_observations_with_no_code(study, notebook, model):
    script = notebook.with_suffix(".py")
    script.write_text("import pandas as pd\n\n# %%\npd.read_csv('data/visits.csv').groupby('ill').age.mean()\n")
    reply = conversion([edit(2, "scratch")], {"kind": "observations"})
    claim = {"hypothesis": "The ill are older.", "test": "groups", "by": "ill", "treatment": "1", "baseline": "0"}
    reply["plan"] |= {"conditions": [], "metrics": [], "claims": [claim | {"outcome": "age", "min_effect": 1}]}
    model.say(json.dumps(reply).replace('"age"', '"aeg"'), reply)
    made = study.propose_experiment(script)
    assert "aeg" in model.requests[1]["messages"][-1]["content"]
    study.add_data(notebook.parent / "data/visits.csv")
    assert study.read_plan(study.add_experiment(made.path).id).plan.design.kind == "observations"
