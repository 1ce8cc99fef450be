"""The generated notebook, as its reader sees it."""

import base64
import re
import shutil
import subprocess
import sys

import nbformat
import papermill
import pytest
from markdown_it import MarkdownIt
from nbclient import NotebookClient

from ascientist import Study
from ascientist.experiments.notebooks.cell_prose import cell_lines
from ascientist.experiments.notebooks.rendering import render
from ascientist.experiments.notebooks.safe_markdown import safe_markdown
from ascientist.records.runs.answer import answer_in_parts
from ascientist.records.runs.cell_numbers import by_position, shown_number
from ascientist.records.runs.draw import Draw
from ascientist.records.runs.versions import Cell
from ascientist.workflow.findings.evidence import edited_copies, restate_copy
from tests import scripted
from tests.bundles.editing import members
from tests.experiments.stories import SIMULATION, SIMULATION_CODE, add_design
from tests.samples import CODE, PLAN, add_experiment, configure, make_plan

MADE_UP = CODE[2].replace("trial.rng.normal() + boost(trial)", "0.9")
WITH_PROSE = [Cell(source=source, kind=kind) for source, kind in [("A", "markdown"), ("a", "code")] * 2]
SAME = "That is the same interval."


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCIENTIST_SANDBOX", "local")
        study = Study(tmp_path_factory.mktemp("story") / "study").init()
        (run,) = study.run(add_experiment(study, SIMULATION_CODE, SIMULATION)).runs
        assert run.status == "completed", run.reason
        return study, run


def notebook_of(study, run):
    return nbformat.read(study.folder / run.notebook, 4)


def by_id(notebook):
    return {cell.id: cell for cell in notebook.cells}


def printed(notebook, id):
    return "".join(output.text for output in by_id(notebook)[id].outputs)


def nbval(folder, *names):
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-p", "no:cacheprovider", *names]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_it_opens_with_the_answer_and_every_code_cell_has_a_line_with_its_number(simulated):
    _, run = simulated
    cells = notebook_of(*simulated).cells
    assert [cell.id for cell in (*cells[:3], cells[-1])] == ["plan", "answer", "method", "checks"]
    assert f"**{answer_in_parts(run.plan, run.finding, 'pilot').lead}**" in cells[1].source
    code = [(cells[place - 1], cell) for place, cell in enumerate(cells) if cell.cell_type == "code"]
    assert [cell.execution_count for _, cell in code] == list(range(1, len(code) + 1))
    assert all(f"**Cell {cell.execution_count}.** " in above.source for above, cell in code)
    assert by_id(notebook_of(*simulated))["experiment-4"].source == "**Cell 6.** The three doses."
    assert sum("stage = " in cell.source for _, cell in code) == 1
    page = MarkdownIt().render("\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown"))
    assert "<img" not in page and "<b>" not in page and "<strong>d</strong>" in page and r"$y = d \cdot s" in page


def test_each_claim_has_the_verdicts_interval_which_the_plain_formula_gives_unless_it_says_otherwise(simulated):
    _, run = simulated
    notebook = notebook_of(*simulated)
    shown = [printed(notebook, f"interval-{number}") for number in range(1, 12)]
    assert all(claim.figures() in text for claim, text in zip(run.claims, shown, strict=True))
    assert [SAME in text for text in shown] == [True] * 8 + [False] * 3
    assert all("another interval" in text for text in shown[8:10])
    assert "No plain formula gives it" in by_id(notebook)["about-interval-11"].source
    pictures = [by_id(notebook)[f"figure-{number}"].outputs[0].data["image/png"] for number in range(1, 12)]
    assert all(base64.b64decode(picture).startswith(b"\x89PNG") for picture in pictures)


