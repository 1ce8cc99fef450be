"""Fits a table to the page's width. Cells wrap and further columns go into a further table, so the type keeps its size.

Widths are in ems of a table's font. They are estimated a little too large, since each format has its own font.
"""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from unicodedata import combining, east_asian_width

from ascientist.reports.typeset.nodes import Node, text

BREAK = "\N{ZERO WIDTH SPACE}"
_PAGE = 47.0  # 5.9 inches, at 9 points
_PADDING = 1.15
_LONGEST_WORD = 13.0  # a longer one may be broken
_NARROWEST_PROSE = 9.0  # so that a long cell is no tower of single words
_FIGURES = re.compile(r"(?:[\d\s.,%±()<=+\u2212-]|to|e|p){1,26}")  # such as "0.1 to 0.3", which stays on one line
_JOINTS = re.compile(r"(?<=[_/.,=-])(?=\w)|(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class _Column:
    cells: Sequence[Node]
    least: float
    body: float  # with only its head wrapped
    most: float  # with no cell wrapped

    @classmethod
    def of(cls, cells: Sequence[Node]) -> "_Column":
        most, body = max(map(_width, cells)), max(map(_width, cells[1:]), default=0)
        prose = min(_NARROWEST_PROSE, body / 2)
        head = min(_NARROWEST_PROSE, _width(cells[0]) / 3)
        return cls(cells, max(prose, head, *map(_least_width, cells)) + _PADDING, body + _PADDING, most + _PADDING)


def panels(table: Node) -> list[Node]:
    """Deals the columns out to as few tables as fit. Each repeats the columns that tell the rows apart."""
    columns = _columns(table)
    if sum(column.least for column in columns) <= _PAGE:
        return [table]
    keys = _keys(columns)
    others = columns[len(keys) :]
    corner, *names = keys[0].cells
    repeated = [_Column.of([Node("group", [corner, *text(" (continued)")]), *names]), *keys[1:]]
    room = _PAGE - sum(column.least for column in repeated)
    groups = _dealt(others, room)
    while room > 1 and len(tighter := _dealt(others, room - 1)) == len(groups):  # so that the last is not left bare
        groups, room = tighter, room - 1
    first, *rest = groups
    further = [Node("table", rows=_rows([*repeated, *group])) for group in rest]
    return [replace(table, rows=_rows([*keys, *first])), *further]


def wrapped(panel: Node) -> tuple[Node, list[float] | None]:
    """Gives the table with breaks in overlong words, and each column's share of the page, or None if nothing wraps."""
    columns = _columns(panel)
    if sum(column.most for column in columns) <= _PAGE:
        return panel, None
    widths = [column.least for column in columns]
    widths = _grown(widths, [max(column.least, column.body) for column in columns])  # a head wraps before a body
    widths = _grown(widths, [column.most for column in columns])
    rows = [[_breakable(cell, width - _PADDING) for cell, width in zip(row, widths, strict=True)] for row in panel.rows]
    return replace(panel, rows=rows), [width / sum(widths) for width in widths]


def lines(panel: Node, shares: list[float] | None) -> int:
    """Estimates how many lines of text the table takes."""
    if shares is None:
        return len(panel.rows)
    rooms = [max(1.0, share * _PAGE - _PADDING) + 0.01 for share in shares]
    needs = ([_width(cell) / room for cell, room in zip(row, rooms, strict=True)] for row in panel.rows)
    return sum(max(1, math.ceil(max(row))) for row in needs)


def _grown(widths: list[float], wanted: list[float]) -> list[float]:
    """Shares out the page's spare width. The columns that want little get all of it, and the others the rest."""
    grown = list(widths)
    for done, at in enumerate(sorted(range(len(widths)), key=lambda at: wanted[at] - widths[at])):
        fair = max(0.0, _PAGE - sum(grown)) / (len(widths) - done)
        grown[at] = min(wanted[at], grown[at] + fair)
    return grown


def _columns(table: Node) -> list[_Column]:
    return [_Column.of(cells) for cells in zip(*table.rows, strict=True)]


def _rows(columns: list[_Column]) -> list[tuple[Node, ...]]:
    return list(zip(*(column.cells for column in columns), strict=True))


def _keys(columns: list[_Column]) -> list[_Column]:
    names = [cell.plain() for cell in columns[0].cells]
    return columns[: 1 if len(set(names)) == len(names) or len(columns) < 3 else 2]


def _dealt(columns: Sequence[_Column], room: float) -> list[list[_Column]]:
    groups: list[list[_Column]] = [[]]
    for column in columns:
        if groups[-1] and sum(each.least for each in (*groups[-1], column)) > room:
            groups.append([])
        groups[-1].append(column)
    return groups


def _least_width(cell: Node) -> float:
    if _FIGURES.fullmatch(cell.plain()):
        return _width(cell)
    formulas = [_width(node) for node in cell.walk() if node.kind == "math"]
    typewritten = any(node.kind == "code" for node in cell.walk())
    words = [_text_width(word, typewritten) for word in cell.plain().split()]
    return min(_LONGEST_WORD, max([0.0, *formulas, *words]))


def _breakable(node: Node, room: float) -> Node:
    """Lets each word that is wider than the room break, at its joints if it has any."""
    if node.kind not in ("text", "code"):
        return replace(node, children=[_breakable(child, room) for child in node.children])

    def fits(word: str) -> bool:
        return _text_width(word, node.kind == "code") <= room + 0.01

    def broken(found: re.Match[str]) -> str:
        if fits(found[0]):
            return found[0]
        parts = [[part] if fits(part) else textwrap.wrap(part, 4) for part in _JOINTS.split(found[0])]
        return BREAK.join(piece for pieces in parts for piece in pieces)

    return replace(node, text=re.sub(r"\S+", broken, node.text))


def _width(node: Node) -> float:
    if node.kind in ("text", "code", "math"):
        return _text_width(node.text, node.kind == "code")
    return (1.1 if node.kind == "strong" else 1.0) * sum(map(_width, node.children))


def _text_width(words: str, typewritten: bool) -> float:
    widths = map(_letter_width, words)
    return sum(max(0.6, width) for width in widths) if typewritten else sum(widths)


def _letter_width(letter: str) -> float:
    if letter == BREAK or combining(letter):
        return 0.0
    if letter in " .,:;'ijl":
        return 0.29
    if letter in "()-/Ifrst":
        return 0.39
    if letter in "MW%@mw" or east_asian_width(letter) in "WF":
        return 0.8 if letter in "mw" else 1.0
    if letter.isupper():
        return 0.73
    return 0.52 if letter.isascii() and letter.isalnum() else 0.65
