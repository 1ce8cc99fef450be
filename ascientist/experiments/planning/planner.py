"""Asks the planner to turn an idea, with the researcher's comments, into a plan."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from ascientist.errors import BadReply, Infeasible, InputError
from ascientist.experiments.codeblocks.library import retrieve
from ascientist.experiments.planning.plan_draft import PlanDraft
from ascientist.experiments.planning.plan_file import Fit, plan_faults, plan_text, unavailable
from ascientist.experiments.planning.repository_draft import (
    RepositoryBrief,
    RepositoryPlanDraft,
    RepositoryPlanning,
    settings_for,
)
from ascientist.experiments.planning.unknown_values import is_of_unknown_value, names_needed, without_cells
from ascientist.experiments.repository.showing import shown_with
from ascientist.lab.designs.scores import SCORES
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.base import Location
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.repository import Repository
from ascientist.records.plans.resources import BUNDLED, Resources
from ascientist.records.runs.run import Run
from ascientist.records.work.call import Step
from ascientist.sandbox.environments.packages import package_name


class Planning(BaseModel):
    plan: PlanDraft | None
    obstacle: str | None = Field(description="only where plan is null: what is missing, in at most 80 words")


def make_plan(
    agent: Agent,
    idea: Idea,
    papers: Sequence[Paper],
    resources: Resources,
    iteration: int,
    fit: Fit,
    repository: RepositoryBrief | None = None,
) -> Plan:
    """Raises Infeasible where the planner finds no honest test that the sandbox can run."""
    return _ask(agent, idea, papers, resources, iteration, fit, repository)


def revise_plan(agent: Agent, run: Run, idea: Idea | None, resources: Resources, fit: Fit) -> Plan:
    """A plan whose task can tell the conditions apart. The planner is not told which of them did better."""
    idea = idea or Idea(id=run.experiment, name=run.plan.title, hypothesis=run.plan.hypothesis)
    idea = idea.model_copy(update={"codeblocks": run.plan.codeblocks})
    shown = shown_with(run.plan, run.files)
    repository = RepositoryBrief(run.plan.repository or Repository(), shown, {}) if shown else None
    return _ask(agent, idea, [], resources, len(run.plans) + 1, fit, repository, run)


def _ask(
    agent: Agent,
    idea: Idea,
    papers: Sequence[Paper],
    resources: Resources,
    iteration: int,
    fit: Fit,
    repository: RepositoryBrief | None,
    piloted: Run | None = None,
) -> Plan:
    unknown_values: list[str] = []  # the last plan's faults of that kind

    def accept(reply: Planning | RepositoryPlanning) -> Plan:
        if reply.plan is None:
            if not reply.obstacle:
                raise Unusable("Give a plan, or say in `obstacle` what is missing.")
            missing = textwrap.shorten(reply.obstacle, 1500, placeholder=" ...")
            raise Infeasible(
                f"The planner found no way to test {idea.id} here: {missing} "
                "Add what is missing, or comment on the idea with a version that does without; then plan it again.",
                missing,
            )
        unknown_values.clear()
        reply.plan.codeblocks = _own_names(reply.plan.codeblocks, resources)
        try:
            values = reply.plan.as_plan()
            if repository and isinstance(reply.plan, RepositoryPlanDraft):
                values["repository"] = settings_for(reply.plan, repository.settings, piloted.plan if piloted else None)
                required = set(map(package_name, repository.shown.packages))  # which need no approval
                values["packages"] = [name for name in reply.plan.packages if package_name(name) not in required]
            plan = Plan.model_validate(values)
            found = [*plan.contradictions(), *unavailable(plan, resources), *_untuned_baselines(plan)]
            if plan.claims and not found:  # only a plan that holds together is worth adding data for
                found += fit(plan)
        except ValidationError as error:
            found = plan_faults(error)
        except InputError as error:
            raise Unusable(str(error)) from error
        if not papers:  # an idea from data alone is planned with no value of the rows in view
            unknown_values.extend(what for _, what in found if is_of_unknown_value(what))
            found = [(where, without_cells(what)) for where, what in found]
        if found or not reply.plan.claims:
            raise Unusable(" ".join(_placed(where, what) for where, what in found[:12]) or "State at least one claim.")
        return plan

    shown: dict[str, Any] = {
        "idea": idea,
        "papers": papers,
        "piloted": _of_the_pilot(piloted) if piloted else None,
        "resources": resources,
        "bundled": {name: BUNDLED[name] for name in resources.not_added(BUNDLED)},
        "scores": SCORES,
        "codeblocks": retrieve(resources, idea.codeblocks, words_of(idea)),
        "unknown": [name for name in idea.codeblocks if resources.blocks_called(name) is None],
    }
    try:
        if repository is None:
            return agent.ask(Step(task="plan", subject=idea.name, iteration=iteration), Planning, accept, **shown)
        shown |= {"repository": repository.shown, "tables": repository.tables, "editable": repository.settings.edit}
        step = Step(task="plan_repository", subject=idea.name, iteration=iteration)
        return agent.ask(step, RepositoryPlanning, accept, **shown)
    except (BadReply, Infeasible) as error:
        if unknown_values:
            raise names_needed(idea, unknown_values) from error
        raise


def words_of(idea: Idea) -> str:
    """What codeblocks and files are chosen by."""
    comments = [comment.text for comment in idea.comments]
    return " ".join([idea.name, idea.hypothesis, idea.description, *idea.baselines, *idea.resources, *comments])


def _of_the_pilot(run: Run) -> dict[str, Any]:
    assert run.result
    return {"plan": plan_text(run.plan), "problems": [each.sentence() for each in run.result.saturated]}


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
