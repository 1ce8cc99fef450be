"""The checks on a bundle's notebook: its cells against the record, and its outputs against the rerun's."""

import json
import re

from nbformat import NotebookNode

from ascientist.bundles import comparing
from ascientist.experiments.notebooks.layout import OWN_PREFIX, UNCOMPARED_TAG
from ascientist.experiments.notebooks.rendering import HOST_TAG, code_digest, render
from ascientist.experiments.notebooks.standing import VERDICT_CELL, verdict_paragraphs
from ascientist.lab.protocol import TRIALS_CELL
from ascientist.records.runs.cell_numbers import shown_number
from ascientist.records.runs.finding import Finding, Flag, Results
from ascientist.records.runs.stage_result import CURRENT_RULES
from ascientist.workflow.bundles import story_checks
from ascientist.workflow.bundles.checklist import Checklist
from ascientist.workflow.bundles.reading import Bundle
from ascientist.workflow.findings.evidence import has_a_story

# What rendering and papermill put there.
_NOTEBOOK_METADATA = {"kernelspec", "language_info", "papermill"}
_CELL_METADATA = {"tags", "papermill", "execution"}
_TAGS = {"parameters", "injected-parameters", UNCOMPARED_TAG, HOST_TAG}
_VETO = re.compile(r"- \*\*block\*\*: [^\n]* vetoed this finding: [^\n]*")


def check_cells(bundle: Bundle, results: Results | None, checklist: Checklist) -> None:
    """`results` are the bundle's own rows, unless those are broken."""
    run, notebook = bundle.run, bundle.notebook
    name = f"{run.stage}.ipynb"
    if notebook is None:
        checklist.differs(f"{name} is missing or is no valid notebook.")
        return
    rendered = render(run.plan, run.versions[-1].cells, run.stage, run.draw(run.stage), bundle.result.rules)
    wanted = {cell.id: cell for cell in rendered.cells}
    as_executed = code_digest(notebook) == run.attempts[-1].code_digest
    if notebook.metadata.keys() - _NOTEBOOK_METADATA:
        checklist.skip(name, "it has metadata that a viewer may show")
    for cell in notebook.cells:
        tags = set(cell.metadata.get("tags", []))
        if cell.get("attachments") or cell.metadata.keys() - _CELL_METADATA or tags - _TAGS:
            place = _place(bundle, cell.get("id", ""))
            checklist.skip(name, f"{place} has attachments or metadata that can change how it is shown")
    cells = notebook.cells
    if has_a_story(run):
        cells = story_checks.check_the_hosts_cells(bundle, cells, results, checklist)
    elif not any(cell.get("id") == VERDICT_CELL for cell in cells):
        checklist.differs(f"{_cell_name(bundle, VERDICT_CELL)} is missing.")
    for cell in cells:
        id, tags = cell.get("id", ""), cell.metadata.get("tags", [])
        if "injected-parameters" in tags and not has_a_story(run):
            if cell.source.split() != ["#", "Parameters", "stage", "=", f'"{run.stage}"']:
                checklist.differs(f"{name}: the injected parameters are not those of the run.")
        elif id == VERDICT_CELL and cell.cell_type == "markdown":
            _check_verdict(bundle, cell.source, checklist)
        elif id not in wanted or cell.cell_type != wanted[id].cell_type or HOST_TAG in tags:
            checklist.differs(f"{_cell_name(bundle, id)} is no cell of the run.")
        else:
            _check_source(bundle, cell, wanted.pop(id).source, as_executed, checklist)
    for id in wanted:
        if id.startswith(OWN_PREFIX) or not as_executed:
            checklist.differs(f"{_cell_name(bundle, id)} is missing.")
        else:
            checklist.notes.append(f"{_cell_name(bundle, id)} is missing.")


