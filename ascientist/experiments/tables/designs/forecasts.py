"""A table with a score for each forecast origin, and the order of a column of times."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ascientist.errors import InputError
from ascientist.experiments.tables.designs.gathering import gather, labels_of, numbers_in, where
from ascientist.experiments.tables.designs.pairing import Codes, first_repeated, paired
from ascientist.experiments.tables.designs.source import Source
from ascientist.experiments.tables.trial_columns import no_column
from ascientist.lab.designs.times import end_in_a_year
from ascientist.lab.protocol import ORIGIN_COLUMN
from ascientist.records.runs.measurements import Measured, Measurements, Sampling


def measured_origins(source: Source) -> Measurements:
    plan = source.plan
    table = source.table = source.table.of_units("origin")
    seed = source.seed_column()
    time = source.id_column([ORIGIN_COLUMN, plan.design.split.column or ORIGIN_COLUMN])
    if time is None and seed is None:
        raise InputError(
            f"{no_column(table, plan.design.split.column or ORIGIN_COLUMN)} It puts the forecasts in order."
        )
    wanted = source.wanted(plan.metrics, seed if time is None else time, [seed], seedless=False)
    frame = gather(source, wanted, repeats=None if time is None else seed)
    if (again := first_repeated(frame)) is not None:
        raise InputError(
            f"{table.place(again['line'])}: {again['condition']} has this origin twice"
            f"{where(source, again['setting'])}. Give one row for each origin, or the predictions with their targets."
        )
    if time is None:
        source.notices.append("It has no column of times, so each seed was taken for one origin, in the rows' order.")
    else:
        frame = frame.iloc[np.argsort(periods_of(source, frame, time), kind="stable")]
    pairs = paired(source, frame)
    values = numbers_in(source, pairs.frame, plan.metrics)
    return {
        place: Measured(np.atleast_2d(pairs.means(values, rows)), forecasts(source, pairs.samples[place.setting]))
        for place, rows in pairs.series()
    }


def forecasts(source: Source, sample: int) -> Sampling:
    overlap = source.plan.design.split.horizon - 1
    if overlap:
        source.notices.append(
            f"The origins were taken to be one period apart, so that a forecast overlaps the next {overlap}. If they "
            'are further apart, the interval is too wide: give as "horizon" how many origins a forecast spans.'
        )
    return Sampling(f"forecasts {sample}", "forecast", overlap=overlap)


def periods_of(source: Source, frame: pd.DataFrame, column: int) -> Codes:
    """Each row's place in the order of time. Raises InputError for a time that only a guess could order."""
    places, distinct = pd.factorize(labels_of(source, frame, column))
    written = pd.Series(distinct, dtype=object)
    times: Any = pd.to_numeric(written, errors="coerce")
    if times.notna().all() and end_in_a_year(times.to_numpy(float)):
        times = times * np.nan
    elif times.isna().any():
        dates = pd.to_datetime(written, format="ISO8601", utc=True, errors="coerce")
        times = dates if dates.count() >= times.count() else times
    if times.isna().any():
        odd = times.isna().argmax()
        raise InputError(
            f'{source.table.place(frame["line"].iloc[(places == odd).argmax()])}: "{distinct[odd][:40]}" is no time '
            "that can be ordered without a guess. Write times as numbers, or with the year first, as in 2024-03-31."
        )
    order: NDArray[np.intp] = pd.factorize(times, sort=True)[0][places]
    return order
