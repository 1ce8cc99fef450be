"""Writing a paper from runs and notebooks."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import nbformat
from pydantic import ValidationError

from ascientist.errors import BadReply, InputError, suggest
from ascientist.models.prompts import Prompts
from ascientist.records.base import faults
from ascientist.records.ideas.paper import Paper
from ascientist.records.methods.manuscript import Manuscript
from ascientist.records.methods.method import Method
from ascientist.records.runs.run import Run
from ascientist.reports import typeset
from ascientist.reports.paper.compose import Composer
from ascientist.reports.paper.material import Material, Source, slug
from ascientist.reports.paper.notebooks import ordinary_source
from ascientist.reports.paper.runs import run_source
from ascientist.reports.paper.writer import Writer, assembled
from ascientist.store import files
from ascientist.store.folder import Store
from ascientist.store.methods import MethodFiles, is_method
from ascientist.store.training import read_curves
from ascientist.text import count, one_line, read_text, typed
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.findings.evidence import executed_notebook
from ascientist.workflow.findings.run_reports import report_of
from ascientist.workflow.papers.library import text_of

MANUSCRIPTS = "manuscripts"
MAX_SOURCES = 12
MAX_PAPERS = 30
MAX_AUTHORS, LONGEST_NAME = 100, 200


def write_paper(
    workspace: Workspace,
    sources: Sequence[str],
    format: str,
    guidance: str = "",
    rewrite: bool = False,
    authors: Sequence[str] | None = None,
) -> Path:
    """Writes a paper from the sources, and returns its path.

    The words are written once and kept, so another format costs nothing. The numbers are read anew each time.
    The authors are kept too, until others are given.
    """
    if format not in typeset.FORMATS:
        raise InputError(f'A paper cannot be written as "{format}"; {suggest(format, typeset.FORMATS)}')
    if not 1 <= len(sources) <= MAX_SOURCES:
        raise InputError(f"Name from 1 to {MAX_SOURCES} runs, experiments or notebooks.")
    guidance = typed(guidance, "guidance") if guidance.strip() else ""
    authors = None if authors is None else _checked_authors(authors)
    methods = [MethodFiles(workspace.store).get(source) for source in sources if is_method(source)]
    resolved = [_resolve(workspace, source) for source in sources if not is_method(source)]
    named = {_key(each): each for each in resolved}
    found = {_key(run): run for method in methods for run in _runs_of(workspace, method)} | named
    folder = workspace.folder / MANUSCRIPTS / "+".join([*(method.id for method in methods), *named])[:200]
    notebooks = [each for each in found.values() if isinstance(each, Path)]
    read = []
    for each in found.values():
        if isinstance(each, Path):
            read.append(ordinary_source(f"nb-{notebooks.index(each) + 1}", each, _link(each, folder)))
        else:
            read.append(_run_source(workspace.store, each, folder))
    store = workspace.start_study()
    ideas = [store.idea_of(each) for each in found.values() if isinstance(each, Run)]
    own = [paper for origin in (*methods, *ideas) if origin for paper in origin.papers]
    for method in methods:
        main_source = next(source for source in read if source.name == method.run)
        main_source.disclosures += _disclosures(store, method)
    background = "\n".join(_background(workspace, method) for method in methods)
    material = Material(read, _citable(workspace, own, read), background)
    authors = _kept_authors(folder, authors)
    manuscript = _manuscript(workspace, folder, material, guidance, rewrite)
    if manuscript.model:  # a kept text may cite a paper that is no longer among the nearest
        material.papers = {paper.id: paper for paper in store.papers.all()} | material.papers
    composer = Composer(manuscript, material, authors)
    path = typeset.save(composer.document(), format, folder / "paper", workspace.progress.notice)
    for warning in composer.warnings:
        workspace.progress.notice(warning)
    if marks := composer.prose.marks:
        workspace.progress.notice(f"Marked in the paper: {count(marks, 'passage')} that failed the checks.")
    return path


def _checked_authors(given: Sequence[str]) -> list[str]:
    if not all(isinstance(name, str) for name in given):
        raise InputError('An author is a name in text. Write them as in authors=["Ada Lovelace", "Alan Turing"].')
    names = [name for name in map(one_line, given) if name]
    if len(names) > MAX_AUTHORS:
        raise InputError(f"There are {len(names):,} authors, and the limit is {MAX_AUTHORS}. Name a group instead.")
    for name in names:
        if len(name) > LONGEST_NAME:
            raise InputError(
                f'The author "{name[:30]}..." is over the limit of {LONGEST_NAME} characters. Give each name by itself.'
            )
    return names


def _kept_authors(folder: Path, given: Sequence[str] | None) -> Sequence[str]:
    """Keeps the authors apart from the text, since they outlast it and a paper with no model has none."""
    path = folder / "authors.txt"
    if given is None:
        return _checked_authors(read_text(path).splitlines()) if path.exists() else []
    files.write(path, "".join(f"{name}\n" for name in given))
    return given


def _resolve(workspace: Workspace, source: str) -> Run | Path:
    if source.lower().endswith(".ipynb"):
        return Path(source).expanduser().resolve()
    runs = runs_of(workspace.store, source)
    if not runs:
        raise InputError(f"{source} has not been run. Start it with `ascientist run {source}`.")
    finished = [run for run in runs if run.status == "completed"]
    if not finished:
        raise InputError(
            f"{runs[-1].id} has no results to write of: it is {runs[-1].outcome()}. "
            f"`ascientist report {runs[-1].id}` says what happened."
        )
    return finished[-1]


def _runs_of(workspace: Workspace, method: Method) -> list[Run | Path]:
    if not method.run:
        raise InputError(f"{method.id} has no results yet. Go on with `ascientist method run {method.id}`.")
    later = [runs_of(workspace.store, each.experiment) for each in method.follow_ups if each.experiment]
    return [_resolve(workspace, method.run), *(runs[-1] for runs in later if runs and runs[-1].status == "completed")]


def _background(workspace: Workspace, method: Method) -> str:
    idea = workspace.store.ideas.get(method.idea or "")
    return Prompts(workspace.folder).render("method_for_writer", method=method, idea=idea)


def _disclosures(store: Store, method: Method) -> Iterator[str]:
    if method.advice:
        left = ", ".join(check.concept for check in method.advice[-1].faults) or "none"
        yield (
            f"A model as advisor checked the code against {count(len(method.concepts), 'concept')}, "
            f"in {count(len(method.advice), 'round')}. Those still at fault in the end: {left}."
        )
    if method.scores:
        yield f"Models as judges scored its correctness {', '.join(str(each.score) for each in method.scores)} of 5."
    for each in method.follow_ups:
        runs = runs_of(store, each.experiment) if each.experiment else []
        if each.problem or (runs and runs[-1].status != "completed"):
            why = each.problem or runs[-1].outcome()
            yield f'The follow-up "{each.title}" gave no result: {why.rstrip(".")}.'


def _key(source: Run | Path) -> str:
    if isinstance(source, Run):
        return source.id
    return f"{slug(source.stem)[:30]}-{hashlib.sha256(os.fsencode(source)).hexdigest()[:6]}"


def _link(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()


def _run_source(store: Store, run: Run, folder: Path) -> Source:
    path = store.run_folder(run.id) / f"{run.stage}.ipynb"
    notebook = nbformat.reads(executed_notebook(store, run).decode(), as_version=4)
    return run_source(report_of(store, run), notebook, _link(path, folder), read_curves(path.parent, run.stage))


def _citable(workspace: Workspace, own: Sequence[str], sources: Sequence[Source]) -> dict[str, Paper]:
    """The papers that the work came from, then the study's nearest others."""
    every = {paper.id: paper for paper in workspace.store.papers.all()}
    others = list(every)
    if len(every) > MAX_PAPERS:
        from ascientist.workflow.papers.search import Library

        query = " ".join(f"{source.title} {source.account[:300]}" for source in sources)
        others = [hit.id for hit in Library(workspace).search(query, MAX_PAPERS)]
    ids = [id for id in list(dict.fromkeys([*own, *others]))[:MAX_PAPERS] if id in every]
    return {id: _with_abstract(workspace.store, every[id]) for id in ids}


