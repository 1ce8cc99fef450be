"""A table with a row for each trial: of a simulation, or the scores of repeated splits."""

import numpy as np

from ascientist.errors import InputError
from ascientist.experiments.tables.designs.gathering import gather, numbers_in, where
from ascientist.experiments.tables.designs.pairing import first_repeated, paired
from ascientist.experiments.tables.designs.source import Source
from ascientist.experiments.tables.trial_layouts import no_seed
from ascientist.records.runs.measurements import Measured, Measurements, Sampling
from ascientist.text import one_line


def measured_trials(source: Source) -> Measurements:
    plan, table = source.plan, source.table
    frame = gather(source, source.wanted(plan.metrics, source.seed_column(), [], seedless=bool(plan.factors)))
    if (again := first_repeated(frame)) is not None:
        twice = f"{table.place(again['line'])}: {again['condition']}"
        if not again["name"]:
            raise InputError(f"{twice} comes again{where(source, again['setting'])}. {no_seed(table)}")
        raise InputError(
            f"{twice} has the seed {one_line(again['name'])[:60]} twice{where(source, again['setting'])}. Give each "
            'trial a seed of its own, or name the column in which the rows differ as a factor, under "over".'
        )
    if not any(frame["name"]):
        source.notices.append("It has no column of seeds, so each setting has one trial.")
    pairs = paired(source, frame)
    values = numbers_in(source, pairs.frame, plan.metrics)
    return {
        place: Measured(
            np.atleast_2d(pairs.means(values, rows)),
            Sampling(f"trials {pairs.samples[place.setting]}", "trial", test_share=source.declared.test_ratio),
            binary=plan.metrics[place.metric].binary,
        )
        for place, rows in pairs.series()
    }
