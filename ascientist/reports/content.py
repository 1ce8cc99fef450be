"""What a report says, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ascientist.evidence.claims import values
from ascientist.evidence.means import with_means
from ascientist.records.findings.history import History
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.records.plans.plan import STAGE_WORDS
from ascientist.records.runs import design_words
from ascientist.records.runs.challenge import beats_a_baseline
from ascientist.records.runs.finding import Finding, Results
from ascientist.records.runs.run import Run
from ascientist.records.runs.versions import Cell
from ascientist.reports.exhibits import Exhibit, claim_exhibits, metric_exhibits, switched_off
from ascientist.text import count, joined


@dataclass
class Evidence:
    """A result, with the code and the trials that it rests on."""

    cells: list[Cell]
    results: Results
    finding: Finding  # as it was judged
    by_todays_rules: Finding | None = None  # where earlier ones judged it


@dataclass
class Report:
    run: Run
    evidence: Evidence | None
    idea: Idea | None = None
    papers: Sequence[Paper] = ()
    history: History = field(default_factory=History)
    bundled: bool = False  # a bundle has the last attempt's notebook alone
    alerts: Sequence[str] = ()  # what `verify` found that must be read before the answer
    origin: str = ""  # who wrote it, where that was not the run's own study

    @property
    def finding(self) -> Finding:
        """The finding with the means that its answer quotes, which an earlier release's result lacks."""
        assert self.evidence
        claims = with_means(self.run.plan, self.evidence.finding.claims, self.evidence.results)
        return self.evidence.finding.model_copy(update={"claims": claims})

    @cached_property
    def exhibits(self) -> list[Exhibit]:
        """The claims' exhibits, and then the metrics'."""
        assert self.evidence
        plan, results = self.run.plan, self.evidence.results
        return claim_exhibits(plan, self.evidence.finding.claims, results) + metric_exhibits(plan, results)

    def scope(self) -> list[str]:
        """What the finding is about, where the host owns the data."""
        assert self.evidence
        return design_words.scope(self.run.plan, self.run.stage, self.evidence.results.closing.held)

    def design(self) -> list[str]:
        """The design in words, a paragraph in each item: what is declared, how the data fell, and the stage's work."""
        run, plan = self.run, self.run.plan
        held, look = (self.evidence.results.closing.held, self.evidence.results.look) if self.evidence else ([], 1)
        work = [design_words.stage_work(plan, run.stage, run.trials_run, look), *design_words.factors(plan)]
        paragraphs = [design_words.design(plan), design_words.holdings(plan, held), work]
        return [" ".join(sentences) for sentences in paragraphs if sentences]

    def context(self) -> list[str]:
        """What a reader must know beside the verdict."""
        return self.beside_the_answer() + self.beside_the_checks()

    def beside_the_answer(self) -> list[str]:
        """Who wrote the report, and which rules judged the run, where either is not the usual."""
        return ([self.origin] if self.origin else []) + self._rules()

    def beside_the_checks(self) -> list[str]:
        """Revisions, saturated metrics, model calls, and other tries."""
        run = self.run
        sentences = run.revisions()
        if run.result:
            sentences += [f"{each.sentence()}." for each in run.result.saturated]
        return sentences + run.call_remarks() + self.history.sentences(run.id) + self.history.of_an_agent(run.agent)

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
        if self.run.rivals:
            sentences.append("That takes its rivals as they were judged. Only verifying its bundle judges them again.")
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
        if not self.run.plan.conditions:
            return "The audit had the rows alone. It cannot see how they were collected, or a confounder left out."
        if probes is None:
            return "The audit had the rows alone: the code was not run again."
        return (
            f"After the trials, the audit called the conditions {count(probes.reruns, 'more time')} "
            f"({', '.join(probes.made)}). It cannot see a wrong formula, a leak in data that it did not see split, "
            "or code written to deceive it: read the code for those."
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

    def means(self) -> dict[str, dict[str, str]]:
        """Gives, for each condition, the mean of each metric."""
        assert self.evidence
        plan, trials = self.run.plan, self.evidence.results.trials
        return {name: {m: f"{values(trials, name, m).mean():.4g}" for m in plan.metrics} for name in plan.conditions}

    def limits(self) -> list[str]:
        assert self.evidence
        run = self.run
        found: list[str] = []
        if run.stage != "full":
            seen = "data" if run.plan.design.owned else "seeds"
            found.append(
                f"This is the pilot, whose {seen} were in view while the code was written. Nothing is confirmed "
                "until the full stage has run."
            )
        if self.evidence.results.closing.resampled:
            found.append("The trials split one data set again and again, so the result speaks for that data set alone.")
        if self.evidence.finding.simulated:
            found.append("The code made its own data, so the result speaks for that simulation, and not for real data.")
        found += self.scope()
        found += dict.fromkeys(limit for claim in run.plan.claims for limit in claim.kind.limits())
        found += self._untested_causes() + self._untried_baselines()
        if run.plan.claims:
            found.append(self.audit())
        return [*run.plan.limits, *(f"The builder, after the pilot: {caveat}" for caveat in run.caveats), *found]

    def _untested_causes(self) -> list[str]:
        assert self.evidence
        plan, results = self.run.plan, self.evidence.results
        untested = [
            str(number)
            for number, claim in enumerate(self.evidence.finding.claims, 1)
            if claim.test == "difference" and claim.compared() and not switched_off(plan, claim, results)
        ]
        if not untested:
            return []
        which = "the claim" if len(plan.claims) == 1 else f"claim{'s' if len(untested) > 1 else ''} {joined(untested)}"
        return [f"No mechanism was switched off for {which}, so the cause of the difference is untested."]

    def _untried_baselines(self) -> list[str]:
        run = self.run
        if not any(claim.verdict == "support" and claim.compared() and beats_a_baseline(claim) for claim in run.claims):
            return []
        outcomes = {rival.outcome for rival in run.rivals if rival.is_fair and rival.kind != "split"}
        if "falls" in outcomes:
            return []
        if "stands" in outcomes:
            return ["Only the rivals that were run are ruled out. A stronger baseline may still undo the result."]
        return ["It has not stood up to a fairer baseline, so a weak baseline could explain the result."]

    def provenance(self) -> dict[str, str]:
        run = self.run
        facts = {
            "Code by": run.code_author if run.plan.conditions or (self.evidence and self.evidence.cells) else "",
            "Sealed rows opened": "; ".join(
                f"for the {STAGE_WORDS[each.stage]}, with the approval of {each.answered_by}"
                for each in run.approvals
                if each.granted
            ),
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
