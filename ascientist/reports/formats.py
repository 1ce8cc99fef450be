"""Reports, meta-analyses and digests as HTML and Markdown files, each under its name."""

from collections.abc import Callable, Sequence

from ascientist.records.findings.meta import Meta
from ascientist.records.runs.run import Run
from ascientist.records.work.campaign import Digest
from ascientist.reports.content import Report
from ascientist.reports.digest import digest_document
from ascientist.reports.meta_analysis import meta_document
from ascientist.reports.run_report import run_document
from ascientist.reports.typeset.markdown import Markdown
from ascientist.reports.typeset.nodes import Document
from ascientist.reports.typeset.page import Page


def as_html(report: Report, interactive: bool = False) -> dict[str, str]:
    """Writes one page that needs nothing from the network. Interactive figures add plotly's 5 MB."""
    return {"report.html": Page(run_document(report), interactive).source()}


def as_markdown(report: Report) -> dict[str, str]:
    """Writes the report as Markdown, with its figures beside it."""
    return _markdown_files(run_document(report), "report.md")


FORMATS: dict[str, Callable[[Report], dict[str, str]]] = {"html": as_html, "md": as_markdown}


def meta_report(meta: Meta, runs: Sequence[Run], other_runs: int) -> dict[str, str]:
    """Writes a meta-analysis in both formats."""
    return both_formats(meta_document(meta, runs, other_runs), "meta")


def digest_report(digest: Digest) -> dict[str, str]:
    """Writes a campaign's digest in both formats."""
    return both_formats(digest_document(digest), "digest")


def both_formats(document: Document, stem: str) -> dict[str, str]:
    return {**_markdown_files(document, f"{stem}.md"), f"{stem}.html": Page(document).source()}


def _markdown_files(document: Document, name: str) -> dict[str, str]:
    pictures = {picture: svg.decode() for picture, svg in document.pictures.items()}
    return {**pictures, name: Markdown(document).source()}
