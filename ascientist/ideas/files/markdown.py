"""Ideas in Markdown or plain notes: one to a heading, to a row of a table, to an item of a list or to a paragraph."""

import re
from collections.abc import Iterator
from typing import Any

from ascientist.ideas.files.fields import field_of
from ascientist.text import printable, unfenced

_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,5}[.)])\s+(?:\[[ xX]\]\s+)?")
_LABEL = re.compile(
    r"\s*(?:[-*+]\s+)?(?P<bold>\*\*|__)?(?P<key>[^\W\d][\w /-]{0,40}?)(?:\*\*|__)?\s*:(?:\*\*|__)?(?:\s+|$)"
)
_RULE = re.compile(r"\s*([-*_=])(?:\s*\1){2,}\s*")
_TABLE_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
Lines = list[tuple[int, str]]
Row = tuple[str, dict[str, Any]]


def rows(text: str) -> Iterator[Row]:
    lines = _lines(unfenced(printable(text)).replace("\xa0", " "))
    if table := list(_table(lines)):
        yield from table
        return
    sections = _sections(lines)
    titles = [at for at, (level, title, _) in enumerate(sections) if level and not field_of(title)]
    if not any(field_of(title) for level, title, _ in sections if level) and _is_listing(sections):
        for _, title, body in sections:
            yield from _listed(body, title if len(titles) > 1 else "")
        return
    level = _idea_level([sections[at][0] for at in titles], sections)
    row: dict[str, Any] | None = None
    found: list[Row] = []
    for depth, title, body in sections:
        if not body:  # nothing stands above the first heading
            continue
        if depth and depth < level and not field_of(title):
            row = None
        elif depth == level and not field_of(title):
            row = {"name": re.sub(r"^(?:idea\s*\d*\s*[:.\u2013\u2014-]|\d+[.)])\s+", "", title, flags=re.IGNORECASE)}
            found.append((f"line {body[0][0]}", row))
            _fill(row, body, "description")
        elif row is not None or field_of(title):
            if row is None:
                row = {}
                found.append((f"line {body[0][0]}", row))
            _fill(row, body, title)
    yield from found


def _lines(text: str) -> Lines:
    """Numbered, without front matter and comments, and with underlined headings written the other way."""

    def blank(found: re.Match[str]) -> str:
        return "\n" * found[0].count("\n")

    front = re.match(r"---\n.{0,5000}?\n---\n", text, re.DOTALL)
    if front and "hypothesis" not in front[0].lower():
        text = blank(front) + text[front.end() :]
    text = re.sub(r"<!--.{0,5000}?-->", blank, text, flags=re.DOTALL)
    text = re.sub(r"^(\w[^:\n]{0,200})\n={3,} *$", r"# \1\n", text, flags=re.MULTILINE)
    text = re.sub(r"(?:(?<=\n\n)|\A)(\w[^:\n]{0,200}(?<!\.))\n-{3,} *$", r"## \1\n", text, flags=re.MULTILINE)
    return [(number, line.rstrip()) for number, line in enumerate(text.split("\n"), 1)]


def _sections(lines: Lines) -> list[tuple[int, str, Lines]]:
    """Each heading's level, its text and the lines under it. What stands above the first has level 0."""
    sections: list[tuple[int, str, Lines]] = [(0, "", [])]
    fenced = False
    for number, line in lines:
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
        if not fenced and (heading := _HEADING.fullmatch(line)):
            sections.append((len(heading[1]), heading[2].strip("#*_: "), [(number, "")]))
        else:
            sections[-1][2].append((number, line))
    return sections


def _label(line: str) -> re.Match[str] | None:
    """A known field's name before a colon, or any name in bold."""
    found = _LABEL.match(line)
    return found if found and (found["bold"] or field_of(found["key"])) else None


def _fields(body: Lines) -> list[str]:
    return [field for _, line in body if (label := _label(line)) and (field := field_of(label["key"]))]


