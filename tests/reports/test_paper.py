import base64
import io
import json
import re
import shutil
import subprocess

import nbformat
import pandas as pd
import plotly.express as px
import pypdfium2
import pytest
from nbformat import v4
from PIL import Image

from ascientist.errors import InputError
from ascientist.reports.paper import checks
from ascientist.reports.paper.material import Material
from ascientist.reports.paper.notebooks import ordinary_source
from ascientist.reports.typeset import formulas, nodes, save
from ascientist.reports.typeset.nodes import Document, Node
from ascientist.workflow.findings.manuscripts import _run_source

GOOD = (
    "Boosts add to draws [@paper-1]. The **boosted** draw outperforms the plain one by {{run-1.claim1.estimate}} "
    "(95% interval {{run-1.claim1.interval}}), as {{run-1.means}} and {{run-1.figure1}} show.\n\n"
    "$$\\hat{z} = z^2 + {{run-1.param.size}}$$"
)
PLANTED = "The gain is 97.3%, as Smith et al. (2021) found. The boosted draw has significantly more luck."
HOSTILE = r"""<script>alert(1)</script> \input{/x} #read("/x") $ ^^ _ % & ~ // [a](b) ]; *c* = + 汉 ≥ λ " @d"""
OUTLINE = {"title": "A boost", "sections": [{"heading": "Results", "content": "The gain."}], "captions": []}
UNCHANGED = {"checklist": [{"item": 1, "finding": "It does.", "held": True}], "sections": []}


