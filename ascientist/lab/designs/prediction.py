"""The design `prediction`: the host splits the rows, keeps the test rows' targets, and scores the predictions.

Where trials resample, one trial's test rows are another's training rows. Only the audit's repeat of a trial finds
code that remembers them.
"""

import base64
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ascientist.lab.designs import predictions, trivial
from ascientist.lab.designs.arm_holder import ArmHolder, Variant
from ascientist.lab.designs.holder import Message, Misfit, Refused, table_of
from ascientist.lab.designs.predictions import AnswerKey
from ascientist.lab.designs.scores import PREDICTION_SCORES
from ascientist.lab.designs.scoring import Predicted, score
from ascientist.lab.designs.splitting import Rows
from ascientist.lab.designs.targets import TargetTable
from ascientist.lab.protocol import predictions_file
from ascientist.lab.trial import TEST_SHARE

# So that a stage's predictions fit into a bundle, and a trial's into one message.
MOST_MB = 190
MOST_MB_OF_A_TRIAL = 80


class PredictionHolder(ArmHolder):
    """For a split at random or by group. Its trials resample the open rows, or all meet the sealed ones."""

    def __init__(
        self, plan: dict[str, Any], stage: str, seed: int, tables: Mapping[str, pd.DataFrame], wanted: int | str
    ) -> None:
        super().__init__(plan, stage, seed)
        design, scores = self.design, list(self.scores.values())
        self.tables = [TargetTable(design, scores, name, table) for name, table in tables.items()]
        self.on_sealed_rows = stage == "full" and design["sealed"] > 0
        self._reads_probabilities = any(PREDICTION_SCORES[name].reads == "probabilities" for name in scores)
        self.trials = self.plan_trials(wanted)
        self.held = [{**table.sizes(), "given": self.trials} for table in self.tables]
        by, column = design["split"]["by"], design["split"]["column"]
        if design["sealed"] and by == "random":
            strata = f" within each {design['target']}" if self.tables[0].classes else ""
            self.split = f"{design['sealed']} at random{strata}"
        elif design["sealed"]:
            self.split = f"{design['sealed']} by the {by} {column}"
        self._check_size()

    def plan_trials(self, wanted: int | str) -> int:
        return int(wanted)

    def test_sets(self, place: int) -> list[Rows]:
        """The rows of a table on which each trial is tested, or one set for all."""
        table = self.tables[place]
        return [table.sealed] if self.on_sealed_rows else [table.open[table.resampled(seed)] for seed in self._seeds]

    def training_rows(self, place: int, tested: Rows) -> Rows:
        """The rows that a trial with these test rows learns from."""
        return np.setdiff1d(self.tables[place].open, tested, assume_unique=True)

    def last_values(self, place: int) -> NDArray[Any] | None:
        """For each test row, the latest target of its own series, where a table holds several."""
        return None

    def typical_rows(self, place: int, tested: Rows) -> Rows:
        """Those of them from which the trivial predictor takes its answer."""
        return self.training_rows(place, tested)

    def test_rows(self, place: int) -> float:
        """About how many a trial has."""
        table = self.tables[place]
        return len(table.sealed) if self.on_sealed_rows else TEST_SHARE * len(table.open)

    def origins(self, place: int) -> Rows | None:
        return None

    def start(self) -> Message:
        return {"classes": [table.classes for table in self.tables], "sealed": self.on_sealed_rows}

    def rows(self, *which: Any) -> pd.DataFrame:
        match which:
            case ["open", int(place)]:
                return self.tables[place].with_target(self.tables[place].open)
            case ["sealed", int(place)] if self.on_sealed_rows:
                return self.tables[place].without_target(self.tables[place].sealed)
            case ["tested", int(place), int(index)] if not self.on_sealed_rows:
                return pd.DataFrame({"tested": self.tables[place].resampled(self._seeds[index])})
        raise Refused("This stage may not use those rows. Use trial.train and trial.test.")

    def to_look_at(self) -> pd.DataFrame:
        return self.tables[0].with_target(self.tables[0].open)

    def paths(self) -> list[str]:
        cells: list[str] = []
        for table in self.tables:
            seen = np.concatenate([table.open, table.sealed]) if self.stage == "full" else table.open
            cells += table.table[self.design["files"]["column"]].iloc[seen].tolist()
        return cells

    def check(self) -> None:
        """A score may have no value on the stage's test rows, whatever is predicted."""
        for table, key in zip(self.tables, self._keys, strict=True):
            columns = self._probability_columns(table)
            even = np.full((len(key.truth), columns), 1 / key.classes) if columns else None
            for name in self.scores.values():
                try:
                    key.trial_scores(name, Predicted(key.truth, even), len(key.sizes))
                except ValueError as error:
                    sentence = f"{name} has no value on the test rows of {table.name}: {str(error).rstrip('.')}."
                    raise Misfit(("metrics",), f"{sentence} Choose another score, or add data.") from error

    def checked(self, variant: Variant, index: int, prediction: Any) -> Predicted:
        place = self._table_of(variant)
        table, sizes = self.tables[place], self._keys[place].sizes
        count = sizes[index if len(sizes) > 1 else 0]
        values = np.frombuffer(base64.b64decode(prediction["values"]), table.truth.dtype).reshape(count)
        known = (values >= 0) & (values < len(table.classes)) if table.classes else np.isfinite(values)
        chances = None
        if columns := self._probability_columns(table):
            chances = np.frombuffer(base64.b64decode(prediction["probabilities"])).reshape(count, columns)
            known &= ((chances >= 0) & (chances <= 1)).all(axis=1)
            if columns > 1:
                known &= np.isclose(chances.sum(axis=1), 1)
        if not known.all():
            raise ValueError
        return Predicted(values, chances)

    def score(self) -> dict[str, bytes]:
        joined = []
        for variant in self.variants:
            values, chances = zip(*(self.predictions[variant].pop(index) for index in range(self.trials)), strict=True)
            predicted = Predicted(np.concatenate(values), None if chances[0] is None else np.concatenate(chances))
            joined.append(predicted)
            for metric, name in self.scores.items():
                try:
                    scores = self._keys[self._table_of(variant)].trial_scores(name, predicted, self.trials)
                    if not np.isfinite(scores).all():
                        raise ValueError("its predictions are too large")
                except ValueError as error:
                    raise Refused(f"{variant.condition} cannot be scored by {name}: {error}") from error
                for index, value in enumerate(scores):
                    self.metrics[variant][index][metric] = value
        return {predictions_file(self.stage): predictions.write(self._keys, joined)}

    def score_of(self, name: str, prediction: Any, index: int) -> float:
        key = self._keys[0]
        truth = np.split(key.truth, np.cumsum(key.sizes)[:-1])[index]
        chances = None if prediction.probabilities is None else predictions.for_each_class(prediction.probabilities)
        return float(score(name, truth, Predicted(prediction.values, chances), key.classes))

    @cached_property
    def _seeds(self) -> list[int]:
        return self.seeds()

    @cached_property
    def _keys(self) -> list[AnswerKey]:
        keys = []
        for place, table in enumerate(self.tables):
            sets = self.test_sets(place)
            rows = np.concatenate(sets).astype(np.int32)
            groups = table.groups[rows].astype(np.int32) if table.groups is not None and self.on_sealed_rows else None
            sizes = np.array([len(each) for each in sets])
            classes = len(table.classes)
            key = AnswerKey(table.truth[rows], rows, sizes, classes, len(table.open), groups, self.origins(place))
            key.typical = np.array([trivial.typical(table.truth[self.typical_rows(place, s)], classes) for s in sets])
            key.last = self.last_values(place)
            if self._reads_probabilities:
                key.shares = np.array(
                    [trivial.shares(table.truth[self.training_rows(place, s)], classes) for s in sets]
                )
            keys.append(key)
        return keys

    def _table_of(self, variant: Variant) -> int:
        return table_of(self.design, self.settings[variant.setting])

    def _probability_columns(self, table: TargetTable) -> int:
        if not self._reads_probabilities:
            return 0
        return 1 if len(table.classes) == 2 else len(table.classes)

    def _check_size(self) -> None:
        of_a_trial = of_its_key = 0.0
        for variant in self.variants:
            place = self._table_of(variant)
            table = self.tables[place]
            of_a_trial += self.test_rows(place) * (table.truth.itemsize + 8 * self._probability_columns(table)) / 1e6
        if not self.on_sealed_rows or self.origins(0) is not None:
            of_its_key = sum(self.test_rows(n) * (each.truth.itemsize + 4) for n, each in enumerate(self.tables)) / 1e6
        if of_a_trial > MOST_MB_OF_A_TRIAL:
            raise Misfit(
                ("stages", self.stage),
                f"one trial's predictions would take {of_a_trial:,.0f} MB, and the limit is {MOST_MB_OF_A_TRIAL} MB; "
                "use fewer conditions, settings or test rows.",
            )
        if (most := int(MOST_MB / (of_a_trial + of_its_key))) < self.trials:
            raise Misfit(
                ("stages", self.stage),
                f"the predictions of {self.trials:,} trials would pass the limit of {MOST_MB} MB; give the stage at "
                f"most {most:,} trials, or use fewer conditions or settings.",
            )
