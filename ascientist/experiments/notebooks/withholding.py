"""What a sandbox is shown of the study's data sets, where the host owns some of them."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ascientist.experiments.notebooks.owned_data import OwnedData
from ascientist.lab.protocol import FILES_DATASET
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.resources import DataPart, Dataset
from ascientist.sandbox.base import MountedData
from ascientist.store.datasets import digest_of, files_of, open_to_all

VIEWS_FOLDER = ".shown"


def shown_beside(plan: Plan, owned: OwnedData, data: Sequence[MountedData]) -> list[MountedData]:
    """The data sets without the design's tables, and without any table that may be another copy of their answers."""
    design = plan.design
    digests = {item.digest for item in data if item.name in design.datasets}
    shown = []
    for item in data:
        dataset = Dataset.model_validate_json(item.record)
        telling = [item.path / part.file for part in dataset.parts if _may_tell(part, plan, owned)]
        own = [path for path in owned.tables if path.is_relative_to(item.path)]
        if item.digest in digests and (item.path.is_file() or design.files or item.name not in design.datasets):
            continue
        if not telling and not own:
            shown.append(item)
        elif item.path.is_dir() and (rest := _without(item.path, [*telling, *own])):
            dataset.parts = [part for part in dataset.parts if part.file in rest]
            shown.append(_view(item.name, item.path, item.digest, rest, dataset.model_dump_json()))
    if design.files:
        item = next(item for item in data if item.name in design.datasets)
        files = {name: owned.files[name] for name in sorted(owned.holder.paths())}
        shown.append(_view(FILES_DATASET, item.path.with_name(FILES_DATASET), str(sorted(digests)), files, "{}"))
    return shown


def _may_tell(part: DataPart, plan: Plan, owned: OwnedData) -> bool:
    """Whether it is a table with a column of the answers' name, or with the shape of one of the design's."""
    answers = {plan.design.target, plan.design.answer, *(claim.outcome for claim in plan.claims if claim.outcome)}
    return bool(part.reading) and (not answers.isdisjoint(part.columns) or tuple(part.shape) in owned.tables.values())


def _without(folder: Path, tables: list[Path]) -> dict[str, Path]:
    """The folder's files, less these and those of the same name in another format."""
    stems = {(path.parent, path.name.partition(".")[0]) for path in tables}
    kept = [path for path in files_of(folder) if (path.parent, path.name.partition(".")[0]) not in stems]
    return {path.relative_to(folder).as_posix(): path for path in kept}


def _view(name: str, beside: Path, source: str, files: Mapping[str, Path], record: str) -> MountedData:
    """A folder of links to these files. It is made once for each state of their data set, which `source` names."""
    key = hashlib.sha256(os.fsencode("\n".join([beside.name, source, *files]))).hexdigest()[:16]
    home = beside.parent / VIEWS_FOLDER / key
    if not home.exists():
        home.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
            view = Path(scratch, key, "files", beside.name)
            for relative, path in files.items():
                _link(path, view / relative)
            open_to_all(Path(scratch, key))
            Path(scratch, key, "digest").write_text(digest_of(view), "ascii")
            with suppress(OSError):  # another run has made it meanwhile
                Path(scratch, key).rename(home)
    return MountedData(name, home / "files" / beside.name, (home / "digest").read_text("ascii"), record)


def _link(path: Path, link: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    try:
        link.hardlink_to(path)
    except OSError:  # a file system without hard links
        shutil.copyfile(path, link)
