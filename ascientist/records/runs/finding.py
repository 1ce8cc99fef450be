"""What a stage measured, and what the host concludes from it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from ascientist.lab.factors import Level
from ascientist.records.base import Record
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import STAGE_WORDS, StageName
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs.breakdown import Breakdown
from ascientist.records.runs.checks import FindingCheck, holding_back
from ascientist.records.runs.claim_remarks import claim_remarks, interval_text
from ascientist.records.runs.measurements import Holding, Measurements
from ascientist.records.runs.trivial import TrivialScore
from ascientist.records.runs.work import Work
from ascientist.text import count, number

if TYPE_CHECKING:
    import pandas as pd

Verdict = Literal["support", "reject", "inconclusive"]
WANTED_POWER = 0.8
OPINIONS = frozenset({"veto", "model_opinion", "rival"})  # the checks whose flags cannot be recomputed from the rows


def p_value(value: float, letter: str = "p") -> str:
    return f"{letter} < 0.001" if value < 0.001 else f"{letter} = {value:.3f}"


@dataclass
class Trials:
    """A table of results as columns. Each is in the order of the seeds, which is what pairs two conditions."""

    seeds: dict[str, list[int]] = field(default_factory=dict)  # by condition
    columns: dict[str, dict[str, Sequence[float]]] = field(default_factory=dict)  # by condition, then by metric

    def add(self, condition: str, metrics: Iterable[str], rows: Mapping[int, Sequence[float]]) -> None:
        """Adds a condition's results. `rows` has, for each seed, a value of each metric."""
        self.seeds[condition] = sorted(rows)
        columns = zip(*(rows[seed] for seed in self.seeds[condition]), strict=True)
        self.columns[condition] = dict(zip(metrics, columns, strict=bool(rows)))

    def column(self, condition: str, metric: str) -> Sequence[float]:
        """Returns the metric's values, which are none for a condition that was not run."""
        return self.columns[condition][metric] if self.seeds.get(condition) else ()


class Observation(Record):
    """One thing that the harness saw when it ran the code again. The audit decides what it means for a claim."""

    kind: str
    condition: str
    metric: str | None = None
    cell: int | None = None
    in_module: str = Field(default="", description='in place of a cell, such as "helpers.py, line 12"')
    evidence: str = Field(max_length=1000)
    facts: dict[str, float] = Field(default_factory=dict)


class Probes(Record):
    reruns: int = Field(description="calls of a condition, beyond the stage's own")
    made: list[str] = Field(description="the probes that could be made")
    observations: list[Observation]
    in_modules: dict[str, str] = Field(default_factory=dict, description="condition or mechanism: its file and line")


class Closing(Record):
    """The harness's last word in a notebook. Without it a stage did not finish, whatever papermill says."""

    stage: StageName
    files: dict[str, str] = Field(description="file name: SHA-256")
    mechanism_calls: dict[str, dict[str, int]] = Field(description="condition: mechanism: calls")
    model_calls: dict[str, int] = Field(default_factory=dict, description="condition: calls of trial.ask")
    embedding_calls: dict[str, int] = Field(default_factory=dict, description="condition: calls of trial.embed")
    resampled: dict[str, float] = Field(description="condition: test rows for each training row")
    versions: dict[str, str]
    cells: dict[str, int] = Field(default_factory=dict, description="condition or mechanism: the cell that defines it")
    probes: Probes | None = Field(default=None, description="None where the code was not run again")
    held: list[Holding] = Field(default_factory=list, description="the tables that the host owned")
    split_rows: dict[str, int] = Field(default_factory=dict, description="condition: the rows that it resampled")
    work: dict[str, Work] = Field(default_factory=dict, description="by condition; empty before rules 4")
    failed_knockouts: dict[str, str] = Field(default_factory=dict, description="unclaimed mechanism: its off's error")

    def test_shares(self) -> dict[str, float]:
        """Gives `resampled`, and with it the conditions that a probe saw split the same rows for themselves."""
        seen = self.probes.observations if self.probes else ()
        own = {each.condition: each.facts.get("share", 0.0) for each in seen if each.kind == "resplit"}
        return {name: share for name, share in own.items() if share > 0} | self.resampled


