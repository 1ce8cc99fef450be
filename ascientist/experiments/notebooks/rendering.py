"""Renders a plan and its cells as a notebook that a person can read and papermill can execute."""

import hashlib
import json
import pprint
from collections.abc import Sequence
from typing import Any

from nbformat import NotebookNode, v4

from ascientist.lab.protocol import TRIALS_CELL
from ascientist.records.plans.plan import Plan, StageName
from ascientist.records.plans.space import middle_values
from ascientist.records.runs.cell_numbers import positions
from ascientist.records.runs.draw import Draw
from ascientist.records.runs.finding import ClaimResult, Finding
from ascientist.records.runs.stage_result import CURRENT_RULES
from ascientist.records.runs.versions import Cell
from ascientist.text import markdown

OWN_PREFIX = "experiment-"
VERDICT_CELL = "verdict"
_TRIALS_PROSE = {
    "simulation": "## Trials\n\nEvery condition runs on the same seeds.",
    "prediction": "## Trials\n\nEvery condition gets the same rows. The host keeps the test rows' targets, and scores.",
    "items": "## Trials\n\nEvery condition gets the same items, which no other stage has.",
    "observations": "## Rows\n\nThe pilots get the open rows, and the full stage the sealed ones, if any are sealed.",
}
_TUNING_PROSE = (
    "## Tuning\n\nThe host proposes values, and each is tried on the pilot's trials. To try some by hand, "
    'write them under "tuned" in the set-up cell, and call `lab.run_trials()` in place of the cell below.'
)


def for_harness(plan: Plan, draw: Draw) -> dict[str, Any]:
    """The plan as the notebook and the holder of its data read it."""
    written = plan.written()
    values: dict[str, Any] = {"conditions": list(plan.conditions)}
    values |= {key: written[key] for key in ("metrics", "claims", "stages", "uses_model") if key in written}
    if plan.version == 2:
        values = {"version": 2, "design": plan.design.model_dump(mode="json"), "over": plan.factors, **values}
        values["metrics"] = {name: each.model_dump(exclude_defaults=True) for name, each in plan.metrics.items()}
        values["stages"] = plan.stages.model_dump(exclude_defaults=True)
    if plan.tune or draw.tuned:  # the middle values stand in until there are chosen ones
        tuned = {**{name: middle_values(spaces) for name, spaces in plan.tune.items()}, **draw.tuned}
        values["tuned"] = {name: dict(chosen) for name, chosen in tuned.items()}
    if switched_off := plan.switched_off(draw.rules):
        values["switched_off"] = switched_off
    if not draw.probed:
        values["probed"] = False
    if draw.spread:
        values["spread_seeds"] = True
    if draw.seen_items:
        values["seen_items"] = draw.seen_items
    return values


def render(plan: Plan, cells: Sequence[Cell], stage: StageName, draw: Draw, rules: int = CURRENT_RULES) -> NotebookNode:
    """`rules` are those in whose words the claims are given."""
    values = for_harness(plan, draw)
    numbers = list(positions(cells, min(rules, draw.rules)))
    if numbers != list(range(1, len(cells) + 1)):  # by which the audit's flags cite the code cells
        values["cells"] = numbers
    plan_source = pprint.pformat(values, width=100, sort_dicts=False)
    parameters = (
        f'stage = "{stage}"  # mini_pilot, pilot or full\n'
        f"seed = {draw.seed}  # another number draws other trials\n"
        "trials = None  # None: as many as the plan gives the stage"
    )
    figures = [
        claim.kind.figure_cell(number) if plan.version == 1 else f"results.show_claim({number})"
        for number, claim in enumerate(plan.claims, 1)
    ] or [f"results.show({', '.join(map(repr, (metric, *plan.conditions)))})" for metric in plan.metrics]
    notebook: NotebookNode = v4.new_notebook(
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    )
    notebook.cells = [
        _prose("plan", _introduction(plan, rules)),
        _code("parameters", parameters, tags=["parameters"]),
        _code(
            "set-up",
            f"from ascientist import lab\n\nplan = {plan_source.replace(chr(10), chr(10) + ' ' * 7)}\n"
            "lab.begin(plan, stage, seed, trials)",
        ),
        _prose("conditions", "## Conditions" if plan.conditions else "## Preparing the rows"),
        *((_code if c.kind == "code" else _prose)(f"{OWN_PREFIX}{n}", c.source) for n, c in enumerate(cells, 1)),
        _prose("results", _TRIALS_PROSE[plan.design.kind]),
        _code(TRIALS_CELL, "from ascientist import lab\n\nresults = lab.run_trials()"),
        _code("analysis", "results.describe()"),
        *(_code(f"figure-{n}", source) for n, source in enumerate(dict.fromkeys(figures), 1)),
    ]
    return notebook