def pdf_text(path):
    return " ".join(" ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)).split())


def compile_latex(path):
    if not shutil.which("pdflatex"):
        pytest.skip("TeX is not installed")
    steps = [["pdflatex", "-halt-on-error", "-interaction=nonstopmode"]]
    for command in steps + ([["bibtex"], *steps] if path.with_name("references.bib").exists() else []):
        done = subprocess.run([*command, path.stem], cwd=path.parent, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-1500:]


@pytest.fixture
def material(finished):
    source = _run_source(finished._workspace().store, finished.status()[0], finished.folder)
    return Material([source], {"paper-1": finished.paper("paper-1")}, "On CIFAR-10.")


def test_a_wrong_number_an_invented_citation_and_an_overclaim_are_sent_back(finished, model):
    model.say(OUTLINE, {"text": PLANTED}, {"text": GOOD}, {"text": "We add a boost."}, UNCHANGED)
    page = finished.write_paper("exp-1").read_text()
    for named in ('"97.3%" is a typed', '"Smith et al. (2021)" is no retrieved', '"significantly" goes too far'):
        assert named in model.prompt(2)
    assert "97.3%" not in page and "Smith" not in page and "<mark" not in page
    estimate = f"{finished.status()[0].claims[0].estimate:.3g}"
    cell = re.search(rf'<a class="value" href="#([\w-]+)"[^>]*>{estimate}</a>', page)[1]
    assert estimate in re.search(rf'id="{cell}">.*?</section>', page, re.DOTALL)[0]
    assert "Written by a language model, openai:gpt-5" in page and "executed 2 times" in page
    assert "boosted beats plain on luck" in page  # the claim that the model left out


def test_what_is_never_mended_is_marked_in_every_format_and_the_text_is_written_once(finished, model):
    model.say(OUTLINE, *[{"text": f"{GOOD}\n\n{PLANTED}"}] * 3, {"text": "We add a boost."}, UNCHANGED)
    for format in ("html", "md", "tex", "pdf"):
        path = finished.write_paper("run-1", format=format)
        text = pdf_text(path) if format == "pdf" else re.sub(r"<[^>]+>|\\textbf|[\\{}*]", "", path.read_text())
        for marked in ("97.3% [unbound number]", "(2021) [unverified citation]", "significantly [not borne out"):
            assert marked in text.replace("\ufffe", "")
    assert len(model.requests) == 6
    assert "Boosts \\& 50\\%" in path.with_name("references.bib").read_text()
    compile_latex(path.with_suffix(".tex"))


def test_a_number_typed_into_the_kept_text_is_marked_and_edited_rows_change_nothing(finished, model):
    model.say(OUTLINE, {"text": GOOD}, {"text": "We add a boost."}, UNCHANGED)
    kept = finished.write_paper("run-1").with_name("manuscript.json")
    kept.write_text(kept.read_text().replace("{{run-1.claim1.estimate}}", "4.5"))
    written = finished.write_paper("run-1", format="md").read_text()
    assert "4.5 **\\[unbound number" in written
    trials = finished.folder / "runs/run-1/pilot-trials.csv"
    trials.write_text(trials.read_text().replace("0.", "1.", 1))
    assert finished.write_paper("run-1", format="md").read_text() == written


def test_writing_goes_on_where_it_stopped(finished, model):
    model.say(OUTLINE, {"text": GOOD}, KeyboardInterrupt(), {"text": "We add a boost."}, UNCHANGED)
    with pytest.raises(KeyboardInterrupt):
        finished.write_paper("run-1")
    assert "Boosts add to draws" in finished.write_paper("run-1").read_text() and not model.replies


def test_with_no_model_or_a_useless_one_the_paper_is_assembled_and_says_so(finished, request):
    text = pdf_text(finished.write_paper("run-1", format="pdf"))
    assert "No model wrote this" in text and "is supported (pilot only)" in text and "inconclusive" in text
    request.getfixturevalue("model").say("no", "no", "no")
    assert "gave no usable text" in finished.write_paper("run-1").read_text()


def test_a_report_is_set_as_pdf_and_latex(finished):
    text = pdf_text(finished.report("run-1", format="pdf"))
    assert f"{finished.status()[0].claims[0].estimate:.3g}" in text and "def boost(trial)" in text
    assert "mean of 10 trials" in text  # the figure's legend
    compile_latex(finished.report("run-1", format="tex"))


def test_each_kind_of_problem_is_found_and_honest_sentences_pass(material):
    expected = {
        "number": [
            "It gains 0.5.",
            "It gains `0.5`.",
            "It gains $0.5$ or so.",
            "It gains $g = 7$.",
            "It gains ninety-five percent.",
            "It is twice as good.",
            "It gains \uff15.",
            "It gains acc-97.",
            "It gains {{run-1.claim9.estimate}}.",
            "It gains {{run-1.trials}}%.",
            "It gains 1{{run-1.claim1.estimate}}.",
        ],
        "citation": ["See [@paper-9].", "See [12].", r"See \cite{x}.", "See (Lee, 2020).", "See https://example.org."],
        "wording": [
            "Our method outperforms everything.",
            "This confirms that boosted is ahead of plain.",
            "We prove the gain.",
            "The plain draw outperforms the boosted one.",
            "The boosted draw did not beat the plain one in score.",
            "Although it is not large, the lead of {{run-1.claim2.estimate}} is significant.",
        ],
        "formula": [r"Let $\input{x}$ be.", r"Let $\frac{a}{b$ be.", r"Let $\text{\input x}$ be."],
        None: [
            "We ask whether our method outperforms everything.",
            "The boosted draw significantly outperforms the plain one in score, on CIFAR-10 and in F1.",
            "The lead of {{run-1.claim2.estimate}} is not significant.",
            "Boosts beat the state of the art [@paper-1].",
            r"We use two conditions and $\lfloor L/2 \rfloor \tanh(z_1)$, for {{run-1.claim1.least|%}} of draws.",
        ],
    }
    for kind, sentences in expected.items():
        for sentence in sentences:
            assert {problem.kind for problem in checks.problems(sentence, material)} == {kind} - {None}, sentence


def test_a_blocked_claim_may_not_be_asserted(material):
    material.claims["run-1.claim1"].blocked = True
    assert checks.problems("The boosted draw beats the plain one in score.", material)[0].kind == "wording"


def test_text_stays_text_and_every_allowed_formula_is_set(tmp_path):
    special = {"left", "right", "begin", "end", "limits", "middle", "big", "Big", "bigg", "Bigg"}
    plain = [name for name in sorted(formulas.COMMANDS - special) if not re.fullmatch(r"[bB]igg?[lr]", name)]
    samples = [rf"\{name}{{a}}{{b}}" for name in plain]
    samples += [r"\left(\sum_{i=1}^n x_i', \{a; b\}\right]", r"f=\begin{cases}a&\text{if \#}\\b\end{cases}", "{}^a"]
    assert not any(map(formulas.fault, samples))
    said = nodes.text(HOSTILE)
    blocks = [Node("heading", said, level=1), nodes.bullets([said]), Node("table", said, rows=[said, said])]
    blocks += [nodes.paragraph(Node("code", text=HOSTILE), *(Node("math", text=sample) for sample in samples))]
    blocks += [nodes.paragraph(Node("display", text=sample)) for sample in samples[-3:]]
    document = Document(said, blocks, HOSTILE)
    assert "#read(“/x”)" in pdf_text(save(document, "pdf", tmp_path / "a"))
    assert "<script" not in save(document, "html", tmp_path / "a").read_text()
    document.blocks.append(Node("listing", text="\\end{verbatim}\\undefined"))
    with pytest.warns(UserWarning, match="lualatex|no font"):
        compile_latex(save(document, "tex", tmp_path / "a"))


@pytest.fixture
def notebook(tmp_path):
    frame = pd.DataFrame({"model": ["ridge", "lasso"], "rmse": [54.125, 57.5]})
    Image.new("RGB", (40, 30)).save(picture := io.BytesIO(), "png")
    shown = [
        {"text/html": frame.to_html(), "text/plain": str(frame)},
        {"image/png": base64.b64encode(picture.getvalue()).decode()},
        {"application/vnd.plotly.v1+json": json.loads(px.bar(frame, "model", "rmse", color="model").to_json())},
        {"application/vnd.plotly.v1+json": {"data": [{"type": "sankey"}]}},
    ]
    cells = [
        v4.new_markdown_cell("# Diabetes\n\nWhich model is best?"),
        v4.new_code_cell("alpha = 0.5", execution_count=2, outputs=[v4.new_output("stream", text="R2: 0.4512, 93.5%")]),
        v4.new_code_cell("frame", execution_count=1, outputs=[v4.new_output("display_data", data) for data in shown]),
    ]
    nbformat.write(v4.new_notebook(cells=cells), tmp_path / "my analysis.ipynb")
    return tmp_path / "my analysis.ipynb"


def test_an_ordinary_notebook_gives_values_tables_and_figures(notebook):
    source = ordinary_source("nb-1", notebook, "")
    assert {name: value.shown for name, value in source.values.items()} == {
        "nb-1.cell2.1": "0.4512",
        "nb-1.cell2.2": "93.5%",
        "nb-1.typed.0.5": "0.5",
        "nb-1.cell3.table1.r1c2": "54.125",
        "nb-1.cell3.table1.r2c2": "57.500",
    }
    assert list(source.exhibits) == ["nb-1.cell3.table1", "nb-1.cell3.figure2", "nb-1.cell3.figure3"]
    assert "top to bottom" in source.disclosures[1] and "could not be drawn" in source.disclosures[2]


def test_a_paper_draws_on_a_run_and_an_ordinary_notebook(finished, notebook, model):
    outline = OUTLINE | {"captions": [{"name": "nb-1.cell3.figure3", "caption": "The error of each model."}]}
    text = "Ridge beats lasso, at {{nb-1.cell3.table1.r1c2}} ({{nb-1.cell3.figure3}}, {{nb-1.cell3.figure2}})."
    model.say(outline, {"text": text}, {"text": GOOD}, UNCHANGED)
    text = pdf_text(finished.write_paper("run-1", notebook, format="pdf"))
    assert "at 54.125 (Figure 2, Figure 3)" in text and "Notebook 1. The error of each model." in text
    assert "Figure 2, Figure 3 The whole of each 3 from the top" in text


@pytest.mark.parametrize(
    "content", ["", "[]", "{}", '{"nbformat": 4, "cells": [1]}', nbformat.writes(v4.new_notebook())]
)
def test_a_notebook_that_is_broken_or_was_never_run_is_refused(study, tmp_path, content):
    (tmp_path / "a.ipynb").write_text(content)
    with pytest.raises(InputError, match="save it"):
        study.write_paper(tmp_path / "a.ipynb")
