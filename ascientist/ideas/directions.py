"""Divergence and convergence: distinct directions from a set of papers or from data, their scores, and a proposal."""

from collections.abc import Sequence
from itertools import combinations

from pydantic import BaseModel, Field

from ascientist.ideas.ideator import Draft, Ideator, excerpts
from ascientist.ideas.words import Vocabulary, counts, likeness
from ascientist.models.replies import Unusable
from ascientist.records.base import Text
from ascientist.records.ideas.idea import Idea, Proposal, Scores
from ascientist.records.ideas.paper import Paper
from ascientist.records.work.call import Step

DIRECTIONS = 5
_TOO_ALIKE = 0.8
_OF_PAPERS, _OF_DATA = "direction", "direction from data"


class Gap(BaseModel):
    gap: Text = Field(description="one sentence: what these papers leave open, assume, or disagree on")
    papers: list[int] = Field(description="the numbers of the papers that show it")
    direction: Draft


class Gaps(BaseModel):
    gaps: list[Gap]


class Judgement(BaseModel):
    idea: int = Field(description="its number")
    scores: Scores


class Judgements(BaseModel):
    judgements: list[Judgement]


def diverge(ideator: Ideator, papers: Sequence[Paper], texts: Sequence[str], earlier: Sequence[Idea]) -> list[Idea]:
    """With no papers, the directions come from the ideator's data."""
    origin = _OF_PAPERS if papers else _OF_DATA

    def accept(reply: Gaps) -> list[Idea]:
        if len(reply.gaps) < DIRECTIONS:
            raise Unusable(f"There are {len(reply.gaps)} directions, and {DIRECTIONS} are needed.")
        ideas = ideator.checked([gap.direction for gap in reply.gaps[:DIRECTIONS]], [], origin)
        for idea, gap in zip(ideas, reply.gaps, strict=False):
            numbers = gap.papers if papers else []
            if not all(1 <= number <= len(papers) for number in numbers):
                raise Unusable(f'"{idea.name}" names a paper that is not one of 1 to {len(papers)}.')
            idea.summary = gap.gap
            idea.papers = [papers[number - 1].id for number in dict.fromkeys(numbers)]
        vocabulary = Vocabulary(map(counts, ideas))
        for one, other in combinations(ideas, 2):
            if likeness(vocabulary.weigh(counts(one)), vocabulary.weigh(counts(other))) > _TOO_ALIKE:
                raise Unusable(f'"{one.name}" and "{other.name}" are one direction. Replace one of them.')
        return ideas

    rounds = sum(idea.origin == origin for idea in earlier) // DIRECTIONS
    subjects = [paper.title for paper in papers] or [dataset.name for dataset in ideator.data]
    step = Step(task="diverge", subject=" + ".join(sorted(subjects)), iteration=1 + rounds)
    shown = _shared_excerpts(ideator, papers, texts)
    return ideator.agent.ask(step, Gaps, accept, papers=shown, count=DIRECTIONS, earlier=earlier[-40:], **ideator.told)


def score(ideator: Ideator, ideas: Sequence[Idea], papers: Sequence[Paper]) -> list[Scores]:
    """Scores the ideas in a call of its own, so that it is not the author's view of what it has just written."""

    def accept(reply: Judgements) -> list[Scores]:
        given = {judgement.idea: judgement.scores for judgement in reply.judgements}
        if missing := [str(number) for number in range(1, len(ideas) + 1) if number not in given]:
            raise Unusable(f"These ideas have no scores: {', '.join(missing)}.")
        return [given[number] for number in range(1, len(ideas) + 1)]

    step = Step(task="score", subject=" + ".join(idea.name for idea in ideas))
    return ideator.agent.ask(step, Judgements, accept, ideas=ideas, papers=papers, **ideator.told)


def best_first(ideas: Sequence[Idea]) -> list[Idea]:
    """By the mean of their scores. An unsound idea comes last, however new; a tie goes to the sounder."""

    def standing(idea: Idea) -> tuple[bool, float, int]:
        return (idea.scores.soundness > 2, idea.scores.mean, idea.scores.soundness) if idea.scores else (False, 0, 0)

    return sorted(ideas, key=standing, reverse=True)


def develop(ideator: Ideator, idea: Idea, papers: Sequence[Paper], texts: Sequence[str]) -> Proposal:
    step = Step(task="develop", subject=idea.name)
    shown = _shared_excerpts(ideator, papers, texts)
    return ideator.agent.ask(step, Proposal, lambda reply: reply, idea=idea, papers=shown, **ideator.told)


def _shared_excerpts(ideator: Ideator, papers: Sequence[Paper], texts: Sequence[str]) -> list[dict[str, str]]:
    """Excerpts of the papers, which share the room that two have elsewhere."""
    return excerpts(papers, texts, ideator.agent.settings.models.paper_characters * 2 // max(2, len(papers)))
