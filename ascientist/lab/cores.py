"""Spreads trials that compute over the sandbox's cores, for as long as their results are those of running in series.

The first trials run in the kernel, under watch. Forks then take turns at the rest, in batches. A batch counts only if
it, and every batch before it, left nothing behind. From the first that did, the kernel goes on in series.

State inside a library, such as an attribute set on one of its modules, is not seen. The audit's reruns report trials
that depend on it. Each fork needs a trial's memory. A notebook that is run by hand is given no cores, so it stays in
series.
"""

import gc
import math
import multiprocessing
import os
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from typing import Any, NoReturn, TypeVar

from ascientist.lab import rehearsal
from ascientist.lab.protocol import CORES_VARIABLE

T = TypeVar("T")
WORTH_SECONDS = 1.0  # of computing that is left
WATCH_SECONDS = BATCH_SECONDS = 0.05
WATCHES = 4  # the first trials may import, and fill a cache
_FILE_CHANGING_EVENTS = {
    "os.mkdir",
    "os.remove",
    "os.rename",
    "os.rmdir",
    "os.link",
    "os.symlink",
    "os.system",
    "subprocess.Popen",
}


def spread(trial: Callable[[int], T], seeds: Sequence[int], conditions: Sequence[Any]) -> Iterator[T]:
    """The result of `trial` for each seed, in order."""
    cores = int(os.environ.get(CORES_VARIABLE, "1")) if sys.platform == "linux" else 1
    watches = WATCHES if cores > 1 else 0
    done = 0
    for _ in range(watches):
        if len(seeds) - done <= cores:
            break
        before = _outside()
        first = done
        own_seconds = other_seconds = 0.0  # computed by this thread, and by the others
        while done < len(seeds) and own_seconds < WATCH_SECONDS:
            thread_began, process_began = time.thread_time(), time.process_time()
            result = trial(seeds[done])
            in_thread = time.thread_time() - thread_began
            in_process = time.process_time() - process_began
            done += 1
            own_seconds += in_thread
            other_seconds += in_process - in_thread
            yield result
        each = own_seconds / (done - first)
        # A library whose own threads work has the cores already, and would sum in another order without them.
        if each * (len(seeds) - done) > WORTH_SECONDS and other_seconds < own_seconds / 10 and _outside() == before:
            done_in_forks = yield from _in_forks(trial, seeds[done:], conditions, cores, each)
            if done_in_forks:
                done += done_in_forks
                break
    yield from map(trial, seeds[done:])


def _outside() -> object:
    from ascientist.lab import traces

    with suppress(Exception):
        return traces.outside()
    return object()


def _in_forks(
    trial: Callable[[int], T], seeds: Sequence[int], conditions: Sequence[Any], cores: int, each: float
) -> Generator[T, None, int]:
    """Yields the results of trials that run in forks, and returns how many there were."""
    from ascientist.lab import traces

    began = time.thread_time()
    try:
        state = traces.inside(conditions), traces.outside()
    except Exception:
        return 0
    looking = time.thread_time() - began
    size = min(math.ceil(max(BATCH_SECONDS, 30 * looking) / each), math.ceil(len(seeds) / cores))
    batches = [seeds[start : start + size] for start in range(0, len(seeds), size)]
    if 2 * looking > size * each:
        return 0

    def untouched() -> bool:
        return (traces.inside(conditions), traces.outside()) == state

    context = multiprocessing.get_context("fork")
    forks = []
    pipes = []
    done = 0
    try:
        for number in range(min(cores, len(batches))):
            pipe, end = context.Pipe(duplex=False)
            pipes.append(pipe)
            fork = context.Process(target=_run_batches, args=[trial, batches[number::cores], untouched, end])
            with end, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                fork.start()
            forks.append(fork)
        for number in range(len(batches)):
            for result, printed in _receive(pipes[number % cores]):
                for name, text in printed:
                    getattr(sys, name).write(text)
                done += 1
                yield result
    except (EOFError, OSError):  # the kernel runs that batch itself, and so shows its error if it has one
        pass
    finally:
        for fork in forks:
            fork.kill()
            fork.join()
        for pipe in pipes:
            pipe.close()
    return done


def _receive(pipe: Any) -> Any:
    try:
        pipe.poll(None)
    except KeyboardInterrupt:  # the time is up; the fork was interrupted too, and says where
        with suppress(EOFError):
            if pipe.poll(1) and isinstance(place := pipe.recv(), tuple):
                _interrupt_at(*place)
        raise
    batch = pipe.recv()
    if isinstance(batch, tuple):
        _interrupt_at(*batch)
    return batch


def _interrupt_at(file: str, line: int) -> None:
    exec(compile("\n" * (line - 1) + "raise KeyboardInterrupt from None", file, "exec"))


def _run_batches(
    trial: Callable[[int], object], batches: Sequence[Sequence[int]], untouched: Callable[[], bool], pipe: Any
) -> NoReturn:
    printed: list[tuple[str, str]] = []

    def note(stream: str, text: str) -> None:
        printed.append((stream, text))

    try:
        gc.freeze()
        rehearsal.step_back(note, shown=lambda: os._exit(0), pools=None)
        _exit_before_writing()
        for batch in batches:
            results = []
            for seed in batch:
                results.append((trial(seed), printed))
                printed = []
            if not untouched():
                break
            pipe.send(results)
    except KeyboardInterrupt as interrupt:
        frames = traceback.walk_tb(interrupt.__traceback__)
        own = [(f.f_code.co_filename, line) for f, line in frames if f.f_globals.get("__name__") == "__main__"]
        if own:
            pipe.send(own[-1])
    finally:
        os._exit(0)


def _exit_before_writing() -> None:
    """Makes the fork exit before it changes a file, since the kernel runs a dropped batch again."""
    import resource

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _FILE_CHANGING_EVENTS or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            os._exit(0)

    sys.dont_write_bytecode = True
    sys.addaudithook(watch)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # for compiled code
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
