"""The researcher's say on ideas."""

from typing import Any

from ascientist.records.display import Listing
from ascientist.records.ideas.idea import Idea
from ascientist.study.base import Base, persons_step
from ascientist.workflow.ideas import curation


class Curation(Base):
    def comment(self, idea: str, text: str, *, author: str | None = None) -> Idea:
        """Adds a comment to an idea, which the planner will read. Its command is `ascientist ideas comment`."""
        return curation.comment(self._workspace().store, idea, text, author)

    def select(self, *ids: str, selected: bool = True) -> list[Idea]:
        """Marks ideas for `discover` to run first. `selected=False` takes the mark away."""
        return Listing(curation.select(self._workspace().store, ids, selected))

    def dismiss(self, *ids: str, dismissed: bool = True) -> list[Idea]:
        """Sets ideas aside. None is deleted, and `dismissed=False` brings them back."""
        return Listing(curation.dismiss(self._workspace().store, ids, dismissed))

    @persons_step
    def rate(self, idea: str, stars: int | None, *, author: str | None = None) -> Idea:
        """Gives an idea 1 to 5 stars, in place of this author's earlier rating. `stars=None` takes that back.

        Its command is `ascientist ideas rate`.
        """
        return curation.rate(self._workspace().store, idea, stars, author)

    def edit_idea(self, idea: str, *, author: str | None = None, **changes: Any) -> Idea:
        """Makes a new version of an idea with these fields changed, as in `hypothesis="..."`.

        Raises InputError if the idea has a newer version already.
        """
        return curation.edit(self._workspace().store, idea, changes, author)

    def revise_idea(self, idea: str) -> Idea:
        """Has a model make a new version of an idea that follows its comments."""
        with self._operation("revise_idea", idea) as workspace:
            if (stored := workspace.store.ideas.get(idea)).pattern:
                from ascientist.workflow.discovery.exploring.revising import revise

                return revise(workspace, stored)
            return curation.revise(workspace, idea)
