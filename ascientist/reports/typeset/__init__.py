"""One document, as HTML, Markdown, LaTeX or PDF."""

import warnings
from collections.abc import Callable
from pathlib import Path

from ascientist.errors import InputError, suggest
from ascientist.reports.typeset.latex import Latex
from ascientist.reports.typeset.markdown import Markdown
from ascientist.reports.typeset.nodes import Document
from ascientist.reports.typeset.page import Page
from ascientist.reports.typeset.pdf import Pdf
from ascientist.reports.typeset.writing import FormatWriter
from ascientist.store import files

FORMATS: dict[str, type[FormatWriter]] = {"html": Page, "md": Markdown, "tex": Latex, "pdf": Pdf}


def check_report_format(format: str) -> None:
    if format not in FORMATS:
        raise InputError(f'A report cannot be written as "{format}"; {suggest(format, FORMATS)}')


def save(document: Document, format: str, stem: Path, warn: Callable[[str], None] = warnings.warn) -> Path:
    """Writes the document, and beside it the files that it needs. Warns of what the format cannot show."""
    writer = FORMATS[format](document)
    made = writer.files()
    main = made.pop(format)
    for name, content in made.items():
        files.write(stem.parent / name, content)
    path = files.write(stem.with_suffix(f".{format}"), main)
    for warning in writer.warnings(path.name):
        warn(warning)
    return path
