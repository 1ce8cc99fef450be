"""The notebook of rules 1 to 4. Stored notebooks are compared with it and rerun as it, so it must not change."""

import pprint
from collections.abc import Mapping, Sequence
from typing import Any

from nbformat import NotebookNode

from ascientist.experiments.notebooks.layout import OWN_PREFIX, TRIALS_SOURCE, code_cell, prose_cell, set_up_source
from ascientist.lab.protocol import TRIALS_CELL
from ascientist.records.plans.plan import Plan, StageName
from ascientist.records.runs.versions import Cell
from ascientist.text import markdown

_TRIALS_PROSE = {
    "simulation": "## Trials\n\nEvery condition runs on the same seeds.",
    "prediction": "## Trials\n\nEvery condition gets the same rows. The host keeps the test rows' targets, and scores.",
    "items": "## Trials\n\nEvery condition gets the same items, which no other stage has.",
    "observations": "## Rows\n\nThe pilots get the open rows, and the full stage the sealed ones, if any are sealed.",
}


def earlier_cells(
    plan: Plan, cells: Sequence[Cell], stage: StageName, seed: int, values: Mapping[str, Any], rules: int
) -> list[NotebookNode]:
    parameters = (
        f'stage = "{stage}"  # mini_pilot, pilot or full\n'
        f"seed = {seed}  # another number draws other trials\n"
        "trials = None  # None: as many as the plan gives the stage"
    )
    figures = [
        claim.kind.figure_cell(number) if plan.version == 1 else f"results.show_claim({number})"
        for number, claim in enumerate(plan.claims, 1)
    ] or [f"results.show({', '.join(map(repr, (metric, *plan.conditions)))})" for metric in plan.metrics]
    written = pprint.pformat(values, width=100, sort_dicts=False).replace("\n", "\n" + " " * len("plan = "))
    own = [
        (code_cell if cell.kind == "code" else prose_cell)(f"{OWN_PREFIX}{position}", cell.source)
        for position, cell in enumerate(cells, 1)
    ]
    return [
        prose_cell("plan", *_introduction(plan, rules)),
        code_cell("parameters", parameters, ["parameters"]),
        code_cell("set-up", set_up_source(written)),
        prose_cell("conditions", "## Conditions" if plan.conditions else "## Preparing the rows"),
        *own,
        prose_cell("results", _TRIALS_PROSE[plan.design.kind]),
        code_cell(TRIALS_CELL, TRIALS_SOURCE),
        code_cell("analysis", "results.describe()"),
        *(code_cell(f"figure-{number}", source) for number, source in enumerate(dict.fromkeys(figures), 1)),
    ]


def _introduction(plan: Plan, rules: int) -> list[str]:
    return [
        f"# {markdown(plan.title)}",
        f"**{'The question behind the claims' if rules > 2 else 'Hypothesis'}.** {markdown(plan.hypothesis)}",
        f"**Unit.** {markdown(plan.unit)}",
        "\n".join(f"- `{name}`: {markdown(about)}" for name, about in plan.conditions.items()),
        *(f"**Claim {n}.** {markdown(claim.statement(rules))}." for n, claim in enumerate(plan.claims, 1)),
    ]
