"""Models as reviewers: one paper on CodeScientist's rubric, or two papers on ICLR's criteria."""

from typing import Literal

from pydantic import BaseModel, Field

from ascientist.models.agent import Agent
from ascientist.records.base import Text
from ascientist.records.methods.review import Assessment, Comparison
from ascientist.records.runs.rating import Novelty, Soundness
from ascientist.records.work.call import Step
from ascientist.text import shorten

# One model in several seats would give one opinion several times, so each seat reads for something else first.
SEATS = (
    "an area chair, who weighs the work as a whole",
    "an experimentalist, who looks first at the design, the baselines and the statistics",
    "a specialist of the field, who looks first at what was already known",
)


class Scoring(BaseModel):
    claims: Text = Field(description="the paper's contributions and claims, in two sentences")
    soundness_because: Text
    soundness: Soundness
    novelty_because: Text
    novelty: Novelty


class Comparing(BaseModel):
    motivation: Text
    method: Text
    novelty: Text
    experiments: Text
    clarity: Text
    rating: Literal[-3, -2, -1, 0, 1, 2, 3] = Field(description="above 0 where paper A is the better")


def score(agent: Agent, seat: int, name: str, text: str) -> Assessment:
    step = Step(task="review", subject=name, iteration=seat + 1)
    text = shorten(text, 2 * agent.settings.models.paper_characters)
    reply = agent.ask(step, Scoring, lambda reply: reply, paper=text, seat=SEATS[seat % len(SEATS)])
    return Assessment(model=agent.provider.label, **dict(reply))


def compare(agent: Agent, seat: int, name: str, first: str, second: str, swapped: bool) -> Comparison:
    """Asks a model to rate `first` against `second`, in whichever order they are shown."""
    step = Step(task="compare", subject=name, iteration=2 * seat + swapped + 1)
    papers = [shorten(text, agent.settings.models.paper_characters) for text in (first, second)]
    values = {"papers": papers[::-1] if swapped else papers, "seat": SEATS[seat % len(SEATS)]}
    reply = agent.ask(step, Comparing, lambda reply: reply, **values)
    return Comparison(
        model=agent.provider.label,
        judge=seat + 1,
        swapped=swapped,
        rating=-reply.rating if swapped else reply.rating,
        reasons=reply.model_dump(exclude={"rating"}),
    )
