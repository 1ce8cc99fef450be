"""RIS. Parsers for it drop a record with no closing line without a word, so its few rules are kept here."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from ascientist.literature.formats.library_export import LibraryEntry, given_first, identified, library_text
from ascientist.literature.reading import year_in
from ascientist.records.ideas.paper import Paper

_TAGGED = re.compile(r"\s*([A-Z][A-Z0-9])\s{1,3}[-\u2013\u2014](?:\s+(.*)|$)")
Tags = dict[str, list[str]]


def entries(path: Path) -> Iterator[LibraryEntry]:
    records: list[tuple[int, Tags]] = []
    tag = "ER"
    for number, line in enumerate(library_text(path).split("\n"), 1):
        if found := _TAGGED.match(line):
            if found[1] == "TY" or (tag == "ER" and found[1] not in ("ER", "EF")):
                records.append((number, {}))
            tag = "ER" if found[1] == "EF" else found[1]
            if tag != "ER":
                records[-1][1].setdefault(tag, []).append((found[2] or "").strip())
        elif tag != "ER" and line.strip():
            records[-1][1][tag][-1] += f" {line.strip()}"
    for number, tags in records:
        files = [unquote(link[7:]) if link.startswith("file://") else link for link in tags.get("L1", [])]
        yield LibraryEntry(f"line {number}", _paper(tags), files)


def _paper(tags: Tags) -> Paper:
    def first(*names: str) -> str:
        return next((value for name in names for value in tags.get(name, []) if value), "")

    paper = Paper(
        title=first("TI", "T1", "CT", "BT"),
        authors=[given_first(name) for name in tags.get("AU") or tags.get("A1") or []],
        year=year_in(first("PY", "Y1", "DA")),
        abstract=first("AB", "N2"),
        venue=first("T2", "JF", "JO", "JA", "J2", "PB"),
        doi=first("DO"),
        url=first("UR"),
    )
    return identified(paper, first("AN"), first("M1"))
