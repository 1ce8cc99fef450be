"""All that a paper may refer to, each thing by name."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ascientist.records.ideas.paper import Paper
from ascientist.records.runs.finding import ClaimResult
from ascientist.reports.paper.names import Names
from ascientist.reports.typeset.nodes import Node

CLAIMS_TABLE = "table.claims"


@dataclass(frozen=True)
class Place:
    source: str
    cell: int  # counted from 1, among all the notebook's cells

    @property
    def anchor(self) -> str:
        return f"{self.source}-cell-{self.cell}"

    def __str__(self) -> str:
        return f"{self.source}, cell {self.cell}"


@dataclass(frozen=True)
class Printed:
    """The line in which a notebook printed a value."""

    whole: str
    start: int
    end: int
    expression: str  # the code that gave it, where the line has no words

    @property
    def before(self) -> str:
        return self.whole[: self.start].lstrip()

    @property
    def after(self) -> str:
        return self.whole[self.end :].rstrip()


@dataclass(frozen=True)
class Value:
    about: str
    shown: str
    place: Place
    numbers: tuple[float, ...] = ()
    claim: str | None = None  # the name of the claim that it belongs to
    setting: bool = False  # typed in the code or the plan, and so no result
    detail: bool = False  # of a mean, on whose line the writer is told it
    printed: Printed | None = None

    def percent(self) -> str:
        return " to ".join(f"{100 * value:.{3 if abs(value) < 9.99 else 6}g}%" for value in self.numbers)


@dataclass
class Table:
    caption: str
    head: list[str]
    rows: list[list[Value | str]]
    place: Place | None = None
    note: str = ""  # follows any caption


@dataclass
class Picture:
    caption: str
    suffix: str
    draw: Callable[[Names], bytes]
    place: Place
    boxes: frozenset[str] = frozenset()  # the characters that the notebook's own font lacked when it drew this


@dataclass
class Standing:
    """A claim, and how far a paper may go in asserting it."""

    result: ClaimResult
    blocked: bool
    confirmed: bool
    words: str
    established: bool = False

    @property
    def holds(self) -> bool:
        return self.result.verdict == "support" and not self.blocked


@dataclass
class Scrutiny:
    """Whether a run's finding is established, and on what grounds."""

    verdict: str
    simulated: str  # empty where its data are not
    checks: Table
    rivals: list[str]
    questions: list[str]


@dataclass
class Source:
    """One executed notebook."""

    name: str
    title: str
    path: str  # from the paper's folder
    digest: str
    cells: list[tuple[str, str, str]]  # each one's kind, source and printed output
    file: str = ""  # as the reader would look for it
    counts: dict[int, int] = field(default_factory=dict)  # a cell's place: the [n] beside it, where each ran once
    declared: list[str] = field(default_factory=list)  # the names of its conditions, metrics, columns and the like
    account: str = ""  # what the writer is told of it
    values: dict[str, Value] = field(default_factory=dict)
    exhibits: dict[str, Table | Picture] = field(default_factory=dict)
    claims: dict[str, Standing] = field(default_factory=dict)
    parts: dict[str, Standing] = field(default_factory=dict)  # a claim in one setting or category
    standing: str = ""
    headline: str = ""
    question: str = ""
    answer: str = ""
    reused_data: bool = False  # its trials met data that earlier ones had seen
    disclosures: list[str] = field(default_factory=list)
    recorded: dict[str, list[Node]] = field(default_factory=dict)  # heading: what the records have for it
    audited: bool = False
    scrutiny: Scrutiny | None = None
    tuning: Table | None = None
    tests: list[str] = field(default_factory=list)  # sentences on its statistical tests
    has_intervals_of_means: bool = False


@dataclass
class Material:
    sources: Sequence[Source]
    papers: dict[str, Paper]
    background: str = ""  # how the method came about

    @cached_property
    def values(self) -> dict[str, Value]:
        return {name: value for source in self.sources for name, value in source.values.items()}

    @cached_property
    def claims(self) -> dict[str, Standing]:
        return {name: claim for source in self.sources for name, claim in source.claims.items()}

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """Of the claims and their parts."""
        return self.claims | {name: part for source in self.sources for name, part in source.parts.items()}

    @cached_property
    def exhibits(self) -> dict[str, Table | Picture]:
        found: dict[str, Table | Picture] = {}
        if self.claims:
            found[CLAIMS_TABLE] = self._claims_table()
        return found | {name: exhibit for source in self.sources for name, exhibit in source.exhibits.items()}

    @cached_property
    def names(self) -> frozenset[str]:
        """The words with digits in them that name something, such as CIFAR-10."""
        texts = [self.background, *(f"{paper.title} {paper.abstract}" for paper in self.papers.values())]
        texts += [f"{source.name} {source.title} {source.account}" for source in self.sources]
        return frozenset(re.findall(r"[^\W\d_][\w-]*\d[\w-]*", " ".join(texts).lower()))

    @cached_property
    def labels(self) -> dict[str, str]:
        """What the paper calls each source, by its id."""
        labels: dict[str, str] = {}
        for noun, audited in (("Experiment", True), ("Notebook", False)):
            alike = [source for source in self.sources if source.audited == audited]
            labels |= {source.name: f"{noun} {number}" for number, source in enumerate(alike, 1)}
        return labels

    @cached_property
    def words(self) -> Names:
        return Names([name for source in self.sources for name in source.declared], self.labels)

    def _claims_table(self) -> Table:
        rows: list[list[Value | str]] = []
        for source in self.sources:
            for number, (name, claim) in enumerate(source.claims.items(), 1):
                lead = f"{source.name}, claim {number}: " if len(self.sources) > 1 else f"Claim {number}: "
                figures = [self.values[f"{name}.{part}"] for part in ("estimate", "interval", "p")]
                rows.append([lead + claim.result.statement(), *figures, claim.words])
        caption = "Every claim, as the plan states it. A positive estimate favours the claim."
        if any(len(source.claims) > 1 for source in self.sources):
            caption += " The p-values of an experiment's claims are adjusted by Holm's method."
        return Table(caption, ["Claim", "Estimate", "95% interval", "Significance", "Verdict"], rows)


def slug(name: str) -> str:
    return re.sub(r"\W+", "_", name).strip("_") or "x"
