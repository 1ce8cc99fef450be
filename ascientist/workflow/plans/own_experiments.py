"""The researcher's own experiments: from a folder, a notebook's file, or the cells that this kernel has run."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ascientist.errors import InputError, PersonsStep
from ascientist.experiments.notebooks import authored, live_cells
from ascientist.experiments.notebooks.cells import format_cells, parse_cells
from ascientist.experiments.planning.plan_file import check_plan, read_plan
from ascientist.records.plans.plan import Experiment, Plan
from ascientist.records.runs.versions import Cell
from ascientist.store import files
from ascientist.store.datasets import Datasets
from ascientist.store.folder import CODE_FILE, PLAN_FILE, Store
from ascientist.text import MEGABYTE, joined, read_text
from ascientist.workflow.context.datasets import datasets
from ascientist.workflow.context.people import acting_agent, signature
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.plans.carrying import carried_files, carry, digest_of_texts
from ascientist.workflow.plans.creation import keep
from ascientist.workflow.plans.repository import carry_with_cells
from ascientist.workflow.plans.table_readings import check_leaves_the_data, tables_read

THIS_NOTEBOOK = "this notebook"
_MARKS = re.compile(r"@(\w+\.)*(condition|prepare)\b|\blab\.(condition|prepare)\b")


@dataclass
class Given:
    plan: Plan
    texts: dict[str, str]  # its plan.yaml, and its experiment.py if it has code
    cells: list[Cell]
    root: Path  # where its modules and data lie
    whole: bool = False  # whether all of that folder goes with it
    seen: list[str] = field(default_factory=list)  # the design's tables whose file the notebook reads


def add_experiment(workspace: Workspace, path: Path, replace: str | None = None) -> Experiment:
    earlier = workspace.store.experiments.get(replace) if replace else None
    given = _from_a_folder(workspace, path) if path.is_dir() else _from_a_file(workspace, path)
    texts = with_its_files(workspace, given)
    if earlier:
        return replace_texts(workspace.store, earlier.id, given.plan.title, texts)
    return keep(workspace.start_study(), Experiment(title=given.plan.title), texts)


def add_texts(workspace: Workspace, plan: str | None, code: str | None, replace: str | None) -> Experiment:
    """From the texts of its two files. In a next version, the one that is not given stays, as do its other files."""
    store = workspace.start_study()
    earlier = store.experiments.get(replace) if replace else None
    texts = texts_of(store, earlier.id) if earlier else {}
    texts |= {name: text for name, text in ((PLAN_FILE, plan), (CODE_FILE, code)) if text}
    if any(len(text.encode(errors="replace")) > MEGABYTE for text in (plan or "", code or "")):
        raise InputError("The plan and the code may each have 1 MB. Move data into a data set.")
    checked, _ = check_plan(texts[PLAN_FILE])
    if earlier:
        return replace_texts(store, earlier.id, checked.title if checked else earlier.title, texts)
    assert checked
    return keep(store, Experiment(title=checked.title), texts)


def add_this_notebook(workspace: Workspace) -> Experiment:
    """Called again under the same title, it gives that experiment its next version, unless that was edited since."""
    given = from_this_kernel(workspace)
    texts = with_its_files(workspace, given)
    store = workspace.start_study()
    for earlier in reversed(store.experiments.all()):
        if earlier.title == given.plan.title and earlier.handed_over == digest_of_texts(texts_of(store, earlier.id)):
            return replace_texts(store, earlier.id, given.plan.title, texts)
    return keep(store, Experiment(title=given.plan.title, handed_over=digest_of_texts(texts)), texts)


def from_this_kernel(workspace: Workspace) -> Given:
    cells, in_order = live_cells.current()
    found = authored.experiment_in(cells, THIS_NOTEBOOK, to_the_end=not in_order)
    found.plan = _plan_among(cells)
    found.all_code = live_cells.all_that_ran()
    return from_cells(workspace, found, THIS_NOTEBOOK, Path.cwd())


def plan_of_this_kernel() -> str:
    return _plan_among(live_cells.current()[0])


def _plan_among(cells: list[Cell]) -> str:
    plans = authored.plans_in(cells)
    if not plans:
        raise InputError("This notebook has no plan yet. Write one in a cell that starts with %%plan, and run it.")
    return plans[0]


def from_cells(workspace: Workspace, found: authored.Authored, where: str, root: Path) -> Given:
    assert found.plan is not None
    plan, faults = check_plan(found.plan)
    if plan is None:
        lines = [f"In {where}, line {line + 1} of the %%plan cell: {what}" for line, what in faults if line]
        raise InputError("\n".join(lines) or f"In {where}, the %%plan cell {faults[0][1]}")
    return _with_code(workspace, Given(plan, {PLAN_FILE: found.plan}, [], root), found, where)


def with_its_files(workspace: Workspace, given: Given) -> dict[str, str]:
    if given.plan.has_a_repository:
        carried = carry_with_cells(workspace, given.plan, given.cells, given.root)
    else:
        carried = carry(workspace, given.plan, given.cells, given.root, given.whole)
    known = [item.name for item in datasets(workspace.folder)]
    for name in (*given.plan.design.datasets, *given.plan.design.fixed):
        if name not in known:
            workspace.progress.notice(f'The plan needs the data set "{name}". Add it with `ascientist data add PATH`.')
    for table in given.seen if given.plan.design.sealed else ():
        if Datasets(workspace.start_study().folder).note_read_whole(table):
            workspace.progress.notice(
                f'The notebook has read all of "{table}". That counts as a look at its sealed rows, so findings on '
                "them have wider intervals. study.open_rows() gives the other rows at no such cost."
            )
    return given.texts | carried


def texts_of(store: Store, id: str) -> dict[str, str]:
    folder = store.experiment_folder(id)
    own = {name: read_text(folder / name) for name in (PLAN_FILE, CODE_FILE) if (folder / name).exists()}
    return own | carried_files(folder)


def replace_texts(store: Store, id: str, title: str, texts: dict[str, str]) -> Experiment:
    """Its runs keep their own copies of the version before."""
    folder = store.experiment_folder(id)
    with store.experiments.editing(id) as experiment:
        before = texts_of(store, id)
        if acting_agent() and not experiment.agent and any(texts.get(name) != text for name, text in before.items()):
            raise PersonsStep(f"{experiment.id} is not an agent's, so its files stay. Add yours as a new experiment.")
        for name, text in texts.items():
            files.write(folder / name, text)
        for name in before.keys() - texts.keys():
            (folder / name).unlink()
        experiment.title, experiment.handed_over = title, digest_of_texts(texts)
        experiment.author, experiment.agent = signature(), acting_agent()
    return experiment


def _from_a_folder(workspace: Workspace, folder: Path) -> Given:
    plan_path = _plan_beside(folder)
    if plan_path:
        given = _from_a_plan(workspace, plan_path)
    else:
        notebooks = [path for path in _notebooks_in(folder) if authored.plans_in(authored.read_notebook(path))]
        if len(notebooks) > 1:
            raise InputError(f"{joined([path.name for path in notebooks])} each have a plan. Name the one to add.")
        if not notebooks:
            raise InputError(
                f"There is no {folder / PLAN_FILE}, and no notebook with a %%plan cell. Write one of them, or let "
                "`ascientist experiment propose NOTEBOOK` draft it."
            )
        given = _from_a_file(workspace, notebooks[0])
    given.whole = True
    return given


def _from_a_file(workspace: Workspace, path: Path) -> Given:
    if not path.is_file():
        raise InputError(f"There is no {path}. Give a notebook, or a folder with a {PLAN_FILE} and an {CODE_FILE}.")
    if path.suffix.lower() in (".yaml", ".yml"):
        return _from_a_plan(workspace, path)
    if path.suffix.lower() not in authored.NOTEBOOK_ENDINGS:
        raise InputError(f"{path} is no notebook or plan. Give one, or the experiment's folder.")
    found = authored.experiment_in(authored.read_notebook(path), str(path))
    if found.plan is not None:
        return from_cells(workspace, found, str(path), path.parent)
    plan_path = _plan_beside(path.parent)
    if plan_path is None:
        raise InputError(
            f"{path} has no %%plan cell, and there is no {PLAN_FILE} beside it. Write one, or let a model draft it "
            f"with `ascientist experiment propose {path.name}`."
        )
    return _from_a_plan(workspace, plan_path, path)


def _from_a_plan(workspace: Workspace, plan_path: Path, code: Path | None = None) -> Given:
    given = Given(read_plan(plan_path), {PLAN_FILE: read_text(plan_path)}, [], plan_path.parent)
    code = code or _code_beside(plan_path.parent)
    # A repository may have a script of that name, for its commands to run.
    if code is None or (given.plan.has_a_repository and not _MARKS.search(read_text(code, 200))):
        return given
    if code.suffix == ".py":
        given.texts[CODE_FILE] = read_text(code)
        given.cells = parse_cells(given.texts[CODE_FILE])
        return given
    found = authored.experiment_in(authored.read_notebook(code), str(code))
    if found.plan is not None and check_plan(found.plan)[0] != given.plan:
        raise InputError(f"{code} has a %%plan cell that differs from {plan_path.name}. Add the notebook, or keep one.")
    return _with_code(workspace, given, found, str(code))


def _with_code(workspace: Workspace, given: Given, found: authored.Authored, where: str) -> Given:
    for notice in found.notices:
        workspace.progress.notice(notice)
    given.seen = tables_read(given.plan, found.all_code)
    code = [cell for cell in found.cells if cell.kind == "code"]
    if not any(_MARKS.search(cell.source) for cell in code):
        if given.plan.needs_code and code:
            raise InputError(
                f"In {where}, no function is marked with @lab.condition. Mark one for each of the plan's conditions, "
                "or add the plan alone to have a model write them."
            )
        return given
    check_leaves_the_data(given.plan, code, where)
    given.cells = found.cells
    given.texts[CODE_FILE] = format_cells(found.cells)
    if len(given.texts[CODE_FILE].encode(errors="replace")) > MEGABYTE:
        raise InputError(f"The cells of {where} are over the limit of 1 MB. Move data and pictures into files.")
    return given


def _plan_beside(folder: Path) -> Path | None:
    return next((path for path in (folder / PLAN_FILE, folder / "plan.yml") if path.is_file()), None)


def _notebooks_in(folder: Path) -> list[Path]:
    """Text notebooks only where they hold a plan, and none that is paired with a .ipynb."""
    notebooks = sorted(folder.glob("[!.]*.ipynb"))
    for path in sorted(folder.glob("[!.]*")):
        is_text = path.suffix.lower() in authored.NOTEBOOK_ENDINGS[1:] and path.is_file()
        if is_text and path.with_suffix(".ipynb") not in notebooks and b"%%plan" in path.read_bytes():
            notebooks.append(path)
    return notebooks


def _code_beside(folder: Path) -> Path | None:
    """experiment.py, or else the one notebook that has conditions. With none, a model writes the code."""
    for name in (CODE_FILE, "experiment.ipynb", "experiment.md"):
        if (folder / name).exists() and (name != "experiment.md" or b"@lab." in (folder / name).read_bytes()):
            return folder / name
    written = [path for path in sorted(folder.glob("[!.]*.ipynb")) if b"@lab." in path.read_bytes()]
    if len(written) > 1:
        raise InputError(f"{joined([path.name for path in written])} each have conditions. Name the one to add.")
    return written[0] if written else None
