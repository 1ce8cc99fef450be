"""Rounds of discovery inside one budget: ideate, pilot widely, confirm and challenge the best, and breed from them."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from os import PathLike
from typing import get_args

from ascientist.errors import BadReply, InputError, LimitReached
from ascientist.evidence.pilot_ranking import most_promising
from ascientist.models.budget import check_dollars
from ascientist.records.ideas.idea import Idea
from ascientist.records.runs.foresight import has_sealed_result, open_finding
from ascientist.records.runs.run import Batch, Run
from ascientist.records.settings import Role
from ascientist.records.work.call import less, total
from ascientist.records.work.campaign import CampaignState, CampaignStatus, Round, RoundEntry, Terms
from ascientist.store.folder import SETTINGS_FILE, Busy, Store
from ascientist.text import count
from ascientist.workflow.context.active_operation import ActiveOperation
from ascientist.workflow.context.run_status import as_it_stands, runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.digest import CAMPAIGNS, write_digest
from ascientist.workflow.discovery.driver import with_inputs
from ascientist.workflow.discovery.single_pass import in_turn, waiting_ideas
from ascientist.workflow.findings.meta_analysis import write_meta
from ascientist.workflow.ideas.generation import MAX_IDEAS, check_price, generate_ideas
from ascientist.workflow.ideas.refinement import follow_up
from ascientist.workflow.ideas.sources import has_source, no_source
from ascientist.workflow.operations.cancellation import Cancelled
from ascientist.workflow.operations.parallel import in_parallel
from ascientist.workflow.runs import unattended
from ascientist.workflow.runs.challenge import challenge_unattended
from ascientist.workflow.runs.lifecycle import MAX_REPEATS, check_stage
from ascientist.workflow.runs.unattended import Setback

ROUNDS, IDEAS, REPEATS = 3, 12, 3
MAX_ROUNDS = 100
# Of a round's money, the shares after which no more ideas are asked for, and no more pilots are begun.
# They are chosen by judgement, and fitted to no data.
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
    """Resumes the unfinished campaign of these terms, or else starts one."""
    check_dollars(budget_usd)
    workspace.connect_all_roles()
    if budget_usd:
        agents = [workspace.provider(role).label for role in get_args(Role)]
        for model in [*agents, *workspace.settings.models.experiment]:
            check_price(workspace, model)
    options = {**terms.model_dump(), "budget_usd": budget_usd}
    with with_inputs(workspace, papers, options, terms.model_dump()) as operation, _alone(workspace.store):
        store = workspace.store
        if not (store.ideas.all() or has_source(workspace)):
            raise no_source(workspace)
        if operation.record.subject:
            workspace.progress.notice(f"Resuming {operation.record.subject}.")
        else:
            operation.record.subject = _new_id(store)
        operation.set_budget(budget_usd or operation.record.budget_usd)
        return operation.end_with(_Campaign(workspace, operation, terms).run())


@contextmanager
def _alone(store: Store) -> Iterator[None]:
    """A study has one campaign at a time, since each takes the study's newest ideas for its own."""
    with ExitStack() as stack:
        try:
            stack.enter_context(store.working_on("campaign"))
        except Busy as error:
            raise InputError(
                "A campaign is under way in this study. Wait for it, or `ascientist cancel` it."
            ) from error
        yield


def _new_id(store: Store) -> str:
    number = 1
    while store.operations.about(f"campaign-{number}") or (store.folder / CAMPAIGNS / f"campaign-{number}").exists():
        number += 1
    return f"campaign-{number}"


def _is_built_again(run: Run) -> bool:
    """Another build on the same sealed data would be no new evidence, and would cost every later idea a look."""
    return run.confirmed and not has_sealed_result(run)


def _may_be_followed_up(run: Run) -> bool:
    """A fall to a rival is knowledge, as a refutation is. One on sealed rows must not choose what is tried on them."""
    blocks = {flag.check for flag in open_finding(run)[0].flags if flag.severity == "block"}
    return run.status == "completed" and (not blocks or (blocks == {"rival"} and not has_sealed_result(run)))


def _turn_to_be_followed_up(run: Run) -> tuple[bool, bool, bool, bool]:
    found, _ = open_finding(run)
    return not found.established, not found.confirmed, run.stage != "full", found.verdict == "inconclusive"


