"""Keeps the rest of an experiment's folder: its modules beside the code, and its data as data sets of the study."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from ascientist.errors import InputError
from ascientist.experiments.notebooks import folders
from ascientist.lab.datasets import name_of
from ascientist.lab.protocol import CARRIED_FILE
from ascientist.lab.tables.formats import FORMATS, ending_of
from ascientist.records.plans.carried import Carried, can_lie_beside
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.versions import Cell
from ascientist.store.datasets import Datasets, digest_of
from ascientist.text import count, joined, read_text
from ascientist.workflow.context.datasets import add_data, datasets
from ascientist.workflow.context.workspace import Workspace

_MOST_DATA_SETS = 12  # for one folder; more entries than that share one


def add_declared_data(workspace: Workspace, plan: Plan, root: Path) -> dict[Path, str]:
    """Adds the data sets that the plan names and that lie in the folder. Returns each one's path with its name."""
    found = {}
    for name in (*plan.design.datasets, *plan.design.fixed):
        path = folders.data_named(root, name)
        if path is None:
            continue
        known = {item.name: item for item in datasets(workspace.folder)}
        if name not in known:
            added = add_data(workspace.folder, workspace.progress.notice, workspace.start_study, str(path), name)
            shapes = [part.shape for part in added.parts if part.reading]
            size = f", with {shapes[0][0]:,} rows and {count(shapes[0][1], 'column')}" if len(shapes) == 1 else ""
            workspace.progress.notice(f'Added {path.name} to the study as the data set "{name}"{size}.')
            for remark in added.remarks():
                workspace.progress.notice(remark)
        elif path.is_file() and digest_of(path) != known[name].digest:
            workspace.progress.notice(
                f'The study\'s data set "{name}" is used, and {path.name} differs from it. To use that file, copy it '
                f"over {Datasets(workspace.folder).folder / known[name].entry}."
            )
        found[path] = name
    return found


def carry(
    workspace: Workspace,
    plan: Plan,
    cells: Sequence[Cell],
    root: Path,
    whole: bool,
    keeps: Callable[[Path], bool] = lambda path: True,
) -> dict[str, str]:
    """The files to write beside the experiment's code, by path. Its data are in the study by then."""
    declared = add_declared_data(workspace, plan, root)
    if not cells:
        return {}
    contents = (folders.whole_folder if whole else folders.named_files)(root, cells, list(declared))
    contents.sources = {name: text for name, text in contents.sources.items() if keeps(root / name)}
    contents.data = list(filter(keeps, contents.data))
    for notice in contents.notices:
        workspace.progress.notice(notice)
    take_data_from_sources(workspace, plan, contents)
    data = keep_as_data_sets(workspace, plan, contents, declared)
    if named := [*contents.sources, *_undeclared_entries(contents, declared)]:
        shown = [*named[:6], f"{len(named) - 6:,} more"] if len(named) > 7 else named
        workspace.progress.notice(f"Carried with the code: {joined(shown)}")
    return with_manifest(contents.sources, Carried(data=data))


def keep_as_data_sets(
    workspace: Workspace, plan: Plan, contents: folders.Contents, declared: dict[Path, str]
) -> dict[str, str]:
    """Returns each path at which the code is to find data, with the name of its data set."""
    root, entries = contents.root, _undeclared_entries(contents, declared)
    if len(entries) > _MOST_DATA_SETS:
        entries = {".": [path for paths in entries.values() for path in paths]}
    data = {entry: _as_a_data_set(workspace, root / entry, paths) for entry, paths in entries.items()}
    for path, name in declared.items():
        if name not in plan.design.datasets or path.is_dir():
            data[path.relative_to(root).as_posix()] = name
    return data


def _undeclared_entries(contents: folders.Contents, declared: dict[Path, str]) -> dict[str, list[Path]]:
    entries: dict[str, list[Path]] = {}
    for path in contents.data:
        if not any(path.is_relative_to(entry) for entry in declared):
            entries.setdefault(path.relative_to(contents.root).parts[0], []).append(path)
    return entries


def take_data_from_sources(
    workspace: Workspace, plan: Plan | None, contents: folders.Contents, but: Sequence[str] = ()
) -> None:
    """A short text may be a table of answers. As data it is withheld, or its reading is counted; as a source, never."""
    known = {digest for item in datasets(workspace.folder) for digest in (item.digest, *(p.digest for p in item.parts))}
    is_owned = plan is not None and plan.design.owned
    for name, text in list(contents.sources.items()):
        path = contents.root / name
        may_be_a_table = ending_of(path) in FORMATS and (is_owned or text.lstrip().startswith("["))
        if text.strip() and ((may_be_a_table and name not in but) or digest_of(path) in known):
            del contents.sources[name]
            contents.data.append(path)


def merged(earlier: dict[str, str], later: dict[str, str]) -> dict[str, str]:
    """An experiment's files, with those of a later version in their place. Nothing that was carried is lost."""
    before, after = Carried.of(earlier), Carried.of(later)
    texts = earlier | later
    sources = {name: texts[name] for name in (*before.files, *after.files)}
    return texts | with_manifest(
        sources, Carried(data=before.data | after.data, repository=after.repository or before.repository)
    )


def _as_a_data_set(workspace: Workspace, entry: Path, paths: Sequence[Path]) -> str:
    """Its name has a part of its hash, so that a later version leaves the data of earlier runs as they were."""
    with tempfile.TemporaryDirectory(prefix=".carrying-", dir=workspace.start_study().folder) as scratch:
        copy = Path(scratch, entry.name or "files")
        for path in paths:
            target = copy / path.relative_to(entry)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
        digest = digest_of(copy)
        if same := [item for item in datasets(workspace.folder) if item.digest == digest]:
            return same[0].name
        name = f"{name_of(copy)[:60]}-{digest[:6]}"
        tell = workspace.progress.notice
        return add_data(workspace.folder, tell, workspace.start_study, str(copy), name, carried=True).name


def carried_files(folder: Path) -> dict[str, str]:
    """What lies beside an experiment's code in the study: the files that came with it, and any module put there."""
    names = [path.name for path in sorted(folder.glob("*.py")) if can_lie_beside(path.name)]
    manifest = Carried()
    if (folder / CARRIED_FILE).exists():
        try:
            manifest = Carried.model_validate_json(read_text(folder / CARRIED_FILE))
        except ValueError as error:
            raise InputError(f"{folder / CARRIED_FILE} is damaged. Add the experiment again.") from error
    names += [name for name in manifest.files if manifest.may_list(name) and (folder / name).is_file()]
    return with_manifest({name: read_text(folder / name) for name in names}, manifest)


def with_manifest(sources: dict[str, str], manifest: Carried) -> dict[str, str]:
    manifest.files = sorted(sources)
    if manifest == Carried():
        return {}
    return {**sources, CARRIED_FILE: manifest.model_dump_json(indent=1, exclude_none=True) + "\n"}


def digest_of_texts(texts: dict[str, str]) -> str:
    return hashlib.sha256(repr(sorted(texts.items())).encode()).hexdigest()[:16]
