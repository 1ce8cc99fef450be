"""What a colleague finds in a paper: words, named tests, authors, typeset Markdown, and tables that fit."""

import html
import re
import shutil
import subprocess

import nbformat
import pypdfium2
import pytest
from nbformat import v4

from ascientist.errors import InputError
from ascientist.records.runs.finding import ClaimResult
from ascientist.reports.paper import checks, statistical_tests
from ascientist.reports.paper.material import Material, Source
from ascientist.reports.paper.names import Names
from ascientist.reports.typeset import fitting, nodes, save
from ascientist.reports.typeset.nodes import Document, Node
from tests.reports.test_paper import GOOD, OUTLINE, UNCHANGED, compile_latex, pdf_text
from tests.samples import CODE, PLAN, add_experiment, make_plan

NOTES = r"""# Moss on *north* walls

We fit a *ridge* model with `alpha` over $k$ folds, for $5 or $10. See [the guide](https://example.org/a_b?c=1&d=%20#e).

## Steps

3. first **step**
4. second step

$$\hat\beta = X^T y$$

| Wall | Moss |
| --- | --- |
| north | much |
"""


def renamed(text):
    for old, new in {"score": "mean_accuracy", "plain": "plain_draw", "boosted": "top_5"}.items():
        text = text.replace(old, new)
    return text


def test_the_body_has_words_and_the_appendix_has_the_run_its_cells_and_its_names(study, model):
    (run,) = study.run(add_experiment(study, [renamed(cell) for cell in CODE], renamed(PLAN))).runs
    text = "In run-1, top 5 gains {{run-1.claim1.estimate}} over `plain_draw`: {{run-1.means}}, {{run-1.figure1}}."
    model.say(OUTLINE, {"text": text}, {"text": "We study mean_accuracy."}, UNCHANGED)
    body, appendix = pdf_text(study.write_paper(run.id, format="pdf")).split("Appendix A")
    assert not re.search(r"\w_\w|run-1|cell \d|\{\{|unbound", body)
    assert "over plain draw" in body and "Mean accuracy ↑" in body and "We study mean accuracy" in body
    assert "10 trials, with the interval and p-value from the paired t-test" in body and "is one draw" in body
    figure = (study.write_paper(run.id, format="md").parent / "run-1-figure1.svg").read_text()
    assert "Mean accuracy (higher" in figure and "mean_accuracy" not in figure
    assert "runs/run-1/pilot.ipynb" in appendix and "mean accuracy mean_accuracy" in appendix
    estimate = f"{run.claims[0].estimate:.3g}"
    count, place = re.search(rf"{estimate} Gain of claim 1 (?:\[(\d+)\]|(\d+) from the top)", appendix).groups()
    cells = nbformat.read(study.folder / "runs/run-1/pilot.ipynb", 4).cells
    cell = cells[int(place) - 1] if place else next(each for each in cells if each.get("execution_count") == int(count))
    assert estimate in str(cell)


def test_only_whole_declared_names_are_put_into_words():
    names = Names(["a_b", "a_b_c", "x_y", "x__y", "mae", "val/top_k"], {"run-1": "Experiment 1"})
    said = names.in_text("a_b, a_b_c, a_b_d, a_b.csv, x_y, mae, val/top_k, run-1 and run-12.")
    assert said == "a b, a b c, a_b_d, a_b.csv, x_y, MAE, val/top k, Experiment 1 and run-12."
    assert names.in_drawing('<text id="a_b">a_b</text><text>a_lo…ng_b</text>') == (
        '<text id="a_b">a b</text><text>a lo…ng b</text>'
    )


def test_a_name_in_words_lets_no_other_number_through():
    material = Material([Source("run-1", "", "", "", [], declared=["top_5", "5_"], audited=True)], {})
    assert not checks.problems("Top 5 is tried in Experiment 1.", material)
    for sentence in ("It gains 5.", "It is top 5.5 now.", "It is in the top 5% now.", "See Experiment 2."):
        assert [problem.kind for problem in checks.problems(sentence, material)] == ["number"], sentence


def test_the_tests_are_named_with_their_samples_and_corrections():
    plan = make_plan()
    found = {"estimate": 1, "ci": (0.5, 2), "p": 0.01, "verdict": "support", "trials": 90, "unit": "item"}
    claim = ClaimResult(**plan.claims[0].model_dump(), **found, method="a test", clusters=9, look=3)
    other = claim.model_copy(update={"ci": (None, None), "method": "no test, as nothing varies"})
    said = " ".join(statistical_tests.tests_of(plan, [claim, other, claim]))
    assert "Claims 1 and 3 rest on 90 items in 9 clusters, with the interval and p-value from a test." in said
    assert "Claim 2 rests on 90 items in 9 clusters, which give no bounded interval (no test" in said
    assert "for the 3 claims by Holm's method" in said and "Bonferroni's correction for 6 tries" in said
    alone = " ".join(statistical_tests.tests_of(plan, [claim.model_copy(update={"look": 1})]))
    assert "Holm" not in alone and "Bonferroni" not in alone


