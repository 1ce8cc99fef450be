"""Arranges the results of a plan of version 2 by observation, and scores its stored predictions again."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ascientist.lab.designs.scores import SCORES
from ascientist.lab.protocol import answers_file, predictions_file, trials_file
from ascientist.records.plans.design import Design
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Closing
from ascientist.records.runs.measurements import Measured, Measurements, Place, Sampling
from ascientist.records.runs.stage_result import LONG_MEMORY_RULES
from ascientist.records.runs.trivial import JUDGED_BY, TRIVIAL
from ascientist.store.trial_rows import BrokenResults, TrialRows, read_labels

if TYPE_CHECKING:
    from ascientist.lab.designs.predictions import AnswerKey
    from ascientist.lab.designs.scoring import Predicted

# Libraries sum in another order on another processor.
_TOLERANCE = 1e-6


def measure(
    plan: Plan, closing: Closing, tables: Mapping[str | None, TrialRows], files: Mapping[str, bytes], rules: int
) -> tuple[Measurements, Measurements]:
    """Returns `Results.measured` and `Results.trivial`.

    `tables` has the trials under None, and those of each knock-out under its mechanism.
    """
    by_trial = {place: column for off, rows in tables.items() for place, column in _columns(rows, off)}
    seeds = tables[None].seeds
    try:
        if plan.design.kind == "prediction":
            return _of_predictions(plan, closing, by_trial, files[predictions_file(closing.stage)], rules)
        if plan.design.kind == "items":
            return _of_items(plan, closing, by_trial, seeds, files, rules)
    except (LookupError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise BrokenResults("its predictions cannot be read, or are not those of the plan's trials") from error
    shares = closing.test_shares()
    return {
        place: _measured(plan, place, column, Sampling("trials", "trial", test_share=shares.get(place.condition, 0)))
        for place, column in by_trial.items()
    }, {}


def _columns(rows: TrialRows, off: str | None) -> Iterator[tuple[Place, NDArray[Any]]]:
    for condition in rows.conditions:
        for setting in range(len(rows.plan.settings())):
            values = np.array([rows.values[condition, setting, seed] for seed in rows.seeds])
            for metric, column in zip(rows.plan.metrics, values.T, strict=True):
                yield Place(condition, metric, setting, off), column


def _measured(plan: Plan, place: Place, values: NDArray[Any], sampling: Sampling, of_rows: bool = False) -> Measured:
    """`of_rows` says that each value is of one row or item, which a score such as accuracy makes right or wrong."""
    metric = plan.metrics[place.metric]
    known = of_rows and metric.score is not None and SCORES[plan.design.kind][metric.score].binary
    binary = (metric.binary or known) and bool(np.isin(values, (0, 1)).all())
    return Measured(np.atleast_2d(values), sampling, binary)


def _check_scores(place: Place, stored: NDArray[Any], again: list[float]) -> None:
    if not np.allclose(stored, again, rtol=_TOLERANCE, atol=1e-12):
        raise BrokenResults(f"the {place.metric} of {place.condition} is not what its stored predictions score")


def _of_items(
    plan: Plan,
    closing: Closing,
    by_trial: dict[Place, NDArray[Any]],
    seeds: list[int],
    files: Mapping[str, bytes],
    rules: int,
) -> tuple[Measurements, Measurements]:
    from ascientist.lab.designs.matching import score_item, trivial_reply

    design = plan.design
    scores = {name: metric.score for name, metric in plan.metrics.items() if metric.score}
    lines = map(json.loads, files[answers_file(closing.stage)].splitlines()) if scores else ()
    given = {(line["condition"], line["setting"], line["off"], line["seed"]): line for line in lines}
    for place, column in by_trial.items():
        if score := scores.get(place.metric):
            own = (given[place.condition, place.setting, place.off, seed] for seed in seeds)
            _check_scores(place, column, [score_item(score, line["prediction"], line["answer"]) for line in own])

    def labels(column: str) -> NDArray[np.str_]:
        return np.array(read_labels(files[trials_file(closing.stage)], column, seeds[:: design.repeats]))

    sampling = Sampling("items", "item", categories={column: labels(column) for column in design.by})
    if design.cluster:
        sampling = replace(sampling, clusters=np.unique(labels(design.cluster), return_inverse=True)[1])
    measured = {
        place: _measured(plan, place, column.reshape(-1, design.repeats).mean(axis=1), sampling, design.repeats == 1)
        for place, column in by_trial.items()
    }
    trivial: Measurements = {}
    for score in set(scores.values()) if rules >= 4 else ():
        answers = [given[next(iter(plan.conditions)), 0, None, seed]["answer"] for seed in seeds[:: design.repeats]]
        if (reply := trivial_reply(score, answers)) is not None:
            scored = Measured(np.array([[score_item(score, reply, answer) for answer in answers]]), sampling)
            trivial |= {Place(TRIVIAL, score, setting): scored for setting in range(len(plan.settings()))}
    return measured, trivial


def _of_predictions(
    plan: Plan, closing: Closing, by_trial: dict[Place, NDArray[Any]], content: bytes, rules: int
) -> tuple[Measurements, Measurements]:
    from ascientist.lab.designs import predictions
    from ascientist.lab.designs.arm_holder import Variant, variants
    from ascientist.lab.designs.holder import table_of
    from ascientist.lab.designs.scoring import is_mean
    from ascientist.lab.designs.trivial import trivial_predictions

    design, settings = plan.design, plan.settings()
    ways = variants({**plan.written(), "switched_off": plan.switched_off(rules)}, len(settings))
    keys, predicted = predictions.read(content, len(design.tables), len(ways))
    of_variant = dict(zip(ways, predicted, strict=True))
    on_sealed_rows = closing.stage == "full" and design.sealed > 0 and design.split.by != "time"
    tables = [_Table(design, name, key, on_sealed_rows, rules) for name, key in zip(design.tables, keys, strict=True)]

    @cache
    def of_the_trivial(number: int, score: str) -> Measured:
        key = keys[number] if rules >= 5 else replace(keys[number], last=None)
        return tables[number].scored(score, trivial_predictions(key, score), len(key.sizes))

    measured: Measurements = {}
    trivial: Measurements = {}
    for place, column in by_trial.items():
        number = table_of({"data": design.data}, settings[place.setting])
        table, score = tables[number], plan.metrics[place.metric].score
        if not score:
            sampling = Sampling("trials", "trial") if on_sealed_rows else table.sampling
            measured[place] = _measured(plan, place, column, sampling)
            continue
        given = of_variant[Variant(place.condition, place.setting, place.off)]
        _check_scores(place, column, table.key.trial_scores(score, given, len(column)))
        values = table.by_row(score, given, len(column)) if on_sealed_rows else column
        of_rows = on_sealed_rows or (design.split.by == "time" and bool((table.key.sizes == 1).all()))
        measured[place] = _measured(plan, place, values, table.sampling, of_rows)
        if not is_mean(score) and (on_sealed_rows or design.split.by == "time"):
            measured[place] = replace(measured[place], linearised=True)
        if rules >= 4 and table.key.typical is not None and not place.off:
            trivial[Place(TRIVIAL, score, place.setting)] = of_the_trivial(number, score)
            if other := JUDGED_BY.get(score):
                trivial[Place(TRIVIAL, other, place.setting)] = of_the_trivial(number, other)
                trivial[Place(place.condition, other, place.setting)] = table.scored(other, given, len(column))
    return measured, trivial


@dataclass
class _Table:
    """The test rows of one of a prediction's tables."""

    design: Design
    name: str
    key: "AnswerKey"
    on_sealed_rows: bool
    rules: int

    @cached_property
    def sampling(self) -> Sampling:
        key = self.key
        if self.design.split.by == "time":
            assert key.origins is not None
            overlap = _overlap(key.origins, self.design.split.horizon)
            return Sampling(self.name, "forecast", overlap=overlap, long_memory=self.rules >= LONG_MEMORY_RULES)
        if self.on_sealed_rows:
            groups = None if key.groups is None else np.unique(key.groups, return_inverse=True)[1]
            return Sampling(self.name, "row", groups, "group")
        return Sampling(self.name, "trial", test_share=float(key.sizes.mean() / (key.open_rows - key.sizes.mean())))

    def by_row(self, score: str, given: "Predicted", trials: int) -> NDArray[Any]:
        from ascientist.lab.designs.scoring import contributions

        key = self.key
        return np.array([contributions(score, truth, each, key.classes) for truth, each in key.by_trial(given, trials)])

    def scored(self, score: str, given: "Predicted", trials: int) -> Measured:
        if self.on_sealed_rows:
            return Measured(self.by_row(score, given, trials), self.sampling)
        return Measured(np.array([self.key.trial_scores(score, given, trials)]), self.sampling)


def _overlap(origins: NDArray[Any], horizon: int) -> int:
    """With how many later forecasts one shares a period, at most."""
    return int((np.searchsorted(origins, origins + horizon) - np.arange(len(origins))).max() - 1)
