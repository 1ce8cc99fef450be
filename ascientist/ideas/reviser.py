"""Asks the ideator to rework one idea as its comments ask."""

from typing import Any

from ascientist.errors import suggest
from ascientist.ideas.ideator import Draft
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.ideas.idea import Idea
from ascientist.records.plans.resources import Resources
from ascientist.records.work.call import Step


def revision(agent: Agent, idea: Idea, resources: Resources) -> dict[str, Any]:
    """The idea's fields as they should now read."""
    known = [*resources.codeblocks, *idea.codeblocks]

    def accept(reply: Draft) -> dict[str, Any]:
        for name in reply.codeblocks:
            if name not in known:
                raise Unusable(f'There is no codeblock "{name}"; {suggest(name, known)}')
        return reply.model_dump(exclude_none=True)

    step = Step(task="revise", subject=idea.name, iteration=len(idea.comments))
    written = idea.model_dump_json(indent=1, include=set(Draft.model_fields))
    return agent.ask(step, Draft, accept, idea=idea, written=written, resources=resources)
