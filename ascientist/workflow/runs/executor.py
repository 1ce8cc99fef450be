"""Where one experiment's code executes: a sandbox with its packages, its data and a gateway."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

from ascientist.experiments.codeblocks.library import needs
from ascientist.experiments.notebooks.execution import Execution, execute_stage, execute_tuning
from ascientist.experiments.notebooks.handover import Assignment
from ascientist.experiments.tuning.search import Search
from ascientist.models.gateway import Gateway, ReplySource
from ascientist.records.plans.plan import Plan, StageName
from ascientist.records.runs.run import Run
from ascientist.sandbox.base import MountedData
from ascientist.sandbox.conversation import Standby
from ascientist.sandbox.environments import allowed
from ascientist.sandbox.environments.packages import Unfetched, offered
from ascientist.store.training import Training
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.runs.packages import waiting
from ascientist.workflow.runs.sealed_rows import for_a_sandbox

MOST_INSTALLS = 5


class Executor:
    def __init__(
        self,
        workspace: Workspace,
        codeblocks: Mapping[str, str],
        packages: Sequence[str],
        source: ReplySource,
        prefer: Mapping[str, str] | None = None,
    ) -> None:
        self._workspace = workspace
        self._source = source
        self._prefer = prefer
        needed = needs(codeblocks)
        self.sandbox = workspace.sandbox_with([*packages, *needed.packages], prefer, needed.programs)
        self.added: list[str] = []
        self.proposed: str | None = None  # by the latest execution
        self.standby = Standby()
        self.stays_warm = False  # whether every execution may follow another in one sandbox, as a repair does

    def execute(
        self,
        run: Run,
        stage: StageName,
        seconds: float,
        data: Sequence[MountedData],
        on_trials: Callable[[int, int], None],
        training: Training | None = None,
        assignment: Assignment | None = None,
    ) -> Execution:
        """Executes the run's latest code, and again after installing an allowed package that it lacked."""
        standby = self._standby(repairing=run.built and stage == "mini_pilot")
        data = for_a_sandbox(self._workspace, run.plan, run.files, data)

        def once(gateway: Gateway) -> Execution:
            return execute_stage(
                self.sandbox,
                run.plan,
                run.versions[-1].cells,
                run.files,
                stage,
                run.draw(stage),
                seconds,
                on_trials,
                gateway,
                data,
                training,
                assignment,
                standby,
            )

        return self.with_installs(run.plan, once)

    def search(
        self,
        run: Run,
        search: Search,
        seconds: float,
        data: Sequence[MountedData],
        on_tries: Callable[[int, int], None],
    ) -> Execution:
        """Runs the search's tries with the run's latest code, installing packages as `execute` does."""
        standby = self._standby(repairing=False)
        cells, draw = run.versions[-1].cells, run.draw("pilot")
        data = for_a_sandbox(self._workspace, run.plan, run.files, data)

        def once(gateway: Gateway) -> Execution:
            return execute_tuning(
                self.sandbox, run.plan, cells, run.files, draw, seconds, on_tries, gateway, data, search, standby
            )

        return self.with_installs(run.plan, once)

    def _standby(self, repairing: bool) -> Standby | None:
        """A run's result gets a new sandbox, and a cluster's worker is not held while a model thinks."""
        if (repairing or self.stays_warm) and not self._workspace.cluster:
            return self.standby
        self.standby.close()
        return None

    def with_installs(self, plan: Plan, once: Callable[[Gateway], Execution]) -> Execution:
        timed = not all(metric.repeatable for metric in plan.metrics.values())
        installs = 0
        self.proposed = None
        while True:
            with closing(Gateway(self._source, timed=timed)) as gateway:
                execution = once(gateway)
            installs += 1
            if not execution.missing_module or installs > MOST_INSTALLS or not self._install_missing(execution):
                return execution

    def _install_missing(self, execution: Execution) -> bool:
        """Installs the missing package, and returns whether it could. If not, the execution's problem says why."""
        module = execution.missing_module
        wanted = self.sandbox.settings.packages
        package = allowed.package_for(module)
        if package is None or package in offered(wanted):
            return False
        if not allowed.is_allowed(package, ()):
            self.proposed = package
            execution.problem = (
                f"No module named '{module}'. {waiting([package])} Until then, use what the sandbox has."
            )
            return False
        try:
            self.sandbox = self._workspace.sandbox_with(
                [*wanted, package], self._prefer, self.sandbox.settings.programs
            )
        except Unfetched as error:
            execution.problem = f"No module named '{module}'. {error}"
            return False
        self.added.append(package)
        return True
