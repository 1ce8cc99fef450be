"""The researcher's say on ideas. Nothing is overwritten: a changed idea is a new version."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from ascientist.errors import InputError, suggest
from ascientist.records.base import faults, now
from ascientist.records.ideas.idea import Comment, Idea
from ascientist.store.folder import Store
from ascientist.text import typed
from ascientist.workflow.context.people import signature
from ascientist.workflow.context.workspace import Workspace

EDITABLE = ("name", "hypothesis", "description", "variables", "metric", "baselines", "pilot", "resources", "codeblocks")


def comment(store: Store, id: str, text: str, author: str | None) -> Idea:
    """Adds a comment to an idea and its later versions, since one may have been made while it was being typed."""
    said = Comment(author=signature(author), text=typed(text, "comment"))
    with store.database.transaction():
        version: str | None = id
        while version:
            with store.ideas.editing(version) as idea:
                idea.comments.append(said)
            version = idea.replaced_by
        return store.ideas.get(id)


def select(store: Store, ids: Sequence[str], selected: bool = True) -> list[Idea]:
    def mark(idea: Idea) -> None:
        idea.selected = selected
        if selected:
            idea.dismissed = False

    return mark_each(store, ids, mark)


def dismiss(store: Store, ids: Sequence[str], dismissed: bool) -> list[Idea]:
    def mark(idea: Idea) -> None:
        idea.dismissed = dismissed
        if dismissed:
            idea.selected = False

    return mark_each(store, ids, mark)


def mark_each(store: Store, ids: Sequence[str], mark: Callable[[Idea], None]) -> list[Idea]:
    marked = []
    with store.database.transaction():  # one wrong id marks nothing
        for id in ids:
            with store.ideas.editing(id) as idea:
                mark(idea)
                marked.append(idea)
    return marked


def rate(store: Store, id: str, stars: int | None, author: str | None) -> Idea:
    if stars not in (None, 1, 2, 3, 4, 5):
        raise InputError(f"{stars!r} is no rating. Give a whole number from 1 to 5.")
    with store.ideas.editing(id) as idea:
        if stars is None:
            idea.ratings.pop(signature(author), None)
        else:
            idea.ratings[signature(author)] = int(stars)
    return idea


def edit(store: Store, id: str, changes: Mapping[str, Any], author: str | None) -> Idea:
    for key in changes:
        if key not in EDITABLE:
            raise InputError(f'An idea has no "{key}" to edit; {suggest(key, EDITABLE)}')
    tidy = dict(changes)
    for key, value in changes.items():
        required = key in ("name", "hypothesis")
        if isinstance(value, str) and (value or required):
            tidy[key] = typed(value, key)
    with store.database.transaction():
        old = store.ideas.get(id)
        if old.replaced_by:
            newer = store.ideas.get(old.replaced_by)
            raise InputError(f"{old.id} has a newer version, {newer.id} ({newer.origin}). Edit that one.")
        if all(getattr(old, key) == value for key, value in tidy.items()):
            return old
        return next_version(store, old, tidy, f"edited by {signature(author)}")


def revise(workspace: Workspace, id: str) -> Idea:
    from ascientist.ideas.reviser import revision

    store = workspace.store
    old = store.ideas.get(id)
    if not old.comments:
        raise InputError(f"{old.id} has no comments to revise it with. Comment on it first.")
    agent = workspace.agent("ideator")
    workspace.progress.step(f"Revising {old.id}: {old.name}")
    changes = revision(agent, old, workspace.resources())
    with store.database.transaction():
        return next_version(store, store.ideas.get(id), changes, "revised with the comments")


def next_version(store: Store, old: Idea, changes: Mapping[str, Any], origin: str) -> Idea:
    """Adds a version with the old one's comments, ratings and selection. If that has a successor, both stand."""
    # What a model or a search said of the old wording does not carry over.
    fresh = {"novelty", "scores", "summary", "batch", "id", "duplicate_of", "dismissed", "replaced_by"}
    values = old.model_dump(exclude=fresh) | {"parents": [old.id], "origin": origin, "created": now()}
    if changes.get("hypothesis", old.hypothesis) != old.hypothesis:
        values["pattern"] = None  # whose claim would test the old words
    try:
        new = store.ideas.add(Idea.model_validate(values | dict(changes)))
    except ValidationError as error:
        raise InputError(" ".join(sentence for _, sentence in faults(error))) from error
    if not old.replaced_by:
        old.replaced_by = new.id
    old.selected = False
    store.ideas.save(old)
    return new
