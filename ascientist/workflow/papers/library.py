"""Adding papers to a study, and taking them out."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from os import PathLike
from pathlib import Path

from filelock import FileLock

from ascientist.errors import InputError
from ascientist.literature.folders import Skipped
from ascientist.literature.identifiers import Identifier, parse
from ascientist.literature.identity import Shelf, merge
from ascientist.literature.reader import read_all
from ascientist.literature.reading import PaperReading
from ascientist.records.ideas.paper import Paper
from ascientist.store import files
from ascientist.store.folder import Store, is_study
from ascientist.text import count, decoding
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.papers.added import AddedPapers, PapersPartlyAdded, skipped_notice
from ascientist.workflow.papers.services import Services


def add_papers(
    workspace: Workspace, sources: Sequence[str | PathLike[str]], encoding: str | None = None
) -> AddedPapers:
    """Adds the papers that the sources name, and returns them, new or known.

    Raises PartlyAdded, after the rest are in, if any is refused.
    """
    added: dict[str, Paper] = {}
    refused: list[str] = []
    skipped: Skipped = {}
    notice = cache(workspace.progress.notice)  # a file can be read twice, and is named once
    services = Services(workspace)
    with ExitStack() as stack:
        stack.enter_context(decoding(encoding, notice))
        shelf = None
        for reading in _readings(workspace, services, sources, skipped, encoding):
            if isinstance(reading, InputError):
                refused.append(str(reading))
                continue
            if shelf is None:  # only now, so that a mistyped name starts no study
                store = workspace.start_study()
                stack.enter_context(_changing(store))
                shelf = shelf_of(store)
            if reading.identifiers and not reading.paper.catalogued and not shelf.has_record_of(reading.paper):
                services.complete(reading)
            for text in reading.notices:
                notice(text)
            paper = _keep(workspace.store, shelf, reading)
            added[paper.id] = paper
            workspace.progress.tick(f"{count(len(added), 'paper')} read")
    services.tell_failures()
    if skipped:
        notice(skipped_notice(skipped, sources))
    if refused:
        raise PapersPartlyAdded(list(added.values()), refused, skipped)
    return AddedPapers(added.values(), skipped)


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


def _readings(
    workspace: Workspace,
    services: Services,
    sources: Sequence[str | PathLike[str]],
    skipped: Skipped,
    encoding: str | None,
) -> Iterator[PaperReading | InputError]:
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
    yield from read_all(paths, workspace.progress.notice, skipped, encoding)
    if wanted:
        yield from _fetched(workspace, services, wanted)


def _fetched(
    workspace: Workspace, services: Services, wanted: Sequence[Identifier]
) -> Iterator[PaperReading | InputError]:
    papers = workspace.store.papers.all() if is_study(workspace.folder) else []
    for identifier in wanted:
        known = next((paper for paper in papers if getattr(paper, identifier.kind) == identifier.value), None)
        try:
            if known and known.full_text and known.catalogued:
                yield PaperReading(known, text_of(workspace.store, known))
                continue
            workspace.progress.notice(f"Fetching {identifier}")
            yield services.fetch(identifier)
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
        if not paper.catalogued and not new.doi and Identifier("doi", paper.doi) in reading.identifiers:
            paper.doi = ""  # since the file was first added, a service has shown it to be another work's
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
