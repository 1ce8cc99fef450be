"""PubMed's format, also called MEDLINE or .nbib. ERIC writes it too, with no PubMed ids."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from ascientist.literature.formats.library_export import (
    LibraryEntry,
    TaggedRecord,
    given_first,
    identified,
    initials_first,
    library_text,
)
from ascientist.literature.reading import year_in
from ascientist.records.ideas.paper import Paper

_TAGGED = re.compile(r" {0,3}([A-Z]{2,4})\s{0,3}[-\u2013\u2014](?:\s+(.*)|$)")
_ONCE = {"PMID", "OWN", "DP", "TI"}


def entries(path: Path) -> Iterator[LibraryEntry]:
    for record in _records(textwrap.dedent(library_text(path))):
        yield record.run_together() if record.repeats("TI") else record.entry(_paper(record))


def _records(text: str) -> list[TaggedRecord]:
    """An empty line ends a record only if a field comes again after it: some editors double the line ends."""
    records: list[TaggedRecord] = []
    for block in _blocks(text):
        if not records or records[-1].fields.keys() & block.fields.keys() & _ONCE:
            records.append(block)
        else:
            for tag, values in block.fields.items():
                records[-1].fields.setdefault(tag, []).extend(values)
    return records


def _blocks(text: str) -> list[TaggedRecord]:
    blocks: list[TaggedRecord] = []
    after_gap = True
    for number, line in enumerate(text.split("\n"), 1):
        if found := _TAGGED.match(line):
            if after_gap or not blocks or found[1] == "PMID":
                blocks.append(TaggedRecord(number))
            blocks[-1].add(found[1], found[2] or "")
        elif blocks and (line[:1].isspace() or not after_gap):
            blocks[-1].continue_field(line)
        after_gap = not line.strip()
    return blocks


def _paper(record: TaggedRecord) -> Paper:
    pmid = re.match(r"\d*", record.first("PMID"))
    assert pmid
    title = record.first("TI", "BTI")
    if title in ("", "[Not Available]."):  # an article with no English title
        title = record.first("TT") or title
    # Records from before 2002 have only the short names.
    people = list(map(given_first, record.values("FAU"))) or list(map(initials_first, record.values("AU")))
    paper = Paper(
        title=title.removesuffix("."),
        authors=[*people, *record.values("CN")],
        year=year_in(record.first("DP")),
        abstract=record.first("AB", "OAB"),
        venue=record.first("JT", "TA", "PB"),
        doi=next((value for value in record.values("LID", "AID") if re.search(r"\[doi\]|doi\.org/", value)), ""),
        pmid=pmid[0],
        url=f"https://pubmed.ncbi.nlm.nih.gov/{pmid[0]}/" if pmid[0] else "",
    )
    return identified(paper)
