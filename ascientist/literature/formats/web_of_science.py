"""Web of Science's plain text, which it names savedrecs.txt or savedrecs.ciw."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from ascientist.literature.formats.library_export import (
    LibraryEntry,
    TaggedRecord,
    given_first,
    identified,
    library_text,
)
from ascientist.literature.reading import year_in
from ascientist.records.ideas.paper import Paper

_TAGGED = re.compile(r" ?([A-Z][A-Z0-9])(?:\s+(.*)|$)")
_ONE_A_LINE = ("AU", "AF", "CA")


def entries(path: Path) -> Iterator[LibraryEntry]:
    for record in _records(textwrap.dedent(library_text(path))):
        yield record.run_together() if record.repeats("TI") else record.entry(_paper(record))


def _records(text: str) -> list[TaggedRecord]:
    records: list[TaggedRecord] = []
    record = None
    for number, line in enumerate(text.split("\n"), 1):
        found = _TAGGED.match(line)
        if found and found[1] in ("FN", "VR", "ER", "EF"):
            record = None
        elif found:
            if record is None or found[1] == "PT":
                record = TaggedRecord(number)
                records.append(record)
            record.add(found[1], found[2] or "")
        elif record and record.last_tag in _ONE_A_LINE:
            record.add(record.last_tag, line)
        elif record:
            record.continue_field(line)
    return records


def _paper(record: TaggedRecord) -> Paper:
    people = record.values("AF") or record.values("AU")
    paper = Paper(
        title=record.first("TI"),
        authors=[*(given_first(name) for name in people if name != "[Anonymous]"), *record.values("CA")],
        year=year_in(record.first("PY", "EA")),
        abstract=record.first("AB"),
        venue=record.first("SO"),
        doi=record.first("DI"),
        pmid=re.sub(r"\D", "", record.first("PM")),
    )
    return identified(paper, record.first("DI"))
