"""A stage's scores as one array, in which 100,000 trials are filtered and sorted at once."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ascientist.lab.factors import Level
from ascientist.lab.trial_files import cell_text
from ascientist.records.plans.plan import Plan
from ascientist.workflow.findings.trials_table import label_values


class Arm(NamedTuple):
    """A condition, as it is or with a mechanism switched off."""

    condition: str
    off: str | None = None


class Grid:
    """A subject is what the list has a line for: a trial, or an item with all its repeats."""

    def __init__(self, plan: Plan, tables: dict[str | None, pa.Table]) -> None:
        self._plan, self._table = plan, tables[None]
        repeats = plan.design.repeats
        self._sorted_seeds, first_rows = np.unique(_numbers(self._table, "seed"), return_index=True)
        in_order = np.argsort(first_rows)
        self._trial_of_sorted = np.argsort(in_order)
        self.seeds: NDArray[Any] = self._sorted_seeds[in_order].reshape(-1, repeats)  # by subject and repeat
        self._first_rows = first_rows[in_order][::repeats]
        # For each arm, by metric, subject, setting and repeat.
        self.scores: dict[Arm, NDArray[np.float64]] = {}
        for off, table in tables.items():
            self._add(off, table)

    @cached_property
    def labels(self) -> dict[str, list[Level]]:
        """The further columns, such as an item's id, with a value for each subject."""
        plan, labels = self._plan, {}
        for name in self._table.column_names:
            if name not in ("condition", "seed", *plan.metrics, *plan.factors):
                codes, texts = _coded(self._table, name)
                values = label_values(texts)
                labels[name] = np.array(values, object)[codes[self._first_rows]].tolist()
        return labels

    def subjects_by_seed(self) -> dict[int, int]:
        repeats = self._plan.design.repeats
        return {seed: trial // repeats for trial, seed in enumerate(self.seeds.ravel().tolist())}

    def _add(self, off: str | None, table: pa.Table) -> None:
        plan = self._plan
        trials = self._trial_of_sorted[np.searchsorted(self._sorted_seeds, _numbers(table, "seed"))]
        subjects, repeats = np.divmod(trials, plan.design.repeats)
        settings = np.zeros(len(table), int)
        for factor, levels in plan.factors.items():
            codes, texts = _coded(table, factor)
            places = {cell_text(level): place for place, level in enumerate(levels)}
            settings = settings * len(levels) + np.array([places[text] for text in texts])[codes]
        codes, conditions = _coded(table, "condition")
        shape = (len(conditions), len(plan.metrics), len(self.seeds), len(plan.settings()), plan.design.repeats)
        scores = np.empty(shape)
        for place, metric in enumerate(plan.metrics):
            scores[codes, place, subjects, settings, repeats] = _numbers(table, metric)
        for name in plan.conditions:
            if name in conditions:
                self.scores[Arm(name, off)] = scores[conditions.index(name)]


def _numbers(table: pa.Table, name: str) -> NDArray[Any]:
    return np.from_dlpack(table[name].chunk(0))  # since `to_numpy` imports pandas


def _coded(table: pa.Table, name: str) -> tuple[NDArray[Any], list[str]]:
    column = table[name].chunk(0)
    return np.from_dlpack(column.indices), column.dictionary.to_pylist()
