"""One run at work: each thing that it does goes to its folder and its record at once."""

import hashlib
import json
import time
from contextlib import suppress
from functools import cached_property, partial

import nbformat

from ascientist.errors import AscientistError
from ascientist.experiments.codeblocks.library import needs
from ascientist.experiments.notebooks.cells import format_cells
from ascientist.experiments.notebooks.execution import Execution
from ascientist.experiments.notebooks.handover import Assignment
from ascientist.experiments.notebooks.rendering import add_verdict, code_digest
from ascientist.lab.protocol import calls_file
from ascientist.lab.trial import seeds
from ascientist.models.gateway import Live, write_exchanges
from ascientist.records.finding import Finding
from ascientist.records.plan import STAGE_WORDS, StageName
from ascientist.records.resources import Dataset, Resources
from ascientist.records.run import Attempt, Cell, Run, Version
from ascientist.sandbox.environments.allowed import is_allowed
from ascientist.sandbox.environments.packages import package_name
from ascientist.store import files, ledger
from ascientist.store.folder import CODE_FILE
from ascientist.store.ledger import Ledger
from ascientist.store.results import BrokenResults, read_results
from ascientist.store.training import Training
from ascientist.workflow.context.datasets import datasets, shown
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.runs.executor import Executor
from ascientist.workflow.runs.packages import waiting
from ascientist.workflow.runs.restarts import carry


class Unapproved(AscientistError):
    """The plan names a package that waits for the researcher."""


