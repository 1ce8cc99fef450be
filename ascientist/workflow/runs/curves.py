"""Challenges a claim about rows with other reasonable analyses. That takes no model and no sandbox."""

from collections.abc import Sequence

from ascientist.records.runs.challenge import Query
from ascientist.records.runs.run import Run
from ascientist.records.runs.specifications import CHALLENGER, Curve
from ascientist.sandbox.base import MountedData
from ascientist.workflow.context.datasets import datasets, shown
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.runs.source import FaultyFiles


def can_have_curves(run: Run) -> bool:
    """Rows that passed through code no longer match the table's other columns."""
    if run.plan.design.kind != "observations" or run.passed != "full" or run.versions[-1].cells:
        return False
    from ascientist.evidence.specifications.curve import has_a_curve  # which needs pandas

    return all(map(has_a_curve, run.plan.claims))


def add_curves(workspace: Workspace, run: Run) -> None:
    """Gives the run its curves, and a question for each that only the researcher can settle."""
    data = datasets(workspace.folder)
    digests = {item.name: item.digest for item in data}
    if changed := [item.entry for item in run.data if digests.get(item.name) != item.digest]:
        raise FaultyFiles(f"{changed[0]} was changed or removed after {run.id} used it. Restore it, and try again.")
    workspace.progress.step(f"{run.id}: trying other controls, codings and clusters")
    run.curves = curves_of(run, shown(workspace.folder, data))
    if run.curves:
        run.challengers.append(CHALLENGER)
    for curve in run.curves:
        claim = run.claims[curve.claim - 1]
        if claim.verdict == "support" and not curve.having("fails", claim) and (text := curve.question(claim)):
            run.questions.append(Query(text=text, author=CHALLENGER))


def curves_of(run: Run, data: Sequence[MountedData]) -> list[Curve]:
    from ascientist.evidence.specifications.curve import curve_of, sample_of
    from ascientist.experiments.notebooks.owned_data import table_named
    from ascientist.lab.designs.derived import with_derived
    from ascientist.lab.designs.observations import divide

    design = run.plan.design
    (name,) = design.tables
    table = with_derived(table_named(name, data).reset_index(drop=True), design.derive)
    division = divide(table, design.model_dump())
    open_rows = sample_of(table, division.open)
    rows = table[division.sealed if design.sealed else division.open].reset_index(drop=True)
    curves = [curve_of(place, claim, design, open_rows, rows) for place, claim in enumerate(run.plan.claims, 1)]
    return [curve for curve in curves if curve]
