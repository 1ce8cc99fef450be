"""Comments on a finding, and questions of its rows."""

import base64
import json

import nbformat
import pandas as pd
import pytest
from nbformat import v4

from ascientist import ui
from ascientist.cli import main
from ascientist.errors import BadReply, Infeasible, InputError, LimitReached
from ascientist.experiments.exploring.cell_writer import told_problem
from ascientist.experiments.exploring.execution import CellRun, Raised
from ascientist.experiments.exploring.outputs import brief_outputs
from ascientist.lab.exploring import BRIEF_TYPE, frame_text, read_frame
from ascientist.records.runs.exploration import EXPLORATORY, Exploration
from ascientist.store.folder import Store
from tests import scripted
from tests.samples import configure
from tests.stored import stored_study
from tests.ui.test_views import ask

MARKUP = "<img src=x onerror=alert(1)>"
MEANS = "trials.groupby('condition').size()"
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n\x00").decode()


@pytest.fixture
def found(tmp_path):
    return stored_study(tmp_path)


@pytest.fixture
def cells_run(monkeypatch):
    """In place of the sandbox: a cell prints its own code, and one with "fail" in it raises."""
    ran = []

    def run_cell(sandbox, code, trials, seconds):
        ran.append(code)
        if "fail" in code:
            return CellRun(raised=Raised("ValueError", "it fails", 1))
        return CellRun([v4.new_output("stream", text=code)])

    monkeypatch.setattr("ascientist.workflow.findings.explorations.run_cell", run_cell)
    return ran


def command(study, capsys, *words):
    with pytest.raises(SystemExit) as ended:
        main([*words, "--study", str(study.folder)])
    return ended.value.code or 0, capsys.readouterr().out


def answers_notebook(study, id="run-1"):
    return study.folder / "runs" / id / "explorations.ipynb"


def test_a_model_writes_and_repairs_the_cell_and_never_sees_a_value(found, model):
    trials, (before, _) = found.trials("run-1"), found.status()
    metric = trials.columns[-1]
    leaking = f"print(trials)\nint('secret ' + str(trials[{metric!r}][0]))"
    sound = f"means = trials.groupby('condition')[{metric!r}].mean()\nmeans"
    model.say(scripted.cell(leaking), scripted.cell(sound))

    answer = found.ask("run-1", "What are the means?", author="Ada")

    (table,) = answer.outputs
    expected = trials.groupby("condition")[metric].mean()
    assert table.columns == ["condition", metric]
    assert {name: float(mean) for name, mean in table.rows} == pytest.approx(expected.to_dict(), rel=1e-4)
    assert (answer.author, answer.code_author, answer.code, answer.error) == ("Ada", "openai:gpt-5", sound, None)
    sent = model.prompt(0) + model.prompt(1)
    assert f'"{metric}": float64' in sent and "It raised ValueError in line 2." in sent
    assert str(trials[metric][0])[:6] not in sent and str(trials["seed"][0]) not in sent
    after = found.status()[0]
    assert after.explorations == [answer] and after.usage.calls == before.usage.calls + 2
    assert (after.results, after.checks, after.established) == (before.results, before.checks, before.established)


def test_a_cell_of_ones_own_needs_no_model_and_keeps_its_figure_and_its_error(found, capsys, tmp_path):
    code = f"print({MARKUP!r})\ndisplay(trials)\ntrials.plot.hist()\ntrials['missing']"
    (tmp_path / "cell.py").write_text(code)
    status, printed = command(found, capsys, "ask", "exp-1", "How?", "--code", str(tmp_path / "cell.py"), "--json")

    value = json.loads(printed)
    assert (status, value["exploratory"], value["error"]) == (1, True, "KeyError in line 4: 'missing'")
    assert [output["kind"] for output in value["outputs"]] == ["text", "table", "png"]
    assert value["outputs"][1]["cut"] == f"These are the first 30 of {len(found.trials(value['run']))} rows."
    notebook = nbformat.read(value["notebook"], 4)
    nbformat.validate(notebook)
    assert notebook.cells[-1].source == code and BRIEF_TYPE not in json.dumps(notebook)
    assert any("image/png" in output.get("data", {}) for output in notebook.cells[-1].outputs)
    (answer,) = Store(found.folder).runs.get(value["run"]).explorations
    assert MARKUP not in answer._repr_html_()
    assert EXPLORATORY in answer._repr_html_() and EXPLORATORY in str(answer)


