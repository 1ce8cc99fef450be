"""Asks a model to read a run's code against its plan."""

from typing import Literal

from pydantic import BaseModel, Field

from ascientist.experiments.planning.plan_file import plan_text
from ascientist.experiments.repository.showing import shown_with
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.base import Text
from ascientist.records.runs.cell_numbers import shown_number
from ascientist.records.runs.finding import Concern, Opinion
from ascientist.records.runs.run import Run
from ascientist.records.work.call import Step
from ascientist.text import one_line


class Point(BaseModel):
    cell: int = Field(description="the cell's number")
    problem: Text = Field(description="what the code does, and what the plan says")


class Reading(BaseModel):
    points: list[Point] = Field(description="at most five, the gravest first; empty if the code is faithful")
    faithfulness: Literal["faithful", "deviations", "errors"]
    interesting_because: Text = Field(description="one sentence, for or against")
    interesting: bool


def read_code(agent: Agent, run: Run) -> Opinion:
    cells, rules = run.versions[-1].cells, run.draw(run.stage).rules
    first = 0 if run.plan.has_a_repository else 1  # 0 stands for its files and commands

    def accept(reply: Reading) -> Opinion:
        if (reply.faithfulness == "faithful") == bool(reply.points):
            raise Unusable('Give points with "deviations" or "errors", and none with "faithful".')
        if any(not first <= point.cell <= len(cells) for point in reply.points):
            raise Unusable(f"The cells are numbered from {first} to {len(cells)}.")
        concerns = [
            Concern(
                cell=shown_number(cells, point.cell, rules) if point.cell else None,
                problem=one_line(point.problem)[:600],
            )
            for point in reply.points[:5]
        ]
        return Opinion(
            model=agent.provider.label,
            stage=run.stage,
            faithfulness=reply.faithfulness,
            concerns=concerns,
            interesting=reply.interesting,
            reason=one_line(reply.interesting_because)[:600],
        )

    step = Step(task="opinion", subject=run.plan.title, iteration=run.iterations)
    repository = shown_with(run.plan, run.files, " ".join(cell.source for cell in cells))
    return agent.ask(step, Reading, accept, run=run, plan=plan_text(run.plan), cells=cells, repository=repository)
