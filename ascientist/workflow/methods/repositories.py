"""Gathering, scoring and pinning the repositories of a method's references.

The builder sees excerpts, and writes its own code. An experiment can import a repository only if its folder is added
as a data set.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from ascientist.errors import InputError
from ascientist.literature.identifiers import parse
from ascientist.literature.repositories import github, scoring
from ascientist.literature.repositories.pinning import pin
from ascientist.literature.services import semantic_scholar
from ascientist.literature.services.fetching import fetch
from ascientist.literature.services.web import Unreachable, Web
from ascientist.records.base import now
from ascientist.records.ideas.paper import Paper
from ascientist.records.methods.method import Method, Repository, short
from ascientist.store import files
from ascientist.text import count
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.papers.library import add_papers, text_of

CHOSEN = 5
FETCHED = 10
CANDIDATES = 50
PAPERS_EACH = 3


class Acquisition:
    def __init__(self, workspace: Workspace, method: Method) -> None:
        self._workspace = workspace
        self._method = method
        self._web = Web(workspace.folder / ".cache" / "services")
        self._papers = {id: workspace.store.papers.get(id) for id in method.references}
        titles = [paper.title for paper in self._papers.values()]
        self._topic = " ".join([method.title, method.instruction, *titles, *method.said("repositories")])
        self._files: dict[str, dict[str, str]] = {}
        self.notes: list[str] = []

    def repositories(self) -> list[Repository]:
        """All that were considered, the best first. Those given are always chosen, and others up to five or more."""
        ranked = self._ranked(self._candidates())
        for repository in sorted(ranked, key=lambda each: each.found_by != "given"):
            if repository.found_by == "given" or len(self._files) < FETCHED:
                self._fetch(repository)
        ranked = self._ranked(ranked)
        usable = [each for each in ranked if each.source in self._files]
        given = [each for each in usable if each.found_by == "given"]
        for repository in [*given, *(each for each in usable if each not in given)][: max(CHOSEN, len(given))]:
            self._keep(repository)
        if len(usable) < CHOSEN:
            self._note(f"Only {len(usable)} could be fetched. Give more with --repo.")
        return sorted(ranked, key=lambda each: not each.chosen)

    def _candidates(self) -> list[Repository]:
        found: dict[str, Repository] = {}

        def add(repositories: Sequence[Repository], paper: Paper | None) -> None:
            for repository in repositories:
                known = found.setdefault(repository.source.lower().rstrip("/").removesuffix(".git"), repository)
                if paper and paper.id not in known.references:
                    known.references.append(paper.id)

        given = self._method.given_repositories
        add([Repository(name=_name(source), source=source, found_by="given") for source in given], None)
        for paper in self._papers.values():
            add(github.links(f"{paper.abstract}\n{text_of(self._workspace.store, paper)}")[:5], paper)
        # The search has a limit of its own, and the cache may answer after either limit is reached.
        for paper in self._papers.values():
            self._workspace.progress.tick(f'Searching GitHub for "{paper.title}"')
            try:
                add(github.search(self._web, paper), paper)
            except Unreachable as error:
                self._note(f"{error}, so repositories that are neither given nor linked may be missing.")
        for repository in list(found.values())[:CANDIDATES]:
            try:
                github.describe(self._web, repository)
            except Unreachable as error:
                self._note(f"{error}, so some repositories are ranked without their stars.")
        return list(found.values())[: CANDIDATES + len(given)]

    def _ranked(self, repositories: list[Repository]) -> list[Repository]:
        for each in repositories:
            cited = [known for id in each.references if (known := self._citations(self._papers[id])) is not None]
            each.scores = scoring.scores(
                each, self._files.get(each.source), self._topic, max(cited, default=None), now()
            )
        return sorted(repositories, key=lambda each: -each.score)

    def _citations(self, paper: Paper) -> int | None:
        if paper.arxiv:
            key = f"ARXIV:{paper.arxiv}"
        elif paper.doi:
            key = f"DOI:{paper.doi}"
        else:
            return None
        address = f"https://api.semanticscholar.org/graph/v1/paper/{key}"
        query = {"fields": "citationCount"}
        try:
            return self._web.get(semantic_scholar.HOST, address, query, lambda b: int(json.loads(b)["citationCount"]))
        except Unreachable:
            return None

    def _fetch(self, repository: Repository) -> None:
        self._workspace.progress.step(f"Fetching {repository.name}")
        try:
            pinned = pin(repository.source)
        except InputError as error:
            repository.problem = str(error)
            if repository.found_by == "given":
                self._note(f"{repository.name}: {error}.")
            return
        if any(scoring.names(text, self._method.withheld) for text in pinned.files.values()):
            repository.problem = "withheld: it names the target paper"
            return
        self._files[repository.source] = pinned.files
        repository.commit = pinned.commit
        repository.changed = pinned.changed or repository.changed
        repository.licence = repository.licence or scoring.licence(pinned.files)
        readme = scoring.readme(pinned.files)
        named = [id for id, paper in self._papers.items() if scoring.names(readme, scoring.marks_of(paper))]
        repository.references = list(dict.fromkeys([*repository.references, *named]))

    def _keep(self, repository: Repository) -> None:
        texts = self._files[repository.source]
        repository.chosen = True
        repository.folder = (
            f"repositories/{re.sub(r'[^A-Za-z0-9]+', '-', repository.name)[:60]}-{short(repository.commit)}"
        )
        for name, text in texts.items():
            files.write(self._workspace.folder / repository.folder / name, text)
        missed = 0
        for name in scoring.named_papers(scoring.readme(texts))[:PAPERS_EACH]:
            try:
                if not self._is_withheld(name):
                    new = [paper.id for paper in add_papers(self._workspace, [name])]
                    repository.added += [id for id in new if id not in self._papers]
            except InputError:
                missed += 1
        if missed:
            self._note(f"{count(missed, 'paper')} that {repository.name} names could not be fetched.")

    def _is_withheld(self, name: str) -> bool:
        """Whether the id names the withheld paper, which may go by another id."""
        if not self._method.withheld:
            return False
        identifier = parse(name)
        if not identifier:
            return False
        return scoring.names(" ".join(scoring.marks_of(fetch(self._web, identifier).paper)), self._method.withheld)

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
            self._workspace.progress.notice(text)


def _name(source: str) -> str:
    place = source.partition("#")[0].rstrip("/").removesuffix(".git")
    return Path(place).name if Path(place).is_absolute() else "/".join(re.split(r"[/:]", place)[-2:])
