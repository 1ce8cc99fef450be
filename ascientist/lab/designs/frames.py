"""Carries a DataFrame into a sandbox, whose pandas may be another version and may have no pyarrow."""

import io
import json
from typing import Any

import numpy as np
import pandas as pd


def pack(table: pd.DataFrame) -> bytes:
    """Its columns, without its index."""
    arrays: dict[str, Any] = {}
    columns = []
    for number, (name, column) in enumerate(table.items()):
        arrays[f"column_{number}"], about = _packed(column)
        columns.append({"name": name, **about})
    about_all = json.dumps({"rows": len(table), "columns": columns}, default=plain)
    content = io.BytesIO()
    np.savez(content, about=np.frombuffer(about_all.encode(), np.uint8), **arrays)
    return content.getvalue()


def unpack(content: bytes) -> pd.DataFrame:
    arrays = np.load(io.BytesIO(content))
    about = json.loads(arrays["about"].tobytes())
    columns = {
        column["name"]: _unpacked(arrays[f"column_{number}"], column) for number, column in enumerate(about["columns"])
    }
    return pd.DataFrame(columns, index=pd.RangeIndex(about["rows"]))


def cells(column: pd.Series) -> list[Any]:
    """The column's values as JSON has them, with None for a gap."""
    values = column.astype(object).where(column.notna(), None).tolist()
    as_json: list[Any] = json.loads(json.dumps(values, default=plain))
    return as_json


def plain(value: Any) -> Any:
    """For `json.dumps`: NumPy's values as Python's, and any other as text."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def _packed(column: pd.Series) -> tuple[Any, dict[str, Any]]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.codes.to_numpy(), {"categories": column.cat.categories.tolist()}
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return column.dt.tz_convert(None).to_numpy(), {"zone": str(column.dt.tz)}
    if column.dtype.kind in "biuf" and column.hasnans:
        return column.to_numpy(float, na_value=np.nan), {}
    values = column.to_numpy()
    if values.dtype.kind in "biufmM":
        return values, {}
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:  # its cells hold lists or dicts
        return np.arange(len(column)), {"values": cells(column)}
    return codes.astype(np.int32), {"values": distinct.tolist()}


def _unpacked(array: Any, about: dict[str, Any]) -> Any:
    if "categories" in about:
        return pd.Categorical.from_codes(array, about["categories"])
    if "zone" in about:
        return pd.Series(array).dt.tz_localize("UTC").dt.tz_convert(about["zone"])
    if "values" in about:
        with_a_gap = pd.Series([*about["values"], np.nan], dtype=object)  # a gap's code is -1
        return pd.Series(with_a_gap.to_numpy()[array]).infer_objects()
    return array
