"""Keeps a frozen copy of the researcher's repository: its code beside the experiment, and its data as data sets."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ascientist.errors import InputError
from ascientist.experiments.notebooks.folders import spelt_out
from ascientist.experiments.repository.freezing import Frozen, freeze
from ascientist.experiments.repository.requirements import requirements_of
from ascientist.lab.edits import matches
from ascientist.lab.protocol import CARRIED_FILE, REPOSITORY_FOLDER
from ascientist.records.plans.carried import Carried, CarriedRepository, is_program
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.repository import Repository
from ascientist.records.runs.versions import Cell
from ascientist.store.folder import is_study
from ascientist.text import count
from ascientist.workflow.context.datasets import datasets
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.plans import carrying


class Copy(NamedTuple):
    files: dict[str, str]  # to write beside the experiment's code
    frozen: Frozen


def carry_repository(workspace: Workspace, plan: Plan, root: Path, only: Sequence[str] | None = None) -> Copy:
    """Nothing is written to `root`. `only` has patterns for the files to take, if not all."""
    check_starts_no_study_in(workspace, root)
    wanted = plan.repository or Repository()
    packages, remarks = requirements_of(root)
    declared = carrying.add_declared_data(workspace, plan, root)
    frozen = freeze(root, wanted, list(declared), only)
    carrying.take_data_from_sources(workspace, plan, frozen, but=[*wanted.edit, "requirements.txt"])
    about = CarriedRepository(
        name=root.resolve().name,
        data=carrying.keep_as_data_sets(workspace, plan, frozen, declared),
        folders=frozen.folders,
        executable=frozen.executable,
        packages=packages,
    )
    sizes = f"{count(len(frozen.sources), 'file')} of code and {len(frozen.data):,} of data"
    for notice in (f"Froze a copy of {about.name}, with {sizes}.", *frozen.notices, *remarks):
        workspace.progress.notice(notice)
    sources = {f"{REPOSITORY_FOLDER}/{name}": text for name, text in frozen.sources.items()}
    return Copy(carrying.with_manifest(sources, Carried(repository=about)), frozen)


def carry_with_cells(workspace: Workspace, plan: Plan, cells: Sequence[Cell], root: Path) -> dict[str, str]:
    """The frozen copy, and beside the cells those files that they import or read themselves."""
    copy = None
    if not (files := frozen_in(workspace, root)):
        copy = carry_repository(workspace, plan, root)
        files = copy.files
    data = set(copy.frozen.data if copy else ())

    def keeps(path: Path) -> bool:
        if copy is None:
            return not path.is_relative_to(root / REPOSITORY_FOLDER)
        return path in data or path.relative_to(root).as_posix() in copy.frozen.sources

    reading = [cell.model_copy(update={"source": _without_edited_paths(cell.source, plan)}) for cell in cells]
    return carrying.merged(carrying.carry(workspace, plan, reading, root, whole=False, keeps=keeps), files)


def _without_edited_paths(source: str, plan: Plan) -> str:
    """A program that an edit names is patched in the repository, and a second copy of it would only mislead."""
    for _, text in list(spelt_out(source)):
        if plan.repository and is_program(text) and matches(text, plan.repository.edit):
            source = source.replace(f'"{text}"', '""').replace(f"'{text}'", "''")
    return source


def check_starts_no_study_in(workspace: Workspace, root: Path) -> None:
    """A study that is there already, or that is given a folder of its own there, is the researcher's choice."""
    study, root = workspace.folder.resolve(), root.resolve()
    if study.is_relative_to(root) and study in (root, Path.cwd().resolve()) and not is_study(study):
        raise InputError(
            f"This would start a study in {root}, which is never written to. Give --study with a folder outside it."
        )


def frozen_in(workspace: Workspace, folder: Path) -> dict[str, str]:
    """The copy that the folder of an experiment or a run has already, if it has one."""
    if not (folder / CARRIED_FILE).is_file() or not (folder / REPOSITORY_FOLDER).is_dir():
        return {}
    files = carrying.carried_files(folder)
    about = Carried.of(files).repository
    if about is None:
        return {}
    if lacking := sorted(set(about.data.values()) - {item.name for item in datasets(workspace.folder)}):
        raise InputError(
            f'The repository in {folder} needs the data set "{lacking[0]}", which this study lacks. Add that with '
            "`ascientist data add PATH`, or add the plan from the repository's own folder."
        )
    sources = {name: text for name, text in files.items() if name.startswith(f"{REPOSITORY_FOLDER}/")}
    return carrying.with_manifest(sources, Carried(repository=about))
