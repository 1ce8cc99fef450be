"""One run at work: each thing that it does goes to its folder and its record at once."""

import hashlib
import json
import time
from contextlib import suppress
from functools import cached_property, partial

import nbformat

from ascientist.errors import AscientistError
from ascientist.evidence.finding import conclude
from ascientist.evidence.saturation import saturated
from ascientist.experiments.codeblocks.library import freeze, needs
from ascientist.experiments.notebooks.execution import Execution
from ascientist.experiments.notebooks.handover import Assignment
from ascientist.experiments.notebooks.layout import notebook_bytes
from ascientist.experiments.notebooks.rendering import code_digest
from ascientist.experiments.notebooks.standing import restate
from ascientist.experiments.planning import stage_size
from ascientist.lab.factors import in_words
from ascientist.lab.protocol import calls_file, logs_file
from ascientist.lab.seeds import seeds
from ascientist.models.gateway import write_exchanges
from ascientist.records.plans.carried import carried_in
from ascientist.records.plans.plan import STAGE_WORDS, Plan, StageName
from ascientist.records.plans.resources import Dataset, Resources
from ascientist.records.runs.draw import DataUse, Draw
from ascientist.records.runs.run import Attempt, Run, codeblock_files
from ascientist.records.runs.stage_result import CURRENT_RULES, Failure, StageResult
from ascientist.records.runs.versions import Cell, CodeVersion
from ascientist.sandbox.environments.allowed import is_allowed
from ascientist.sandbox.environments.packages import package_name
from ascientist.store import files, ledger
from ascientist.store.folder import PLAN_FILE
from ascientist.store.ledger import Ledger
from ascientist.store.results import BrokenResults, read_results
from ascientist.store.training import Training
from ascientist.workflow.context.datasets import datasets, shown
from ascientist.workflow.context.people import acting_agent
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.findings.notebook_analysis import add_analysis
from ascientist.workflow.plans.carrying import carried_files
from ascientist.workflow.runs import looks
from ascientist.workflow.runs.executor import Executor
from ascientist.workflow.runs.packages import Unapproved, waiting
from ascientist.workflow.runs.restarts import execute_to_the_end
from ascientist.workflow.runs.source import FaultyFiles, write_copies
from ascientist.workflow.runs.tuning import TuningFailed, tune


class RunFailed(AscientistError):
    """The run ends with no result, for the reason given."""

    def __init__(self, message: str, failure: Failure) -> None:
        super().__init__(message)
        self.failure = failure


