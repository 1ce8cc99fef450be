"""An experiment's files as they are now, and how a run stands to them."""

from dataclasses import dataclass
from pathlib import Path

from ascientist.errors import InputError
from ascientist.experiments.codeblocks.library import freeze, same_blocks
from ascientist.experiments.notebooks.cells import format_cells, parse_cells
from ascientist.experiments.planning.plan_file import located, plan_text, read_plan
from ascientist.lab.protocol import REPOSITORY_FOLDER
from ascientist.records.plans.carried import Carried, carried_in
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.run import CODEBLOCKS_FOLDER, Run
from ascientist.records.runs.versions import Cell
from ascientist.store import files
from ascientist.store.folder import CODE_FILE, PLAN_FILE, Store
from ascientist.text import read_text
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.plans.carrying import carried_files
from ascientist.workflow.plans.fitting import misfits


class FaultyFiles(InputError):
    """One experiment's or run's files cannot be run as they are. That is no matter for other experiments."""


@dataclass(frozen=True)
class ExperimentFiles:
    experiment: str
    plan: Plan
    cells: list[Cell] | None  # None where a model is to write them
    codeblocks: dict[str, str]
    carried: dict[str, str]  # the researcher's modules and settings, by path

    def has_the_code_of(self, run: Run) -> bool:
        same_cells = self.cells is None if run.built else self.cells == run.versions[0].cells
        same_cells = same_cells and (not run.versions or self.carried == carried_in(run.files))
        return same_cells and (
            self.plan.codeblocks != run.plan.codeblocks or same_blocks(run.codeblocks, self.codeblocks)
        )

    def are_those_of(self, run: Run) -> bool:
        return self.has_the_code_of(run) and self.plan == run.plan


def read_cells(folder: Path, plan: Plan) -> list[Cell] | None:
    """Reads the researcher's code in an experiment's folder. Gives None where a model is to write it."""
    if (folder / CODE_FILE).exists():
        return parse_cells(read_text(folder / CODE_FILE))
    return None if plan.needs_code else []


def read_experiment(workspace: Workspace, experiment: str) -> ExperimentFiles:
    folder = workspace.store.experiment_folder(experiment)
    resources = workspace.resources()
    try:
        plan = read_plan(folder / PLAN_FILE, resources)
        cells = read_cells(folder, plan)
        if faults := misfits(workspace, plan, has_code=bool(cells)):
            raise InputError(located(folder / PLAN_FILE, faults))
        carried = carried_files(folder) if cells or plan.has_a_repository else {}
        if plan.has_a_repository and not Carried.of(carried).repository:
            raise InputError(
                f"The plan of {experiment} runs commands in a repository, and the experiment has none. Put the plan "
                "into that folder as plan.yaml, and add it with `ascientist experiment add FOLDER`."
            )
        beside = {name: text for name, text in carried.items() if not name.startswith(f"{REPOSITORY_FOLDER}/")}
        own = beside if plan.has_a_repository else carried
        modules = [Cell(source=text) for name, text in own.items() if name.endswith(".py")]
        codeblocks = freeze(workspace.folder, plan.codeblocks, [*(cells or ()), *modules])
        return ExperimentFiles(experiment, plan, cells, codeblocks, carried)
    except InputError as error:
        raise FaultyFiles(str(error)) from error


def write_copies(store: Store, run: Run) -> None:
    """Puts the run's plan and code into its folder, for people to read."""
    folder = store.run_folder(run.id)
    files.write(folder / PLAN_FILE, plan_text(run.plan))
    for name, text in run.files.items():
        files.write(folder / name, text)
    if run.versions:
        files.write(folder / CODE_FILE, format_cells(run.versions[-1].cells))
    else:
        (folder / CODE_FILE).unlink(missing_ok=True)  # of a start that a kill undid


def mend_copies(store: Store, run: Run) -> None:
    """Mends what a kill between two writes can leave: half a file, or the copy of the version before."""
    folder = store.run_folder(run.id)
    for path in [*folder.glob(".*.partial"), *folder.glob("attempts/.*.partial")]:
        path.unlink(missing_ok=True)
    code = _text_or_none(folder / CODE_FILE)
    code_is_behind = code is None or code in [format_cells(version.cells) for version in run.versions[-2:-1]]
    plan_is_behind = _text_or_none(folder / PLAN_FILE) in [plan_text(version.plan) for version in run.plans[-2:-1]]
    if (run.built and run.versions and code_is_behind) or plan_is_behind:
        write_copies(store, run)


def check_unedited(store: Store, run: Run) -> None:
    """A run goes on from its record. An edit to its copies would be ignored, so it is refused."""
    folder = store.run_folder(run.id)
    plan, code = folder / PLAN_FILE, folder / CODE_FILE
    own = store.experiment_folder(run.experiment)
    frozen = parse_cells(format_cells(run.versions[-1].cells)) if run.versions else []
    start_anew = f"and start a new run with `ascientist run {run.experiment}`"
    if plan.exists() and not _holds_plan(plan, run.plan):
        edited, fix = plan, f"Move the file to {own}, where an edit counts, and give the command again"
    elif code.exists() and parse_cells(read_text(code)) != frozen:
        edited, fix = code, f"Move the file to {own}, {start_anew}"
    elif changed := store.edited_codeblocks(run):
        home = "the study's own codeblocks/ folder" if changed[0].parent.name == CODEBLOCKS_FOLDER else own
        edited, fix = changed[0], f"Make the change in {home}, {start_anew}"
    else:
        return
    raise FaultyFiles(f"{edited} was edited, but a run's copies of its plan and code are frozen. {fix}.")


def _holds_plan(path: Path, plan: Plan) -> bool:
    try:
        return read_plan(path) == plan
    except InputError:
        return False


def _text_or_none(path: Path) -> str | None:
    return read_text(path) if path.exists() else None
