"""Many calls of a model at once."""

import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import TypeVar

from ascientist.errors import AscientistError, InputError, LimitReached, OutOfCredit

Job = TypeVar("Job")
Result = TypeVar("Result")
FAILURES_IN_A_ROW = 3


def concurrently(
    next_job: Callable[[list[Job]], Job | None],
    work: Callable[[Job], Result],
    workers: int,
    tell: Callable[[str], None],
) -> Iterator[tuple[Job, Result]]:
    """Results as they come. `next_job` is given the jobs under way, and returns None if no more is needed now.

    With several workers a failed job is passed over, unless it is the third in a row. Whatever ends the work is raised
    after the results of the jobs under way, which have been paid for.
    """
    done: SimpleQueue[tuple[Job, list[Result], BaseException | None]] = SimpleQueue()

    def attempt(job: Job) -> None:
        try:
            done.put((job, [work(job)], None))
        except BaseException as error:
            done.put((job, [], error))

    running: list[Job] = []
    failures, patience, ending = 0, FAILURES_IN_A_ROW if workers > 1 else 1, None
    while True:
        while not ending and len(running) < workers and (job := next_job(running)) is not None:
            running.append(job)
            # A daemon, so that Ctrl-C does not wait for the replies.
            threading.Thread(target=attempt, args=(job,), daemon=True).start()
        if not running:
            break
        job, results, error = done.get()
        running = [other for other in running if other is not job]
        if error is None:
            failures = 0
            yield job, results[0]
        elif isinstance(error, LimitReached) and workers > 1:
            workers -= 1  # each call under way holds its worst case, so fewer at once may still fit
        elif _passing(error) and (failures := failures + 1) < patience:
            tell(f"A call failed, and the rest go on. {error}")
        else:
            ending = ending or error
    if ending:
        raise ending


def _passing(error: BaseException) -> bool:
    """Whether the next call may well succeed."""
    return isinstance(error, AscientistError) and not isinstance(error, InputError | LimitReached | OutOfCredit)
