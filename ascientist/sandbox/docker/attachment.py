"""The standard streams of a container, over whichever kind of socket leads to its engine."""

import selectors
import ssl
import struct
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from docker.utils import socket as sdk

_HEADER = struct.Struct(">BxxxL")  # the stream, and the bytes that follow
_CHUNK_BYTES = 65536
_Result = TypeVar("_Result")


class Attachment:
    def __init__(self, attached: Any) -> None:
        """`attached` is what the SDK's `attach_socket` gives."""
        self._attached = attached
        self._socket = getattr(attached, "_sock", attached)  # without TLS, the SDK gives a read-only wrapper
        self._read: Callable[[int], bytes] = partial(sdk.read, attached)
        self.write: Callable[[bytes], None] = self._socket.sendall
        if isinstance(self._socket, ssl.SSLSocket):
            shared = _SharedTls(self._socket)
            self._read, self.write = shared.read, shared.write

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        while True:
            header = b""
            while len(header) < _HEADER.size:
                data = self._read(_HEADER.size - len(header))
                if not data:
                    return
                header += data
            stream, left = _HEADER.unpack(header)
            while left:
                data = self._read(min(left, _CHUNK_BYTES))
                if not data:
                    return
                left -= len(data)
                yield stream, data

    def close(self) -> None:
        if response := getattr(self._attached, "_response", None):
            response.close()
        self._attached.close()
        self._socket.close()


class _SharedTls:
    """A TLS socket for a reading and a writing thread, which OpenSSL lets in only one at a time.

    It tries first and waits afterwards. The SDK waits first, and so never sees what is already decrypted.
    """

    def __init__(self, socket: ssl.SSLSocket) -> None:
        socket.setblocking(False)
        self._socket = socket
        self._lock = threading.Lock()

    def read(self, most: int) -> bytes:
        return self._when_ready(partial(self._socket.recv, most))

    def write(self, data: bytes) -> None:
        left = memoryview(data)
        while left:
            sent = self._when_ready(partial(self._socket.send, left[:_CHUNK_BYTES]))
            left = left[sent:]

    def _when_ready(self, action: Callable[[], _Result]) -> _Result:
        while True:
            try:
                with self._lock:
                    return action()
            except ssl.SSLWantReadError:
                event = selectors.EVENT_READ
            except ssl.SSLWantWriteError:
                event = selectors.EVENT_WRITE
            with selectors.DefaultSelector() as selector:
                selector.register(self._socket, event)
                selector.select(1)  # not for ever, since another thread may close it
