"""A stage's predictions with the right answers, as the host stores and scores them.

The file is NumPy's .npz. For the table at place T of the design it has `truth_T`, `rows_T` and `sizes_T`, and
`groups_T` or `origins_T` where the split has them. For the variant at place V it has `values_V`, and
`probabilities_V` where a score reads them. Each holds its trials one after another.

`typical_T`, `shares_T` and `last_T` are what the trivial predictor learned. Files of earlier releases lack them.
"""

import io
import zipfile
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascientist.lab.designs.scoring import Predicted, contributions, is_mean, score


@dataclass
class AnswerKey:
    """The test rows of one table. `sizes` has one number where all trials share them, and else one for each."""

    truth: NDArray[Any]
    rows: NDArray[Any]  # their places in the table, from 0
    sizes: NDArray[Any]
    classes: int  # 0 for numbers
    open_rows: int
    groups: NDArray[Any] | None = None
    origins: NDArray[Any] | None = None  # of each trial, the first period that it forecasts
    typical: NDArray[Any] | None = None  # for each of `sizes`, of its training rows: see trivial.py
    shares: NDArray[Any] | None = None  # of the classes in those rows, where a score reads probabilities
    last: NDArray[Any] | None = None  # for each row of forecasts of several series, the last value of its own

    def by_trial(self, predicted: Predicted, trials: int) -> list[tuple[NDArray[Any], Predicted]]:
        """Each trial's right answers and predictions."""
        shared = len(self.sizes) < trials
        ends = np.cumsum(np.repeat(self.sizes, trials) if shared else self.sizes)
        if len(ends) != trials or len(predicted.values) != ends[-1] or self.sizes.sum() != len(self.truth):
            raise ValueError("the predictions are not those of the stage's test rows")
        parts = [slice(start, end) for start, end in zip([0, *ends[:-1]], ends, strict=True)]
        chances = predicted.probabilities
        return [
            (
                self.truth if shared else self.truth[part],
                Predicted(predicted.values[part], None if chances is None else for_each_class(chances[part])),
            )
            for part in parts
        ]

    def trial_scores(self, name: str, predicted: Predicted, trials: int) -> list[float]:
        each = self.by_trial(predicted, trials)
        if self.origins is None:
            return [float(score(name, truth, given, self.classes)) for truth, given in each]
        if predicted.probabilities is not None:
            predicted = Predicted(predicted.values, for_each_class(predicted.probabilities))
        values: list[float] = by_origin(name, self.truth, predicted, self.classes, self.sizes).tolist()
        return values


def for_each_class(stored: NDArray[Any]) -> NDArray[Any]:
    """Of two classes only the second's probability is stored."""
    return np.column_stack([1 - stored[:, 0], stored[:, 0]]) if stored.shape[1] == 1 else stored


def by_origin(
    name: str, truth: NDArray[Any], predicted: Predicted, classes: int, sizes: NDArray[Any]
) -> NDArray[np.float64]:
    """A value for each forecast, whose rows follow each other.

    A score that is no mean, such as r2, is that of all forecasts together, and a forecast's value is its share in it.
    """
    values = contributions(name, truth, predicted, classes)
    starts = np.cumsum(sizes) - sizes
    if is_mean(name):
        return np.asarray(np.add.reduceat(values, starts) / sizes)
    return np.asarray(values.mean() + np.add.reduceat(values - values.mean(), starts) / sizes.mean())


def write(keys: list[AnswerKey], predictions: list[Predicted]) -> bytes:
    arrays: dict[str, Any] = {}
    for records in ([vars(key) for key in keys], [each._asdict() for each in predictions]):
        for number, record in enumerate(records):
            arrays |= {f"{name}_{number}": value for name, value in record.items() if value is not None}
    content = io.BytesIO()
    np.savez(content, **arrays)
    return content.getvalue()


def read(content: bytes, tables: int, variants: int) -> tuple[list[AnswerKey], list[Predicted]]:
    """Raises ValueError or KeyError for a file that `write` did not make."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > len(content):
                raise ValueError("it unpacks to more than its size")
        arrays = dict(np.load(io.BytesIO(content), allow_pickle=False))
    except (zipfile.BadZipFile, EOFError, MemoryError) as error:
        raise ValueError("it is no file of predictions") from error
    keys = [
        AnswerKey(
            truth=arrays[f"truth_{number}"],
            rows=arrays[f"rows_{number}"],
            sizes=arrays[f"sizes_{number}"],
            classes=int(arrays[f"classes_{number}"]),
            open_rows=int(arrays[f"open_rows_{number}"]),
            groups=arrays.get(f"groups_{number}"),
            origins=arrays.get(f"origins_{number}"),
            typical=arrays.get(f"typical_{number}"),
            shares=arrays.get(f"shares_{number}"),
            last=arrays.get(f"last_{number}"),
        )
        for number in range(tables)
    ]
    return keys, [Predicted(arrays[f"values_{n}"], arrays.get(f"probabilities_{n}")) for n in range(variants)]
