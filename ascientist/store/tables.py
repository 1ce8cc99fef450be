"""The records in the database."""

import gc
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Generic, TypeVar

from pydantic import ValidationError

from ascientist.errors import AscientistError, InputError
from ascientist.records.base import faults
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.records.plans.plan import Experiment
from ascientist.records.runs.run import Run
from ascientist.records.work.operation import Operation
from ascientist.store.database import Database

R = TypeVar("R", Paper, Idea, Experiment, Run, Operation)
_MANY_RECORDS = 1000


class RecordTable(Generic[R]):
    """Records of one kind, with ids such as idea-3."""

    def __init__(self, database: Database, kind: type[R], prefix: str, listed_by: str) -> None:
        self._database = database
        self._kind: type[R] = kind
        self._noun = kind.__name__.lower()
        self._prefix = prefix
        self._listed_by = listed_by

    def add(self, record: R) -> R:
        with self._database.transaction() as db:
            number = db.execute(f"INSERT INTO {self._noun}s (record) VALUES ('')").lastrowid
            record.id = self._new_id(record, number or 0)
            self.save(record)
        return record

    def save(self, record: R) -> None:
        with self._database.transaction() as db:
            values = (record.model_dump_json(round_trip=True), time.time_ns(), self.number(record.id))
            # By the clock too, so that it still rises after the newest row is removed.
            revision = f"(SELECT max(max(revision) + 1, ?) FROM {self._noun}s)"
            db.execute(f"UPDATE {self._noun}s SET record = ?, revision = {revision} WHERE number = ?", values)

    def get(self, id: str) -> R:
        with self._database.transaction(write=False) as db:
            row = db.execute(f"SELECT record FROM {self._noun}s WHERE number = ?", (self.number(id),)).fetchone()
        if row is None:
            raise InputError(f'This study has no {self._noun} "{id}". `ascientist {self._listed_by}` lists them.')
        return self._load(row[0])

    def all(self) -> list[R]:
        return self.where("1")

    def where(self, condition: str, *values: object) -> list[R]:
        """The records that meet a condition in SQL, oldest first."""
        with self._database.transaction(write=False) as db:
            rows = db.execute(f"SELECT record FROM {self._noun}s WHERE {condition} ORDER BY number", values).fetchall()
        return self._load_many([row[0] for row in rows])

    def changed(self, since: int) -> tuple[list[R], int, int]:
        """The records written after this revision, the revision now, and the number of all records."""
        with self._database.transaction(write=False) as db:
            query = f"SELECT number, revision, record FROM {self._noun}s WHERE revision > ?"
            rows = sorted(db.execute(query, (since,)))
            (total,) = db.execute(f"SELECT count(*) FROM {self._noun}s").fetchone()
        return self._load_many([row[2] for row in rows]), max((row[1] for row in rows), default=since), total

    def remove(self, id: str) -> R:
        with self._database.transaction() as db:
            record = self.get(id)
            db.execute(f"DELETE FROM {self._noun}s WHERE number = ?", (self.number(id),))
        return record

    @contextmanager
    def editing(self, id: str) -> Iterator[R]:
        """The record, saved on the way out, with no other writer in between."""
        with self._database.transaction():
            record = self.get(id)
            yield record
            self.save(record)

    def _load_many(self, records: list[str]) -> list[R]:
        with _collector_paused() if len(records) > _MANY_RECORDS else nullcontext():
            return [self._load(record) for record in records]

    def _new_id(self, record: R, number: int) -> str:
        return f"{self._prefix}-{number}"

    def _load(self, record: str) -> R:
        try:
            return self._kind.model_validate_json(record)
        except ValidationError as error:
            raise AscientistError(
                f"{self._database.path} holds a record that cannot be read ({faults(error)[0][1]}) "
                "Upgrade ascientist, or restore the file from a backup."
            ) from error

    def number(self, id: str) -> int | None:
        match = re.fullmatch(rf"{self._prefix}-([0-9]{{1,12}})", id.strip().lower())
        return int(match[1]) if match else None


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pauses the garbage collector, and leaves it as it was. Its passes over so many records triple a load's time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # what another has frozen stays frozen
            gc.freeze()
            gc.unfreeze()  # the records are now among the oldest objects, and spared the passes that get them there
        if was_enabled:
            gc.enable()
