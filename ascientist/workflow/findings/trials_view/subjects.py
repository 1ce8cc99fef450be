"""What the list's lines are: trials, items or rows, each with its name and what is known of it."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ascientist.lab.factors import Level, level_text
from ascientist.lab.protocol import ITEM_COLUMN, ORIGIN_COLUMN, rows_file
from ascientist.records.runs.design_words import trial_noun
from ascientist.workflow.findings.trials_evidence import StageEvidence
from ascientist.workflow.findings.trials_view.cells import clipped
from ascientist.workflow.findings.trials_view.grid import Grid
from ascientist.workflow.findings.trials_view.source_table import missing_note, source_table

if TYPE_CHECKING:
    import pandas as pd


class Subjects:
    """Each is known by its place, from 0."""

    noun: str
    key_name: str  # what `keys` are, in words
    keys: Sequence[Level]  # as `Study.trials` has them

    def title(self, place: int) -> str:
        raise NotImplementedError

    def fields(self, places: Sequence[int]) -> list[dict[str, Any]]:
        raise NotImplementedError

    def line(self, fields: dict[str, Any]) -> str:
        """What the list says of one beside its title."""
        return clipped(", ".join(f"{name} {clipped(value, 40)}" for name, value in list(fields.items())[:8]))

    def expected(self, place: int) -> Any:
        """The right answer, where the table has one."""
        return None

    def columns(self) -> Iterator[Sequence[Any]]:
        """All that a search looks through, with a value for each."""
        yield self.keys

    def notes(self) -> list[str]:
        return []


class Trials(Subjects):
    key_name = "seed"

    def __init__(self, evidence: StageEvidence, grid: Grid) -> None:
        self.noun = trial_noun(evidence.plan)
        self.keys = grid.seeds[:, 0].tolist()
        self._origins = grid.labels.get(ORIGIN_COLUMN) if len(evidence.plan.design.tables) == 1 else None

    def title(self, place: int) -> str:
        return str(self._origins[place]) if self._origins else f"{self.noun.capitalize()} {place + 1:,}"

    def fields(self, places: Sequence[int]) -> list[dict[str, Any]]:
        return [{"seed": self.keys[place]} for place in places]

    def columns(self) -> Iterator[Sequence[Any]]:
        yield from filter(None, (self.keys, self._origins))


class Items(Subjects):
    noun = key_name = "item"

    def __init__(self, evidence: StageEvidence, grid: Grid) -> None:
        self._evidence, self._design = evidence, evidence.plan.design
        self.keys = grid.labels[ITEM_COLUMN]
        self._labels = {name: values for name, values in grid.labels.items() if name != ITEM_COLUMN}

    @cached_property
    def _table(self) -> "pd.DataFrame | None":
        """All the items, with those that this stage did not have. Only `_rows` may read it."""
        return source_table(self._evidence, self._design.tables[0])

    @cached_property
    def _row_of_id(self) -> dict[str, int]:
        from ascientist.lab.designs.frames import cells

        assert self._table is not None
        ids = self._table[self._design.id]
        is_plain = ids.dtype.kind in "iO" and not ids.hasnans  # which spares a slow conversion
        texts = map(str, ids.tolist()) if is_plain else map(level_text, cells(ids))
        return dict(zip(texts, range(len(ids)), strict=True))

    def _rows(self, places: Sequence[int]) -> "pd.DataFrame | None":
        if self._table is None:
            return None
        keys = [level_text(self.keys[place]) for place in places]
        if not self._design.id:  # then an item is known by its row's number
            return self._table.iloc[[int(key) - 1 for key in keys]]
        return self._table.iloc[[self._row_of_id[key] for key in keys]].drop(columns=self._design.id)

    def title(self, place: int) -> str:
        key = self.keys[place]
        return clipped(key, 80) if isinstance(key, str) else f"Item {key}"

    def fields(self, places: Sequence[int]) -> list[dict[str, Any]]:
        if (rows := self._rows(places)) is None:
            return [{name: values[place] for name, values in self._labels.items()} for place in places]
        return _records(rows.drop(columns=self._design.answer or []))

    def line(self, fields: dict[str, Any]) -> str:
        """Its longest text, unless that is a category."""
        texts = [value for name, value in fields.items() if isinstance(value, str) and name not in self._labels]
        return clipped(max(texts, key=len)) if texts else super().line(fields)

    def expected(self, place: int) -> Any:
        rows = self._rows([place])
        return _records(rows)[0][self._design.answer] if rows is not None and self._design.answer else None

    def columns(self) -> Iterator[Sequence[Any]]:
        yield self.keys
        if (rows := self._rows(range(len(self.keys)))) is None:
            yield from self._labels.values()
        else:
            yield from (column.astype(object).where(column.notna(), "").tolist() for _, column in rows.items())

    def notes(self) -> list[str]:
        return [missing_note(self._design.tables[0])] if self._table is None else []


class Rows(Subjects):
    """Of a design of observations."""

    noun = key_name = "row"

    def __init__(self, evidence: StageEvidence) -> None:
        self._columns: dict[str, list[Any]] = json.loads(evidence.file(rows_file(evidence.result.stage)))
        self.keys = range(max(map(len, self._columns.values()), default=0))

    def title(self, place: int) -> str:
        return f"Row {place:,}"

    def fields(self, places: Sequence[int]) -> list[dict[str, Any]]:
        return [{name: values[place] for name, values in self._columns.items()} for place in places]

    def columns(self) -> Iterator[Sequence[Any]]:
        yield from self._columns.values()


def _records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    from ascientist.lab.designs.frames import cells

    columns = {str(name): cells(column) for name, column in table.items()}
    return [{name: values[row] for name, values in columns.items()} for row in range(len(table))]
