"""Keeping a snapshot up to date by reading only what has changed."""

from typing import Any

from ascientist.errors import InputError
from ascientist.records.work.snapshot import Snapshot
from ascientist.store.doings import latest_doings
from ascientist.workflow.context import run_status
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations import status


def refresh(workspace: Workspace, snapshot: Snapshot) -> set[str]:
    """Updates the snapshot, and returns the names of its changed parts. An unchanged record stays the same object."""
    store = workspace.store
    parts: dict[str, Any] = {}
    revisions = dict(snapshot.revisions)
    with store.database.transaction(write=False):
        for name in ("papers", "ideas", "experiments", "runs", "operations"):
            table = getattr(store, name)
            known = getattr(snapshot, name)
            written, revisions[name], total = table.changed(revisions.get(name, 0))
            parts[name] = known | {record.id: record for record in written} if written else known
            if len(parts[name]) != total:  # one was removed
                parts[name] = {record.id: record for record in table.all()}
        parts["usage"] = store.calls.usage()
    # A process that is killed writes nothing, so its end shows only in its lock.
    parts["runs"] = {id: run_status.as_it_stands(store, run) for id, run in parts["runs"].items()}
    parts["operations"] = {id: status.as_it_stands(store, record) for id, record in parts["operations"].items()}
    parts["doings"] = latest_doings(store.folder)
    try:
        parts |= {"settings": workspace.settings, "problem": ""}
    except InputError as error:
        parts["problem"] = str(error)
    changed = {name for name, part in parts.items() if part != getattr(snapshot, name)}
    for name in changed:
        setattr(snapshot, name, parts[name])
    snapshot.revisions = revisions
    return changed
