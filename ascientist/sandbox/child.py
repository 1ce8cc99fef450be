"""A sandbox that is a child process of the host."""

import os
import queue
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import IO

import psutil

from ascientist.sandbox.base import STDERR, STDOUT


class ChildProcess:
    def __init__(
        self, command: Sequence[str], variables: Mapping[str, str], folder: str, inherited: Sequence[int] = ()
    ) -> None:
        self._process = subprocess.Popen(
            command,
            cwd=folder,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=inherited,
            start_new_session=True,  # Ctrl-C goes to the host, which then cleans up
        )
        self._chunks = queue.Queue[tuple[int, bytes]](maxsize=64)
        self._closed = False
        for number, stream in ((STDOUT, self._process.stdout), (STDERR, self._process.stderr)):
            threading.Thread(target=self._read, args=[number, stream], daemon=True).start()

    def _read(self, number: int, stream: IO[bytes]) -> None:
        with stream:
            while not self._closed:
                data = os.read(stream.fileno(), 65536)
                self._put(number, data)
                if not data:
                    break

    def _put(self, number: int, data: bytes) -> None:
        """Waits for room in the queue, unless the process is closed first."""
        while not self._closed:
            with suppress(queue.Full):
                self._chunks.put((number, data), timeout=0.2)
                return

    def write(self, data: bytes) -> None:
        assert self._process.stdin
        self._process.stdin.write(data)
        self._process.stdin.flush()

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        open_streams = 2
        quiet_waits = 0
        while open_streams and quiet_waits < 10 and not self._closed:
            try:
                number, data = self._chunks.get(timeout=0.2)
            except queue.Empty:
                if self._process.poll() is not None:  # what it started may hold its streams open after a kill
                    quiet_waits += 1
            else:
                quiet_waits = 0
                if not data:
                    open_streams -= 1
                yield number, data

    def close(self) -> None:
        self._closed = True
        with suppress(psutil.Error):
            for child in psutil.Process(self._process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
