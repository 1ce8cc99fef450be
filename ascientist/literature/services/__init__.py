"""Asking the scholarly services together, so that one that is down costs only its own results."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Protocol

from ascientist.errors import InputError, suggest
from ascientist.literature.identifiers import Identifier
from ascientist.literature.identity import Shelf, merge
from ascientist.literature.reading import catalogued, letters
from ascientist.literature.services import arxiv, crossref, openalex, pubmed, semantic_scholar
from ascientist.literature.services.host import Host
from ascientist.literature.services.web import Unreachable, Web
from ascientist.records.ideas.paper import Found, Paper

PAGE = 100
_RANK_OFFSET = 10  # of reciprocal rank fusion: a paper that two services put tenth ties with one service's first


class Service(Protocol):
    """Both functions raise Unreachable."""

    HOST: Host

    def search(self, web: Web, text: str, offset: int, limit: int) -> list[Paper]:
        """One page, the most relevant first."""

    def look_up(self, web: Web, wanted: Identifier) -> Paper | None:
        """None where the service has no such record, or does not know that kind of identifier."""


SERVICES: dict[str, Service] = {
    "arxiv": arxiv,
    "semanticscholar": semantic_scholar,
    "openalex": openalex,
    "crossref": crossref,
    "pubmed": pubmed,
}


@dataclass
class Answers:
    papers: list[Found] = field(default_factory=list)
    reached: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # service: why


def find(web: Web, text: str, limit: int, names: Sequence[str] = (), *, sparing: bool = False) -> Answers:
    """Up to `limit` papers from each service, made one list in which each paper stands once.

    `sparing` is for searches that come in numbers. OpenAlex allows few with no key, so it is then asked only where
    Semantic Scholar, which covers the same fields, has found nothing.
    """
    for name in names:
        if letters(name) not in SERVICES:
            raise InputError(f'There is no service "{name}"; {suggest(name.lower(), SERVICES)}')
    asked = [SERVICES[key] for key in dict.fromkeys(map(letters, names or list(SERVICES)))]
    results = _ask(web, asked, text, limit, sparing)
    answers = Answers()
    shelf = Shelf([])
    weights: dict[int, float] = {}
    for service in asked:
        name = service.HOST.name
        papers, failure = results[service]
        if failure:
            answers.failures[name] = failure
        if papers or not failure:
            answers.reached.append(name)
        for rank, paper in enumerate(papers):
            found = shelf.known(paper)
            if not isinstance(found, Found):
                found = Found(**dict(paper), services=[])
                answers.papers.append(found)
            merge(found, paper)
            shelf.put(found)
            if name not in found.services:
                found.services.append(name)
                weights[id(found)] = weights.get(id(found), 0) + 1 / (_RANK_OFFSET + 1 + rank)
    answers.papers.sort(key=lambda found: -weights[id(found)])
    return answers


def _ask(
    web: Web, services: Sequence[Service], text: str, limit: int, sparing: bool
) -> dict[Service, tuple[list[Paper], str]]:
    in_reserve = sparing and openalex in services and semantic_scholar in services and not openalex.KEY.read()
    first = [service for service in services if not (in_reserve and service is openalex)]
    with ThreadPoolExecutor(len(first)) as pool:
        results = dict(zip(first, pool.map(lambda service: _pages(web, service, text, limit), first), strict=True))
    if in_reserve:
        papers, failure = results[semantic_scholar]
        if papers and not failure:
            results[openalex] = [], f"OpenAlex was not asked ({openalex.KEY.advice})"
        else:
            results[openalex] = _pages(web, openalex, text, limit)
    return results


def _pages(web: Web, service: Service, text: str, limit: int) -> tuple[list[Paper], str]:
    """What the service gave, and why it stopped early if it did."""
    papers: list[Paper] = []
    size = min(limit, PAGE)
    try:
        for offset in range(0, limit, size):
            page = service.search(web, text, offset, size)
            papers += [paper for paper in page if catalogued(paper).text and paper.title]
            if len(page) < size:
                break
    except Unreachable as error:
        return papers[:limit], str(error)
    return papers[:limit], ""
