"""Searching the study's own papers, and asking the scholarly services for more."""

import re
from collections.abc import Sequence
from functools import cached_property

from ascientist.errors import AscientistError, InputError
from ascientist.literature.search.embedder import Embedder, NoEmbedder
from ascientist.literature.search.passages import Index
from ascientist.records.ideas.paper import Found, Hit, Passage
from ascientist.store.folder import is_study
from ascientist.text import count, typed
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.papers.library import shelf_of, text_of

MAX_RESULTS = 1000
PASSAGES_SHOWN = 3


def embedder_for(workspace: Workspace, work: str) -> Embedder | None:
    """The embedder; or None, with a notice that `work` goes by words alone, where it cannot be had."""
    try:
        return Embedder(workspace.folder / ".cache", workspace.progress.notice)
    except NoEmbedder as why:
        workspace.progress.notice(f"{work} by words alone, not by meaning. The model for meaning is missing: {why}.")
        return None


class Library:
    """The study's papers, ready for any number of searches."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        store = workspace.store
        self._papers = {paper.id: paper for paper in store.papers.all()}
        self.index = Index(store.folder / ".cache", list(self._papers.values()), lambda paper: text_of(store, paper))

    @cached_property
    def embedder(self) -> Embedder | None:
        return embedder_for(self._workspace, "Searching")

    def search(self, text: str, limit: int) -> list[Hit]:
        """Papers in the order of their best passage."""
        if not self._papers:
            return []
        hits: dict[str, Hit] = {}
        for match in self.index.search(text, self.embedder, self._workspace.progress.tick):
            if match.paper not in hits and len(hits) < limit:
                hits[match.paper] = Hit(**dict(self._papers[match.paper]), passages=[])
            if match.paper in hits and len(hits[match.paper].passages) < PASSAGES_SHOWN:
                hits[match.paper].passages.append(Passage(section=match.section, text=match.text))
        return list(hits.values())


def search_papers(workspace: Workspace, text: str, limit: int) -> list[Hit]:
    text = _query(text, limit)
    library = Library(workspace)
    hits = library.search(text, limit)
    if left := library.index.unembedded:
        workspace.progress.notice(
            f"{count(left, 'passage')} could be searched by words alone so far. "
            "Run `ascientist papers index` to search them by meaning too."
        )
    return hits


def index_papers(workspace: Workspace) -> int:
    library = Library(workspace)
    texts = [match.text for match in library.index.all()]
    if texts and library.embedder:
        library.embedder.embed(texts, workspace.progress.tick)
    return len(texts)


def find_papers(workspace: Workspace, text: str, limit: int, services: Sequence[str]) -> list[Found]:
    from ascientist.literature.services import find
    from ascientist.literature.services.web import Web

    answers = find(Web(workspace.folder / ".cache" / "services"), _query(text, limit), limit, services)
    if not answers.reached:
        raise AscientistError(
            f"No service answered: {'; '.join(answers.failures.values())}. "
            "Try again later, check the network, or search the study's own papers with `ascientist papers search`."
        )
    for failure in answers.failures.values():
        workspace.progress.notice(f"{failure}, so its results are missing.")
    if is_study(workspace.folder):
        shelf = shelf_of(workspace.store)
        for found in answers.papers[:limit]:
            known = shelf.known(found)
            found.id = known.id if known else ""
    return answers.papers[:limit]


def _query(text: str, limit: int) -> str:
    if not 1 <= limit <= MAX_RESULTS:
        raise InputError(f"The number of papers must be from 1 to {MAX_RESULTS:,}.")
    text = typed(text, "search")
    if not re.search(r"[^\W_]", text):
        raise InputError("The search has no words. Write some.")
    return text
