"""EndNote's tagged format (.enw), which Google Scholar also writes, and the older "refer" that it extends."""

import re
from collections.abc import Iterator
from pathlib import Path

from ascientist.literature.formats.library_export import (
    LibraryEntry,
    TaggedRecord,
    doi_among,
    given_first,
    identified,
    library_text,
)
from ascientist.literature.reading import year_in
from ascientist.records.ideas.paper import Paper

_TAGGED = re.compile(r"\s*%(\S)(?:\s+(.*)|$)")


def entries(path: Path) -> Iterator[LibraryEntry]:
    for record in _records(library_text(path)):
        yield record.run_together() if record.repeats("T") else record.entry(_paper(record), record.values(">"))


def _records(text: str) -> list[TaggedRecord]:
    """EndNote starts each record with %0. In refer, only an empty line parts them."""
    typed = re.search(r"^[ \t]*%0\s", text, re.MULTILINE)
    records: list[TaggedRecord] = []
    after_gap = True
    for number, line in enumerate(text.split("\n"), 1):
        if found := _TAGGED.match(line):
            if not records or found[1] == "0" or (after_gap and not typed):
                records.append(TaggedRecord(number))
            records[-1].add(found[1], found[2] or "")
        elif records and (not after_gap or records[-1].last_tag == "X"):  # an abstract can have paragraphs
            records[-1].continue_field(line)
        after_gap = not line.strip()
    return records


def _paper(record: TaggedRecord) -> Paper:
    paper = Paper(
        title=record.first("T"),
        authors=[given_first(name) for names in record.values("A") for name in names.split("; ")],
        year=year_in(record.first("D", "8")),
        abstract=record.first("X"),
        venue=record.first("J", "B", "I"),
        doi=doi_among(record.values("R", "U", "M", "1", "Z")),
        url=record.first("U"),
    )
    return identified(paper, record.first("R"), record.first("M"))
