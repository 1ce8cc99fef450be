"""Which rows the study has sealed, and how a coding agent's work is kept from them.

A table has sealed rows from the first time that a plan splits it. Another split of it, or all of it, would show some.
"""

from collections.abc import Mapping, Sequence

from ascientist.errors import Sealed
from ascientist.records.plans.carried import Carried
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs import design_words
from ascientist.records.runs.draw import DataUse, Draw
from ascientist.records.runs.run import Run
from ascientist.sandbox.base import MountedData
from ascientist.store.datasets import Datasets
from ascientist.store.folder import Store
from ascientist.text import joined
from ascientist.workflow.context.datasets import datasets, shown
from ascientist.workflow.context.people import acting_agent
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.runs.looks import design_uses


class SealedRows:
    """As the study stands when this is made."""

    def __init__(self, store: Store) -> None:
        self._data = {item.name: item for item in datasets(store.folder)}
        runs = [run for item in self._data.values() for run in store.runs.using(item.name, item.digest)]
        uses = {*Datasets(store.folder).shown(), *(use for run in runs for use in run.data_uses)}
        self._splits = [use for use in uses if use.split]

    def are_in(self, name: str) -> bool:
        return bool(self._splits_of(name))

    def opened_by(self, uses: Sequence[DataUse]) -> list[str]:
        """The data sets of which a pilot with these uses would see sealed rows."""
        opened = []
        for use in uses:
            earlier = [
                each for each in self._splits_of(use.data) if not (use.file and each.file) or each.file == use.file
            ]
            if earlier and not any((each.split, each.digest) == (use.split, use.digest) for each in earlier):
                opened.append(use.data)
        return list(dict.fromkeys(opened))

    def _splits_of(self, name: str) -> list[DataUse]:
        """Also those of a copy under another name, or in a folder."""
        digests = _digests(self._data.get(name))
        return [
            use
            for use in self._splits
            if use.data == name or digests & {use.digest, *_digests(self._data.get(use.data))}
        ]


def declared_uses(workspace: Workspace, plan: Plan, files: Mapping[str, str]) -> list[DataUse]:
    """How the plan's pilot is to use the study's data. A design that does not fit is left for its run to refuse."""
    data = datasets(workspace.folder)
    whole = _named_beside_the_design(plan, files)
    uses = [DataUse(data=item.name, digest=item.digest) for item in data if item.name in whole]
    if not plan.design.owned:
        return uses
    from ascientist.experiments.notebooks.owned_data import owned_data  # which needs pandas
    from ascientist.lab.designs.holder import Misfit

    try:
        holder = owned_data(plan, "pilot", Draw(0), shown(workspace.folder, data)).holder
    except Misfit:
        return uses
    return [*uses, *design_uses(plan, data, holder.split, full=False)]


def note_seen_outside_a_run(workspace: Workspace, plan: Plan, files: Mapping[str, str]) -> None:
    """Counts that the plan's open rows are seen. Raises Sealed where an agent would see sealed ones among them."""
    uses = declared_uses(workspace, plan, files)
    opened = SealedRows(workspace.store).opened_by(uses) if acting_agent() else []
    if opened:
        raise Sealed(
            f"The study has sealed rows in {joined(opened)}, and this plan would show some, since it splits the table "
            "in another way or uses all of it. Keep the earlier split. Or run a pilot of the new one first, which asks "
            "the researcher."
        )
    for use in uses:
        if use.data in plan.design.datasets:
            Datasets(workspace.folder).note_shown(use)


def for_a_sandbox(
    workspace: Workspace, plan: Plan, files: Mapping[str, str], data: Sequence[MountedData]
) -> Sequence[MountedData]:
    """An agent's code gets a data set with sealed rows only if its plan declares that, and so has had to ask."""
    if not acting_agent():
        return data
    sealed = SealedRows(workspace.store)
    declared = {*plan.design.datasets, *_named_beside_the_design(plan, files)}
    return [item for item in data if item.name in declared or not sealed.are_in(item.name)]


def has_had_sealed_rows(store: Store, run: Run, stage: str | None = None) -> bool:
    """Whether the code of that stage, or of the run's latest, was given rows that are sealed."""
    if (stage or run.stage) == "full" and design_words.seals(run.plan):
        return True
    read_whole = [use.data for use in run.data_uses if not use.split]
    return bool(read_whole) and any(map(SealedRows(store).are_in, read_whole))


def _named_beside_the_design(plan: Plan, files: Mapping[str, str]) -> set[str]:
    """The data sets that the code is meant to read whole."""
    carried = Carried.of(files)
    beside = [*carried.data.values(), *(carried.repository.data.values() if carried.repository else ())]
    return {*plan.design.fixed, *beside} - set(plan.design.datasets)


def _digests(item: Dataset | None) -> set[str]:
    return {item.digest, *(part.digest for part in item.parts if part.digest)} if item else set()
