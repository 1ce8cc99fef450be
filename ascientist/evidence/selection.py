"""A stage's measurements, picked by the levels of their factors and categories."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from ascientist.evidence.intervals import Values
from ascientist.lab.factors import Level
from ascientist.lab.kinds.base import Where
from ascientist.lab.kinds.scope import is_among
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Results
from ascientist.records.runs.measurements import Measured, Place, Sampling


class Selection:
    def __init__(self, plan: Plan, results: Results) -> None:
        self._factors, self._results = plan.factors, results
        self._places: dict[tuple[str, str], list[int]] = {}

    def of(self, condition: str, metric: str, where: Where, off: str | None = None) -> list[Measured]:
        """Gives a metric in each setting that `where` allows, for the observations of the categories that it allows."""
        results = self._results
        if not self._factors and not results.measured:  # a plan with no version has only its trials
            column = (results.knockouts[off] if off else results.trials).column(condition, metric)
            share = results.closing.test_shares().get(condition, 0.0)
            return [Measured(np.array([column], dtype=float), Sampling("trials", "trial", test_share=share))]
        categories = {name: levels for name, levels in where.items() if name not in self._factors}
        found = (results.measured[Place(condition, metric, number, off)] for number in self._settings(where))
        return [kept for measured in found if (kept := _in_categories(measured, categories)).values.size]

    def _settings(self, where: Where) -> list[int]:
        """Gives their places in `Plan.settings()`, where the last factor changes fastest."""
        steps, stride = [], math.prod(map(len, self._factors.values()))
        for name, levels in self._factors.items():
            stride //= len(levels)
            allowed = range(len(levels))
            named = {place for level in where.get(name, ()) for place in self._places_of(name, level)}
            steps.append([place * stride for place in (sorted(named) if name in where else allowed)])
        return [sum(each) for each in product(*steps)]

    def _places_of(self, name: str, level: Level) -> list[int]:
        key = name, repr(level)
        if key not in self._places:
            self._places[key] = [place for place, own in enumerate(self._factors[name]) if is_among(own, [level])]
        return self._places[key]


def by_trial(measured: Measured) -> tuple[Values, Sampling]:
    """Gives one value for each call of the condition. On sealed rows, that is each seed's score."""
    if measured.sampling.noun == "row" or len(measured.values) > 1:
        return measured.values.mean(axis=1), Sampling("seeds", "trial")
    return measured.values[0], measured.sampling


def _in_categories(measured: Measured, where: Where) -> Measured:
    if not where:
        return measured
    sampling, kept = measured.sampling, np.ones(measured.values.shape[1], dtype=bool)
    for name, levels in where.items():
        column = sampling.categories[name]
        kept &= np.isin(column, [value for value in set(column.tolist()) if is_among(value, levels)])
    clusters = None if sampling.clusters is None else np.unique(sampling.clusters[kept], return_inverse=True)[1]
    categories = {name: column[kept] for name, column in sampling.categories.items()}
    narrowed = replace(sampling, clusters=clusters, categories=categories)
    return replace(measured, values=measured.values[:, kept], sampling=narrowed)