class Journal:
    def __init__(self, workspace: Workspace, run: Run) -> None:
        self.workspace = workspace
        self.run = run
        self.folder = workspace.store.run_folder(run.id)
        self.was_infeasible = workspace.store.runs.get(run.id).infeasible
        self._saved = self._opened = time.monotonic()
        self._outage_seconds = 0

    @cached_property
    def codeblocks(self) -> dict[str, str]:
        """Those of the run's code. For code that is yet to follow the plan, also the ones that the plan names."""
        run = self.run
        if run.versions and not run.awaits_patch:
            return run.codeblocks
        return freeze(self.workspace.folder, run.plan.codeblocks) | run.codeblocks

    @cached_property
    def repository(self) -> dict[str, str]:
        """The files that a builder's code has beside it. They are frozen with its first version."""
        run = self.run
        if run.versions or not run.plan.has_a_repository:
            return carried_in(run.files)
        return carried_files(self.workspace.store.experiment_folder(run.experiment))

    @cached_property
    def _executor(self) -> Executor:
        """Raises AscientistError, before anything is spent, for a missing model or a package that needs approval."""
        run, workspace, settings = self.run, self.workspace, self.workspace.settings
        if run.plan.uses_model:
            workspace.connect_trials()
        planned = run.plan.packages if workspace.store.idea_of(run) else []  # a researcher's own plan needs no approval
        if run.agent or acting_agent():
            planned = [*run.plan.packages, *run.added_packages]
        approved = [*settings.sandbox.packages, *needs(self.codeblocks).packages]
        if unknown := [name for name in planned if not is_allowed(name, approved)]:
            run.proposed_packages = [package_name(name) for name in unknown]
            raise Unapproved(waiting(unknown))
        return Executor(workspace, self.codeblocks, [*run.plan.packages, *run.added_packages], workspace.live(run.id))

    def close(self) -> None:
        """Ends the sandbox that waits for a repair, if there is one."""
        if "_executor" in vars(self):
            self._executor.standby.close()

    def resources(self) -> Resources:
        """What this run's code has to work with."""
        return self.workspace.resources(self._executor.sandbox.machine())

    def save(self) -> None:
        now = time.monotonic()
        self.run.seconds += now - self._saved
        self._saved, earlier = now, self._outage_seconds
        self._outage_seconds = self.workspace.outages.seconds_since(self._opened)
        self.run.idle_seconds += self._outage_seconds - earlier
        self.run.usage = self.workspace.store.calls.usage(self.run.id)
        self._store(self.run)

    def _store(self, run: Run) -> None:
        store = self.workspace.store
        with store.database.transaction():
            stored = store.runs.get(run.id)  # people add to these while the run is at work
            run.hints, run.reviews = stored.hints, stored.reviews
            run.comments, run.explorations = stored.comments, stored.explorations
            run.approvals = stored.approvals
            store.runs.save(run)

    def doing(self, activity: str) -> None:
        self.run.activity, self.run.trials_done = activity, None
        self.save()
        self.workspace.progress.step(f"{self.run.id}: {activity}")

    def add_version(self, cells: list[Cell], reason: str, parent: int | None = None) -> None:
        run = self.run
        beside = self.repository | codeblock_files(self.codeblocks)
        changed_files = None if beside == run.files else beside
        run.versions.append(CodeVersion(cells=cells, files=changed_files, reason=reason, parent=parent))
        run.built_for_plan = len(run.plans)
        if run.results and len(run.plans) > run.results[-1].plan:
            run.code_unseen = True
        self.save()
        write_copies(self.workspace.store, run)
        ledger.clear(self.folder)

    def check_sizes(self) -> None:
        """Raises RunFailed if a stage's rows could not be brought back, at the size that they have had so far."""
        run = self.run
        trial_bytes = next((attempt.trial_bytes for attempt in reversed(run.attempts) if attempt.trial_bytes), 0.0)
        for _, problem in stage_size.oversized(run.plan, trial_bytes):
            raise RunFailed(
                f"The run was stopped, since {problem} Edit the study's experiments/{run.experiment}/{PLAN_FILE}; "
                f"`ascientist run {run.id}` then goes on with the same code.",
                Failure(kind="limit"),
            )

    def execute(self, stage: StageName) -> Execution:
        run, workspace = self.run, self.workspace
        executor, data = self._executor, datasets(workspace.folder)
        trials = self._begin(stage, data)
        run.stage, draw = stage, run.draw(stage)
        progress = Ledger(self.folder, stage, self._digest(data))
        if ended := self._ended(stage, progress):
            return ended
        label = STAGE_WORDS[stage]
        if run.built and stage != "full":
            label += f" on version {run.iterations} of the code"
        self.doing(f"running the {label}")

        def on_trials(done: int, total: int) -> None:
            self._tick(f"running the {label}, trial", max(done, len(progress.seeds)), total)  # of all shares

        training, sets = Training(self.folder, run, stage), shown(workspace.folder, data)
        execute = partial(executor.execute, run, stage, run.limits.seconds(stage), sets, on_trials, training)
        whole = Assignment(progress, seeds(draw.seed, stage, trials, draw.spread))
        began, idle = time.monotonic(), run.idle_seconds
        execution = execute_to_the_end(workspace, run, whole, execute)
        if execution.doubt:  # a builder would mend this by guessing
            raise FaultyFiles(f"{execution.doubt} `ascientist run {run.id}` then goes on with the same code.")
        run.idle_seconds = max(run.idle_seconds, idle + time.monotonic() - began - execution.seconds)
        if execution.results:
            training.finish()
        self._note_provenance(execution, data)
        for remark in run.call_remarks():
            workspace.progress.step(f"{run.id}: {remark}")
        if execution.results and execution.exchanges:
            files.write(self.folder / calls_file(stage), write_exchanges(execution.exchanges))
        progress.keep_attempt(len(run.attempts) + 1, execution.files)
        return self.record(execution, trial_seconds=progress.trial_seconds)

    def tune(self) -> Execution | None:
        """Chooses the values of the plan's `tune`, unless the run has them. Returns the failed attempt, if it fails."""
        run, workspace = self.run, self.workspace
        if not run.plan.tune or run.tuning:
            return None
        executor, data = self._executor, datasets(workspace.folder)
        self._begin("pilot", data)
        run.stage = "pilot"
        self.doing("tuning")
        progress_file = self.folder / ledger.FOLDER / f"tuning-{self._digest(data)}.json"
        try:
            tuning = tune(
                executor, run, shown(workspace.folder, data), partial(self._tick, "tuning, try"), progress_file
            )
        except TuningFailed as failed:
            self._note_provenance(failed.execution, data)
            return self.record(failed.execution)
        opened = [item for item in data if item.name in tuning.opened and item.name not in run.plan.design.datasets]
        looks.note_uses(run, [DataUse(data=item.name, digest=item.digest) for item in opened])
        run.tunings.append(tuning)
        self.save()
        for name, values in tuning.chosen.items():
            workspace.progress.step(f"{run.id}: {name} will run with {in_words(values)}")
        return None

    def _tick(self, counted: str, done: int, total: int) -> None:
        run = self.run
        run.activity = f"{counted} {done} of {total}"
        run.trials_done = done, total
        self.workspace.progress.tick(f"{run.id}: {run.activity}", done, total)
        if time.monotonic() - self._saved > 1:
            self.save()

    def _begin(self, stage: StageName, data: list[Dataset]) -> int:
        """Notes what the stage is about to see, and returns its number of trials.

        A full stage's seeds and look are settled once, and in one transaction, so that of two runs at the same time
        one counts the other.
        """
        run, store = self.run, self.workspace.store
        trials, split = self._size_and_split(stage, run.draw(stage), data)
        uses = looks.design_uses(run.plan, data, split, full=stage == "full")
        is_first = stage == "full" and run.plan.version == 2 and run.full_seed is None
        if stage == "full" and not is_first and any(use not in run.data_uses for use in uses):
            raise FaultyFiles(
                f"The data of {run.id} have changed since its full stage began. Restore them, or start a new run "
                f"with `ascientist run {run.experiment}`."
            )
        with store.database.transaction():
            if is_first:
                looks.settle_look(store, run, uses)
                if run.seen_items:
                    trials, _ = self._size_and_split(stage, Draw(run.seed, seen_items=run.seen_items), data)
                run.full_seed = looks.full_seed(run, self.workspace.settings.seed)
                run.stage = stage
            looks.note_uses(run, uses)
            self._store(run)
        return trials

    def _size_and_split(self, stage: StageName, draw: Draw, data: list[Dataset]) -> tuple[int, str]:
        run = self.run
        if not run.plan.design.owned:
            return run.plan.stage(stage).count, ""
        from ascientist.experiments.notebooks.owned_data import owned_data  # which needs pandas
        from ascientist.lab.designs.holder import Misfit

        try:
            holder = owned_data(run.plan, stage, draw, shown(self.workspace.folder, data)).holder
        except Misfit as misfit:
            raise FaultyFiles(f"The design of {run.id} does not fit its data: {misfit}") from misfit
        return holder.trials, holder.split

    def _digest(self, data: list[Dataset]) -> str:
        """Of all that a trial's values depend on and that can change while a run is stopped."""
        run, models = self.run, self.workspace.settings.models
        asked = [models.for_trials(), models.for_embedding(), models.trial_output_tokens] if run.plan.uses_model else []
        parts = [run.iterations, run.seed, [item.digest for item in data], asked, self._executor.sandbox.versions()]
        parts.append(CURRENT_RULES)
        if len(run.plans) > 1:
            parts.append(len(run.plans))
        parts += [[item.name, declared] for item in data if (declared := item.options.declared())]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]

    def _ended(self, stage: StageName, progress: Ledger) -> Execution | None:
        """The latest code's execution of this stage, if that came to its end before the run was cut short."""
        run = self.run
        for number, attempt in reversed(list(enumerate(run.attempts, 1))):
            if self._is_current(attempt) and attempt.stage == stage:
                latest = number == len(run.attempts) or (stage == "mini_pilot" and not attempt.problem)
                if not latest or (tables := progress.attempt(number)) is None:
                    break
                with suppress(OSError, ValueError, BrokenResults):
                    notebook = nbformat.read(self.workspace.folder / attempt.notebook, as_version=4)
                    closing = attempt.closing
                    draw = run.draw(stage)
                    results = read_results(closing, tables, run.plan, stage, draw, run.opened) if closing else None
                    return Execution(
                        stage,
                        notebook,
                        attempt.seconds,
                        results,
                        tables,
                        attempt.problem,
                        attempt.detail,
                        attempt.failure,
                    )
                break
        return None

    def _is_current(self, attempt: Attempt) -> bool:
        return attempt.iteration == self.run.iterations and attempt.plan == len(self.run.plans)

    def record(self, execution: Execution, executed: bool = True, trial_seconds: float = 0.0) -> Execution:
        run = self.run
        run.stage = stage = execution.stage
        if not executed and any(map(self._is_current, run.attempts)):
            return execution  # it was refused before the run was cut short
        run.notebook = self._write_notebook(f"attempts/{len(run.attempts) + 1:02}-{stage}.ipynb", execution)
        run.attempts.append(
            Attempt(
                iteration=run.iterations,
                plan=len(run.plans),
                stage=stage,
                seconds=execution.seconds,
                notebook=run.notebook,
                problem=execution.problem,
                failure=execution.failure,
                detail=execution.detail,
                code_digest=code_digest(execution.notebook),
                closing=execution.results.closing if execution.results else None,
                executed=executed,
                trial_seconds=trial_seconds,
                trial_bytes=_bytes_of_a_trial(run.plan, execution),
            )
        )
        self.save()
        return execution

    def publish(self, execution: Execution) -> None:
        """Judges the last attempt, and makes it the run's result. The study keeps its evidence."""
        assert execution.results
        run, store, stage = self.run, self.workspace.store, execution.stage
        finding = conclude(run.plan, execution.results)
        result = StageResult(
            stage=stage,
            plan=len(run.plans),
            attempt=len(run.attempts),
            rules=CURRENT_RULES,
            verdict=finding.verdict,
            claims=finding.claims,
            flags=finding.flags,
            checks=finding.checks,
            trivial=finding.trivial,
            simulated=finding.simulated,
            saturated=saturated(run.plan, finding.claims, execution.results),
        )
        add_analysis(execution.notebook, run.plan, run.versions[-1].cells, execution.results, finding.claims)
        restate(execution.notebook, _with_result(run, result))
        for name, content in execution.files.items():
            files.write(self.folder / name, content)
        draft = self.workspace.folder / run.attempts[-1].notebook
        self._set_earlier_result_aside(stage)
        run.notebook = run.attempts[-1].notebook = self._write_notebook(f"{stage}.ipynb", execution)
        evidence = {**execution.files, f"{stage}.ipynb": notebook_bytes(execution.notebook)}
        if execution.logs:
            evidence[logs_file(stage)] = execution.logs
        if run.models:
            evidence[calls_file(stage)] = (self.folder / calls_file(stage)).read_bytes()
        with store.database.transaction():
            kept = {name: store.evidence.keep(content) for name, content in evidence.items()}
            published = _with_result(run, result.model_copy(update={"evidence": kept}))
            self._store(published)
        # Only now, since a run that is interrupted is saved as it stands, and no result may lack its evidence.
        run.results, run.reopened = published.results, False
        draft.unlink()
        ledger.clear(self.folder)

    def _set_earlier_result_aside(self, stage: StageName) -> None:
        """An earlier pilot's notebook goes among the attempts, so that the history still leads to it."""
        run, store = self.run, self.workspace.store
        for result in run.results[-1:]:
            if result.stage == stage and (digest := result.evidence.get(f"{stage}.ipynb")):
                path = files.write(
                    self.folder / f"attempts/{result.attempt:02}-{stage}.ipynb", store.evidence.read(digest)
                )
                run.attempts[result.attempt - 1].notebook = store.relative(path)

    def _note_provenance(self, execution: Execution, data: list[Dataset]) -> None:
        run, executor = self.run, self._executor
        run.added_packages = list(dict.fromkeys([*run.added_packages, *executor.added]))
        run.proposed_packages = [executor.proposed] if executor.proposed else []
        run.packages = list(dict.fromkeys(map(package_name, executor.sandbox.settings.packages)))
        run.environment = executor.sandbox.versions()
        run.data = [item for item in data if item.name in execution.data]
        looks.note_uses(run, [DataUse(data=item.name, digest=item.digest) for item in run.opened])
        run.models = sorted({exchange.model for exchange in execution.exchanges})
        run.model_usage = execution.usage

    def _write_notebook(self, name: str, execution: Execution) -> str:
        # Never signed as trusted: its outputs could then run scripts in the researcher's JupyterLab.
        path = files.write(self.folder / name, notebook_bytes(execution.notebook))
        return self.workspace.store.relative(path)


def _with_result(run: Run, result: StageResult) -> Run:
    return run.model_copy(update={"results": [*run.results, result], "reopened": False})


def _bytes_of_a_trial(plan: Plan, execution: Execution) -> float:
    """Without the tables' first lines, which do not grow with the trials. An owned design's rows stay on the host."""
    if plan.design.owned:
        return 0.0
    rows = sum(len(content) - content.find(b"\n") - 1 for content in execution.files.values())
    return rows / plan.stage(execution.stage).count
