"""The authors' names under a paper's title. One that could as well be an affiliation is left out.

So authors are missed where affiliations share their line, or where each has a line in the affiliations' type. A name
is cut short where its last word stands alone on the next line.
"""

import re
from itertools import takewhile

from ascientist.literature.formats.pdf.lines import BROKEN, Line, are_aligned

_NOT_A_NAME = re.compile(
    r"\b(?:univ\w+|institut\w*|department|dept|school|college|lab\w*|research|cent(?:er|re)|inc|corp\w*|team|group"
    r"|google|microsoft|academy|hospital|sciences?|engineering|technology|anonymous|authors?|usa|uk|ai"
    r"|facult\w+|polyte\w+|museum|foundation|society"
    r"|january|february|march|july|september|october|november|december)\b|[@:/]",
    re.IGNORECASE,
)
_INSTITUTION = re.compile(r"\b(?:univ|institut|department|school|college)", re.IGNORECASE)
_CAMPUS = re.compile(r"(?:UC|UT|TU|KU|ETH|MIT|IIT|U\.(?: ?C\.| of)) ")
_SUBTITLE = re.compile(r"(?:A|The) \w{3,} \w")
_BODY = re.compile(r"abstract|(?:\W?\w\W+)?introduction", re.IGNORECASE)
_PARTICLES = {"van", "von", "de", "der", "den", "del", "da", "di", "la", "le", "bin", "al", "dos"}
_MARKS = r"[\d*\u2217†‡§¶⋆♠♣♦♢♡]"
_SEPARATOR = r"[,;·&]|\b(?:and|AND)\b"
_COLUMN_GAP = 0.8  # letter sizes


def authors_in(lines: list[Line]) -> list[str]:
    """Names in the lines under the title, typeset like the first of them."""
    lines = list(takewhile(lambda line: not _BODY.match(line.text), lines))
    names: list[str] = []
    taken: list[Line] = []
    for at, line in enumerate(lines):
        if at > 1 and not names:
            break
        if _NOT_A_NAME.search(line.text) or (taken and not _is_like(taken[0], line)):
            continue
        pieces = _pieces(line)
        above = _line_above(line, lines[:at])
        if above in taken and pieces and (whole := _unbroken_name(above, line, lines)):
            if names[-1] == _pieces(above)[-1]:
                names.pop()
            pieces[0] = whole
        elif above and names and _hangs_under(above, line, above in taken) and not _is_type_of_names(line, lines):
            continue
        found = [piece for piece in pieces if _is_name(piece)]
        goes_on = bool(found) and not _is_name(pieces[-1]) and _has_broken_name(line, lines)
        if len(found) > (len(pieces) - goes_on) * 0.6:
            names += found
            taken.append(line)
    # What stands beside several authors is their affiliation.
    return [name for at, name in enumerate(names) if at == 0 or names.count(name) == 1]


def _is_like(first: Line, line: Line) -> bool:
    """Whether the line is typeset like the first line of names. A mark follows a name, and leads an affiliation."""
    led_by_mark = re.match(_MARKS, line.text) and not re.match(_MARKS, first.text)
    return _style(first) == _style(line) and (not led_by_mark or _has_mark_after_name(line))


def _has_mark_after_name(line: Line) -> bool:
    is_address = re.search(r"\d{3}", line.text)
    return bool(re.search(rf"[^\W\d][ ,]?{_MARKS}+(?:,|$| )", line.unmarked)) and not is_address


def _is_type_of_names(line: Line, lines: list[Line]) -> bool:
    """Whether the line's type is bold, or is not that of the affiliations."""
    affiliations = {_style(other) for other in lines if _INSTITUTION.search(other.text)}
    return _style(line) not in affiliations and (line.bold or bool(affiliations))


def _style(line: Line) -> tuple[str, int]:
    return line.font, round(line.size)


def _pieces(line: Line) -> list[str]:
    parts = [part.unmarked for part in line.parts(gap=_COLUMN_GAP)]
    pieces = [piece.strip() for part in parts for piece in re.split(rf"{_SEPARATOR}|{_MARKS}+", part)]
    return [piece for piece in pieces if len(piece) > 1]


def _is_name(text: str) -> bool:
    if BROKEN in text or _CAMPUS.match(text) or _SUBTITLE.match(text):
        return False
    words = text.split()
    cased = all(word[0].isupper() or word in _PARTICLES for word in words)
    return 2 <= len(words) <= 4 and cased and any(len(word) > 2 for word in words)


def _line_above(line: Line, lines: list[Line]) -> Line | None:
    """The line in the same type that this one follows as a paragraph's lines do."""
    for other in reversed(lines):
        overlaps = other.left < line.right and line.left < other.right
        # After a list of names, the affiliation may be a paragraph of its own.
        reach = 2.6 if re.search(r"\w, \w|\w and \w", other.text) else 1.7
        if overlaps and 0.5 < (line.y - other.y) / line.size < reach and _style(other) == _style(line):
            return other
    return None


def _has_broken_name(line: Line, lines: list[Line]) -> bool:
    return any(_line_above(other, [line]) and _unbroken_name(line, other, lines) for other in lines if _pieces(other))


def _unbroken_name(above: Line, line: Line, lines: list[Line]) -> str:
    """The name that starts at the end of one line and ends on the next, or nothing."""
    start, end = _pieces(above)[-1], _pieces(line)[0]
    if len(_pieces(above)) < 2 or not (above.unmarked.endswith(start) and line.unmarked.startswith(end)):
        return ""
    if start.endswith(BROKEN):
        name = start[:-1] + ("-" if end[0].isupper() else "") + end
    else:
        last = start.split()[-1]
        is_cut = " " not in start or last in _PARTICLES or re.fullmatch(r"(?:\w\.-?)+", last)
        # One word by itself under a short line is more likely a company.
        is_continued = (
            line.unmarked != end or above.right - above.left > 0.55 * above.width or _is_type_of_names(line, lines)
        )
        is_rest = (" " not in end and is_continued) or end.split()[0] in _PARTICLES
        name = f"{start} {end}" if is_cut or is_rest else ""
    return name if _is_name(name) else ""


def _hangs_under(above: Line, line: Line, above_has_names: bool) -> bool:
    """Whether the line stands where an affiliation or an address does, and nothing shows that it has names."""
    if _has_mark_after_name(line) or re.search(r"\b\w\. \w\w", line.text) or re.match(r"and\b|&", line.text):
        return False
    if not above_has_names:
        return True
    if re.search(rf"(?:{_SEPARATOR}){_MARKS}*$", above.unmarked):  # the list goes on
        return False
    if re.search(r"\band\b|&", above.text) or min(len(_pieces(above)), len(_pieces(line))) < 2:
        return True
    upper, lower = above.parts(gap=_COLUMN_GAP), line.parts(gap=_COLUMN_GAP)
    return len(upper) == len(lower) > 1 and all(map(are_aligned, upper, lower))
