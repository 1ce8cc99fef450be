"""A page's lines, with where each word stands and how it is typeset."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

BROKEN = "\x02"  # pdfium's mark for a hyphen that ends a line
_BOLD = re.compile(r"bold|black|demi|medi(?!um)|heavy|cm(?:ss)?bx|sfbx|[.-]b(?:i|d)?\b|tb\b", re.IGNORECASE)
_ITALIC = re.compile(r"ital|obli|cmti|sfti|[.-]b?i\b|ti\b", re.IGNORECASE)
# TeX typesets an accent as a character of its own, before its letter.
_ACCENTS = dict(
    zip("\xb4`\xa8\u02c6\u02dc\u02c7\u02d8\u02da", "\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u030a", strict=True)
)
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([^\\W\\d_])")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    y: float  # of its baseline, down from the top of the page
    size: float  # 0 where it is turned, as arXiv's stamp is
    font: str
    marks: int = 0  # how many of its last characters are raised, as a note's mark is; known on the first page only


@dataclass
class Line:
    words: list[Word]
    page: int
    width: float  # of its page
    height: float
    in_figure: bool = False

    @cached_property
    def text(self) -> str:
        text = " ".join(word.text for word in self.words)
        if len(self.words) > 6 and len(text) == 2 * len(self.words) - 1 and text.isupper():  # A B S T R A C T
            return text.replace(" ", "")
        return _ACCENTED.sub(lambda m: unicodedata.normalize("NFC", m[2].replace("\u0131", "i") + _ACCENTS[m[1]]), text)

    @property
    def unmarked(self) -> str:
        """With a star for each note's mark."""
        words = [word._replace(text=word.text[: -word.marks] + "*") if word.marks else word for word in self.words]
        return self.part(words).text

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @cached_property
    def y(self) -> float:
        return sorted(word.y for word in self.words)[len(self.words) // 2]

    @cached_property
    def size(self) -> float:
        """That of its largest initial, which in small capitals is the size that was asked for."""
        initials = [word.size for word in self.words if word.text[0].isalpha() and word.text[1:]]
        return round(max(initials or [self.words[0].size]), 1)

    @cached_property
    def font(self) -> str:
        return Counter(word.font for word in self.words for _ in word.text).most_common(1)[0][0]

    @cached_property
    def bold(self) -> bool:
        return bool(_BOLD.search(self.font) and _BOLD.search(self.words[-1].font))

    @property
    def italic(self) -> bool:
        return bool(_ITALIC.search(self.font))

    def part(self, words: list[Word]) -> "Line":
        return Line(words, self.page, self.width, self.height, self.in_figure)

    def parts(self, gap: float) -> list["Line"]:
        """Cut wherever words stand more than `gap` letter sizes apart."""
        groups = [[self.words[0]]]
        for word in self.words[1:]:
            if word.left - groups[-1][-1].right > gap * self.size:
                groups.append([])
            groups[-1].append(word)
        return [self.part(words) for words in groups]


def are_aligned(one: Line, other: Line) -> bool:
    """Whether two lines start at the same place, or have the same middle."""
    return abs(one.left - other.left) < 2 or abs(one.left + one.right - other.left - other.right) < 8


def joined(texts: Iterable[str], between: str = " ") -> str:
    return between.join(texts).replace(BROKEN + between, "").replace(BROKEN, "-")


def lines_of(page: pypdfium2.PdfPage, number: int) -> list[Line]:
    """In the order in which the file draws them."""
    left, bottom, right, top = page.get_bbox()
    boxes = [drawing.get_bounds() for drawing in page.get_objects([pdfium.FPDF_PAGEOBJ_FORM], max_depth=1)]
    figures = [box for box in boxes if box[3] - box[1] < (top - bottom) / 2]  # a larger one is the page itself
    rows: list[list[Word]] = []
    for word, starts_line in _words(page.get_textpage(), left, top, number == 0):
        last = rows[-1][-1] if rows else None
        if last is None or starts_line or (last.size and abs(word.y - last.y) > 0.9 * max(word.size, last.size)):
            rows.append([])
        rows[-1].append(word)
    if sum(word.size == 0 for row in rows for word in row) > sum(map(len, rows)) / 2:  # the whole page is turned
        rows = [[word._replace(size=10.0) for word in row] for row in rows]
    lines = [Line(row, number, right - left, top - bottom) for row in rows]
    for line in lines:
        x, y = line.left + left + 1, top - line.y + 1
        line.in_figure = any(box[0] <= x <= box[2] and box[1] <= y <= box[3] for box in figures)
    page.close()
    return lines


def _words(letters: pypdfium2.PdfTextPage, left: float, top: float, marks: bool) -> Iterable[tuple[Word, bool]]:
    raw = letters.raw
    matrix = pdfium.FS_MATRIX()
    box = pdfium.FS_RECTF()
    name = ctypes.create_string_buffer(128)
    x, y = ctypes.c_double(), ctypes.c_double()
    # One character for each index, which pdfium's own extraction does not promise.
    codes = (pdfium.FPDFText_GetUnicode(raw, index) for index in range(letters.count_chars()))
    text = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes).replace("\ufffe", BROKEN)
    end = 0
    for found in re.finditer(rf"[^\s{BROKEN}]+{BROKEN}?", text):
        first = found.start()
        pdfium.FPDFText_GetMatrix(raw, first, matrix)
        pdfium.FPDFText_GetCharOrigin(raw, first, x, y)
        pdfium.FPDFText_GetLooseCharBox(raw, found.end() - 1, box)
        pdfium.FPDFText_GetFontInfo(raw, first, name, len(name), None)
        upright = abs(matrix.a) > abs(matrix.b)
        size = pdfium.FPDFText_GetFontSize(raw, first) * math.hypot(matrix.c, matrix.d) if upright else 0.0
        said = found[0].encode("utf-16", "surrogatepass").decode("utf-16", "ignore")  # it comes in halves
        if said:
            word = Word(said, x.value - left, box.right - left, top - y.value, size, name.value.decode("latin-1"))
            if marks:
                word = word._replace(marks=_raised(raw, range(found.end() - 1, first, -1), y.value + 0.2 * size))
            yield word, "\n" in text[end:first] or text[end - 1 : end] == BROKEN
        end = found.end()


def _raised(raw: object, indexes: range, height: float) -> int:
    """How many of these characters in a row stand above that height."""
    x, y = ctypes.c_double(), ctypes.c_double()
    for number, index in enumerate(indexes):
        pdfium.FPDFText_GetCharOrigin(raw, index, x, y)
        if y.value <= height:
            return number
    return len(indexes)
