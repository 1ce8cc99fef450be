"""RIS. Parsers for it drop a record with no closing line without a word, so its few rules are kept here."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from ascientist.literature.formats.library_export import (
    LibraryEntry,
    TaggedRecord,
    doi_among,
    given_first,
    identified,
    library_text,
)
from ascientist.literature.identifiers import doi_in
from ascientist.literature.reading import year_in
from ascientist.records.ideas.paper import Paper

_TAGGED = re.compile(r"\s*([A-Z][A-Z0-9])\s{1,3}[-\u2013\u2014](?:\s+(.*)|$)")
_TITLES = ("TI", "T1")


def entries(path: Path) -> Iterator[LibraryEntry]:
    for record in _records(library_text(path)):
        if record.repeats(*_TITLES) and ("TY" not in record.fields or record.repeats("PY", "Y1", "DO")):
            yield record.run_together()
            continue
        files = [unquote(link[7:]) if link.startswith("file://") else link for link in record.values("L1")]
        yield record.entry(_paper(record), files)


def _records(text: str) -> list[TaggedRecord]:
    records: list[TaggedRecord] = []
    record = None
    for number, line in enumerate(text.split("\n"), 1):
        found = _TAGGED.match(line)
        if not found:
            if record:
                record.continue_field(line)
        elif found[1] in ("ER", "EF"):
            record = None
        else:
            if record is None or (found[1] == "TY" and record.fields.keys() & {"TY", *_TITLES}):
                record = TaggedRecord(number)
                records.append(record)
            record.add(found[1], found[2] or "")
    return records


def _paper(record: TaggedRecord) -> Paper:
    people = record.values("AU") or record.values("A1")
    paper = Paper(
        title=record.first(*_TITLES, "CT", "BT"),
        authors=[given_first(name) for names in people for name in re.split(r"(?<!&amp); ", names)],
        year=year_in(record.first("PY", "Y1", "DA")),
        abstract=record.first("AB", "N2"),
        venue=record.first("T2", "JF", "JO", "JA", "J2", "PB"),
        # The standard came late to DO, so each database had chosen a field of its own.
        doi=doi_in(record.first("DO", "DI")) or doi_among(record.values("L3", "M3", "UR", "L2", "LK", "N1", "M1")),
        url=record.first("UR"),
    )
    # Ovid lists the works that a paper cites under M1, with their arXiv ids.
    return identified(paper, record.first("AN"), *(value for value in record.values("M1") if len(value) < 50))
