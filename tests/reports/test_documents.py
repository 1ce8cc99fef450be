"""What the reports keep in every format: their links, their verdict, and other people's text as text."""

import re

import pypdfium2
import pytest
from markdown_it import MarkdownIt

from ascientist.evidence.meta import synthesise
from ascientist.records.runs.finding import Flag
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


def test_a_reports_links_lead_to_the_runs_files(finished, report):
    for page in pages(as_html(report) | as_markdown(report)).values():
        assert len(links(page)) == 2 + len(report.run.attempts)
        assert all((finished.folder / "runs/run-1" / link).is_file() for link in links(page))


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
