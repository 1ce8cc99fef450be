"""A model's reading of a run's code. It can add a flag, and never clears one."""

from dataclasses import replace

from ascientist.errors import InputError
from ascientist.experiments.building.opinion import read_code
from ascientist.records.runs.run import Run
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.findings.run_reports import write_reports


def add_opinion(workspace: Workspace, run: Run, recall: bool = False) -> None:
    role = workspace.settings.models.reviewing_role()
    run.add_opinion(read_code(replace(workspace.agent(role, run.id), recall=recall), run))


def ask_opinion(workspace: Workspace, id: str) -> Run:
    """Adds a model's opinion to a run, or to an experiment's latest."""
    store = workspace.store
    runs = runs_of(store, id)
    if not runs or runs[-1].status != "completed":
        raise InputError(f"{id} has no results to read. Run it first, with `ascientist run {id}`.")
    with store.working_on(runs[-1].id):
        read = store.runs.get(runs[-1].id)
        add_opinion(workspace, read)
        with store.runs.editing(read.id) as run:  # people may have rated it or commented meanwhile
            run.opinion, run.opinion_flags = read.opinion, read.opinion_flags
            run.usage = store.calls.usage(run.id)
        write_reports(store, run)
    return run
