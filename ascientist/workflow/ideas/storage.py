"""Adding ideas to a study, each marked as a duplicate if it repeats another."""

from collections.abc import Container, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ascientist.ideas.duplicates import Groups
from ascientist.records.base import now
from ascientist.records.ideas.idea import Idea, short_name
from ascientist.store.folder import Store
from ascientist.text import typed
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.ideas.curation import mark_each

if TYPE_CHECKING:
    from ascientist.literature.search.embedder import Embedder


class Keeper:
    """Reads the study's ideas once, however many it is then given."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.ideas = {idea.id: idea for idea in workspace.store.ideas.all()}
        self._groups = Groups(self.ideas, self._embed)
        self._vectors: dict[str, Any] = {}

    def keep(self, new: Sequence[Idea], distinct: Container[int] = ()) -> list[Idea]:
        """Stores all of them or none. Those at the places in `distinct` are never marked as duplicates."""
        originals = self._groups.originals(new, distinct)  # before the transaction, since embedding can take minutes
        with self._workspace.store.database.transaction():
            for idea, original in zip(new, originals, strict=True):
                idea.duplicate_of = self._latest(original).id if original else None
                stored = keep(self._workspace.store, idea)
                self.ideas[stored.id] = idea
        return list(new)

    def _latest(self, idea: Idea) -> Idea:
        for _ in self.ideas:  # bounded, since an imported file can say anything
            if not idea.replaced_by or idea.replaced_by not in self.ideas:
                break
            idea = self.ideas[idea.replaced_by]
        return idea

    @cached_property
    def _embedder(self) -> "Embedder | None":
        from ascientist.workflow.papers.search import embedder_for

        return embedder_for(self._workspace, "Duplicates are found")

    def _embed(self, texts: Sequence[str]) -> Any:
        if self._embedder is None:
            return None
        import numpy as np

        if missing := [text for text in texts if text not in self._vectors]:
            self._vectors.update(zip(missing, self._embedder.embed(missing), strict=True))
            self._workspace.progress.tick(f"Comparing ideas by meaning: {len(self._vectors):,} so far")
        return np.array([self._vectors[text] for text in texts])


def keep(store: Store, idea: Idea) -> Idea:
    """Stores the idea without looking for one that it repeats, as befits a new version that a person asked for."""
    idea.created = idea.created or now()
    return store.ideas.add(idea)


def add_idea(workspace: Workspace, hypothesis: str, name: str | None, description: str) -> Idea:
    hypothesis = typed(hypothesis, "hypothesis")
    idea = Idea(
        name=typed(name, "name") if name else short_name(hypothesis),
        hypothesis=hypothesis,
        description=typed(description, "description") if description else "",
        origin="added",
    )
    workspace.start_study()
    return Keeper(workspace).keep([idea])[0]


def unfold(store: Store, ids: Sequence[str]) -> list[Idea]:
    def mark(idea: Idea) -> None:
        idea.duplicate_of = None

    return mark_each(store, ids, mark)
