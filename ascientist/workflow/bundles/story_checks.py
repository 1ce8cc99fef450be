"""The checks on the cells that the host adds to a notebook: the answer, intervals, figures, verdict and checks."""

import json
import re
from collections.abc import Sequence

from nbformat import NotebookNode

from ascientist.bundles import comparing
from ascientist.experiments.notebooks.rendering import HOST_TAG
from ascientist.experiments.notebooks.standing import ANSWER_CELL, CHECKS_CELL, VERDICT_CELL, standing_cells
from ascientist.records.runs.finding import ClaimResult, Results
from ascientist.reports.notebook import CheckedRows
from ascientist.workflow.bundles.checklist import Checklist
from ascientist.workflow.bundles.reading import Bundle
from ascientist.workflow.findings.notebook_analysis import analysis_cells, is_of_the_analysis

_PICTURE = "image/png"
_DIRECTION = re.compile(r"\b(?:better|worse|higher|lower|more|less|rose|fell)\b")
_STATUS = re.compile(r"^- \*\*(\w+)\*\*, ([\w ]+)\.", re.MULTILINE)


def check_the_hosts_cells(
    bundle: Bundle, cells: Sequence[NotebookNode], results: Results | None, checklist: Checklist
) -> list[NotebookNode]:
    """Compares them with what the record and the rows give, and returns the other cells."""
    run, name = bundle.run, f"{bundle.run.stage}.ipynb"
    try:
        analysis = analysis_cells(CheckedRows(run.plan, results, run.claims), run.versions[-1].cells) if results else []
        wanted = {cell.id: cell for cell in [*standing_cells(run), *analysis]}
    except Exception:  # a stranger's record can break them in any way
        checklist.differs(f"No answer can be made from the record, so that of {name} cannot come from it.")
        return [cell for cell in cells if cell.get("id") != VERDICT_CELL]
    known = "\n".join([*map(_words, wanted.values()), *map(_roundings, run.claims)])
    others = []
    for cell in cells:
        id = cell.get("id", "")
        if id in wanted and cell.cell_type == wanted[id].cell_type:
            _compare(bundle, cell, wanted.pop(id), known, checklist)
        elif results or not is_of_the_analysis(cell):  # a bundle with broken rows has failed already
            others.append(cell)
    for id in wanted:
        checklist.differs(f'{name}, the cell "{id}" is missing.')
    return others


def _compare(bundle: Bundle, cell: NotebookNode, wanted: NotebookNode, known: str, checklist: Checklist) -> None:
    name = f"{bundle.run.stage}.ipynb"
    where = f'{name}, the cell "{cell.id}"'
    if _pictures(cell) != _pictures(wanted):  # as where another version of Typst drew them
        checklist.skip(name, f'the picture in the cell "{cell.id}" is not the one that is drawn here')
    if cell.cell_type == "code" and HOST_TAG not in cell.metadata.get("tags", []):
        checklist.differs(f"{where} has lost its tag.")
    difference = comparing.first_difference(where, _words(cell), _words(wanted))
    if not difference:
        return
    has_other_code = cell.cell_type == "code" and cell.source != wanted.source
    if bundle.worded_alike or has_other_code or cell.id == VERDICT_CELL:  # code and verdict belong to the rules
        checklist.differs(difference)
        return
    checklist.skip(name, f'another release wrote the cell "{cell.id}", in other words')
    stated = cell.source if cell.cell_type == "markdown" else _printed(cell)
    checklist.differs(comparing.unknown_fact(where, stated, known))
    if cell.id == ANSWER_CELL and (lead := _lead(cell.source)) != (true := _lead(wanted.source)):
        checklist.differs(f'{where}: it answers "{lead[:80]}", and the trials give "{true}"')
    elif cell.id == ANSWER_CELL and _DIRECTION.findall(cell.source) != _DIRECTION.findall(wanted.source):
        checklist.differs(difference)
    if cell.id == CHECKS_CELL and set(_STATUS.findall(cell.source)) - set(_STATUS.findall(wanted.source)):
        checklist.differs(difference)


def _lead(answer: str) -> str:
    """The answer in bold, with which the second paragraph begins. Its words belong to the rules."""
    found = re.match(r"[^\n]*\n\n\*\*(.+?)\*\*", answer)
    return found[1] if found else ""


def _roundings(claim: ClaimResult) -> str:
    """The ways in which another wording may give the claim's numbers."""
    sizes = [abs(value) for value in (claim.estimate, *claim.ci, *claim.means, claim.min_effect) if value is not None]
    forms = (".0f", ".1f", ".2f", ".3f", ".2g", ".3g", ".4g")
    return " ".join(f"{factor * size:,{form}}" for size in sizes for factor in (1, -1, 100, -100) for form in forms)


def _printed(cell: NotebookNode) -> str:
    outputs = cell.get("outputs", [])
    return "\n".join(str(each.get("text") or each.get("data", {}).get("text/plain", "")) for each in outputs)


def _words(cell: NotebookNode) -> str:
    """Its source and all that it shows, but the pictures."""
    shown = [cell.source]
    for output in cell.get("outputs", []):
        if output.output_type == "stream":
            shown.append(output.text)
        else:
            data = {kind: value for kind, value in output.get("data", output).items() if kind != _PICTURE}
            shown.append(json.dumps(data, sort_keys=True))
    return "\n".join(shown)


def _pictures(cell: NotebookNode) -> list[object]:
    return [output.get("data", {}).get(_PICTURE) for output in cell.get("outputs", [])]
