"""Many calls of a model at once."""

import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import TypeVar

from ascientist.errors import AscientistError, InputError, LimitReached, OutOfCredit

Item = TypeVar("Item")
Result = TypeVar("Result")
FAILURES_IN_A_ROW = 3


def concurrently(
    next_item: Callable[[list[Item]], Item | None],
    work: Callable[[Item], Result],
    workers: int,
    tell: Callable[[str], None],
) -> Iterator[tuple[Item, Result]]:
    """Results as they come. `next_item` is given the items under way, and returns None if no more is needed now.

    With several workers a failed item is passed over, unless it is the third in a row. Whatever ends the work is raised
    after the results of the items under way, which have been paid for.
    """
    done: SimpleQueue[tuple[Item, list[Result], BaseException | None]] = SimpleQueue()

    def attempt(item: Item) -> None:
        try:
            done.put((item, [work(item)], None))
        except BaseException as error:
            done.put((item, [], error))

    running: list[Item] = []
    failures = 0
    patience = FAILURES_IN_A_ROW if workers > 1 else 1
    ending: BaseException | None = None
    while True:
        while not ending and len(running) < workers:
            item = next_item(running)
            if item is None:
                break
            running.append(item)
            # A daemon, so that Ctrl-C does not wait for the replies.
            threading.Thread(target=attempt, args=(item,), daemon=True).start()
        if not running:
            break
        item, results, error = done.get()
        running = [other for other in running if other is not item]
        if error is None:
            failures = 0
            yield item, results[0]
        elif isinstance(error, LimitReached) and workers > 1:
            workers -= 1  # each call under way holds its worst case, so fewer at once may still fit
        elif _is_transient(error):
            failures += 1
            if failures < patience:
                tell(f"A call failed, and the rest go on. {error}")
            else:
                ending = ending or error
        else:
            ending = ending or error
    if ending:
        raise ending


def _is_transient(error: BaseException) -> bool:
    """Whether the next call may well succeed."""
    return isinstance(error, AscientistError) and not isinstance(error, InputError | LimitReached | OutOfCredit)