def _is_listing(sections: list[tuple[int, str, Lines]]) -> bool:
    """Whether the headings, if any, only group the ideas."""
    bodies = [[line for _, line in body if line.strip()] for level, _, body in sections if level or len(sections) == 1]
    fields = [_fields(body) for _, _, body in sections]
    if any(found.count("hypothesis") > 1 or found.count("name") > 1 for found in fields) or len(sections) == 1:
        return True
    if any(_fields([line for line in body if not line[1][:1].isspace()]) for _, _, body in sections):
        return False
    listed = [body for body in bodies if sum(bool(_ITEM.match(line)) for line in body) > 1]
    bare = all(_ITEM.match(body[0]) for body in bodies[1:] if body)
    return bool(listed) and bare


def _idea_level(levels: list[int], sections: list[tuple[int, str, Lines]]) -> int:
    """That of the headings over the first hypothesis, or else the highest that comes more than once."""
    above = 0
    for level, title, body in sections:
        if level and not field_of(title):
            above = level
        if above and (field_of(title) == "hypothesis" or "hypothesis" in _fields(body)):
            return above
    repeated = [level for level in set(levels) if levels.count(level) > 1]
    return min(repeated) if repeated else max(levels, default=0)


def _listed(body: Lines, topic: str) -> Iterator[Row]:
    """The rows of ideas that have no heading each."""
    for block in _blocks(body):
        row: dict[str, Any] = {"topic": topic} if topic else {}
        number, first_line = block[0]
        named = re.match(r"(?:\*\*|__)(.+?):?(?:\*\*|__)[\s:.\u2013\u2014-]*", first_line)
        if named and not _fields(block[:1]):
            row["name"] = named[1]
            block[0] = (number, first_line[named.end() :])
        if "hypothesis" not in _fields(block):
            opening = "hypothesis"
        elif "name" in row:
            opening = "description"
        else:
            opening = "name"
        _fill(row, block, opening)
        yield f"line {number}", row


def _blocks(body: Lines) -> list[Lines]:
    """Each idea's lines. One starts at each item of a list, or else at a repeated field, or else at each paragraph."""
    itemised = any(_ITEM.match(line) and not _fields([(0, line)]) for _, line in body)
    labelled = bool(_fields(body))
    blocks: list[Lines] = []
    seen: set[str] = set()
    for number, line in body:
        field = next(iter(_fields([(number, line)])), None)
        if itemised:
            starts = bool(_ITEM.match(line)) and not field
        elif labelled:
            starts = bool(field) and (not blocks or (field in seen and field != "comments"))
        else:
            starts = bool(line.strip()) and (not blocks or not blocks[-1][-1][1] or blocks[-1][-1][1][-1] in ".?!")
        if starts:
            blocks.append([])
            seen = set()
        seen.add(field or "")
        if blocks:
            blocks[-1].append((number, _ITEM.sub("", line, count=1) if starts and itemised else line))
    return blocks


def _fill(row: dict[str, Any], body: Lines, opening: str) -> None:
    """Adds the lines to the row's fields. A label's text runs to its paragraph's end; all else goes to `opening`."""
    key = opening
    texts: dict[str, list[str]] = {}
    for _, line in body:
        label = None if field_of(opening) == "variables" else _label(line)
        if label:
            key = label["key"].strip()
            line = line[label.end() :]
        elif not line.strip() and any(texts.get(key, ())):
            key = opening
        if not _RULE.fullmatch(line):
            texts.setdefault(key, []).append(line.strip())
    for key, lines in texts.items():
        if text := re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip():
            row[key] = f"{row[key]}\n\n{text}" if key in row else text


def _table(lines: Lines) -> Iterator[Row]:
    """The rows of each table that has a column of hypotheses, or of names and descriptions."""
    header: list[str] = []
    for (number, line), (_, below) in zip(lines, [*lines[1:], (0, "")], strict=True):
        cells = [
            cell.strip().replace("\\|", "|").replace("<br>", "\n")
            for cell in re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))
        ]
        if "|" not in line:
            header = []
        elif "|" in below and _TABLE_RULE.fullmatch(below):
            fields = {field_of(cell) for cell in cells}
            if "hypothesis" in fields or {"name", "description"} <= fields:
                header = [cell.strip("*_") for cell in cells]
            else:
                header = []
        elif header and not _TABLE_RULE.fullmatch(line):
            yield f"line {number}", {name: cell for name, cell in zip(header, cells, strict=False) if cell}