def render_tuning(plan: Plan, cells: Sequence[Cell], draw: Draw) -> NotebookNode:
    """The pilot's notebook, with the host's tries in the place of its trials and their analysis."""
    notebook = render(plan, cells, "pilot", draw)
    results = [cell.id for cell in notebook.cells].index("results")
    notebook.cells[results:] = [
        _prose("results", _TUNING_PROSE),
        _code(TRIALS_CELL, "from ascientist.lab import harness\n\nharness.tune()"),
    ]
    return notebook


def code_digest(notebook: NotebookNode) -> str:
    """SHA-256 of all code but the parameters that papermill put in. Stored runs are checked against it."""
    sources = [
        cell.source
        for cell in notebook.cells
        if cell.cell_type == "code" and cell.source and "injected-parameters" not in cell.metadata.get("tags", [])
    ]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()


def add_verdict(notebook: NotebookNode, finding: Finding, stage: StageName) -> None:
    notebook.cells.append(_prose(VERDICT_CELL, "\n\n".join(verdict_paragraphs(finding, stage))))


def verdict_paragraphs(finding: Finding, stage: StageName, rules: int = CURRENT_RULES) -> list[str]:
    """Stored notebooks are compared with these words, so a change to them needs a new version of the rules."""
    return [
        f"## Verdict: {finding.standing(stage)}",
        "Computed outside the sandbox from the rows of this execution. Running the notebook again does not change it.",
        *(_verdict_on(claim, rules) for claim in finding.claims),
        *(f"- {markdown(claim.power.sentence())}." for claim in finding.claims if claim.power),
        *(f"- **{flag.severity}**: {markdown(flag.message)}" for flag in finding.flags),
    ]


def _verdict_on(claim: ClaimResult, rules: int) -> str:
    remarks = [markdown(remark) for remark in claim.remarks()] if rules > 2 else []
    figures = markdown(claim.figures()) if claim.outcome else claim.figures()  # a column's name may be any text
    return " ".join([f"- {markdown(claim.statement(rules))}: **{claim.verdict}**. {figures}.", *remarks])


def _introduction(plan: Plan, rules: int) -> str:
    parts = [
        f"# {markdown(plan.title)}",
        f"**{'The question behind the claims' if rules > 2 else 'Hypothesis'}.** {markdown(plan.hypothesis)}",
        f"**Unit.** {markdown(plan.unit)}",
        "\n".join(f"- `{name}`: {markdown(about)}" for name, about in plan.conditions.items()),
        *(f"**Claim {n}.** {markdown(claim.statement(rules))}." for n, claim in enumerate(plan.claims, 1)),
    ]
    return "\n\n".join(filter(None, parts))


def _code(id: str, source: str, **metadata: object) -> NotebookNode:
    cell: NotebookNode = v4.new_code_cell(source, id=id, metadata=metadata)
    return cell


def _prose(id: str, source: str) -> NotebookNode:
    cell: NotebookNode = v4.new_markdown_cell(source, id=id)
    return cell
