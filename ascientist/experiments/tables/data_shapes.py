"""What the planner and the builder are told of a data set: its shape and columns, and none of its values."""

import json
import warnings
import zipfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ascientist.experiments.tables.table_parts import MOST_COLUMNS, table_parts
from ascientist.lab.tables.formats import (
    COMPRESSIONS,
    FORMATS,
    damage_named,
    ending_of,
    format_of,
    open_text,
    settled_encoding,
)
from ascientist.lab.tables.options import Options, TableError
from ascientist.lab.tables.settling import is_table
from ascientist.records.plans.resources import DataPart
from ascientist.text import MEGABYTE, count, one_line

MOST_PARTS = 8
_WHOLE_MB = 200  # of formats that can only be read at once
_ARRAYS = (".npy", ".npz")
_MAYBE_TABLES = (".txt", ".dat")


def describe(entry: Path, paths: Sequence[Path], options: Options) -> tuple[str, list[DataPart]]:
    """A phrase for the whole, and the tables and arrays among the first of its files."""
    readable = sorted(
        (path for path in paths if ending_of(path) in (*FORMATS, *_ARRAYS)), key=lambda path: len(path.parts)
    )
    if entry.is_file():
        ending = "".join(entry.suffixes[-2 if entry.suffix in COMPRESSIONS else -1 :])
        parts = _parts(entry, "", options) if readable or options.declared() else []
        return f"a {ending or 'plain'} file", parts[:MOST_PARTS]
    if architecture := _architecture(entry):
        return f"a Hugging Face model ({architecture}), for from_pretrained", []
    parts = [
        part for path in readable[:MOST_PARTS] for part in _parts(path, path.relative_to(entry).as_posix(), options)
    ]
    endings = Counter(path.suffix.lower() or "with no ending" for path in paths).most_common(5)
    names = sorted(one_line(path.name) + "/" * path.is_dir() for path in entry.iterdir())
    return (
        f"a folder of {count(len(paths), 'file')} ({', '.join(f'{n:,} {ending}' for ending, n in endings)}), "
        f"holding {', '.join(names[:12])}{' and more' * (len(names) > 12)}"
    ), parts[:MOST_PARTS]


def _architecture(folder: Path) -> str | None:
    try:
        return one_line(str(json.loads((folder / "config.json").read_bytes())["model_type"]))[:80]
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _parts(path: Path, name: str, options: Options) -> list[DataPart]:
    """`name` is empty for a file that is the whole data set."""
    try:
        with damage_named(path), warnings.catch_warnings(action="ignore"):
            parts = _parts_by_format(path, options)
    except TableError as error:  # code may yet read it in its own way
        parts = [DataPart(problem=one_line(str(error)))]
    for part in parts:
        part.name = one_line(f"{name} {part.name}")
        part.file = name
    return parts


def _parts_by_format(path: Path, options: Options) -> list[DataPart]:
    ending = ending_of(path)
    if ending in _ARRAYS:
        return _array(path) if ending == ".npy" else _arrays(path)
    if format_of(path) in ("json", "workbook") and path.stat().st_size > _WHOLE_MB * MEGABYTE:
        raise TableError(f"Over {_WHOLE_MB} MB of {ending} is not looked into. Save it as CSV, JSON Lines or Parquet.")
    if ending == ".json" and (other := _json_that_is_no_table(path, options)):
        return [other]
    if ending in _MAYBE_TABLES and not options.declared() and not is_table(path):
        return []
    return table_parts(path, options)


def _json_that_is_no_table(path: Path, options: Options) -> DataPart | None:
    encoding, _ = settled_encoding(path, options)
    with open_text(path, encoding) as file:
        try:
            value = json.load(file)
        except json.JSONDecodeError:  # it may be JSON Lines
            return None
    read = (
        "json.loads(path.read_bytes())" if encoding.startswith("utf") else f"json.loads(path.read_text({encoding!r}))"
    )
    if isinstance(value, dict):
        keys = {key[:80]: type(item).__name__ for key, item in list(value.items())[:MOST_COLUMNS]}
        return DataPart(shape=[len(value)], columns=keys, read=read)
    if not isinstance(value, list):
        return DataPart(read=read)
    has_records = value and all(isinstance(item, dict) for item in value)
    return None if has_records else DataPart(shape=[len(value)], read=read)


def _header(file: Any, name: str, read: str) -> DataPart:
    """From the header alone, so that nothing is unpickled."""
    old = np.lib.format.read_magic(file) == (1, 0)
    shape, _, kind = (np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0)(file)
    return DataPart(name=name, shape=list(shape), detail=str(kind)[:200], read=read)


def _array(path: Path) -> list[DataPart]:
    with path.open("rb") as file:
        return [_header(file, "", "np.load(path)")]


def _arrays(path: Path) -> list[DataPart]:
    with zipfile.ZipFile(path) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist()[:MOST_PARTS]]
        return [_header(archive.open(f"{name}.npy"), name, f"np.load(path)[{name!r}]") for name in names]
