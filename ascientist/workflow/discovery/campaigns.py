"""Rounds of discovery inside one budget: ideate, pilot widely, confirm the best, and breed from what was found."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from os import PathLike
from typing import get_args

from ascientist.errors import BadReply, InputError, LimitReached
from ascientist.evidence.pilot_ranking import most_promising
from ascientist.experiments.planning.planner import Infeasible
from ascientist.models import budget
from ascientist.records.campaign import Campaign, Round, RoundEntry, Terms, total
from ascientist.records.idea import Idea
from ascientist.records.run import Batch, Run
from ascientist.records.settings import Role
from ascientist.sandbox.environments.packages import Unfetched
from ascientist.store.folder import SETTINGS_FILE
from ascientist.text import count
from ascientist.workflow.context.run_status import as_it_stands, runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery import campaign_files
from ascientist.workflow.discovery.digest import at_study_limit, write_digest
from ascientist.workflow.discovery.single_pass import in_turn, waiting_ideas
from ascientist.workflow.findings.meta_analysis import write_meta
from ascientist.workflow.ideas.generation import MAX_IDEAS, NO_PAPERS, generate_ideas
from ascientist.workflow.ideas.refinement import follow_up
from ascientist.workflow.operations.cancellation import Cancelled, cancellable
from ascientist.workflow.operations.parallel import together
from ascientist.workflow.papers.library import add_papers
from ascientist.workflow.plans.creation import plan_idea
from ascientist.workflow.runs.journal import Unapproved
from ascientist.workflow.runs.lifecycle import MAX_REPEATS, check_stage, join, start_run

ROUNDS, IDEAS, REPEATS = 3, 12, 3
MAX_ROUNDS = 100
# Of a round's money, the shares after which no more ideas are asked for, and no more pilots are begun.
FOR_IDEAS, FOR_PILOTS = 0.2, 0.6
_FOLLOW_UPS = 2  # of one finding


def terms_of(
    rounds: int | None, ideas: int | None, top: int | None, repeats: int | None, stage: str, guidance: str
) -> Terms:
    check_stage(stage)
    ideas = IDEAS if ideas is None else ideas
    terms = Terms(
        rounds=ROUNDS if rounds is None else rounds,
        ideas=ideas,
        top=math.ceil(ideas / 3) if top is None else top,
        repeats=REPEATS if repeats is None else repeats,
        stage=stage,
        guidance=guidance,
    )
    for name, most in (("rounds", MAX_ROUNDS), ("ideas", MAX_IDEAS), ("top", MAX_IDEAS), ("repeats", MAX_REPEATS)):
        if not 1 <= getattr(terms, name) <= most:
            raise InputError(f"--{name} must be from 1 to {most:,}.")
    return terms


def run_campaign(
    workspace: Workspace, papers: Sequence[str | PathLike[str]], terms: Terms, budget_usd: float | None
) -> Batch:
    """Takes up the unfinished campaign of these terms, or else starts one."""
    if budget_usd is not None and not 0 < budget_usd < math.inf:
        raise InputError("The budget must be a number of dollars above 0.")
    workspace.connect_all_roles()
    if budget_usd:
        _check_prices(workspace)
    add_papers(workspace, papers)
    store = workspace.store
    if not (store.papers.all() or store.ideas.all()):
        raise InputError(NO_PAPERS)
    workspace.sandbox  # noqa: B018 (a missing engine shows now, before anything is spent)
    with campaign_files.alone(store.folder):
        used = store.calls.usage(pending=True)
        earlier = [
            c for c in campaign_files.all_campaigns(store.folder) if c.terms == terms and c.status != "completed"
        ]
        if earlier:
            campaign = earlier[-1]
            campaign.budget_usd = budget_usd or campaign.budget_usd
            if campaign.stopped_at_usd is not None:  # after a crash, all that was spent since counts as its own
                campaign.elsewhere_usd += used.priced_usd - campaign.stopped_at_usd
            workspace.progress.notice(f"Going on with {campaign.id}.")
        else:
            campaign = Campaign(
                id=campaign_files.new_id(store.folder),
                terms=terms,
                budget_usd=budget_usd,
                calls_before=used.calls,
                elsewhere_usd=used.priced_usd,
            )
        return _Campaigner(workspace, campaign).run()


def resume_campaign(workspace: Workspace) -> Batch | None:
    """Takes up the latest campaign that was interrupted, if there is one."""
    campaigns = campaign_files.all_campaigns(workspace.folder)
    stopped = [each for each in campaigns if each.status in ("running", "interrupted")]
    if not stopped or campaign_files.under_way(workspace.folder):
        return None
    return run_campaign(workspace, [], stopped[-1].terms, stopped[-1].budget_usd)


def _check_prices(workspace: Workspace) -> None:
    agents = [workspace.provider(role).label for role in get_args(Role)]
    for model in [*agents, *workspace.settings.models.experiment]:
        if budget.cost(model, 1, 1, workspace.settings) is None:
            raise InputError(
                f"{model} has no known price, so a budget in dollars cannot hold it. Give its price under [prices] "
                f"in {SETTINGS_FILE}, or leave --budget out and set study_tokens under [limits]."
            )


class _Campaigner:
    def __init__(self, workspace: Workspace, campaign: Campaign) -> None:
        self._workspace, self._store, self._campaign, self._terms = workspace, workspace.store, campaign, campaign.terms
        self._saving = threading.Lock()
        self._room = max(0.0, workspace.settings.limits.study_usd - campaign.elsewhere_usd)
        self._budget = min(self._room, campaign.budget_usd or math.inf)
        if campaign.budget_usd and self._room < campaign.budget_usd:
            workspace.progress.notice(
                f"The study's own limit leaves only ${self._room:.2f} of the budget of ${campaign.budget_usd:g}. "
                f"Raise study_usd in {SETTINGS_FILE} to use it all."
            )

    def run(self) -> Batch:
        campaign, limits, problems = self._campaign, self._workspace.settings.limits, []
        # Every call holds its worst case against the study's limit before it is sent, so the budget becomes that.
        own_limit, limits.study_usd = limits.study_usd, campaign.elsewhere_usd + self._budget
        campaign.status, campaign.stopped_at_usd = "running", None
        try:
            self._save()
            with cancellable(campaign_files.cancel_request(self._store.folder)):
                for number in range(self._terms.rounds):
                    self._round(number)
            campaign.status = "completed"
        except LimitReached as error:
            campaign.status = "out of budget"
            if "study_usd" not in str(error) or self._budget == self._room:
                problems.append(str(error))
            elif not any(entry.runs for each in campaign.rounds for entry in each.entries):
                problems.append(f"A budget of ${self._budget:g} pays for no run. Give a larger --budget.")
            else:
                self._workspace.progress.notice("The budget is spent. The same command with a larger one goes on.")
        except Cancelled:
            campaign.status = "cancelled"
            problems.append(f"{campaign.id} was cancelled. The same command takes it up again.")
        except BaseException:
            campaign.status = "interrupted"
            self._workspace.progress.notice(f"`ascientist resume` takes {campaign.id} up again.")
            raise
        finally:
            limits.study_usd = own_limit
            campaign.stopped_at_usd = campaign.elsewhere_usd + self._spent()
            self._save()
            batch = write_digest(self._store, campaign)
        if not problems and not any(run.passed for run in batch.runs):
            problems.append(f"No run of {campaign.id} came to a result. Its digest says why.")
        return batch.model_copy(update={"problems": problems})

    def _round(self, number: int) -> None:
        rounds, terms = self._campaign.rounds, self._terms
        if number == len(rounds):
            rounds.append(Round(ideas_before=len(self._store.ideas.all()), spent_before=self._spent()))
            self._save()
        this, label = rounds[number], f"Round {number + 1} of {terms.rounds}"
        share = (self._budget - this.spent_before) / (terms.rounds - number)  # what is left over passes to the next
        if this.phase == "ideate":
            self._workspace.progress.step(f"{label}: ideas")
            this.entries = [RoundEntry(idea=idea.id) for idea in self._ideas(this, rounds[:number], share * FOR_IDEAS)]
            this.phase = "pilot"
            self._save()
        if this.phase == "pilot":
            self._workspace.progress.step(f"{label}: pilots of {count(len(this.entries), 'idea')}")
            self._each(this.entries, 0, "pilot", this.spent_before + share * FOR_PILOTS)
            this.phase = "confirm"
            self._save()
        if this.phase == "confirm":
            best = self._best(this) if terms.stage == "full" else []
            self._workspace.progress.step(f"{label}: full stages of {count(len(best), 'pilot')}")
            self._each(best, 0, "full", this.spent_before + share)
            confirmed = [entry for entry in best if self._run(entry.runs[0]).confirmed]
            for build in range(1, terms.repeats):
                self._each([e for e in confirmed if len(e.runs) >= build], build, "full", this.spent_before + share)
            for entry in (entry for entry in confirmed if len(entry.runs) > 1):
                write_meta(self._store, [self._run(id) for id in entry.runs])
            this.phase = "done"
            self._save()

    def _each(self, entries: Sequence[RoundEntry], build: int, stage: str, until_usd: float) -> None:
        """Takes each entry's run of that number to the stage. Past `until_usd`, only work that has begun goes on.

        Plans and runs are made in order and in this thread, so that they get the same seeds on any cluster.
        """

        def in_order() -> Iterator[RoundEntry]:
            for place, entry in enumerate(entries):
                run = self._run(entry.runs[build]) if build < len(entry.runs) else None
                begun = run.goal == stage or build > 0 if run else entry.experiment and not build
                if (begun or place == build == 0 or self._spent() <= until_usd) and self._prepared(entry, build):
                    yield entry

        def work(entry: RoundEntry) -> None:
            try:
                run = self._take(entry.runs[build], "pilot")
                if stage == "full" and run.passed and not (run.blocked and run.stage == "pilot"):
                    self._take(run.id, "full")
            except (Unapproved, Unfetched) as error:
                if not build:
                    self._pass_over(entry, error)

        for _ in together(self._workspace, in_order(), work):
            pass

    def _ideas(self, this: Round, earlier: Sequence[Round], usd: float) -> list[Idea]:
        """Those that the researcher selected, follow-ups of the last round, those it had no money for, and new ones."""
        store, wanted = self._store, self._terms.ideas
        tried = {entry.idea for each in earlier for entry in each.entries if entry.experiment or entry.problem}
        selected = [idea for idea in waiting_ideas(store) if idea.id not in tried]
        left = [store.ideas.get(entry.idea) for each in earlier for entry in each.entries if entry.idea not in tried]

        def new() -> list[Idea]:
            return store.ideas.all()[this.ideas_before :]

        findings = [self._run(entry.runs[0]) for each in earlier[-1:] for entry in each.entries if entry.runs]
        findings = [run for run in findings if run.status == "completed" and not run.blocked]
        findings.sort(key=lambda run: (not run.confirmed, run.stage != "full", run.verdict == "inconclusive"))
        for run in findings[: math.ceil(max(0, wanted - len(selected)) / 2 / _FOLLOW_UPS)]:
            if self._spent() <= this.spent_before + usd and not any(idea.run == run.id for idea in new()):
                with suppress(BadReply):  # the genetic search fills its place
                    follow_up(self._workspace, run.id, _FOLLOW_UPS)
        pool = {idea.id: idea for idea in [*selected, *in_turn([i for i in new() if i.run]), *left] if idea.is_open}
        if (lacking := wanted - len(pool)) > sum(bool(idea.batch) for idea in new()):
            self._generate(lacking, this.spent_before + usd, needed=not pool)
        pool |= {idea.id: idea for idea in in_turn([idea for idea in new() if idea.batch and idea.is_open])}
        return list(pool.values())[:wanted]

    def _generate(self, number: int, until_usd: float, needed: bool) -> None:
        if needed or self._spent() <= until_usd:
            try:
                generate_ideas(self._workspace, number, self._terms.guidance, enough=lambda: self._spent() > until_usd)
            except BadReply as error:
                self._workspace.progress.notice(f"The round goes on with the ideas that it has. {error}")

    def _prepared(self, entry: RoundEntry, build: int) -> bool:
        """Whether the entry has a run of that number, which is planned and started if need be."""
        if not (entry.experiment or entry.problem):
            self._plan(entry)
        if entry.problem or not entry.experiment:
            return False
        if build >= len(entry.runs):
            runs = [run.id for run in runs_of(self._store, entry.experiment)]  # a crash may have left one unnoted
            try:
                entry.runs = (
                    runs if build < len(runs) else [*runs, start_run(self._workspace, entry.experiment, "pilot").id]
                )
            except InputError as error:  # a plan of the researcher's own that has faults
                self._pass_over(entry, error)
            self._save()
        return not entry.problem

    def _plan(self, entry: RoundEntry) -> None:
        calls = self._store.calls.usage(pending=True).calls
        planned = [each for each in self._store.experiments.all() if each.idea == entry.idea]
        try:
            entry.experiment = (planned[-1] if planned else plan_idea(self._workspace, entry.idea)).id
        except (Infeasible, BadReply) as error:
            self._pass_over(entry, error)
        finally:
            entry.planning = total([entry.planning, self._store.calls.outside_runs(after=calls)])
            self._save()

    def _pass_over(self, entry: RoundEntry, error: Exception) -> None:
        entry.problem = str(error)
        self._save()
        self._workspace.progress.step(f"Passing over {entry.idea}. {error}")

    def _best(self, this: Round) -> list[RoundEntry]:
        """Those that were chosen before a stop stay chosen, whatever their full stage showed."""
        entries = {entry.runs[0]: entry for entry in this.entries if entry.runs and not entry.problem}
        runs = [self._run(id) for id in entries]
        chosen = [run for run in runs if run.goal == "full"]
        ranked = [*chosen, *most_promising([run for run in runs if run.goal != "full"])]
        return [entries[run.id] for run in ranked[: self._terms.top]]

    def _take(self, id: str, stage: str) -> Run:
        run = self._run(id)
        if run.passed in (stage, "full") and (run.status == "completed" or stage == "pilot"):
            return run
        if run.status == "failed" and not at_study_limit(run):
            return run
        run = join(self._workspace, id, stage)
        if run.status == "cancelled":
            raise Cancelled
        if at_study_limit(run):
            raise LimitReached(run.reason)
        return run

    def _run(self, id: str) -> Run:
        return as_it_stands(self._store, self._store.runs.get(id))

    def _spent(self) -> float:
        return self._store.calls.usage(pending=True).priced_usd - self._campaign.elsewhere_usd

    def _save(self) -> None:
        with self._saving:
            campaign_files.save(self._store.folder, self._campaign)
