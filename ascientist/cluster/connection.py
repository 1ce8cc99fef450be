"""The coordinator's connection to a scheduler."""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike, fspath
from pathlib import Path
from queue import Empty, SimpleQueue

from distributed import Client

from ascientist.errors import AscientistError, InputError
from ascientist.records.settings import ClusterSettings
from ascientist.text import one_line

CONNECT_SECONDS = 10
_LOOK_SECONDS = 1.0


class Cluster:
    def __init__(self, scheduler: object, settings: ClusterSettings, tell: Callable[[str], None]) -> None:
        """`scheduler` is an address, a scheduler file or a Client. Raises InputError if nothing answers there."""
        self.settings = settings
        self.tell = tell
        self._owns_client = not isinstance(scheduler, Client)
        self.client = scheduler if isinstance(scheduler, Client) else _connect(scheduler)
        if self.client.asynchronous or self.client.status != "running":
            raise InputError("That Dask client is closed or asynchronous. Give a running one, or its address.")
        self.address = str(getattr(self.client.scheduler, "address", ""))
        self.workers: dict[str, int] = self.client.nthreads()  # address: the sandboxes that it runs at once
        self.looks = 0  # how often `workers` has been brought up to date
        self.stalled = 0.0  # when an execution ended whose worker had been out of reach for a while
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def slots(self) -> int:
        return sum(self.workers.values())

    def room(self) -> int:
        """The runs to have under way. There are more than sandboxes, since a run also waits for its model."""
        return self.settings.runs or min(64, max(2, 2 * self.slots()))

    def close(self) -> None:
        self._closed.set()
        if self._owns_client:
            with suppress(Exception):
                self.client.close(timeout=2)

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except (Exception, asyncio.CancelledError) as error:
            raise self.unreachable() from error

    def unreachable(self) -> AscientistError:
        return AscientistError(
            f"The scheduler at {self.address} no longer answers. Start it again, then `ascientist resume` with "
            "--scheduler goes on there, and without it on this machine."
        )

    def _watch(self) -> None:
        while not self._closed.wait(_LOOK_SECONDS):
            with suppress(Exception, asyncio.CancelledError):
                self.workers = self.client.nthreads()
                self.looks += 1


class _OwnClient(Client):
    def __del__(self) -> None:
        """It is closed where it is used. Closing one that never connected would wait, and print a traceback."""


def _connect(scheduler: object) -> Client:
    if not isinstance(scheduler, str | PathLike):
        raise InputError("The scheduler must be an address, such as tcp://host:8786, or a dask.distributed.Client.")
    given = fspath(scheduler).strip()
    if given.endswith(".json") and not Path(given).is_file():
        raise InputError(f"There is no scheduler file {given}. `dask scheduler --scheduler-file {given}` writes it.")
    where = {"scheduler_file" if given.endswith(".json") else "address": given}
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # its faults are told in our own words
    outcome: SimpleQueue[Client | Exception] = SimpleQueue()

    def connect() -> None:
        try:
            client = _OwnClient(**where, timeout=CONNECT_SECONDS, set_as_default=False, name="ascientist")  # type: ignore[no-untyped-call]
            outcome.put(client)
        except Exception as error:
            outcome.put(error)

    # Dask would wait for ever on a server of another kind, such as its own dashboard.
    threading.Thread(target=connect, daemon=True).start()
    try:
        client = outcome.get(timeout=2 * CONNECT_SECONDS)
    except Empty:
        client = TimeoutError("another kind of server is there")
    if isinstance(client, Client):
        return client
    tls = " For tls://, set the certificates in Dask's configuration." if "tls" in given else ""
    raise InputError(
        f'No Dask scheduler answers at "{given}" ({one_line(str(client))[:160].rstrip(".")}). '
        f"Give the address that `dask scheduler` prints, such as tcp://host:8786.{tls}"
    ) from client
