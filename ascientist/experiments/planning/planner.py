"""Asks the planner to turn an idea, with the researcher's comments, into a plan."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from ascientist.errors import Infeasible, InputError
from ascientist.experiments.codeblocks.library import retrieve
from ascientist.experiments.planning.plan_draft import PlanDraft
from ascientist.experiments.planning.plan_file import Fit, plan_faults, plan_text, unavailable
from ascientist.lab.designs.scores import SCORES
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.base import Location
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.resources import BUNDLED, Resources
from ascientist.records.runs.run import Run
from ascientist.records.work.call import Step


class Planning(BaseModel):
    plan: PlanDraft | None
    obstacle: str | None = Field(description="only where plan is null: what is missing, in at most 80 words")


def make_plan(
    agent: Agent, idea: Idea, papers: Sequence[Paper], resources: Resources, iteration: int, fit: Fit
) -> Plan:
    """Raises Infeasible where the planner finds no honest test that the sandbox can run."""
    return _ask(agent, idea, papers, resources, iteration, fit)


def revise_plan(agent: Agent, run: Run, idea: Idea | None, resources: Resources, fit: Fit) -> Plan:
    """A plan whose task can tell the conditions apart. The planner is not told which of them did better."""
    assert run.result
    idea = idea or Idea(id=run.experiment, name=run.plan.title, hypothesis=run.plan.hypothesis)
    idea = idea.model_copy(update={"codeblocks": run.plan.codeblocks})
    piloted = {"plan": plan_text(run.plan), "problems": [each.sentence() for each in run.result.saturated]}
    return _ask(agent, idea, [], resources, len(run.plans) + 1, fit, piloted)


def _ask(
    agent: Agent,
    idea: Idea,
    papers: Sequence[Paper],
    resources: Resources,
    iteration: int,
    fit: Fit,
    piloted: dict[str, Any] | None = None,
) -> Plan:
    def accept(reply: Planning) -> Plan:
        if reply.plan is None:
            if not reply.obstacle:
                raise Unusable("Give a plan, or say in `obstacle` what is missing.")
            missing = textwrap.shorten(reply.obstacle, 1500, placeholder=" ...")
            raise Infeasible(
                f"The planner found no way to test {idea.id} here: {missing} "
                "Add what is missing, or comment on the idea with a version that does without; then plan it again.",
                missing,
            )
        reply.plan.codeblocks = _own_names(reply.plan.codeblocks, resources)
        try:
            plan = Plan.model_validate(reply.plan.as_plan())
            found = [*plan.contradictions(), *unavailable(plan, resources), *_untuned_baselines(plan)]
            if plan.claims and not found:  # only a plan that holds together is worth adding data for
                found += fit(plan)
        except ValidationError as error:
            found = plan_faults(error)
        except InputError as error:
            raise Unusable(str(error)) from error
        if found or not reply.plan.claims:
            raise Unusable(" ".join(_placed(where, what) for where, what in found[:12]) or "State at least one claim.")
        return plan

    step = Step(task="plan", subject=idea.name, iteration=iteration)
    about = " ".join([idea.name, idea.hypothesis, idea.description, *idea.baselines, *idea.resources])
    about += " ".join(["", *(comment.text for comment in idea.comments)])
    return agent.ask(
        step,
        Planning,
        accept,
        idea=idea,
        papers=papers,
        piloted=piloted,
        resources=resources,
        bundled={name: BUNDLED[name] for name in resources.not_added(BUNDLED)},
        scores=SCORES,
        codeblocks=retrieve(resources, idea.codeblocks, about),
        unknown=[name for name in idea.codeblocks if resources.blocks_called(name) is None],
    )


def _untuned_baselines(plan: Plan) -> Iterator[tuple[Location, str]]:
    """A researcher's own plan only gets the audit's warning for this."""
    if plan.work == "unequal":
        return
    for index, claim in enumerate(plan.claims):
        tuned = [name for name in claim.treatments() if plan.tries(name)]
        for baseline in claim.baselines():
            if tuned and not plan.tries(baseline):
                fix = 'Give it a `tune` over its own usual settings; only if it has none, set `work` to "unequal".'
                yield ("claims", index), f"{tuned[0]} is tuned, and its baseline {baseline} is not. {fix}"


def _placed(where: Location, what: str) -> str:
    """A fault with its claim's number, since a plan may have many."""
    is_of_a_claim = len(where) > 1 and where[0] == "claims" and not what.startswith('"claims.')
    return f"In claim {int(where[1]) + 1}, {what}" if is_of_a_claim else what


def _own_names(names: Sequence[str], resources: Resources) -> list[str]:
    """Another tool's names for codeblocks become ours. An unknown one stays, to be refused with the plan's faults."""
    own = []
    for name in names:
        blocks = resources.blocks_called(name)
        own += [name] if blocks is None else [block.name for block in blocks]
        for block in blocks or []:
            if lacking := resources.lacks(block):
                raise Unusable(f"The codeblock {block.name} needs {lacking}. Do without it, or give the obstacle.")
    return list(dict.fromkeys(own))
