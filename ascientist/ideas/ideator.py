"""The ideator's tasks in the genetic search: ideas from papers, data, other ideas or a run, and a simpler one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, Field

from ascientist.errors import suggest
from ascientist.ideas.feedback import Feedback, finding
from ascientist.ideas.genetic import Cross, Operator
from ascientist.ideas.tables import ORIGIN, usable_tables
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.base import Text
from ascientist.records.ideas.idea import Effort, Idea, Part, Variables
from ascientist.records.ideas.paper import Paper
from ascientist.records.plans.resources import DataPart, Dataset, Resources
from ascientist.records.runs.run import Run
from ascientist.records.work.call import Step

_PAPERS_INHERITED = 4


class Draft(BaseModel):
    name: Text = Field(description="a few words")
    hypothesis: Text = Field(description="one sentence that the experiment could show to be false")
    description: Text = Field(description="what it takes from its sources, and why the answer is not obvious")
    variables: Variables
    metric: Text
    baselines: list[Text]
    pilot: Text = Field(description="the smallest experiment that tests it, with its data and sizes")
    resources: list[Text] = Field(description="packages, data and compute time")
    codeblocks: list[str] = Field(description="names from the list of codeblocks; may be empty")
    parts: list[Part] | None = Field(default=None, description="each piece of code or data that it needs")


class Offspring(Draft):
    operator: Operator | None = Field(default=None, description="the one that made it")


class Proposals(BaseModel):
    ideas: list[Offspring]


class Drafts(BaseModel):
    ideas: list[Draft]


@dataclass
class Ideator:
    """An agent, with what each of its prompts is told."""

    agent: Agent
    resources: Resources
    feedback: Feedback
    guidance: str = ""
    data: list[Dataset] = field(default_factory=list)  # what ideas are drawn from, in a study with no papers

    @property
    def told(self) -> dict[str, Any]:
        return {
            "resources": self.resources,
            "feedback": self.feedback,
            "guidance": self.guidance,
            "tables": self._tables(),
        }

    def _tables(self, only: str | None = None) -> dict[str, DataPart]:
        chosen = [dataset for dataset in self.data if only in (None, dataset.name)]
        return {name: part for dataset in chosen for name, part in usable_tables(dataset).items()}

    def breed(self, cross: Cross, texts: Sequence[str]) -> list[Idea]:
        """Up to one idea for each operator, the most promising first. `texts` are those of the cross's papers."""
        parents = cross.parents
        read = [paper.id for paper in cross.papers]
        kind = ORIGIN + cross.dataset if cross.dataset else ("papers", "mutation", "crossover")[len(parents)]

        def accept(reply: Proposals) -> list[Idea]:
            ideas = self.checked(reply.ideas[: len(cross.operators)], parents)
            for idea, draft in zip(ideas, reply.ideas, strict=False):
                idea.origin = f"{kind}: {draft.operator}" if draft.operator and len(parents) < 2 else kind
                if not parents or draft.operator == "combine":
                    idea.papers += read
            return ideas

        subjects = [idea.name for idea in parents] or [paper.title for paper in cross.papers]
        room = self.agent.settings.models.paper_characters // (4 if parents else 1)
        task = "evolve" if parents else "ideate"
        return self.agent.ask(
            Step(task=task, subject=cross.dataset or " + ".join(sorted(subjects)), iteration=cross.iteration),
            Proposals,
            accept,
            papers=excerpts(cross.papers, texts, room),
            parents=parents,
            operators=cross.operators,
            count=len(cross.operators),
            codeblock=cross.codeblock,
            earlier=cross.earlier,
            **self.told | {"tables": self._tables(cross.dataset)},
        )

    def simplify(self, idea: Idea, effort: Effort, iteration: int) -> Idea:
        def accept(reply: Draft) -> Idea:
            return self.checked([reply], [idea], "simplified")[0]

        step = Step(task="simplify", subject=idea.name, iteration=iteration)
        return self.agent.ask(step, Draft, accept, idea=idea, lacks=effort.lacks, **self.told)

    def follow_up(self, run: Run, idea: Idea | None, count: int, earlier: Sequence[Idea]) -> list[Idea]:
        def accept(reply: Drafts) -> list[Idea]:
            ideas = self.checked(reply.ideas[:count], [idea] if idea else [], f"follow-up of {run.id}")
            return [made.model_copy(update={"run": run.id}) for made in ideas]

        step = Step(task="follow_up", subject=run.plan.title, iteration=1 + len(earlier))
        values = {"run": run, "finding": finding(run), "idea": idea, "count": count, "earlier": earlier[-20:]}
        return self.agent.ask(step, Drafts, accept, **values, **self.told)

    def checked(self, drafts: Sequence[Draft], parents: Sequence[Idea], origin: str = "") -> list[Idea]:
        """The drafts as ideas, with their lineage. Raises Unusable."""
        if not drafts:
            raise Unusable("The list of ideas is empty.")
        for draft in drafts:
            for name in draft.codeblocks:
                if name not in self.resources.codeblocks:
                    raise Unusable(f'There is no codeblock "{name}"; {suggest(name, self.resources.codeblocks)}')
        papers = list(dict.fromkeys(paper for parent in parents for paper in parent.papers))[:_PAPERS_INHERITED]
        lineage = {"papers": papers, "parents": [parent.id for parent in parents], "origin": origin}
        fields = set(Draft.model_fields)
        return [Idea.model_validate(draft.model_dump(include=fields, exclude_none=True) | lineage) for draft in drafts]


def excerpts(papers: Sequence[Paper], texts: Sequence[str], room: int) -> list[dict[str, str]]:
    return [{"title": paper.title, "text": excerpt(text, room)} for paper, text in zip(papers, texts, strict=True)]


def excerpt(text: str, room: int) -> str:
    """Fits a paper to the room by dropping its references, then its middle: method and conclusion give most ideas."""
    if len(text) <= room:
        return text
    headings = re.finditer(r"^[#§\s\d.]{0,8}(references|bibliography)[ \t]*$", text, re.IGNORECASE | re.MULTILINE)
    text = text[: next((found.start() for found in headings if found.start() > len(text) // 4), len(text))]
    if len(text) <= room:
        return text
    return f"{text[: room * 3 // 4]}\n[...]\n{text[len(text) - room // 4 :]}"
