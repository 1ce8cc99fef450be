"""One exploration of a table, and its digest."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from ascientist.records.base import Record, now
from ascientist.records.plans.design import Design
from ascientist.records.runs.draw import DataUse
from ascientist.records.runs.run import Batch
from ascientist.records.work.call import Usage
from ascientist.text import count

NOTEBOOK_FILE = "notebook.ipynb"
OPEN_ROWS_FILE = "open-rows.csv"
HYPOTHESES_FILE = "hypotheses.yaml"

Outcome = Literal["held", "did not hold", "too small to tell", "not tested"]
MEANINGS: dict[Outcome, str] = {
    "held": "the rows support it, at a false-discovery rate of 5% if they or their clusters are independent",
    "did not hold": "the rows go against it or rule out the size that had been seen, or it was vetoed or blocked",
    "too small to tell": "the rows allow both a relation that matters, and none or too slight a one",
    "not tested": "it was not selected, or its test could not be made",
}


class SetAside(Record):
    """A hypothesis that became no idea."""

    hypothesis: str
    reason: str


class TableExploration(Record):
    id: str = ""
    started: datetime = Field(default_factory=now)
    design: Design = Field(description="the table, its cluster and its sealed share")
    use: DataUse
    fingerprints: dict[str, str] = Field(default_factory=dict, description="by which a copy of the table is known")
    question: str = ""
    weights: str = ""
    randomised: list[str] = Field(default_factory=list, description="columns, as the researcher declares")
    open_rows: int
    sealed_rows: int
    left_out: int = Field(default=0, description="rows with no cluster")
    explorer: str = Field(default="", description="the model that was shown values; empty if a person explores")
    notices: list[str] = Field(default_factory=list)
    set_aside: list[SetAside] = Field(default_factory=list)
    untested: dict[str, str] = Field(default_factory=dict, description="idea: why its test could not be made")
    usage: Usage = Field(default_factory=Usage)

    @property
    def table(self) -> str:
        return self.design.tables[0]

    @property
    def shows_rows(self) -> bool:
        """False where the hypotheses were stated before anyone looked, so that all rows test them."""
        return self.design.sealed > 0

    def division(self) -> str:
        cluster = self.design.cluster
        left_out = f" {count(self.left_out, 'row')} with no {cluster} had to be left out." if self.left_out else ""
        if not self.shows_rows:
            return (
                f"The hypotheses were stated before anyone looked, as the researcher declares, so all "
                f"{count(self.open_rows, 'row')} of {self.table} test them.{left_out}"
            )
        how = f"by {cluster}" if cluster else "at random"
        return (
            f"Of the {count(self.open_rows + self.sealed_rows, 'row')} of {self.table}, {self.open_rows:,} are open "
            f"and {self.sealed_rows:,} are sealed, chosen {how}.{left_out}"
        )


class TableLine(Record):
    """What came of one idea."""

    idea: str
    hypothesis: str
    outcome: Outcome
    run: str | None = None
    answer: str = Field(description="what was measured, in the data's own units")
    warnings: list[str] = Field(default_factory=list, description="such as a sign that flips within groups")
    details: list[str] = Field(default_factory=list)
    q: float | None = Field(default=None, description="its false-discovery value in its joint test")
    established: bool = False

    def standing(self) -> str:
        if self.outcome != "held":
            return self.outcome
        return "held, and established" if self.established else "held, but not established"


class TableDigest(Record):
    id: str
    data: str
    question: str
    notes: list[str] = Field(description="how the rows were divided, and what a reader must know of the whole")
    lines: list[TableLine]
    set_aside: list[SetAside]
    usage: Usage
    notebook: str | None = None
    report: str | None = None

    def by_outcome(self) -> dict[Outcome, list[TableLine]]:
        return {name: lines for name in MEANINGS if (lines := [each for each in self.lines if each.outcome == name])}

    def summary(self) -> str:
        if not self.lines:
            return "There is no hypothesis to test yet."
        outcomes = self.by_outcome()
        hypotheses = f"{len(self.lines):,} {'hypothesis' if len(self.lines) == 1 else 'hypotheses'}"
        counts = {outcome: f"{len(lines):,} {outcome}" for outcome, lines in outcomes.items()}
        if "held" in counts:
            counts["held"] += f" ({sum(line.established for line in self.lines):,} established)"
        return f"{hypotheses}: {', '.join(counts.values())}."


class Explored(Batch):
    """What `explore` gives."""

    digest: TableDigest  # type: ignore[assignment]

    def _repr_html_(self) -> str:
        from ascientist.records.exploring.display import digest_html

        return digest_html(self.digest)
