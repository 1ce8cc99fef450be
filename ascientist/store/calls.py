"""The log of model calls."""

from collections.abc import Sequence

from pydantic import ValidationError

from ascientist.errors import AscientistError
from ascientist.records.base import faults
from ascientist.records.work.call import Call, Reply, Usage
from ascientist.store.database import Database


class Calls:
    """The log of model calls. A call enters at its worst-case cost and is settled when it ends."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def reserve(
        self, call: Call, input_tokens: int, output_tokens: int, cost_usd: float | None, operations: Sequence[int] = ()
    ) -> int:
        """`operations` are the numbers of the one that makes the call, and of those that it is a part of."""
        with self.database.transaction() as db:
            values = (call.run, input_tokens, output_tokens, cost_usd, call.model_dump_json(), _path(operations))
            return db.execute("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, 1, ?, ?)", values).lastrowid or 0

    def settle_as_reserved(self, number: int, call: Call) -> None:
        """For a reply that came, and does not say what it cost."""
        with self.database.transaction() as db:
            (call.cost_usd,) = db.execute("SELECT cost_usd FROM calls WHERE number = ?", [number]).fetchone()
            db.execute("UPDATE calls SET pending = 0, record = ? WHERE number = ?", (call.model_dump_json(), number))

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
        if run:
            return self._total("pending <= ? AND run = ?", pending, run)
        return self._total("pending <= ?", pending)

    def usage_of_operation(self, operation: int, *, pending: bool = False, with_runs: bool = True) -> Usage:
        """What an operation has used, with all its parts."""
        condition = "pending <= ? AND instr(operations, ?) AND (? OR run IS NULL)"
        return self._total(condition, pending, _path([operation]), with_runs)

    def last_number(self) -> int:
        with self.database.transaction(write=False) as db:
            return int(db.execute("SELECT ifnull(max(number), 0) FROM calls").fetchone()[0])

    def _total(self, condition: str, *values: object) -> Usage:
        with self.database.transaction(write=False) as db:
            row = db.execute(
                "SELECT count(*), total(input_tokens), total(output_tokens), total(cost_usd), "
                f"total(CASE WHEN cost_usd IS NULL THEN input_tokens + output_tokens END) FROM calls WHERE {condition}",
                values,
            ).fetchone()
        return Usage(calls=row[0], input_tokens=row[1], output_tokens=row[2], priced_usd=row[3], unpriced_tokens=row[4])

    def has_reply_of(self, model: str) -> bool:
        answered = "pending = 0 AND input_tokens > 0 AND json_extract(record, '$.error') IS NULL"
        query = f"SELECT 1 FROM calls WHERE {answered} AND json_extract(record, '$.model') = ?"
        with self.database.transaction(write=False) as db:
            return db.execute(f"{query} ORDER BY number DESC LIMIT 1", (model,)).fetchone() is not None

    def reply_to(self, asked: Call, within: tuple[int, int] | None = None) -> Reply | None:
        """The latest reply that the same run, or no run, had from this model to these messages at this step.

        `within` narrows that to an operation's calls, up to the call of the given number.
        """
        query = "SELECT record FROM calls WHERE run IS ? AND pending = 0 AND json_extract(record, '$.step.subject') = ?"
        values: list[object] = [asked.run, asked.step.subject]
        if within:
            query += " AND instr(operations, ?) AND number <= ?"
            values += [_path([within[0]]), within[1]]
        with self.database.transaction(write=False) as db:
            rows = db.execute(f"{query} ORDER BY number DESC", values).fetchall()
        for call in (Call.model_validate_json(row[0]) for row in rows):
            same = (call.step, call.model, call.messages) == (asked.step, asked.model, asked.messages)
            if same and call.usable_reply:
                return call.reply
        return None

    def all(self, run: str | None = None) -> list[Call]:
        where, values = ("WHERE run = ?", [run]) if run else ("", [])
        with self.database.transaction(write=False) as db:
            rows = db.execute(f"SELECT record FROM calls {where} ORDER BY number", values).fetchall()
        try:
            return [Call.model_validate_json(row[0]) for row in rows]
        except ValidationError as error:
            raise AscientistError(
                f"{self.database.path} holds a model call that cannot be read ({faults(error)[0][1]}) "
                "Upgrade ascientist, or restore the file from a backup."
            ) from error


def _path(operations: Sequence[int]) -> str:
    """Such as /3/7/, in which /3/ finds the calls of operation 3 and of all its parts."""
    return "/" + "".join(f"{number}/" for number in operations)
