"""The SQLite file, and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from ascientist.errors import AscientistError, InputError
from ascientist.store.migrations import MIGRATIONS


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._open = threading.local()
        self._writing = threading.Lock()  # threads queue here, since SQLite lets a writer starve among many
        with self.transaction(write=False) as db:
            if self._version(db) == len(MIGRATIONS):
                return
        with self.transaction() as db:
            for migration in MIGRATIONS[self._version(db) :]:
                for step in migration:
                    if isinstance(step, str):
                        db.execute(step)
                    else:
                        step(db, path.parent)
            db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _version(self, db: sqlite3.Connection) -> int:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise InputError(
                f"{self.path} has format {version}, and this ascientist reads up to {len(MIGRATIONS)}. "
                "Upgrade ascientist."
            )
        return version

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing, and alone among writers. A transaction inside another joins it."""
        if (joined := getattr(self._open, "db", None)) is not None:
            yield joined
            return
        try:
            turn = self._writing if write else nullcontext()
            with turn, closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as db:
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                self._open.db = db
                yield db
                db.execute("COMMIT")
        except sqlite3.DatabaseError as error:
            raise AscientistError(
                f"{self.path} cannot be used ({error}). Check that the disk has room and the folder "
                "is writable; if the file is damaged, restore it from a backup."
            ) from error
        finally:
            self._open.db = None
