"""Makes trials wait on their model together, though they run one after another.

Forked copies of the kernel rehearse the trials to come, only so that the host makes and keeps their model calls. The
trials that count then run in order, in the kernel's main thread, and find their replies waiting. So whatever state
the code shares between trials, its results are those of running in series.
"""

import multiprocessing
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from ascientist.lab.forks import end_with

# A rehearsal that goes this long without a model call is stuck, or gains little by waiting together.
BUSY_SECONDS = 20
_rehearsing = False


def rehearsing() -> bool:
    return _rehearsing


@contextmanager
def waiting() -> Iterator[None]:
    """The time that a model takes does not count against a rehearsal."""
    if _rehearsing:
        signal.alarm(0)
    yield
    if _rehearsing:
        signal.alarm(BUSY_SECONDS)


def rehearse(trials: Sequence[Callable[[], object]], width: int) -> bool:
    """Runs each in a fork, `width` at a time. Whether all came to their end; after one that did not, none starts."""
    left = list(reversed(trials))
    running: dict[int, Any] = {}
    sound = True
    try:
        while running or (left and sound):
            while left and sound and len(running) < width:
                fork = multiprocessing.get_context("fork").Process(target=_rehearse_in_fork, args=[left.pop()])
                try:
                    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                        fork.start()
                    running[fork.sentinel] = fork
                except OSError:
                    sound = False
            if not running:
                break
            for sentinel in wait(list(running)):
                assert isinstance(sentinel, int)
                running[sentinel].join()
                if running.pop(sentinel).exitcode != 0:
                    sound = False
    finally:
        for fork in running.values():
            fork.kill()
            fork.join()
    return sound


def _rehearse_in_fork(trial: Callable[[], object]) -> None:
    global _rehearsing
    _rehearsing = True
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(BUSY_SECONDS)
        step_back(lambda *_: None, shown=lambda: None, pools="openmp")
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
        trial()
    except BaseException:  # the trial that counts will show it
        os._exit(1)
    os._exit(0)


def step_back(printed: Callable[[str, str], None], shown: Callable[[], None], pools: str | None) -> None:
    """A fork shows nothing itself, uses one thread of these pools (None: all), and goes first when memory is short."""

    def write(stream: str, text: str) -> int:
        printed(stream, text)
        return len(text)

    if kernel := multiprocessing.parent_process():
        end_with(kernel.pid or 0)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")
    for name in ("stdout", "stderr"):  # the objects themselves, since a logger may hold them
        stream = getattr(sys, name)
        stream.write = partial(write, name)
        stream.flush = lambda: None
    if (ipython := sys.modules.get("IPython")) and (shell := ipython.get_ipython()):
        shell.display_pub.publish = shell.display_pub.clear_output = lambda *_, **__: shown()
    if pools is None or "sklearn" in sys.modules or "torch" in sys.modules:  # OpenMP's threads do not survive a fork
        from threadpoolctl import threadpool_limits

        threadpool_limits(1, pools)
