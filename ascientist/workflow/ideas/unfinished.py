"""A batch of ideas that is under way: what was asked for, and what it has cost. Its file goes when it is done."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import Field, ValidationError

from ascientist.errors import InputError
from ascientist.records.base import Record
from ascientist.store import files


class Order(Record):
    count: int
    guidance: str
    papers: list[str]
    parents: list[str]


class IdeaBatch(Record):
    id: str = Field(default_factory=lambda: f"batch-{uuid.uuid4().hex[:8]}")
    order: Order
    budget_usd: float | None = None
    spent_usd: float = 0.0

    def save(self, study: Path) -> None:
        files.write(_folder(study) / f"{self.id}.json", self.model_dump_json(indent=2))


@contextmanager
def taken_up(study: Path, order: Order | None) -> Iterator[IdeaBatch]:
    """The latest unfinished batch of this order, or else a new one; with no order, the latest of any."""
    unfinished = []
    for path in sorted(_folder(study).glob("*.json"), key=lambda path: -path.stat().st_mtime):
        with suppress(OSError, ValidationError):
            unfinished.append(IdeaBatch.model_validate_json(path.read_bytes()).model_copy(update={"id": path.stem}))
    fitting = [batch for batch in unfinished if order in (None, batch.order)]
    for batch in [*fitting, *([IdeaBatch(order=order)] if order else [])]:
        lock = FileLock(study / ".cache" / f"{batch.id}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:  # another process is at it
            continue
        try:
            yield batch
        finally:
            lock.release()
        return
    raise InputError("No batch of ideas is waiting to be resumed. Start one with `ascientist ideas generate`.")


def close(study: Path, batch: IdeaBatch) -> None:
    (_folder(study) / f"{batch.id}.json").unlink(missing_ok=True)


def _folder(study: Path) -> Path:
    return study / "batches"
