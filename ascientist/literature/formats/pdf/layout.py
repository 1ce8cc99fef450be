"""From the order in which a page is drawn to the order in which it is read.

Only two columns are put in order. Three are read as the file draws them.
"""

import re
from bisect import bisect_left
from collections import Counter
from itertools import pairwise

from ascientist.literature.formats.pdf.lines import Line

_MARGIN = 0.1  # of the page's height
_MIN_COLUMN_LINES = 4


def without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """Without page numbers, a draft's line numbers, and what stands at the same edge of many pages."""

    def look(line: Line) -> tuple[str, int, int]:
        return re.sub(r"\d+", "", line.text).strip(), round(line.size), round(line.y / 4)

    edges = [_edges(page) for page in pages]
    seen = Counter(key for lines in edges for key in {look(line) for line in lines})
    often = max(2, len(pages) * 0.3)
    kept = []
    for page, lines in zip(pages, edges, strict=True):
        heads = {id(line) for line in lines if line.text.isdigit() or seen[look(line)] >= often}
        kept.append(_without_line_numbers([line for line in page if id(line) not in heads]) or page)
    return kept


def _edges(page: list[Line]) -> list[Line]:
    top, bottom = min(line.y for line in page), max(line.y for line in page)
    return [
        line
        for line in page
        if not _MARGIN < line.y / line.height < 1 - _MARGIN * 0.7 or line.y - top < 2 or bottom - line.y < 2
    ]


def _without_line_numbers(page: list[Line]) -> list[Line]:
    """A draft for review counts its lines in the margins."""
    words = [word for line in page for word in line.words]
    prose = [word for word in words if word.size and not word.text.isdigit()]
    left, right = min((w.left for w in prose), default=0), max((w.right for w in prose), default=0)
    outside = {word for word in words if word.text.isdigit() and (word.right < left - 3 or word.left > right + 3)}
    if len(outside) < 20:
        return page
    return [line.part(rest) for line in page if (rest := [word for word in line.words if word not in outside])]


def in_reading_order(page: list[Line]) -> list[Line]:
    """Most files draw one column after the other, and are left alone. Some draw across both, row by row."""
    gutter = _gutter(page)
    if gutter is None:
        return page
    lines = [part for line in page for part in _cut(line, gutter)]
    sides = [_side(line, gutter) for line in lines]
    prose = [side for line, side in zip(lines, sides, strict=True) if side is not None and _is_prose(line)]
    if sum(a > b for a, b in pairwise(prose)) < _MIN_COLUMN_LINES - 1 and prose[:1] == [0]:
        return page
    across = sorted(line.y for line, side in zip(lines, sides, strict=True) if side is None)

    def place(item: tuple[Line, int | None]) -> tuple[int, int]:
        line, side = item
        return bisect_left(across, line.y), 2 if side is None else side

    return [line for line, _ in sorted(zip(lines, sides, strict=True), key=place)]


def _side(line: Line, gutter: float) -> int | None:
    """0 for the left column, 1 for the right one, and None for a line across both."""
    if line.right <= gutter:
        return 0
    if line.left >= gutter:
        return 1
    return None


def _is_prose(line: Line) -> bool:
    worded = sum(word.text[0].isalpha() for word in line.words)
    return worded >= 4 and not line.in_figure and line.right - line.left > 0.25 * line.width


def _gutter(page: list[Line]) -> float | None:
    """The middle of the page, if prose stands on both sides of it."""
    best = None
    most = _MIN_COLUMN_LINES - 1
    for share in (0.5, 0.49, 0.51, 0.48, 0.52, 0.46, 0.54):
        x = share * page[0].width
        parts = [part for line in page for part in _cut(line, x) if _is_prose(part)]
        both = min(sum(part.right <= x for part in parts), sum(part.left >= x for part in parts))
        if both > most and both > len(parts) / 8:
            best, most = x, both
    return best


def _cut(line: Line, x: float) -> list[Line]:
    for at, (before, after) in enumerate(pairwise(line.words), 1):
        if before.right <= x <= after.left and after.left - before.right > 0.9 * line.size:
            return [line.part(line.words[:at]), line.part(line.words[at:])]
    return [line]
