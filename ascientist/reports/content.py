"""What a report says, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ascientist.evidence.claims import effect, sample_of, values
from ascientist.evidence.tries import Try, tries
from ascientist.lab.figures import Figure, paired_figure
from ascientist.records.finding import ClaimResult, Finding, Results, p_value
from ascientist.records.idea import Idea
from ascientist.records.meta import StudyFinding
from ascientist.records.paper import Paper
from ascientist.records.plan import STAGE_WORDS, Plan
from ascientist.records.run import Cell, Run
from ascientist.text import count, number


@dataclass
class Evidence:
    """What was read from the executed notebook and its trial files."""

    cells: list[Cell]
    results: Results
    finding: Finding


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
    other_runs: Sequence[Run] = field(default_factory=list)  # of the same question
    among: StudyFinding | None = None
    findings: int = 0  # in the whole study
    bundled: bool = False  # a bundle has the last attempt's notebook alone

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

    def tries(self) -> list[Try]:
        """Every run of the question, this one included."""
        return tries(sorted([*self.other_runs, self.run], key=lambda run: (len(run.id), run.id)))

    def context(self) -> list[str]:
        """What a reader must know of the model calls, and of the other tries in this question and in the study."""
        every, found = self.tries(), self.run.call_remarks()
        own = next(each for each in every if each.run is self.run)
        first = next(each for each in every if each.version == own.version)
        if first.changed:
            when = "after results had been seen" if first.results_seen else "before any run had results"
            found.append(f"This is version {own.version} of the experiment: {', '.join(first.changed)} changed {when}.")
        if self.other_runs:
            full = sum(attempt.stage == "full" for each in every for attempt in each.run.attempts)
            others = "; ".join(f"{other.id}: {other.outcome()}" for other in self.other_runs[-10:])
            found.append(
                f"When this was written, the question had had {count(len(every), 'run')}, and "
                f"{count(full, 'attempt')} at a full stage ({others}{'; and others' * (len(self.other_runs) > 10)})."
            )
        if self.among and self.findings > 1 and self.run.confirmed:
            holds, q = "holds" if self.among.q <= 0.05 else "does not hold", p_value(self.among.q, "q")
            found.append(
                f"Among the study's {self.findings} full stages, it {holds} at a 5% false-discovery rate ({q})."
            )
        return found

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
            "Iterations": f"{run.iterations} of at most {run.limits.iterations}" if run.built else "",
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
