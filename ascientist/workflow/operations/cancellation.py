"""Stopping work from another process, which asks by making a file."""

import ctypes
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path


class Cancelled(KeyboardInterrupt):
    """Raised in the work, which then cleans up as it does after Ctrl-C."""


def _raise(*_: object) -> None:
    raise Cancelled


def interrupt(thread: int, error: type[KeyboardInterrupt]) -> None:
    """Raises the error in that thread, when it next runs Python code."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))


_requests: dict[int, list[Path]] = {}  # for each thread at work
_changing = threading.Lock()


@contextmanager
def cancellable(request: Path) -> Iterator[None]:
    """Raises Cancelled in this thread when the file appears.

    Nested uses raise it once between them, so that a second request cannot break into the clean-up.
    """
    thread = threading.get_ident()
    with ExitStack() as stack:
        if thread not in _requests:
            stack.enter_context(_watching(thread))
        _requests[thread].append(request)
        try:
            yield
        finally:
            with _changing:
                _requests[thread].remove(request)


@contextmanager
def _watching(thread: int) -> Iterator[None]:
    over, requests = threading.Event(), _requests.setdefault(thread, [])
    # A signal also ends a wait for a model's reply. Elsewhere the work stops when that wait is over.
    by_signal = hasattr(signal, "pthread_kill") and threading.current_thread() is threading.main_thread()

    def watch() -> None:
        while not over.wait(0.2):
            with _changing:
                if not any(request.exists() for request in requests):
                    continue
                if by_signal:
                    signal.pthread_kill(thread, signal.SIGUSR1)
                else:
                    interrupt(thread, Cancelled)
                return

    earlier = signal.signal(signal.SIGUSR1, _raise) if by_signal else None
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()
        del _requests[thread]
        if by_signal:
            signal.signal(signal.SIGUSR1, earlier)
