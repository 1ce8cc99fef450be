"""Compares and changes the rows of whatever an experiment keeps its data in: arrays, lists, Series and DataFrames."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np


def shape_of(thing: Any) -> tuple[int, ...]:
    """Empty for what is no array. A list counts as one column."""
    shape = (len(thing),) if isinstance(thing, list | tuple | range) else getattr(thing, "shape", ())
    return tuple(shape) if isinstance(shape, tuple) else ()


def same(one: Any, other: Any) -> bool:
    """Whether two arrays have the same values, and their gaps in the same places."""
    if shape_of(one)[:1] != shape_of(other)[:1]:
        return False
    try:
        one, other = np.asarray(one), np.asarray(other)
        if one.shape != other.shape or not one.ndim:
            return False
        if "O" in (one.dtype.kind, other.dtype.kind):
            return all(a is b or _equal(a, b) for a, b in zip(one.flat, other.flat, strict=True))
        return bool(np.array_equal(one, other, equal_nan=one.dtype.kind == other.dtype.kind == "f"))
    except (TypeError, ValueError, RuntimeError):  # ragged rows, or a tensor that NumPy may not read
        return False


def _equal(one: Any, other: Any) -> bool:
    return bool(one == other or (one != one and other != other))


def tables_among(things: list[Any], rows: int) -> Iterator[Any]:
    """Yields those that have so many rows, also from small dicts."""
    for thing in things:
        for part in thing.values() if isinstance(thing, dict) and len(thing) < 20 else [thing]:
            if (type(part) is list or hasattr(type(part), "__array__")) and shape_of(part)[:1] == (rows,):
                yield part


def float_columns(table: Any, but: Any = None) -> list[int]:
    """The places of the columns of floats in a dense table. `but` names a column to leave out."""
    if len(shape_of(table)) != 2:
        return []
    if isinstance(table, np.ndarray):
        return list(range(table.shape[1])) if table.dtype.kind == "f" else []
    kinds = table.dtypes.items() if hasattr(table, "iloc") else ()
    return [
        place
        for place, (name, kind) in enumerate(kinds)
        if isinstance(kind, np.dtype) and kind.kind == "f" and name != but
    ]


def write_rows(thing: Any, places: Any, rows: Any) -> None:
    """For a DataFrame, `rows` has the new values by the place of their column."""
    if isinstance(thing, list):
        for place, row in zip(places, rows.tolist() if isinstance(rows, np.ndarray) else rows, strict=True):
            thing[place] = row
    elif isinstance(rows, dict):
        for column, values in rows.items():
            write_column(thing, column, places, values)
    elif isinstance(thing, np.ndarray):
        with _writeable(thing):
            thing[places] = rows
    elif hasattr(thing, "iloc"):
        thing.iloc[places] = _like(thing, rows)
    else:
        thing[places] = thing.new_tensor(rows) if hasattr(thing, "new_tensor") else rows


def write_column(frame: Any, column: int, places: Any, values: Any) -> None:
    old = frame.iloc[:, column].array
    new = old.copy()
    new[places] = _like(old, values)
    frame.isetitem(column, new)


def _like(column: Any, values: Any) -> Any:
    import pandas as pd

    return pd.array(values, dtype=column.dtype)


@contextmanager
def _writeable(array: Any) -> Iterator[None]:
    """pandas hands out its columns as read-only views."""
    was = array.flags.writeable
    array.flags.writeable = True
    try:
        yield
    finally:
        array.flags.writeable = was


class Change:
    """Rows that are written in place, and can be put back."""

    def __init__(self, thing: Any) -> None:
        self.before = thing.copy()
        self._thing = thing
        self._columns: list[int] = []

    def write(self, places: Any, rows: Any) -> None:
        self._columns = list(rows) if isinstance(rows, dict) else []
        write_rows(self._thing, places, rows)

    def undo(self) -> None:
        """The code may have dropped or reordered rows or columns meanwhile. What is left of them is put back."""
        thing, before = self._thing, self.before
        if not hasattr(thing, "iloc"):
            if shape_of(thing) == shape_of(before):
                with suppress(ValueError):  # read-only for good, and so unchanged
                    write_rows(thing, np.arange(len(before)), before)
            return
        if not thing.index.equals(before.index):
            if not (before.index.is_unique and thing.index.isin(before.index).all()):
                return
            before = before.loc[thing.index]
        if thing.ndim == 1:
            thing.iloc[:] = before.array
        for column in self._columns:
            name = before.columns[column]
            places = [column] if thing.columns.equals(before.columns) else thing.columns.get_indexer_for([name])
            for place in places:
                if place >= 0:
                    thing.isetitem(place, before.iloc[:, column].array.copy())
