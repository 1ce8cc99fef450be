"""Reads a researcher's file in the way that the study has settled."""

from pathlib import Path
from typing import Any

from ascientist.lab.tables.formats import ending_of, open_text, settled_encoding
from ascientist.lab.tables.stored import reading_of, stored


def text_of(path: Path) -> str:
    encoding, _ = settled_encoding(path, stored(path)[0])
    with open_text(path, encoding) as file:
        return file.read().replace("\r\n", "\n").replace("\r", "\n")


def kind_of(path: Path) -> str:
    return ending_of(path)


def read_table(path: Path, as_text: bool = False) -> Any:
    """A DataFrame. With `as_text`, cells such as 007 and None stay as they are written."""
    reading = reading_of(path)
    return reading.as_written(path) if as_text else reading.frame(path)
