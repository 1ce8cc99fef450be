"""Asks the planner for the plan, and the edits, that make an experiment of an ordinary notebook."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic.json_schema import SkipJsonSchema

from ascientist.errors import Infeasible, InputError
from ascientist.experiments.planning.plan_draft import ClaimDraft, Named, PlanDraft
from ascientist.experiments.planning.plan_file import plan_faults, unavailable
from ascientist.experiments.proposing.edits import Edit, edited
from ascientist.experiments.proposing.examples import example_with_tuning_and_a_factor, examples_of_designs
from ascientist.experiments.proposing.ordinary import Ordinary
from ascientist.lab.designs.scores import SCORES
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.base import Location
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.proposal import CellChange, Remarks
from ascientist.records.plans.resources import BUNDLED, Resources
from ascientist.records.work.call import Step
from ascientist.text import joined, one_line

T = TypeVar("T")


# The researcher's code has no mechanisms or codeblocks. Without them, the schema has room for the edits.
class NotebookClaim(ClaimDraft):
    __doc__ = ClaimDraft.__doc__

    mechanism: SkipJsonSchema[None] = None


class NotebookPlan(PlanDraft):
    claims: list[NotebookClaim]  # type: ignore[assignment]
    mechanisms: SkipJsonSchema[list[Named]] = Field(default_factory=list, max_length=0)
    codeblocks: SkipJsonSchema[list[str]] = Field(default_factory=list, max_length=0)


class Conversion(BaseModel):
    mended_flaws: list[str] = Field(description="each flaw of the notebook that your version does not have")
    kept_flaws: list[str] = Field(description="each flaw of the notebook that your version still has")
    plan: NotebookPlan | None
    edits: list[Edit]
    changes: list[str] = Field(description="each other way in which your version means something else")
    obstacle: str | None = Field(description="only where plan is null: why, and what to do, in at most 80 words")


@dataclass
class Converted:
    plan: Plan
    cells: list[CellChange]
    remarks: Remarks


def propose(
    agent: Agent,
    notebook: Ordinary,
    resources: Resources,
    files: Mapping[str, str],
    modules: Sequence[str],
    finish: Callable[[Converted], T],
) -> T:
    """Returns what `finish` makes of a reply, and asks again where that raises Unusable or InputError.

    `files` has the data set's name for each table's path. Raises Infeasible where the notebook compares nothing.
    """

    def accept(reply: Conversion) -> T:
        if reply.plan is None:
            if not (reply.obstacle or "").strip():
                raise Unusable("Give a plan, or say in `obstacle` why there is none.")
            why = textwrap.shorten(one_line(reply.obstacle or ""), 1500, placeholder=" ...")
            raise Infeasible(f"The model proposes no experiment for {notebook.path.name}: {why}", why)
        remarks = Remarks(
            mended_flaws=_sentences(reply.mended_flaws),
            kept_flaws=_sentences(reply.kept_flaws),
            changes=_sentences(reply.changes),
        )
        try:
            plan = _as_a_plan(reply.plan, resources)
            _add_limits(plan, remarks, notebook.path.name)
            return finish(Converted(plan, edited(notebook.cells, reply.edits), remarks))
        except InputError as error:
            raise Unusable(str(error)) from error

    return agent.ask(
        Step(task="propose", subject=notebook.path.name),
        Conversion,
        accept,
        notebook=notebook.for_a_model(),
        files=files,
        modules=modules,
        resources=resources,
        bundled={name: BUNDLED[name] for name in resources.not_added(BUNDLED)},
        scores=SCORES,
        examples=examples_of_designs(),
        tuned=example_with_tuning_and_a_factor(),
    )


def refuse_faults(found: Sequence[tuple[Location, str]]) -> None:
    if found:
        raise Unusable(" ".join(f"In the plan's {_place(where)}: {what}" for where, what in found[:12]))


def _place(where: Location) -> str:
    return " ".join(str(part + 1) if isinstance(part, int) else part for part in where[:2]) or "keys"


def _as_a_plan(draft: NotebookPlan, resources: Resources) -> Plan:
    if not draft.claims:
        raise Unusable("State at least one claim.")
    try:
        plan = Plan.model_validate(draft.as_plan())
    except ValidationError as error:
        refuse_faults(plan_faults(error))
        raise
    refuse_faults([*plan.contradictions(), *unavailable(plan, resources)])
    return plan


def _sentences(written: Sequence[str]) -> list[str]:
    return [sentence for text in written if (sentence := one_line(text))]


def _add_limits(plan: Plan, remarks: Remarks, notebook: str) -> None:
    """Puts what still weakens the experiment among the plan's limits, which every report prints."""
    plan.limits += [f"Kept from {notebook}: {flaw}" for flaw in remarks.kept_flaws]  # whose cells it counts
    if plan.design.owned and (plan.design.sealed or plan.design.kind == "items"):
        seen = (
            f"This experiment comes from a notebook that could read all rows of {joined(plan.design.tables)}. "
            "Methods and settings that were chosen there may already suit the rows of the full stage."
        )
        remarks.kept_flaws.append(seen)
        plan.limits.append(seen)
