"""The genetic search: what each call of the ideator starts from, and what it is to do with that."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from ascientist.ideas.feedback import Feedback
from ascientist.ideas.tables import dataset_of
from ascientist.ideas.words import terms
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper

Operator = Literal["fill a gap", "abstract", "combine", "extend", "challenge an assumption"]
OPERATORS: tuple[Operator, ...] = get_args(Operator)
IDEAS_PER_CALL = 3
EARLIER_SHOWN = 40
_FOUNDERS = 12  # ideas from papers or data, before ideas that nobody has judged are bred from
_FAVOURED = 0.75  # the share of parents that are drawn from the ideas with a rating, a comment or a finding
_SMALL_LIBRARY = 10  # in a larger one, two papers taken blindly seldom have anything to say to each other
_TOURNAMENT = 4


@dataclass
class Cross:
    """One call's work: two papers with a codeblock, a data set, one idea to mutate, or two to cross."""

    papers: list[Paper]
    parents: list[Idea] = field(default_factory=list)
    operators: list[Operator] = field(default_factory=list)  # one for each idea
    codeblock: str | None = None
    earlier: list[Idea] = field(default_factory=list)
    iteration: int = 1
    dataset: str | None = None


def sources_of(idea: Idea) -> list[str]:
    """Its papers, or else the data set that it was drawn from."""
    dataset = dataset_of(idea)
    return idea.papers or ([_as_source(dataset)] if dataset else [])


def _as_source(dataset: str) -> str:
    return f"data:{dataset}"  # a data set may be named like an idea


class Population:
    """With `parents`, every call breeds from those. `datasets` take the place of papers where there are none."""

    def __init__(
        self,
        papers: Sequence[Paper],
        ideas: Sequence[Idea],
        feedback: Feedback,
        codeblocks: Sequence[str],
        parents: Sequence[Idea] = (),
        datasets: Sequence[str] = (),
    ) -> None:
        self._papers = papers
        self._datasets = datasets
        self._feedback = feedback
        self._codeblocks = codeblocks
        self._parents = parents
        self._random = random.Random(len(ideas))
        self._uses: Counter[str] = Counter()  # of papers, data sets and parents, in ideas
        self._crossed: Counter[frozenset[str]] = Counter()
        self._liked = Counter(paper for idea in ideas if idea.opinion > 0 for paper in idea.papers)
        self._kin: dict[str, list[Idea]] = defaultdict(list)  # the ideas that came from each source
        self._stock: list[Idea] = []
        self._favoured: list[Idea] = []
        self._calls = 0
        self._turn = len(ideas)
        self._topics = {paper.id: terms(f"{paper.title} {paper.abstract}") for paper in papers}
        for idea in ideas:
            self._count(idea.parents or sources_of(idea), 1)
            self.add(idea)

    @property
    def barren(self) -> bool:
        return not (self._papers or self._datasets or self._parents or self._stock)

    def add(self, idea: Idea) -> None:
        if not idea.is_open or idea.opinion < 0:
            return
        favoured = self._fitness(idea) > 2
        if favoured or not idea.duplicate_of:
            self._stock.append(idea)
            if favoured:
                self._favoured.append(idea)
            for source in (*sources_of(idea), *idea.parents):
                self._kin[source].append(idea)

    def next(self, count: int) -> Cross:
        """Papers or data; and bred ideas in every second call once there is feedback, or else in every third."""
        self._calls += 1
        if self._parents or self._is_turn_to_breed() or not (self._papers or self._datasets):
            cross = self._bred()
        else:
            cross = self._from_papers() if self._papers else self._from_data()
        if len(cross.parents) == 2:
            cross.operators = ["combine"] * count
        else:
            can_combine = cross.dataset is not None or len(cross.papers) + len(cross.parents) > 1
            usable = [op for op in OPERATORS if op != "combine" or can_combine]
            cross.operators = [usable[(self._turn + n) % len(usable)] for n in range(count)]
        self._turn += count
        sources = [idea.id for idea in cross.parents] or [paper.id for paper in cross.papers]
        if cross.dataset:
            sources = [_as_source(cross.dataset)]
        kin = [idea for source in sources for idea in self._kin[source][-EARLIER_SHOWN // 2 :]]
        shown = {idea.id: idea for idea in (*kin, *self._stock[: -EARLIER_SHOWN - 1 : -1]) if idea.id not in sources}
        cross.earlier = list(shown.values())[:EARLIER_SHOWN]
        cross.iteration = 1 + self._crossed[frozenset(sources)]
        self._count(sources, count)  # now, so that calls that run at once take different sources
        return cross

    def _is_turn_to_breed(self) -> bool:
        if self._favoured:
            return self._calls % 2 == 0
        return self._calls % 3 == 0 and len(self._stock) >= _FOUNDERS

    def _count(self, sources: Sequence[str], ideas: int) -> None:
        self._uses.update(dict.fromkeys(sources, ideas))
        self._crossed[frozenset(sources)] += ideas

    def _from_papers(self) -> Cross:
        """The paper that has had the least of its due, and the one that it has least often been read with."""
        first = min(self._papers, key=lambda paper: self._uses[paper.id] / (1 + self._liked[paper.id]))
        others = [paper for paper in self._papers if paper is not first]
        if len(self._papers) > _SMALL_LIBRARY:
            untried = [paper for paper in others if not self._crossed[frozenset((first.id, paper.id))]]
            others = self._nearest(self._topics[first.id], untried or others)[:_SMALL_LIBRARY]
        others.sort(key=lambda paper: (self._crossed[frozenset((first.id, paper.id))], self._uses[paper.id]))
        blocks = self._codeblocks
        return Cross([first, *others[:1]], codeblock=self._random.choice(blocks) if blocks else None)

    def _from_data(self) -> Cross:
        return Cross([], dataset=min(self._datasets, key=lambda name: self._uses[_as_source(name)]))

    def _bred(self) -> Cross:
        first, second = self._parent(), self._parent()
        if first is not second and self._random.random() < 0.4:
            return Cross([], [first, second])
        unread = [paper for paper in self._papers if paper.id not in first.papers]
        near = self._nearest(terms(f"{first.name} {first.hypothesis}"), unread)[:_TOURNAMENT]
        return Cross([self._random.choice(near)] if near else [], [first])

    def _nearest(self, topic: set[str], papers: Sequence[Paper]) -> list[Paper]:
        return sorted(papers, key=lambda p: -len(topic & self._topics[p.id]) / (1 + len(self._topics[p.id])) ** 0.5)

    def _parent(self) -> Idea:
        favoured = self._favoured if self._random.random() < _FAVOURED else []
        pool = self._parents or favoured or self._stock
        entrants = self._random.choices(pool, k=_TOURNAMENT)
        return max(entrants, key=lambda idea: self._fitness(idea) / (1 + self._uses[idea.id] / IDEAS_PER_CALL))

    def _fitness(self, idea: Idea) -> float:
        """How good a parent the idea is. A finding of either sign counts: its children start from what is known."""
        scored = (idea.scores.mean - 3) / 2.5 if idea.scores else 0
        fitness = 1 + scored + 6 * idea.opinion
        if idea.comments:
            fitness += 2
        if idea.id in self._feedback.findings:
            fitness += 3
        return fitness
