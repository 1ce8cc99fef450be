"""A condition that makes no split which can be watched: with all its labels shuffled, does it fall to chance?"""

from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from ascientist.lab.probes.reruns import Reruns, Watcher, close
from ascientist.lab.probes.splits import LINES_PER_FUNCTION, Split
from ascientist.lab.probes.tables import same
from ascientist.lab.probes.variables import Variable, values_of
from ascientist.lab.trial import Trial

_FEWEST_ROWS = 30
_RERUNS = 3


class _Shuffler(Watcher):
    """Shuffles the labels in place once the features exist too, so that no features are made from the shuffled ones."""

    tampers = True
    events = ("call", "line")

    def __init__(self, features: Any, labels: Any, reached: list[Any]) -> None:
        self._features = features
        self._labels = labels.copy()
        self._reached = reached
        self._lines: Counter[int] = Counter()
        self.changed: list[Any] = []

    def begin(self, trial: Trial) -> None:
        self._shuffled = np.random.default_rng(trial.seed + 1).permutation(self._labels)
        self._shuffle(self._reached)

    def __exit__(self, *_: object) -> None:
        for labels in self.changed:
            labels[:] = self._labels

    def wants_lines(self, frame: FrameType) -> bool:
        return not self.changed and self._lines[id(frame.f_code)] < LINES_PER_FUNCTION

    def own(self, frame: FrameType, event: str, value: Any) -> None:
        if self.wants_lines(frame):
            self._lines[id(frame.f_code)] += 1
            self._shuffle(list(frame.f_locals.values()))

    def _shuffle(self, things: list[Any]) -> None:
        arrays = [thing for thing in things if type(thing) is np.ndarray and thing.flags.writeable]
        if any(same(array, self._features) for array in arrays):
            self.changed = [array for array in arrays if same(array, self._labels)]
            for labels in self.changed:
                labels[:] = self._shuffled


def look_for_memorising(reruns: Reruns, name: str, read: set[Variable], others: Callable[[], dict[int, Split]]) -> None:
    """Observes a score that stays above chance when all the labels are shuffled. `others` gives another's splits."""
    reached = values_of(sorted(read))
    data = _data_by_seed(reruns.seeds, reached, others)
    if not data:
        return
    _, labels = next(iter(data.values()))
    sizes = {
        metric: size
        for metric in reruns.repeatable
        if (size := _fewest_cases(reruns.column(name, metric), len(labels)))
    }
    chance = np.unique(labels, return_counts=True)[1].max() / len(labels)
    scores = {}
    if sizes:
        for seed, (features, true) in data.items():
            shuffler = _Shuffler(features, true, reached)
            metrics = reruns.rerun(name, seed, shuffler)
            reruns.note_faults(name, shuffler)
            if not shuffler.changed or reruns.lacked_reply:
                return
            if metrics is None:
                continue
            reruns.made.add("shuffled labels")
            scores[seed] = metrics
            if all(metrics[metric] <= chance + 0.05 for metric in sizes):
                return
        if not scores:
            reruns.unprobed(name, "leaks", f"with its labels shuffled it {reruns.failure}", "rigid")
    for metric, size in sizes.items() if scores else ():
        score = float(np.mean([metrics[metric] for metrics in scores.values()]))
        # A score that does not move may have been taken against a copy of the labels.
        moved = any(not close(each[metric], reruns.arms[name][seed].metrics[metric]) for seed, each in scores.items())
        if (moved or score == 1) and score > chance + 4 * np.sqrt(0.25 / (size * len(scores))):
            evidence = (
                f"With all {len(labels)} labels shuffled, {name} still has {metric} = {score:.3g}, where chance gives "
                f"about {chance:.2g}, so it is scored on rows that it has learned"
            )
            reruns.observe("memorised", name, evidence, metric)


def _data_by_seed(
    seeds: list[int], reached: list[Any], others: Callable[[], dict[int, Split]]
) -> dict[int, tuple[Any, Any]]:
    """Features and labels: a table and its classes among the globals reached, or what another condition split."""
    tables = [each for each in reached if type(each) is np.ndarray and each.ndim == 2]
    pairs = [(table, each) for table in tables for each in reached if _are_classes(each, len(table))]
    if len(pairs) == 1:
        return dict.fromkeys(seeds[: min(_RERUNS, max(1, len(seeds) // 10))], pairs[0])
    return {seed: (s.arrays[0], s.labels()) for seed, s in others().items() if _are_classes(s.labels(), s.rows)}


def _are_classes(labels: Any, rows: int) -> bool:
    if type(labels) is not np.ndarray or labels.shape != (rows,) or rows < _FEWEST_ROWS or labels.dtype.kind == "O":
        return False
    return 2 <= len(np.unique(labels)) <= rows // 5


def _fewest_cases(column: Any, rows: int) -> int:
    """The fewest cases of which every value could be a share, but at least a fifth of the rows; 0 if there are none."""
    if column.min() < 0 or column.max() > 1:
        return 0
    sizes = np.arange(1, min(rows, 20_000) + 1)
    shares = np.outer(np.unique(column)[:20], sizes)
    fitting = sizes[np.isclose(shares, shares.round(), rtol=0, atol=1e-6).all(axis=0)]
    return max(int(fitting[0]), rows // 5) if len(fitting) else 0
