"""A two-way channel between the coordinator and one task, through a pair of the scheduler's queues.

Going by the scheduler, it needs no route from the coordinator to a worker. A call to a scheduler that is cut off can
hang, so all of them are in threads of their own.
"""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from distributed import Client, Queue

BEAT_SECONDS = 2.0
_IN_FLIGHT = 16
_BEAT, _BYE = "beat", "bye"

Message = tuple[str, Any]


class Lost(Exception):
    """The other end is gone, or has been silent for too long."""

    def __init__(self, reason: str, orderly: bool = False) -> None:
        super().__init__(reason)
        self.orderly = orderly


class Channel:
    def __init__(
        self, client: Client, incoming: str, outgoing: str, silence: float, gone: Callable[[], bool], *, first: bool
    ) -> None:
        """The end that speaks `first` expects an answer. The other waits for as long as it takes."""
        self._incoming = Queue(incoming, client, _IN_FLIGHT)
        self._outgoing = Queue(outgoing, client, _IN_FLIGHT)
        self._silence = silence
        self._gone = gone
        self._inbox = queue.Queue[Message](_IN_FLIGHT)
        self._outbox = queue.Queue[Message](_IN_FLIGHT)
        self._heard = time.monotonic() if first else None
        self._longest_gap = 0.0
        self._broken = threading.Event()
        self._closed = threading.Event()
        self._threads = [
            threading.Thread(target=self._guarded, args=[job], daemon=True)
            for job in (self._receive_loop, self._send_loop)
        ]
        for thread in self._threads:
            thread.start()

    def send(self, kind: str, content: Any = None) -> None:
        while True:
            self._check()
            with suppress(queue.Full):
                return self._outbox.put((kind, content), timeout=0.2)

    def receive(self, seconds: float = 0.2) -> Message | None:
        """None if nothing came in that time. Raises Lost when all that the other end sent has been given."""
        try:
            kind, content = self._inbox.get(timeout=seconds)
        except queue.Empty:
            self._check()
            return None
        if kind == _BYE:
            raise Lost("the other end closed the connection", orderly=True)
        return kind, content

    def expect(self) -> Message:
        while True:
            if message := self.receive():
                return message

    def longest_gap(self) -> float:
        """The seconds of the other end's longest silence so far."""
        return max(self._longest_gap, time.monotonic() - self._heard) if self._heard else 0.0

    def close(self) -> None:
        """Sends what is left, if the other end still takes it, and frees the queues."""
        self._closed.set()
        with suppress(queue.Full):
            self._outbox.put_nowait((_BYE, None))
        freeing = threading.Thread(target=self._guarded, args=[self._free_queues], daemon=True)
        freeing.start()
        freeing.join(0 if self._fault() else BEAT_SECONDS)

    def _fault(self) -> str | None:
        if self._broken.is_set():
            return "the connection to the scheduler broke"
        if self._heard is not None and time.monotonic() - self._heard > self._silence:
            return f"it was silent for {self._silence:g} seconds"
        return "it left the cluster" if self._gone() else None

    def _check(self) -> None:
        if self._closed.is_set():
            raise Lost("the line was closed")
        if fault := self._fault():
            raise Lost(fault)

    def _guarded(self, job: Callable[[], None]) -> None:
        try:
            job()
        except BaseException:  # Dask has many errors for a scheduler that is gone, asyncio's cancellation among them
            self._broken.set()

    def _receive_loop(self) -> None:
        kind = None
        while kind != _BYE:
            kind, content = self._incoming.get()
            self._longest_gap = self.longest_gap()
            self._heard = time.monotonic()
            while kind != _BEAT and not self._closed.is_set():
                with suppress(queue.Full):
                    self._inbox.put((kind, content), timeout=0.2)
                    break
                self._heard = time.monotonic()  # it is this end that is slow

    def _send_loop(self) -> None:
        kind = None
        while kind != _BYE:
            try:
                kind, content = self._outbox.get(timeout=min(BEAT_SECONDS, self._silence / 4))
            except queue.Empty:
                kind = _BYE if self._closed.is_set() else _BEAT
                content = None
            if kind != _BEAT or self._heard is not None:
                self._outgoing.put([kind, content], timeout=self._silence)

    def _free_queues(self) -> None:
        receiver, sender = self._threads
        while (receiver.is_alive() or sender.is_alive()) and self._heard is not None and not self._fault():
            running = receiver if receiver.is_alive() else sender
            running.join(0.1)
        alone = receiver.is_alive()
        if alone:
            self._incoming.put([_BYE, None], timeout=self._silence)
            receiver.join(self._silence)
            sender.join(self._silence)
        self._incoming.close()
        self._outgoing.close()
        if alone:  # a queue goes when each end has let go of it, so this one does that for an end that cannot
            self._incoming.close()
            self._outgoing.close()
