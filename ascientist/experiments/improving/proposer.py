"""Asks a model for the next change."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel, Field

from ascientist.experiments.improving.versions import Texts
from ascientist.experiments.repository.showing import shown
from ascientist.lab.edits import BadEdit, Edit, edited
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.base import Text
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.records.improving import search_words
from ascientist.records.improving.search import OUTCOME_WORDS, Search
from ascientist.records.plans.resources import Dataset, Machine
from ascientist.records.work.call import Step
from ascientist.text import one_line, shorten

_MOST_PAPERS, _MOST_IDEAS = 12, 12
_MOST_LISTED, _MOST_DIFFS = 150, 4  # of the latest attempts


class EditDraft(BaseModel):
    path: Text
    old: str = Field(description="text that stands once in the file, copied exactly; empty for a whole or a new file")
    new: str = Field(description="what takes its place")


class ChangeDraft(BaseModel):
    name: Text = Field(description="as a commit's subject: imperative, and at most 60 characters")
    edits: list[EditDraft]


class Suggestion(BaseModel):
    reason: Text = Field(description="one to three sentences: why the change should help, or why none is left to try")
    change: ChangeDraft | None = Field(description="null only if nothing is left that is worth a race")


class Proposal(NamedTuple):
    name: str
    reason: str
    texts: Texts | None  # the repository with the change; None where the model has no more


class Background(NamedTuple):
    machine: Machine
    data: Sequence[Dataset]
    papers: Sequence[Paper]
    ideas: Sequence[Idea]
    timeout: float


def propose(agent: Agent, search: Search, base: list[int], texts: Texts, background: Background) -> Proposal:
    """An edit that does not apply is sent back at once. Whether a change is allowed is for the guard to say."""

    def accept(reply: Suggestion) -> Proposal:
        reason = one_line(reply.reason)[:1000]
        if reply.change is None:
            return Proposal("", reason, None)
        edits = [
            Edit(each.path.removeprefix("./"), each.old, each.new.replace("\r\n", "\n")) for each in reply.change.edits
        ]
        try:
            changed = edited(texts, edits)
        except BadEdit as error:
            raise Unusable(f"An edit does not apply: {error}.") from error
        if changed == texts:
            raise Unusable("The edits change nothing.")
        return Proposal(one_line(reply.change.name)[:80], reason, changed)

    goal = search.goal
    gains = [change.gain.estimate for change in search.best_changes() if change.gain and not change.won_with]
    editable = [*search.editable, *(edit.path for number in base for edit in search.change(number).edits)]
    ideas = [idea for idea in background.ideas if not (idea.dismissed or idea.duplicate_of or idea.replaced_by)]
    ideas.sort(key=lambda idea: (idea.selected, len(idea.comments)))
    return agent.ask(
        Step(task="improve", subject=search.id, iteration=len(search.changes) + 1),
        Suggestion,
        accept,
        search=search,
        goal=goal,
        level=search.original and search.original.mean + goal.sign * sum(gains),
        noise=search_words.noise(search),
        repository=shown(texts, editable, f"{goal.command} {goal.check or ''}"),
        branch=[search.change(number) for number in base if number not in search.best],
        history=search.changes[-_MOST_LISTED:],
        in_full=search.changes[-_MOST_DIFFS:],
        outcomes=OUTCOME_WORDS,
        gain_words=search_words.gain_words,
        shorten=shorten,
        machine=background.machine,
        data=background.data,
        timeout=background.timeout,
        papers=background.papers[-_MOST_PAPERS:],
        ideas=ideas[::-1][:_MOST_IDEAS],
    )
