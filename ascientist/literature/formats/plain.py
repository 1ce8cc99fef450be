"""A paper from Markdown or plain text, with YAML front matter if there is any."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ascientist.literature.identifiers import arxiv_in, doi_in
from ascientist.literature.reading import BANNER, REFERENCES, USUAL_SECTIONS, PaperReading, year_in
from ascientist.records.ideas.paper import Paper, Section
from ascientist.text import printable, read_text
from ascientist.yaml_text import YamlError, text_documents

MAX_MB = 10


def read(path: Path) -> PaperReading:
    whole = printable(read_text(path, MAX_MB).replace("\f", "\n")).replace("\N{NO-BREAK SPACE}", " ").strip()
    front, text = _front_matter(whole)
    lines = [line.strip() for line in text.splitlines() if any(map(str.isalnum, line))]
    first = next((line for line in lines[:5] if not BANNER.match(line)), lines[0] if lines else "")
    heading = next((line for line in lines[:10] if line.startswith("# ")), first)
    title = _scalar(front.get("title")) or re.sub(r"^#+\s+|\s+#+$|^title:\s*", "", heading, flags=re.I).strip("*")
    authors = front.get("authors") or front.get("author") or []
    if not isinstance(authors, list):
        authors = re.split(r"[,;]| and ", _scalar(authors))
    names = [_scalar(author.get("name") if isinstance(author, dict) else author) for author in authors]
    paper = Paper(
        title=title,
        authors=names,
        year=year_in(_scalar(front.get("year") or front.get("date"))),
        abstract=_scalar(front.get("abstract")),
        doi=doi_in(_scalar(front.get("doi"))),
        arxiv=arxiv_in(f"arXiv:{_scalar(front.get('arxiv'))}"),
    )
    headings = [(found, section) for found, section in _headings(text) if section.title != title]
    top = min((section.level for _, section in headings), default=1)
    for at, (found, section) in enumerate(headings, 1):
        section.level -= top - 1
        paper.sections.append(section)
        if REFERENCES.fullmatch(section.title):
            end = headings[at][0].start() if at < len(headings) else len(text)
            paper.references += _entries(text[found.end() : end])
    reading = PaperReading(paper, text)
    if not front and re.match(r"---[ \t]*\n\w+:", text):
        reading.notices.append(
            f"{path}: its front matter is not valid YAML, so its authors and year are unknown. "
            "Put quotes around each value that has a colon."
        )
    return reading


def _headings(text: str) -> Iterator[tuple[re.Match[str], Section]]:
    """Markdown's headings, or where there are none, the lines that hold only the name of a usual section."""
    prose = re.sub(r"^(```|~~~).*?(?:^\1|\Z)", lambda code: " " * len(code[0]), text, flags=re.DOTALL | re.MULTILINE)
    marked = list(re.finditer(r"^(#{1,4}) +(.{1,200})$|^(\w.{0,200})\n(?:={3,}|-{3,}) *$", prose, re.MULTILINE))
    named = rf"^()((?:[\d.]{{1,6}} +)?(?:{USUAL_SECTIONS.pattern})):? *$"
    if len(marked) < 2:
        marked += re.finditer(named, prose, re.MULTILINE | re.IGNORECASE)
    for found in marked:
        words = (found[2] or found[3]).strip("#* ")
        number = re.match(r"(\d{1,2}(?:\.\d+)*)\.? +|", words)
        assert number
        yield found, Section(title=words[number.end() :], number=number[1] or "", level=len(found[1] or "#"))


def _entries(text: str) -> list[str]:
    listed = re.split(r"^ {0,3}(?:[-*] +(?:\[\d+\] *)?|\[\d+\] *|\d{1,3}[.)] +)", text, flags=re.MULTILINE)
    return listed[1:] or text.strip().split("\n\n" if "\n\n" in text.strip() else "\n")


def _scalar(value: object) -> str:
    return value if isinstance(value, str) else ""


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    if match := re.match(r"---[ \t]*\n(.{0,10000}?)\n(?:---|\.\.\.)[ \t]*\n", text, re.DOTALL):
        try:
            front, *others = text_documents(match[1]) or [None]
        except YamlError:
            return {}, text
        if isinstance(front, dict) and not others:
            return front, f"{_scalar(front.get('abstract'))}\n\n{text[match.end() :]}".strip()
    return {}, text