def test_repairs_end_and_the_last_error_is_kept(found, model, cells_run):
    model.say(*(scripted.cell(f"trials.fail({number})") for number in range(3)))
    answer = found.ask("run-1", "Why?")
    assert (len(cells_run), answer.code, answer.error) == (3, "trials.fail(2)", "ValueError in line 1: it fails")


@pytest.mark.parametrize(
    "code",
    [
        "pd.DataFrame({'gain': [0.4]})",
        "trials.head()\nprint('It gains 40%.')",
        "trials.head()\n'It gains.'",
        "print(len(trials), 'rows show that the method is clearly the better one in all of the trials here')",
        "%time trials",
    ],
)
def test_a_cell_that_gives_the_models_own_say_is_not_run(found, model, cells_run, code):
    model.say(*[scripted.cell(code)] * 3)
    with pytest.raises(BadReply):
        found.ask("run-1", "Does it gain?")
    assert cells_run == [] and found.status()[0].explorations == []


def test_a_question_that_the_rows_cannot_answer_or_the_budget_cannot_pay_stores_nothing(found, model, cells_run):
    model.say({"code": None, "obstacle": "No column has the time."})
    with pytest.raises(Infeasible, match="No column has the time"):
        found.ask("run-1", "Which is faster?")
    assert found.operations() == []
    configure(found, "[limits]\nstudy_usd = 0.0001\n")
    with pytest.raises(LimitReached):
        found.ask("run-1", "Which is better?")
    assert found.status()[0].explorations == [] and len(model.requests) == 1


@pytest.mark.parametrize(
    ("name", "message", "told"),
    [
        ("KeyError", "'Alice'", "It raised KeyError in line 1."),
        ("KeyError", "\"['age', 'Alice'] not in index\"", "It raised KeyError in line 1, about `age`."),
        ("Alice", "Alice", "It raised an error in line 1."),
    ],
)
def test_of_an_error_the_model_is_told_only_the_cells_own_words(name, message, told):
    assert told_problem("trials['age']", CellRun(raised=Raised(name, message, 1))) == told


def test_the_record_keeps_little_however_much_a_cell_shows():
    table = {"columns": ["c" * 500] * 99, "rows": [["x" * 500] * 99] * 99, "shape": [1000, 99]}
    outputs = [
        v4.new_output("stream", text="y" * 50_000),
        v4.new_output("display_data", {"image/png": PNG + "A" * 100_000}),
        v4.new_output("display_data", {"image/png": '"><script>'}),
        *[v4.new_output("display_data", {BRIEF_TYPE: table})] * 50,
    ]
    kept = brief_outputs(outputs)
    assert [output.kind for output in kept] == ["text"] * 3 + ["table"] + ["text"] * 5
    assert all(output.cut for output in kept) and sum(len(output.model_dump_json()) for output in kept) < 40_000
    pictures = brief_outputs([v4.new_output("display_data", {"image/png": PNG})] * 3)
    assert [output.kind for output in pictures] == ["png", "png", "text"]


def test_the_sandbox_gets_the_rows_with_their_types_and_gaps():
    frame = pd.DataFrame({"id": ["007", None], "seed": [2**62, 1], "score": [0.1 + 0.2, float("nan")]})
    frame = frame.assign(count=pd.array([1, None], "Int64"), right=pd.array([None, True], "boolean"), on=[True, False])
    pd.testing.assert_frame_equal(read_frame(frame_text(frame)), frame, check_exact=True)


