"""A table with a row for each condition and item, with its scores or with a prediction to score."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ascientist.errors import InputError
from ascientist.experiments.tables.designs.gathering import cells_of, gather, labels_of, numbers_in
from ascientist.experiments.tables.designs.pairing import Paired, codes, paired
from ascientist.experiments.tables.designs.source import Source
from ascientist.experiments.tables.given_tables import text_of
from ascientist.experiments.tables.trial_columns import no_column
from ascientist.experiments.tables.trial_layouts import PREDICTION, has_metric
from ascientist.lab.designs.matching import score_item
from ascientist.lab.designs.scores import ITEM_SCORES
from ascientist.lab.tables import wording
from ascientist.records.plans.plan import ITEM_COLUMN
from ascientist.records.runs.measurements import Measured, Measurements, Sampling
from ascientist.text import count, one_line

_OUTCOMES = {"0", "1", "0.0", "1.0", "true", "false"}


def measured_items(source: Source) -> Measurements:
    plan, design = source.plan, source.plan.design
    source.table = source.table.of_units("item")
    seed = source.seed_column()
    item = _item_column(source, seed)
    cluster = source.needed_column(design.cluster, "cluster") if design.cluster else None
    by = {name: source.needed_column(name, "by") for name in design.by}
    answer = source.column(design.answer or "answer")
    to_score = _metrics_to_score(source, answer)
    given = [name for name in plan.metrics if name not in to_score]
    metrics = [*given, PREDICTION] if to_score else given
    wanted = source.wanted(metrics, item, [seed, cluster, answer, *by.values()], seedless=False)
    pairs = paired(source, gather(source, wanted, repeats=None if seed == item else seed))
    _tell_of_repeats(source, pairs.frame)
    samplings = _samplings(source, pairs, cluster, by)
    predicts = (pairs.frame["metric"] == PREDICTION).to_numpy() & bool(to_score)
    values = {name: np.empty(len(pairs.frame)) for name in (*to_score, None)}
    values[None][~predicts] = numbers_in(source, pairs.frame[~predicts], plan.metrics)
    if to_score and answer is not None:
        pairs.of_observations(labels_of(source, pairs.frame, answer), source.table.cells.names[answer])
        for name, scores in _scored(source, pairs.frame[predicts], to_score, answer).items():
            values[name][predicts] = scores
    measured = {}
    for place, rows in pairs.series():
        sampling = samplings[pairs.samples[place.setting]]
        for name in to_score if predicts[rows[0]] else [place.metric]:
            means = pairs.means(values[name if name in to_score else None], rows)
            measured[place._replace(metric=name)] = Measured(np.atleast_2d(means), sampling)
    return _with_binary_known(source, measured)


def _item_column(source: Source, seed: int | None) -> int:
    table, named = source.table, source.plan.design.id
    item = source.id_column(filter(None, (named, ITEM_COLUMN)))
    if item is None and (seed is None or (named and not source.declared.seed)):
        raise InputError(
            f"{no_column(table, named or ITEM_COLUMN)} Name the column that tells the items apart: with --id, or as "
            'the design\'s "id".'
        )
    if item is None and seed is not None:
        source.notices.append(f'It has no column "{ITEM_COLUMN}", so "{table.cells.names[seed]}" was taken for it.')
        return seed
    assert item is not None
    return item


def _metrics_to_score(source: Source, answer: int | None) -> list[str]:
    """Those with a score whose values the table does not have already."""
    plan, table = source.plan, source.table
    scored = [name for name, metric in plan.metrics.items() if metric.score]
    to_score = [name for name in scored if not has_metric(table, list(plan.conditions), name)]
    if answer is None and to_score and has_metric(table, list(plan.conditions), PREDICTION):
        raise InputError(
            f"{no_column(table, plan.design.answer or 'answer')} Its predictions need each item's right answer, "
            'in the column that the design names under "answer".'
        )
    if answer is None:
        to_score = []
    if given := [name for name in scored if name not in to_score]:
        source.notices.append(f"The values of {wording.names(given)} were taken as given, and not scored again.")
    return to_score


def _scored(source: Source, frame: pd.DataFrame, metrics: list[str], answer: int) -> dict[str, list[float]]:
    table, plan = source.table, source.plan
    replies = [text_of(cell) if isinstance(cell, str) else cell for cell in frame["cell"]]
    answers = _typed_answers(cells_of(source, frame, answer))
    if not has_metric(table, list(plan.conditions), PREDICTION):
        if _are_outcomes(replies) and not _are_outcomes(answers):
            raise InputError(
                f"{table.name} has only 0 and 1 under the conditions' names, which are unlike its answers. If those "
                f'are scores, call the columns as in "{next(iter(plan.conditions))}_{metrics[0]}".'
            )
        source.notices.append("The columns with the conditions' names were taken for their predictions.")
    if empty := sum(reply in (None, "") for reply in replies):
        source.notices.append(f"An empty prediction counts as wrong, and it has {empty:,}.")
    scores: dict[str, list[float]] = {name: [] for name in metrics}
    for name in metrics:
        known: dict[tuple[str, str], float] = {}
        for reply, right, line in zip(replies, answers, frame["line"], strict=True):
            if (pair := (repr(reply), repr(right))) not in known:
                try:
                    known[pair] = score_item(plan.metrics[name].score or "", reply, right)
                except ValueError as error:
                    raise InputError(one_line(f"{table.place(line)} cannot be scored: {error}")) from error
            scores[name].append(known[pair])
    return scores


def _typed_answers(cells: NDArray[Any]) -> list[Any]:
    """A column of whole numbers is one of numbers, as it is in a data set, where 0 is the first of the choices."""
    answers = [text_of(cell) if isinstance(cell, str) else cell for cell in cells]
    if all(isinstance(each, str) and each.isascii() and each.isdigit() and len(each) < 16 for each in answers):
        return list(map(int, answers))
    return answers


def _are_outcomes(cells: list[Any]) -> bool:
    return {str(cell).casefold() for cell in cells} <= _OUTCOMES


def _tell_of_repeats(source: Source, frame: pd.DataFrame) -> None:
    keys = codes(*(frame[title] for title in ("condition", "metric", "setting", "place")))
    repeated = frame[np.bincount(keys)[keys] > 1]
    if len(repeated):
        items = count(len(repeated[["sample", "place"]].drop_duplicates()), "item")
        example = source.table.lines(frame["line"][keys == keys[repeated.index[0]]][:3])
        source.notices.append(
            f"A condition has several rows for {items}, as on {example}. They were averaged, so that each item "
            "counts once."
        )


def _samplings(source: Source, pairs: Paired, cluster: int | None, by: dict[str, int]) -> list[Sampling]:
    titles, size = source.table.cells.names, pairs.samples.max() + 1
    clusters = None if cluster is None else pairs.clusters(labels_of(source, pairs.frame, cluster), titles[cluster])
    categories = {name: pairs.of_observations(labels_of(source, pairs.frame, at), name) for name, at in by.items()}
    return [
        Sampling(
            f"items {sample}",
            "item",
            clusters=clusters[sample] if clusters else None,
            categories={name: labels[sample].astype(str) for name, labels in categories.items()},
        )
        for sample in range(size)
    ]


def _with_binary_known(source: Source, measured: Measurements) -> Measurements:
    """A metric is binary if its plan or its score says so, and no mean over repeats or given value is a fraction."""
    fractional = {place.metric for place, each in measured.items() if not np.isin(each.values, (0, 1)).all()}
    binary = {
        name
        for name, metric in source.plan.metrics.items()
        if name not in fractional and (metric.binary or (metric.score and ITEM_SCORES[metric.score].binary))
    }
    return {place: Measured(each.values, each.sampling, place.metric in binary) for place, each in measured.items()}
