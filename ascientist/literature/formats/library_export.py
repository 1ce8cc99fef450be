"""What a reference manager's export holds, whatever its format."""

from dataclasses import dataclass, field
from pathlib import Path

from ascientist.literature.identifiers import arxiv_in, doi_in, parse
from ascientist.records.ideas.paper import Paper
from ascientist.text import printable, read_text

MAX_MB = 50


@dataclass
class LibraryEntry:
    where: str  # such as "line 12"
    paper: Paper | None = None  # None where it cannot be read
    attachments: list[str] = field(default_factory=list)


def library_text(path: Path) -> str:
    """Without the marks that joining several exports leaves inside, or the spaces that pasting one brings."""
    return printable(read_text(path, MAX_MB)).replace("\ufeff", "").replace("\xa0", " ")


def identified(paper: Paper, *fields: str) -> Paper:
    """With the identifiers that managers leave in an entry's address, notes or number."""
    address = parse(paper.url)
    paper.doi = doi_in(paper.doi) or (address.value if address and address.kind == "doi" else "")
    paper.arxiv = arxiv_in(" ".join([paper.doi, paper.url, paper.venue, *fields]))
    if address and address.kind == "pmid":
        paper.pmid = address.value
    return paper


def given_first(name: str) -> str:
    """ "Lee, Ann" as "Ann Lee"."""
    family, *rest = (part.strip() for part in name.split(","))
    return " ".join(filter(None, [*rest[:1], family, *rest[1:]]))
