"""Renders a plan and its cells as a notebook that a person can read and papermill can execute."""

import hashlib
import json
import pprint
from collections.abc import Sequence

from nbformat import NotebookNode, v4

from ascientist.lab.protocol import TRIALS_CELL
from ascientist.records.plans.plan import Plan, StageName
from ascientist.records.runs.finding import Finding
from ascientist.records.runs.versions import Cell
from ascientist.text import markdown

OWN_PREFIX = "experiment-"
VERDICT_CELL = "verdict"


def render(plan: Plan, cells: Sequence[Cell], stage: StageName, seed: int) -> NotebookNode:
    written = plan.written()
    for_harness: dict[str, object] = {"conditions": list(plan.conditions)}
    for_harness |= {key: written[key] for key in ("metrics", "claims", "stages", "uses_model") if key in written}
    if any(cell.kind != "code" for cell in cells):  # so that the audit's flags count cells as experiment.py does
        for_harness["cells"] = [number for number, cell in enumerate(cells, 1) if cell.kind == "code"]
    plan_source = pprint.pformat(for_harness, width=100, sort_dicts=False)
    parameters = (
        f'stage = "{stage}"  # mini_pilot, pilot or full\n'
        f"seed = {seed}  # another number draws other trials\n"
        "trials = None  # None: as many as the plan gives the stage"
    )
    figures = [claim.kind.figure_cell(number) for number, claim in enumerate(plan.claims, 1)] or [
        f"results.show({', '.join(map(repr, (metric, *plan.conditions)))})" for metric in plan.metrics
    ]
    notebook: NotebookNode = v4.new_notebook(
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    )
    notebook.cells = [
        _prose("plan", _introduction(plan)),
        _code("parameters", parameters, tags=["parameters"]),
        _code(
            "set-up",
            f"from ascientist import lab\n\nplan = {plan_source.replace(chr(10), chr(10) + ' ' * 7)}\n"
            "lab.begin(plan, stage, seed, trials)",
        ),
        _prose("conditions", "## Conditions"),
        *((_code if c.kind == "code" else _prose)(f"{OWN_PREFIX}{n}", c.source) for n, c in enumerate(cells, 1)),
        _prose("results", "## Trials\n\nEvery condition runs on the same seeds."),
        _code(TRIALS_CELL, "from ascientist import lab\n\nresults = lab.run_trials()"),
        _code("analysis", "results.describe()"),
        *(_code(f"figure-{n}", source) for n, source in enumerate(dict.fromkeys(figures), 1)),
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


def verdict_paragraphs(finding: Finding, stage: StageName) -> list[str]:
    """Stored notebooks are compared with these words, so a change to them needs a new version of the rules."""
    return [
        f"## Verdict: {finding.standing(stage)}",
        "Computed outside the sandbox from the rows of this execution. Running the notebook again does not change it.",
        *(f"- {markdown(claim.statement())}: **{claim.verdict}**. {claim.figures()}." for claim in finding.claims),
        *(f"- {markdown(claim.power.sentence())}." for claim in finding.claims if claim.power),
        *(f"- **{flag.severity}**: {markdown(flag.message)}" for flag in finding.flags),
    ]


def _introduction(plan: Plan) -> str:
    parts = [
        f"# {markdown(plan.title)}",
        f"**Hypothesis.** {markdown(plan.hypothesis)}",
        f"**Unit.** {markdown(plan.unit)}",
        "\n".join(f"- `{name}`: {markdown(about)}" for name, about in plan.conditions.items()),
        *(f"**Claim {n}.** {markdown(claim.statement())}." for n, claim in enumerate(plan.claims, 1)),
    ]
    return "\n\n".join(parts)


def _code(id: str, source: str, **metadata: object) -> NotebookNode:
    cell: NotebookNode = v4.new_code_cell(source, id=id, metadata=metadata)
    return cell


def _prose(id: str, source: str) -> NotebookNode:
    cell: NotebookNode = v4.new_markdown_cell(source, id=id)
    return cell
