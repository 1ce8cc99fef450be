"""What the planner is shown of the researcher's folder, before anything of it is copied."""

from pathlib import Path

from ascientist.errors import InputError, suggest
from ascientist.experiments.notebooks import folders
from ascientist.experiments.planning.repository_draft import RepositoryBrief
from ascientist.experiments.repository import showing
from ascientist.experiments.repository.freezing import Frozen, freeze
from ascientist.experiments.repository.requirements import requirements_of
from ascientist.experiments.tables.data_shapes import describe
from ascientist.lab.datasets import name_of
from ascientist.lab.edits import matches
from ascientist.lab.tables.formats import FORMATS, ending_of
from ascientist.lab.tables.options import Options
from ascientist.records.base import Location
from ascientist.records.plans.carried import is_program
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.repository import Repository
from ascientist.records.plans.resources import DataPart
from ascientist.store.datasets import digest_of
from ascientist.workflow.context.datasets import add_data, datasets
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.plans.carrying import take_data_from_sources
from ascientist.workflow.plans.fitting import fit_a_models_plan

_MOST_TABLES = 12


def brief_of(workspace: Workspace, root: Path, wanted: Repository, mentions: str) -> RepositoryBrief:
    """Raises InputError for a folder that cannot be frozen, or that lacks what `wanted` names."""
    if not root.is_dir():
        raise InputError(f"{root} is no folder. Give the repository's folder, from which its commands are run.")
    packages, _ = requirements_of(root)
    frozen = freeze(root, wanted, [])
    take_data_from_sources(workspace, None, frozen, but=[*wanted.edit, "requirements.txt"])
    data = [path.relative_to(root).as_posix() for path in frozen.data]
    _check_what_is_named(frozen, wanted, data)
    shown = showing.shown(showing.texts_of(frozen.sources), wanted.edit, mentions)
    return RepositoryBrief(
        wanted, shown._replace(data=showing.some(data), packages=packages), _tables(workspace, frozen)
    )


def fit_with_its_tables(
    workspace: Workspace, root: Path, brief: RepositoryBrief, plan: Plan
) -> list[tuple[Location, str]]:
    """Adds the tables of the brief that the plan names, and no other file of the folder. Then gives the misfits."""
    known = {item.name for item in datasets(workspace.folder)}
    for name in (*plan.design.datasets, *plan.design.fixed):
        if name in brief.tables and name not in known:
            path = brief.tables[name][0]
            workspace.progress.step(f'Adding {path} as the data set "{name}", which the plan names')
            add_data(workspace.folder, workspace.progress.step, workspace.start_study, str(root / path), name)
    return fit_a_models_plan(workspace, plan)


def _check_what_is_named(frozen: Frozen, wanted: Repository, data: list[str]) -> None:
    if not any(map(is_program, frozen.sources)):
        raise InputError(
            f"{frozen.root} has no code, or git ignores it. Give the folder that has the code, name it with --include, "
            "or add data with `ascientist data add PATH`."
        )
    for pattern in wanted.edit:
        if not any(matches(name, [pattern]) for name in frozen.sources):
            raise InputError(
                f'--edit "{pattern}" names no code in {frozen.root}. Data, keys and what git ignores cannot be edited; '
                f"{suggest(pattern, showing.some(list(frozen.sources)))}"
            )
    for pattern in wanted.include:
        if not any(matches(name, [pattern]) for name in (*frozen.sources, *data)):
            raise InputError(
                f'--include "{pattern}" names no file in {frozen.root}, or only keys and hidden files, which always '
                "stay out. Give its path from that folder."
            )


def _tables(workspace: Workspace, frozen: Frozen) -> dict[str, tuple[str, DataPart]]:
    """Those that a design can name, and whose name the study has not given to other data."""
    taken = {item.name: item.digest for item in datasets(workspace.folder)}
    tables: dict[str, tuple[str, DataPart]] = {}
    for path in frozen.data:
        name = name_of(path)
        if len(tables) == _MOST_TABLES or ending_of(path) not in FORMATS or not _is_found_by_name(frozen.root, path):
            continue
        if name not in taken or taken[name] == digest_of(path):
            _, parts = describe(path, [path], Options())
            if parts and parts[0].reading and not parts[0].reading.doubts:
                tables[name] = (path.relative_to(frozen.root).as_posix(), parts[0])
    return tables


def _is_found_by_name(root: Path, path: Path) -> bool:
    try:
        return root in (path.parent, path.parent.parent) and folders.data_named(root, name_of(path)) == path
    except InputError:  # two files have that name
        return False
