"""The builder's two tasks: write the cells, and reflect on what came of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import unified_diff
from typing import Any, Literal

from pydantic import BaseModel, Field

from ascientist.evidence.claims import values
from ascientist.evidence.intervals import Values
from ascientist.evidence.selection import Selection, by_trial
from ascientist.experiments.building.backtracking import way_back
from ascientist.experiments.codeblocks.library import read_codeblock
from ascientist.experiments.notebooks.cells import patch_cells
from ascientist.experiments.notebooks.execution import Execution
from ascientist.experiments.planning.plan_file import plan_text
from ascientist.experiments.repository.showing import Shown
from ascientist.lab.designs.scores import SCORES
from ascientist.lab.factors import in_words
from ascientist.lab.kinds.scope import only
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.base import Text
from ascientist.records.ideas.idea import Comment
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.resources import Resources
from ascientist.records.runs.cell_numbers import by_position
from ascientist.records.runs.finding import Flag
from ascientist.records.runs.run import Attempt, Run
from ascientist.records.runs.versions import Cell
from ascientist.records.work.call import Step

_DEVIATIONS = "where the code differs from the plan, or makes an open choice that could change the result"

_MOST_SUMMARIES = 60  # of a metric in a setting; beyond that the settings are averaged


class Code(BaseModel):
    cells: list[str] = Field(description="the Python source of each cell, in order")
    deviations: list[Text] = Field(description=_DEVIATIONS)


class Patch(BaseModel):
    cell: int = Field(description="the cell's number")
    old: str | None = Field(default=None, description="text that stands once in the cell; null for the whole cell")
    source: str = Field(description="what takes its place")


class Reflection(BaseModel):
    reason: Text = Field(description="one to three sentences: what you found")
    action: Literal["accept", "patch", "infeasible"]
    patches: list[Patch]
    caveats: list[Text] = Field(description="at most two, and empty unless you accept")
    deviations: list[Text] | None = Field(description=f"null if unchanged; else the whole list of {_DEVIATIONS}")


@dataclass
class Decision:
    action: Literal["accept", "patch", "infeasible"]
    reason: str
    cells: list[Cell]
    deviations: list[str]
    caveats: Sequence[str] = ()
    parent: int | None = None


def write(agent: Agent, run: Run, brief: dict[str, Any]) -> Decision:
    def accept(reply: Code) -> Decision:
        cells = patch_cells([], dict(enumerate(reply.cells, 1)))
        if not cells:
            raise Unusable("The cells are empty.")
        return Decision("patch", "the first version", cells, reply.deviations)

    return agent.ask(Step(task="build", subject=run.plan.title), Code, accept, **brief, run=run)


def reflect(agent: Agent, run: Run, brief: dict[str, Any], execution: Execution, flags: Sequence[Flag]) -> Decision:
    """Asks what to do after an execution.

    The builder is shown no verdict, nor which condition has which values: it must not repair toward a result. Where
    its repairs go round in circles, it is given its best version to patch, and asked for another way.
    """
    best = way_back(run)
    cells = run.versions[-1].cells
    flags = [flag.model_copy(update={"message": by_position(flag.message, cells)}) for flag in flags]
    shown = {"execution": execution, "measured": _measured(run, execution), "flags": flags, "revision": ""}
    return _decide(agent, run, brief | shown, best, may_accept=not execution.problem)


def follow_revision(agent: Agent, run: Run, brief: dict[str, Any]) -> Decision:
    """Asks for the patch with which the code follows a revised plan."""
    earlier = plan_text(run.plans[run.built_for_plan - 1].plan)
    lines = unified_diff(earlier.splitlines(), plan_text(run.plan).splitlines(), "before", "now", lineterm="")
    return _decide(agent, run, brief | {"revision": "\n".join(lines)}, None, may_accept=True)


def _decide(agent: Agent, run: Run, shown: dict[str, Any], best: Attempt | None, may_accept: bool) -> Decision:
    current = run.versions[best.iteration - 1 if best else -1].cells
    # Code of an earlier plan may be just what a revision needs.
    tried = run.versions[max(0, run.plans[-1].iterations_before - 1) :]

    def accept(reply: Reflection) -> Decision:
        deviations = run.deviations if reply.deviations is None else reply.deviations
        if reply.action == "accept" and not may_accept:
            raise Unusable("Code that failed cannot be accepted. Patch it, or say that the plan is infeasible.")
        if reply.action != "patch":
            if reply.patches:
                raise Unusable('Patches go only with the action "patch".')
            return Decision(reply.action, reply.reason, current, deviations, reply.caveats)
        cells = patch_cells(current, _sources(current, reply.patches))
        if not cells or any(_code(cells) == _code(version.cells) for version in tried):
            raise Unusable("These patches leave no code, or code that has been tried already. Try another way.")
        return Decision("patch", reply.reason, cells, deviations, parent=best.iteration if best else None)

    return agent.ask(
        Step(task="reflect", subject=run.plan.title, iteration=run.iterations),
        Reflection,
        accept,
        **shown,
        run=run,
        cells=current,
        best=best,
        outcomes={attempt.iteration: attempt.problem for attempt in run.attempts},
    )


def _sources(cells: Sequence[Cell], patches: Sequence[Patch]) -> dict[int, str]:
    sources: dict[int, str] = {}
    for patch in patches:
        if patch.cell < 1 or (not patch.old and patch.cell in sources):
            raise Unusable("Name each cell at most once, by its number from 1.")
        if not patch.old:
            sources[patch.cell] = patch.source
            continue
        source = sources.get(patch.cell, cells[patch.cell - 1].source if patch.cell <= len(cells) else "")
        if (times := source.count(patch.old)) != 1:
            raise Unusable(
                f"The text {patch.old!r:.120} stands {times} times in cell {patch.cell}. It must stand once."
            )
        sources[patch.cell] = source.replace(patch.old, patch.source)
    return sources


def _code(cells: Sequence[Cell]) -> list[str]:
    return [line.rstrip() for cell in cells for line in cell.source.split("\n") if line.strip()]


def briefing(
    plan: Plan,
    codeblocks: Mapping[str, str],
    resources: Resources,
    comments: Sequence[Comment],
    notes: str = "",
    repository: Shown | None = None,
) -> dict[str, Any]:
    """What every prompt of the builder starts with. Keep it constant, so that a provider can cache it."""
    blocks = [read_codeblock(name, source, name) for name, source in codeblocks.items() if name[0] != "_"]
    return {
        "plan": plan_text(plan),
        "planned": plan,
        "scores": {name: SCORES[plan.design.kind][each.score] for name, each in plan.metrics.items() if each.score},
        "resources": resources,
        "codeblocks": blocks,
        "comments": comments,
        "notes": notes,
        "repository": repository,
    }


def _measured(run: Run, execution: Execution) -> list[str]:
    """Enough to notice a floor, a ceiling or a constant. The conditions are ordered by value, and not named."""
    if execution.results is None:
        return []
    plan, results, lines = run.plan, execution.results, []
    settings, selection = plan.settings(), Selection(plan, results)
    by_setting = len(settings) > 1 and len(settings) * len(plan.metrics) <= _MOST_SUMMARIES
    for metric in plan.metrics:
        if by_setting:
            for setting in settings:
                found = [each for name in plan.conditions for each in selection.of(name, metric, only(setting))]
                lines.append(f"{metric}, where {in_words(setting)}: {_spans([by_trial(each)[0] for each in found])}")
        else:
            lines.append(f"{metric}: {_spans([values(results.trials, name, metric) for name in plan.conditions])}")
    return lines


def _spans(columns: Sequence[Values]) -> str:
    spans = sorted((column.mean(), column.min(), column.max()) for column in columns if len(column))
    return "; ".join(f"mean {mean:.4g}, from {least:.4g} to {most:.4g}" for mean, least, most in spans)
