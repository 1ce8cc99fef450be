"""The table of runs, with an index from which a report learns of the other runs without reading them."""

from ascientist.records.history import TrySummary, discovery_p
from ascientist.records.question import QuestionKeys, question_keys
from ascientist.records.run import Run
from ascientist.store.database import Database
from ascientist.store.tables import RecordTable


class RunTable(RecordTable[Run]):
    def __init__(self, database: Database) -> None:
        super().__init__(database, Run, "run", "status")

    def save(self, record: Run) -> None:
        with self._database.transaction():
            super().save(record)
            self._index(record)

    def of_experiment(self, experiment: str) -> list[Run]:
        """Oldest first."""
        self._complete_index()
        with self._database.transaction(write=False):
            origin = self._idea_of(experiment) or experiment
            runs = self.where("number IN (SELECT number FROM run_index WHERE origin = ?)", origin)
        return [run for run in runs if run.experiment == experiment]

    def other_tries(self, run: Run) -> list[TrySummary]:
        """Of the run's question, oldest first."""
        self._complete_index()
        alike = " OR ".join(f"{key} = ?" for key in QuestionKeys._fields)
        columns = "'run-' || number, version, has_result, full_attempts"
        query = f"SELECT {columns} FROM run_index WHERE number != ? AND ({alike})"
        with self._database.transaction(write=False) as db:
            keys = question_keys(run, self._idea_of(run.experiment))
            return list(map(TrySummary._make, db.execute(f"{query} ORDER BY number", (self.number(run.id), *keys))))

    def other_p_values(self, run: Run) -> list[float]:
        """Of the study's other findings."""
        self._complete_index()
        with self._database.transaction(write=False) as db:
            rows = db.execute("SELECT p FROM run_index WHERE p IS NOT NULL AND number != ?", [self.number(run.id)])
            return [p for (p,) in rows]

    def _index(self, run: Run) -> None:
        with self._database.transaction() as db:
            keys = question_keys(run, self._idea_of(run.experiment))
            _, *summary = TrySummary.of(run)
            values = (self.number(run.id), *keys, *summary, discovery_p(run))
            db.execute("INSERT OR REPLACE INTO run_index VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)

    def _complete_index(self) -> None:
        """A migration leaves the index empty. No run is ever removed, so the last number tells how many there are."""
        with self._database.transaction(write=False) as db:
            counts = "SELECT (SELECT count(*) FROM run_index), (SELECT ifnull(max(number), 0) FROM runs)"
            indexed, stored = db.execute(counts).fetchone()
        if indexed < stored:
            with self._database.transaction():
                for run in self.where("number NOT IN (SELECT number FROM run_index)"):
                    self._index(run)

    def _idea_of(self, experiment: str) -> str | None:
        query = "SELECT json_extract(record, '$.idea') FROM experiments WHERE number = ?"
        with self._database.transaction(write=False) as db:
            row = db.execute(query, [experiment.removeprefix("exp-")]).fetchone()
        return row[0] if row else None
