"""What a reference manager's export holds, whatever its format."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ascientist.literature.identifiers import arxiv_in, doi_in, parse
from ascientist.records.ideas.paper import Paper
from ascientist.text import printable, read_text, unfenced

MAX_MB = 50


@dataclass
class LibraryEntry:
    where: str  # such as "line 12"
    paper: Paper | None = None  # None where it cannot be read
    attachments: list[str] = field(default_factory=list)
    fault: str = "the entry cannot be read. Check its braces, quotes and commas."  # said where there is no paper


@dataclass
class TaggedRecord:
    """One record of a format in which each field starts a line with its tag."""

    line: int
    fields: dict[str, list[str]] = field(default_factory=dict)
    last_tag: str = ""

    def add(self, tag: str, value: str) -> None:
        self.fields.setdefault(tag, []).append(value.strip())
        self.last_tag = tag

    def continue_field(self, text: str) -> None:
        """Appends a wrapped line to the last field."""
        values = self.fields[self.last_tag]
        values[-1] = f"{values[-1]} {text.strip()}".strip()

    def values(self, *tags: str) -> list[str]:
        """Those of all these tags, in the tags' order, without empty ones."""
        return [value for tag in tags for value in self.fields.get(tag, []) if value]

    def first(self, *tags: str) -> str:
        return next(iter(self.values(*tags)), "")

    def repeats(self, *tags: str) -> bool:
        return any(len(self.values(tag)) > 1 for tag in tags)

    def entry(self, paper: Paper, attachments: list[str] | None = None) -> LibraryEntry:
        return LibraryEntry(f"line {self.line}", paper, attachments or [])

    def run_together(self) -> LibraryEntry:
        """The refusal of a record that has the fields of several."""
        fault = "several records run together here, with no mark where each starts. Export the library as RIS."
        return LibraryEntry(f"line {self.line}", fault=fault)


def library_text(path: Path) -> str:
    """Without the marks that joining exports leaves inside, or the spaces and code fence that pasting brings."""
    return unfenced(printable(read_text(path, MAX_MB)).replace("\ufeff", "").replace("\xa0", " "))


def identified(paper: Paper, *fields: str) -> Paper:
    """With the identifiers that managers leave in an entry's address, notes or number."""
    address = parse(paper.url)
    paper.doi = doi_in(paper.doi) or (address.value if address and address.kind == "doi" else "")
    paper.arxiv = arxiv_in(" ".join([paper.doi, paper.url, paper.venue, *fields]))
    if address and address.kind == "pmid":
        paper.pmid = address.value
    return paper


def doi_among(values: list[str]) -> str:
    """The first value that is a DOI or a link to one. A DOI inside a longer note may be another work's."""
    for value in values:
        # A library's proxy rewrites doi.org as doi-org.proxy.example.edu.
        identifier = parse(re.sub(r"^https?://(?:dx[.-])?doi[.-]org\b[^/]*/", "doi:", value))
        if identifier and identifier.kind == "doi":
            return identifier.value
    return ""


def initials_first(name: str) -> str:
    """ "van Dam BJ" as "BJ van Dam". A name with a comma is turned at the comma."""
    if found := re.fullmatch(r"([^,]+) ([A-Z]{1,3})( Jr| Sr| \d\w\w)?", name):
        return f"{found[2]} {found[1]}{found[3] or ''}"
    return given_first(name)


def given_first(name: str) -> str:
    """ "Lee, Ann" as "Ann Lee"."""
    family, *rest = (part.strip() for part in name.split(","))
    return " ".join(filter(None, [*rest[:1], family, *rest[1:]]))
