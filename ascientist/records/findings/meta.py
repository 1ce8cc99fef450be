"""What several runs say together."""

from typing import Literal

from pydantic import Field

from ascientist.records.base import Record
from ascientist.records.runs.checks import FindingCheck
from ascientist.records.runs.finding import ClaimResult, Verdict, p_value
from ascientist.text import count, number


class RunEstimate(Record):
    """One run's result for one claim: a line of the forest plot."""

    run: str
    estimate: float
    ci: tuple[float | None, float | None]
    verdict: Verdict
    blocked: bool
    weight: float | None = Field(default=None, description="its share of the pooled estimate; None if left out")


class Pooled(Record):
    """A random-effects estimate over runs."""

    estimate: float
    ci: tuple[float, float]
    runs: int
    tau: float = Field(description="the standard deviation of the true effect between runs")
    i_squared: float = Field(description="the share of the spread between runs that sampling does not explain")
    q: float = Field(description="Cochran's Q")
    p_heterogeneity: float

    def figures(self) -> str:
        return (
            f"Pooled over {count(self.runs, 'run')}: {number(self.estimate)}, 95% interval {number(self.ci[0])} to "
            f"{number(self.ci[1])}; heterogeneity I² = {self.i_squared:.0%}, tau = {number(self.tau)}"
        )


class Synthesis(Record):
    """One claim across runs."""

    statement: str
    quantity: str
    min_effect: float
    estimates: list[RunEstimate]
    pooled: Pooled | None = Field(default=None, description="None with fewer than two usable runs")
    unpooled: str = Field(default="", description="why no number of runs could be pooled, if so")
    same_data: bool = Field(default=False, description="whether the runs were scored on the same rows or items")

    def reading(self) -> str:
        left_out = ", ".join(each.run for each in self.estimates if each.weight is None)
        if self.unpooled:
            return f"The runs cannot be combined: {self.unpooled}."
        if self.pooled is None:
            return "The runs cannot be combined: that takes two that are not blocked and whose trials vary."
        differ = self.pooled.p_heterogeneity < 0.05
        spread = "differ by more than their trials explain" if differ else "differ no more than chance allows"
        chance = f"Cochran's Q = {number(self.pooled.q)}, {p_value(self.pooled.p_heterogeneity)}"
        unused = f" Left out, as blocked or without spread: {left_out}." if left_out else ""
        if self.same_data:
            shared = "The runs were scored on the same data, so together they are no surer than the surest of them."
            return f"{self.pooled.figures()}. {shared}{unused}"
        return f"{self.pooled.figures()}. The runs {spread} ({chance}).{unused}"


class Implementation(Record):
    """What sets one run's code apart from the others'."""

    run: str
    outcome: str
    author: str
    iterations: int
    lines: int
    similarity: float = Field(description="to the other runs' code, from 0 to 1")
    calls: list[str] = Field(description="library names that it uses and some other run does not")
    numbers: list[float] = Field(description="numbers typed in it and not in some other run")
    deviations: list[str]
    flags: list[str] = Field(description="the checks that block it")
    mechanisms: dict[str, str] = Field(description="name: source")

    def facts(self) -> list[str]:
        alike = f"{self.similarity:.0%} of its words matching the other runs' code"
        listed = {
            "Blocked for": self.flags,
            "Calls that not all runs make": self.calls,
            "Numbers that not all runs have": [f"{value:g}" for value in self.numbers],
        }
        return [
            f"{count(self.lines, 'line')} after {count(self.iterations, 'iteration')}, with {alike}",
            *(f"{label}: {', '.join(items)}" for label, items in listed.items() if items),
            *(f"In the builder's words: {deviation}" for deviation in self.deviations),
        ]


class Meta(Record):
    """How independent runs of one plan agree."""

    classification: Literal["consistent", "mixed", "limited"]
    runs: int
    completed: int
    verdicts: dict[Verdict, int]
    claims: list[Synthesis] = Field(default_factory=list)
    implementations: list[Implementation] = Field(default_factory=list)
    report: str | None = None

    def summary(self) -> str:
        verdicts = "".join(f", {times} {verdict}" for verdict, times in self.verdicts.items())
        return f"{self.classification} ({self.completed} of {self.runs} completed{verdicts})"


class StudyFinding(Record):
    """One full stage among all those of a study."""

    run: str
    experiment: str
    title: str
    outcome: str
    confirmed: bool
    p: float
    q: float = Field(description="the least false-discovery rate at which it counts as a discovery")
    headline: str = ""
    answer: str = ""
    claims: list[ClaimResult] = Field(default_factory=list)
    established: bool = False
    checks: list[FindingCheck] = Field(default_factory=list)
    by_todays_rules: str | None = Field(default=None, description="the outcome that they would give, if it is another")
