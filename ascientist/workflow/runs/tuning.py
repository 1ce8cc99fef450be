"""Tunes a run's latest code under its latest plan."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ascientist.errors import AscientistError
from ascientist.experiments.notebooks.execution import Execution
from ascientist.experiments.tuning.search import Search
from ascientist.records.runs.run import Run
from ascientist.records.runs.tuning import Try, Tuning
from ascientist.sandbox.base import MountedData
from ascientist.store import files
from ascientist.workflow.runs.executor import Executor

# A sandbox that is lost this often with no try ended in between is taken for the code's own doing.
_FRUITLESS_STARTS = 2


class TuningFailed(AscientistError):
    """No values could be chosen. The execution has the problem, its traceback and the notebook."""

    def __init__(self, execution: Execution) -> None:
        super().__init__(execution.problem)
        self.execution = execution


def tune(
    executor: Executor,
    run: Run,
    data: Sequence[MountedData],
    on_progress: Callable[[int, int], None],
    progress_file: Path | None = None,
) -> Tuning:
    """Searches each condition's `tune` on the pilot's trials, within the time limit of a full stage.

    The run need not be saved, and is not changed: its values hold once the result is added to `run.tunings`.
    `on_progress` gets the tries that are done and planned. With `progress_file`, a search that was cut short goes on
    where it was. Raises TuningFailed, and what the gateway does for a limit that is reached.
    """
    started = time.monotonic()
    search = Search(run.plan, run.seed, _read_tries(progress_file), lambda tries: _keep_tries(progress_file, tries))
    opened: set[str] = set()
    fruitless = 0
    while search.pending:
        done = len(search.tries)
        execution = executor.search(run, search, run.limits.full_seconds, data, on_progress)
        opened.update(execution.data)
        fruitless = 1 if len(search.tries) > done else fruitless + 1
        if execution.problem and (execution.ending not in ("kernel_died", "crashed") or fruitless >= _FRUITLESS_STARTS):
            raise TuningFailed(execution)
    return Tuning(
        iteration=run.iterations,
        plan=len(run.plans),
        chosen=search.chosen(),
        tries=search.tries,
        seconds=time.monotonic() - started,
        opened=sorted(opened),
    )


def _read_tries(path: Path | None) -> list[Try]:
    with suppress(OSError, ValidationError):
        if path:
            return TypeAdapter(list[Try]).validate_json(path.read_bytes())
    return []


def _keep_tries(path: Path | None, tries: list[Try]) -> None:
    if path:
        files.write(path, f"[{', '.join(each.model_dump_json() for each in tries)}]")
