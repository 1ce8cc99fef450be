"""The challenger's two tasks: write the rivals of a finding, and mend one that does not run or does not count."""

import keyword
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from ascientist.evidence.claims import values
from ascientist.experiments.challenging.rival_code import fault_of
from ascientist.experiments.challenging.rival_runs import baselines_of, claims_at_stake, meeting
from ascientist.experiments.challenging.vetting import problem_in_its_code
from ascientist.experiments.planning.plan_file import plan_text
from ascientist.experiments.repository.showing import shown_with
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.base import Text, faults
from ascientist.records.plans.design import Split
from ascientist.records.plans.resources import Resources
from ascientist.records.plans.space import Space
from ascientist.records.runs.cell_numbers import by_position, shown_number
from ascientist.records.runs.challenge import Query, Rival, beats_a_baseline
from ascientist.records.runs.finding import Results
from ascientist.records.runs.foresight import has_sealed_result
from ascientist.records.runs.run import Run
from ascientist.records.work.call import Step
from ascientist.text import joined, one_line

MOST_RIVALS = 3
MOST_QUESTIONS = 3


class SearchRange(BaseModel):
    name: Text = Field(description="the key under which the code reads it from trial.params")
    scale: Literal["log", "uniform", "int"]
    low: float
    high: float


class SplitDraft(BaseModel):
    by: Literal["group", "time"]
    column: Text
    horizon: int = Field(description="periods that a forecast looks ahead; 1 for a split by group")


class RivalDraft(BaseModel):
    about: Text = Field(description="one sentence: what it is, and why it is the fair comparison")
    if_it_wins: Text = Field(description="one sentence: what that would show of the hypothesis as it is worded")
    kind: Literal["tuned", "budget", "ablation", "split", "unrelated"]
    name: Text = Field(description="a new name for a Python function")
    replaces: str | None = Field(description="the baseline whose place it takes; null for a split")
    code: str = Field(description="one cell of Python; empty for a split that the harness makes")
    tune: list[SearchRange] = Field(description="what the harness is to tune; mostly empty")
    split: SplitDraft | None = Field(description="only for a split in a design of prediction")


class QueryDraft(BaseModel):
    cell: int | None = Field(description="where the fault is")
    question: Text = Field(description="what the code does, why that would make the finding false, and what you ask")


class Objections(BaseModel):
    reading: Text = Field(
        description="a few sentences: the idea, all else that differs between the sides, and what is scored"
    )
    rivals: list[RivalDraft]
    questions: list[QueryDraft]


class Mending(BaseModel):
    reason: Text
    rival: RivalDraft | None = Field(description="the whole rival, mended; null to withdraw it")


def briefing(run: Run, results: Results, resources: Resources) -> dict[str, Any]:
    """What both prompts start with. It has no figure from sealed data, since a rival's words reach other models."""
    plan = run.plan
    means = {
        name: {m: f"{values(results.trials, name, m).mean():.4g}" for m in plan.metrics} for name in plan.conditions
    }
    cells, rules = run.versions[-1].cells, run.draw("full").rules
    flags = run.result.flags if run.result else []
    return {
        "run": run,
        "plan": plan_text(plan),
        "planned": plan,
        "cells": cells,
        "repository": shown_with(plan, run.files, " ".join(cell.source for cell in cells)),
        "flags": [flag.model_copy(update={"message": by_position(flag.message, cells, rules)}) for flag in flags],
        "sealed": has_sealed_result(run),
        "means": means,
        "tuned": run.draw("full").tuned,
        "baselines": baselines_of(run),
        "resources": resources,
        "most_rivals": _most_rivals(run),
        "most_questions": MOST_QUESTIONS,
    }


