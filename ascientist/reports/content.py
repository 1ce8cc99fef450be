"""What a report says, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ascientist.evidence.claims import effect, sample_of, values
from ascientist.lab.figures import Figure, paired_figure
from ascientist.records.findings.history import History
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.records.plans.plan import STAGE_WORDS, Plan
from ascientist.records.runs.finding import ClaimResult, Finding, Results
from ascientist.records.runs.run import Run
from ascientist.records.runs.versions import Cell
from ascientist.text import count, number


@dataclass
class Evidence:
    """A result, with the code and the trials that it rests on."""

    cells: list[Cell]
    results: Results
    finding: Finding  # as it was judged
    by_todays_rules: Finding | None = None  # where earlier ones judged it


@dataclass
class Exhibit:
    """One figure, with the claim that it shows if there is one."""

    heading: str
    figure: Figure
    claim: ClaimResult | None = None
    knockout: str = ""


@dataclass
class Report:
    run: Run
    evidence: Evidence | None
    idea: Idea | None = None
    papers: Sequence[Paper] = ()
    history: History = field(default_factory=History)
    bundled: bool = False  # a bundle has the last attempt's notebook alone
    origin: str = ""  # who wrote it, where that was not the run's own study

    def exhibits(self) -> list[Exhibit]:
        """Draws a figure for each claim, or for each metric where the plan has no claim."""
        assert self.evidence
        plan, results, claims = self.run.plan, self.evidence.results, self.evidence.finding.claims
        sample = sample_of(plan, results)
        exhibits = []
        for index, claim in enumerate(claims, 1):
            heading = f"Claim {index}: {claim.statement()}"
            exhibits.append(Exhibit(heading, claim.kind.figure(sample), claim, _knockout(plan, claim, results)))
        if not claims:
            for name, metric in plan.metrics.items():
                columns = {condition: sample.column(condition, name) for condition in plan.conditions}
                exhibits.append(Exhibit(name, paired_figure(name, metric.better, columns)))
        return exhibits

    def context(self) -> list[str]:
        """What a reader must know beside the verdict: the rules, revisions, model calls, and other tries."""
        run = self.run
        sentences = [self.origin] if self.origin else []
        sentences += self._rules()
        sentences += run.revisions()
        if run.result:
            sentences += [f"{each.sentence()}." for each in run.result.saturated]
        return sentences + run.call_remarks() + self.history.sentences(run.id)

    def _rules(self) -> list[str]:
        today = self.evidence.by_todays_rules if self.evidence else None
        if not (self.evidence and today and self.run.result):
            return []
        stage, stored = self.run.stage, self.evidence.finding
        judged = f"It was judged by version {self.run.result.rules} of the rules, and keeps that verdict."
        if today.standing(stage) == stored.standing(stage):
            sentences = [f"{judged} Today's rules give the same."]
        else:
            sentences = [f"{judged} Today's rules would give: {today.standing(stage)}."]
        for index, (claim, earlier) in enumerate(zip(today.claims, stored.claims, strict=False), 1):
            if (claim.verdict, claim.figures()) != (earlier.verdict, earlier.figures()):
                sentences.append(
                    f"Claim {index} by today's rules: {claim.verdict}. {claim.figures()}, by {claim.method}."
                )
        raised = {(flag.check, flag.severity) for flag in stored.flags}
        for flag in today.flags:
            if (flag.check, flag.severity) not in raised:
                sentences.append(f"Today's audit ({flag.severity}): {flag.message}")
        return sentences

    def audit(self) -> str:
        assert self.evidence
        probes = self.evidence.results.closing.probes
        if probes is None:
            return "The audit had the rows alone: the code was not run again."
        return (
            f"After the trials, the audit called the conditions {count(probes.reruns, 'more time')} "
            f"({', '.join(probes.made)}). It cannot see a weak baseline, a wrong formula, a leak in data that it did "
            "not see split, or code written to deceive it: read the code for those."
        )

    def reviews(self) -> list[str]:
        """Gives a line for each person who rated or vetoed the run."""
        lines = []
        for review in self.run.reviews:
            said: list[str] = [rating for rating in (review.soundness, review.novelty) if rating]
            if review.veto:
                said.append(f"vetoed: {review.veto}")
            if said:
                lines.append(f"{review.author}: {'; '.join(said)}")
        return lines

    def means(self) -> dict[str, list[str]]:
        """Gives, for each condition, the mean of each metric."""
        assert self.evidence
        plan, trials = self.run.plan, self.evidence.results.trials
        return {name: [f"{values(trials, name, m).mean():.4g}" for m in plan.metrics] for name in plan.conditions}

    def limits(self) -> list[str]:
        assert self.evidence
        run = self.run
        found: list[str] = []
        if run.stage != "full":
            found.append(
                "This is the pilot, whose seeds were in view while the code was written. Nothing is confirmed "
                "until the full stage has run."
            )
        if self.evidence.results.closing.resampled:
            found.append("The trials split one data set again and again, so the result speaks for that data set alone.")
        found += dict.fromkeys(limit for claim in run.plan.claims for limit in claim.kind.limits())
        if run.plan.claims:
            found.append(self.audit())
        return [*run.plan.limits, *(f"The builder, after the pilot: {caveat}" for caveat in run.caveats), *found]

    def provenance(self) -> dict[str, str]:
        run = self.run
        facts = {
            "Code by": run.author,
            "Iterations": f"{run.iterations} of at most {run.iterations_allowed}" if run.built else "",
            "Model cost of this run": str(run.usage),
            "Executed in": run.machine,
            "Execution time": f"{sum(attempt.seconds for attempt in run.attempts):.0f} s for all stages; "
            f"the {STAGE_WORDS[run.stage]} was allowed {run.limits.seconds(run.stage):.0f} s",
            "Started": f"{run.started:%Y-%m-%d %H:%M} UTC",
            **run.provenance(),
        }
        if self.evidence:
            versions = self.evidence.results.closing.versions
            facts["Software"] = ", ".join(f"{name} {version}" for name, version in versions.items())
        return {name: fact for name, fact in facts.items() if fact}


def _knockout(plan: Plan, claim: ClaimResult, results: Results) -> str:
    if claim.mechanism is None:
        return ""
    left = effect(plan, claim, results, knocked_out=True).estimate
    return f"With {claim.mechanism} switched off, on the same seeds, the gain is {number(left)}."
