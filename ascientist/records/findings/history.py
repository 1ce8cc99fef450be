"""What a report says of the rest of the study."""

from typing import NamedTuple

from pydantic import Field

from ascientist.records.base import Record
from ascientist.records.findings.question import version_key
from ascientist.records.runs.finding import p_value
from ascientist.records.runs.run import Run
from ascientist.text import count

MOST_LISTED = 20
_MOST_NAMED = 10


class TrySummary(NamedTuple):
    """All that is needed to count a run among the tries at a question."""

    run: str
    version: str
    has_result: bool
    full_attempts: int

    @classmethod
    def of(cls, run: Run) -> "TrySummary":
        full_attempts = sum(attempt.stage == "full" for attempt in run.attempts)
        return cls(run.id, version_key(run), run.has_shown_results, full_attempts)


class Try(Record):
    run: str
    experiment: str
    version: int
    changed: list[str] = Field(description="against the run before it, where it is the first of its version")
    outcome: str


class StudyTries(Record):
    """All runs of a study, whatever they asked and however they ended."""

    runs: int
    experiments: int
    full_attempts: int


class History(Record):
    """The tries at one run's question, and its place among the study's findings."""

    tries: list[Try] = Field(default_factory=list, description="the latest ones and its own, oldest first")
    runs: int = 1
    full_attempts: int = 0
    version: int = 1
    changed: list[str] = Field(default_factory=list, description="when its version began")
    results_seen: bool = Field(default=False, description="whether a run had results before its version began")
    findings: int = Field(default=0, description="the full stages of the whole study")
    q: float | None = Field(default=None, description="its false-discovery value among those, if it is confirmed")
    study: StudyTries | None = Field(default=None, description="counted where a coding agent gave the experiment")

    def of_an_agent(self, agent: str) -> list[str]:
        """An agent can reword a question until no key links its tries, so these are counted too."""
        if self.study is None:
            return []
        return [
            f"The coding agent {agent} gave this experiment. When this was written, the whole study had "
            f"{count(self.study.runs, 'run')} of {count(self.study.experiments, 'experiment')}, failed ones included, "
            f"and {count(self.study.full_attempts, 'attempt')} at a full stage."
        ]

    def sentences(self, run: str) -> list[str]:
        sentences = []
        if self.changed:
            when = "after results had been seen" if self.results_seen else "before any run had results"
            changed = ", ".join(self.changed)
            sentences.append(f"This is version {self.version} of the experiment: {changed} changed {when}.")
        if self.runs > 1:
            others = [f"{each.run}: {each.outcome}" for each in self.tries if each.run != run][-_MOST_NAMED:]
            if self.runs > len(others) + 1:
                others.append("and others")
            sentences.append(
                f"When this was written, this question had been tested in {count(self.runs, 'run')}, and "
                f"{count(self.full_attempts, 'attempt')} at a full stage. The other runs: {'; '.join(others)}."
            )
        if self.q is not None and self.findings > 1:
            holds = "holds" if self.q <= 0.05 else "does not hold"
            sentences.append(
                f"Among the study's {self.findings} full stages, it {holds} at a 5% false-discovery rate "
                f"({p_value(self.q, 'q')})."
            )
        return sentences


def discovery_p(run: Run) -> float | None:
    """The p-value with which a run counts among the study's findings, or None if it tested no claim in full.

    A plan holds only if all its claims do, so that is the largest of theirs. A claim that points the wrong way, and a
    finding that is blocked, count as tries with p = 1.
    """
    if run.passed != "full" or not run.claims:
        return None
    if run.blocked:
        return 1.0
    if run.joint:  # whose claim's own p is corrected already
        return run.joint.p_values.get(run.id, 1.0)
    return max(claim.p if claim.estimate > 0 else 1.0 for claim in run.claims)
