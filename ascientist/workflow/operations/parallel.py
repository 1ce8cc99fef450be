"""Many pieces of work at once, as far as the cluster has room. With no cluster, one after another.

A run's seeds follow from its number, so make runs in the calling thread, whose order no cluster changes. Which runs a
spent budget stops does depend on timing.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from contextvars import copy_context
from queue import Empty, SimpleQueue
from typing import TypeVar

from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations.cancellation import Cancelled, cancellable, interrupt

Item = TypeVar("Item")
Result = TypeVar("Result")
_SECONDS_TO_CLEAN_UP = 10


def in_parallel(
    workspace: Workspace, items: Iterable[Item], work: Callable[[Item], Result]
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, as they end. `items` is read in the calling thread, one each time there is room.

    After an error nothing new starts, and it is raised when the rest have ended. Ctrl-C and a cancel stop them all.
    """
    if workspace.cluster is None:
        yield from ((item, work(item)) for item in items)
        return
    ended: SimpleQueue[tuple[threading.Thread, Item, list[Result], BaseException | None]] = SimpleQueue()
    cancelled = threading.Event()

    def attempt(item: Item) -> None:
        try:
            with cancellable(cancelled.is_set):
                result = work(item)
            ended.put((threading.current_thread(), item, [result], None))
        except BaseException as error:
            ended.put((threading.current_thread(), item, [], error))

    left = iter(items)
    more = True
    running: set[threading.Thread] = set()
    failure: BaseException | None = None
    try:
        while more or running:
            while more and ended.empty() and len(running) < workspace.cluster.room():
                try:
                    item = next(left)
                except StopIteration:
                    more = False
                except Exception as error:
                    more = False
                    failure = error
                else:
                    # With the caller's context, which says what operation the work is for.
                    thread = threading.Thread(target=copy_context().run, args=[attempt, item], daemon=True)
                    running.add(thread)
                    thread.start()
            with suppress(Empty):
                thread, item, results, raised = ended.get(timeout=0.2)
                running.remove(thread)
                if raised:
                    more = False
                    failure = failure or raised
                else:
                    yield item, results[0]
    except Cancelled:
        cancelled.set()
        raise
    finally:
        _stop(running, by_interrupt=not cancelled.is_set())
    if failure:
        raise failure


def _stop(threads: Iterable[threading.Thread], by_interrupt: bool) -> None:
    """Lets the threads end. One that waits for a model's reply stops only when that comes, and is not waited for."""
    deadline = time.monotonic() + _SECONDS_TO_CLEAN_UP
    alive = [thread for thread in threads if thread.is_alive()]
    if by_interrupt:
        for thread in alive:
            interrupt(thread.ident or 0, KeyboardInterrupt)
    for thread in alive:
        thread.join(max(0, deadline - time.monotonic()))
