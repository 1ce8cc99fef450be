"""Runs a few trials in the researcher's own kernel, on what a pilot may see. No result is stored."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from types import TracebackType
from typing import Any, cast

import pandas as pd

from ascientist import lab
from ascientist.errors import InputError, suggest
from ascientist.experiments.notebooks import afresh, live_cells
from ascientist.experiments.notebooks.execution import held_and_shown
from ascientist.experiments.notebooks.folders import named_files
from ascientist.experiments.notebooks.handover import WithHolder
from ascientist.experiments.notebooks.rendering import for_harness
from ascientist.lab import datasets as lab_data
from ascientist.lab import harness, host_channel
from ascientist.lab.arms import ExperimentError
from ascientist.lab.designs.client import HolderClient
from ascientist.models.gateway import Gateway
from ascientist.records.plans.plan import Plan, StageName
from ascientist.records.runs.draw import Draw
from ascientist.store import files
from ascientist.store.folder import PLAN_FILE
from ascientist.workflow.context.datasets import datasets, shown
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.plans.in_a_kernel import check_cell
from ascientist.workflow.plans.own_experiments import Given, from_this_kernel, plan_of_this_kernel
from ascientist.workflow.plans.repository import carry_repository, frozen_in

_OPEN_STAGES = ("mini_pilot", "pilot")
_DRAW = Draw(0, spread=True)  # a run's seed is its number, from 1


def try_out(workspace: Workspace, stage: str) -> pd.DataFrame:
    if stage not in _OPEN_STAGES:
        raise InputError(f'Only open data can be tried, so not the stage "{stage}"; {suggest(stage, _OPEN_STAGES)}')
    given = from_this_kernel(workspace)
    plan = _fitting(workspace, given.texts[PLAN_FILE])
    if plan.uses_model:
        workspace.connect_trials()
    with (
        _with_its_repository(workspace, plan, given.root) as beside,
        _as_in_a_sandbox(workspace, plan, cast(StageName, stage)),
    ):
        try:
            _define_afresh(workspace, given)
            return pd.DataFrame(harness.try_out(for_harness(plan, _DRAW), stage, _DRAW.seed, beside))
        except ExperimentError as error:
            raise InputError(" ".join([str(error), *getattr(error, "__notes__", [])])) from None
        except Exception as error:
            raise error.with_traceback(_from_the_code(error.__traceback__))  # noqa: B904


@contextmanager
def _with_its_repository(workspace: Workspace, plan: Plan, root: Path) -> Iterator[Path]:
    """Gives a folder that has the frozen repository, if the plan needs one. Its data are added to the study."""
    if not plan.has_a_repository or frozen_in(workspace, root):
        yield root
        return
    with tempfile.TemporaryDirectory(prefix=".trying-") as scratch:
        for name, text in carry_repository(workspace, plan, root).files.items():
            files.write(Path(scratch, name), text)
        yield Path(scratch)


def _define_afresh(workspace: Workspace, given: Given) -> None:
    """So that what is tried is what a sandbox would run, whatever the kernel has come to hold."""
    shell = live_cells.kernel_shell()
    modules = {given.root / name for name in named_files(given.root, given.cells, []).sources}
    harness.forget()
    for difference in afresh.differences(afresh.run_from_the_top(shell, given.cells, modules), shell.user_ns):
        workspace.progress.notice(difference)


def open_rows(workspace: Workspace) -> pd.DataFrame:
    plan = _fitting(workspace, plan_of_this_kernel())
    if not plan.design.owned:
        raise InputError("A simulation has no rows of its own. Name a table in the plan's design.")
    with _as_in_a_sandbox(workspace, plan, "pilot"):
        return HolderClient(for_harness(plan, _DRAW), "pilot", _DRAW.seed, None).open_rows()


def _fitting(workspace: Workspace, text: str) -> Plan:
    checked = check_cell(workspace.folder, text)
    if checked.plan is None:
        lines = [f"Line {fault.line + 1} of the %%plan cell: {fault.message}" for fault in checked.faults]
        raise InputError("\n".join(lines))
    return checked.plan


@contextmanager
def _as_in_a_sandbox(workspace: Workspace, plan: Plan, stage: StageName) -> Iterator[None]:
    """Within it the harness has this process for its host, and the data sets that the stage may see."""
    holder, data = held_and_shown(plan, stage, _DRAW, shown(workspace.folder, datasets(workspace.folder)))
    with closing(Gateway(workspace.live("a try-out"))) as gateway:
        host = WithHolder(gateway, holder) if holder else gateway

        def answer(message: dict[str, Any]) -> dict[str, Any]:
            return dict(json.loads(json.dumps(host.answer(json.loads(json.dumps(message))))))

        lent = {item.name: (item.path, json.loads(item.record)) for item in data}
        with host_channel.answered_by(answer), lab_data.lending(lent):
            yield


def _from_the_code(traceback: TracebackType | None) -> TracebackType | None:
    """The traceback from the first frame that is not the harness's, where `%debug` finds the trial's variables."""
    package = Path(lab.__file__).parents[1]
    own = traceback
    while own and Path(own.tb_frame.f_code.co_filename).is_relative_to(package):
        own = own.tb_next
    return own or traceback
