"""What a researcher does to ideas: add, comment, select."""

import getpass
import textwrap
from collections.abc import Sequence

from ascientist.errors import InputError
from ascientist.ideas.duplicates import original_of
from ascientist.records.idea import Comment, Idea
from ascientist.store.folder import Store
from ascientist.text import printable
from ascientist.workflow.workspace import Workspace

MAX_CHARACTERS = 20_000


def keep(store: Store, idea: Idea) -> Idea:
    with store.database.transaction():
        idea.duplicate_of = original_of(idea, store.ideas.all())
        return store.ideas.add(idea)


def add_idea(workspace: Workspace, hypothesis: str, name: str | None, description: str) -> Idea:
    hypothesis = _typed(hypothesis, "hypothesis")
    idea = Idea(
        name=_typed(name, "name") if name else textwrap.shorten(hypothesis, 60, placeholder=" ..."),
        hypothesis=hypothesis,
        description=_typed(description, "description") if description else "",
    )
    return keep(workspace.start_study(), idea)


def comment(store: Store, id: str, text: str, author: str | None) -> Idea:
    with store.ideas.editing(id) as idea:
        idea.comments.append(Comment(author=_typed(author or _user(), "author"), text=_typed(text, "comment")))
    return idea


def select(store: Store, ids: Sequence[str]) -> list[Idea]:
    chosen = []
    with store.database.transaction():  # one wrong id selects nothing
        for id in ids:
            with store.ideas.editing(id) as idea:
                idea.selected = True
                chosen.append(idea)
    return chosen


def _typed(text: str, what: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The {what} is over the limit of {MAX_CHARACTERS:,} characters. Shorten it.")
    if not (text := printable(text).strip()):
        raise InputError(f"The {what} is empty. Give it in quotes.")
    return text


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "researcher"
