"""Keeps count of what each run has seen of the study's data, and settles a full stage's seeds and look."""

import secrets
from collections.abc import Iterable, Sequence

from ascientist.records.plans.plan import Plan
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs.draw import DataUse
from ascientist.records.runs.run import Run
from ascientist.store.datasets import Datasets
from ascientist.store.folder import Store


def note_uses(run: Run, uses: Iterable[DataUse]) -> None:
    for use in uses:
        if use not in run.data_uses:
            run.data_uses.append(use)


def design_uses(plan: Plan, data: Sequence[Dataset], split: str, full: bool) -> list[DataUse]:
    """`split` is the holder's name for the way in which it seals the rows."""
    digests = {item.name: item.digest for item in data}
    items = plan.stages.mini_pilot.count + plan.stages.pilot.count if plan.design.kind == "items" else 0
    uses = []
    for table in plan.design.tables:
        name, _, file = table.partition("/")
        uses.append(DataUse(data=name, file=file, digest=digests[name], split=split, items=items, full=full))
    return uses


def full_seed(run: Run, study_seed: int | None) -> int:
    """Drawn only now, so that no code can have been chosen for doing well on it."""
    return secrets.randbits(31) if study_seed is None else study_seed * 1_000_000 + run.seed


def settle_look(store: Store, run: Run, uses: Sequence[DataUse]) -> None:
    """Sets how many items the study's pilots have taken, and which look at its sealed rows the full stage is.

    It is the first where nothing is sealed, which the finding says.
    """
    run.look = 1
    for use in uses:
        others = _other_uses(store, [run.id], use)
        own = [each for each in _uses_of(run, use) if not each.full]
        others += _shown_outside_runs(store, use, [*others, own])
        alike = [each.items for earlier in (*others, own) for each in earlier if _splits_alike(each, use)]
        run.seen_items = max([use.items, *alike])
        looks = sum(any(each.full or not _splits_alike(each, use) for each in earlier) for earlier in (*others, own))
        looks += _was_read_whole(store, use)
        if use.split:
            run.look = max(run.look, 1 + looks)


def joint_look(store: Store, runs: Sequence[str], use: DataUse) -> int:
    """Gives the one look that these runs have together. Where nothing is sealed, every other run has had one."""
    others = _other_uses(store, runs, use)
    others += _shown_outside_runs(store, use, others)
    looks = sum(any(each.full or not use.split or not _splits_alike(each, use) for each in own) for own in others)
    return 1 + looks + _was_read_whole(store, use)


def _was_read_whole(store: Store, use: DataUse) -> bool:
    return Datasets(store.folder).was_read_whole("/".join(filter(None, (use.data, use.file))))


def _other_uses(store: Store, runs: Sequence[str], wanted: DataUse) -> list[list[DataUse]]:
    """Gives those of each other run, and of each joint test as one."""
    uses: dict[str, list[DataUse]] = {}
    for other in store.runs.using(wanted.data, wanted.digest):
        if other.id not in runs:
            uses.setdefault(other.joint.first_run if other.joint else other.id, []).extend(_uses_of(other, wanted))
    return list(uses.values())


def _uses_of(run: Run, wanted: DataUse) -> list[DataUse]:
    """Those of the same data, under any name and after any edit. A run from before format 6 has only its last."""
    uses = [*run.data_uses, *(DataUse(data=item.name, digest=item.digest) for item in run.opened)]
    if not run.plan.design.owned:  # whose code is kept from any table in a folder that may hold its answers
        uses += [DataUse(data="", digest=part.digest) for item in run.opened for part in item.parts if part.file]
    return _of_the_same_table(uses, wanted)


def _shown_outside_runs(store: Store, wanted: DataUse, of_runs: Sequence[Sequence[DataUse]]) -> list[list[DataUse]]:
    """Open rows that were only shown. Another split counts once, and not at all if a run is counted for it."""
    counted = [use for uses in of_runs for use in uses]
    shown = []
    for use in _of_the_same_table(Datasets(store.folder).shown(), wanted):
        if _splits_alike(use, wanted) or not any(_splits_alike(use, each) for each in counted):
            shown.append([use])
            counted.append(use)
    return shown


def _of_the_same_table(uses: Iterable[DataUse], wanted: DataUse) -> list[DataUse]:
    same = [use for use in uses if wanted.data == use.data or wanted.digest == use.digest]
    return [use for use in same if not (use.file and wanted.file) or use.file == wanted.file]


def _splits_alike(one: DataUse, other: DataUse) -> bool:
    """An edit to the table moves rows between its open and its sealed part."""
    return (one.split, one.digest) == (other.split, other.digest)
