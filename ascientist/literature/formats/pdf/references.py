"""The reference list, cut into its entries.

Text after the last reference can be taken for more entries.
"""

import re
from collections import Counter
from itertools import pairwise

from ascientist.literature.formats.pdf.lines import Line, joined
from ascientist.literature.reading import REFERENCES
from ascientist.records.ideas.paper import Section

_LABEL = re.compile(r"\[(\d{1,4})\]\s*|\(?(\d{1,3})(?:[.)]?\s+(?=\D)|(?=[A-Z]))")


def references(lines: list[Line], sections: dict[int, Section]) -> list[str]:
    entries: list[str] = []
    for start, end in pairwise([*sections, len(lines)]):
        listed = [line for line in lines[start + 1 : end] if line.size and not line.in_figure]
        if listed and REFERENCES.fullmatch(sections[start].title):
            entries += _entries(listed)
    return entries or _unheaded([line for line in lines[max(sections, default=0) :] if line.size])


def _unheaded(lines: list[Line]) -> list[str]:
    """A list with no heading, as physics journals print it: a run of numbered lines in small type at the end."""
    body = max((line.size for line in lines[:10]), default=0)
    for at, line in enumerate(lines):
        if re.match(r"\[1\] |1\.? ?[A-Z]", line.text) and line.size < body - 0.7:
            entries = _entries(lines[at:])
            dated = sum(bool(re.search(r"\b(?:19|20)\d\d\b", entry)) for entry in entries)
            if len(entries) > 2 and dated > len(entries) / 2:
                return entries
    return []


def _entries(lines: list[Line]) -> list[str]:
    size = Counter(line.size for line in lines[:12]).most_common(1)[0][0]
    lines = [line for line in lines if abs(line.size - size) < 0.7]  # without the floats among them
    numbered = _by_number(lines)
    starts = numbered or _by_indent(lines) or _by_spacing(lines)
    entries = []
    for start, end in pairwise([*starts, len(lines)]):
        text = joined(line.text for line in _unbroken(lines[start:end]))
        entries.append(_LABEL.sub("", text, count=1) if numbered else text)
    return entries if numbered else [text for text in entries if len(text) > 20]


def _unbroken(entry: list[Line]) -> list[Line]:
    """Up to a wide gap, after which a caption or an appendix has begun."""
    for at, (above, line) in enumerate(pairwise(entry), 1):
        if line.page == above.page and line.y - above.y > 3 * line.size:
            return entry[:at]
    return entry


def _by_number(lines: list[Line]) -> list[int]:
    starts: list[int] = []
    for at, line in enumerate(lines):
        label = _LABEL.match(line.text + " x")
        if label and int(label[1] or label[2]) == len(starts) + 1:
            starts.append(at)
    return starts if starts and starts[0] < 2 else []


def _by_indent(lines: list[Line]) -> list[int]:
    """Where entries start, if each one's first line hangs out to the left of the rest."""

    def column(line: Line) -> tuple[int, bool]:
        return line.page, line.left > 0.45 * line.width

    edges: dict[tuple[int, bool], float] = {}
    for line in lines:
        edges[column(line)] = min(edges.get(column(line), line.left), line.left)
    hanging = {column(line) for line in lines if 4 < line.left - edges[column(line)] < 40}
    if not hanging:
        return []
    outer = {edges[place] for place in hanging}

    def starts(at: int, line: Line) -> bool:
        if column(line) in hanging:
            return line.left - edges[column(line)] < 3
        # In a column with one indent, the lines are all first lines, or all the end of one entry.
        return any(abs(line.left - edge) < 3 for edge in outer) or at == 0

    return [at for at, line in enumerate(lines) if starts(at, line)]


def _by_spacing(lines: list[Line]) -> list[int]:
    """Entries set apart by space, or else those that start with a capital after a line that ends a sentence."""
    steps = [line.y - above.y for above, line in pairwise(lines)]
    least = min((step for step in steps if step > lines[0].size * 0.8), default=0)
    spaced = sum(step > least * 1.2 for step in steps) > len(steps) / 8
    starts = [0]
    for at, step in enumerate(steps, 1):
        ended = bool(re.search(r"[.\d)]$", lines[at - 1].text)) and lines[at].text[0].isupper()
        if spaced and step > 0:
            if step > least * 1.2:
                starts.append(at)
        elif ended and re.search(r"\d{4}", "".join(line.text for line in lines[starts[-1] : at][-8:])):
            starts.append(at)
    return starts
