"""The design `observations`: the pilots get the open rows, and the full stage the sealed ones."""

import hashlib
import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ascientist.lab.designs import frames
from ascientist.lab.designs.derived import BadFormula, with_derived
from ascientist.lab.designs.holder import (
    FEWEST_SEALED_ROWS,
    Holder,
    Message,
    Misfit,
    Refused,
    check_sealing,
    column_of,
    table_names,
)
from ascientist.lab.designs.splitting import SEALING, hold_out_groups, hold_out_rows, numbered
from ascientist.lab.protocol import rows_file

_LARGE_CELLS = 2_000_000


def claimed_columns(plan: dict[str, Any]) -> list[str]:
    names: list[str | None] = []
    for claim in plan.get("claims", []):
        names += [claim.get("outcome"), claim.get("by"), claim.get("predictor"), claim.get("moderator")]
        names += [*claim.get("adjust", []), claim.get("weights")]
        names += [*claim.get("where", {}), claim.get("per"), claim.get("across")]
    return [name for name in dict.fromkeys(names) if name]


class Division(NamedTuple):
    """Which rows are open and which sealed. A row with no cluster is neither."""

    open: NDArray[np.bool_]
    sealed: NDArray[np.bool_]
    split: str  # as `Holder.split`


def divide(table: pd.DataFrame, design: Mapping[str, Any]) -> Division:
    """The table has the design's derived columns. Raises Misfit where it cannot be divided so."""
    (data,), share, cluster = table_names(design), design["sealed"], design["cluster"]
    usable = np.ones(len(table), bool)
    if cluster:
        groups = numbered(column_of(table, data, cluster, "cluster"))
        usable = groups >= 0
        if groups.max(initial=0) < 1:
            raise Misfit(
                ("design", "cluster"),
                f'all rows of {data} have the same "{cluster}", so they are one observation. Name a column with '
                'more groups, or leave "cluster" out if the rows are independent.',
            )
        sealed = hold_out_groups(groups, share, SEALING)
    else:
        sealed = hold_out_rows(len(table), share, SEALING)
    open_ = usable & ~sealed
    if not share:
        return Division(open_, sealed, "")
    if cluster:
        check_sealing(data, len(set(groups[sealed])), len(set(groups[open_])), f'groups of "{cluster}"', 2)
    check_sealing(data, int(sealed.sum()), int(open_.sum()), "rows", FEWEST_SEALED_ROWS)
    if cluster in design.get("derive", {}):  # whose name does not say what its groups are
        cluster = hashlib.sha256(groups.astype("<i8").tobytes()).hexdigest()[:16]
    return Division(open_, sealed, f"{share} by the group {cluster}" if cluster else f"{share} at random")


class RowHolder(Holder):
    def __init__(self, plan: dict[str, Any], stage: str, table: pd.DataFrame) -> None:
        super().__init__(plan, stage)
        (data,) = table_names(self.design)
        try:
            self._table = with_derived(table, self.design.get("derive", {}))
        except BadFormula as fault:
            raise Misfit(("design", "derive", fault.name), str(fault)) from fault
        open_, sealed, self.split = divide(self._table, self.design)
        self._chosen = sealed if self.split and stage == "full" else open_
        self._prepared: list[pd.DataFrame] = []
        usable = open_ | sealed
        sizes = {"rows": usable.sum(), "sealed": sealed.sum(), "left_out": (~usable).sum(), "given": self._chosen.sum()}
        self.held = [{"data": data, **{name: int(size) for name, size in sizes.items()}}]

    @cached_property
    def given(self) -> pd.DataFrame:
        return self._table[self._chosen].reset_index(drop=True)

    def rows(self, *which: Any) -> pd.DataFrame:
        """With "claimed", a large table comes without the columns that no claim names."""
        named = list(dict.fromkeys([*claimed_columns(self.plan), *filter(None, [self.design["cluster"]])]))
        if which == ("claimed",) and self._table.size > _LARGE_CELLS and set(named) <= set(self._table.columns):
            return self._table[named][self._chosen].reset_index(drop=True)
        return self.given

    def take(self, part: Message) -> None:
        """Some of the rows that `prepare` gave, each with its place among those that it was given."""
        self._prepared.append(pd.DataFrame(part["columns"], index=pd.Index(part["places"], dtype=int)))
        if sum(map(len, self._prepared)) > len(self.given):
            raise ValueError

    def finish(self) -> Message:
        given = self.rows("claimed")
        rows = pd.concat(self._prepared) if self._prepared else given
        if rows.index.has_duplicates or not rows.index.isin(given.index).all():
            raise ValueError
        columns = {}
        for name in claimed_columns(self.plan):
            if name not in rows:
                raise Refused(f'The rows have no column "{name}", which a claim names. Make it in @lab.prepare.')
            columns[name] = frames.cells(rows[name].replace([np.inf, -np.inf], np.nan))
        if cluster := self.design["cluster"]:
            columns[cluster] = frames.cells(given[cluster].loc[rows.index])
            if cluster in rows and frames.cells(rows[cluster]) != columns[cluster]:
                raise Refused(f'@lab.prepare changed "{cluster}" or the rows\' index. Leave both as they are.')
        self.files = {rows_file(self.stage): json.dumps(columns).encode()}
        return {}
