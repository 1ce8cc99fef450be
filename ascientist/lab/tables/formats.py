"""Which format a file's ending stands for, and opening one that may be compressed."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Literal

from ascientist.lab.decoding import UTF_8, encoding_of
from ascientist.lab.tables.options import Options, TableError

Format = Literal["delimited", "workbook", "json_lines", "json", "parquet", "stata", "spss"]
FORMATS: dict[str, Format] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".data", ".dat", ".txt"), "delimited"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".jsonl", ".ndjson"), "json_lines"),
    **dict.fromkeys((".sav", ".zsav"), "spss"),
    ".json": "json",
    ".parquet": "parquet",
    ".dta": "stata",
}
MODULES: dict[Format, str] = {"workbook": "python_calamine", "parquet": "pyarrow", "spss": "pyreadstat"}
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}  # with their modules, which a Python may be built without


def ending_of(path: Path) -> str:
    """In lower case, and without that of its compression."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


def format_of(path: Path) -> Format:
    return FORMATS.get(ending_of(path), "delimited")


def open_bytes(path: Path) -> IO[bytes]:
    file: IO[bytes] = import_module(COMPRESSIONS.get(path.suffix.lower(), "io")).open(path, "rb")
    return file


def settled_encoding(path: Path, options: Options) -> tuple[str, list[str]]:
    """The encoding, and a notice that names it unless it is UTF-8 or was declared."""
    if options.encoding:
        return options.encoding, []
    with open_bytes(path) as file:
        encoding = encoding_of(file)
    notice = f"It was read as {encoding}. If its letters look wrong, give the right --encoding."
    return encoding, [] if encoding == UTF_8 else [notice]


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    """With its line ends as they are, and no byte-order mark."""
    try:
        with io.TextIOWrapper(open_bytes(path), "utf-8-sig" if encoding == UTF_8 else encoding, newline="") as file:
            yield file
    except UnicodeError as error:
        raise TableError(f"It is not text in {encoding} throughout. Give the right --encoding.") from error


@contextmanager
def damage_named(path: Path) -> Iterator[None]:
    """Turns whatever a format's library raises for a damaged file into a TableError."""
    try:
        yield
    except (TableError, ImportError, MemoryError):
        raise
    except Exception as error:
        said = " ".join(str(error).split())[:120]
        raise TableError(
            f"It could not be read as {ending_of(path) or 'a table'} ({said}). Check its ending, or save it again."
        ) from error
