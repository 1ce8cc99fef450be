"""The records in the database."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from pydantic import ValidationError

from ascientist.errors import AscientistError, InputError
from ascientist.records.base import faults
from ascientist.records.call import Call, Usage
from ascientist.records.idea import Idea
from ascientist.records.paper import Paper
from ascientist.records.plan import Experiment
from ascientist.records.run import Run
from ascientist.store.database import Database

R = TypeVar("R", Paper, Idea, Experiment, Run)


class Table(Generic[R]):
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
            record.id = f"{self._prefix}-{number}"
            self.save(record)
        return record

    def save(self, record: R) -> None:
        with self._database.transaction() as db:
            values = (record.model_dump_json(), self.number(record.id))
            db.execute(f"UPDATE {self._noun}s SET record = ? WHERE number = ?", values)

    def get(self, id: str) -> R:
        with self._database.transaction(write=False) as db:
            row = db.execute(f"SELECT record FROM {self._noun}s WHERE number = ?", (self.number(id),)).fetchone()
        if row is None:
            raise InputError(f'This study has no {self._noun} "{id}". `ascientist {self._listed_by}` lists them.')
        return self._load(row[0])

    def all(self) -> list[R]:
        with self._database.transaction(write=False) as db:
            rows = db.execute(f"SELECT record FROM {self._noun}s ORDER BY number").fetchall()
        return [self._load(row[0]) for row in rows]

    @contextmanager
    def editing(self, id: str) -> Iterator[R]:
        """The record, saved on the way out, with no other writer in between."""
        with self._database.transaction():
            record = self.get(id)
            yield record
            self.save(record)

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


class Calls:
    """The log of model calls. A call enters at its worst-case cost and is settled when it ends."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def reserve(self, call: Call, input_tokens: int, output_tokens: int, cost_usd: float | None) -> int:
        with self.database.transaction() as db:
            values = (call.run, input_tokens, output_tokens, cost_usd, call.model_dump_json())
            return db.execute("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, 1, ?)", values).lastrowid or 0

    def settle(self, number: int, call: Call) -> None:
        tokens = (call.reply.input_tokens, call.reply.output_tokens) if call.reply else (0, 0)
        with self.database.transaction() as db:
            db.execute(
                "UPDATE calls SET input_tokens = ?, output_tokens = ?, cost_usd = ?, pending = 0, record = ? "
                "WHERE number = ?",
                (*tokens, call.cost_usd, call.model_dump_json(), number),
            )

    def usage(self, run: str | None = None, *, pending: bool = False) -> Usage:
        """What the study, or one run, has used. `pending` adds the worst case of calls with no known end."""
        where, values = ("AND run = ?", [run]) if run else ("", [])
        with self.database.transaction(write=False) as db:
            row = db.execute(
                "SELECT count(*), total(input_tokens), total(output_tokens), total(cost_usd), "
                "total(CASE WHEN cost_usd IS NULL THEN input_tokens + output_tokens END) "
                f"FROM calls WHERE pending <= ? {where}",
                [pending, *values],
            ).fetchone()
        return Usage(calls=row[0], input_tokens=row[1], output_tokens=row[2], priced_usd=row[3], unpriced_tokens=row[4])

    def all(self) -> list[Call]:
        with self.database.transaction(write=False) as db:
            rows = db.execute("SELECT record FROM calls ORDER BY number").fetchall()
        return [Call.model_validate_json(row[0]) for row in rows]
