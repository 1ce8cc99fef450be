"""Where the study's data sets lie, in a sandbox and beside a notebook that is run by hand."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascientist.lab.arms import ExperimentError
from ascientist.lab.protocol import (
    BUNDLE_RECORD_FILE,
    DATA_FOLDER,
    DATA_RECORDS_FILE,
    DATA_RECORDS_FOLDER,
    DATA_VARIABLE,
    OUTPUT_VARIABLE,
    USED_SUFFIX,
)
from ascientist.lab.tables.formats import COMPRESSIONS

if TYPE_CHECKING:
    import pandas as pd


_owned: list[str] = []  # the tables of the notebook's design
_studies: list[Path] = []  # that of the researcher's own notebook, wherever that lies
_lent: list[Mapping[str, tuple[Path, dict[str, Any]]]] = []


def withhold(tables: list[str]) -> None:
    _owned[:] = tables


def look_in(study: Path) -> None:
    _studies[:] = [study]


@contextmanager
def lending(data_sets: Mapping[str, tuple[Path, dict[str, Any]]]) -> Iterator[None]:
    """Within it the code has just these data sets, each with its record, as a sandbox would."""
    _lent.append(data_sets)
    try:
        yield
    finally:
        _lent.pop()


def data(name: str) -> Path:
    """The read-only file or folder that was added under this name. A file's ending may be given or left out."""
    _check_not_owned(str(name))
    return _entry(name)


def owned_table(name: str) -> "pd.DataFrame":
    """A table of the design, for a notebook that is run by hand."""
    from ascientist.lab.tables.stored import table_at

    dataset, _, file = name.partition("/")
    entry = _entry(dataset)
    if entry.is_dir() and not file:
        (file,) = (part["file"] for path, record in records() if path == entry for part in _tables_in(record))
    return table_at(entry / file)


def folder_of_files(design: dict[str, Any]) -> Path:
    """Where the paths of a design's column start, in a notebook that is run by hand."""
    dataset, _, file = str(design["files"]["data"] or _owned[0]).partition("/")
    return (_entry(dataset) / file).parent if file else _entry(dataset)


def _tables_in(record: dict[str, Any]) -> list[dict[str, Any]]:
    return [part for part in record["parts"] if part.get("reading")]


def _check_not_owned(name: str) -> None:
    """The sandbox has no such table. This says why, also where the notebook is run by hand."""
    is_folder = name in entries() and entries()[name].is_dir()
    if not is_folder and (name in _owned or name_of(Path(name), folder=False) in _owned):
        raise ExperimentError(
            f'The host holds "{name}", since the design names it. Use the rows that the trial is given: '
            "trial.train and trial.test, trial.item, or the argument of @lab.prepare."
        )


def _entry(name: str) -> Path:
    paths = entries()
    for known, path in paths.items():
        if str(name) in (known, path.name):
            if output := os.environ.get(OUTPUT_VARIABLE):
                Path(output, known + USED_SUFFIX).touch()
            return path
    others = f"choose from: {', '.join(paths)}, or add" if paths else "add"
    withheld = " One that may hold the design's answers is kept from the code." if _owned else ""
    raise ExperimentError(f'There is no data set "{name}"; {others} it with `ascientist data add PATH`.{withheld}')


def table(name: str, file: str | None = None, *, sheet: str | None = None) -> "pd.DataFrame":
    """A data set's table, as `data add` settled it. `file` names one in a folder."""
    from ascientist.lab.tables.stored import table_at

    path = data(name)
    if file is not None:
        _check_not_owned(f"{name}/{file}")
        path /= file
    if not path.is_file():
        raise ExperimentError(f'"{name}" has no table {file or "of its own"}. Name a file in its folder, if it is one.')
    return table_at(path, sheet)


def records() -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each data set's file or folder, with what is stored of it."""
    paths = entries()
    if _lent:
        yield from _lent[-1].values()
        return
    for record in _sent_records() if DATA_VARIABLE in os.environ else _nearby_records(paths):
        if record.get("name") in paths:
            yield paths[record["name"]], record


def name_of(entry: Path, folder: bool | None = None) -> str:
    """A folder's name, or a file's without its ending."""
    if folder is None:
        folder = entry.is_dir()
    if folder:
        return entry.name
    if entry.suffix.lower() in COMPRESSIONS:
        entry = entry.with_suffix("")
    return entry.stem


def entries() -> dict[str, Path]:
    """Each data set's file or folder, by its name."""
    if _lent:
        return {name: path for name, (path, _) in _lent[-1].items()}
    return _in_sandbox() if DATA_VARIABLE in os.environ else _nearby()


def _in_sandbox() -> dict[str, Path]:
    return {name: Path(path) for name, path in json.loads(os.environ[DATA_VARIABLE]).items()}


def _sent_records() -> list[dict[str, Any]]:
    sent: list[dict[str, Any]] = json.loads((Path(__file__).parents[2] / DATA_RECORDS_FILE).read_bytes())
    return sent


def _nearby_records(paths: dict[str, Path]) -> Iterator[dict[str, Any]]:
    for name, entry in paths.items():
        of_study = entry.parent / DATA_RECORDS_FOLDER / f"{name}.json"
        of_bundle = entry.parents[1] / BUNDLE_RECORD_FILE
        if of_study.is_file():
            yield json.loads(of_study.read_bytes())["dataset"]
        elif of_bundle.is_file():
            yield from (each for each in json.loads(of_bundle.read_bytes())["run"]["data"] if each["name"] == name)


def _nearby() -> dict[str, Path]:
    """The data sets near the working folder: beside a bundle's notebook, or two folders up in a study."""
    folders = _studies or [Path.cwd(), *Path.cwd().parents[:3]]
    stores = [folder / DATA_FOLDER for folder in folders if (folder / DATA_FOLDER).is_dir()]
    # An experiment may have carried a folder of the same name, which is then beside its notebook.
    of_a_study = [store for store in stores if (store / DATA_RECORDS_FOLDER).is_dir()]
    is_bundle = bool(stores) and (stores[0].parent / BUNDLE_RECORD_FILE).is_file()
    for store in stores if is_bundle else of_a_study or stores:
        return {name_of(entry): entry for entry in sorted(store.glob("[!.]*"))}
    return {}
