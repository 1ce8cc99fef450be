"""Running experiments, and steering the runs."""

from ascientist.records.display import Listing
from ascientist.records.runs.run import Batch, Run
from ascientist.records.work.call import Call, Usage
from ascientist.study.base import Base, Scheduler, persons_step
from ascientist.workflow.context import run_status
from ascientist.workflow.runs import hints


class Runs(Base):
    def run(
        self, id: str, *, stage: str = "pilot", repeats: int = 1, scheduler: Scheduler = None, take_advice: bool = False
    ) -> Batch:
        """Runs an experiment, or takes a run further. `stage="full"` approves the full stage.

        A run that fails comes back with that status and its reason; it raises nothing. With `scheduler`, the address
        of a Dask scheduler or a `dask.distributed.Client`, the notebooks run on that cluster.

        A run follows an edit of its experiment's plan until its full stage, and keeps its code. `take_advice` first
        makes the edit that its pilot asks for: more trials or, at a ceiling or a floor, the planner's revision.
        """
        from ascientist.workflow.runs.command import run_experiment

        with self._workspace().on(scheduler) as workspace:
            return run_experiment(workspace, id, stage, repeats, take_advice)

    def status(self) -> Listing[Run]:
        """Every run as it stands now, also those that another process is running."""
        return Listing(run_status.all_runs(self._workspace().store), Run)

    def hint(self, run: str, text: str, *, author: str | None = None) -> Run:
        """Leaves a hint for the builder's next step. After a pilot, `resume` sends the builder back to its code."""
        return hints.hint(self._workspace().store, run, text, author)

    @persons_step
    def rate_finding(
        self, run: str, *, soundness: str | None = None, novelty: str | None = None, author: str | None = None
    ) -> Run:
        """Rates a finding on CodeScientist's rubric.

        Soundness is "clearly sound", "likely sound", "minor concerns" or "unsound".
        Novelty is "highly novel", "significant incremental", "minor incremental" or "not novel".
        """
        from ascientist.workflow.findings import ratings

        return ratings.rate_finding(self._workspace().store, run, soundness, novelty, author)

    @persons_step
    def veto(self, run: str, reason: str | None, *, author: str | None = None) -> Run:
        """Keeps a finding from being confirmed, whatever its verdict. None withdraws this author's veto."""
        from ascientist.workflow.findings import ratings

        return self._followed_in_summaries(ratings.veto(self._workspace().store, run, reason, author))

    def usage(self) -> Usage:
        """The tokens and cost of all the study's model calls."""
        return self._workspace().store.calls.usage()

    def calls(self) -> Listing[Call]:
        """Every model call, with its prompt, reply, tokens and cost."""
        return Listing(self._workspace().store.calls.all(), Call)
