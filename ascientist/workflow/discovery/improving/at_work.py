"""One search at work: its record, its versions of the code, and the sandboxes in which they run."""

import threading
import time
from functools import cached_property, partial

from ascientist.errors import AscientistError
from ascientist.evidence import racing
from ascientist.experiments.improving.calls import Caller, Calls, Failed, Schedule, Side
from ascientist.experiments.improving.guarding.guard import Guard
from ascientist.experiments.improving.plans import race_plan
from ascientist.experiments.improving.races import Race
from ascientist.experiments.improving.versions import Versions
from ascientist.experiments.notebooks.execution import Execution, held_and_shown
from ascientist.experiments.repository.showing import texts_of
from ascientist.models.gateway import Gateway, Playback
from ascientist.records.improving.search import Search
from ascientist.records.plans.carried import Carried, repository_in
from ascientist.records.runs.draw import Draw
from ascientist.sandbox.base import MountedData
from ascientist.store.searches import SearchFiles
from ascientist.workflow.context.active_operation import ActiveOperation
from ascientist.workflow.context.datasets import datasets, shown
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations.parallel import in_parallel
from ascientist.workflow.plans.carrying import carried_files
from ascientist.workflow.runs.executor import Executor
from ascientist.workflow.runs.sealed_rows import for_a_sandbox

_SLOWEST = 10  # a changed version may take so many times as long as the original
_LEAST_TIMEOUT = 30.0
_SLACK = 3  # a version that has won may take so many times the limit, so that a busy machine does not cost its gain
_MOST_SANDBOXES = 8
_LOSSES = 3  # of a sandbox in one race, before they are taken for the code's own doing


