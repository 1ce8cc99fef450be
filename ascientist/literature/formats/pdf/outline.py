"""Which lines are headings.

They are known by their type, their numbering and the file's bookmarks. One that runs into its paragraph is missed.
An abstract with no heading is searched as text, but is not the paper's `abstract`.
"""

import re
from collections import Counter

from ascientist.literature.formats.pdf.lines import BROKEN, Line, joined
from ascientist.literature.reading import REFERENCES, USUAL_SECTIONS, letters
from ascientist.records.ideas.paper import Section

_NUMBERED = re.compile(
    r"(?:(?i:appendix) )?(?P<number>(?:\d{1,2}|[IVX]{1,4}|[A-Z])(?:\.\d{1,2}){0,3})[.:]? (?P<title>\S.*)"
)
_RUN_IN = re.compile(r"(abstract)\s*[\u2014\u2013:.]", re.IGNORECASE)
_CAPTION = re.compile(r"(?:table|fig(?:ure|\.)?|algorithm|listing|theorem|lemma|definition|proof)\b ?[\dIVX.]", re.I)
_ROMAN = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV".split()  # noqa: SIM905
Style = tuple[str, int, bool]


def headings(lines: list[Line], bookmarks: list[tuple[str, int]]) -> tuple[list[Line], dict[int, Section]]:
    """The lines, with each heading made one line, and the sections by the place of their heading in them."""
    outline = _Outline(lines, bookmarks)
    kept: list[Line] = []
    found: dict[int, Section] = {}
    for line in lines:
        if len(kept) - 1 in found and outline.continues(kept[-1], line):
            found[len(kept) - 1].title = joined([found[len(kept) - 1].title, line.text])
            *words, last = kept[-1].words
            rest = list(line.words)
            if last.text.endswith(BROKEN):
                last = last._replace(text=last.text[:-1] + rest.pop(0).text)
            kept[-1] = line.part([*words, last, *rest])
            continue
        if section := outline.section(line):
            found[len(kept)] = section
        kept.append(line)
    return kept, found


def _style(line: Line) -> Style:
    return line.font, round(line.size), line.text.isupper()


