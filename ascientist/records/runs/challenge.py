"""The rivals that a finding has met, and the questions that were put to it."""

from collections.abc import Sequence, Set
from typing import Literal

from pydantic import Field

from ascientist.lab.factors import Level
from ascientist.records.base import Record
from ascientist.records.ideas.idea import Comment
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.design import Split
from ascientist.records.plans.plan import MAX_TRIALS, FunctionName
from ascientist.records.plans.space import Space
from ascientist.records.runs.checks import CheckStatus, FindingCheck
from ascientist.records.runs.finding import ClaimResult, Flag
from ascientist.text import count, joined, number

RivalKind = Literal["tuned", "budget", "ablation", "split", "own", "unrelated"]
Fate = Literal["stands", "falls", "undecided"]
RivalOutcome = Literal["stands", "falls", "undecided", "note", "not_counted", "waiting"]

KIND_WORDS: dict[RivalKind, str] = {
    "tuned": "the baseline, tuned",
    "budget": "the baseline, with the treatment's budget",
    "ablation": "the treatment without its idea",
    "split": "a stricter split for both sides",
    "own": "a fairer baseline",
    "unrelated": "an unrelated method",
}
_OUTCOME_WORDS: dict[RivalOutcome, str] = {
    "stands": "the finding stands",
    "falls": "the finding falls",
    "undecided": "undecided",
    "note": "a note only",
    "not_counted": "not counted",
    "waiting": "not yet run",
}


class Retest(Record):
    """One of the finding's claims, tested again with the rival."""

    claim: int = Field(ge=1, description="its number in the plan")
    before: float = Field(description="the finding's own estimate")
    result: ClaimResult
    fate: Fate

    def sentence(self) -> str:
        result = self.result
        return (
            f"The {result.quantity().lower()} of claim {self.claim} goes from {number(self.before)} to "
            f"{number(result.estimate)} (95% interval {result.interval()}, {count(result.trials, result.unit)})"
        )


class Meeting(Record):
    """The execution in which a rival met the frozen treatment."""

    seed: int = Field(ge=0)
    trials: int = Field(ge=0, le=MAX_TRIALS, description="0 for all that the data have")
    retests: list[Retest] = Field(min_length=1)
    notebook: str
    calls: str = Field(default="", description="the SHA-256 of its recorded model calls, if it made any")


class Rival(Record):
    name: FunctionName
    kind: RivalKind
    about: str
    author: str
    by_its_author: bool = Field(default=False, description="whoever gave the finding's experiment wrote it too")
    challenge: int = Field(default=1, description="which challenge of the run brought it, from 1")
    replaces: list[str] = Field(default_factory=list, description="the baselines whose place it takes")
    code: str = Field(default="", description="a cell that follows the experiment's own")
    tune: dict[str, Space] = Field(default_factory=dict)
    split: Split | None = Field(default=None, description="in place of the design's")
    tuned: dict[str, Level] = Field(default_factory=dict, description="the values that the harness chose")
    remark: str = Field(default="", description="where it gave a baseline's very values")
    problem: str = Field(default="", description="why it does not count")
    rehearsal_seconds: float | None = Field(default=None, description="of one trial; None until it has been vetted")
    meeting: Meeting | None = None
    seconds: float = Field(default=0.0, description="of all its executions")

    @property
    def outcome(self) -> RivalOutcome:
        if self.problem:
            return "not_counted"
        if self.meeting is None:
            return "waiting"
        if not self.is_fair:
            return "note"
        fates = {retest.fate for retest in self.meeting.retests}
        if "falls" in fates:
            return "falls"
        return "undecided" if "undecided" in fates else "stands"

    @property
    def is_fair(self) -> bool:
        """Whether the finding must stand against it."""
        return self.kind != "unrelated"

    @property
    def credit(self) -> str:
        return f"{self.author}, the finding's own author" if self.by_its_author else self.author

    def outcome_words(self) -> str:
        return _OUTCOME_WORDS[self.outcome]

    def sentences(self) -> list[str]:
        """What became of the gain, or why nothing did."""
        if self.problem:
            return [self.problem]
        retests = self.meeting.retests if self.meeting else []
        sentences = [f"{retest.sentence()}." for retest in retests]
        return [*sentences, self.remark] if self.remark else sentences

    def flag(self) -> Flag | None:
        retests = self.meeting.retests if self.meeting and not self.problem else []
        fallen = next((retest for retest in retests if retest.fate == "falls"), None)
        if fallen is None:
            return None
        if not self.is_fair:
            message = f"{self.name}, an unrelated method by {self.author}, does as well or better. {fallen.sentence()}."
            return Flag(check="rival", severity="note", message=message)
        message = f"It falls to {self.name} ({KIND_WORDS[self.kind]}, by {self.credit}). {fallen.sentence()}."
        return Flag(check="rival", severity="block", message=message)


class Query(Record):
    """A question for the researcher, about a fault that no rival could be run for."""

    text: str
    author: str
    cell: int | None = None
    answer: Comment | None = None


def beats_a_baseline(claim: Claim) -> bool:
    """Tells whether a stronger baseline could undo the claim. It would make two conditions no less equivalent."""
    return claim.test in ("difference", "no_worse", "interaction")


def challenged(rivals: Sequence[Rival], questions: Sequence[Query], challenges: int, claims: Set[int]) -> FindingCheck:
    """`challenges` counts those that were made. `claims` are the numbers of those that must meet a rival."""
    status, message = _challenged([rival for rival in rivals if rival.is_fair], questions, challenges, claims)
    return FindingCheck(name="challenged", status=status, message=message)


def _challenged(
    rivals: Sequence[Rival], questions: Sequence[Query], challenges: int, claims: Set[int]
) -> tuple[CheckStatus, str]:
    def having(outcome: RivalOutcome) -> str:
        return joined([rival.name for rival in rivals if rival.outcome == outcome] or [""])

    if names := having("falls"):
        return "failed", f"The finding falls to {names}."
    if names := having("waiting"):
        return "not_done", f"The challenge was stopped before {names} had run."
    if unanswered := sum(question.answer is None for question in questions):
        return "not_done", f"The researcher has yet to answer {count(unanswered, 'question')}."
    if names := having("undecided"):
        return "not_done", f"The trials were too few to tell whether the gain stands against {names}."
    incomplete = {rival.challenge for rival in rivals if rival.problem}
    meetings = [rival.meeting for rival in rivals if rival.meeting and rival.challenge not in incomplete]
    unmet = claims - {retest.claim for meeting in meetings for retest in meeting.retests}
    if meetings and not unmet:
        answered = f", and the researcher answered {count(len(questions), 'question')}" if questions else ""
        standing = [rival for rival in rivals if rival.outcome == "stands"]
        own = " Only its own author has challenged it." if all(rival.by_its_author for rival in standing) else ""
        return "passed", f"The finding stands against {having('stands')}{answered}.{own}"
    if challenges and not claims and challenges not in incomplete:
        return "not_applicable", "No claim has a baseline that a rival could replace."
    if incomplete:
        return "not_done", f"The challenge is incomplete, since {having('not_counted')} did not count."
    if meetings:
        return "not_done", f"No fairer baseline has been tried for claim {joined(list(map(str, sorted(unmet))))}."
    return "not_done", "No fairer baseline has been tried." if claims else "No challenger has read it."