@dataclass
class Results:
    closing: Closing
    trials: Trials
    knockouts: dict[str, Trials]  # mechanism: the trials with it switched off
    # In a plan of version 2 those two hold each trial's mean over the settings, and the claims are judged on these:
    measured: Measurements = field(default_factory=dict)
    rows: "pd.DataFrame | None" = None  # of a design of observations
    look: int = 1  # this one and the earlier looks at the same sealed rows
    other_p: Sequence[float] = ()  # of the hypotheses that are tested together with its one claim
    opened: Sequence[Dataset] = ()  # what the code read for itself, through lab.data or lab.table
    tuned: Mapping[str, Mapping[str, Level]] = field(default_factory=dict)  # condition: parameter: its frozen value
    tries: Mapping[str, Sequence[float | None]] = field(default_factory=dict)  # condition: each score in tuning
    trivial: Measurements = field(default_factory=dict)  # of the predictor that learns nothing, where the host scores


class Power(Record):
    """What a pilot says of the full stage."""

    effect: float = Field(description="the true effect that is assumed")
    trials: int = Field(description="as the plan gives the full stage")
    chance: float = Field(description="that the interval then lies above zero")
    suggested_trials: int | None = Field(description="the fewest for a chance of 80%; None if no number is enough")
    unit: str = Field(default="trial", description="what the stage's `trials` counts")

    def sentence(self) -> str:
        chance = "over 99%" if self.chance > 0.99 else f"{self.chance:.0%}"
        advice = "no number of trials would give 80%"
        if self.unit != "trial":
            advice = f"the data have too few {self.unit}s for 80%"
        if self.suggested_trials:
            advice = f"80% needs {count(self.suggested_trials, self.unit)}"
        planned = count(self.trials, self.unit)
        return f"The full stage's {planned} would detect {number(self.effect)} with a chance of {chance}; {advice}"


class Part(Record):
    """A claim in one setting or category, tested as if it were the only one."""

    setting: dict[str, Level]
    estimate: float
    ci: tuple[float | None, float | None]
    p: float
    verdict: Verdict
    pair: str = Field(default="", description="whose estimate it is, where the claim compares several")


class OtherTest(Record):
    """The same estimate by another method. It decides nothing."""

    method: str
    ci: tuple[float | None, float | None]
    p: float = Field(description="two-sided, with no correction for the plan's other claims")
    verdict: Verdict | None = Field(default=None, description="what it would give, with all our corrections")


class ClaimResult(Claim):
    """A claim and its test. The estimate is signed so that positive favours the claim."""

    estimate: float
    ci: tuple[float | None, float | None] = Field(description="None where the trials give no bound")
    p: float = Field(description="two-sided, after Holm's correction, or Benjamini and Hochberg's in a joint test")
    verdict: Verdict
    trials: int
    method: str
    standard_error: float | None = None
    resampled: bool = Field(default=False, description="whether the trials split one data set")
    power: Power | None = Field(default=None, description="at the pilot")
    confirmed: bool = Field(default=False, description="supported in a full stage that no flag blocks")
    parts: list[Part] = Field(default_factory=list)
    unit: str = Field(default="trial", description="what `trials` counts")
    clusters: int | None = Field(default=None, description="where the errors are clustered")
    seeds: int | None = Field(default=None, description="whose noise is counted, where each met all the rows")
    left_out: int = Field(default=0, description="rows with a gap in one of the claim's columns")
    winners: list[str] = Field(default_factory=list, description="the treatments that p rests on")
    pair: str = Field(default="", description="whose estimate it is, where the claim compares several")
    look: int = Field(default=1, description="which look at its sealed rows this is; p is corrected for that")
    tested_with: int = Field(
        default=0, exclude_if=lambda others: not others, description="the other hypotheses of its joint test"
    )
    textbook: OtherTest | None = Field(default=None, description="where its interval differs from ours")
    rare_failure: float | None = Field(
        default=None, ge=1e-12, lt=1, description="a failure this rare may have been missed by all"
    )
    assumption_free: OtherTest | None = Field(default=None, description="by the metric's range alone, if it has one")
    means: list[float] = Field(default_factory=list, description="of what the estimate compares, the treatment first")

    def remarks(self) -> list[str]:
        """Sentences that must stand beside the verdict: other tests, what cannot be ruled out, and earlier looks."""
        return list(claim_remarks(self))

    def quantity(self) -> str:
        """Names what the estimate is an estimate of."""
        return self.kind.quantity()

    def reading(self) -> str:
        """Explains how the verdict follows from the interval."""
        return self.kind.reading(self.verdict, self.estimate, self.ci[0], self.min_effect)

    def interval(self) -> str:
        return interval_text(self.ci)

    def chance(self) -> str:
        return p_value(self.p)

    def figures(self) -> str:
        trials = count(self.trials, self.unit)
        return f"{self.quantity()} {number(self.estimate)}, 95% interval {self.interval()}, {self.chance()}, {trials}"


