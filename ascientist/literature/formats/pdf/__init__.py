"""A paper from a PDF: its lines in reading order, then what they say about its front page and its outline."""

from contextlib import closing
from itertools import islice
from pathlib import Path

import pypdfium2
import pypdfium2.raw as pdfium

from ascientist.errors import InputError
from ascientist.literature.formats.pdf.front import describe
from ascientist.literature.formats.pdf.imprint import own_identifiers
from ascientist.literature.formats.pdf.layout import in_reading_order, without_running_heads
from ascientist.literature.formats.pdf.lines import joined, lines_of
from ascientist.literature.formats.pdf.outline import headings
from ascientist.literature.formats.pdf.references import references
from ascientist.literature.reading import PaperReading
from ascientist.text import read_bytes

MAX_MB = 100
MAX_PAGES = 1000
# A scan may still carry a line of real text on each page, such as a library's stamp.
MIN_LETTERS_PER_PAGE = 80


def read(path: Path) -> PaperReading:
    try:
        with closing(pypdfium2.PdfDocument(read_bytes(path, MAX_MB))) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"{path} is over the limit of {MAX_PAGES:,} pages. Give the part that matters.")
            pages = [lines_of(page, number) for number, page in enumerate(document)]
            metadata = document.get_metadata_dict()
            bookmarks = [(mark.get_title(), mark.level + 1) for mark in islice(document.get_toc(), 2000)]
    except (pypdfium2.PdfiumError, UnicodeDecodeError) as error:
        if getattr(error, "err_code", None) in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError(
                f"{path} is encrypted. Save a copy with no password (for example with `qpdf --decrypt`) and add that."
            ) from error
        raise InputError(f"{path} is damaged or is not a PDF. Download it again.") from error
    if all(sum(sum(map(str.isalpha, line.text)) for line in page) < MIN_LETTERS_PER_PAGE for page in pages):
        raise InputError(
            f"{path} has no text to read: it looks like a scan. "
            "Run it through OCR (for example `ocrmypdf`), or add the paper's source or text."
        )
    pages = [page for page in pages if page]
    bodies = without_running_heads(pages)
    identifiers = own_identifiers(pages[0], metadata.get("Subject", ""))
    paper = describe(pages[0], bodies[0], metadata, identifiers)
    lines, found = headings([line for page in bodies for line in in_reading_order(page)], bookmarks)
    paper.sections = list(found.values())
    paper.references = references(lines, found)
    return PaperReading(paper, joined([line.text for line in lines], "\n"), identifiers=identifiers)
