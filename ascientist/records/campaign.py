"""A campaign: rounds of unattended discovery inside one budget, and its digest."""

from typing import Literal

from pydantic import Field

from ascientist.records.base import Record
from ascientist.records.call import Usage
from ascientist.records.finding import p_value

Fate = Literal["confirmed", "disputed", "refuted", "inconclusive", "blocked", "failed", "pilot only", "unfinished"]
MEANINGS: dict[Fate, str] = {
    "confirmed": "supported on fresh seeds, with no blocking flag",
    "disputed": "confirmed once, but not by enough of its independent builds",
    "refuted": "the effect is smaller than the plan claimed",
    "inconclusive": "the full stage could not tell",
    "blocked": "the audit or a veto found a fault, so the verdict does not count",
    "failed": "it could not be planned, built or run",
    "pilot only": "not taken to the full stage",
    "unfinished": "the campaign stopped first",
}
Standing = Literal["running", "completed", "out of budget", "interrupted", "cancelled"]


class Terms(Record):
    """What was asked for. The same terms take an unfinished campaign up again."""

    rounds: int
    ideas: int = Field(description="piloted in each round")
    top: int = Field(description="of those, taken to the full stage")
    repeats: int = Field(description="independent builds of a confirmed idea, the first included")
    stage: str
    guidance: str


class RoundEntry(Record):
    """An idea in a round."""

    idea: str
    experiment: str | None = None
    planning: Usage = Field(default_factory=Usage)
    runs: list[str] = Field(default_factory=list)
    problem: str | None = Field(default=None, description="why it could not be planned or run")


class Round(Record):
    ideas_before: int = Field(description="how many the study had when the round began")
    spent_before: float
    phase: Literal["ideate", "pilot", "confirm", "done"] = "ideate"
    entries: list[RoundEntry] = Field(default_factory=list)


class Campaign(Record):
    id: str
    terms: Terms
    budget_usd: float | None
    status: Standing = "running"
    calls_before: int
    elsewhere_usd: float = Field(description="what the study has spent apart from the campaign")
    stopped_at_usd: float | None = Field(default=None, description="the study's spending at an orderly stop")
    rounds: list[Round] = Field(default_factory=list)


class DigestLine(Record):
    """What came of one idea."""

    idea: str
    name: str
    round: int
    origin: str
    fate: Fate
    runs: list[str]
    details: list[str]
    q: float | None = Field(default=None, description="its false-discovery value among the study's full stages")
    usage: Usage = Field(description="of its plan and all its runs")
    seconds: float
    report: str | None = None

    def facts(self) -> str:
        source = f"{self.idea}, round {self.round}" + f" ({self.origin})" * bool(self.origin)
        runs = f"{', '.join(self.runs)} in {self.seconds:,.0f} s" * bool(self.runs)
        rate = "" if self.q is None else f"false-discovery value {p_value(self.q, 'q')}"
        return "; ".join(filter(None, [source, runs, f"cost {price(self.usage)}", rate]))


class Digest(Record):
    id: str
    status: Standing
    rounds: int = Field(description="that were finished")
    terms: Terms
    budget_usd: float | None
    usage: Usage
    ideation: Usage
    lines: list[DigestLine]
    report: str | None = None

    def by_fate(self) -> dict[Fate, list[DigestLine]]:
        return {fate: lines for fate in MEANINGS if (lines := [line for line in self.lines if line.fate == fate])}

    def summary(self) -> str:
        fates = ", ".join(f"{len(lines)} {fate}" for fate, lines in self.by_fate().items()) or "no idea was tried"
        return f"{self.status} after {self.rounds} of {self.terms.rounds} round{'s' * (self.terms.rounds > 1)}: {fates}"

    def spending(self) -> str:
        budget = "" if self.budget_usd is None else f" of a budget of ${self.budget_usd:g}"
        return f"{price(self.usage)}{budget}, with {price(self.ideation)} for ideation"


def price(usage: Usage) -> str:
    """Dollars, or tokens where a model has no known price."""
    if usage.cost_usd is None:
        return f"{usage.input_tokens + usage.output_tokens:,} tokens"
    return f"${usage.cost_usd:.{3 if 0 < usage.cost_usd < 0.1 else 2}f}"


def total(usages: list[Usage]) -> Usage:
    return Usage(**{name: sum(getattr(usage, name) for usage in usages) for name in Usage.model_fields})
