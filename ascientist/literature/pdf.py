"""Text and title from a PDF."""

import math
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path

import pypdfium2
import pypdfium2.raw as pdfium

from ascientist.errors import InputError
from ascientist.records.paper import Paper
from ascientist.text import read_bytes

MAX_MB = 100
MAX_PAGES = 1000
# A scan may still carry a line of real text on each page, such as a library's stamp.
MIN_LETTERS_PER_PAGE = 80
_BROKEN_WORD = "\ufffe"  # pdfium's mark for a hyphen at the end of a line


def read(path: Path) -> tuple[Paper, str]:
    try:
        with closing(pypdfium2.PdfDocument(read_bytes(path, MAX_MB))) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"{path} is over the limit of {MAX_PAGES:,} pages. Give the part that matters.")
            pages = [page.get_textpage().get_text_range() for page in document]
            if max((sum(map(str.isalpha, page)) for page in pages), default=0) < MIN_LETTERS_PER_PAGE:
                raise InputError(
                    f"{path} has no text to read: it looks like a scan. "
                    "Run it through OCR (for example `ocrmypdf`), or add the paper's source or text."
                )
            metadata = document.get_metadata_dict()
            title = _largest_text(document[0])
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError(
                f"{path} is encrypted. Save a copy with no password (for example with `qpdf --decrypt`) and add that."
            ) from error
        raise InputError(f"{path} is damaged or is not a PDF. Download it again.") from error
    # Metadata is often a template's or an editor's, so it counts only where the page agrees with it.
    first_page = _letters(pages[0])
    named = metadata.get("Title", "")
    if len(_letters(named)) > 10 and _letters(named) in first_page and _letters(title) in _letters(named):
        title = named if title.isupper() or _letters(title) != _letters(named) else title
    authors = re.split(r"[,;]| and ", metadata.get("Author", ""))
    authors = [name for name in authors if _letters(name) and _letters(name) in first_page]
    text = "\n\n".join(pages).replace("\r\n", "\n").replace(_BROKEN_WORD, "")
    return Paper(title=title, authors=authors), text


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _largest_text(page: pypdfium2.PdfPage) -> str:
    """The most prominent run of lines near the top. A running head is small, and a logo has few words."""
    lines = [(text.strip(), size) for text, size in _lines(page) if size and len(_letters(text)) > 2][:15]
    runs = []
    for size, run in groupby(lines, key=lambda line: round(line[1])):
        texts = [text for text, _ in run]
        text = " ".join(texts if len(texts) <= 4 else texts[:1])
        runs.append((size * math.sqrt(min(len(text.split()), 4)), text))
    _, title = max(runs, key=lambda run: run[0], default=(0, ""))
    return title.rstrip("*∗†‡ ")  # noqa: RUF001


def _lines(page: pypdfium2.PdfPage) -> Iterator[tuple[str, float]]:
    """Each line with the size of its largest letter. Text that is turned (arXiv's stamp) or in a figure has none."""
    boxes = [drawing.get_bounds() for drawing in page.get_objects([pdfium.FPDF_PAGEOBJ_FORM], max_depth=1)]
    figures = [box for box in boxes if box[3] - box[1] < page.get_height() / 2]  # a larger one is the page itself
    letters, matrix = page.get_textpage(), pdfium.FS_MATRIX()

    def size_at(index: int) -> float:
        pdfium.FPDFText_GetMatrix(letters, index, matrix)
        x, y, _, _ = letters.get_charbox(index)
        in_figure = any(left <= x + 1 <= right and bottom <= y + 1 <= top for left, bottom, right, top in figures)
        if in_figure or abs(matrix.b) >= abs(matrix.a):
            return 0.0
        return float(pdfium.FPDFText_GetFontSize(letters, index)) * math.hypot(matrix.c, matrix.d)

    text, size = "", 0.0
    for index in range(min(letters.count_chars(), 6000)):
        character = chr(pdfium.FPDFText_GetUnicode(letters, index))
        if character == "\n":
            yield text, size
            text, size = "", 0.0
        elif character not in ("\x02", _BROKEN_WORD):
            text += character
            size = max(size, size_at(index) if character.isalpha() else 0)
    yield text, size
