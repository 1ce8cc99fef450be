"""Adding papers to a study, and taking them out."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path

from filelock import FileLock

from ascientist.errors import InputError
from ascientist.literature.identifiers import Identifier, parse
from ascientist.literature.identity import Shelf, merge
from ascientist.literature.reader import read_all
from ascientist.literature.reading import PaperReading
from ascientist.records.ideas.intake import PartlyAdded
from ascientist.records.ideas.paper import Paper
from ascientist.store import files
from ascientist.store.folder import Store, is_study
from ascientist.text import count
from ascientist.workflow.context.workspace import Workspace


def add_papers(workspace: Workspace, sources: Sequence[str | PathLike[str]]) -> list[Paper]:
    """Adds the papers that the sources name, and returns them, new or known.

    Raises PartlyAdded, after the rest are in, if any is refused.
    """
    added: dict[str, Paper] = {}
    refused: list[str] = []
    with ExitStack() as stack:
        shelf = None
        for reading in _readings(workspace, sources):
            if isinstance(reading, InputError):
                refused.append(str(reading))
                continue
            if shelf is None:  # only now, so that a mistyped name starts no study
                store = workspace.start_study()
                stack.enter_context(_changing(store))
                shelf = shelf_of(store)
            for notice in reading.notices:
                workspace.progress.notice(notice)
            paper = _keep(workspace.store, shelf, reading)
            added[paper.id] = paper
            workspace.progress.tick(f"{count(len(added), 'paper')} read")
    if refused:
        raise PartlyAdded(list(added.values()), refused)
    return list(added.values())


def remove_papers(store: Store, ids: Sequence[str]) -> list[Paper]:
    with _changing(store):
        with store.database.transaction():  # one wrong id removes nothing
            papers = {paper.id: paper for paper in map(store.papers.get, ids)}
            for idea in store.ideas.all():
                for id in papers.keys() & set(idea.papers):
                    raise InputError(
                        f"{id} is the source of {idea.id}, whose reports cite it, so it stays. "
                        "To draw on other papers only, name them with `ideas generate --paper`."
                    )
            for id in papers:
                store.papers.remove(id)
        for id in papers:
            for file in store.paper_text(id).parent.glob(f"{id}.*"):
                file.unlink()
    return list(papers.values())


def text_of(store: Store, paper: Paper) -> str:
    """The paper's text, or its title and abstract where the study has no more of it."""
    if paper.full_text and store.paper_text(paper.id).is_file():
        return store.paper_text(paper.id).read_text(encoding="utf-8", errors="replace")
    return f"{paper.title}\n\n{paper.abstract}".strip()


def shelf_of(store: Store) -> Shelf:
    return Shelf(store.papers.all(), lambda paper: text_of(store, paper))


def _changing(store: Store) -> FileLock:
    """Held while papers are added or removed, so that two commands cannot both find a paper new."""
    return FileLock(store.folder / ".cache" / "papers.lock")


def _readings(workspace: Workspace, sources: Sequence[str | PathLike[str]]) -> Iterator[PaperReading | InputError]:
    paths = []
    wanted = []
    for source in sources:
        identifier = parse(source) if isinstance(source, str) and not os.path.exists(source) else None  # noqa: PTH110
        if identifier:
            wanted.append(identifier)
        elif not str(source).strip():
            yield InputError("A paper's name is empty. Give a path, an arXiv id, a DOI or a URL.")
        else:
            paths.append(Path(source).expanduser().absolute())
    yield from read_all(paths, workspace.progress.notice)
    if wanted:
        yield from _fetched(workspace, wanted)


def _fetched(workspace: Workspace, wanted: Sequence[Identifier]) -> Iterator[PaperReading | InputError]:
    from ascientist.literature.services.fetching import fetch
    from ascientist.literature.services.web import Web

    web = Web(workspace.folder / ".cache" / "services")
    papers = workspace.store.papers.all() if is_study(workspace.folder) else []
    for identifier in wanted:
        known = next((paper for paper in papers if getattr(paper, identifier.kind) == identifier.value), None)
        try:
            if known and known.full_text and known.catalogued:
                yield PaperReading(known, text_of(workspace.store, known))
                continue
            workspace.progress.notice(f"Fetching {identifier}")
            yield fetch(web, identifier)
        except InputError as error:
            if known:
                workspace.progress.notice(f"{known.id} stays as it is. {error}")
                yield PaperReading(known, text_of(workspace.store, known))
            else:
                yield error


def _keep(store: Store, shelf: Shelf, reading: PaperReading) -> Paper:
    new = reading.paper
    paper = shelf.known(new, reading.text) or new
    before = paper.model_copy()
    with store.database.transaction():
        if paper is new:
            store.papers.add(paper)
        merge(paper, new)
        if new.full_text and (paper is new or not paper.full_text):
            paper.full_text = True
            paper.digest = new.digest
            paper.sections = new.sections
            paper.references = new.references or paper.references
            files.write(store.paper_text(paper.id), reading.text)
            if reading.original:
                suffix, file = reading.original
                content = file if isinstance(file, bytes) else file.read_bytes()
                files.write(store.paper_text(paper.id).with_name(paper.id + suffix), content)
        if paper != before:
            store.papers.save(paper)
    shelf.put(paper)
    return paper
