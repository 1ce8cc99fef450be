"""One document, as HTML, Markdown, LaTeX or PDF."""

from pathlib import Path

from ascientist.reports.typeset.latex import Latex
from ascientist.reports.typeset.markdown import Markdown
from ascientist.reports.typeset.nodes import Document
from ascientist.reports.typeset.page import Page
from ascientist.reports.typeset.pdf import Pdf
from ascientist.reports.typeset.writing import FormatWriter
from ascientist.store import files

FORMATS: dict[str, type[FormatWriter]] = {"html": Page, "md": Markdown, "tex": Latex, "pdf": Pdf}


def save(document: Document, format: str, stem: Path) -> Path:
    """Writes the document, and beside it the files that it needs."""
    made = FORMATS[format](document).files()
    main = made.pop(format)
    for name, content in made.items():
        files.write(stem.with_name(name), content)
    return files.write(stem.with_suffix(f".{format}"), main)
