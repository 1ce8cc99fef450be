"""A run: one implementation of a plan, with the journal of how it came to be."""

from datetime import datetime
from itertools import pairwise
from typing import Any, Literal

from pydantic import Field, computed_field

from ascientist.records.base import Record, now
from ascientist.records.findings.meta import Meta
from ascientist.records.ideas.idea import Comment
from ascientist.records.plans.plan import STAGE_WORDS, Plan, StageName
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs.approval import Approval, Opening
from ascientist.records.runs.challenge import Query, Rival, beats_a_baseline, challenged
from ascientist.records.runs.checks import CHECK_NAMES, FindingCheck, holding_back
from ascientist.records.runs.draw import DataUse, Draw, JointTest
from ascientist.records.runs.exploration import Exploration
from ascientist.records.runs.finding import (
    WANTED_POWER,
    ClaimResult,
    Closing,
    Finding,
    Flag,
    Opinion,
    Verdict,
    standing,
)
from ascientist.records.runs.provenance import Provenance
from ascientist.records.runs.rating import Rating
from ascientist.records.runs.specifications import Curve, curve_check
from ascientist.records.runs.stage_result import CURRENT_RULES, Failure, StageResult
from ascientist.records.runs.tuning import Tuning
from ascientist.records.runs.versions import (
    CodeVersion,
    PlanVersion,
    describe_revision,
    keeps_the_pilot,
    needs_other_code,
)
from ascientist.records.settings import Limits
from ascientist.records.work.call import Usage
from ascientist.records.work.campaign import Digest
from ascientist.records.work.operation import Operation

RESEARCHER = "researcher"
CODEBLOCKS_FOLDER = "codeblocks"
Status = Literal["running", "completed", "failed", "interrupted", "cancelled"]


class Attempt(Record):
    """One execution of one version of the code, under one version of the plan."""

    iteration: int
    plan: int = 1
    stage: StageName
    seconds: float
    notebook: str
    problem: str | None = Field(default=None, description="one sentence; None if the stage passed")
    failure: Failure | None = None
    detail: str = Field(default="", description="the trimmed traceback")
    code_digest: str
    closing: Closing | None = None
    trial_seconds: float = Field(default=0.0, description="the mean time of a trial with all its conditions")
    trial_bytes: float = Field(default=0.0, description="the mean size of a trial's rows")
    executed: bool = Field(default=True, description="false where reading the code showed the problem")