def check_outputs(bundle: Bundle, rerun: NotebookNode, checklist: Checklist) -> None:
    if bundle.notebook is None:
        return
    name = f"{bundle.run.stage}.ipynb"
    fresh = {cell.get("id"): cell for cell in rerun.cells}
    for cell in bundle.notebook.cells:
        if HOST_TAG in cell.metadata.get("tags", []):  # which were compared with the bundle's rows
            continue
        id = cell.get("id", "")
        stored, stored_warnings = _shown(cell)
        again, warnings = _shown(fresh.get(id, {}))
        where = f"{_cell_name(bundle, id)}, its output"
        difference = comparing.first_difference(where, stored, again)
        if stored_warnings and stored_warnings != warnings:
            checklist.skip(name, f"{_place(bundle, id)} has other warnings than in the rerun")
        if not difference:
            continue
        if id.startswith(OWN_PREFIX) or id == TRIALS_CELL:  # the experiment's own code is free to print the time
            checklist.skip(name, f"{_place(bundle, id)} shows something else in the rerun")
            checklist.notes.append(difference)
        elif bundle.worded_alike and bundle.result.rules == CURRENT_RULES:
            checklist.differs(difference)
        else:
            checklist.skip(name, f"another release wrote the output of {_place(bundle, id)}, in other words")
            checklist.differs(comparing.unknown_fact(where, stored, again))


def _check_source(bundle: Bundle, cell: NotebookNode, wanted: str, as_executed: bool, checklist: Checklist) -> None:
    """A run may be older than the release that exported it, whose own cells then differ."""
    where = _cell_name(bundle, cell.id)
    difference = comparing.first_difference(where, cell.source, wanted)
    if not difference:
        return
    is_verbatim = cell.id.startswith(OWN_PREFIX) and (cell.cell_type == "code" or not has_a_story(bundle.run))
    if is_verbatim or (cell.cell_type == "code" and not as_executed):
        checklist.differs(difference)
        return
    checklist.skip(f"{bundle.run.stage}.ipynb", f"{_place(bundle, cell.id)} is not as this release writes it")
    if cell.cell_type != "code":
        checklist.differs(comparing.unknown_fact(where, cell.source, wanted))


def _check_verdict(bundle: Bundle, source: str, checklist: Checklist) -> None:
    """It must be the record's result, word for word. Earlier releases added the opinions and vetoes of the time."""
    run, result = bundle.run, bundle.result
    finding = Finding.of(result.verdict, result.claims, result.flags, run.stage)
    stored = source.split("\n\n")
    remarks = verdict_paragraphs(Finding(flags=run.remarked_flags()), run.stage)[2:]
    vetoes = [paragraph for paragraph in stored if _VETO.fullmatch(paragraph)]
    if any(veto not in remarks for veto in vetoes):
        checklist.skip(f"{run.stage}.ipynb", "its verdict cell has a veto that is not in the record")
    wanted = verdict_paragraphs(finding, run.stage, result.rules)
    if vetoes:
        vetoed = finding.with_flags([Flag(check="veto", severity="block", message="")], run.stage)
        wanted[0] = verdict_paragraphs(vetoed, run.stage)[0]
    stored = [paragraph for paragraph in stored if paragraph not in remarks and paragraph not in vetoes]
    # Releases differ in which signs they escape.
    texts = ["\n\n".join(paragraphs).replace("\\", "") for paragraphs in (stored, wanted)]
    checklist.differs(comparing.first_difference(_cell_name(bundle, VERDICT_CELL), *texts))


def _shown(cell: NotebookNode | dict[str, object]) -> tuple[str, str]:
    """All that the cell printed and displayed, and apart from that what it wrote to standard error."""
    shown, warnings = [], []
    outputs: list[NotebookNode] = cell.get("outputs", [])  # type: ignore[assignment]
    for output in outputs:
        if output.output_type != "stream":
            shown.append(json.dumps(output.get("data", output), sort_keys=True) + "\n")
        elif output.name == "stdout":
            shown.append(output.text)
        else:
            warnings.append(output.text)
    return "".join(shown), "".join(warnings)


def _place(bundle: Bundle, id: str) -> str:
    cells, position = bundle.run.versions[-1].cells, id.removeprefix(OWN_PREFIX)
    if id not in [f"{OWN_PREFIX}{known}" for known in range(1, len(cells) + 1)]:
        return f'the cell "{id}"'
    if not has_a_story(bundle.run):
        return f"cell {position} of the experiment"
    shown = f"cell {shown_number(cells, int(position))}"
    return shown if cells[int(position) - 1].kind == "code" else f"the prose beside {shown}"


def _cell_name(bundle: Bundle, id: str) -> str:
    return f"{bundle.run.stage}.ipynb, {_place(bundle, id)}"
