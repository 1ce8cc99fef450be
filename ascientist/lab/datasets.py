"""Where the study's data sets lie, in a sandbox and beside a notebook that is run by hand."""

import json
import os
from pathlib import Path

from ascientist.lab.arms import ExperimentError
from ascientist.lab.protocol import DATA_FOLDER, DATA_VARIABLE, OUTPUT_VARIABLE, USED_SUFFIX


def data(name: str) -> Path:
    """The read-only file or folder that was added under this name. A file's ending may be given or left out."""
    paths = _in_sandbox() if DATA_VARIABLE in os.environ else _nearby()
    for known, path in paths.items():
        if str(name) in (known, path.name):
            if output := os.environ.get(OUTPUT_VARIABLE):
                Path(output, known + USED_SUFFIX).touch()
            return path
    others = f"choose from: {', '.join(paths)}, or add" if paths else "add"
    raise ExperimentError(f'There is no data set "{name}"; {others} it with `ascientist data add PATH`.')


def name_of(entry: Path, folder: bool | None = None) -> str:
    """A folder's name, or a file's without its ending."""
    if folder is None:
        folder = entry.is_dir()
    if folder:
        return entry.name
    if entry.suffix.lower() in (".gz", ".bz2", ".xz"):
        entry = entry.with_suffix("")
    return entry.stem


def _in_sandbox() -> dict[str, Path]:
    return {name: Path(path) for name, path in json.loads(os.environ[DATA_VARIABLE]).items()}


def _nearby() -> dict[str, Path]:
    """The data sets near the working folder: beside a bundle's notebook, or two folders up in a study."""
    for folder in (Path.cwd(), *Path.cwd().parents[:3]):
        if (folder / DATA_FOLDER).is_dir():
            return {name_of(entry): entry for entry in sorted((folder / DATA_FOLDER).glob("[!.]*"))}
    return {}