class Flag(Record):
    check: str
    severity: Literal["block", "warn", "note"]
    message: str
    cell: int | None = Field(default=None, description="the number that the notebook shows beside it")

    def label(self) -> str:
        """Who raised it."""
        return {"veto": "Veto", "model_opinion": "Opinion", "rival": "Rival"}.get(self.check, "Audit")


class Concern(Record):
    cell: int | None  # None for a command, or a file of the repository
    problem: str

    @property
    def place(self) -> str:
        return "the repository" if self.cell is None else f"cell {self.cell}"


class Opinion(Record):
    """A model's reading of the code against the plan. Nothing in it is checked."""

    model: str
    stage: StageName = Field(description="whose results it was shown")
    faithfulness: Literal["faithful", "deviations", "errors"]
    concerns: list[Concern]
    interesting: bool
    reason: str = Field(description="why the result is interesting, or is not")

    def summary(self) -> str:
        code = {"faithful": "is faithful to", "deviations": "deviates from", "errors": "has errors against"}
        result = f"the {STAGE_WORDS[self.stage]}'s result is {'' if self.interesting else 'not '}interesting"
        return f"In the opinion of {self.model}, the code {code[self.faithfulness]} the plan, and {result}"

    def flags(self) -> list[Flag]:
        return [
            Flag(
                check="model_opinion",
                severity="warn" if self.faithfulness == "errors" else "note",
                message=f"In the opinion of {self.model}, on {concern.place}: {concern.problem}",
                cell=concern.cell,
            )
            for concern in self.concerns
        ]


class Analysis(Record):
    """The verdict on a table of trials. There is no code, and so no audit."""

    verdict: Verdict | None
    claims: list[ClaimResult]
    breakdown: list[Breakdown] = Field(default_factory=list)
    notices: list[str] = Field(default_factory=list, description="how the table was read, and every row left out")


class Finding(Record):
    verdict: Verdict | None = None
    confirmed: bool = False
    claims: list[ClaimResult] = Field(default_factory=list)
    flags: list[Flag] = Field(default_factory=list)
    checks: list[FindingCheck] = Field(default_factory=list)
    trivial: list[TrivialScore] = Field(default_factory=list)
    simulated: bool = False

    @classmethod
    def of(
        cls, verdict: Verdict | None, claims: list[ClaimResult], flags: list[Flag], stage: StageName, **more: Any
    ) -> "Finding":
        finding = cls(verdict=verdict, claims=claims, flags=flags, **more)
        finding.confirmed = verdict == "support" and stage == "full" and not finding.blocked
        counts = stage == "full" and not finding.blocked
        finding.claims = [c.model_copy(update={"confirmed": counts and c.verdict == "support"}) for c in claims]
        return finding

    def with_flags(self, more: list[Flag], stage: StageName) -> "Finding":
        kept = {"checks": self.checks, "trivial": self.trivial, "simulated": self.simulated}
        return Finding.of(self.verdict, self.claims, self.flags + more, stage, **kept)

    @property
    def established(self) -> bool:
        was_challenged = any(check.name == "challenged" for check in self.checks)
        return self.confirmed and was_challenged and not holding_back(self.checks)

    @property
    def blocked(self) -> bool:
        return any(flag.severity == "block" for flag in self.flags)

    def standing(self, stage: StageName) -> str:
        return standing(self.verdict, self.flags, stage)


def has_fallen(flags: list[Flag]) -> bool:
    return any(flag.check == "rival" and flag.severity == "block" for flag in flags)


def standing(verdict: Verdict | None, flags: list[Flag], stage: StageName) -> str:
    """The verdict, with what a reader must know before relying on it."""
    if verdict is None:
        return "none, as the plan is exploratory"
    if any(flag.check == "veto" for flag in flags):
        return f"{verdict}, but vetoed by a researcher"
    if has_fallen(flags):
        return f"{verdict}, but it fell to a rival"
    if any(flag.severity == "block" for flag in flags):
        return f"{verdict}, but blocked by the audit"
    if stage != "full":
        return f"{verdict} (pilot only)"
    return "support, confirmed" if verdict == "support" else verdict
