"""Reads a researcher's file in the way that the study has settled."""

from pathlib import Path
from typing import Any

from ascientist.lab.tables.stored import table_at, text_at


def text_of(path: Path) -> str:
    return text_at(path)


def kind_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_table(path: Path, as_text: bool = False) -> Any:
    """A DataFrame. With `as_text`, cells such as 007 and None stay as they are written."""
    return table_at(path, as_text=as_text)
