"""Holding a plan against the study's data."""

from ascientist.experiments.planning.design_fit import design_faults
from ascientist.records.base import Location
from ascientist.records.plans.plan import Plan
from ascientist.workflow.context.bundled_data import PREFIX
from ascientist.workflow.context.datasets import add_data, datasets, shown
from ascientist.workflow.context.people import acting_agent
from ascientist.workflow.context.workspace import Workspace


def misfits(workspace: Workspace, plan: Plan, has_code: bool = False) -> list[tuple[Location, str]]:
    """Each way in which the plan's design does not fit the study's data."""
    if not plan.design.owned and not plan.design.fixed:
        return []
    quoting = not acting_agent()  # whose plan may have for open rows what another has sealed
    return list(design_faults(plan, shown(workspace.folder, datasets(workspace.folder)), has_code, quoting))


def fit_a_models_plan(workspace: Workspace, plan: Plan) -> list[tuple[Location, str]]:
    """Adds each of scikit-learn's data sets that the plan names and the study lacks, and then gives the misfits."""
    named = [*plan.design.tables, *plan.design.fixed]
    for name in workspace.resources().not_added(named) if named else ():
        workspace.progress.step(f"Adding scikit-learn's data set {name}, which the plan names")
        add_data(workspace.folder, workspace.progress.step, workspace.start_study, PREFIX + name, None)
    return misfits(workspace, plan)
