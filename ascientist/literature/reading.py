"""What every reader gives back."""

import hashlib
import html
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from ascientist.errors import InputError
from ascientist.literature.identifiers import Identifier
from ascientist.records.ideas.paper import Paper
from ascientist.text import one_line, printable

MAX_ABSTRACT = 5000
REFERENCES = re.compile(r"references(?: cited| and notes)?|bibliography|(?:literature|works) cited", re.IGNORECASE)
USUAL_SECTIONS = re.compile(
    r"abstract|introduction|background|related works?|(?:materials and )?methods?|methodology|experiments"
    r"|results(?: and discussion)?|discussion|conclusions?|limitations|acknowledge?ments?|appendix|appendices"
    rf"|ethics statement|supplementary materials?|{REFERENCES.pattern}",
    re.IGNORECASE,
)
# What publishers print above a title.
BANNER = re.compile(
    r"(?:the )?(?:\w+ )?(?:journal|proceedings|transactions) o[fn] |(?:under review|published|accepted) (?:as|at|in)\b"
    r"|(?:preprint|contents lists available|available online|downloaded from|provided proper attribution)\b"
    r"|(?:(?:original|research|review) (?:article|paper|research)|open access|abstract|article|letter)$|arxiv:|https?:",
    re.IGNORECASE,
)
_TAG = re.compile(r"</?(?:(?:jats|mml):[\w-]+|i|b|em|strong|su[bp]|sc|scp|span|p|br|h\d|italic|bold)(?:\s[^<>]*)?/?>")


@dataclass
class PaperReading:
    paper: Paper
    text: str
    original: tuple[str, Path | bytes] | None = None  # its file's ending, and the file
    notices: list[str] = field(default_factory=list)
    identifiers: list[Identifier] = field(default_factory=list)  # those on a PDF's first page that may be its own


def finished(reading: PaperReading, source: Path) -> PaperReading:
    """With its text made plain, its sections located and its digest. Raises InputError if it has no text."""
    paper = reading.paper
    reading.text = text = unicodedata.normalize("NFKC", printable(reading.text.replace("\f", "\n"))).strip()
    if not text:
        raise InputError(f"{source} has no text. Check that it is the right file.")
    paper.title = _line(paper.title)[:300] or source.stem
    paper.authors = [name for author in paper.authors if (name := _line(author))]
    paper.references = [entry[:1000] for reference in paper.references if (entry := _line(reference))]
    paper.digest = hashlib.sha256(" ".join(text.split()).encode()).hexdigest()
    _locate_sections(paper, text)
    for section, following in zip(paper.sections, paper.sections[1:], strict=False):
        if section.title.lower() == "abstract" and not paper.abstract:
            paper.abstract = re.sub(r"\A\W*abstract\W*", "", text[section.start : following.start], flags=re.I)
    paper.abstract = _line(paper.abstract)[:MAX_ABSTRACT]
    return reading


def catalogued(paper: Paper) -> PaperReading:
    """A library's or a service's record, whose text is its title and abstract."""
    paper.title = _without_markup(paper.title)[:300]
    paper.authors = [name for author in paper.authors if (name := _without_markup(author))]
    abstract = re.sub(r"</(?:jats:)?(?:title|p|h\d)>|<br\s*/?>", " ", paper.abstract)
    paper.abstract = re.sub(r"\Aabstract\b\W*", "", _without_markup(abstract), flags=re.IGNORECASE)[:MAX_ABSTRACT]
    paper.venue = _without_markup(paper.venue)
    paper.url = one_line(paper.url)
    if not paper.url.startswith(("https://", "http://")):  # it will be shown as a link
        paper.url = ""
    paper.catalogued = True
    paper.full_text = False
    return PaperReading(paper, f"{paper.title}\n\n{paper.abstract}".strip())


def year_in(text: object) -> int | None:
    found = re.search(r"(?<!\d)(1[5-9]|20)\d\d(?!\d)", str(text))
    return int(found[0]) if found else None


def letters(text: str) -> str:
    """Only its letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def _line(text: str) -> str:
    return one_line(unicodedata.normalize("NFKC", text))


def _without_markup(text: str) -> str:
    return _line(_TAG.sub("", html.unescape(text)))


def _locate_sections(paper: Paper, text: str) -> None:
    """Finds each heading after the one before it, as a line of its own where there is one."""
    at = 0
    for section in paper.sections:
        section.title = _line(section.title)
        heading = (
            rf"^[#*\d. ]{{0,12}}(?i:appendix )?(?:{re.escape(section.number)}\W{{0,3}})?{re.escape(section.title)}"
        )
        for pattern in (rf"{heading}[#*:. ]*$", heading):
            if found := re.compile(pattern, re.MULTILINE).search(text, at, at + 300_000):
                at = found.start()
                break
        section.start = at
