"""Running a task of Scientist-Bench, and making one.

The target paper is withheld from all but the pairwise reviewer. That cannot keep a model from remembering a published
paper, and a task's own instruction may name its method.
"""

from collections.abc import Sequence
from pathlib import Path

from ascientist.errors import InputError
from ascientist.literature import tasks
from ascientist.literature.identifiers import parse
from ascientist.literature.reader import read_paper
from ascientist.literature.reading import PaperReading, letters
from ascientist.literature.repositories import scoring
from ascientist.literature.repositories.pinning import source_of
from ascientist.literature.services import find
from ascientist.literature.services.fetching import fetch
from ascientist.literature.services.web import Web
from ascientist.records.ideas.paper import Paper
from ascientist.records.methods.method import Method
from ascientist.records.methods.review import Compared
from ascientist.records.methods.task import Task, TaskResult
from ascientist.store import files
from ascientist.store.methods import MethodFiles
from ascientist.text import count, one_line, typed
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.findings.manuscripts import write_paper
from ascientist.workflow.findings.paper_reviews import paper_text, review_texts
from ascientist.workflow.methods.lifecycle import run_method, step_named
from ascientist.workflow.papers.library import add_papers


def bench(
    workspace: Workspace,
    path: Path,
    level: int,
    target: Path | None,
    repositories: Sequence[str],
    guidance: str,
    until: str,
    follow_ups: int,
    judges: int | None,
) -> TaskResult:
    """Runs a task. Given the same task and level again, it resumes the method that they began."""
    if level not in (1, 2):
        raise InputError("The level is 1, with the method given, or 2, with only the problem.")
    task = tasks.read_task(path)
    last = step_named(until)
    sources = [source_of(repository) for repository in repositories]
    instruction = task.task1.strip() if level == 1 else task.task2.strip()
    if not instruction:
        raise InputError(f'{path} has no "task{level}", the instruction of level {level}. Add it.')
    target_text = paper_text(target) if target else None
    guidance = typed(guidance, "guidance") if guidance.strip() else ""
    workspace.connect_all_roles()
    store = workspace.start_study()
    name = one_line(str(task.instance_id or path.stem))
    identifier = parse(task.url or "")
    withheld = [task.target]
    if identifier:
        withheld.append(identifier.value)
    for paper in store.papers.all():
        if letters(paper.title) == letters(task.target) or scoring.names(f"{paper.arxiv} {paper.doi}", withheld):
            raise InputError(f"{paper.id} is this task's target, which no agent may see. Use a study without it.")
    methods = MethodFiles(store)
    title = f"{name}, level {level}"
    method = next((each for each in methods.all() if (each.title, each.withheld) == (title, withheld)), None)
    if method is None:
        # The task's notes on each reference are left out: they say how the target used it.
        references = [_reference(workspace, each.reference).id for each in task.source_papers]
        method = Method(title=title, references=list(dict.fromkeys(references)), withheld=withheld, guidance=guidance)
        method.given_repositories = sources
        if level == 1:
            method.instruction = instruction
        else:
            method.guidance = f"The problem:\n{instruction}\n\n{guidance}".strip()
        methods.add(method)
    method = run_method(workspace, method.id, last, None, follow_ups)
    bare = sum(not store.papers.get(id).full_text for id in method.references)
    notes = [method.reason]
    if bare:
        notes.append(f"The full text of {count(bare, 'reference')} could not be fetched.")
    pairwise = None
    if method.paper:
        if not target_text:
            target_text, note = _target_text(workspace, task)
            notes.append(note)
        own = paper_text(write_paper(workspace, [method.id], "md"))
        if target_text:
            found = review_texts(workspace, [method.id, "the target"], [own, target_text], judges, ())
            pairwise = found if isinstance(found, Compared) else None
    result = TaskResult(
        task=name,
        level=level,
        method=method.id,
        status=method.status,
        completeness=bool(method.run and store.runs.get(method.run).passed),
        correctness=method.correctness,
        pairwise=pairwise,
        paper=method.paper,
        notes=list(filter(None, notes)),
    )
    files.write(methods.folder(method.id) / "bench.json", result.model_dump_json(indent=2) + "\n")
    return result


def make_task(workspace: Workspace, paper: str, path: Path) -> Path:
    """Writes a task from a paper. The paper is not added to the study, so the task can be run there."""
    if path.exists():
        raise InputError(f"{path} exists. Name a new file for the task.")
    reading = _reading(workspace, paper)
    workspace.provider("planner")
    workspace.start_study()
    task = tasks.make_task(workspace.agent("planner"), reading)
    return files.write(path, task.model_dump_json(indent=2) + "\n")


def _web(workspace: Workspace) -> Web:
    return Web(workspace.folder / ".cache" / "services")


def _reading(workspace: Workspace, paper: str) -> PaperReading:
    identifier = None if Path(paper).expanduser().exists() else parse(paper)
    return fetch(_web(workspace), identifier) if identifier else read_paper(Path(paper).expanduser().absolute())


def _reference(workspace: Workspace, title: str) -> Paper:
    """Gets a reference from the study, or else from a scholarly service, or else adds it as a title alone."""
    store = workspace.store
    key = letters(title)
    if known := next((paper for paper in store.papers.all() if letters(paper.title) == key), None):
        return known
    workspace.progress.tick(f'Looking for "{title}"')
    for found in find(_web(workspace), title, 3, ("semanticscholar", "arxiv", "openalex"), sparing=True).papers:
        if letters(found.title) == key and found.identifier:
            try:
                return add_papers(workspace, [found.identifier])[0]
            except InputError as error:
                workspace.progress.notice(str(error))
    return store.papers.add(Paper(title=one_line(title)[:300], full_text=False))


def _target_text(workspace: Workspace, task: Task) -> tuple[str, str]:
    """The target paper's text, and what a reader of the rating must know of it."""
    try:
        if task.url and parse(task.url):
            reading = _reading(workspace, task.url)
            if reading.paper.full_text:
                return reading.text, ""
    except InputError as error:
        workspace.progress.notice(str(error))
    if not task.abstract:
        return "", "There is no pairwise rating, since the target could not be fetched. Give it with --target."
    note = "The rating is against the target's abstract alone, and so says little. Give the paper with --target."
    return f"{task.target}\n\nAbstract (no more of this paper is at hand)\n\n{task.abstract}", note
