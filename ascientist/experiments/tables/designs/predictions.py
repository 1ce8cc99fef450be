"""A table of predictions with their targets, which are scored here as the host would score them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ascientist.errors import InputError
from ascientist.experiments.tables.designs.answer_key import AnswerKey, prediction_columns
from ascientist.experiments.tables.designs.forecasts import forecasts, periods_of
from ascientist.experiments.tables.designs.gathering import gather, labels_of, numbers_in, where
from ascientist.experiments.tables.designs.pairing import Codes, Paired, codes, first_repeated, paired
from ascientist.experiments.tables.designs.source import Source
from ascientist.experiments.tables.trial_layouts import is_wide
from ascientist.lab.designs import scoring
from ascientist.lab.designs.predictions import by_origin
from ascientist.lab.designs.scores import PREDICTION_SCORES
from ascientist.lab.protocol import ORIGIN_COLUMN
from ascientist.lab.tables import wording
from ascientist.records.plans.plan import ITEM_COLUMN
from ascientist.records.runs.measurements import Measured, Measurements, Place, Sampling
from ascientist.text import one_line

_ROW_COLUMNS = ("row", "row_id", "id", ITEM_COLUMN, "index")
NEEDS_SHARE = (
    "Splits of one data set share rows, so their scores are not independent. Give the share of the rows that each "
    "holds out, as in --test-share 0.25, or 0.2 for five folds."
)


@dataclass
class _Run:
    """What one condition predicted with one seed in one setting, in the order of the rows."""

    rows: Codes  # of the frame
    truth: NDArray[np.float64]
    predicted: scoring.Predicted


def measured_predictions(source: Source, target: int) -> Measurements:
    """`target` is the column of the right answers."""
    source.table = source.table.of_units("row")
    pairs = _paired_rows(source, target)
    by_split = source.plan.design.split.by != "time" and _are_splits(source, pairs.frame)
    samplings = _samplings(source, pairs, by_split)
    measured: Measurements = {}
    for sample, frame in pairs.frame.groupby("sample"):
        is_reported = frame["metric"].isin(source.plan.metrics)
        predictions, reported = (frame[rows].reset_index(drop=True) for rows in (~is_reported, is_reported))
        measured |= _all_scored(Paired(source, predictions, pairs.samples), target, samplings[sample])
        values = numbers_in(source, reported, source.plan.metrics)
        for (condition, setting), seeds in _rows_of_each_seed(reported).items():
            for name in seeds[0]:
                rows = [each[name] for each in seeds]
                measured[Place(condition, name, setting)] = _reported(reported, rows, values, samplings[sample])
    return measured


def _all_scored(pairs: Paired, target: int, sampling: Sampling) -> Measurements:
    """The scores of one sample's predictions."""
    source, frame = pairs.source, pairs.frame
    scores = {name: metric.score for name, metric in source.plan.metrics.items() if metric.score}
    key = AnswerKey(source, target, frame)
    pairs.of_observations(key.truth, source.table.cells.names[target])
    if len(key.classes) == 2 and any(PREDICTION_SCORES[score].two_classes for score in scores.values()):
        source.notices.append(f'The positive class is "{key.classes[1]}", the later of the two in order.')
    measured = {}
    for (condition, setting), seeds in _rows_of_each_seed(frame).items():
        runs = []
        for columns in seeds:
            rows = next(iter(columns.values()))
            read = {name: key.values[own] for name, own in columns.items()}
            runs.append(_Run(rows, key.truth[rows], key.predicted(read)))
        try:
            for name, score in scores.items():
                measured[Place(condition, name, setting)] = _scored(score, runs, frame, len(key.classes), sampling)
        except ValueError as error:
            about = f"{source.table.name}: {condition} cannot be scored{where(source, setting)}"
            raise InputError(one_line(f"{about}: {error}")) from error
    return measured


def _paired_rows(source: Source, target: int) -> Paired:
    plan, split, table = source.plan, source.plan.design.split, source.table
    seed = source.seed_column()
    parted_by = source.needed_column(split.column, "split") if split.column else None
    origin = source.column(ORIGIN_COLUMN) if split.by == "time" else None
    row = source.id_column(name for name in _ROW_COLUMNS if name not in (split.column, *plan.factors))
    metrics = prediction_columns(source, target) + [name for name, each in plan.metrics.items() if not each.score]
    wanted = source.wanted(metrics, row, [seed, parted_by, origin, target], seedless=row is None)
    if row is None and split.by != "time" and not is_wide(table, wanted):
        raise InputError(
            f'{table.name} has no column "row" that pairs the conditions\' predictions. Name one with --id; it has '
            f"{wording.names(table.cells.names)}."
        )
    frame = gather(source, wanted, repeats=seed, named=row is not None or seed is None)
    frame["period"] = 0
    if split.by == "time" and parted_by is not None:
        frame["period"] = periods_of(source, frame, parted_by if origin is None else origin)
        times = labels_of(source, frame, parted_by)
        frame["name"] = times if row is None else times + ", " + frame["name"]
        if origin is not None:
            frame["name"] += " from " + labels_of(source, frame, origin)
        if not frame.duplicated(["condition", "metric", "setting", "name"]).any():
            frame["repeat"] = ""  # each origin has a seed of its own
    if row is None:
        order = frame.groupby(["condition", "metric", "setting", "repeat", "name"], sort=False).cumcount() + 1
        if order.max() > 1:
            numbered = np.array(list(map(str, range(order.max() + 1))), dtype=object)[order]
            frame["name"] = frame["name"] + ", no. " + numbered if split.by == "time" else numbered
            if plan.factors or seed is not None or not is_wide(table, wanted):
                source.notices.append('It has no column "row", so its rows were paired by their order.')
    if (again := first_repeated(frame)) is not None:
        raise InputError(
            f'{table.place(again["line"])}: {again["condition"]} predicts the row "{one_line(again["name"])[:60]}" '
            f"twice{where(source, again['setting'])}. Name the column that tells its runs apart with --seed, or the "
            "one that tells the rows apart with --id."
        )
    return paired(source, frame.sort_values("period", kind="stable"), with_repeats=True)