def test_authors_stay_text_and_are_kept_with_no_new_call(finished, model):
    authors = [r"Ada #x $y$ \z <b>", "Анна Петрова"]
    model.say(OUTLINE, {"text": GOOD}, {"text": "We add a boost."}, UNCHANGED)
    finished.write_paper("run-1", authors="Someone Else")
    page = finished.write_paper("run-1", authors=authors).read_text()
    assert "<b>" not in page and " and ".join(authors) in html.unescape(page) and "Someone" not in page
    text = pdf_text(finished.write_paper("run-1", format="pdf"))
    assert " and ".join(authors) in text and "A language model, openai:gpt-5, wrote this text" in text
    latex = finished.write_paper("run-1", format="tex").read_text()
    assert r"Ada \#x \$y\$ {\textbackslash}z <b> and Анна Петрова" in latex
    assert "Ada" not in finished.write_paper("run-1", authors=[]).read_text() and len(model.requests) == 4


@pytest.mark.parametrize(("authors", "why"), [([7], "name in text"), (["a" * 201], "limit"), (["a"] * 101, "limit")])
def test_authors_that_are_no_names_are_refused(finished, authors, why):
    with pytest.raises(InputError, match=why):
        finished.write_paper("run-1", authors=authors)


def test_a_notebooks_markdown_is_typeset(study, tmp_path):
    printed = v4.new_output("stream", text="mean_accuracy: 0.91, loss 0.2")
    cells = [v4.new_markdown_cell(NOTES), v4.new_code_cell("fit()", execution_count=1, outputs=[printed])]
    nbformat.write(v4.new_notebook(cells=cells), tmp_path / "a.ipynb")
    body = pdf_text(study.write_paper(tmp_path / "a.ipynb", format="pdf")).partition("Appendix A")[0]
    assert not re.search(r"[*`|\\]|## |\$k|\]\(", body) and body.count("mean accuracy: 0.91, loss 0.2") == 1
    for words in ("Moss on north walls", "for $5 or $10.", "3. first step 4. second step", "Wall Moss north much"):
        assert words in body
    compile_latex(study.write_paper(tmp_path / "a.ipynb", format="tex"))


def wide_table():
    head = ["Model", *(f"expected calibration error {at}" for at in range(14)), "W" * 60]
    rows = [
        [f"LongName{'WithoutAnySpace' * 5}{row}", *(f"{row}.{at:02} ± 0.011" for at in range(15))] for row in range(3)
    ]
    return nodes.table(head, [*rows, ["many words " * 30, *["1"] * 14, Node("code", text="a_b/" * 30)]])


def test_further_tables_have_every_column_once_and_the_rows_names():
    table = wide_table()
    first, *further = panels = fitting.panels(table)
    assert further and all(fitting.panels(panel) == [panel] for panel in panels)
    for at, row in enumerate(table.rows[1:], 1):
        assert [first.rows[at][0], *(cell for panel in panels for cell in panel.rows[at][1:])] == row
        assert all(panel.rows[at][0] == row[0] for panel in further)


@pytest.mark.parametrize("format", ["pdf", "tex"])
def test_a_wide_table_stays_inside_the_margins_and_no_cell_runs_into_another(tmp_path, format):
    save(Document(nodes.text("A table"), [wide_table()]), format, tmp_path / "a")
    if format == "tex":
        if not shutil.which("pdflatex"):
            pytest.skip("TeX is not installed")
        subprocess.run(["pdflatex", "-interaction=nonstopmode", "a"], cwd=tmp_path, capture_output=True, check=True)
        assert "Overfull \\hbox" not in (tmp_path / "a.log").read_text(errors="replace")
    for page in pypdfium2.PdfDocument(tmp_path / "a.pdf"):
        letters = page.get_textpage()
        shown = [at for at in range(letters.count_chars()) if letters.get_text_range(at, 1).isalnum()]
        boxes = [letters.get_charbox(at) for at in shown]
        assert min(box[0] for box in boxes) > 92 and max(box[2] for box in boxes) < 612 - 92
        spots = [(round((left + right) / 3), round(bottom / 3)) for left, bottom, right, _ in boxes]
        assert len(set(spots)) == len(spots)
    text = pdf_text(tmp_path / "a.pdf")
    assert all(f"{row}.{at:02} ± 0.011" in text for row in range(3) for at in range(15))
