"""Starts a notebook's kernel. On Linux it is a fork of the runner, which has imported much of what it needs."""

import json
import os
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import Empty
from typing import Any

import zmq
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from ascientist.lab.forks import end_with

FORKS = sys.platform == "linux"  # macOS's own libraries do not survive a fork
_MODULES = ("ipykernel.debugger", "ipykernel.kernelapp", "IPython.core.completerlib", "IPython.core.debugger")
_OPTIONS = ("--HistoryManager.enabled=False", "--InteractiveShell.xmode=Plain")


def preload() -> None:
    sys.modules["debugpy"] = None  # type: ignore[assignment]  # slow to import, and nobody can attach a debugger
    for name in ("ascientist.lab.harness", *_MODULES):
        with suppress(ImportError):
            import_module(name)
    del sys.modules["debugpy"]


def manager(work: Path, in_kernel: Callable[[], None]) -> AsyncKernelManager:
    """The manager of a new kernel. To be called before any thread starts. A fork calls `in_kernel` first."""
    if FORKS:
        return _ForkedKernelManager(work, in_kernel)
    # Makes `python3` mean this interpreter, whatever kernels the machine has.
    folder = work / ".jupyter" / "kernels" / "python3"
    folder.mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", *_OPTIONS]
    spec = {"argv": argv, "language": "python", "display_name": "Python 3"}
    (folder / "kernel.json").write_text(json.dumps(spec), "utf-8")
    os.environ["JUPYTER_PATH"] = str(work / ".jupyter")
    return AsyncKernelManager(kernel_name="python3", transport="ipc" if os.name == "posix" else "tcp")


async def connect(manager: AsyncKernelManager) -> Any:
    """A client, once both channels carry messages. jupyter_client's own wait takes 0.3 seconds longer."""
    client: Any = manager.client()
    client.context.setsockopt(zmq.RECONNECT_IVL, 5)
    client.start_channels(hb=False)
    client.allow_stdin = False
    client.is_alive = manager.is_alive
    while await manager.is_alive():
        client.kernel_info()
        with suppress(Empty):
            await client.shell_channel.get_msg(timeout=1)
            await client.iopub_channel.get_msg(timeout=0.02)
            return client
    raise DeadKernelError("The kernel ended as it started.")


class _ForkedKernelManager(AsyncKernelManager):
    def __init__(self, work: Path, in_kernel: Callable[[], None]) -> None:
        # Relative, since a socket's path may have only about 100 bytes.
        super().__init__(transport="ipc", ip=".kernel", connection_file=str(work / ".kernel.json"))
        self.write_connection_file()
        runner = os.getpid()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                end_with(runner)
                in_kernel()
                _run_kernel(self.connection_file)
            except BaseException:
                traceback.print_exc(file=sys.__stderr__)
            finally:
                os._exit(0)

    @property
    def has_kernel(self) -> bool:
        return True

    async def is_alive(self) -> bool:  # type: ignore[override]
        with suppress(ChildProcessError):
            return os.waitpid(self._pid, os.WNOHANG)[0] == 0
        return False

    async def interrupt_kernel(self) -> None:  # type: ignore[override]
        with suppress(ProcessLookupError):
            os.killpg(self._pid, signal.SIGINT)


def _run_kernel(connection_file: str) -> None:
    os.setsid()
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    preload()
    from ipykernel.kernelapp import IPKernelApp

    sys.argv = ["ipykernel_launcher", "-f", connection_file, *_OPTIONS]
    IPKernelApp.launch_instance()