def _are_splits(source: Source, frame: pd.DataFrame) -> bool:
    """Whether each seed is another split of the data, and not another run on the same test rows."""
    name, of_samples = source.table.name, frame.groupby("sample")
    seeds = of_samples["repeat"].nunique()
    predicted = frame.drop_duplicates(["sample", "place", "repeat"]).groupby("sample").size()
    same_rows = (predicted == seeds * of_samples["place"].nunique()).all()
    if source.declared.test_share and seeds.max() == 1:
        raise InputError(f"{name} has one split, and --test-share is for several. Leave it out, or give --seed.")
    if not same_rows and not source.declared.test_share:
        raise InputError(f"{name}: its seeds predict different rows, so each is another split. {NEEDS_SHARE}")
    return bool(source.declared.test_share)


def _samplings(source: Source, pairs: Paired, by_split: bool) -> list[Sampling]:
    split, samples = source.plan.design.split, range(pairs.samples.max() + 1)
    if by_split:
        return [Sampling(f"trials {sample}", "trial", test_share=source.declared.test_ratio) for sample in samples]
    if split.by == "time":
        return [forecasts(source, sample) for sample in samples]
    if not split.column:
        return [Sampling(f"rows {sample}", "row") for sample in samples]
    groups = labels_of(source, pairs.frame, source.needed_column(split.column, "split"))
    return [Sampling(f"rows {at}", "row", clusters) for at, clusters in enumerate(pairs.clusters(groups, split.column))]


def _rows_of_each_seed(frame: pd.DataFrame) -> dict[tuple[str, int], list[dict[str, Codes]]]:
    """For each condition and setting: for each seed, the frame's rows of each column, in the order of their places."""
    if frame.empty:
        return {}
    places, seeds = frame["place"].to_numpy(), codes(frame["repeat"])
    found: dict[tuple[str, int], dict[int, dict[str, Codes]]] = defaultdict(lambda: defaultdict(dict))
    groups = frame.assign(repeat=seeds).groupby(["condition", "setting", "repeat", "metric"]).indices
    for (condition, setting, seed, column), rows in groups.items():
        found[condition, int(setting)][seed][column] = rows[np.argsort(places[rows])]
    return {key: [own[seed] for seed in sorted(own)] for key, own in found.items()}


def _scored(score: str, runs: list[_Run], frame: pd.DataFrame, classes: int, sampling: Sampling) -> Measured:
    if sampling.test_share:
        return Measured(np.array([[scoring.score(score, run.truth, run.predicted, classes) for run in runs]]), sampling)
    linearised = not scoring.is_mean(score)
    if sampling.overlap is None:
        values = np.array([scoring.contributions(score, run.truth, run.predicted, classes) for run in runs])
        return Measured(values, sampling, PREDICTION_SCORES[score].binary, linearised)
    each = [by_origin(score, run.truth, run.predicted, classes, sizes) for run, sizes in _with_sizes(runs, frame)]
    return Measured(np.mean(each, axis=0, keepdims=True), sampling, linearised=linearised)


def _with_sizes(runs: list[_Run], frame: pd.DataFrame) -> Iterator[tuple[_Run, Codes]]:
    """Each run with the number of its rows at each origin."""
    places, periods = frame["place"].to_numpy(), frame["period"].to_numpy()
    for run in runs:
        if not np.array_equal(places[run.rows], places[runs[0].rows]):
            raise ValueError("its seeds forecast different rows. Give every seed all of them.")
        yield run, np.unique(periods[run.rows], return_counts=True)[1]


def _reported(frame: pd.DataFrame, seeds: list[Codes], values: NDArray[np.float64], sampling: Sampling) -> Measured:
    """A metric with no score, such as a fit's time, has one value for each seed, or for each origin."""
    if sampling.overlap is not None:
        rows = np.concatenate(seeds)
        by_period = pd.Series(values[rows]).groupby(frame["period"].to_numpy()[rows]).mean()
        return Measured(np.atleast_2d(by_period.to_numpy()), sampling)
    if not sampling.test_share:
        sampling = Sampling(f"seeds of {sampling.name}", "trial")
    return Measured(np.array([[values[rows].mean() for rows in seeds]]), sampling)
