"""Stopping work from another process, which asks by making a file."""

import ctypes
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import dropwhile
from typing import NamedTuple


class Cancelled(KeyboardInterrupt):
    """Raised in the work, which then cleans up as it does after Ctrl-C."""


def _raise(*_: object) -> None:
    raise Cancelled


def interrupt(thread: int, error: type[KeyboardInterrupt]) -> None:
    """Raises the error in that thread, when it next runs Python code."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))


class _Watched(NamedTuple):
    is_requested: Callable[[], bool]
    stop: threading.Event


_watched: dict[int, list[_Watched]] = {}  # for each thread at work, the outermost first
_changing = threading.Lock()


@contextmanager
def cancellable(is_requested: Callable[[], bool], stop: threading.Event | None = None) -> Iterator[None]:
    """Raises Cancelled in this thread once that is requested, and sets `stop` for the threads that work for it.

    Nested uses raise it once between them, so that a second request cannot break into the clean-up.
    """
    thread = threading.get_ident()
    watched = _Watched(is_requested, stop or threading.Event())
    with ExitStack() as stack:
        if thread not in _watched:
            stack.enter_context(_watching(thread))
        _watched[thread].append(watched)
        try:
            yield
        finally:
            with _changing:
                _watched[thread].remove(watched)


@contextmanager
def _watching(thread: int) -> Iterator[None]:
    over = threading.Event()
    nested = _watched.setdefault(thread, [])
    # A signal also ends a wait for a model's reply. Elsewhere the work stops when that wait is over.
    by_signal = hasattr(signal, "pthread_kill") and threading.current_thread() is threading.main_thread()

    def watch() -> None:
        while not over.wait(0.2):
            with _changing:
                cancelled = list(dropwhile(lambda watched: not watched.is_requested(), nested))
                if not cancelled:
                    continue
                if by_signal:
                    signal.pthread_kill(thread, signal.SIGUSR1)
                else:
                    interrupt(thread, Cancelled)
                for watched in cancelled:
                    watched.stop.set()
                return

    earlier = signal.signal(signal.SIGUSR1, _raise) if by_signal else None
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()
        del _watched[thread]
        if by_signal:
            signal.signal(signal.SIGUSR1, earlier)
