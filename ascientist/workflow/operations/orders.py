"""What a command was asked to do, kept until it is done, so that `resume` also does the part that had not begun."""

import uuid
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from pkgutil import resolve_name

from filelock import FileLock, Timeout
from pydantic import Field, JsonValue, ValidationError

from ascientist.errors import InputError
from ascientist.records.base import Record
from ascientist.records.run import Batch
from ascientist.store import files
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations.cancellation import Cancelled

# Each is called as function(workspace, **arguments), goes on from what the study holds, and returns a Batch.
TASKS = {
    "run": "ascientist.workflow.runs.lifecycle:go_on",
    "batch": "ascientist.workflow.discovery.batches:run_batch",
    "discover": "ascientist.workflow.discovery.single_pass:discover",
}


class Order(Record):
    id: str = Field(default_factory=lambda: uuid.uuid4().hex[:12], pattern="^[0-9a-f]+$")
    task: str
    arguments: dict[str, JsonValue]
    runs: list[str] = Field(default_factory=list, description="those that count toward it")
    ideas: list[str] = Field(default_factory=list, description="those that `discover` has yet to try")
    generated: bool = Field(default=False, description="whether it has asked for its new ideas")

    def save(self, study: Path) -> None:
        files.write(self._path(study), self.model_dump_json(indent=2))

    def close(self, study: Path) -> None:
        self._path(study).unlink(missing_ok=True)

    @contextmanager
    def held(self, study: Path) -> Iterator[bool]:
        """Whether this thread has it in hand, which it cannot while another command does."""
        lock = FileLock(self._path(study).with_suffix(".lock"), is_singleton=True)
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            yield False
            return
        try:
            yield True
        finally:
            lock.release()
            if not self._path(study).exists():
                with suppress(OSError):
                    Path(lock.lock_file).unlink()

    def _path(self, study: Path) -> Path:
        return _folder(study) / f"{self.id}.json"


@contextmanager
def standing(workspace: Workspace, task: str, **arguments: JsonValue) -> Iterator[Order]:
    """An unfinished order for the same work, or else a new one. It stands until the block ends or is cancelled."""
    study, new = workspace.store.folder, Order(task=task, arguments=arguments)
    with closing(waiting(study)) as earlier:
        order = next((order for order in earlier if (order.task, order.arguments) == (task, arguments)), new)
        with order.held(study):
            try:
                order.save(study)
                yield order
                order.close(study)
            except (Cancelled, InputError) as error:
                if isinstance(error, Cancelled) or (order is new and not order.runs):
                    order.close(study)
                raise


def waiting(study: Path) -> Generator[Order, None, None]:
    """The unfinished orders that no other command works on, oldest first. Each is held until the next is asked for."""
    for order in _unfinished(study):
        with order.held(study) as free:
            # Read again, since another command may have taken it further in between.
            yield from (now for now in _unfinished(study) if free and now.id == order.id)


def carry_out(workspace: Workspace, order: Order) -> Batch:
    batch: Batch = resolve_name(TASKS[order.task])(workspace, **order.arguments)
    return batch


def _unfinished(study: Path) -> list[Order]:
    found = []
    for path in _folder(study).glob("*.json"):
        with suppress(OSError, ValidationError):
            found.append((path.stat().st_mtime, Order.model_validate_json(path.read_bytes())))
    return [order for _, order in sorted(found, key=lambda pair: pair[0]) if order.task in TASKS]


def _folder(study: Path) -> Path:
    return study / ".orders"
