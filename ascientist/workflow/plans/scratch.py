"""An experiment's plan and code as a notebook to work in, and the way back."""

from pathlib import Path

import nbformat
from nbformat import v4

from ascientist.errors import InputError
from ascientist.experiments.notebooks import authored, live_cells
from ascientist.experiments.notebooks.cells import format_cells, parse_cells
from ascientist.lab.carried import lay_out
from ascientist.records.base import Record
from ascientist.records.plans.plan import Experiment
from ascientist.store import files
from ascientist.store.folder import CODE_FILE, PLAN_FILE, Store
from ascientist.text import read_text
from ascientist.workflow.context.datasets import datasets, shown
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.plans import own_experiments
from ascientist.workflow.plans.carrying import merged
from ascientist.workflow.plans.editing import code_to_start_from

SCRATCH_FILE = "scratch.ipynb"
_BASE_FILE = ".scratch.json"
_INTRODUCTION = """\
# The code of {id}

Change the plan and the code as you like. The last two cells try them here, and save them as the experiment's next \
version. Earlier runs keep theirs.

**These cells run in your own kernel, outside the sandbox.** Read a model's code before you run it."""
_SET_UP = '%load_ext ascientist\nfrom ascientist import Study\n\nstudy = Study("../..")'
_TRY = "study.try_out()"
_SAVE = 'study.save_notebook("{id}")'


class _Base(Record):
    """The plan and code that the notebook and the experiment last had in common."""

    plan: str
    code: str


def scratch_notebook(workspace: Workspace, id: str) -> Path:
    """A notebook with changes that were never saved back is left as it is."""
    store = workspace.store
    id = runs_of(store, id)[0].experiment if store.runs.number(id) else store.experiments.get(id).id
    folder = store.experiment_folder(id)
    path, now = folder / SCRATCH_FILE, _current(store, id)
    lay_out(folder, {item.name: item.path for item in shown(workspace.folder, datasets(workspace.folder))})
    if path.exists() and (_base(folder) == now or _in_the_file(path) != _base(folder)):
        if _base(folder) != now:
            workspace.progress.notice(f"{id} has changed since {path} was made. Delete that to start from it anew.")
        return path
    notebook = v4.new_notebook(metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}})
    own = [
        v4.new_code_cell(cell.source) if cell.kind == "code" else v4.new_markdown_cell(cell.source)
        for cell in parse_cells(now.code)
    ]
    notebook.cells = [
        v4.new_markdown_cell(_INTRODUCTION.format(id=id)),
        v4.new_code_cell(_SET_UP),
        v4.new_code_cell(f"%%plan\n{now.plan.rstrip()}"),
        *own,
        v4.new_code_cell(_TRY),
        v4.new_code_cell(_SAVE.format(id=id)),
    ]
    files.write(folder / _BASE_FILE, now.model_dump_json())
    return files.write(path, nbformat.writes(notebook) + "\n")


def save_notebook(workspace: Workspace, id: str) -> Experiment:
    """In the notebook's own kernel, the cells as they ran; anywhere else, as they are in its file."""
    store = workspace.store
    experiment = store.experiments.get(id)
    folder = store.experiment_folder(experiment.id)
    path = folder / SCRATCH_FILE
    if not path.exists():
        raise InputError(f"{experiment.id} has no scratch notebook. `ascientist experiment open {id}` makes one.")
    if live_cells.are_watched() and Path.cwd().resolve() == folder.resolve():
        given = own_experiments.from_this_kernel(workspace)
    else:
        found = authored.experiment_in(authored.read_notebook(path), str(path))
        if found.plan is None:
            raise InputError(f"{path} has lost its %%plan cell. Put it back, from the {PLAN_FILE} beside it.")
        given = own_experiments.from_cells(workspace, found, str(path), folder)
    base, now = _base(folder), _current(store, experiment.id)
    mine = _Base(plan=given.texts[PLAN_FILE], code=_as_formatted(given.texts.get(CODE_FILE, "")))
    if mine == base:
        workspace.progress.notice(f"{SCRATCH_FILE} has no changes to save. If you made some, save that file first.")
        return experiment
    texts = own_experiments.texts_of(store, experiment.id)
    if mine.plan != base.plan:
        _check_unchanged(folder / PLAN_FILE, now.plan in (base.plan, mine.plan))
        texts[PLAN_FILE] = mine.plan
    if mine.code != base.code:
        _check_unchanged(folder / CODE_FILE, CODE_FILE not in texts or now.code in (base.code, mine.code))
        texts = merged(texts, own_experiments.with_its_files(workspace, given) | {PLAN_FILE: texts[PLAN_FILE]})
    title = given.plan.title if mine.plan != base.plan else experiment.title
    saved = own_experiments.replace_texts(store, experiment.id, title, texts)
    files.write(folder / _BASE_FILE, mine.model_dump_json())
    workspace.progress.notice(f"Saved as the next version of {saved.id}. `ascientist run {saved.id}` runs it.")
    return saved


def _check_unchanged(path: Path, is_unchanged: bool) -> None:
    if not is_unchanged:
        raise InputError(
            f"{path} was changed too, after {SCRATCH_FILE} was made, so nothing is saved. Copy your changes into that "
            f"file, or rename {SCRATCH_FILE} and open the code anew."
        )


def _current(store: Store, id: str) -> _Base:
    plan = read_text(store.experiment_folder(id) / PLAN_FILE)
    return _Base(plan=plan.rstrip() + "\n", code=_as_formatted(code_to_start_from(store, id)))


def _base(folder: Path) -> _Base:
    path = folder / _BASE_FILE
    return _Base.model_validate_json(path.read_bytes()) if path.exists() else _Base(plan="", code="")


def _in_the_file(path: Path) -> _Base | None:
    """None where it has anything that saving would leave behind."""
    try:
        cells = authored.read_notebook(path)
        found = authored.experiment_in(cells, str(path))
    except InputError:
        return None
    id = path.parent.name
    kept = {cell.source.strip() for cell in found.cells} | {"", f"%%plan\n{found.plan}".strip()}
    kept |= {_INTRODUCTION.format(id=id), _SET_UP, _TRY, _SAVE.format(id=id)}
    is_all = all(cell.source.strip() in kept for cell in cells)
    return _Base(plan=found.plan or "", code=_as_formatted(format_cells(found.cells))) if is_all else None


def _as_formatted(code: str) -> str:
    return format_cells(authored.experiment_in(parse_cells(code), CODE_FILE).cells)
