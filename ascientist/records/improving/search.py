"""A search: what is to be improved, each change that was tried, and what came of them."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from ascientist.lab.edits import Edit
from ascientist.records.base import FrozenRecord, Record, now
from ascientist.records.ideas.idea import Comment
from ascientist.records.plans.design import Design
from ascientist.records.runs.run import Batch, Run
from ascientist.records.work.call import Usage

Outcome = Literal["racing", "kept", "dropped", "promising", "lost", "same", "refused", "failed", "unfinished"]
OUTCOME_WORDS: dict[Outcome, str] = {
    "racing": "racing",
    "kept": "kept",
    "dropped": "won, then dropped",  # taken out on new seeds, it was not missed
    "promising": "too close to call",  # a later change may build on it
    "lost": "no clear gain",
    "same": "no effect",
    "refused": "refused",  # it touches what is frozen
    "failed": "failed",  # it does not apply, or does not run
    "unfinished": "out of time",
}
SearchStage = Literal["measuring", "searching", "pruning", "confirming", "done"]


class Goal(FrozenRecord):
    name: str = Field(description="of the folder or the notebook")
    command: str
    metric: str
    lower: bool = Field(default=False, description="whether lower is better")
    edit: list[str] = Field(default_factory=list, description="patterns, each with an optional ::NAME")
    include: list[str] = Field(default_factory=list)
    check: str | None = None
    metrics_file: str | None = None
    timeout: float | None = None
    design: Design | None = Field(default=None, description="None where nobody declared one")

    @property
    def sign(self) -> int:
        return -1 if self.lower else 1

    @property
    def better(self) -> str:
        return "lower" if self.lower else "higher"


class Original(FrozenRecord):
    """The repository as it was given, on the search's first seeds."""

    mean: float
    noise: float = Field(description="the standard deviation between runs")
    runs: int
    seconds: float = Field(description="of one run")
    slowest: float = Field(description="the seconds of the slowest run, with its check")
    repeatable: bool = Field(description="whether a seed gave the same value again")


class Gain(FrozenRecord):
    """A mean of paired differences, signed so that positive is better."""

    estimate: float
    ci: tuple[float | None, float | None] = Field(description="95%; None where the pairs give no bound")
    pairs: int = Field(description="the seeds, or on sealed rows the observations")
    spread: float = Field(default=0.0, description="the standard deviation of the differences")


class Change(Record):
    """One attempt."""

    number: int
    name: str
    reason: str = ""
    author: str = Field(description='the model, whoever proposed it, or "researcher" for a patch file')
    base: list[int] = Field(description="the changes that it was made on top of")
    edits: list[Edit] = Field(default_factory=list)
    diff: str = Field(default="", description="a unified diff, or the text of a patch that does not apply")
    outcome: Outcome = "racing"
    message: str = Field(default="", description="why it has that outcome")
    output: str = Field(default="", description="the end of what a failed command printed")
    gain: Gain | None = Field(
        default=None, description="in its race against the best so far; a winner's is too hopeful"
    )
    won_with: int | None = Field(default=None, description="the later change whose winning gain includes its own")
    gain_again: Gain | None = Field(default=None, description="when it was taken out of the best, on new seeds")
    replaces: list[int] = Field(default_factory=list, description="earlier winners whose lines it rewrote")
    needed: bool = Field(default=False, description="the other changes of the result do not run without it")
    final_gain: Gain | None = Field(default=None, description="in the final run, on which nothing was chosen")
    runs: int = Field(default=0, description="of the command in its race, those of the best so far included")
    seconds: float = Field(default=0.0, description="of its race")
    run_seconds: float | None = Field(default=None, description="of one run of its version")

    @property
    def won(self) -> bool:
        return self.outcome in ("kept", "dropped")


class Search(Record):
    id: str = ""
    goal: Goal
    status: Literal["running", "waiting", "stopped", "completed"] = "running"  # it waits for its proposer
    stage: SearchStage = "measuring"
    activity: str = ""
    started: datetime = Field(default_factory=now)
    seconds: float = 0.0
    usage: Usage = Field(default_factory=Usage)
    editable: list[str] = Field(default_factory=list, description="the files that changes may edit")
    data: list[str] = Field(default_factory=list, description="the repository's files that are no code")
    ignored: list[str] = Field(default_factory=list, description="some of what was left out, since git ignores it")
    notices: list[str] = Field(default_factory=list, description="what the reader of its result must know")
    doubt: str = Field(default="", description="where the result may have made the task easier")
    patch_files: list[str] | None = Field(default=None, description="to try in this order; None where a model proposes")
    proposer: str = Field(default="", description="who started it, where the changes are given one at a time")
    agent: str = Field(default="", description="the coding agent that started it, if one did")
    packages: list[str] = Field(default_factory=list, description="installed since the original lacked them")
    original: Original | None = None
    changes: list[Change] = Field(default_factory=list)
    best: list[int] = Field(default_factory=list, description="the changes of the best version so far, in order")
    comments: list[Comment] = Field(default_factory=list)
    comments_read: int = 0
    ending: str = Field(default="", description="why no more changes were tried")
    # What a resumed race goes on from.
    seed_block: int = 0
    scores: dict[str, dict[int, float]] = Field(default_factory=dict, description="version: trial: its metric")
    stumbles: int = Field(default=0, description="how often the best so far has failed on a new seed")
    # The result meets the original in a run of this experiment.
    experiment: str | None = None
    run: str | None = None
    other_run: str | None = Field(default=None, description="the final run of a result with more or fewer changes")
    best_at_first: list[int] = Field(default_factory=list, description="before the first final run had any dropped")
    patch_prefix: str = Field(default="", description="the folder's path in its git repository")
    uncommitted: list[str] = Field(default_factory=list, description="editable files that differed from their commit")
    patch: str | None = Field(default=None, description="the file of the best version's commits, confirmed or not")

    def change(self, number: int) -> Change:
        return self.changes[number - 1]

    @property
    def takes_comments(self) -> bool:
        """Whether a change is yet to be proposed by someone who would read them."""
        return (self.patch_files is None or bool(self.proposer)) and self.stage in ("measuring", "searching")

    @property
    def run_seconds(self) -> float:
        """How long one run of the best version takes, or of the original if that is slower."""
        timed = [change.run_seconds or 0.0 for change in self.best_changes()[-1:]]
        return max([self.original.seconds if self.original else 0.0, *timed])

    def best_changes(self) -> list[Change]:
        return [self.change(number) for number in self.best]


class Improvement(Batch):
    """What `improve` returns. Its first run compares the result with the original; it has none if no change won."""

    search: Search
    report: str

    @property
    def run(self) -> Run | None:
        return self.runs[0] if self.runs else None

    @property
    def confirmed(self) -> bool:
        return self.run is not None and self.run.confirmed

    @property
    def completed(self) -> bool:
        return self.run is None or self.run.status == "completed"

    @property
    def tried(self) -> int:
        return len(self.search.changes)

    @property
    def kept(self) -> list[str]:
        """The names of the changes whose gain is confirmed."""
        return [change.name for change in self.search.best_changes()] if self.confirmed else []

    @property
    def patch(self) -> str | None:
        return self.search.patch if self.confirmed else None

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        from ascientist.records.improving.search_words import answer

        printer.text(f"<{self.search.id}: {answer(self.search, self.run)}>")