def test_nbval_passes_whatever_the_code_prints_and_fails_on_another_result(simulated, tmp_path):
    notebook = notebook_of(*simulated)
    nbformat.write(notebook, tmp_path / "pilot.ipynb")
    timed = by_id(notebook)["experiment-2"]
    timed.source = timed.source.replace("dose * ", "1.01 * dose * ")
    del notebook.cells[notebook.cells.index(by_id(notebook)["analysis"]) + 1 :]
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    said = nbval(tmp_path, "pilot.ipynb", "changed.ipynb").stdout
    assert re.findall(r"FAILED.* (\w+)\.ipynb", said) == ["changed"] and " 1 failed" in said, said


@pytest.mark.slow
def test_editing_the_parameters_and_papermill_both_change_the_interval(simulated, tmp_path):
    notebook = notebook_of(*simulated)
    stored = printed(notebook, "interval-1")
    parameters = by_id(notebook)["parameters"]
    parameters.source = parameters.source.replace("params = {}", "params = {'noise': 0.001}")
    NotebookClient(notebook).execute()
    assert "Gain 3, 95% interval 3 to 3," in printed(notebook, "interval-1") != stored
    study, run = simulated
    given = {"stage": "full", "seed": 5, "trials": 9}
    again = papermill.execute_notebook(study.folder / run.notebook, tmp_path / "out.ipynb", given, progress_bar=False)
    assert ", 9 trials." in printed(again, "interval-1")


@pytest.mark.slow
@pytest.mark.parametrize("design", ["prediction", "data sets", "forecast", "items", "observations", "correlation"])
def test_a_bundles_notebook_of_each_design_gives_the_hosts_numbers_in_an_ordinary_kernel(study, design, tmp_path):
    configure(study, "seed = 1")
    experiment = add_design(study, design)
    for _ in range(2 if design == "prediction" else 1):  # the second look is corrected for
        (run,) = study.run(experiment, stage="full").runs
    stored = notebook_of(study, run)
    for number, claim in enumerate(run.claims, 1):
        text = printed(stored, f"interval-{number}")
        assert claim.figures() in text and (SAME in text) == (design in ("observations", "correlation"))
    bundle = study.export(run.id, tmp_path / "b.zip")
    assert study.verify(bundle).differences == []
    shutil.unpack_archive(bundle, folder := tmp_path / "unpacked")
    checked = nbval(folder, "full.ipynb")
    assert checked.returncode == 0, checked.stdout
    pilot = papermill.execute_notebook(folder / "full.ipynb", None, {"stage": "pilot"}, cwd=folder, progress_bar=False)
    assert printed(pilot, "interval-1") != printed(stored, "interval-1")


def test_the_answer_follows_a_fall_and_a_veto_in_the_folder_and_in_a_bundle(study, model, tmp_path):
    model.say(scripted.objections(scripted.rival()))
    (run,) = study.run(add_experiment(study), stage="full").runs
    (run,) = study.challenge(run.id).runs
    cells = by_id(notebook_of(study, run))
    assert "**Not once it was challenged.**" in cells["answer"].source and "fell" in cells["verdict"].source
    assert "**challenged**, failed" in cells["checks"].source
    rivals = nbformat.read(study.folder / run.rivals[0].meeting.notebook, 4)
    assert run.rivals[0].meeting.retests[0].result.figures() in printed(rivals, "interval-1")
    store, run = study._workspace().store, study.veto(run.id, "It is a toy.")
    exported = members(study.export(run.id, tmp_path / "b.zip"))["full.ipynb"].decode()
    assert "a researcher vetoed" in by_id(nbformat.reads(exported, 4))["answer"].source
    assert edited_copies(store, run) == []
    path = study.folder / run.notebook
    path.write_text(path.read_text().replace("## Conditions", "## My notes"))
    restate_copy(store, run)
    assert all(words in path.read_text() for words in ("## My notes", "a researcher vetoed"))
    assert edited_copies(store, run) == ["full.ipynb"]