class _Outline:
    def __init__(self, lines: list[Line], bookmarks: list[tuple[str, int]]) -> None:
        self._body_size = Counter(line.size for line in lines for _ in line.words).most_common(1)[0][0]
        self._bookmarks = {letters(title): level for title, level in bookmarks}
        usual = [
            (line, named)
            for line in lines
            if (named := _number_and_title(line.text)) and USUAL_SECTIONS.fullmatch(named[1])
        ]
        self._plain = not any(self._stands_out(line) for line, _ in usual)  # as typewritten pages are
        usual = [(line, named) for line, named in usual if self._stands_out(line) or self._plain]
        self._numbered = any(number for _, (number, _) in usual)
        main = [_style(line) for line, (_, title) in usual if title.lower() != "abstract"]
        self._main_style = Counter(main).most_common(1)[0][0] if main and not self._plain else None
        self._last: dict[str, tuple[int, ...]] = {}
        self._begun = self._in_references = False

    def section(self, line: Line) -> Section | None:
        if not self._begun and (run_in := _RUN_IN.match(line.text)):
            self._begun = True
            return Section(title=run_in[1])
        if line.in_figure or line.size < self._body_size * 0.75 or len(line.words) > 16 or _CAPTION.match(line.text):
            return None
        number, title = _number_and_title(line.text)
        if not re.match(r"\W?[^\W_a-z]", title) or len(letters(title)) < 3 or re.search(r"(?:\. ?){4}|=", title):
            return None
        most_parts = 2 if number else 1
        if len(line.parts(gap=2.5)) > most_parts:  # a row of a table, or of the contents
            return None
        level = self._numbered_level(line, number, title) if number else None
        if level is None:
            number = ""
            title = line.text
            level = self._unnumbered_level(line)
        if level is None:
            return None
        self._begun = True
        self._in_references = bool(REFERENCES.fullmatch(title.rstrip(":.")))
        return Section(title=title.rstrip(":."), number=number, level=level)

    def continues(self, heading: Line, line: Line) -> bool:
        """Whether the line is the rest of a heading that was too long for one."""
        number, title = _number_and_title(heading.text)
        if USUAL_SECTIONS.fullmatch(title) or _RUN_IN.match(title) or not self._stands_out(heading):
            return False
        alike = line.font == heading.font and (line.size == heading.size or (title.isupper() and line.text.isupper()))
        near = line.page == heading.page and 0 < line.y - heading.y < 1.45 * line.size
        full = heading.right + line.words[0].right - line.left - heading.left > 0.3 * line.width
        return alike and near and full and not (number and _number_and_title(line.text)[0][:1].isdigit())

    def _stands_out(self, line: Line) -> bool:
        capitals = line.text.isupper() and len(letters(line.text)) > 5
        return line.bold or line.size > self._body_size + 0.7 or capitals

    def _numbered_level(self, line: Line, number: str, title: str) -> int | None:
        """The level of a line that looks like a numbered heading, and whose number comes next."""
        head, *rest = number.split(".")
        roman = head in _ROMAN and _ROMAN.index(head) == self._last.get("roman", (0,))[0]
        if roman and head == "I" and self._last.get("letter", (0,))[0] == 8:
            roman = False
        if head.isdigit():
            series, position = "digit", int(head)
        elif roman:
            series, position = "roman", _ROMAN.index(head) + 1
        elif len(head) == 1 and self._last:
            series, position = "letter", ord(head) - ord("A") + 1
        else:
            return None
        place = (position, *map(int, rest))
        under_roman = series == "letter" and "roman" in self._last and not self._in_references
        marked = letters(title) in self._bookmarks or letters(line.text) in self._bookmarks
        modest = (line.italic and (bool(rest) or under_roman)) or (self._plain and not self._in_references)
        if not (marked or self._stands_out(line) or (modest and len(line.words) <= 9 and title[-1] not in ".,")):
            return None
        if self._main_style and not (rest or under_roman or marked) and abs(round(line.size) - self._main_style[1]) > 1:
            return None  # an item of a list, in bold
        sure = marked or (_style(line) == self._main_style and series == "digit")
        if sure:
            step = 9
        elif series == "letter":
            step = 1
        else:
            step = 2
        named = line.text.lower().startswith("appendix ")
        if not (named or _follows(self._last.get(series, (0,)), place, step)):
            return None
        self._last[series] = place
        if roman:
            self._last.pop("letter", None)
        return len(place) + 1 if under_roman else len(place)

    def _unnumbered_level(self, line: Line) -> int | None:
        text = line.text.rstrip(":.")
        like_main = _style(line) == self._main_style
        if USUAL_SECTIONS.fullmatch(text):
            opens_or_closes = REFERENCES.fullmatch(text) or (text.lower() == "abstract" and not self._begun)
            if like_main or (opens_or_closes and (self._stands_out(line) or text == line.text)):
                return 1
            closing = text.lower().startswith(("acknowledg", "appendi", "ethics", "supplementary"))
            if (closing and self._stands_out(line)) or (self._plain and not self._numbered and text == line.text):
                return 1
        if not self._begun or not self._stands_out(line) or line.text[-1] in ".,":
            return None
        if like_main and (not self._numbered or line.size > self._body_size + 0.7):
            return 1
        if not self._numbered and letters(text) in self._bookmarks:
            return self._bookmarks[letters(text)]
        return (
            2 if not self._numbered and line.bold and line.size > self._body_size + 0.4 and self._main_style else None
        )


def _number_and_title(text: str) -> tuple[str, str]:
    found = _NUMBERED.fullmatch(text)
    return (found["number"], found["title"]) if found else ("", text)


def _follows(last: tuple[int, ...], place: tuple[int, ...], step: int) -> bool:
    """Whether 3.2 can come after 3.1.4, say. A step of 2 allows for one heading that was missed."""
    for before, now in zip((*last, 0, 0, 0), place, strict=False):
        if now != before:
            return 0 < now - before <= step
    return False
