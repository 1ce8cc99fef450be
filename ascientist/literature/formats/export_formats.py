"""Which format of library a file has. Its text decides, since databases save any of them under any ending."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ascientist.errors import InputError
from ascientist.literature.formats import bibtex, csl, endnote, medline, ris, web_of_science
from ascientist.literature.formats.library_export import LibraryEntry

Reader = Callable[[Path], Iterator[LibraryEntry]]
BY_ENDING: dict[str, Reader] = {
    ".bib": bibtex.entries,
    ".bibtex": bibtex.entries,
    ".ris": ris.entries,
    ".nbib": medline.entries,
    ".enw": endnote.entries,
    ".ciw": web_of_science.entries,
    ".json": csl.entries,
}
_HEADER = 1000  # characters that may stand around the records, such as a database's name and the search
_START = 20_000
_DASH = r"[-\u2013\u2014](?:[ \t]|$)"


class _Format(NamedTuple):
    name: str
    entries: Reader
    mark: re.Pattern[str]  # a line that its records have, and no other format's
    field: re.Pattern[str]  # any line of a record


def _line(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"^[ \t]*(?:{pattern})", re.MULTILINE)


_FORMATS = (
    _Format("RIS", ris.entries, _line(rf"(?:TY|ER)[ \t]{{1,3}}{_DASH}"), _line(rf"[A-Z][A-Z0-9][ \t]{{1,3}}{_DASH}")),
    _Format(
        "PubMed's format",
        medline.entries,
        _line(rf"(?:PMID|OWN|FAU)[ \t]?{_DASH}"),
        _line(rf"[A-Z]{{2,4}}[ \t]{{0,3}}{_DASH}| {{6}}\S"),
    ),
    _Format("EndNote's format", endnote.entries, _line(r"%[0T][ \t]+\S"), _line(r"%\S(?:[ \t]|$)")),
    _Format(
        "Web of Science's format",
        web_of_science.entries,
        _line(r"PT[ \t]+[A-Z][ \t]*$"),
        _line(r"[A-Z][A-Z0-9](?:[ \t]|$)| {3}\S"),
    ),
    _Format(
        "BibTeX",
        bibtex.entries,
        _line(r"@[A-Za-z]+[ \t]*[{(]\s*[^\s,{}()]*\s*,\s*[\w-]+\s*="),
        _line(r"@[A-Za-z]+[ \t]*[{(]|[\w-]+[ \t]*=|%"),
    ),
)
_RIS_RECORD = re.compile(r"^[ \t]*TY[ \t]+-.*\n(?:(?![ \t]*TY[ \t]+-).*\n)*?[ \t]*ER[ \t]+-", re.MULTILINE)
_DOCUMENT = _line(r"#{1,6} +\S|title: |\\[a-z]{3}")  # Markdown, its front matter, or LaTeX
_TITLE_FIELD = _line(r"(?:TI|T1)(?:[ \t]*[-:]|[ \t]+\S)|\{?(?:Title|TITLE)\}?(?:-\w+)?(?::|[ \t]*$)")
_AUTHOR_FIELD = _line(
    r"(?:AU|A1)(?:[ \t]*[-:]|[ \t]+\S)|\{?(?:Author|AUTHOR)(?i:s|\(s\)| names)?\}?(?:-\w+)?(?::|[ \t]*$)"
)
_TAG_FIELD = _line(r"(?:TI|T1|AU|A1|PY|YR|SO|JF|AB)[ \t:-]|\{(?:Title|Author|Year)\}:")
_NOT_READ = {
    "a list of PubMed's summaries or abstracts": re.compile(r"\A\s*1[.:] .{0,300}\b\d{4}\b(?s:.*)\bPMID: ?\d"),
    "Scopus's plain text": re.compile(r"\A\s*Scopus\s+EXPORT DATE"),
    "a list of search results": re.compile(r"(?s:.{0,1000})^(?:Document|Record) #?1 of \d+ *$", re.MULTILINE),
    "XML": re.compile(r"\A\s*<(?:\?xml|xml>|!DOCTYPE Pubmed|PubmedArticle)"),
    "a table of papers": re.compile(
        r'\A\s*(?=(?:.*[\t,;])?"?(?i:(?:article |document )?title|TI)"?(?:[\t,;]|\n))'
        r'(?=(?:.*[\t,;])?"?(?i:authors?|AU)"?(?:[\t,;]|\n))'
    ),
}


def reader_of(path: Path, text: str) -> Reader | None:
    """The reader for the library that this text is, or None for any other text, such as a paper that cites one.

    Raises InputError for an export that no reader takes, which must not pass for one paper.
    A bibliography in a citation style is not recognised, and is read as one paper.
    """
    ending = path.suffix.lower()
    if _is_csl(text) and ending in (*BY_ENDING, ".txt", ".md", ""):
        return csl.entries
    marked = [(found.start(), each) for each in _FORMATS if (found := each.mark.search(text))]
    if marked:
        first = min(marked, key=lambda pair: pair[0])[1]
        if (ending in BY_ENDING and ending != ".json") or _is_mostly_records(text, [each for _, each in marked]):
            _refuse_a_mixture(path, text, first)
            return first.entries
    if ending != ".ris" or not _FORMATS[0].field.search(text):
        _refuse_other_exports(path, text[:_START])
    return None


def _is_csl(text: str) -> bool:
    """Whether it looks like CSL-JSON. It is not parsed, so that a damaged library is named and not passed over."""
    start = text[:_START]
    is_json = re.match(r'\s*(?:\[\s*)?\{\s*"', start)
    return bool(is_json and '"title"' in start and re.search(r'"(?:issued|container-title|family|DOI)"', start))


def _is_mostly_records(text: str, formats: list[_Format]) -> bool:
    """Whether little but records is there. Notes under a heading may still say how to cite one paper."""
    start = min(found.start() for each in formats if (found := each.field.search(text)))
    titles = len(re.findall(r"(?im)^[ \t]*(?:TI|T1|%T)\b|\btitle\s*=", text))
    if r"\begin{document}" in text or (titles < 2 and _DOCUMENT.search(text, 0, start)):
        return False
    paragraphs = re.split(r"\n[ \t]*\n", text[start:])
    prose = start + sum(len(part) for part in paragraphs if not any(each.field.search(part) for each in formats))
    first_mark = min(found.start() for each in formats if (found := each.mark.search(text)))
    return prose <= max(_HEADER, 0.3 * len(text)) and first_mark <= max(3 * _HEADER, 0.3 * len(text))


def _refuse_a_mixture(path: Path, text: str, first: _Format) -> None:
    """Each reader would pass over the other format's records, or take them for fields of its own."""
    if first.entries is ris.entries:  # whose notes may quote anything
        text = _RIS_RECORD.sub(lambda record: "\n" * record[0].count("\n"), text)
    for other in _FORMATS:
        if other is not first and (found := other.mark.search(text)):
            line = text.count("\n", 0, found.start()) + 1
            raise InputError(
                f"{path} line {line}: {other.name} starts here, in a file of {first.name}. "
                "Save each format in a file of its own."
            )


def _refuse_other_exports(path: Path, start: str) -> None:
    kind = next((kind for kind, pattern in _NOT_READ.items() if pattern.match(start)), "")
    if not kind and _has_labelled_records(start):
        kind = "a list of records with labelled fields"
    if kind and (path.suffix.lower() not in (".md", ".markdown") or not _DOCUMENT.search(start)):
        raise InputError(
            f"{path} is {kind}, which cannot be read. Export it as RIS, BibTeX, CSL-JSON or in PubMed's format."
        )


def _has_labelled_records(start: str) -> bool:
    """Whether it is an export such as RefWorks', Ovid's, Embase's or ProQuest's."""
    title = _TITLE_FIELD.search(start)
    if not title or title.start() > _HEADER or r"\documentclass" in start:
        return False
    titles, authors = len(_TITLE_FIELD.findall(start)), len(_AUTHOR_FIELD.findall(start))
    return min(titles, authors) > 1 or len(set(_TAG_FIELD.findall(start))) > 2
