"""What the researcher's own kernel needs in order to run an experiment's cells."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

from ascientist.experiments.codeblocks.library import FOLDER
from ascientist.experiments.notebooks import live_cells
from ascientist.experiments.planning.plan_file import check_plan
from ascientist.lab import datasets
from ascientist.lab.scripts import act_as_a_script
from ascientist.records.plans.plan_file import PlanFile
from ascientist.shipped import shipped
from ascientist.text import as_pasted
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.plans import editing
from ascientist.workflow.plans.carrying import add_declared_data

_codeblock_folders = [str(shipped(FOLDER))]


def begin(shell: Any) -> None:
    """From now on the cells that run are known, and they run and import codeblocks as in a sandbox."""
    live_cells.watch(shell)
    act_as_a_script(shell)
    if FOLDER not in sys.modules:
        package = module_from_spec(ModuleSpec(FOLDER, None, is_package=True))
        package.__path__ = _codeblock_folders
        sys.modules[FOLDER] = package


def use_study(folder: Path) -> None:
    """The cells then find that study's data sets and its own codeblocks."""
    datasets.look_in(folder)
    _codeblock_folders[:] = [str(folder / FOLDER), str(shipped(FOLDER))]


def check_cell(study: Path | None, text: str) -> PlanFile:
    """A file beside the notebook that the plan names as its data is added to the study first."""
    text = as_pasted(text)
    plan, faults = check_plan(text)
    if plan is None or study is None:
        return editing.as_checked(text, plan, faults)
    workspace = Workspace(study)
    add_declared_data(workspace, plan, Path.cwd())
    datasets.withhold(plan.design.tables)
    workspace.start_study()
    return editing.check(workspace, text)
