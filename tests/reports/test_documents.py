"""What the reports keep in every format: their links, their verdict, and other people's text as text."""

import io
import re
from base64 import b64encode

import numpy as np
import pypdfium2
import pytest
from markdown_it import MarkdownIt
from PIL import Image

from ascientist.evidence.meta import synthesise
from ascientist.records.ideas.idea import Comment
from ascientist.records.runs.checks import CHECK_NAMES, FindingCheck
from ascientist.records.runs.exploration import Exploration, Output
from ascientist.records.runs.finding import Flag
from ascientist.records.runs.stage_result import CURRENT_RULES
from ascientist.records.runs.versions import Cell
from ascientist.records.work.call import Usage
from ascientist.records.work.campaign import Digest, DigestLine, Terms
from ascientist.reports.formats import as_html, as_markdown, digest_report, meta_report
from ascientist.reports.run_report import run_document
from ascientist.reports.typeset import save
from ascientist.workflow.findings.run_reports import report_of

HOSTILE = r"<script>x</script> ![a](b) | **c** #read(d) \input{e} ]"


@pytest.fixture
def report(finished):
    return report_of(finished._workspace().store, finished.status()[0])


def pages(files):
    """The HTML page, and the Markdown as a viewer shows it."""
    by_suffix = {name.rpartition(".")[2]: text for name, text in files.items()}
    return {"html": by_suffix["html"], "md": MarkdownIt().enable("table").render(by_suffix["md"])}


def links(page):
    return re.findall(r'href="([^"]*)"', page)


def test_a_reports_links_lead_to_the_runs_files_or_to_a_place_in_the_page(finished, report):
    report.evidence.finding.flags = [Flag(check="leak", severity="warn", message="It leaks.", cell=4)]
    for page in pages(as_html(report) | as_markdown(report)).values():
        files = [link for link in links(page) if link[0] != "#"]
        assert {"pilot.ipynb", "pilot-trials.csv", "attempts/01-mini_pilot.ipynb"} <= set(files)
        assert all((finished.folder / "runs/run-1" / link).is_file() for link in files)
        assert all(f'id="{link[1:]}"' in page for link in links(page) if link[0] == "#")


def test_a_report_begins_with_the_question_and_answer_and_ends_with_the_details(report):
    report.run.plan.method = "We add **one** to $x_i$."
    rows = report.evidence.results.trials
    page = as_html(report)["report.html"]
    means = re.search(r"on score: (\S+) against (\S+)\.", page).groups()
    assert list(map(float, means)) == pytest.approx(
        [np.mean(rows.column(c, "score")) for c in ("boosted", "plain")], abs=0.005
    )
    wanted = ["Does boosted beat plain on score", "In the pilot, only in part.", " against ".join(means), "<svg"]
    wanted += [">Checks</h2>", ">Method</h2>", "<strong>one</strong> to <math", "paired t-test", ">Code</h2>"]
    assert [page.index(words) for words in wanted] == sorted(page.index(words) for words in wanted)
    assert page.count("<svg") == 2


@pytest.mark.parametrize(("rules", "number"), [(CURRENT_RULES, 4), (4, 3)])
def test_a_flag_leads_to_the_cell_that_it_cites_under_the_rules_that_raised_it(report, rules, number):
    run = report.run
    run.versions[-1].cells.insert(1, Cell(source="The *boost*:", kind="markdown"))
    run.results[-1] = run.result.model_copy(update={"rules": rules})
    report.evidence.finding.flags = [Flag(check="leak", severity="block", message="It leaks.", cell=number)]
    page = as_html(report)["report.html"]
    assert f'href="#cell-{number}"' in page and "<em>boost</em>" in page
    assert "def boost(" in page.partition(f'id="cell-{number}"')[2].partition("</section>")[0]


