"""What the planner and the builder are told of a data set: its shape and columns, and none of its values."""

import bz2
import gzip
import json
import lzma
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ascientist.experiments.tables.data_dialect import SAMPLE_BYTES, marked_encoding, sniff
from ascientist.records.plans.resources import DataPart
from ascientist.text import MEGABYTE, count, one_line

MOST_PARTS = 8
MOST_COLUMNS = 60
_LAST_COLUMNS = 10  # of those, since a label is often at the end
_WHOLE_BYTES = 200 * MEGABYTE  # of formats that can only be read at once
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def describe(entry: Path, paths: Sequence[Path]) -> tuple[str, list[DataPart]]:
    """A phrase for the whole, and the tables and arrays among the first of its files."""
    readable = sorted((path for path in paths if _kind(path) in _READERS), key=lambda path: len(path.parts))
    if entry.is_dir() and (architecture := _architecture(entry)):
        return f"a Hugging Face model ({architecture}), for from_pretrained", []
    parts = [part for path in readable[:MOST_PARTS] for part in _parts(path, path.relative_to(entry).as_posix())]
    if entry.is_file():
        return f"a {''.join(entry.suffixes[-2 if entry.suffix in _OPENERS else -1 :]) or 'plain'} file", parts[
            :MOST_PARTS
        ]
    endings = Counter(path.suffix.lower() or "with no ending" for path in paths).most_common(5)
    names = sorted(one_line(path.name) + "/" * path.is_dir() for path in entry.iterdir())
    return (
        f"a folder of {count(len(paths), 'file')} ({', '.join(f'{n:,} {ending}' for ending, n in endings)}), "
        f"holding {', '.join(names[:12])}{' and more' * (len(names) > 12)}"
    ), parts[:MOST_PARTS]


def _kind(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


def _architecture(folder: Path) -> str | None:
    try:
        return one_line(str(json.loads((folder / "config.json").read_bytes())["model_type"]))[:80]
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _parts(path: Path, name: str) -> list[DataPart]:
    try:
        with warnings.catch_warnings(action="ignore"):
            parts = _READERS[_kind(path)](path)
    except ImportError:
        needed = {".parquet": "pyarrow", ".xlsx": "openpyxl"}[_kind(path)]
        parts = [DataPart(problem=f"to see its columns, `pip install {needed}` and add it again")]
    except Exception as error:  # each library has errors of its own for a damaged file, which code may yet read
        parts = [DataPart(problem=f"it could not be read as {_kind(path)}: {one_line(str(error))[:120]}")]
    for part in parts:
        part.name = one_line(part.name if name == "." else f"{name} {part.name}")
    return parts


def _table(frame: pd.DataFrame, read: str, rows: int | None = None, name: str = "") -> DataPart:
    def kind(column: pd.Series) -> str:
        named = {"i": "integer", "u": "integer", "f": "number", "b": "true or false", "M": "date"}
        return named.get(column.dtype.kind, "text") + ", with gaps" * bool(column.isna().any())

    width = frame.shape[1]
    listed = [at for at in range(width) if at < MOST_COLUMNS - _LAST_COLUMNS or at >= width - _LAST_COLUMNS]
    columns = {str(label)[:80]: kind(column) for label, column in frame.iloc[:, listed].items()}
    return DataPart(name=name, shape=[len(frame) if rows is None else rows, width], columns=columns, read=read)


def _call(function: str, options: dict[str, Any]) -> str:
    return f"pd.{function}(path{''.join(f', {key}={value!r}' for key, value in options.items())})"


def _open(path: Path) -> Any:
    return _OPENERS.get(path.suffix.lower(), open)(path, "rb")


def _start(path: Path) -> bytes:
    with _open(path) as file:
        return bytes(file.read(SAMPLE_BYTES))


def _delimited(path: Path) -> list[DataPart]:
    dialect = sniff(_start(path))
    if _kind(path) == ".txt" and not dialect.is_table:
        return []
    lines = rows = 0
    with pd.read_csv(path, chunksize=100_000, low_memory=False, **dialect.options) as chunks:
        first = next(chunks)
        for chunk in chain([first], chunks):
            last = chunk.dropna(how="all")
            lines, rows = lines + len(chunk), rows + len(last)
    if len(last) and re.fullmatch(r"(grand )?(total|sum|mean|average)s?:?", str(last.iloc[-1, 0]).strip().lower()):
        dialect.doubts.append("its last row looks like a total")
    read = _call("read_csv", dialect.options) + ".dropna(how='all')" * (rows < lines)
    part = _table(first.dropna(how="all").convert_dtypes() if rows < lines else first, read, rows)
    part.detail = "; ".join(dialect.doubts)
    return [part]


def _whole(path: Path) -> Path:
    if path.stat().st_size > _WHOLE_BYTES:
        raise ValueError(f"over {_WHOLE_BYTES // MEGABYTE} MB is not looked into")
    return path


def _json_lines(path: Path) -> list[DataPart]:
    options = {"lines": True, **marked_encoding(_start(path))}
    with pd.read_json(path, chunksize=20_000, **options) as chunks:
        first = next(chunks)
        return [_table(first, _call("read_json", options), len(first) + sum(map(len, chunks)))]


def _json(path: Path) -> list[DataPart]:
    with _open(_whole(path)) as file:
        try:
            value = json.loads(file.read())
        except json.JSONDecodeError as error:
            if error.msg == "Extra data":
                return _json_lines(path)
            raise
    read = "json.loads(path.read_bytes())"
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        return [_table(pd.DataFrame(value), _call("read_json", marked_encoding(_start(path))))]
    if isinstance(value, dict):
        keys = {key[:80]: type(item).__name__ for key, item in list(value.items())[:MOST_COLUMNS]}
        return [DataPart(shape=[len(value)], columns=keys, read=read)]
    return [DataPart(shape=[len(value)] if isinstance(value, list) else [], read=read)]


def _parquet(path: Path) -> list[DataPart]:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        return [_table(next(file.iter_batches()).to_pandas(), _call("read_parquet", {}), file.metadata.num_rows)]


def _workbook(path: Path) -> list[DataPart]:
    sheets = pd.read_excel(_whole(path), sheet_name=None, engine="openpyxl")
    return [_table(frame, _call("read_excel", {"sheet_name": name}), name=name) for name, frame in sheets.items()]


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


_READERS: dict[str, Callable[[Path], list[DataPart]]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".data", ".txt"), _delimited),
    **dict.fromkeys((".jsonl", ".ndjson"), _json_lines),
    **{".json": _json, ".parquet": _parquet, ".xlsx": _workbook, ".npy": _array, ".npz": _arrays},
}
