"""Starts a search: freezes the repository, and settles what may be edited."""

import hashlib
import shlex
from pathlib import Path

from ascientist.errors import InputError
from ascientist.experiments.improving.guarding.editable import file_patterns
from ascientist.experiments.improving.guarding.guard import Guard
from ascientist.experiments.improving.patch_files import patch_files_in
from ascientist.experiments.improving.plans import race_plan
from ascientist.experiments.notebooks import authored, folders
from ascientist.experiments.repository import git
from ascientist.experiments.repository.freezing import freeze
from ascientist.experiments.repository.showing import texts_of
from ascientist.records.improving.search import Goal, Search
from ascientist.records.plans.carried import Carried
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.repository import Repository
from ascientist.sandbox.environments.allowed import is_allowed
from ascientist.store import files
from ascientist.store.folder import is_study
from ascientist.store.searches import SearchFiles
from ascientist.text import joined, read_bytes
from ascientist.workflow.context.people import acting_agent, signature
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.plans.fitting import misfits
from ascientist.workflow.plans.repository import carry_repository
from ascientist.workflow.runs.packages import Unapproved, waiting
from ascientist.workflow.runs.sealed_rows import note_seen_outside_a_run

MOST_PATCH_MB = 20


class Source:
    """The folder or notebook that is to be improved. Making one reads it, and writes nothing."""

    def __init__(self, path: Path, goal: Goal, patches: Path | None) -> None:
        self.goal = goal
        self.root = _root_of(path)
        self.only = None if path.is_dir() else _of_a_notebook(path, goal)
        self.patch_files = None if patches is None else patch_files_in(patches)
        self.plan: Plan = race_plan(goal, timeout=1)
        self.plan.repository = Repository(edit=file_patterns(goal), include=goal.include)
        frozen = freeze(self.root, self.plan.repository, [], self.only)
        data = {each.relative_to(self.root).as_posix(): each.stat().st_mtime_ns for each in frozen.data}
        Guard(goal, texts_of(frozen.sources), data.keys()).editable.check()
        given = [(each.name, read_bytes(each, MOST_PATCH_MB)) for each in self.patch_files or ()]
        self.digest = hashlib.sha256(ascii([frozen.sources, data, given]).encode()).hexdigest()


def check_study_is_outside(study: Path, source: Path) -> None:
    """A study of its own name inside the folder is the researcher's choice, and stays out of the copy."""
    root = _root_of(source)
    if not is_study(study) and study.resolve() == root.resolve():
        beside = shlex.quote(str(_study_beside(root)))
        raise InputError(f"The study would be written into {root}, which is to stay as it is. Give --study {beside}.")


def usual_study(source: Path) -> Path:
    """The current folder, unless a study would be started there in the researcher's own."""
    here, root = Path.cwd(), _root_of(source)
    if is_study(here) or not root.is_dir():
        return here
    return _study_beside(root) if here.resolve().is_relative_to(_top_of(root)) else here


def _study_beside(root: Path) -> Path:
    return _top_of(root).parent / f"{root.resolve().name}-study"


def _top_of(root: Path) -> Path:
    """The top of its git repository, or else the folder itself."""
    return [root.resolve(), *root.resolve().parents][git.prefix(root).count("/")]


def _root_of(source: Path) -> Path:
    return source if source.is_dir() else source.parent


def start(workspace: Workspace, source: Source, one_at_a_time: bool) -> Search:
    goal, root, searches = source.goal, source.root, SearchFiles(workspace.store)
    copy = carry_repository(workspace, source.plan, root, source.only)
    if faults := misfits(workspace, source.plan):
        raise InputError(f"The design does not fit its data: {faults[0][1]}")
    if acting_agent():
        _check_an_agents_search(workspace, source.plan, copy.files)
    data = {path.relative_to(root).as_posix() for path in copy.frozen.data}
    guard = Guard(goal, texts_of(copy.frozen.sources), data)
    guard.editable.check()
    editable = guard.editable.files()
    search = Search(
        goal=goal,
        editable=editable,
        data=sorted(data),
        ignored=copy.frozen.ignored[:50],
        patch_files=None if source.patch_files is None else [path.name for path in source.patch_files],
        patch_prefix=git.prefix(root),
        uncommitted=[path for path in git.uncommitted(root) if path in editable],
        agent=acting_agent(),
    )
    if one_at_a_time:
        search.patch_files, search.proposer = [], signature()
    if (reporting := guard.files_that_report()) and not (goal.design and goal.design.owned):
        search.notices.append(
            f"{joined(reporting)} may be edited, and reports {goal.metric}. Only the plainest ways to alter "
            "the score are refused there, so read the patch. To freeze more, name less, as in --edit FILE::FUNCTION."
        )
    if hidden := copy.frozen.hidden_but_named():
        search.notices.append(f"Every version ran without {joined(hidden)}, which the code names, as it is hidden.")
    originals = git.as_git_has_them(root, editable)
    searches.add(search)
    for name, text in copy.files.items():
        files.write(searches.folder(search.id) / name, text)
    for name, content in originals.items():
        files.write(searches.originals(search.id) / name, content)
    for path in source.patch_files or ():
        files.write(searches.patch_files(search.id) / path.name, path.read_bytes())
    return search


def _check_an_agents_search(workspace: Workspace, plan: Plan, carried: dict[str, str]) -> None:
    """An agent may have written the requirements, and it reads what a failed race printed."""
    repository = Carried.of(carried).repository
    approved = workspace.settings.sandbox.packages
    if unknown := [name for name in (repository.packages if repository else []) if not is_allowed(name, approved)]:
        raise Unapproved(waiting(unknown))
    note_seen_outside_a_run(workspace, plan, carried)


def _of_a_notebook(path: Path, goal: Goal) -> list[str]:
    """A notebook may lie among much else, so only what it and the goal name goes with it."""
    named = folders.named_files(path.parent, authored.read_notebook(path), [])
    data = [each.relative_to(path.parent).as_posix() for each in named.data]
    words = [word.removeprefix("./") for word in f"{goal.command} {goal.check or ''}".split()]
    plain = [word for word in words if word.replace("/", "").replace(".", "").replace("_", "").isalnum()]
    return [path.name, "requirements.txt", *named.sources, *data, *plain, *file_patterns(goal), *goal.include]
