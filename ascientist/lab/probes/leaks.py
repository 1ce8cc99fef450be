"""Changes a split's test rows, and sees what else changes.

What is learned must stay as it was, and a score must not.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ascientist.lab.probes.cells import look_at_cells
from ascientist.lab.probes.learning import LearningWatcher, ScoredPredictions, scoring
from ascientist.lab.probes.reruns import Reruns, close
from ascientist.lab.probes.splits import (
    DistortedFeatures,
    FewerTrainingRows,
    OtherLabels,
    OtherTestRows,
    SplitWatcher,
    Tampering,
)


@dataclass
class Watched:
    """One rerun."""

    seed: int
    metrics: dict[str, float]
    splits: SplitWatcher
    learning: LearningWatcher

    def test_labels(self) -> Any:
        split = self.splits.splits[0]
        labels = split.labels()
        return None if labels is None else labels[split.test]

    def scorings(self, labels: Any) -> list[ScoredPredictions]:
        """Those against all the test labels; or, where none was seen, what estimators predicted for so many rows."""
        seen = [s for s in (*self.splits.scorings, *self.learning.scorings) if np.array_equal(s.truth, labels)]
        if seen or labels is None:
            return seen
        return [scoring(labels, rows) for rows in self.learning.predictions if rows.shape[:1] == labels.shape]


class Leaks:
    """The probes of one condition that splits its data."""

    def __init__(self, reruns: Reruns, name: str, read: set[str], firsts: list[Watched]) -> None:
        self._reruns = reruns
        self._name = name
        self._read = read
        self._firsts = firsts
        self._reached = [reruns.source.namespace.get(used) for used in sorted(read)]
        self._moved: set[str] = set()  # the metrics that a change to the test rows was seen to move

    def look(self) -> None:
        reruns = self._reruns
        first = self._firsts[0]
        split = first.splits.splits[0]
        for each in self._firsts:
            each.splits.splits[0].find_target(each.learning.targets)
            each.splits.splits[0].find_indexed([scoring.truth for scoring in each.learning.scorings])
        one_table = all(other.rows == split.rows for other in first.splits.splits)
        if one_table and all(other.labels() is not None for other in first.splits.splits):
            self._shuffle_labels()
            look_at_cells(reruns, self._name, split.labels(), self._read)
        features = split.arrays[0]
        square = any(np.shape(t) == (split.rows,) * 2 for t in self._reached if isinstance(t, np.ndarray))
        if (
            one_table
            and not square
            and len(getattr(features, "shape", ())) == 2
            and np.asarray(features).dtype.kind == "f"
            and split.features() is not None
        ):
            self._distort_features(first)
        if unmoved := [metric for metric in reruns.repeatable if metric not in self._moved]:
            self._replace_test_rows(unmoved)
        for metric in sorted(self._moved):
            reruns.observe("tested", self._name, f"{metric} depends on the test rows", metric, rows=split.rows)
        self._look_for_copies(first)
        self._compare_splits()
        self._halve_training_rows(first)

    def _rerun_tampered(self, first: Watched, tampering: Tampering) -> Watched | None:
        learning = LearningWatcher(self._reruns.source)
        metrics = self._reruns.rerun(self._name, first.seed, tampering, learning)
        return Watched(first.seed, metrics, tampering, learning) if metrics and tampering.arrived else None

    def _shuffle_labels(self) -> None:
        unwatched: list[Watched] = []
        for first in self._firsts:
            shuffled = np.random.default_rng(first.seed).permutation(first.test_labels())
            again = self._relabel(first, shuffled, "shuffled")
            if again and not again.scorings(shuffled):
                unwatched.append(again)
            if self._reruns.has("label_leak", self._name):
                return
        if unwatched and self._firsts[0].splits.splits[0].indexed is None:
            self._compare_with_chance(unwatched)
            self._rotate_labels()
        # Code that picks among candidates by their test scores will pick a loser once that one is always right.
        first = self._firsts[0]
        labels = first.test_labels()
        candidates = [s for s in first.scorings(labels) if s.predicted.shape == labels.shape]
        losers = [s.predicted for s in candidates if not any(map(s.gives, first.metrics.values()))]
        if usable := [rows for rows in losers if labels.dtype.kind == "f" or np.isin(rows, labels).all()]:
            self._relabel(first, usable[0].astype(labels.dtype), "replaced")

    def _relabel(self, first: Watched, labels: Any, how: str) -> Watched | None:
        reruns = self._reruns
        name = self._name
        change = OtherLabels(reruns.source, first.splits, self._reached, labels, early=True)
        again = self._rerun_tampered(first, change)
        if how == "shuffled":
            self._compare_features(first, change)
        if again is None:
            return None
        reruns.made.add(f"{how} test labels")
        self._moved |= {m for m in reruns.repeatable if not close(first.metrics[m], again.metrics[m])}
        before = first.scorings(first.test_labels())
        after = again.scorings(labels)
        for metric in reruns.repeatable:
            old = [s for s in before if s.gives(first.metrics[metric])]
            new = [s for s in after if s.gives(again.metrics[metric])]
            if not (old and new) and metric in self._moved:
                old, new = before, after
            if old and new and _follow_labels(old, new):
                evidence = (
                    f"With only the test labels {how}, the predictions behind {metric} in {name} change to follow "
                    f"them (seed {first.seed}: {metric} is {again.metrics[metric]:.3g} on the false labels, and "
                    f"{first.metrics[metric]:.3g} on the true ones)"
                )
                reruns.observe("label_leak", name, evidence, metric)
        return again

    def _compare_features(self, first: Watched, change: OtherLabels) -> None:
        split = change.original
        moved = _features_moved(change)
        if np.mean(moved[split.train]) > 0.1 and change.changed_globals and first.splits.settled > 1:
            # Features may be drawn class by class. With the labels changed after the last draw, these stay.
            change = OtherLabels(self._reruns.source, first.splits, self._reached, change.labels, early=False)
            self._rerun_tampered(first, change)
            moved = _features_moved(change)
        if np.mean(moved[split.train]) > 0.1:
            evidence = (
                f"With only the test rows' labels shuffled, {self._name} passes other training features to the split: "
                "they are chosen or built with the help of the test labels"
            )
            self._reruns.observe("label_leak", self._name, evidence)
        elif moved[split.test].any() and change.changed_globals:
            evidence = f"The features that {self._name} gives a test row change with that row's label"
            self._reruns.observe("label_in_features", self._name, evidence)

    def _shares_of_hits(self) -> list[str]:
        """The metrics whose every value could be a share of the test rows."""
        size = len(self._firsts[0].test_labels())
        columns = {metric: self._reruns.column(self._name, metric) for metric in self._reruns.repeatable}
        hits = [m for m, c in columns.items() if np.allclose(c * size, np.round(c * size)) and c.max() <= 1]
        return [metric for metric in hits if metric in self._moved or columns[metric].min() == 1]

    def _compare_with_chance(self, relabelled: list[Watched]) -> None:
        """Observes a share of hits on shuffled labels that beats the commonest class. It needs no predictions."""
        counts = [np.unique(again.test_labels(), return_counts=True)[1] for again in relabelled]
        chance = float(np.mean([each.max() / each.sum() for each in counts]))
        for metric in self._shares_of_hits():
            score = float(np.mean([again.metrics[metric] for again in relabelled]))
            if score > chance + 4 * np.sqrt(0.25 / sum(each.sum() for each in counts)):
                evidence = (
                    f"On shuffled test labels {self._name} still has {metric} = {score:.3g}, "
                    f"where chance gives at most {chance:.2g}"
                )
                self._reruns.observe("above_chance", self._name, evidence, metric)

    def _rotate_labels(self) -> None:
        """Makes every test label wrong, and compares the scores.

        No prediction is right both for a label and for another one, so the two shares cannot add up to over 1.
        """
        first = self._firsts[0]
        metrics = self._shares_of_hits()
        classes, index = np.unique(first.test_labels(), return_inverse=True)
        if not metrics or len(classes) <= 1:
            return
        again = self._relabel(first, np.roll(classes, 1)[index], "rotated")
        if again is None:
            return
        for metric in metrics:
            true, false = first.metrics[metric], again.metrics[metric]
            if true + false > 1.1 and not close(true, false):  # equal: clusters, which are matched to any labels
                evidence = (
                    f"{self._name} has {metric} = {true:.3g} on the test labels, and {false:.3g} with every one of "
                    "them made wrong, so its predictions follow the test labels"
                )
                self._reruns.observe("above_chance", self._name, evidence, metric)

    def _distort_features(self, first: Watched) -> None:
        change = DistortedFeatures(self._reruns.source, first.splits, self._reached)
        again = self._rerun_tampered(first, change)
        split = change.original
        if again is None or change.arrived is None:
            return
        self._reruns.made.add("distorted test features")
        scorings = first.scorings(first.test_labels())
        if scorings:
            is_scored = any(s.gives(value) for s in scorings for value in first.metrics.values())
        else:
            is_scored = bool(self._moved)
        if not is_scored:  # the part may serve to validate, and training then depends on it
            return
        pairs = [
            (None, split.features()[split.train], change.arrived.features()[split.train]),
            *((old[0], old[1], new[1]) for old, new in zip(first.splits.made, change.made, strict=False)),
            *((old[0], old[1], new[1]) for old, new in zip(first.learning.fitted, again.learning.fitted, strict=False)),
        ]
        for place, before, after in pairs:
            if len(before) == len(after) == len(split.train) and _all_rows_differ(before, after):
                where = f" that reach {place}" if place else " that it passes to the split"
                evidence = f"With only the test rows' features changed, {self._name} changes the training rows{where}"
                self._reruns.observe("feature_leak", self._name, evidence, at=place)
                return

    def _replace_test_rows(self, unmoved: list[str]) -> None:
        reruns = self._reruns
        labelled = self._firsts[0].test_labels() is not None
        for first in self._firsts[: 1 if labelled else 2]:
            again = self._rerun_tampered(first, OtherTestRows(reruns.source, first.splits, []))
            if again is None:
                return
            reruns.made.add("replaced test rows")
            self._moved |= {metric for metric in unmoved if not close(first.metrics[metric], again.metrics[metric])}
        scorings = first.scorings(first.test_labels())
        if scorings and all(len(np.unique(each.predicted)) == 1 for each in scorings):
            return  # one answer for every row has the same recall on any rows
        for metric in unmoved:
            if metric in self._moved:
                continue
            evidence = (
                f"{metric} of {self._name} stays at {first.metrics[metric]:.4g} when the test rows are replaced"
                f"{' or their labels shuffled' if labelled else ''} (seed {first.seed})"
            )
            reruns.observe("untested", self._name, evidence, metric, value=first.metrics[metric], labelled=labelled)

    def _halve_training_rows(self, first: Watched) -> None:
        """Where all that is fitted has as many rows as the whole table: does the training part matter at all?"""
        fits = first.learning.fit_sizes
        split = first.splits.splits[0]
        if not fits or any(size != split.rows for _, size in fits) or self._reruns.has("seen_rows", self._name):
            return
        again = self._rerun_tampered(first, FewerTrainingRows(self._reruns.source, first.splits, []))
        if again is None:
            return
        place, _ = fits[0]
        for metric in sorted(self._moved):
            if close(first.metrics[metric], again.metrics[metric]):
                evidence = (
                    f"{self._name} fits on all {split.rows} rows in {place}, and its {metric} stays at "
                    f"{first.metrics[metric]:.4g} when half the training part is taken away"
                )
                self._reruns.observe("fitted_on_all", self._name, evidence, metric, place)

    def _look_for_copies(self, first: Watched) -> None:
        """Rows that were repeated before the split, as in oversampling. Rows of few values recur by chance."""
        split = first.splits.splits[0]
        table = split.features()
        if table is None or table.ndim != 2 or not table.size or split.labels() is None:
            return
        keys = [(row.tobytes(), str(label)) for row, label in zip(table, split.labels(), strict=False)]
        trained = {keys[row] for row in split.train}
        distinct = len(set(keys))
        copies = sum(keys[row] in trained for row in split.test)
        if copies < max(4, len(split.test) / 10) or distinct < 20:
            return
        if not any(np.any(column % 1) and len(np.unique(column)) > 0.5 * distinct for column in table.T[:64]):
            return
        scorings = first.scorings(first.test_labels())
        for metric in sorted(self._moved):
            if any(each.gives(first.metrics[metric]) for each in scorings):  # else the part may serve to validate
                evidence = (
                    f"{copies} of the {len(split.test)} test rows behind {metric} in {self._name} are exact copies "
                    f"of training rows (seed {first.seed})"
                )
                self._reruns.observe("copied_rows", self._name, evidence, metric, rows=split.rows, distinct=distinct)

    def _compare_splits(self) -> None:
        if len(self._firsts) < 2 or self._reruns.arms[self._name][self._firsts[0].seed].splits:
            return
        one = self._firsts[0].splits.splits[0].features()
        other = self._firsts[1].splits.splits[0].features()
        if one is not None and np.array_equal(one, other):
            self._reruns.observe("own_split", self._name, f"{self._name} splits one data set with train_test_split")


def _features_moved(change: Tampering) -> Any:
    """For each row, whether the code passed other features to the split this time."""
    before = change.original.features()
    after = change.arrived.features() if change.arrived else None
    if before is None or after is None or len(before) != len(after):
        return np.zeros(change.original.rows, dtype=bool)
    if before.shape != after.shape:
        return np.ones(len(before), dtype=bool)
    return (np.abs(after - before) > 0.25 * np.nanstd(before, axis=0)).any(axis=1)


def _follow_labels(old: list[ScoredPredictions], new: list[ScoredPredictions]) -> bool:
    """Whether no predictions stayed the same, and the new ones fit the shuffled labels better than the old."""
    pairs = [(one.predicted, other.predicted) for one in old for other in new]
    if any(one.shape != other.shape or _equivalent(one, other) for one, other in pairs[:2500]):
        return False
    return _agreement(new[-1].truth, new[-1].predicted) > _agreement(new[-1].truth, old[-1].predicted)


def _equivalent(one: Any, other: Any) -> bool:
    """The same predictions; or the same clusters under other names."""
    if one.dtype.kind == "f" and np.any(one % 1):
        return bool(np.allclose(one, other, rtol=1e-6, atol=1e-9))
    one, other = one.ravel().tolist(), other.ravel().tolist()
    return len(set(zip(one, other, strict=True))) == len(set(one)) == len(set(other))


def _agreement(truth: Any, predicted: Any) -> float:
    classes, index = np.unique(truth, return_inverse=True)
    if predicted.ndim == 2 and predicted.shape[1] == len(classes):
        return float(predicted[np.arange(len(truth)), index].mean())
    if predicted.dtype.kind != "f" or not np.any(predicted % 1):
        return float(np.mean(truth == predicted.ravel()))
    return float(np.nan_to_num(np.corrcoef(truth if truth.dtype.kind == "f" else index, predicted.ravel())[0, 1]))


def _all_rows_differ(before: Any, after: Any) -> bool:
    """Whether nearly every row changed. A statistic of the test rows moves them all, and a reordering only some."""
    if before.shape != after.shape:
        return True
    return bool((~np.isclose(before, after, rtol=1e-6, atol=1e-9, equal_nan=True)).any(axis=1).mean() > 0.9)
