"""The table of operations."""

import re

from ascientist.records.work.operation import LIVE, Operation
from ascientist.store.database import Database
from ascientist.store.tables import RecordTable


class OperationTable(RecordTable[Operation]):
    """Jobs are numbered among themselves, as are the other operations, so an id is not a row's number."""

    def __init__(self, database: Database) -> None:
        super().__init__(database, Operation, "op", "status")

    @staticmethod
    def is_id(id: str) -> bool:
        return bool(re.fullmatch(r"(op|job)-[0-9]+", id.strip().lower()))

    def number(self, id: str) -> int | None:
        with self._database.transaction(write=False) as db:
            row = db.execute("SELECT number FROM operations WHERE id = ?", [id.strip().lower()]).fetchone()
        return row[0] if row else None

    def open(self) -> list[Operation]:
        """Those that are at work or have work left, oldest first."""
        live = ", ".join("?" for _ in LIVE)
        return self.where(
            f"json_extract(record, '$.unfinished') OR json_extract(record, '$.status') IN ({live})", *LIVE
        )

    def about(self, subject: str) -> list[Operation]:
        return self.where("json_extract(record, '$.subject') = ?", subject)

    def _new_id(self, record: Operation, number: int) -> str:
        prefix = "job" if record.detached else "op"
        with self._database.transaction() as db:
            (earlier,) = db.execute("SELECT count(*) FROM operations WHERE id GLOB ?", [f"{prefix}-*"]).fetchone()
            id = f"{prefix}-{earlier + 1}"
            db.execute("UPDATE operations SET id = ? WHERE number = ?", (id, number))
        return id