def test_comments_and_explorations_are_set_apart_and_verify(finished, tmp_path):
    picture = io.BytesIO()
    Image.new("RGB", (30, 20)).save(picture, "png")
    outputs = [
        Output(kind="table", columns=["seed", HOSTILE], rows=[["4711"]], cut="It had more rows."),
        Output(kind="png", png=b64encode(picture.getvalue()).decode()),
        Output(kind="png", png="iVBORw0KGgo"),
        Output(kind="text", text=HOSTILE),
    ]
    store, (run,) = finished._workspace().store, finished.status()
    before = pages(as_html(report_of(store, run)) | as_markdown(report_of(store, run)))
    asked = {"question": "Which seed is worst?", "author": "Ada", "code_author": "Ada", "code": "trials.head()"}
    run.comments = [Comment(author="Grace", text=HOSTILE)]
    run.explorations = [Exploration(**asked, stage="pilot", outputs=outputs)]
    store.runs.save(run)
    report = report_of(store, run)
    files = as_html(report) | as_markdown(report)
    for suffix, page in pages(files).items():
        section = page.rpartition("Comments and exploration")[2].partition("Results in detail")[0]
        for words in ("no part of the finding", "Exploratory", "Grace commented", "Which seed", "4711", "more rows"):
            assert words in section and words not in before[suffix]
        assert "<script" not in page
    assert 'width="30" height="20" href="data:image/png' in files["exploration-1-2.svg"]
    assert save(run_document(report), "pdf", tmp_path / "a").is_file()
    found = finished.verify(finished.export("run-1", tmp_path / "bundle.zip"))
    assert (found.differences, found.unchecked) == ([], [])


def test_a_meta_analysis_and_a_digest_link_to_reports_of_their_own_format(report):
    idea = {"idea": "idea-1", "name": HOSTILE, "round": 1, "origin": "", "fate": "pilot only", "details": [HOSTILE]}
    line = DigestLine(**idea, runs=["run-1"], usage=Usage(), seconds=1, report="runs/run-1/report.html")
    spent = {"budget_usd": None, "usage": Usage(), "ideation": Usage()}
    digest = Digest.model_construct(
        id="campaign-1", status="completed", rounds=1, terms=Terms.model_construct(rounds=1), lines=[line], **spent
    )
    for files in (meta_report(synthesise([report.run]), [report.run], 0), digest_report(digest)):
        for suffix, page in pages(files).items():
            assert [link for link in links(page) if link[0] != "#"] == [f"../../runs/run-1/report.{suffix}"]
            assert all(f'id="{link[1:]}"' in page for link in links(page) if link[0] == "#")
            assert "<script" not in page


def test_the_verdicts_box_takes_the_colour_of_the_finding(report):
    def tone():
        return re.search(r'<div class="verdict (\w+)">', as_html(report)["report.html"])[1]

    finding = report.evidence.finding
    assert tone() == "neutral"
    finding.confirmed = True
    assert tone() == "neutral"
    finding.checks = [FindingCheck(name=name, status="passed", message="") for name in CHECK_NAMES]
    assert tone() == "confirmed"
    finding.confirmed, finding.flags = False, [Flag(check="leak", severity="block", message="It leaks.")]
    assert tone() == "trouble"


def test_only_the_interactive_page_has_scripts(report):
    assert "<script" not in as_html(report)["report.html"]
    assert as_html(report, interactive=True)["report.html"].count("<div data-figure=") == 2


def test_other_peoples_text_stays_text_in_every_format(report, tmp_path):
    run = report.run
    run.plan.title = run.plan.conditions["plain"] = run.author = run.attempts[0].problem = HOSTILE
    run.deviations = [HOSTILE]
    run.versions[-1] = run.versions[-1].model_copy(update={"files": {"codeblocks/part.py": f"'''\n```\n{HOSTILE}'''"}})
    report.evidence.finding.flags = [Flag(check="veto", severity="block", message=HOSTILE)]
    for page in pages(as_html(report) | as_markdown(report)).values():
        assert page.split("</head>")[-1].count(HOSTILE.partition("</script>")[2]) == 7
        assert "<script" not in page
    document = run_document(report)
    assert save(document, "tex", tmp_path / "a").read_text().count(r"\input{e}") == 1  # in the verbatim listing
    pdf = pypdfium2.PdfDocument(save(document, "pdf", tmp_path / "a"))
    assert "".join(page.get_textpage().get_text_range() for page in pdf).count("#read(d)") == 7
