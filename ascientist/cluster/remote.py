"""A sandbox whose processes run on whichever worker has room.

Dask itself ends a worker that is cut off for more than about 30 seconds, so that one must be started again.
"""

import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from typing import Any

from distributed import KilledWorker, Queue

from ascientist.cluster import datasets, tasks
from ascientist.cluster.channel import BEAT_SECONDS, Channel, Lost
from ascientist.cluster.connection import Cluster
from ascientist.errors import AscientistError
from ascientist.records.plans.resources import Machine
from ascientist.records.settings import Backend, SandboxSettings
from ascientist.sandbox import threads
from ascientist.sandbox.base import LOST, MountedData, Tell, Unavailable
from ascientist.sandbox.environments.packages import Unfetched
from ascientist.text import MEGABYTE, one_line

_SECONDS_BEFORE_A_NOTICE = 5
_MOST_LOSSES = 10


class _Unfit(Exception):
    """This worker cannot provide the sandbox. Another may."""


class RemoteProcess:
    def __init__(self, cluster: Cluster, recipe: tasks.Recipe, job: list[Any] | None, unfit: Mapping[str, str]) -> None:
        self._cluster = cluster
        self.worker = ""
        self._looks_at_start = 0
        self._done_at = 0.0
        self._fit = [address for address in cluster.workers if address not in unfit] if unfit else []
        name = f"ascientist-{uuid.uuid4().hex}"
        silence = cluster.settings.silence_seconds
        arguments = tuple(job) if job else None
        with cluster.reaching():
            self._claims = Queue(f"{name}-claims", cluster.client)
            self._task = cluster.client.submit(
                tasks.serve, name, recipe.model_dump_json(), silence, arguments, key=name, workers=self._fit or None
            )
            self._channel = Channel(cluster.client, f"{name}-up", f"{name}-down", silence, self._gone, first=False)

    def ready(self, data: Sequence[MountedData], tell: Tell) -> Any:
        """Waits for a worker, and gives it what it lacks."""
        waited = time.monotonic()
        told = False
        while True:
            match self._channel.receive():
                case "worker", address:
                    self.worker = address
                    self._looks_at_start = self._cluster.looks
                case "tell", text:
                    tell(f"{self.worker}: {text}")
                case "wanted", name:
                    tell(f"Sending the data set {name} to {self.worker}")
                    datasets.send(self._channel, next(item for item in data if item.name == name))
                case "unfetched", reason:
                    raise Unfetched(reason)
                case "unfit", reason:
                    raise _Unfit(reason)
                case "ready", facts:
                    return facts
                case _ if self._cluster.workers:
                    waited = time.monotonic()
                case _ if not told and time.monotonic() - waited > _SECONDS_BEFORE_A_NOTICE:
                    told = True
                    tell(f"Waiting for a worker. `dask worker {self._cluster.address} --nthreads 1` starts one")

    def check_task(self) -> None:
        """Raises what kept the task from running at all."""
        if self._cluster.client.status != "running":
            raise self._cluster.unreachable()
        with self._cluster.reaching():
            error = self._task.exception() if self._task.status == "error" else None
        if error and not isinstance(error, KilledWorker | OSError):
            raise AscientistError(
                f"The cluster could not run the task ({type(error).__name__}: {one_line(str(error))[:200]}). "
                "Install the same ascientist and Dask for the scheduler and every worker as here."
            )

    def write(self, data: bytes) -> None:
        with suppress(Lost):  # `chunks` tells of it
            for start in range(0, len(data), MEGABYTE):
                self._channel.send("input", data[start : start + MEGABYTE])

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        try:
            while True:
                kind, content = self._channel.expect()
                if kind == "output":
                    yield content[0], bytes(content[1])
        except Lost as lost:
            if not lost.orderly:
                yield LOST, f"the worker {self.worker} was lost: {lost}".encode()

    def close(self) -> None:
        if self._channel.longest_gap() > 5 * BEAT_SECONDS:
            self._cluster.stalled = time.monotonic()
        self._channel.close()
        with suppress(Exception):
            self._task.release()
            for _ in range(2):  # also for a worker that cannot
                self._claims.close()

    def _gone(self) -> bool:
        if self._task.done():  # its last words may still be on their way
            if not self._done_at:
                self._done_at = time.monotonic()
            grace = 2 if self._task.status == "finished" else 0
            return time.monotonic() - self._done_at > grace
        if not self.worker:
            return bool(self._fit) and self._cluster.workers.keys().isdisjoint(self._fit)
        return self._cluster.looks > self._looks_at_start + 1 and self.worker not in self._cluster.workers


class RemoteSandbox:
    name: Backend

    def __init__(self, cluster: Cluster, settings: SandboxSettings) -> None:
        self.settings = settings
        self._cluster = cluster
        self.threads: Mapping[str, int] = threads.asked()
        self._unfit: dict[str, str] = {}

    def describe(self) -> str:
        return f"{self._facts.description}, on a Dask cluster"

    def gaps(self) -> list[str]:
        return self._facts.gaps

    def machine(self) -> Machine:
        return self._facts.machine

    def versions(self) -> dict[str, str]:
        return self._facts.versions

    def prepare(self, tell: Tell, prefer: Mapping[str, str] | None = None) -> None:
        """Prepares the sandbox on a worker. The first to answer sets the back end and package versions for all."""
        self._recipe = tasks.Recipe(
            release=tasks.release(), settings=self.settings, prefer=dict(prefer or {}), threads=dict(self.threads)
        )
        process, facts = self._on_a_worker(None, (), tell)
        with closing(process):
            self._facts = tasks.Facts.model_validate_json(facts)
        self.name = self._facts.name
        self.settings = self.settings.model_copy(update={"backend": self.name})
        self._recipe.settings = self.settings
        self._recipe.versions = self._facts.versions

    def start(self, program: str, seconds: float, data: Sequence[MountedData] = ()) -> RemoteProcess:
        """Starts the program on a worker.

        Returns only when it has started, so that waiting for a worker takes nothing from a stage's time.
        """
        job = [program, float(seconds), [[item.name, item.path.name, item.digest] for item in data]]
        return self._on_a_worker(job, data, self._cluster.tell)[0]

    def _on_a_worker(self, job: list[Any] | None, data: Sequence[MountedData], tell: Tell) -> tuple[RemoteProcess, Any]:
        losses = 0
        while True:
            process = RemoteProcess(self._cluster, self._recipe, job, self._unfit)
            try:
                try:
                    return process, process.ready(data, tell)
                except Lost:
                    process.check_task()
                    raise
            except BaseException as error:
                process.close()
                if isinstance(error, _Unfit):
                    self._pass_over(process.worker, str(error), tell)
                    continue
                if not isinstance(error, Lost):
                    raise
                losses += 1
                if losses == _MOST_LOSSES:
                    raise AscientistError(
                        f"{losses} times in a row, a worker was lost before its sandbox had started ({error}). "
                        "Look at the workers' logs, then run `ascientist resume`."
                    ) from error

    def _pass_over(self, worker: str, reason: str, tell: Tell) -> None:
        self._unfit[worker] = reason
        if self._cluster.workers.keys() <= self._unfit.keys():
            raise Unavailable(f"No worker of the cluster can run the code. {worker}: {reason}")
        tell(f"The worker {worker} is not used. {reason}")