class Journal:
    def __init__(self, workspace: Workspace, run: Run) -> None:
        self.workspace = workspace
        self.run = run
        self.folder = workspace.store.run_folder(run.id)
        self._saved = self._opened = time.monotonic()
        self._outage_seconds = 0

    @cached_property
    def _bench(self) -> Executor:
        """Raises AscientistError, before anything is spent, for a missing model or a package that needs approval."""
        run, workspace, settings = self.run, self.workspace, self.workspace.settings
        if run.plan.uses_model:
            workspace.connect_trials()
        planned = run.plan.packages if workspace.store.idea_of(run) else []  # a researcher's own plan needs no approval
        approved = [*settings.sandbox.packages, *needs(run.codeblocks).packages]
        if unknown := [name for name in planned if not is_allowed(name, approved)]:
            run.proposed_packages = [package_name(name) for name in unknown]
            raise Unapproved(waiting(unknown))
        live = Live(settings, workspace.store.calls, run.id, workspace.connect, workspace.outages)
        return Executor(workspace, run.codeblocks, [*run.plan.packages, *run.added_packages], live)

    def close(self) -> None:
        """Ends the sandbox that waits for a repair, if there is one."""
        if "_bench" in vars(self):
            self._bench.standby.close()

    def resources(self) -> Resources:
        """What this run's code has to work with."""
        return self.workspace.resources(self._bench.sandbox.machine())

    def save(self) -> None:
        now = time.monotonic()
        self.run.seconds += now - self._saved
        self._saved, earlier = now, self._outage_seconds
        self._outage_seconds = self.workspace.outages.seconds_since(self._opened)
        self.run.idle_seconds += self._outage_seconds - earlier
        self.run.usage = self.workspace.store.calls.usage(self.run.id)
        store = self.workspace.store
        with store.database.transaction():
            stored = store.runs.get(self.run.id)  # people add to these while the run is at work
            self.run.hints, self.run.reviews = stored.hints, stored.reviews
            self.run.weigh_vetoes()
            store.runs.save(self.run)

    def doing(self, activity: str) -> None:
        self.run.activity, self.run.trials_done = activity, None
        self.save()
        self.workspace.progress.step(f"{self.run.id}: {activity}")

    def add_version(self, cells: list[Cell], reason: str, parent: int | None = None) -> None:
        self.run.versions.append(Version(cells=cells, reason=reason, parent=parent))
        self.save()
        files.write(self.folder / CODE_FILE, format_cells(cells))
        ledger.clear(self.folder)

    def execute(self, stage: StageName) -> Execution:
        run, workspace = self.run, self.workspace
        bench, run.stage = self._bench, stage
        data = datasets(workspace.folder)
        progress = Ledger(self.folder, stage, self._digest(data))
        if ended := self._ended(stage, progress):
            return ended
        label = STAGE_WORDS[stage] + (f" of iteration {run.iterations}" if run.built and stage != "full" else "")
        self.doing(f"running the {label}")

        def on_trials(done: int, total: int) -> None:
            done = max(done, len(progress.seeds))  # of all shares
            run.activity = f"running the {label}, trial {done} of {total}"
            run.trials_done = done, total
            workspace.progress.tick(f"{run.id}: {run.activity}")
            if time.monotonic() - self._saved > 1:
                self.save()

        training, sets = Training(self.folder, run, stage), shown(workspace.folder, data)
        execute = partial(bench.execute, run, stage, run.limits.seconds(stage), sets, on_trials, training)
        whole = Assignment(progress, seeds(run.seed, stage, run.plan.stage(stage).trials))
        began, idle = time.monotonic(), run.idle_seconds
        execution = carry(workspace, run, whole, execute)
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

    def _digest(self, data: list[Dataset]) -> str:
        """Of all that a trial's values depend on and that can change while a run is stopped."""
        run, models = self.run, self.workspace.settings.models
        asked = [models.for_trials(), models.for_embedding(), models.trial_output_tokens] if run.plan.uses_model else []
        parts = [run.iterations, run.seed, [item.digest for item in data], asked, self._bench.sandbox.versions()]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]

    def _ended(self, stage: StageName, progress: Ledger) -> Execution | None:
        """The latest code's execution of this stage, if that came to its end before the run was cut short."""
        run = self.run
        for number, attempt in reversed(list(enumerate(run.attempts, 1))):
            if (attempt.iteration, attempt.stage) == (run.iterations, stage):
                latest = number == len(run.attempts) or (stage == "mini_pilot" and not attempt.problem)
                if not latest or (tables := progress.attempt(number)) is None:
                    break
                with suppress(OSError, ValueError, BrokenResults):
                    notebook = nbformat.read(self.workspace.folder / attempt.notebook, as_version=4)
                    closing = attempt.closing
                    results = read_results(closing, tables, run.plan, stage, run.seed) if closing else None
                    return Execution(stage, notebook, attempt.seconds, results, tables, attempt.problem, attempt.detail)
                break
        return None

    def record(self, execution: Execution, executed: bool = True, trial_seconds: float = 0.0) -> Execution:
        run = self.run
        run.stage = stage = execution.stage
        if not executed and any(attempt.iteration == run.iterations for attempt in run.attempts):
            return execution  # it was refused before the run was cut short
        run.notebook = self._write_notebook(f"attempts/{len(run.attempts) + 1:02}-{stage}.ipynb", execution)
        run.attempts.append(
            Attempt(
                iteration=run.iterations,
                stage=stage,
                seconds=execution.seconds,
                notebook=run.notebook,
                problem=execution.problem,
                detail=execution.detail,
                code_digest=code_digest(execution.notebook),
                closing=execution.results.closing if execution.results else None,
                executed=executed,
                trial_seconds=trial_seconds,
            )
        )
        self.save()
        return execution

    def publish(self, execution: Execution, finding: Finding) -> None:
        """Makes the last attempt the run's result."""
        run = self.run
        for name, content in execution.files.items():
            files.write(self.folder / name, content)
        add_verdict(execution.notebook, finding, execution.stage)
        draft = self.workspace.folder / run.attempts[-1].notebook
        run.notebook = run.attempts[-1].notebook = self._write_notebook(f"{execution.stage}.ipynb", execution)
        run.passed = execution.stage
        run.take(finding)
        self.save()
        draft.unlink()
        ledger.clear(self.folder)

    def _note_provenance(self, execution: Execution, data: list[Dataset]) -> None:
        run, bench = self.run, self._bench
        run.added_packages = list(dict.fromkeys([*run.added_packages, *bench.added]))
        run.proposed_packages = [bench.proposed] if bench.proposed else []
        run.packages = list(dict.fromkeys(map(package_name, bench.sandbox.settings.packages)))
        run.environment = bench.sandbox.versions()
        run.data = [item for item in data if item.name in execution.data]
        run.models = sorted({exchange.model for exchange in execution.exchanges})
        run.model_usage = execution.usage

    def _write_notebook(self, name: str, execution: Execution) -> str:
        # Never signed as trusted: its outputs could then run scripts in the researcher's JupyterLab.
        path = files.write(self.folder / name, nbformat.writes(execution.notebook) + "\n")
        return self.workspace.store.relative(path)