class _Campaign:
    def __init__(self, workspace: Workspace, operation: ActiveOperation, terms: Terms) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._operation = operation
        self._terms = terms
        self._state = operation.state(CampaignState)
        asked = operation.record.budget_usd
        elsewhere = self._store.calls.usage(pending=True).priced_usd - self._spent()
        room = max(0.0, workspace.settings.limits.study_usd - elsewhere)
        self._budget = min(room, asked or math.inf)
        if asked and room < asked:
            workspace.progress.notice(
                f"The study's own limit leaves only ${room:.2f} of the budget of ${asked:g}. "
                f"Raise study_usd in {SETTINGS_FILE} to use it all."
            )

    def run(self) -> Batch:
        operation, id = self._operation, self._operation.record.subject
        status: CampaignStatus = "completed"
        problems = []
        try:
            self._save()
            for number in range(self._terms.rounds):
                self._round(number)
        except LimitReached as error:
            status = "out of budget"
            operation.end_early("completed", str(error))
            if error.source != operation.id:
                problems.append(str(error))
            elif not operation.record.runs:
                problems.append(f"A budget of ${self._budget:g} pays for no run. Give a larger --budget.")
            else:
                self._workspace.progress.notice(
                    "The budget is spent. To resume, give the same command a larger --budget."
                )
        except Cancelled:
            status = "cancelled"
            operation.end_early("cancelled", "It was cancelled.")
            problems.append(f"{id} was cancelled. `ascientist resume {id}`, or the same command, resumes it.")
        except BaseException:
            status = "interrupted"
            self._workspace.progress.notice(f"Run `ascientist resume` to finish {id}.")
            raise
        finally:
            self._save()
            batch = write_digest(operation, self._terms, self._state, status)
        if not problems and not any(run.passed for run in batch.runs):
            problems.append(f"No run of {id} came to a result. Its digest says why.")
        batch.problems = problems
        return batch

    def _round(self, number: int) -> None:
        rounds, terms = self._state.rounds, self._terms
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
            self._challenge(best)
            confirmed = [entry for entry in best if _is_built_again(self._run(entry.runs[0]))]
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

        entry_of: dict[str, RoundEntry] = {}
        stop: BaseException | None = None

        def next_runs() -> Iterator[str]:
            for place, entry in enumerate(entries):
                if stop:
                    return
                always_runs = place == build == 0  # so that every round gets somewhere
                if not (always_runs or self._has_begun(entry, build, stage) or self._spent() <= until_usd):
                    continue
                if self._prepared(entry, build):
                    entry_of[entry.runs[build]] = entry
                    yield entry.runs[build]

        for run, setback in unattended.advance_each(self._workspace, next_runs(), stage):
            if setback:
                if not build:
                    self._pass_over(entry_of[run.id], setback)
            elif run.status == "cancelled":
                stop = Cancelled()
            elif run.out_of_budget and run.failure:
                stop = stop or LimitReached(run.reason or "", run.failure.source)
        if stop:
            raise stop

    def _challenge(self, entries: Sequence[RoundEntry]) -> None:
        """Challenges each idea's first build, which decides its fate, before any money goes to further builds."""

        def work(entry: RoundEntry) -> str:
            return challenge_unattended(self._workspace, self._run(entry.runs[0]))

        waiting = [entry for entry in entries if not (entry.problem or entry.challenge_problem)]
        for entry, problem in in_parallel(self._workspace, waiting, work):
            entry.challenge_problem = problem
            self._save()

    def _has_begun(self, entry: RoundEntry, build: int, stage: str) -> bool:
        if build >= len(entry.runs):
            return build == 0 and entry.experiment is not None
        return build > 0 or self._run(entry.runs[build]).goal == stage

    def _ideas(self, this: Round, earlier: Sequence[Round], usd: float) -> list[Idea]:
        """Those that the researcher selected, follow-ups of the last round, those it had no money for, and new ones."""
        store, wanted = self._store, self._terms.ideas
        tried = {entry.idea for each in earlier for entry in each.entries if entry.experiment or entry.problem}
        selected = [idea for idea in waiting_ideas(store) if idea.id not in tried]
        left = [store.ideas.get(entry.idea) for each in earlier for entry in each.entries if entry.idea not in tried]

        def new() -> list[Idea]:
            return store.ideas.all()[this.ideas_before :]

        findings = [self._run(entry.runs[0]) for each in earlier[-1:] for entry in each.entries if entry.runs]
        findings = sorted(filter(_may_be_followed_up, findings), key=_turn_to_be_followed_up)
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
            entry.runs = [run.id for run in runs_of(self._store, entry.experiment)]  # a crash may have left one unnoted
        if build >= len(entry.runs):
            run = unattended.new_run(self._workspace, entry.experiment)
            if isinstance(run, Setback):
                self._pass_over(entry, run)
                return False
            entry.runs.append(run.id)
        self._operation.add_run(entry.runs[build])
        self._save()
        return True

    def _plan(self, entry: RoundEntry) -> None:
        before = self._operation.usage(with_runs=False)
        try:
            experiment = unattended.experiment_for(self._workspace, entry.idea)
            if isinstance(experiment, Setback):
                self._pass_over(entry, experiment)
            else:
                entry.experiment = experiment
        finally:
            entry.planning = total([entry.planning, less(self._operation.usage(with_runs=False), before)])
            self._save()

    def _pass_over(self, entry: RoundEntry, setback: Setback) -> None:
        entry.problem = setback.message
        self._save()
        self._workspace.progress.step(f"Skipping {entry.idea}. {setback.message}")

    def _best(self, this: Round) -> list[RoundEntry]:
        """Those that were chosen before a stop stay chosen, whatever their full stage showed."""
        entries = {entry.runs[0]: entry for entry in this.entries if entry.runs and not entry.problem}
        runs = [self._run(id) for id in entries]
        chosen = [run for run in runs if run.goal == "full"]
        ranked = [*chosen, *most_promising([run for run in runs if run.goal != "full"])]
        return [entries[run.id] for run in ranked[: self._terms.top]]

    def _run(self, id: str) -> Run:
        return as_it_stands(self._store, self._store.runs.get(id))

    def _spent(self) -> float:
        return self._operation.usage(pending=True).priced_usd

    def _save(self) -> None:
        self._operation.note(self._state)