def _with_abstract(store: Store, paper: Paper) -> Paper:
    """The paper, with the opening of its text in place of a missing abstract."""
    if paper.abstract or not paper.full_text:
        return paper
    return paper.model_copy(update={"abstract": one_line(text_of(store, paper)[:1500])})


def _manuscript(workspace: Workspace, folder: Path, material: Material, guidance: str, rewrite: bool) -> Manuscript:
    path = folder / "manuscript.json"
    basis = hashlib.sha256(repr([_basis(source) for source in material.sources]).encode()).hexdigest()
    kept = None if rewrite else _kept(path)
    if kept and (kept.basis != basis or guidance not in ("", kept.guidance)):
        workspace.progress.notice("The saved text was written for other results or guidance, so it is not used.")
        kept = None
    if kept and kept.finished:
        return kept
    if not workspace.settings.models.of("planner") and not rewrite:
        workspace.progress.notice(
            "No model is set, so the paper has the methods and results, and no discussion of them."
        )
        return assembled()

    def keep(manuscript: Manuscript) -> None:
        files.write(path, manuscript.model_dump_json(indent=2) + "\n")

    writer = Writer(workspace.agent("planner"), material, folder.name, kept.guidance if kept else guidance, keep)
    try:
        manuscript = kept or writer.outline().model_copy(update={"basis": basis, "guidance": guidance})
        writer.finish(manuscript)
    except BadReply as error:
        workspace.progress.notice(f"{error} The paper is assembled from the records instead.")
        manuscript = assembled()
        manuscript.notes.append(
            f"{writer.agent.provider.label} was asked to write this paper, and gave no usable text."
        )
    return manuscript


def _basis(source: Source) -> tuple[str, ...]:
    """What a kept text would misstate if it changed. A run that was never challenged adds nothing for that."""
    found = source.scrutiny
    established = any(claim.established for claim in source.claims.values())
    challenge = [found.verdict, *found.rivals] if found and (established or found.rivals or found.questions) else []
    return source.digest, source.standing, *challenge


def _kept(path: Path) -> Manuscript | None:
    try:
        return Manuscript.model_validate_json(read_text(path, 10)) if path.exists() else None
    except ValidationError as error:
        raise InputError(f"{path}: {faults(error)[0][1]} Correct the file, or start again with --rewrite.") from error
