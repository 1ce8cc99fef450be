"""The files that results rest on. They are kept in the database, where no editor reaches them."""

import hashlib

from ascientist.errors import AscientistError
from ascientist.store.database import Database


class EvidenceFiles:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keep(self, content: bytes) -> str:
        """Returns the SHA-256 by which it is read."""
        digest = hashlib.sha256(content).hexdigest()
        with self._database.transaction() as db:
            db.execute("INSERT OR IGNORE INTO evidence VALUES (?, ?)", (digest, content))
        return digest

    def read(self, digest: str) -> bytes:
        with self._database.transaction(write=False) as db:
            row = db.execute("SELECT content FROM evidence WHERE digest = ?", [digest]).fetchone()
        if row is None:
            raise AscientistError(f"{self._database.path} lacks a result's evidence. Restore it from a backup.")
        return bytes(row[0])