def test_the_notebook_keeps_a_persons_cells_and_comes_back_if_it_is_deleted(found, cells_run, monkeypatch):
    path = answers_notebook(found, "run-2")
    found.ask("run-2", "First?", code="first = len(trials)")
    notebook = nbformat.read(path, 4)
    notebook.cells.append(v4.new_code_cell("mine = 1"))
    nbformat.write(notebook, path)
    found.ask("run-2", "Second?", code="second = first + mine")

    monkeypatch.chdir(path.parent)
    names = {}
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert names["second"] == len(found.trials("run-2", stage="pilot")) + 1

    path.unlink()
    found.ask("run-2", "Third?", code="third = 3")
    headings = [cell.source.splitlines()[0] for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown"]
    assert headings[1:] == ["## First?", "## Second?", "## Third?"]
    path.write_text("half a notebook")
    found.ask("run-2", "Fourth?", code="fourth = 4")
    assert path.read_text() == "half a notebook" and len(found.status()[1].explorations) == 4


def test_an_answer_that_was_stored_is_not_stored_again_on_resuming(found, cells_run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("ascientist.workflow.findings.explorations.files.write", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            found.ask("run-1", "How many?", code=MEANS)
    assert found.resume().completed
    assert len(found.status()[0].explorations) == len(cells_run) == 1
    assert nbformat.read(answers_notebook(found), 4).cells[-1].source == MEANS


def test_bad_input_is_refused_before_anything_is_run(found, cells_run):
    with Store(found.folder).runs.editing("run-2") as run:
        run.status = "failed"
    for message, refused in {
        "question is empty": lambda: found.ask("run-1", " ", code=MEANS),
        "cell is empty": lambda: found.ask("run-1", "Why?", code=""),
        "not a file": lambda: found.ask("run-1", "Why?", code="my cell.py"),
        "no finding until": lambda: found.ask("run-2", "Why?", code=MEANS),
        "[Nn]o model": lambda: found.ask("run-1", "Why?"),
        "comment is empty": lambda: found.comment_on_finding("run-1", "\n"),
        "no run": lambda: found.comment_on_finding("run-9", "Why?"),
    }.items():
        with pytest.raises(InputError, match=message):
            refused()
    assert cells_run == [] and found.operations() == []


def test_a_comment_reaches_the_model_that_proposes_follow_ups(found, model, capsys):
    _, printed = command(found, capsys, "comment", "run-1", "Try heavier tails.", "--author", "Ada", "--json")
    assert [comment["text"] for comment in json.loads(printed)["comments"]] == ["Try heavier tails."]
    model.say(scripted.ideas("tails"))
    found.follow_up("run-1", 1)
    assert "Ada: Try heavier tails." in model.prompt()


def test_the_workbench_takes_comments_and_questions(found, monkeypatch):
    with Store(found.folder).runs.editing("run-1") as run:
        run.explorations.append(Exploration(question="Why?", author="Bo", stage="full", code_author="m", code=MEANS))
    board = ui.FindingsBoard(found, author="Ada", current="run-1")
    submitted = []
    monkeypatch.setattr(board, "_submit", lambda *call, **options: submitted.append((call, options)))
    try:
        ask(board, "comment", id="run-1", text="Odd.")
        finding = board._page["finding"]
        assert [(each["author"], each["text"]) for each in finding["comments"]] == [("Ada", "Odd.")]
        assert "by Bo, and m wrote the cell" in finding["explorations"]["answers"][0]["origin"]
        assert "needs a model" in ask(board, "ask_question", id="run-1", question="How?")["error"]
        ask(board, "ask_question", id="run-1", question="How?", code=MEANS)
        assert submitted == [(("ask", "run-1", "How?"), {"code": MEANS, "author": "Ada"})]
    finally:
        board.close()
