"""Reads a table's targets and predictions as the scores take them: as numbers, or as the codes of classes."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ascientist.errors import InputError
from ascientist.experiments.tables.designs import levels
from ascientist.experiments.tables.designs.gathering import cells_of, labels_of, numbers_in
from ascientist.experiments.tables.designs.source import PROBABILITY, Source
from ascientist.experiments.tables.given_tables import text_of
from ascientist.experiments.tables.trial_layouts import PREDICTION, has_metric
from ascientist.lab.designs.scores import PREDICTION_SCORES
from ascientist.lab.designs.scoring import Predicted
from ascientist.lab.factors import level_text
from ascientist.lab.tables import numbers, wording

_MOST_CLASSES_WITH_FRACTIONS = 20


def prediction_columns(source: Source, target: int) -> list[str]:
    """The names under which the table has what the plan's scores read."""
    reads, table = _reads(source), source.table
    if "probabilities" not in reads:
        return [PREDICTION]
    classes = _classes(source, target, list(filter(None, set(table.texts(target)))))
    names = [PREDICTION, *map(_probability_of, classes), PROBABILITY]
    given = [name for name in names if has_metric(table, list(source.plan.conditions), name)]
    return (given if "labels" in reads else [name for name in given if name != PREDICTION]) or [PREDICTION]


class AnswerKey:
    """The targets and the predictions of one data set. `truth` and `values` have an entry for each row of its frame."""

    def __init__(self, source: Source, column: int, frame: pd.DataFrame) -> None:
        self._source, self._reads = source, _reads(source)
        self._title = source.table.cells.names[column]
        self.classes: list[Any] = []  # sorted, so that the second of two is the positive one
        self._chances: list[str] = []
        if "numbers" in self._reads:
            targets = frame.assign(metric=self._title, cell=cells_of(source, frame, column))
            self.truth, self.values = np.split(
                numbers_in(source, pd.concat([targets, frame], ignore_index=True), {}), 2
            )
            return
        written = labels_of(source, frame, column)
        self.classes = _classes(source, column, list(pd.unique(written)))
        if "probabilities" in self._reads:
            self._chances = self._probability_columns(set(frame["metric"]))
        self.truth = self._codes(frame, written)
        self.values = np.full(len(frame), np.nan)
        is_chance = frame["metric"].isin(self._chances).to_numpy()
        self.values[is_chance] = numbers_in(source, frame[is_chance], {})
        is_label = (frame["metric"] == PREDICTION).to_numpy() & ~is_chance
        labels = np.array([text_of(cell) for cell in frame["cell"][is_label]], dtype=object)
        self.values[is_label] = self._codes(frame[is_label], labels)

    def predicted(self, read: dict[str, NDArray[np.float64]]) -> Predicted:
        """From the `values` under each column's name. With no labels, a row's likeliest class is its prediction."""
        if not self._chances:
            return Predicted(read[PREDICTION])
        chances = np.column_stack([read[name] for name in self._chances])
        if len(self._chances) == 1:
            of_the_first = self._chances == [_probability_of(self.classes[0])]
            chances = np.column_stack([chances, 1 - chances] if of_the_first else [1 - chances, chances])
        return Predicted(read[PREDICTION] if PREDICTION in read else chances.argmax(axis=1), chances)

    def _probability_columns(self, given: Collection[str]) -> list[str]:
        of_each = list(map(_probability_of, self.classes))
        if all(name in given for name in of_each):
            return of_each
        lone = [*reversed(of_each), PROBABILITY, *([] if "labels" in self._reads else [PREDICTION])]
        if len(of_each) != 2 or not (found := [name for name in lone if name in given]):
            raise InputError(
                f"{self._source.table.name} lacks the probabilities that the plan's scores need. Give the columns "
                f"{wording.names(of_each)}; in a wide table, put the condition's name before each."
            )
        if found[0] not in of_each:
            self._source.notices.append(f'Each {found[0]} was taken for the probability of "{self.classes[1]}".')
        return found[:1]

    def _codes(self, frame: pd.DataFrame, labels: NDArray[Any]) -> NDArray[np.float64]:
        source = self._source
        places, distinct = pd.factorize(labels)
        known = levels.places_among(source.table, self._title, distinct, self.classes, source.declared.options.decimal)
        unknown = np.array([label not in known for label in distinct], bool)[places]
        # Of many classes, a rare one may be predicted though no test row has it.
        may_be_rare = len(self.classes) > 2 and not self._chances and unknown.sum() < len(unknown) / 10
        others = list(pd.unique(labels[unknown]))
        for label in others:
            if label in numbers.SURE_GAPS or not may_be_rare:
                raise self._no_class(label, frame["line"].iloc[(labels == label).argmax()])
            known[label] = len(self.classes)
            self.classes.append(label)
        if others:
            source.notices.append(f"No row has the target {wording.names(others)}, so those predictions are wrong.")
        codes: NDArray[np.float64] = np.array([known[label] for label in distinct], float)[places]
        return codes

    def _no_class(self, label: str, line: int) -> InputError:
        place = self._source.table.place(line)
        if label in numbers.SURE_GAPS:
            return InputError(f"{place} has no prediction. Every row needs one.")
        return InputError(
            f'{place}: the prediction "{label[:40]}" is none of the classes in "{self._title}", which are '
            f"{wording.names(list(map(level_text, self.classes)))}. Correct it; a probability belongs in a column "
            f'"{PROBABILITY}".'
        )


def _reads(source: Source) -> set[str]:
    return {PREDICTION_SCORES[metric.score].reads for metric in source.plan.metrics.values() if metric.score}


def _probability_of(name: Any) -> str:
    return f"{PROBABILITY}_{level_text(name)}"


def _classes(source: Source, column: int, written: Sequence[str]) -> list[Any]:
    table = source.table
    found: list[Any] = levels.levels_of(table, written, source.declared.options.decimal, exact=False)
    if len(found) > _MOST_CLASSES_WITH_FRACTIONS and any(isinstance(each, float) for each in found):
        raise InputError(
            f'{table.name}: "{table.cells.names[column]}" has {len(found):,} different values, which are no classes. '
            "For numbers choose a score such as mae or r2."
        )
    return sorted(found)
