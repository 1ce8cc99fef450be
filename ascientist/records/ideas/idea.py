import textwrap
from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ascientist.records.base import Record, Text, now
from ascientist.records.exploring.pattern import Pattern


class Comment(Record):
    author: str
    text: Text
    time: datetime = Field(default_factory=now)


class Variables(Record):
    independent: list[str] = Field(description="what is varied")
    dependent: list[str] = Field(description="what is measured")
    controlled: list[str] = Field(description="what is held the same")


class Part(Record):
    """Something that an idea's experiment needs."""

    name: str
    where: Literal["available", "build", "external"] = Field(
        description="in a codeblock or an installed package; to be written; or to be fetched from elsewhere"
    )
    effort: Literal["minor", "moderate", "major"] = Field(description="about 10, 50, or 200 lines and more")


class Scores(Record):
    """A model's opinion, each from 1 to 5."""

    reason: str
    novelty: int = Field(ge=1, le=5)
    soundness: int = Field(ge=1, le=5)
    potential: int = Field(ge=1, le=5)

    @property
    def mean(self) -> float:
        return (self.novelty + self.soundness + self.potential) / 3

    def __str__(self) -> str:
        return f"novelty {self.novelty}, soundness {self.soundness}, potential {self.potential}"


class Proposal(Record):
    challenges: Text = Field(description="what is not understood or does not work today")
    existing_methods: Text = Field(description="what the papers do about it, and where each stops")
    motivation: Text = Field(description="why the answer matters, and why this route should reach it")
    method: Text = Field(description="what is proposed, and how it differs from those methods")
    technical_details: Text = Field(description="formulas, steps and settings, enough to write the code from")
    expected_outcomes: Text = Field(description="what will be seen if it is right, and what if it is wrong")


class Neighbour(Record):
    """A retrieved paper that is near an idea."""

    title: str
    year: int | None
    url: str
    paper: str = Field(description="its id, if the study has it")
    source: str
    passage: str
    similarity: float


def covers_every_field(services: Collection[str]) -> bool:
    """Whether these services together cover an idea's field, whichever it is.

    PubMed has only biomedicine, arXiv only some sciences, and Crossref lacks arXiv's preprints.
    """
    return "Semantic Scholar" in services or "OpenAlex" in services or ("arXiv" in services and "Crossref" in services)


class Novelty(Record):
    """What a search found. It never says that an idea is novel, which no search can show."""

    status: Literal["checked", "not checked"]
    query: str
    reached: list[str]
    unreached: list[str]
    nearest: list[Neighbour]
    time: datetime = Field(default_factory=now)

    @model_validator(mode="after")
    def _checked_only_if_covered(self) -> Self:
        """Studies may hold checks that were counted as soon as any service answered."""
        if not covers_every_field(self.reached):
            self.status = "not checked"
        return self

    @property
    def explanation(self) -> str:
        """What was searched, and what to do where that is too little."""
        reached = ", ".join(self.reached)
        if self.status == "checked":
            return f'Searched {reached} for "{self.query}".'
        cause = f"Only {reached} answered, which may miss this idea's field" if reached else "No service answered"
        return f"{cause}. Check again when Semantic Scholar, OpenAlex, or both arXiv and Crossref can answer."


class Idea(Record):
    id: str = ""
    name: Text
    hypothesis: Text
    description: str = ""
    variables: Variables | None = None
    metric: str = ""
    baselines: list[str] = Field(default_factory=list)
    pilot: str = ""
    resources: list[str] = Field(default_factory=list)
    codeblocks: list[str] = Field(default_factory=list)
    papers: list[str] = Field(default_factory=list)
    duplicate_of: str | None = None
    selected: bool = False
    comments: list[Comment] = Field(default_factory=list)
    ratings: dict[str, int] = Field(default_factory=dict, description="author: 1 to 5")
    dismissed: bool = False
    parents: list[str] = Field(default_factory=list)
    origin: str = Field(default="", description="how it was made, in a few words")
    replaced_by: str | None = Field(default=None, description="its next version")
    created: datetime | None = None
    summary: str = ""
    plan: str = Field(default="", description="the design that another tool wrote for it")
    parts: list[Part] = Field(default_factory=list)
    scores: Scores | None = None
    proposal: Proposal | None = None
    novelty: Novelty | None = None
    run: str | None = Field(default=None, description="the run that it follows up")
    batch: str | None = Field(default=None, description="the batch that generated it")
    pattern: Pattern | None = Field(default=None, description="where it came from exploring a table")
    infeasible: str | None = Field(default=None, description="what the planner found missing")
    extra: dict[str, Any] = Field(default_factory=dict, description="an imported file's other fields")

    @property
    def is_open(self) -> bool:
        """Whether it is still in the running."""
        return not (self.dismissed or self.replaced_by)

    @property
    def rating(self) -> float | None:
        """The mean of the ratings."""
        return sum(self.ratings.values()) / len(self.ratings) if self.ratings else None

    @property
    def opinion(self) -> float:
        """What the researchers think of it, from -1 to 1."""
        if self.dismissed:
            return -1.0
        rated = (self.rating - 3) / 2 if self.rating else 0.0
        return max(rated, 0.75 if self.selected else -1.0)

    def details(self) -> list[tuple[str, str]]:
        """The same as `sections`, as text: a list has one item to a line."""
        return [(label, text if isinstance(text, str) else "\n".join(text)) for label, text in self.sections()]

    def sections(self) -> list[tuple[str, str | list[str]]]:
        """A label and a value for each filled field that says what the experiment is, beyond its hypothesis."""
        variables = self.variables or Variables(independent=[], dependent=[], controlled=[])
        derived = self.pattern.design.derive if self.pattern else {}
        fields: dict[str, str | list[str]] = {
            "Summary": self.summary,
            "In the open rows": self.pattern.seen if self.pattern else "",
            "Derived columns": [f"{name}: {formula}" for name, formula in derived.items()],
            "Beware": self.pattern.cautions if self.pattern else [],
            "Description": self.description,
            "Varied": variables.independent,
            "Measured": variables.dependent,
            "Held the same": variables.controlled,
            "Metric": self.metric,
            "Baselines": self.baselines,
            "A first design": self.pilot,
            "Resources": self.resources,
            "Codeblocks": self.codeblocks,
            "Parts": [f"{part.name} ({part.where}, {part.effort})" for part in self.parts],
            **{name.replace("_", " ").capitalize(): text for name, text in self.proposal or ()},
            "A plan from another tool": self.plan,
        }
        return [(label, value) for label, value in fields.items() if value]


def short_name(hypothesis: str) -> str:
    """For an idea that was given no name."""
    short = textwrap.shorten(hypothesis[:200], 60, placeholder=" ...")
    return short if len(short) > 3 or len(hypothesis) < 4 else hypothesis[:60]


class Effort(Record):
    points: int | None = Field(description="None where the idea does not say what it needs")
    lacks: list[str] = Field(description="what has to be written or fetched")


class Ranked(Idea):
    effort: Effort


class Pick(Idea):
    """An idea on a shortlist."""

    merit: float
    reasons: list[str]
