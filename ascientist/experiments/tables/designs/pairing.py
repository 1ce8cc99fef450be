"""Which observations a table has, and that every condition has each of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ascientist.errors import InputError
from ascientist.experiments.tables.designs.gathering import where
from ascientist.experiments.tables.designs.source import Source
from ascientist.experiments.tables.trial_layouts import PREDICTION
from ascientist.experiments.tables.trial_values import is_missing
from ascientist.lab.factors import DATASET
from ascientist.records.runs.measurements import Place
from ascientist.text import count, one_line

Codes = NDArray[np.intp]
_SERIES = ["condition", "metric", "setting"]


@dataclass
class Paired:
    """The settings of one sample share its observations. Samples are independent of each other.

    The frame has two more columns: each row's `sample`, and the `place` of its observation in that sample.
    """

    source: Source
    frame: pd.DataFrame
    samples: Codes  # of each setting

    def series(self) -> Iterator[tuple[Place, Codes]]:
        """The frame's rows of each condition, metric and setting."""
        for (condition, metric, setting), rows in self.frame.groupby(_SERIES, sort=False).indices.items():
            yield Place(condition, metric, int(setting)), rows

    def means(self, values: NDArray[np.float64], rows: Codes) -> NDArray[np.float64]:
        """Each observation's mean over its repeats."""
        places = self.frame["place"].to_numpy()[rows]
        return np.asarray(np.bincount(places, values[rows]) / np.bincount(places))

    def of_observations(self, cells: NDArray[Any], title: str) -> list[NDArray[Any]]:
        """For each sample, its observations' values of a column. Raises InputError where one observation has two."""
        frame, table = self.frame, self.source.table
        firsts = pd.Series(np.arange(len(frame))).groupby([frame["sample"], frame["place"]])
        first = firsts.transform("first").to_numpy()
        if (differs := np.asarray(cells != cells[first])).any():
            at = differs.argmax()
            other = table.lines([frame["line"].iloc[first[at]]])
            raise InputError(
                f'{table.place(frame["line"].iloc[at])} has another "{title}" than {other}, though both are of the '
                f"same {table.unit}. Give each {table.unit} a name of its own, and name that column with --id."
            )
        return [cells[own.to_numpy()] for _, own in firsts.first().groupby(level=0)]

    def clusters(self, labels: NDArray[Any], title: str) -> list[Codes]:
        """For each sample, its observations' clusters. Raises InputError for clusters that can give no interval."""
        name = self.source.table.name
        of_samples = self.of_observations(labels, title)
        data_sets = dict(zip(self.samples, _blocks(self.source, [DATASET]), strict=True))
        met: dict[tuple[int, Any], int] = {}
        for sample, own in enumerate(of_samples):
            if len(distinct := pd.unique(own)) < 2:
                raise InputError(
                    f"{name}: all rows{where(self.source, int((self.samples == sample).argmax()))} have the same "
                    f'"{title}", so they are one observation. Name a column with more groups, or none if they are '
                    "independent."
                )
            if any(met.setdefault((data_sets[sample], label), sample) != sample for label in distinct):
                raise InputError(
                    f'{name}: settings that share no {self.source.table.unit} share a "{title}", so they are neither '
                    'paired nor independent. Take the factor out of "over"; items may name its column under "by".'
                )
        return [pd.factorize(own)[0] for own in of_samples]


def paired(source: Source, frame: pd.DataFrame, with_repeats: bool = False) -> Paired:
    """Raises InputError unless each condition has every observation of its sample, and `with_repeats` every seed.

    Nothing is dropped to make that so, unless that was declared: leaving out what failed would bias the result.
    """
    frame = frame.reset_index(drop=True)
    settings = frame["setting"].to_numpy()
    names = pd.factorize(frame["name"])[0]
    samples = _samples(source, settings, names)
    frame["sample"] = samples[settings]
    keys = codes(frame["sample"], names, *([frame["repeat"]] if with_repeats else []))
    series = codes(*(frame[title] for title in _SERIES))
    filled = np.ones(len(frame), bool)
    if source.declared.drop_unpaired:
        filled = np.array([not is_missing(cell) for cell in frame["cell"]]) | (frame["metric"] == PREDICTION).to_numpy()
    needed = pd.Series(series).groupby(frame["sample"]).transform("nunique").to_numpy()
    whole = pd.Series(series).where(filled).groupby(keys).transform("nunique").to_numpy() == needed
    if not whole.all():
        if not source.declared.drop_unpaired or len(set(settings[whole])) < len(samples):
            raise _unpaired(source, frame, keys, series, whole, with_repeats)
        left_out = count(len(set(keys[~whole])), source.table.unit)
        source.notices.append(
            f"Left out {left_out} of {keys.max() + 1:,}, which not every condition has, as --drop-unpaired says. "
            "If those failed, the result is biased: say so when you report it."
        )
        frame, names, filled = frame[whole & filled].reset_index(drop=True), names[whole & filled], filled[whole]
    frame["place"] = pd.Series(names).groupby(frame["sample"]).rank(method="dense").astype(np.intp) - 1
    return Paired(source, frame, samples)


