"""Whether a plan's design fits the study's data, which is asked before anything is paid for."""

from collections.abc import Iterator, Sequence

from ascientist.errors import suggest
from ascientist.records.base import Location
from ascientist.records.plans.plan import STAGES, Plan
from ascientist.records.runs.draw import Draw
from ascientist.sandbox.base import MountedData


def design_faults(
    plan: Plan, data: Sequence[MountedData], has_code: bool = False, quoting: bool = True
) -> Iterator[tuple[Location, str]]:
    """Where the rows of observations pass through code, only running it can tell whether they fit the claims.

    With `quoting`, a fault may suggest a cell of the open rows.
    """
    names = [item.name for item in data]
    for name in plan.design.fixed:
        if name not in names:
            yield ("design", "fixed"), f'the study has no data set "{name}"; {suggest(name, names)}'
    if not plan.design.owned:
        return
    # Imported here, since they need pandas and most plans do not.
    from ascientist.evidence.row_faults import row_faults
    from ascientist.experiments.notebooks.owned_data import owned_data
    from ascientist.lab.designs.holder import Misfit

    found: list[tuple[int, str]] = []
    for stage in ("pilot", "full") if plan.design.kind == "observations" else STAGES:
        try:
            holder = owned_data(plan, stage, Draw(0), data).holder
            holder.check()
        except Misfit as misfit:
            yield misfit.where, str(misfit)
            return
        if plan.design.kind == "observations" and not has_code and not found:
            among = "among the sealed rows, " if stage == "full" and plan.design.sealed else ""
            rows = holder.rows("claimed")
            for index, claim in enumerate(plan.claims):
                faults = row_faults(claim, rows, plan.design.cluster, quoting and not among)
                found += [(index, among + fault) for fault in faults]
    yield from ((("claims", index), fault) for index, fault in found)