def object_to(agent: Agent, run: Run, brief: dict[str, Any]) -> tuple[list[Rival], list[Query]]:
    author, cells = agent.provider.label, run.versions[-1].cells

    def accept(reply: Objections) -> tuple[list[Rival], list[Query]]:
        if len(reply.rivals) > _most_rivals(run) or len(reply.questions) > MOST_QUESTIONS:
            raise Unusable(f"Give at most {_most_rivals(run)} rivals and {MOST_QUESTIONS} questions.")
        rivals = [_rival(run, draft, author) for draft in reply.rivals]
        if len({rival.name for rival in rivals}) < len(rivals):
            raise Unusable("Give each rival a name of its own.")
        met = {number for rival in rivals if rival.is_fair for number in claims_at_stake(run, rival)}
        for number, claim in enumerate(run.claims, 1):
            if claim.verdict == "support" and beats_a_baseline(claim) and number not in met:
                wanted = " or ".join(claim.baselines())
                raise Unusable(f'Give a rival in place of {wanted}, of another kind than "unrelated".')
        if any(draft.cell is not None and not 1 <= draft.cell <= len(cells) for draft in reply.questions):
            numbered = f"The cells are numbered from 1 to {len(cells)}." if cells else "There are no cells."
            raise Unusable(f'{numbered} For a fault elsewhere, give "cell" as null.')
        return rivals, [_query(run, draft, author) for draft in reply.questions]

    return agent.ask(Step(task="challenge", subject=run.plan.title), Objections, accept, **brief)


def mend(agent: Agent, run: Run, brief: dict[str, Any], rival: Rival, problem: str, detail: str) -> Rival | None:
    """Returns None where the challenger withdraws it. It is shown no score of the rival's."""

    def accept(reply: Mending) -> Rival | None:
        if reply.rival is None:
            return None
        mended = _rival(run, reply.rival, rival.author)
        if mended.kind != rival.kind:
            raise Unusable("Keep the kind of the rival, or withdraw it.")
        return mended

    step = Step(task="mend_rival", subject=run.plan.title)
    return agent.ask(step, Mending, accept, **brief, rival=rival, problem=problem, detail=detail)


def _query(run: Run, draft: QueryDraft, author: str) -> Query:
    cell = draft.cell and shown_number(run.versions[-1].cells, draft.cell, run.draw("full").rules)
    return Query(text=one_line(draft.question)[:800], author=author, cell=cell)


def _most_rivals(run: Run) -> int:
    return max(MOST_RIVALS, len(baselines_of(run)))


def _rival(run: Run, draft: RivalDraft, author: str) -> Rival:
    if not draft.name.isidentifier() or keyword.iskeyword(draft.name) or draft.name in run.plan.conditions:
        raise Unusable(f"{draft.name!r:.80} must be a name for a Python function, and that of no condition.")
    _check_keys(run, draft)
    try:
        rival = Rival(
            name=draft.name,
            kind=draft.kind,
            about=one_line(draft.about)[:400],
            author=author,
            replaces=[] if draft.kind == "split" else [str(draft.replaces)],
            code=draft.code.strip(),
            tune={each.name: Space.model_validate({each.scale: [each.low, each.high]}) for each in draft.tune},
            split=Split(**draft.split.model_dump()) if draft.split else None,
        )
        design = meeting(run, rival, 0, 1).plan.design
    except ValidationError as error:
        raise Unusable(f"In {draft.name}: {faults(error)[0][1]}") from error
    contradiction = next((sentence for _, sentence in design.contradictions()), None)
    if fault := contradiction or fault_of(run, rival) or problem_in_its_code(run, rival):
        raise Unusable(f"{draft.name} cannot be used. {fault}")
    return rival


def _check_keys(run: Run, draft: RivalDraft) -> None:
    design, baselines = run.plan.design, baselines_of(run)
    if draft.kind != "split":
        if draft.replaces not in baselines:
            choice = f"one of {joined(baselines)}" if baselines else "a baseline, and this finding has none"
            raise Unusable(f'"replaces" of {draft.name} must name {choice}.')
        if draft.split:
            raise Unusable('Only a rival of the kind "split" has a split.')
    elif design.kind not in ("simulation", "prediction"):
        raise Unusable("This design has no split. Ask a question instead.")
    elif draft.tune:
        raise Unusable("A split tunes nothing.")
    elif design.kind == "simulation" and (draft.split or not draft.code.strip()):
        raise Unusable('Here the code makes the split, so give code, and null for "split".')
    elif design.kind == "prediction" and (draft.code.strip() or not draft.split):
        raise Unusable('Here the harness makes the split, so give "split", and no code.')
    elif draft.split and (draft.split.by, draft.split.column) == (design.split.by, design.split.column):
        raise Unusable("That is the split which the plan has already.")
