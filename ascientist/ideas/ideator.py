"""Asks the ideator for ideas from a pair of papers."""

import re
from collections.abc import Sequence

from pydantic import BaseModel, Field

from ascientist.errors import suggest
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.base import Text
from ascientist.records.call import Step
from ascientist.records.idea import Idea, Variables
from ascientist.records.paper import Paper
from ascientist.records.resources import Resources

IDEAS_PER_CALL = 3
EARLIER_SHOWN = 40


class Proposal(BaseModel):
    name: Text = Field(description="a few words")
    hypothesis: Text = Field(description="one sentence that the experiment could show to be false")
    description: Text = Field(description="what it takes from each paper, and why the answer is not obvious")
    variables: Variables
    metric: Text
    baselines: list[Text]
    pilot: Text = Field(description="the smallest experiment that tests it, with its data and sizes")
    resources: list[Text] = Field(description="packages, data and compute time")
    codeblocks: list[str] = Field(description="names from the list of codeblocks; may be empty")


class Proposals(BaseModel):
    ideas: list[Proposal]


def propose(
    agent: Agent,
    papers: Sequence[tuple[Paper, str]],
    count: int,
    earlier: Sequence[Idea],
    resources: Resources,
    guidance: str,
) -> list[Idea]:
    """Up to `count` ideas, the most promising first."""
    ids = [paper.id for paper, _ in papers]

    def accept(reply: Proposals) -> list[Idea]:
        if not reply.ideas:
            raise Unusable("The list of ideas is empty.")
        for name in (name for idea in reply.ideas for name in idea.codeblocks):
            if name not in resources.codeblocks:
                raise Unusable(f'There is no codeblock "{name}"; {suggest(name, resources.codeblocks)}')
        return [Idea(**idea.model_dump(), papers=ids) for idea in reply.ideas[:count]]

    room = agent.settings.models.paper_characters
    step = Step(
        task="ideate",
        subject=" + ".join(sorted(paper.title for paper, _ in papers)),
        iteration=1 + sum(set(idea.papers) == set(ids) for idea in earlier),
    )
    return agent.ask(
        step,
        Proposals,
        accept,
        papers=[{"title": paper.title, "text": excerpt(text, room)} for paper, text in papers],
        count=count,
        earlier=earlier[-EARLIER_SHOWN:],
        resources=resources,
        guidance=guidance,
    )


def excerpt(text: str, room: int) -> str:
    """A long paper loses its references, then its middle: its method and its conclusion give most ideas."""
    if len(text) <= room:
        return text
    headings = re.finditer(r"^[#§\s\d.]{0,8}(references|bibliography)[ \t]*$", text, re.IGNORECASE | re.MULTILINE)
    text = text[: next((found.start() for found in headings if found.start() > len(text) // 4), len(text))]
    if len(text) <= room:
        return text
    return f"{text[: room * 3 // 4]}\n[...]\n{text[len(text) - room // 4 :]}"
