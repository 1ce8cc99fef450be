"""The rows that an experiment's pilot gets, to look at before its code is written."""

import pandas as pd

from ascientist.errors import InputError
from ascientist.experiments.notebooks.execution import held_and_shown
from ascientist.experiments.planning.plan_file import read_plan
from ascientist.records.runs.draw import Draw
from ascientist.store.folder import PLAN_FILE
from ascientist.workflow.context.datasets import datasets, shown
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.runs.sealed_rows import note_seen_outside_a_run


def open_rows_of(workspace: Workspace, id: str) -> pd.DataFrame:
    """The study remembers the split, so that a plan which later seals these rows counts this as a look."""
    store = workspace.store
    plan = read_plan(store.experiment_folder(store.experiments.get(id).id) / PLAN_FILE)
    if not plan.design.owned:
        raise InputError(f"{id} is a simulation, and has no rows of its own. Name a table in the plan's design.")
    holder, _ = held_and_shown(plan, "pilot", Draw(0), shown(workspace.folder, datasets(workspace.folder)))
    assert holder
    note_seen_outside_a_run(workspace, plan, {})
    return holder.to_look_at().reset_index(drop=True)
