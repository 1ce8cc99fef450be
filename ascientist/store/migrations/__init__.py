"""The steps that bring a stored study to the current format."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from ascientist.store.migrations import format_4

# SQL, or a function of the open database and the study's folder.
MigrationStep = str | Callable[[sqlite3.Connection, Path], None]

# A study's format is the number of migrations applied. Append to this list; never edit a released entry.
# Records are JSON, so a change to their keys needs an entry too. A function works on plain values and never on the
# records' classes, which go on changing.
MIGRATIONS: list[list[MigrationStep]] = [
    [
        *(
            f"CREATE TABLE {table} (number INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL)"
            for table in ("papers", "ideas", "experiments", "runs")
        ),
        """CREATE TABLE calls (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            run TEXT,
            input_tokens INTEGER NOT NULL,
            output_tokens INTEGER NOT NULL,
            cost_usd REAL,
            pending INTEGER NOT NULL,
            record TEXT NOT NULL
        )""",
        "CREATE INDEX calls_by_run ON calls (run)",
    ],
    [
        "CREATE TABLE jobs (number INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL)",
        # Each write gives its row the table's next revision, so that a view reads only what has changed.
        *(
            statement
            for table in ("papers", "ideas", "experiments", "runs", "jobs")
            for statement in (
                f"ALTER TABLE {table} ADD COLUMN revision INTEGER NOT NULL DEFAULT 1",
                f"CREATE INDEX {table}_by_revision ON {table} (revision)",
            )
        ),
    ],
    [],  # Calls and runs gain keys with defaults. An earlier release cannot read those, and now asks to be upgraded.
    [
        "ALTER TABLE jobs RENAME TO operations",
        "ALTER TABLE operations ADD COLUMN id TEXT",
        "UPDATE operations SET id = 'job-' || number",
        "CREATE UNIQUE INDEX operations_by_id ON operations (id)",
        "ALTER TABLE calls ADD COLUMN operations TEXT NOT NULL DEFAULT ''",
        "CREATE TABLE evidence (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
        """CREATE TABLE run_index (
            number INTEGER PRIMARY KEY,
            origin TEXT NOT NULL,
            code TEXT,
            comparison TEXT NOT NULL,
            hypothesis TEXT NOT NULL,
            wording TEXT NOT NULL,
            version TEXT NOT NULL,
            has_result INTEGER NOT NULL,
            full_attempts INTEGER NOT NULL,
            p REAL
        )""",
        format_4.split_runs,
        format_4.gather_operations,
    ],
    [],  # Data sets gain their options and the readings of their tables. Older ones are read again on first use.
    [],  # Plans of version 2. Runs gain their uses of data; those that do not say `spread_seeds` keep their seeds.
    [],  # Runs gain tunings and challenges, and results their checks. Earlier results list each check as not done.
    [],  # Runs gain comments and exploratory questions, their results logs, and their code the rest of its folder.
    [],  # Plans gain commands and a repository, and a study its searches.
    # A study gains its explorations, and runs their joint tests, curves and agents. The index is made anew, since it
    # took all plans of observations for one question.
    ["DELETE FROM run_index"],
]
