"""Text, title and authors from LaTeX source."""

import re
from collections.abc import Iterator
from pathlib import Path

from pylatexenc.latex2text import LatexNodes2Text

from ascientist.literature.latex_source import argument, body, expand_macros, gather
from ascientist.records.paper import Paper

SUFFIXES = (".tex", ".latex")
_NOTES = "thanks|footnote|inst|textsuperscript|affiliation|email|href"


def read(path: Path) -> tuple[Paper, str]:
    source = expand_macros(path, gather(path).text)
    for start, end, _ in reversed(list(_commands(source, _NOTES))):
        source = source[:start] + source[end:]
    titles, authors, dates = (
        [value for _, _, value in _commands(source, names)] for names in ("title|icmltitle", "author", "date")
    )
    people = [person.split("\\\\")[0] for author in authors for person in re.split(r"\\(?:and|And|AND)\b", author)]
    names = [name for person in people for name in re.split(r",| and ", _plain(re.sub(r"\$.*?\$", "", person)))]
    year = re.search(r"\b(19|20)\d\d\b", " ".join(dates))
    title = _plain(titles[0].replace("\\\\", " ")) if titles else ""
    text = re.sub(r"\n\s*\n\s*", "\n\n", _plain(body(source).replace(r"\maketitle", ""))).strip()
    return Paper(title=title, authors=names, year=int(year[0]) if year else None), text and f"{title}\n\n{text}"


def _plain(source: str) -> str:
    try:
        return str(LatexNodes2Text(math_mode="verbatim").latex_to_text(source))
    except (RecursionError, IndexError, KeyError, TypeError, AttributeError):
        return source  # the converter trips on some macros, and a model reads LaTeX well enough


def _commands(source: str, names: str) -> Iterator[tuple[int, int, str]]:
    """Where each such command starts and ends, and its argument."""
    end = 0
    for match in re.finditer(rf"\\(?:{names})\b\s*(?:\[[^\]]*\])?", source):
        if match.start() >= end and (found := argument(source, match.end())):
            value, end = found
            yield match.start(), end, value
