"""Running experiments, and steering the runs."""

from ascientist.records.call import Call, Usage
from ascientist.records.display import Listing
from ascientist.records.run import Batch, Run
from ascientist.study.base import Base, Scheduler
from ascientist.workflow.context import run_status
from ascientist.workflow.runs import steering


class Runs(Base):
    def run(self, id: str, *, stage: str = "pilot", repeats: int = 1, scheduler: Scheduler = None) -> Batch:
        """Runs an experiment, or takes a run further. `stage="full"` approves the full stage.

        A run that fails comes back with that status and its reason; it raises nothing. With `scheduler`, the address
        of a Dask scheduler or a `dask.distributed.Client`, the notebooks run on that cluster.
        """
        from ascientist.workflow.runs.lifecycle import run_experiment

        with self._workspace().on(scheduler) as workspace:
            return run_experiment(workspace, id, stage, repeats)

    def status(self) -> list[Run]:
        """Every run as it stands now, also those that another process is running."""
        return Listing(run_status.all_runs(self._workspace().store))

    def cancel(self, *ids: str, wait: bool = True) -> list[Run]:
        """Stops these runs, experiments or jobs, or else all work, in whichever process. Returns the runs stopped."""
        return Listing(steering.cancel(self._workspace().store, ids, wait))

    def resume(self, *ids: str, scheduler: Scheduler = None) -> Batch:
        """Takes runs on to the stage that was asked for, and returns when no work on them is left.

        With no id: all that a command left undone when it was cut short or, if there is nothing, every cancelled run.
        """
        with self._workspace().on(scheduler) as workspace:
            return steering.resume(workspace, ids)

    def hint(self, run: str, text: str, *, author: str | None = None) -> Run:
        """Leaves a hint for the builder's next step. After a pilot, `resume` sends the builder back to its code."""
        return steering.hint(self._workspace().store, run, text, author)

    def rate_finding(
        self, run: str, *, soundness: str | None = None, novelty: str | None = None, author: str | None = None
    ) -> Run:
        """Rates a finding on CodeScientist's rubric.

        Soundness is "clearly sound", "likely sound", "minor concerns" or "unsound".
        Novelty is "highly novel", "significant incremental", "minor incremental" or "not novel".
        """
        return steering.rate_finding(self._workspace().store, run, soundness, novelty, author)

    def veto(self, run: str, reason: str | None, *, author: str | None = None) -> Run:
        """Keeps a finding from being confirmed, whatever its verdict. None withdraws this author's veto."""
        return steering.veto(self._workspace().store, run, reason, author)

    def usage(self) -> Usage:
        """The tokens and cost of all the study's model calls."""
        return self._workspace().store.calls.usage()

    def calls(self) -> list[Call]:
        """Every model call, with its prompt, reply, tokens and cost."""
        return self._workspace().store.calls.all()
