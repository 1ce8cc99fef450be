"""What runs on a worker: it makes a sandbox ready, and passes the sandbox's streams to and from the coordinator."""

import threading
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from importlib import metadata
from typing import Any

from distributed import Client, Queue, get_client, get_worker

from ascientist.cluster import datasets
from ascientist.cluster.channel import Channel, Lost
from ascientist.errors import AscientistError, explain
from ascientist.records.base import Record
from ascientist.records.plans.resources import Machine
from ascientist.records.settings import Backend, SandboxSettings
from ascientist.sandbox.base import Process, Sandbox, Unavailable
from ascientist.sandbox.choice import choose
from ascientist.sandbox.environments import packages
from ascientist.store.settings import sandbox_from_environment

_SECONDS_TO_CLEAN_UP = 5
_ready: dict[str, Sandbox] = {}
_preparing = threading.Lock()


class Recipe(Record):
    """The sandbox that a worker is to provide."""

    release: str
    settings: SandboxSettings
    prefer: dict[str, str]
    threads: dict[str, int]  # the coordinator's, since Dask sets a worker's own to 1
    versions: dict[str, str] | None = None  # those of the first worker, which every other must match


class Facts(Record):
    name: Backend
    description: str
    gaps: list[str]
    machine: Machine
    versions: dict[str, str]


def release() -> str:
    return metadata.version("ascientist")


def serve(name: str, recipe: str, silence: float, job: Sequence[Any] | None) -> None:
    """Runs a job, which is a program, its seconds and its data sets. With none, it only says what its sandbox has."""
    client, worker = get_client(), get_worker()
    key = worker.get_current_task()

    def dropped() -> bool:
        return "clos" in worker.status.name or getattr(worker.state.tasks.get(key), "state", None) != "executing"

    # In a thread that may be left behind: a call to a scheduler that is gone must not keep the worker from ending.
    errors: list[Exception] = []

    def work() -> None:
        try:
            _converse(client, worker.address, name, recipe, silence, job, dropped)
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    while thread.is_alive() and not dropped():
        thread.join(0.2)
    thread.join(_SECONDS_TO_CLEAN_UP)
    if errors:
        raise errors[0]


def _converse(
    client: Client,
    address: str,
    name: str,
    recipe: str,
    silence: float,
    job: Sequence[Any] | None,
    dropped: Callable[[], bool],
) -> None:
    with closing(Queue(f"{name}-claims", client)) as claims:
        if claims.qsize():  # Dask starts a lost worker's task again, but the coordinator knows better where to go on
            return
        claims.put(address)
        channel = Channel(client, f"{name}-down", f"{name}-up", silence, dropped, first=True)
        with closing(channel), suppress(Lost):
            channel.send("worker", address)
            try:
                _provide(channel, Recipe.model_validate_json(recipe), job)
            except (AscientistError, OSError) as error:
                channel.send("unfetched" if isinstance(error, packages.Unfetched) else "unfit", explain(error))


def _provide(channel: Channel, recipe: Recipe, job: Sequence[Any] | None) -> None:
    if recipe.release != release():
        raise Unavailable(f"It has ascientist {release()}, not {recipe.release}. Install the same release there.")
    sandbox = _sandbox(channel, recipe)
    match job:
        case [str(program), float(seconds), [*data]]:
            with closing(sandbox.start(program, seconds, datasets.fetch(channel, data))) as process:
                channel.send("ready")
                _pass_streams(channel, process)
        case _:
            facts = Facts(
                name=sandbox.name,
                description=sandbox.describe(),
                gaps=sandbox.gaps(),
                machine=sandbox.machine(),
                versions=sandbox.versions(),
            )
            channel.send("ready", facts.model_dump_json())


def _sandbox(channel: Channel, recipe: Recipe) -> Sandbox:
    def prepared(more: Sequence[str]) -> Sandbox:
        settings = recipe.settings.model_copy(update={"packages": [*recipe.settings.packages, *more]})
        own = sandbox_from_environment(SandboxSettings())
        settings.backend = settings.backend or own.backend
        settings.image = settings.image or own.image
        sandbox = choose(settings)
        sandbox.threads = recipe.threads
        sandbox.prepare(lambda text: channel.send("tell", text), recipe.versions or recipe.prefer)
        return sandbox

    def differing(sandbox: Sandbox) -> dict[str, str]:
        have = sandbox.versions()
        return {
            name: version for name, version in (recipe.versions or {}).items() if have.get(name, version) != version
        }

    key = recipe.model_dump_json()
    with _preparing:
        if key not in _ready:
            sandbox = prepared([])
            with suppress(packages.Unfetched):
                if other := differing(sandbox):
                    sandbox = prepared(packages.pins(other))
            if other := differing(sandbox):
                raise Unavailable(
                    f"It cannot install {', '.join(packages.pins(other)[:5])}, which the first worker has."
                )
            _ready[key] = sandbox
        return _ready[key]


def _pass_streams(channel: Channel, process: Process) -> None:
    ended = threading.Event()

    def send_output() -> None:
        with suppress(Lost, OSError, ValueError):
            for stream, data in process.chunks():
                channel.send("output", [stream, data])
        ended.set()

    def take_input() -> None:
        try:
            while True:
                data = bytes(channel.expect()[1])
                with suppress(OSError, ValueError):  # if it ended early, its output says why
                    process.write(data)
        except Lost:
            ended.set()

    for job in (send_output, take_input):
        threading.Thread(target=job, daemon=True).start()
    ended.wait()
