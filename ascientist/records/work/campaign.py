"""A campaign: rounds of unattended discovery inside one budget, and its digest."""

from typing import Literal

from pydantic import Field

from ascientist.records.base import Record
from ascientist.records.runs.checks import FindingCheck
from ascientist.records.runs.finding import p_value
from ascientist.records.work.call import Usage
from ascientist.text import count

Fate = Literal[
    "confirmed", "disputed", "mixed", "refuted", "inconclusive", "blocked", "failed", "pilot only", "unfinished"
]
Ending = Fate | Literal["established", "fallen"]
MEANINGS: dict[Ending, str] = {
    "established": "the full stage supported it, it passed the checks, and it stood against its rivals",
    "confirmed": "the full stage supported every claim, but a check failed or is not done",
    "disputed": "it held once, but too seldom when its code was written afresh",
    "fallen": "the full stage supported it, but the gain did not stand against a fairer rival",
    "mixed": "the full stage supported some claims, and not the others",
    "refuted": "there is no effect as large as the plan claimed",
    "inconclusive": "the full stage could not tell",
    "blocked": "the audit or a veto found a fault, so the verdict does not count",
    "failed": "it could not be planned, built or run",
    "pilot only": "not taken to the full stage",
    "unfinished": "the campaign stopped first",
}
CampaignStatus = Literal["running", "completed", "out of budget", "interrupted", "cancelled"]


class Terms(Record):
    """What was asked for. The same terms resume an unfinished campaign."""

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
    challenge_problem: str = Field(default="", description="why its challenge failed, which is then not tried again")


class Round(Record):
    ideas_before: int = Field(description="how many the study had when the round began")
    spent_before: float
    phase: Literal["ideate", "pilot", "confirm", "done"] = "ideate"
    entries: list[RoundEntry] = Field(default_factory=list)


class CampaignState(Record):
    """What a campaign's operation notes, so that it can go on."""

    rounds: list[Round] = Field(default_factory=list)


class OpenQuestion(Record):
    number: int
    text: str
    command: str = Field(description="that answers it")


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
    # Of its first run, which is the one that is challenged.
    established: bool = Field(default=False, description="false too where its independent builds dispute it")
    checks: list[FindingCheck] = Field(default_factory=list)
    fell_to: list[str] = Field(default_factory=list, description="the rivals' names; its fate is then blocked")
    questions: list[OpenQuestion] = Field(default_factory=list)

    @property
    def ending(self) -> Ending:
        """Its fate, with the established told apart from the confirmed, and the fallen from the blocked."""
        if self.established:
            return "established"
        return "fallen" if self.fell_to else self.fate

    def facts(self) -> str:
        facts = [f"{self.idea}, round {self.round}"]
        if self.origin:
            facts[0] += f" ({self.origin})"
        if self.runs:
            facts.append(f"{', '.join(self.runs)} in {self.seconds:,.0f} s")
        facts.append(f"cost {price(self.usage)}")
        if self.q is not None:
            facts.append(f"false-discovery value {p_value(self.q, 'q')}")
        return "; ".join(facts)


class Digest(Record):
    id: str
    status: CampaignStatus
    rounds: int = Field(description="that were finished")
    terms: Terms
    budget_usd: float | None
    usage: Usage
    ideation: Usage
    lines: list[DigestLine]
    report: str | None = None

    def by_ending(self) -> dict[Ending, list[DigestLine]]:
        return {end: lines for end in MEANINGS if (lines := [each for each in self.lines if each.ending == end])}

    def summary(self) -> str:
        fates = ", ".join(f"{len(lines)} {end}" for end, lines in self.by_ending().items()) or "no idea was tried"
        return f"{self.status} after {self.rounds} of {count(self.terms.rounds, 'round')}: {fates}"

    def spending(self) -> str:
        budget = "" if self.budget_usd is None else f" of a budget of ${self.budget_usd:g}"
        return f"{price(self.usage)}{budget}, with {price(self.ideation)} for finding ideas"


def price(usage: Usage) -> str:
    """Dollars, or tokens where a model has no known price."""
    if usage.cost_usd is None:
        return f"{usage.input_tokens + usage.output_tokens:,} tokens"
    return f"${usage.cost_usd:.{3 if 0 < usage.cost_usd < 0.1 else 2}f}"