def test_a_flag_cites_the_number_beside_its_cell_and_the_builder_is_told_the_one_that_it_patches_by(study, model):
    model.say(scripted.code([CODE[0], "# %% [markdown]\n# The boost.", CODE[1], MADE_UP]), scripted.accept())
    (run,) = study.run(add_experiment(study, (), PLAN)).runs
    shown = {cell.execution_count: cell.source for cell in notebook_of(study, run).cells if cell.cell_type == "code"}
    flag = next(flag for flag in run.flags if flag.check == "made_up")
    assert shown[flag.cell] == MADE_UP and "cell 5" in flag.message
    assert "cell 4" in model.prompt(1) and "cell 5" not in model.prompt(1)


def test_markdown_has_the_number_of_its_code_and_earlier_results_keep_positions():
    assert [shown_number(WITH_PROSE, position) for position in (1, 2, 3, 4)] == [3, 3, 4, 4]
    assert shown_number([*WITH_PROSE, WITH_PROSE[0]], 5) == 4
    assert shown_number(WITH_PROSE, 2, rules=4) == 2
    assert by_position("In cell 3: see cell 4, line 3.", WITH_PROSE) == "In cell 2: see cell 4, line 3."


@pytest.mark.parametrize(
    ("prose", "wanted"),
    [
        ("## Data\nWe draw.", ["## Data\n\n**Cell 3.** We draw."]),
        ("## Data", ["## Data", "**Cell 3.** Sets `x`."]),
        ("- one\n- two", ["- one\n- two", "**Cell 3.** Sets `x`."]),
    ],
)
def test_an_authors_paragraph_gets_the_number_and_a_heading_or_list_is_left_whole(prose, wanted):
    cells = render(make_plan(), [Cell(source=prose, kind="markdown"), Cell(source="x = 1")], "pilot", Draw(1)).cells
    ids = [cell.id for cell in cells]
    assert [cell.source for cell in cells[ids.index("experiment-1") : ids.index("experiment-2")]] == wanted


def test_a_cells_line_says_what_it_defines_in_the_plans_words():
    sources = [
        "%%time\nimport numpy as np\nA, _b = 1, 2\ndef draw(trial):\n    'Draws one number.'",
        "@lab.condition\ndef plain(trial):\n    return draw(trial)",
        CODE[1],
        "%%bash\nfor each in a b; do echo $each; done",
    ]
    assert cell_lines(make_plan(), sources) == [
        "Imports `numpy`, sets `A`, and defines `draw` for the condition `plain` (“Draws one number”).",
        "Defines the condition `plain`: a draw.",
        "Defines the mechanism `boost`: adds to the draw.",
        "Runs once, before the trials.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "![a](http://127.0.0.1:9/a.png)",
        "![a][b]\n\n[b]: http://127.0.0.1:9/a.png",
        "$<img src=x>$ and \\`<img src=x>`",
        "```\n\n~~~\n```\n<iframe src=x>\n```",
        "[a](javascript:alert(1)) [b](java&#115;cript&colon;x) [c]\n\n[c]: javascript:alert(1)",
    ],
)
def test_an_authors_html_and_images_stay_text(text):
    trusting = MarkdownIt()
    trusting.validateLink = lambda url: True
    assert not re.search(r'<(script|img|iframe)|href="java', trusting.render(safe_markdown(text)))


def test_an_authors_formatting_and_formulas_are_kept():
    kept = "**Bold**, `a < b`, $x_1 < 2$, [a link](https://example.org) and\n\n$$\\frac{a}{b}$$\n\n> a quotation"
    assert safe_markdown(kept) == kept


@pytest.mark.parametrize("text", ["[x](\njavascript:alert(1))", "- [a]: javascript:alert(1)\n\n[a]"])
def test_a_link_over_two_lines_or_in_a_list_runs_no_script(text):
    from nbconvert.filters import markdown2html

    assert 'href="java' in markdown2html(text) and 'href="java' not in markdown2html(safe_markdown(text))
    assert safe_markdown(r"\( x^2 \) costs $5 or $6, if a <b") == r"$x^2$ costs \$5 or \$6, if a &lt;b"
