"""The cited records, as a list and as BibTeX."""

from collections.abc import Sequence

from ascientist.records.ideas.paper import Paper
from ascientist.reports.typeset.latex import escaped
from ascientist.text import one_line


def entry(paper: Paper) -> str:
    authors = ", ".join(paper.authors[:8])
    if len(paper.authors) > 8:
        authors += ", and others"
    parts = (authors, paper.title, paper.venue, str(paper.year or ""), paper.identifier)
    return " ".join(f"{one_line(part).rstrip('.')}." for part in parts if part)


def bibtex(papers: Sequence[Paper]) -> str:
    entries = []
    for paper in papers:
        fields = {
            "title": f"{{{_escaped(paper.title)}}}",
            "author": " and ".join(_name(author) for author in paper.authors),
            "howpublished": _escaped(paper.venue),
            "year": str(paper.year or ""),
            "note": _escaped(paper.identifier),
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        entries.append(f"@misc{{{paper.id},\n{lines}}}\n")
    return "\n".join(entries)


def _name(author: str) -> str:
    """Writes an author, in braces where BibTeX would split a body's name at its commas or at an "and"."""
    return f"{{{_escaped(author)}}}" if author.count(",") > 1 or " and " in author else _escaped(author)


def _escaped(text: str) -> str:
    return escaped(one_line(text))