class Run(Provenance):
    """Its plan, verdict, claims and flags are read from its versions and results, and are not stored twice."""

    id: str = ""
    experiment: str
    author: str = Field(description='who wrote the code: "researcher", or the model')
    agent: str = Field(default="", description="the coding agent that gave its experiment in the researcher's place")
    seed: int = 0
    spread_seeds: bool = Field(default=False, description="false for a run from before format 6")
    # Settled when a plan of version 2 begins its full stage.
    full_seed: int | None = Field(default=None, ge=0)
    seen_items: int = Field(default=0, ge=0, description="how many items the study's pilots had taken")
    look: int = Field(default=1, ge=1, description="this one and the earlier looks at its sealed rows")
    joint: JointTest | None = None
    started: datetime = Field(default_factory=now)
    # Lists that only grow.
    plans: list[PlanVersion] = Field(min_length=1)
    versions: list[CodeVersion] = Field(default_factory=list)
    attempts: list[Attempt] = Field(default_factory=list)
    results: list[StageResult] = Field(default_factory=list)
    tunings: list[Tuning] = Field(default_factory=list)
    data_uses: list[DataUse] = Field(default_factory=list)
    # Where it stands.
    status: Status = "running"
    stage: StageName = "mini_pilot"
    goal: StageName | None = Field(default=None, description="the stage that was last asked for")
    reopened: bool = Field(default=False, description="a hint or a revision has set its last result aside")
    built_for_plan: int = Field(default=1, description="the version of the plan that the builder last saw")
    code_unseen: bool = Field(default=False, description="it was patched for a revision, and no pilot has ended since")
    patched_by: str | None = Field(default=None, description="the operation that patched it, and so may not approve it")
    reason: str | None = Field(default=None, description="why it failed or was interrupted")
    failure: Failure | None = None
    activity: str = Field(default="", description="what a running run is doing")
    trials_done: tuple[int, int] | None = Field(default=None, description="done and planned, while a stage runs")
    notebook: str | None = None
    report: str | None = None
    # What it used.
    limits: Limits = Field(default_factory=Limits)
    seconds: float = 0.0
    idle_seconds: float = Field(default=0.0, description="of those, spent waiting for a worker or a provider, or lost")
    usage: Usage = Field(default_factory=Usage)
    # What models and people said of it.
    deviations: list[str] = Field(default_factory=list)
    caveats: list[str] = Field(default_factory=list, description="what the builder doubted after the pilot")
    opinion: Opinion | None = None
    opinion_flags: list[Flag] = Field(default_factory=list)
    hints: list[Comment] = Field(default_factory=list, description="from the researcher to the builder")
    hints_read: int = 0
    reviews: list[Rating] = Field(default_factory=list, description="one for each person who rated or vetoed it")
    challengers: list[str] = Field(default_factory=list, description="the model or person of each challenge")
    rivals: list[Rival] = Field(default_factory=list)
    curves: list[Curve] = Field(default_factory=list, description="other analyses of its claims about rows")
    questions: list[Query] = Field(default_factory=list)
    comments: list[Comment] = Field(default_factory=list, description="on its finding")
    explorations: list[Exploration] = Field(default_factory=list, description="what people asked of its rows")
    approvals: list[Approval] = Field(default_factory=list, description="a coding agent's requests for sealed rows")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def plan(self) -> Plan:
        return self.plans[-1].plan

    @computed_field  # type: ignore[prop-decorator]
    @property
    def codeblocks(self) -> dict[str, str]:
        """The source of each, by its name."""
        return codeblocks_in(self.files)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> StageName | None:
        """The last stage with a result, which freezes the code."""
        return self.results[-1].stage if self.results and not self.reopened else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Verdict | None:
        return self.result.verdict if self.result else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def claims(self) -> list[ClaimResult]:
        claims = self.result.claims if self.result else []
        stands = self.passed == "full" and not self.blocked
        return [claim.model_copy(update={"confirmed": stands and claim.verdict == "support"}) for claim in claims]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def flags(self) -> list[Flag]:
        flags = list(self.result.flags) if self.result else []
        if self.failure and self.failure.flag:
            flags.append(self.failure.flag)
        return flags + self.remarked_flags()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def confirmed(self) -> bool:
        return self.verdict == "support" and self.passed == "full" and not self.blocked

    @computed_field  # type: ignore[prop-decorator]
    @property
    def checks(self) -> list[FindingCheck]:
        """All of them, where it has a result with claims."""
        if not self.result or not self.plan.claims:
            return []
        earlier = "An earlier release judged this run. A new run of its experiment gets the check."
        stored = self.result.checks or [
            FindingCheck(name=name, status="not_done", message=earlier) for name in CHECK_NAMES if name != "challenged"
        ]
        has_code = any(version.cells for version in self.versions[-1:])
        if self.curves or (self.plan.design.explored and not has_code):
            return [*stored, curve_check(self.curves, self.result.claims, self.questions)]
        if not (self.plan.conditions or self.challengers or has_code):
            nothing = "It has no code and no baseline."
            return [*stored, FindingCheck(name="challenged", status="not_applicable", message=nothing)]
        beating = {number: claim for number, claim in enumerate(self.result.claims, 1) if beats_a_baseline(claim)}
        supported = {number for number, claim in beating.items() if claim.verdict == "support"}
        return [*stored, challenged(self.rivals, self.questions, len(self.challengers), supported or beating.keys())]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def established(self) -> bool:
        return self.confirmed and not holding_back(self.checks)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def infeasible(self) -> bool:
        return self.failure is not None and self.failure.kind == "infeasible"

    @property
    def result(self) -> StageResult | None:
        """The result of the stage that it is at. A pilot's is not the full stage's."""
        return self.results[-1] if self.passed == self.stage else None

    @property
    def finding(self) -> Finding:
        kept = {"trivial": self.result.trivial, "simulated": self.result.simulated} if self.result else {}
        return Finding.of(self.verdict, self.claims, self.flags, self.stage, checks=self.checks, **kept)

    @property
    def tuning(self) -> Tuning | None:
        """The search whose values hold for its latest code and plan."""
        if not self.tunings or self.tunings[-1].iteration != self.iterations:
            return None
        latest = self.tunings[-1]
        return latest if keeps_the_pilot(self.plans[latest.plan - 1].plan, self.plan) else None

    @property
    def blocked(self) -> bool:
        return any(flag.severity == "block" for flag in self.flags)

    @property
    def files(self) -> dict[str, str]:
        """What lies beside the latest code's notebook, by path."""
        return next((version.files for version in reversed(self.versions) if version.files is not None), {})

    @property
    def cost_usd(self) -> float | None:
        return self.usage.cost_usd

    @property
    def iterations(self) -> int:
        return len(self.versions)

    @property
    def iterations_allowed(self) -> int:
        """Each version of the plan gives the builder its whole limit again."""
        return self.plans[-1].iterations_before + self.limits.iterations

    @property
    def build_seconds(self) -> float:
        return self.seconds - self.idle_seconds

    @property
    def built(self) -> bool:
        """Whether a model wrote the code."""
        return self.author != RESEARCHER

    @property
    def code_author(self) -> str:
        return f"{self.agent}, a coding agent" if self.agent and not self.built else self.author

    def approval_of(self, stage: Opening) -> Approval | None:
        """The request to open sealed rows in that stage, with its plan and code as they are now."""
        wanted = stage, len(self.plans), self.iterations if stage == "full" else 0
        return next((each for each in self.approvals if (each.stage, each.plan, each.code) == wanted), None)

    @property
    def request(self) -> Approval | None:
        """The request that holds it back: one that waits for an answer, or was declined."""
        asked = [self.approval_of("pilot"), self.approval_of("full")] if self.stage != "full" else []
        return next((each for each in asked if each and not each.granted), None)

    @property
    def awaits_patch(self) -> bool:
        """Whether the plan asks for other code than the one that the builder last saw."""
        return self.built and needs_other_code(self.plans[self.built_for_plan - 1].plan, self.plan)

    @property
    def advised_trials(self) -> int | None:
        """The trials that its pilot asks for, if the plan has fewer and more could change the verdict."""
        if self.result and self.result.needs_another_task:
            return None
        rejected = {claim.hypothesis for claim in self.claims if claim.verdict == "reject"}
        undecided = [claim for claim in self.claims if claim.hypothesis not in rejected]
        weak = [claim.power for claim in undecided if claim.power and claim.power.chance < WANTED_POWER]
        wanted = max((power.suggested_trials or 0 for power in weak), default=0)
        return wanted if 0 < self.plan.stages.full.count < wanted else None

    @property
    def has_shown_results(self) -> bool:
        """Whether a pilot or a full stage has run to its end, whose notebook anyone may have read."""
        return bool(self.results) or any(each.closing and each.stage != "mini_pilot" for each in self.attempts)

    @property
    def stopped(self) -> bool:
        """Whether it was cut short, and can be resumed as it is."""
        return self.status in ("interrupted", "cancelled")

    @property
    def out_of_budget(self) -> bool:
        """Whether it failed only for lack of money, so that a larger budget lets it go on."""
        return self.status == "failed" and self.failure is not None and self.failure.kind == "out_of_budget"

    @property
    def unread_hints(self) -> list[Comment]:
        return self.hints[self.hints_read :]

    @property
    def trials_run(self) -> int:
        """The trials, items or forecasts of its stage. Where the data settle that, it is 0 until the stage has run."""
        closings = [each.closing for each in self.attempts if each.closing and each.stage == self.stage]
        if closings and closings[-1].held and self.plan.design.kind != "observations":
            return closings[-1].held[0].given
        return self.plan.stage(self.stage).count

    @property
    def opened(self) -> list[Dataset]:
        """The data sets that the code read for itself."""
        return [item for item in self.data if item.name not in self.plan.design.datasets]

    def draw(self, stage: StageName) -> Draw:
        draw = Draw(self.seed, self.spread_seeds)
        if tuning := self.tuning:
            draw = draw._replace(tuned=tuning.chosen, tries=tuning.scores())
        if self.passed == stage:
            draw = draw._replace(rules=self.results[-1].rules)
        if stage == "full" and self.full_seed is not None:
            other_p = self.joint.others(self.id) if self.joint else ()
            return draw._replace(seed=self.full_seed, seen_items=self.seen_items, look=self.look, other_p=other_p)
        return draw

    def remarked_flags(self) -> list[Flag]:
        """The flags that its own rows do not give: a model's concerns, its rivals', and one for each veto."""
        vetoes = [
            Flag(check="veto", severity="block", message=f"{review.author} vetoed this finding: {review.veto}")
            for review in self.reviews
            if review.veto
        ]
        return self.opinion_flags + [flag for rival in self.rivals if (flag := rival.flag())] + vetoes

    def credit(self, model: str) -> None:
        """Notes a model that resumes the run after another."""
        if model not in self.author.split(", then "):
            self.author += f", then {model}"

    def add_opinion(self, opinion: Opinion) -> None:
        """A later opinion takes an earlier one's place, but leaves its flags."""
        self.opinion = opinion
        for flag in opinion.flags():
            if flag not in self.opinion_flags:
                self.opinion_flags.append(flag)

    def revisions(self) -> list[str]:
        """A sentence for each time that its plan was revised."""
        sentences = []
        for before, after in pairwise(self.plans):
            when = "after its pilot had been seen" if after.results_seen else "before it had a result"
            changes = "; ".join(describe_revision(before.plan, after.plan))
            sentences.append(f"The plan was revised {when}: {changes}. {after.reason}".strip())
        return sentences

    def remarks(self) -> list[str]:
        """What must stand beside its verdict in a list of runs."""
        remarks = self.revisions()
        if self.result:
            remarks += [f"{each.sentence()}." for each in self.result.saturated]
        if self.result and self.result.rules < CURRENT_RULES:
            remarks.append("An earlier release's rules judged it. `ascientist report` says what today's would give.")
        return remarks

    def standing(self, stage: StageName) -> str:
        return standing(self.verdict, self.flags, stage)

    def outcome(self) -> str:
        if self.status == "completed":
            return self.standing(self.stage)
        return "running" if self.status == "running" else f"{self.status} {self.where()}"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """One line in place of every field, where IPython shows or saves it as text."""
        from ascientist.records.run_display import answer_of

        printer.text(f"<{self.id}: {' '.join(answer_of(self)).strip()}>")

    def where(self) -> str:
        return f"at the {STAGE_WORDS[self.stage]}" if self.versions else "before any code was written"