class SearchAtWork:
    def __init__(self, workspace: Workspace, operation: ActiveOperation, search: Search) -> None:
        self.workspace = workspace
        self.operation = operation
        self.search = search
        self.searches = SearchFiles(workspace.store)
        self.files = carried_files(self.searches.folder(search.id))
        self.versions = Versions(texts_of(repository_in(self.files)), search.changes)
        self.guard = Guard(search.goal, self.versions.original, set(search.data))
        self._saved = time.monotonic()
        self._saving = threading.Lock()

    def close(self) -> None:
        if "executor" in vars(self):
            self.executor.standby.close()

    def save(self) -> None:
        """Also takes in the comments that have come."""
        with self._saving:
            now = time.monotonic()
            self.search.seconds += now - self._saved
            self._saved = now
            self.search.usage = self.operation.usage()
            self.searches.save(self.search)

    def say(self, activity: str) -> None:
        self.search.activity = activity
        self.save()
        self.workspace.progress.step(f"{self.search.id}: {activity}")

    @property
    def seconds(self) -> float:
        return self.search.seconds + time.monotonic() - self._saved

    @property
    def timeout(self) -> float:
        """The seconds that one run of a new change may take."""
        goal, original = self.search.goal, self.search.original
        if goal.timeout or original is None:
            return goal.timeout or self.workspace.settings.limits.pilot_seconds
        return float(round(max(_LEAST_TIMEOUT, _SLOWEST * original.slowest)))

    @property
    def timeout_of_a_winner(self) -> float:
        return _SLACK * self.timeout

    @cached_property
    def packages(self) -> list[str]:
        repository = Carried.of(self.files).repository
        return repository.packages if repository else []

    @cached_property
    def executor(self) -> Executor:
        return Executor(self.workspace, {}, [*self.packages, *self.search.packages], Playback([]))

    @cached_property
    def data(self) -> list[MountedData]:
        data = shown(self.workspace.folder, datasets(self.workspace.folder))
        return list(for_a_sandbox(self.workspace, race_plan(self.search.goal, self.timeout), self.files, data))

    @cached_property
    def most_pairs(self) -> int:
        """A forecast may have fewer origins than a race has pairs."""
        holder, _ = held_and_shown(race_plan(self.search.goal, self.timeout), "pilot", self._draw(), self.data)
        return holder.trials if holder else racing.MOST_PAIRS

    def side(self, numbers: list[int], timeout: float) -> Side:
        """That version, with the scores that it has on the current seeds."""
        return Side(self.versions.edits(numbers), timeout, self.search.scores.setdefault(_key(numbers), {}))

    def race(self, new: list[int], best: list[int], rule: racing.Rule) -> Race:
        assert self.search.original
        timeout = self.timeout_of_a_winner if new == self.search.best else self.timeout
        sides = self.side(new, timeout), self.side(best, self.timeout_of_a_winner)
        return Race(*sides, self.search.original, self.search.goal.sign, rule, self.most_pairs)

    def end_race(self, with_new_seeds: bool) -> None:
        """The best keeps its scores for the next race, unless it was chosen on them, or they drift as timings do."""
        search = self.search
        assert search.original
        if with_new_seeds or not search.original.repeatable:
            search.seed_block += 1
            search.scores = {}
        else:
            search.scores = {key: scores for key, scores in search.scores.items() if key == _key(search.best)}

    def run(self, schedule: Schedule, until_seconds: float = float("inf")) -> tuple[int, Failed | None]:
        """Makes the schedule's calls. Returns their number, and the one that failed if one did."""

        def on_scored() -> None:
            self.workspace.progress.tick(f"{self.search.id}: {self.search.activity}, run {calls.made}")
            if time.monotonic() - self._saved > 1:
                self.save()

        calls = Calls(schedule, on_scored, lambda: self.seconds > until_seconds)
        _ = self.executor, self.data  # which the threads share
        while calls.has_more():
            list(in_parallel(self.workspace, range(self._sandboxes()), lambda _: self._make_calls(calls)))
        return calls.made, calls.failed

    def _sandboxes(self) -> int:
        """Timings stay on one machine."""
        cluster, original = self.workspace.cluster, self.search.original
        if not (cluster and original and original.repeatable):
            return 1
        worth_sharing = int(_MOST_SANDBOXES * original.seconds / cluster.settings.share_seconds)
        return max(1, min(cluster.slots(), _MOST_SANDBOXES, worth_sharing))

    def _make_calls(self, calls: Calls) -> None:
        plan = race_plan(self.search.goal, self.timeout)
        caller = Caller(calls, plan, self.search.goal.metric, may_install=self.search.original is None)
        for losses in range(1, _LOSSES + 1):
            execution = self.executor.with_installs(plan, partial(self._execute, caller))
            self.search.packages = list(dict.fromkeys([*self.search.packages, *self.executor.added]))
            if not execution.problem:
                return
            if execution.ending not in ("crashed", "kernel_died") or losses == _LOSSES:
                break
            self.workspace.progress.step(f"{self.search.id}: {execution.lost or 'its sandbox ended'}. The race goes on")
        if caller.call is None or execution.ending == "crashed":
            raise AscientistError(f"{execution.problem} `ascientist resume` goes on with {self.search.id}.")
        calls.fail(caller.call, str(execution.problem), execution.detail)

    def _execute(self, caller: Caller, gateway: Gateway) -> Execution:
        executor = self.executor
        standby = None if self.workspace.cluster else executor.standby  # no worker is held while a model thinks
        seconds = 4 * (racing.MOST_PAIRS + 2) * self.timeout_of_a_winner  # two sides, each with its check
        return caller.execute(executor.sandbox, self.files, self._draw(), self.data, seconds, standby, gateway)

    def _draw(self) -> Draw:
        """These are a pilot's seeds, of which no full stage has one.

        With a design, every race resamples the same open rows or origins, so it can favour what suits those.
        """
        return Draw(int(self.search.id.partition("-")[2]) * 10**7 + self.search.seed_block)


def _key(numbers: list[int]) -> str:
    return " ".join(map(str, [0, *numbers]))
