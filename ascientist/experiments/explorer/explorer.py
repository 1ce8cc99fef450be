"""The model that explores a table: it writes cells, reads their outputs, and ends with hypotheses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field

from ascientist.experiments.explorer.hypotheses import Stated, Unfit, Vetting
from ascientist.experiments.explorer.notebook import ExplorerCell
from ascientist.lab.designs.derived import FUNCTIONS
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.exploring.exploration import TableExploration
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.records.work.call import Step
from ascientist.text import one_line, unfenced

ROUNDS = 4  # of cells, before it must give its hypotheses
MOST_CELLS = 6  # in a round
MOST_HYPOTHESES = 10
_MOST_CODE = 6000


class CellDraft(BaseModel):
    about: str = Field(description="what the cell looks at, as a heading of a few words")
    code: str


class Derived(BaseModel):
    name: str
    formula: str


class Restriction(BaseModel):
    column: str
    values: list[str]


class HypothesisDraft(BaseModel):
    """Leave empty what the test does not have."""

    reason: str = Field(description="in two sentences: what points to it, and why it would matter")
    test: Literal["association", "groups", "moderation"]
    outcome: str
    predictor: str = Field(description="of groups, the column that holds them")
    direction: Literal["positive", "negative"] = Field(description="of groups, positive if the treatment is higher")
    treatment: str = ""
    baseline: str = ""
    moderator: str = ""
    levels: list[str] = Field(default_factory=list, description="two values of a moderator that has categories")
    adjust: list[str] = Field(default_factory=list)
    where: list[Restriction] = Field(default_factory=list)
    derive: list[Derived] = Field(default_factory=list)

    def stated(self) -> Stated:
        claim: dict[str, Any] = {"test": self.test, "outcome": self.outcome, "adjust": self.adjust}
        claim["where"] = {each.column: each.values for each in self.where}
        if self.test == "groups":
            higher, lower = (self.treatment, self.baseline)[:: 1 if self.direction == "positive" else -1]
            claim |= {"by": self.predictor, "treatment": higher, "baseline": lower}
        else:
            claim |= {"predictor": self.predictor, "direction": self.direction}
        if self.test == "moderation":
            claim |= {"moderator": self.moderator, "levels": self.levels}
        return Stated(claim, {each.name: each.formula for each in self.derive}, one_line(self.reason)[:1000])


class Exploring(BaseModel):
    notes: str = Field(description="what you have learnt so far, and what you do next, in a few sentences")
    cells: list[CellDraft] = Field(description="empty once you give the hypotheses")
    hypotheses: list[HypothesisDraft] = Field(description="empty while you give cells")


@dataclass
class Briefing:
    exploration: TableExploration
    columns: Sequence[str]
    codebook: str = ""
    papers: Sequence[Paper] = ()
    earlier: Sequence[Idea] = ()  # of the same open rows
    wanted: int = MOST_HYPOTHESES
    functions: Sequence[str] = tuple(name for name in FUNCTIONS if name != "groups")


def next_step(
    agent: Agent, brief: Briefing, vetting: Vetting, cells: Sequence[ExplorerCell], round: int, rounds_left: int
) -> Exploring:
    """Gives further cells, or else the hypotheses. Where some of those cannot be mended, the others still count."""
    attempts = 0

    def accept(reply: Exploring) -> Exploring:
        nonlocal attempts
        attempts += 1
        if reply.cells and rounds_left:
            return reply.model_copy(update={"cells": _checked_cells(reply.cells), "hypotheses": []})
        if reply.cells and not reply.hypotheses:
            raise Unusable("No more cells can be run. Give the hypotheses, or none if nothing is worth a test.")
        drafts = reply.hypotheses[: brief.wanted]
        problems = [f"Hypothesis {place}: {fault}" for place, fault in _faults(vetting, drafts)]
        if problems and (attempts < agent.settings.models.attempts or len(problems) == len(drafts)):
            raise Unusable(" ".join(problems))
        return reply.model_copy(update={"cells": [], "hypotheses": drafts})

    step = Step(task="explore", subject=brief.exploration.table, iteration=round)
    return agent.ask(
        step, Exploring, accept, **vars(brief), cells=cells, rounds_left=rounds_left, most_cells=MOST_CELLS
    )


def revised(agent: Agent, brief: Briefing, vetting: Vetting, idea: Idea, check: Callable[[Stated], None]) -> Stated:
    """Gives the idea's hypothesis as its comments ask. `check` raises Unusable for one that is no use."""

    def accept(reply: HypothesisDraft) -> Stated:
        for _, fault in _faults(vetting, [reply]):
            raise Unusable(fault)
        check(reply.stated())
        return reply.stated()

    step = Step(task="revise_hypothesis", subject=idea.name, iteration=len(idea.comments))
    return agent.ask(step, HypothesisDraft, accept, **vars(brief), idea=idea)


def _checked_cells(cells: Sequence[CellDraft]) -> list[CellDraft]:
    if len(cells) > MOST_CELLS or any(len(cell.code) > _MOST_CODE for cell in cells):
        raise Unusable(f"Give at most {MOST_CELLS} cells, each of at most {_MOST_CODE:,} characters.")
    return [
        CellDraft(about=one_line(cell.about)[:200] or "A further look", code=unfenced(cell.code).strip())
        for cell in cells
    ]


def _faults(vetting: Vetting, drafts: Sequence[HypothesisDraft]) -> list[tuple[int, str]]:
    found = []
    for place, draft in enumerate(drafts, 1):
        try:
            vetting.check(draft.stated())
        except Unfit as unfit:
            found.append((place, str(unfit)))
    return found
