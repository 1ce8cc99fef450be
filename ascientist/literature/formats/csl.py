"""CSL-JSON, which is also the form of Crossref's records."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ascientist.errors import InputError
from ascientist.literature.formats.library_export import MAX_MB, LibraryEntry, identified
from ascientist.literature.reading import year_in
from ascientist.records.ideas.paper import Paper
from ascientist.text import read_json

_NAME_PARTS = ("given", "dropping-particle", "non-dropping-particle", "family", "suffix", "literal", "name")


def entries(path: Path) -> Iterator[LibraryEntry]:
    value = read_json(path, MAX_MB)
    items = value.get("items", [value]) if isinstance(value, dict) else value
    if not isinstance(items, list) or not any(isinstance(item, dict) and _is_item(item) for item in items):
        raise InputError(f"{path} is not CSL-JSON. Export the library as CSL JSON, BibTeX or RIS.")
    for number, item in enumerate(items, 1):
        yield LibraryEntry(f"item {number}", paper_of(item) if isinstance(item, dict) else None)


def paper_of(item: dict[str, Any]) -> Paper:
    people = item.get("author") or item.get("editor") or []
    notes = [_text(item.get(key)) for key in ("note", "number")]
    pmid = re.search(r"PMID: ?(\d+)", f"PMID:{_text(item.get('PMID'))} {notes[0]}")
    paper = Paper(
        title=": ".join(filter(None, [_text(item.get("title")), _text(item.get("subtitle"))])),
        authors=[_name(person) for person in (people if isinstance(people, list) else [people])],
        year=year_in(item.get("issued")),
        abstract=_text(item.get("abstract")),
        venue=_text(item.get("container-title") or item.get("publisher")),
        doi=_text(item.get("DOI") or item.get("doi")),
        url=_text(item.get("URL") or item.get("url")),
        pmid=pmid[1] if pmid else "",
    )
    return identified(paper, *notes)


def _is_item(item: dict[str, Any]) -> bool:
    return "title" in item and bool(item.keys() & {"type", "author", "issued", "DOI"})


def _text(value: object) -> str:
    """A field as text. Crossref gives a list where the format has text."""
    if isinstance(value, list) and value:
        value = value[0]
    return str(value) if isinstance(value, str | int) else ""


def _name(person: object) -> str:
    return " ".join(_text(person.get(part)) for part in _NAME_PARTS) if isinstance(person, dict) else _text(person)
