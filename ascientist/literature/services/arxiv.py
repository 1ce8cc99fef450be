"""arXiv: Atom feeds, and each paper's source or PDF."""

import re

from defusedxml import ElementTree

from ascientist.literature.identifiers import Identifier, arxiv_in
from ascientist.literature.reading import year_in
from ascientist.literature.services.host import Host
from ascientist.literature.services.web import Web
from ascientist.records.ideas.paper import Paper

HOST = Host("arXiv", interval=3, throttle_status=406)
FILES = Host("arXiv", interval=3, throttle_status=406)  # one limit for both, but either can be down alone
_SITE = "https://export.arxiv.org"
_NAMESPACES = {"": "http://www.w3.org/2005/Atom", "arxiv": "http://arxiv.org/schemas/atom"}


def search(web: Web, text: str, offset: int, limit: int) -> list[Paper]:
    # Bare words, since brackets and quotes are the query language's own. It ranks by how many of them match.
    words = " OR ".join(f"all:{word}" for word in re.findall(r"\w+", text.lower()))
    query: dict[str, str | int] = {"search_query": words, "sortBy": "relevance", "start": offset, "max_results": limit}
    return web.get(HOST, f"{_SITE}/api/query", query, read) or []


def look_up(web: Web, wanted: Identifier) -> Paper | None:
    if wanted.kind != "arxiv":
        return None
    papers = web.get(HOST, f"{_SITE}/api/query", {"id_list": wanted.value + wanted.version}, read)
    return papers[0] if papers else None


def downloads(wanted: Identifier) -> list[str]:
    """The LaTeX source first, which keeps formulas and has no columns to undo."""
    return [f"{_SITE}/{kind}/{wanted.value}{wanted.version}" for kind in ("e-print", "pdf")]


def read(body: bytes) -> list[Paper]:
    feed = ElementTree.fromstring(body)
    if not feed.tag.endswith("}feed"):
        raise ValueError("it is no Atom feed")
    papers = []
    for entry in feed.findall("entry", _NAMESPACES):
        address = entry.findtext("id", "", _NAMESPACES)
        summary = entry.findtext("summary", "", _NAMESPACES)
        if "/api/errors" in address:  # an error can come as an entry, with status 200
            raise ValueError(summary)
        paper = Paper(
            title=entry.findtext("title", "", _NAMESPACES),
            authors=[name.text or "" for name in entry.findall("author/name", _NAMESPACES)],
            year=year_in(entry.findtext("published", "", _NAMESPACES)),
            abstract=summary,
            venue=entry.findtext("arxiv:journal_ref", "", _NAMESPACES),
            doi=entry.findtext("arxiv:doi", "", _NAMESPACES).lower().partition(" ")[0],
            arxiv=arxiv_in(address),
            url=f"https://arxiv.org/abs/{arxiv_in(address)}",
        )
        papers.append(paper)
    return papers