def codes(*columns: Any) -> Codes:
    """A number from 0 for each combination of values, in the order of first appearance."""
    found = np.zeros(len(columns[0]), np.intp)
    for column in columns:
        own = pd.factorize(np.asarray(column))[0]
        found = pd.factorize(found * (own.max() + 1) + own)[0]
    return found


def first_repeated(frame: pd.DataFrame) -> Any:
    """The first row of the frame that another one has measured already, if there is one."""
    again = frame.duplicated([*_SERIES, "name", "repeat"])
    return frame[again].iloc[0] if again.any() else None


def _samples(source: Source, settings: Codes, names: Codes) -> Codes:
    """Settings that share an observation are one sample. Two data sets share none, whatever theirs are called."""
    plan = source.plan
    apart = [] if plan.design.kind == "simulation" else [DATASET]
    keys = codes(_blocks(source, apart)[settings], names)
    samples = _connected(settings, keys)
    of_settings, of_samples = (pd.Series(keys).groupby(by).nunique() for by in (settings, samples[settings]))
    if (of_settings.to_numpy() != of_samples.to_numpy()[samples]).any():
        apart = [DATASET, *(claim.across for claim in plan.claims if claim.across)]
        samples = _connected(settings, codes(_blocks(source, apart)[settings], names))
    unit = source.table.unit
    if samples.max() > 0 and (plan.design.kind == "simulation" or list(plan.factors) != [DATASET]):
        source.notices.append(
            f"Not all settings have the same {unit}s, so they were taken for {samples.max() + 1:,} independent samples."
        )
    return samples


def _connected(settings: Codes, keys: Codes) -> Codes:
    size = settings.max() + 1
    graph = coo_array((np.ones(len(keys)), (settings, keys + size)), shape=(size + keys.max() + 1,) * 2)
    return codes(connected_components(graph, directed=False)[1][:size])


def _blocks(source: Source, factors: Sequence[str]) -> Codes:
    """The same number for the settings that have the same levels of these factors."""
    return codes([repr([setting.get(name) for name in factors]) for setting in source.plan.settings()])


def _unpaired(
    source: Source, frame: pd.DataFrame, keys: Codes, series: Codes, whole: NDArray[np.bool_], with_repeats: bool
) -> InputError:
    table, first = source.table, (~whole).argmax()
    in_sample = (frame["sample"] == frame["sample"].iloc[first]).to_numpy()
    without = in_sample & ~np.isin(series, series[keys == keys[first]])
    if not without.any():
        return InputError(f"{table.name} has no {table.unit} for which every condition has a value. Fill in the gaps.")
    lacking, example = frame.iloc[without.argmax()], frame.iloc[first]
    missing = len(set(keys[in_sample]) - set(keys[series == series[without.argmax()]]))
    seed = f" with the seed {example['repeat'][:40]}" if with_repeats and example["repeat"] else ""
    others = f", nor for {missing - 1:,} more" if missing > 1 else ""
    return InputError(
        one_line(
            f"{table.name} has no {lacking['metric']} of {lacking['condition']}{where(source, lacking['setting'])} for "
            f'the {table.key} "{example["name"][:70]}"{seed} ({table.lines([example["line"]])}){others}. Conditions '
            f"are paired by {table.key}: add what is missing, with the value that a failure counts as; or give "
            "--drop-unpaired to use only what all have, and say so when you report."
        )
    )
