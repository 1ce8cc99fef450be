"""The table of operations."""

from ascientist.records.operation import LIVE, Operation
from ascientist.store.database import Database
from ascientist.store.tables import RecordTable


class OperationTable(RecordTable[Operation]):
    """Jobs and other operations share one series of numbers."""

    def __init__(self, database: Database) -> None:
        super().__init__(database, Operation, "(?:op|job)", "status")

    def open(self) -> list[Operation]:
        """Those that are at work or have work left, oldest first."""
        live = ", ".join("?" for _ in LIVE)
        return self.where(
            f"json_extract(record, '$.unfinished') OR json_extract(record, '$.status') IN ({live})", *LIVE
        )

    def about(self, subject: str) -> list[Operation]:
        return self.where("json_extract(record, '$.subject') = ?", subject)

    def _new_id(self, record: Operation, number: int) -> str:
        return f"job-{number}" if record.detached else f"op-{number}"
