"""The table of runs, with an index from which a report learns of the other runs without reading them."""

import json
from typing import NamedTuple

from ascientist.records.findings.history import MOST_LISTED, StudyTries, TrySummary, discovery_p
from ascientist.records.findings.question import QuestionKeys, question_keys, version_key
from ascientist.records.runs.run import Run
from ascientist.store.database import Database
from ascientist.store.tables import RecordTable


class OtherTries(NamedTuple):
    runs: int
    full_attempts: int
    # Oldest first: each version's first run and first result, the run before the own version began, and the latest.
    telling: list[TrySummary]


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

    def using(self, name: str, digest: str) -> list[Run]:
        """The runs whose record has this data set's name or digest, among which are all that used it."""
        return self.where("instr(record, ?) OR instr(record, ?)", json.dumps(name, ensure_ascii=False), digest)

    def other_tries(self, run: Run) -> OtherTries:
        """Counts the other runs of its question, and gives the few from which its history follows."""
        self._complete_index()
        own = self.number(run.id) or 0
        alike = " OR ".join(f"{key} = :{key}" for key in QuestionKeys._fields)
        others = f"FROM run_index WHERE number != :own AND ({alike})"
        with self._database.transaction(write=False) as db:
            values = {"own": own, **question_keys(run, self._idea_of(run.experiment))._asdict()}
            totals = "min(number), min(CASE WHEN has_result THEN number END), count(*), sum(full_attempts)"
            versions = {
                version: row
                for version, *row in db.execute(f"SELECT version, {totals} {others} GROUP BY version", values)
            }
            wanted = [number for first, first_result, _, _ in versions.values() for number in (first, first_result)]
            latest = db.execute(f"SELECT number {others} ORDER BY number DESC LIMIT {MOST_LISTED + 1}", values)
            wanted += [number for (number,) in latest]
            began = min(own, versions.get(version_key(run), [own])[0])
            before = f"SELECT number {others} AND number < :began ORDER BY number DESC LIMIT 1"
            wanted += [number for (number,) in db.execute(before, {**values, "began": began})]
            rows = db.execute(
                "SELECT 'run-' || number, version, has_result, full_attempts FROM run_index "
                "WHERE number IN (SELECT value FROM json_each(?)) ORDER BY number",
                [json.dumps(wanted)],
            ).fetchall()
        return OtherTries(
            runs=sum(runs for _, _, runs, _ in versions.values()),
            full_attempts=sum(attempts for _, _, _, attempts in versions.values()),
            telling=[TrySummary(*row) for row in rows],
        )

    def all_tries(self) -> StudyTries:
        self._complete_index()
        with self._database.transaction(write=False) as db:
            runs, attempts = db.execute("SELECT count(*), ifnull(sum(full_attempts), 0) FROM run_index").fetchone()
            (experiments,) = db.execute(
                "SELECT count(DISTINCT json_extract(record, '$.experiment')) FROM runs"
            ).fetchone()
        return StudyTries(runs=runs, experiments=experiments, full_attempts=attempts)

    def other_p_values(self, run: Run) -> list[float]:
        """Of the study's other findings."""
        self._complete_index()
        with self._database.transaction(write=False) as db:
            rows = db.execute("SELECT p FROM run_index WHERE p IS NOT NULL AND number != ?", [self.number(run.id)])
            return [p for (p,) in rows.fetchall()]

    def _index(self, run: Run) -> None:
        with self._database.transaction() as db:
            keys = question_keys(run, self._idea_of(run.experiment))
            _, *summary = TrySummary.of(run)
            values = (self.number(run.id), *keys, *summary, discovery_p(run))
            db.execute("INSERT OR REPLACE INTO run_index VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)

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
