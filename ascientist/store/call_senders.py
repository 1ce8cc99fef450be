"""Which condition first sent each of a run's calls, by the log of model calls."""

from ascientist.store.database import Database


def first_senders(database: Database, run: str) -> dict[str, str]:
    """By the key of each call that a trial made."""
    query = (
        "SELECT json_extract(record, '$.key'), json_extract(record, '$.step.subject') FROM calls "
        "WHERE run = ? ORDER BY number DESC"
    )
    with database.transaction(write=False) as db:
        return {key: condition for key, condition in db.execute(query, [run]) if key}
