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

        An experiment gets a new run, unless one of the same plan and code was stopped or waits for its full stage.
        `repeats` makes that many runs, each with its own seeds and, if a model writes it, its own code.

        A run that fails comes back with that status and its reason; it raises nothing. With `scheduler`, the address of
        a Dask scheduler or a `dask.distributed.Client`, the notebooks run on that cluster.

        A run follows an edit of its experiment's plan until its full stage, and keeps its code. `take_advice` first
        makes the edit that its pilot asks for: more trials or, at a ceiling or a floor, the planner's revision.
        """
        from ascientist.workflow.runs.command import run_experiment

        with self._workspace().on(scheduler) as workspace:
            return run_experiment(workspace, id, stage, repeats, take_advice)

    def status(self) -> Listing[Run]:
        """Lists every run as it stands now, also those that another process is running.

        A run's `model_usage` has each condition's calls, tokens and cost in its last stage, with the counts of replies
        that were `asked_again` or `unfinished`. Its `environment` has the version of every package. At the pilot, each
        claim has a `power`.

        The list's `to_frame()` has the columns `id`, `experiment`, `title`, `status`, `stage`, `verdict`, `confirmed`,
        `established`, `blocked`, the count `claims`, `answer`, `reason`, `design`, `author`, `started`, `seconds`,
        `cost_usd`, `input_tokens`, `output_tokens` and `iterations`. Of the first claim it has `claim`, `metric`,
        `estimate`, `ci_low`, `ci_high`, `p` and `observations`. Times are in UTC, and an estimate is signed so that
        positive favours the claim.
        """
        return Listing(run_status.all_runs(self._workspace().store), Run)

    def hint(self, run: str, text: str, *, author: str | None = None) -> Run:
        """Leaves a hint for the model that writes a run's code. After a pilot, `resume` sends it back to its code."""
        return hints.hint(self._workspace().store, run, text, author)

    @persons_step
    def rate_finding(
        self, run: str, *, soundness: str | None = None, novelty: str | None = None, author: str | None = None
    ) -> Run:
        """Rates a finding on CodeScientist's rubric. Its command is `ascientist rate`.

        `soundness` is "clearly sound", "likely sound", "minor concerns" or "unsound". `novelty` is "highly novel",
        "significant incremental", "minor incremental" or "not novel".
        """
        from ascientist.workflow.findings import ratings

        return ratings.rate_finding(self._workspace().store, run, soundness, novelty, author)

    @persons_step
    def veto(self, run: str, reason: str | None, *, author: str | None = None) -> Run:
        """Keeps a finding from being confirmed, whatever its verdict. `reason=None` withdraws this author's veto."""
        from ascientist.workflow.findings import ratings

        return self._followed_in_summaries(ratings.veto(self._workspace().store, run, reason, author))

    def usage(self) -> Usage:
        """Returns the tokens and cost of all the study's model calls."""
        return self._workspace().store.calls.usage()

    def calls(self) -> Listing[Call]:
        """Lists every model call, with its prompt, reply, tokens and cost.

        A call's `reply.adjustments` has the options that the model refused, and what was sent in their place.

        The list's `to_frame()` has the columns `time`, `run`, `task`, `subject`, `model`, `system`, `prompt` (the last
        message), `reply`, `ending`, `error`, the count `messages`, `input_tokens`, `output_tokens`, `reasoning_tokens`,
        `cost_usd` and `seconds`. A cost is missing where the model has no known price.
        """
        return Listing(self._workspace().store.calls.all(), Call)
