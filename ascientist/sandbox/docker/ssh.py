"""Reaches an engine at an ssh:// address through the user's own `ssh`, as the `docker` command does.

The SDK's way needs paramiko, which follows little of ~/.ssh/config, and it drops what the other machine says of a
failure.
"""

import http.client
import shlex
import socket
import subprocess
import threading
from contextlib import suppress
from typing import IO, Any
from urllib.parse import urlsplit

from docker.transport.unixconn import UnixHTTPAdapter
from urllib3 import HTTPConnectionPool
from urllib3.connection import HTTPConnection

from ascientist.text import one_line

CONNECT_SECONDS = 8


class SshFailed(OSError):
    """`ssh`, or the command that it ran, ended before the engine had answered."""


def command(address: str) -> list[str]:
    """The `ssh` command that leads to the engine. A path in the address names the socket over there.

    It asks for no password or approval, since a worker has no terminal.
    """
    parts = urlsplit(address)
    words = ["ssh", "-T", "-o", "BatchMode=yes", "-o", f"ConnectTimeout={CONNECT_SECONDS}"]
    remote = ["docker", "system", "dial-stdio"]
    if parts.username:
        words += ["-l", parts.username]
    if parts.port:
        words += ["-p", str(parts.port)]
    if parts.path.strip("/"):
        remote[1:1] = ["--host", f"unix://{parts.path}"]
    return [*words, "--", parts.hostname or "", shlex.join(remote)]


class _Tunnel:
    """An `ssh` whose standard streams are joined to a socket. Each ends when the other does."""

    def __init__(self, words: list[str]) -> None:
        pipe = subprocess.PIPE
        try:  # in a session of its own, so that after Ctrl-C the host can still remove its containers
            self._process = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
        except FileNotFoundError as error:
            raise SshFailed("the ssh command is not installed") from error
        self.socket, self._far = socket.socketpair()
        self._said = b""
        self._listener = threading.Thread(target=self._listen, args=[self._process.stderr], daemon=True)
        self._listener.start()
        threading.Thread(target=self._send, args=[self._process.stdin], daemon=True).start()
        threading.Thread(target=self._receive, args=[self._process.stdout], daemon=True).start()

    def last_words(self) -> str:
        self._listener.join(2)
        return one_line(" ".join(self._said.decode(errors="replace").strip().splitlines()[-2:]))

    def _listen(self, errors: IO[bytes]) -> None:
        with errors:
            for line in errors:
                self._said = (self._said + line)[-2000:]

    def _send(self, stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            while data := self._far.recv(65536):
                stream.write(data)
                stream.flush()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._process.kill()
        self._process.wait()

    def _receive(self, stream: Any) -> None:
        with self._far, stream:
            with suppress(OSError):
                while data := stream.read1(65536):
                    self._far.sendall(data)
            with suppress(OSError):
                self._far.shutdown(socket.SHUT_RDWR)


class _Connection(HTTPConnection):
    def __init__(self, *arguments: Any, words: list[str], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._words = words

    def connect(self) -> None:
        self._ssh = _Tunnel(self._words)
        self.sock = self._ssh.socket

    def getresponse(self) -> Any:
        try:
            return super().getresponse()
        except ConnectionError as error:
            raise SshFailed(self._ssh.last_words() or "ssh ended and gave no reason") from error
        except http.client.BadStatusLine as error:
            raise SshFailed(f'the login there prints "{one_line(str(error))[:80]}", and must be silent') from error


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Connection


class SshAdapter(UnixHTTPAdapter):
    """Takes the place of the SDK's adapter for a local socket."""

    def __init__(self, address: str) -> None:
        super().__init__("")
        self._pool = _Pool("localhost", maxsize=4, words=command(address))

    def get_connection(self, url: object, proxies: object = None) -> Any:
        return self._pool

    def close(self) -> None:
        super().close()
        self._pool.close()