def codeblock_files(codeblocks: dict[str, str]) -> dict[str, str]:
    """Codeblocks as a package beside the notebook."""
    if not codeblocks:
        return {}
    modules = {f"{CODEBLOCKS_FOLDER}/{name}.py": source for name, source in codeblocks.items()}
    return {**modules, f"{CODEBLOCKS_FOLDER}/__init__.py": ""}


def codeblocks_in(files: dict[str, str]) -> dict[str, str]:
    codeblocks = {}
    for path, source in files.items():
        folder, _, name = path.partition("/")
        if folder == CODEBLOCKS_FOLDER and name != "__init__.py":
            codeblocks[name.removesuffix(".py")] = source
    return codeblocks


class Batch(Record):
    """The runs that one command made."""

    runs: list[Run]
    meta: Meta | None = None
    problems: list[str] = Field(default_factory=list, description="work that came to no run, or could not go on")
    digest: Digest | None = Field(default=None, description="of a campaign, in which some runs are expected to fail")
    operations: list[Operation] = Field(default_factory=list, description="those that `resume` went on with")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.pretty([*self.runs, *self.problems])

    @property
    def completed(self) -> bool:
        return not self.problems and (bool(self.digest) or all(run.status == "completed" for run in self.runs))

    @property
    def cancelled(self) -> bool:
        return any(run.status == "cancelled" for run in self.runs)
