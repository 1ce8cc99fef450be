"""A model's proposal for an ordinary notebook, written beside it as a new one. Nothing is run or added."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from ascientist.errors import InputError
from ascientist.experiments.notebooks import authored, folders
from ascientist.experiments.planning.design_fit import design_faults
from ascientist.experiments.proposing import new_notebook, proposer
from ascientist.experiments.proposing.cell_faults import cell_faults, in_the_experiment
from ascientist.experiments.proposing.ordinary import Ordinary, read_ordinary
from ascientist.experiments.proposing.proposer import Converted
from ascientist.models.replies import Unusable
from ascientist.records.plans.proposal import ProposedExperiment
from ascientist.records.runs.versions import Cell
from ascientist.text import API_KEY
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations.lifecycle import begin
from ascientist.workflow.plans import own_experiments
from ascientist.workflow.plans.notebook_data import NotebookData


def propose_experiment(workspace: Workspace, path: Path) -> ProposedExperiment:
    """Raises Infeasible where the model finds that the notebook compares nothing."""
    notebook = read_ordinary(path)
    for cell in notebook.cells:
        if API_KEY.search(cell.before.encode(errors="replace")):
            raise InputError(
                f"Cell {cell.old_number} of {path} holds what looks like an API key, so nothing was sent to a model. "
                "Take it out, and read it from the environment."
            )
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"Nothing can be written in {path.parent}. Copy the notebook and its data to another folder.")
    model = workspace.provider("planner").label
    workspace.start_study()
    with begin(workspace, "propose_experiment", [str(path)]), tempfile.TemporaryDirectory() as scratch:
        workspace.progress.step(f"Reading {path.name}")
        data = NotebookData(workspace.folder, Path(scratch))
        data.read_beside(path.parent, notebook.code())
        resources = workspace.resources().model_copy(update={"data": data.described()})
        finish = partial(_checked, workspace, notebook, data)
        made = proposer.propose(workspace.agent("planner"), notebook, resources, data.files, data.modules, finish)
        return ProposedExperiment(
            notebook=path,
            path=_write_beside(path, new_notebook.as_a_file(notebook, made.cells)),
            model=model,
            plan=made.plan,
            cells=[cell for cell in made.cells if cell.action != "kept"],
            **made.remarks.model_dump(),
        )


def _checked(workspace: Workspace, notebook: Ordinary, data: NotebookData, made: Converted) -> Converted:
    """Gives it with all cells of the new notebook, once that passes what `add_experiment` and a run would ask first."""
    plan, root = made.plan, notebook.path.parent
    code = [cell.after for cell in made.cells if in_the_experiment(cell)]
    declared = [*plan.design.datasets, *plan.design.fixed]
    data.add_bundled(declared)
    has_code = any("lab.prepare" in source for source in code)
    proposer.refuse_faults(list(design_faults(plan, data.mounted(), has_code)))
    if faults := [*_reads_of_held_tables(made, data), *cell_faults(plan, made.cells)]:
        raise Unusable(" ".join(faults))
    named = {*declared, *(text for source in code for _, text in folders.spelt_out(source))}
    to_add = {name: source for name, source in data.sources.items() if name in named}
    cells = new_notebook.framed(notebook, made.cells, plan, made.remarks, _path_from(root, workspace.folder), to_add)
    left = [Cell(source=cell.after, kind=cell.kind) for cell in cells if cell.new_number and cell.kind != "raw"]
    where = "the new notebook"
    own_experiments.from_cells(workspace, authored.experiment_in(left, where), where, root)
    return Converted(plan, cells, made.remarks)


def _reads_of_held_tables(made: Converted, data: NotebookData) -> Iterator[str]:
    """By the files' own names, which a data set's need not be like."""
    held = {Path(path).name for path, name in data.files.items() if name in made.plan.design.tables}
    for cell in filter(in_the_experiment, made.cells):
        for name in sorted(held & {Path(text).name for _, text in folders.spelt_out(cell.after)}):
            place = f"Cell {cell.old_number}" if cell.old_number else "An added cell"
            yield f"{place} names {name}, which the harness holds. Use the trial's rows, or mark the cell scratch."


def _path_from(root: Path, study: Path) -> str:
    """Relative where the two lie near each other, so that they can be moved together."""
    root, study = root.resolve(), study.resolve()
    is_near = study.is_relative_to(root.parent) or root.is_relative_to(study)
    return Path(os.path.relpath(study, root) if is_near else study).as_posix()


def _write_beside(notebook: Path, text: str) -> Path:
    """Under the first name that no file has."""
    for number in count(1):
        path = notebook.with_name(f"{notebook.stem}-experiment{f'-{number}' if number > 1 else ''}.ipynb")
        try:
            with path.open("x", encoding="utf-8", errors="replace", newline="\n") as file:
                file.write(text)
        except FileExistsError:
            continue
        break
    return path
