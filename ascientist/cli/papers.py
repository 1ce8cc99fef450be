"""Commands on papers."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli import output
from ascientist.cli.app import HERE, Encoding, Folder, Json, app
from ascientist.cli.command_list import CommandList
from ascientist.cli.intake import partly
from ascientist.records.ideas.paper import Found, Hit, Paper
from ascientist.text import count

papers = typer.Typer(cls=CommandList, help="Add, list, search and find papers.")
app.add_typer(papers, name="papers")

Words = Annotated[list[str], Argument(metavar="TEXT", help="What to look for.")]
Limit = Annotated[int, Option("--limit", "-n", help="The most papers to show.")]


@papers.command("add")
def add_papers(
    sources: Annotated[
        list[str],
        Argument(metavar="FILE-OR-ID...", help="Files, folders, arXiv ids, DOIs, PubMed ids (PMID:123) or URLs."),
    ],
    encoding: Encoding = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Add papers from files, identifiers or URLs.

    Files are PDF, LaTeX, Markdown or text. A library's export, as from Zotero, is BibTeX, RIS, CSL-JSON, or the format
    of PubMed, EndNote or Web of Science. What cannot be read is named, the rest is added, and the exit status is 2.
    """
    with partly(as_json, _json_of):
        show_papers(as_json, Study(folder).add_papers(*sources, encoding=encoding))


@papers.command("list")
def list_papers(folder: Folder = HERE, as_json: Json = False) -> None:
    """List the papers."""
    show_papers(as_json, Study(folder).papers())


@papers.command()
def show(
    id: Annotated[str, Argument(metavar="PAPER", help="A paper's id, such as paper-1.")],
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Show a paper's abstract, sections and references."""
    paper = Study(folder).paper(id)
    lines = list(_lines(paper))
    if paper.identifier:
        lines.append(f"  {paper.identifier}")
    lines += ["", _wrapped(paper.abstract), ""]
    lines += ["  " * section.level + f"{section.number} {section.title}".strip() for section in paper.sections]
    lines += ["", *(f"  [{number}] {text}" for number, text in enumerate(paper.references, 1))]
    output.emit(as_json, _json_of(paper), lines)


@papers.command()
def remove(
    ids: Annotated[list[str], Argument(metavar="PAPER...", help="The papers' ids, such as paper-1.")],
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Remove papers that no idea came from.

    If an idea came from one of them, none is removed, because reports cite it.
    """
    removed = Study(folder).remove_papers(*ids)
    output.emit(as_json, list(map(_json_of, removed)), [f"Removed {paper.id}  {paper.title}" for paper in removed])


@papers.command()
def search(words: Words, limit: Limit = 10, folder: Folder = HERE, as_json: Json = False) -> None:
    """Search the study's papers.

    It searches by words and by meaning, and shows each paper's best passages.
    """
    show_papers(as_json, Study(folder).search_papers(" ".join(words), limit), "None of the study's papers matches.")


@papers.command()
def index(folder: Folder = HERE, as_json: Json = False) -> None:
    """Prepare a large library for searching.

    It embeds every passage now. Otherwise each search embeds a part of them.
    """
    passages = Study(folder).index_papers()
    output.emit(as_json, {"passages": passages}, [f"The index has {count(passages, 'passage')}."])


@papers.command()
def find(
    words: Words,
    limit: Limit = 10,
    services: Annotated[
        list[str] | None,
        Option(
            "--service",
            help="Ask only this service: arxiv, semanticscholar, openalex, crossref or pubmed. May be repeated.",
        ),
    ] = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Look for papers at the scholarly services.

    It asks arXiv, Semantic Scholar, OpenAlex, Crossref and PubMed, and adds nothing. `papers add` takes the identifier
    that stands before each title.
    """
    show_papers(as_json, Study(folder).find_papers(" ".join(words), limit, services), "Nothing was found.")


def show_papers(
    as_json: bool, found: Sequence[Paper], empty: str = "No papers yet. Add some with `ascientist papers add`."
) -> None:
    output.emit(as_json, list(map(_json_of, found)), [line for paper in found for line in _lines(paper)] or [empty])


def _json_of(paper: Paper) -> dict[str, Any]:
    return {**paper.model_dump(mode="json", exclude={"digest"}), "identifier": paper.identifier}


def _lines(paper: Paper) -> Iterator[str]:
    names = ", ".join(paper.authors[:2])
    if len(paper.authors) > 2:
        names += " and others"
    facts = [names, str(paper.year or "")]
    if isinstance(paper, Found):
        facts.append(f"from {', '.join(paper.services)}")
        if paper.id:
            facts.append(f"in the study as {paper.id}")
    elif not paper.full_text:
        facts.append("abstract only" if paper.abstract else "title only")
    yield f"{paper.identifier if isinstance(paper, Found) else paper.id}  {paper.title}"
    if any(facts):
        yield f"  {'; '.join(filter(None, facts))}"
    if isinstance(paper, Hit):
        for passage in paper.passages[:2]:
            yield _wrapped(f"[{passage.section}] {passage.text}" if passage.section else passage.text, "  > ")


def _wrapped(text: str, indent: str = "  ") -> str:
    return textwrap.fill(text, 116, initial_indent=indent, subsequent_indent=indent)
