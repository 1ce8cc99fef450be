"""Changes a split's test rows, and sees what else changes.

What is learned must stay as it was, and a score must not.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from types import CodeType, FrameType
from typing import Any

import numpy as np

from ascientist.lab.probes.cells import look_at_cells
from ascientist.lab.probes.learning import LearningWatcher, ScoredPredictions, scoring
from ascientist.lab.probes.reruns import Abandoned, Reruns, Watcher, close
from ascientist.lab.probes.selection import follows_the_best, rivals
from ascientist.lab.probes.splits import (
    DistortedFeatures,
    FewerTrainingRows,
    OtherLabels,
    OtherTestRows,
    Split,
    SplitWatcher,
    Tampering,
)
from ascientist.lab.probes.tables import float_columns, same
from ascientist.lab.probes.variables import Variable, values_of

# What takes the test part's place. Each is for code that refuses the one before.
_OTHER_ROWS: tuple[Callable[[Split], Any], ...] = (
    lambda split: split.train[: max(1, len(split.test) - 1)],  # one fewer, so that no share of them is equal by chance
    lambda split: np.resize(split.train, len(split.test)),
    lambda split: split.test[: len(split.test) // 2 + 1],
)


@dataclass
class Watched:
    """One rerun."""

    seed: int
    metrics: dict[str, float]
    splits: SplitWatcher
    learning: LearningWatcher

    def test_labels(self, place: int = 0) -> Any:
        split = self.splits.splits[place]
        labels = split.labels()
        return None if labels is None else labels[split.test]

    def scorings(self, labels: Any) -> list[ScoredPredictions]:
        """Those against all the test labels; or, where none was seen, what estimators predicted for so many rows."""
        seen = [s for s in (*self.splits.scorings, *self.learning.scorings) if same(s.truth, labels)]
        if seen or labels is None:
            return seen
        return [scoring(labels, rows) for rows in self.learning.predictions if rows.shape[:1] == labels.shape]

    def guessed(self, labels: Any, metric: str) -> list[ScoredPredictions]:
        """The lists whose share of hits on these labels is the metric. One of the labels, or of the hits, is none."""
        value = self.metrics[metric]
        lists = [
            rows for rows in self.splits.guesses if rows.dtype.kind == labels.dtype.kind and not same(rows, labels)
        ]
        lists = [rows for rows in lists if rows.dtype.kind not in "biuf" or not close(float(rows.mean()), value)]
        return [scoring(labels, rows) for rows in lists if close(float(np.mean(rows == labels)), value)]


class _UntilTrained(Watcher):
    """Ends a rerun once it has made each table and fit that had other training rows than the split gave."""

    stops = True

    def __init__(self, first: Watched, splits: Tampering, learning: LearningWatcher) -> None:
        self.stopped = False
        split = splits.original
        given = split.features()[split.train, :64]

        def needed(groups: list[list[Any]]) -> int:
            own = [any(len(rows) == len(given) and not same(rows, given) for rows in group) for group in groups]
            return max((place + 1 for place, differs in enumerate(own) if differs), default=0)

        self._fits = needed([[rows] for _, rows in first.learning.fitted])
        self._tables = needed([tables for _, tables in first.splits.made])
        self._splits = splits
        self._learning = learning

    def wants(self, code: CodeType, module: str) -> bool:
        return module.startswith("sklearn") and code.co_name.startswith(("fit", "predict", "score", "decision"))

    def library(self, frame: FrameType) -> None:
        trained = len(self._learning.fitted) >= self._fits and len(self._splits.made) >= self._tables
        if self._splits.arrived and trained:
            self.stopped = True
            raise Abandoned


class Leaks:
    """The probes of one condition that splits its data."""

    def __init__(
        self,
        reruns: Reruns,
        name: str,
        read: set[Variable],
        firsts: list[Watched],
        more: Callable[[], bool],
        metrics: list[str],
    ) -> None:
        """`more` tries to add another watched trial to `firsts`. `metrics` are those that a rerun repeats."""
        self._reruns = reruns
        self._name = name
        self._read = read
        self._firsts = firsts
        self._more = more
        self._metrics = metrics
        self._reached = values_of(sorted(read))
        self._moved: set[str] = set()  # the metrics that a change to the test rows was seen to move
        self._keeps_parts = False  # whether the code has a cache of them, which each rerun must do without

    def look(self) -> None:
        reruns = self._reruns
        first = next(self._trials())
        split = first.splits.splits[0]
        if split.labels() is not None:
            self._shuffle_labels()
            look_at_cells(reruns, self._name, split.labels(), self._read)
        if not reruns.has("label_leak", self._name):
            self._look_for_selection()
        square = any(np.shape(t) == (split.rows,) * 2 for t in self._reached if isinstance(t, np.ndarray))
        if not square and float_columns(split.arrays[0], but=split.target) and split.features() is not None:
            self._distort_features(first)
        if unmoved := [metric for metric in self._metrics if metric not in self._moved]:
            self._replace_test_rows(unmoved)
        for metric in sorted(self._moved):
            reruns.observe("tested", self._name, f"{metric} depends on the test rows", metric, rows=split.rows)
        self._look_for_copies(first)
        self._halve_training_rows(first)

    def _trials(self) -> Iterator[Watched]:
        """Yields the watched trials. One is watched only when it is asked for."""
        for place in count():
            while place == len(self._firsts):
                if not self._more():
                    return
            trial = self._firsts[place]
            for split in trial.splits.splits:
                split.find_target(trial.learning.targets)
                split.find_indexed([scoring.truth for scoring in trial.learning.scorings])
            yield trial

    def _rerun_tampered(self, first: Watched, tampering: Tampering) -> Watched | None:
        """With distorted features only the training counts, so that rerun may have no metrics."""
        reruns = self._reruns
        learning = LearningWatcher(reruns.source)
        ends = [_UntilTrained(first, tampering, learning)] if isinstance(tampering, DistortedFeatures) else []
        if self._keeps_parts:
            reruns.reset()
        metrics = reruns.rerun(self._name, first.seed, *ends, tampering, learning)
        if any(end.stopped for end in ends):
            metrics = {}
        if self._keeps_parts:
            reruns.reset()
        if metrics is not None and not tampering.arrived:
            self._keeps_parts = True
            reruns.failure = "did not split its rows again"
        reruns.note_faults(self._name, tampering, learning)
        return Watched(first.seed, metrics, tampering, learning) if metrics is not None and tampering.arrived else None

    def _first_made(self, first: Watched, ways: Iterable[Tampering]) -> Watched | None:
        """The first of these reruns that comes to an end."""
        for tampering in ways:
            if (again := self._rerun_tampered(first, tampering)) or self._reruns.lacked_reply:
                return again
        return None

    def _note_refusal(self, change: str, metric: str | None = None) -> None:
        """No rerun pays for a model call, so a change that reaches a prompt is not among those that are tried."""
        if not self._reruns.lacked_reply:
            cause = f"with {change} it {self._reruns.failure}"
            self._reruns.unprobed(self._name, "leaks", cause, "rigid", metric=metric)

    def _shuffle_labels(self) -> None:
        made = False
        unwatched: list[Watched] = []
        for first in self._trials():
            if first.test_labels() is None:
                continue
            shuffled = _shuffled(first.test_labels(), first.seed)
            again = self._relabel(first, shuffled, "shuffled")
            if self._reruns.has("label_leak", self._name) or self._reruns.lacked_reply:
                return
            if again is None:
                continue
            made = True
            if self._predicts_the_same(first, again, shuffled):
                break
            if not again.scorings(shuffled):
                unwatched.append(again)
        if not made:
            self._note_refusal("its test labels shuffled")
            return
        first = self._firsts[0]
        if unwatched and len(first.splits.splits) == 1 and first.splits.splits[0].indexed is None:
            self._compare_with_chance(unwatched)
            self._rotate_labels()
        # Code that picks among candidates by their test scores will pick a loser once that one is always right.
        labels = first.test_labels()
        scorings = first.scorings(labels)
        losers = [s for s in scorings if not any(map(s.gives, first.metrics.values()))]
        if len(losers) < len(scorings) and (usable := rivals(losers)):
            self._relabel(first, usable[0], "replaced")

    def _predicts_the_same(self, first: Watched, again: Watched, labels: Any) -> bool:
        """Whether the predictions were seen, and the false labels changed none. Another trial would then add little."""
        before, after = first.scorings(first.test_labels()), again.scorings(labels)
        if not (before or after):
            before = [each for metric in self._metrics for each in first.guessed(first.test_labels(), metric)]
            after = [each for metric in self._metrics for each in again.guessed(labels, metric)]
        pairs = zip(before, after, strict=False)
        return len(before) == len(after) > 0 and all(same(old.predicted, new.predicted) for old, new in pairs)

    def _relabel(self, first: Watched, labels: Any, how: str) -> Watched | None:
        reruns = self._reruns
        name = self._name
        change = OtherLabels(reruns.source, first.splits, self._reached, labels)
        again = self._rerun_tampered(first, change)
        if how == "shuffled":
            self._compare_features(first, change)
        if again is None and not reruns.lacked_reply:  # code may check its data before it splits them
            again = self._rerun_tampered(first, OtherLabels(reruns.source, first.splits, None, labels))
        if again is None:
            return None
        reruns.made.add(f"{how} test labels")
        self._moved |= {m for m in self._metrics if not close(first.metrics[m], again.metrics[m])}
        before = first.scorings(first.test_labels())
        after = again.scorings(labels)
        for metric in self._metrics:
            old = [s for s in before if s.gives(first.metrics[metric])]
            new = [s for s in after if s.gives(again.metrics[metric])]
            if not (before or after):
                old, new = first.guessed(first.test_labels(), metric), again.guessed(labels, metric)
            elif not (old and new) and metric in self._moved:
                old, new = before, after
            if old and new and _follow_labels(old, new):
                evidence = (
                    f"With only the test labels {how}, the predictions behind {metric} in {name} change to follow "
                    f"them (seed {first.seed}: {metric} is {again.metrics[metric]:.3g} on the false labels, and "
                    f"{first.metrics[metric]:.3g} on the true ones)"
                )
                reruns.observe("label_leak", name, evidence, metric)
        return again

    def _look_for_selection(self) -> None:
        """Tries the split on which most candidates are scored, where no one score is a metric."""
        for first in self._trials():
            found = {}
            for place, split in enumerate(first.splits.splits):
                labels = first.test_labels(place)
                scorings = [] if labels is None or split.indexed is not None else first.scorings(labels)
                reported = any(s.gives(first.metrics[metric]) for s in scorings for metric in self._metrics)
                if len(scorings) > 1 and not (reported and len(first.splits.splits) == 1):
                    found[place] = rivals(scorings)
            if not found:
                return
            place = max(found, key=lambda place: len(found[place]))
            if len(found[place]) > 1:  # else they all predict the same in this trial
                self._make_losers_win(first, place, found[place])
                return

    def _make_losers_win(self, first: Watched, place: int, candidates: list[Any]) -> None:
        reruns = self._reruns
        true = first.test_labels(place)
        runs = [(first, true)]
        for labels in (candidates[0], _shuffled(true, first.seed), candidates[-1], _shuffled(true, first.seed + 1)):
            again = self._rerun_tampered(first, OtherLabels(reruns.source, first.splits, None, labels, place=place))
            if again is None:
                continue
            reruns.made.add("replaced test labels")
            runs.append((again, labels))
            if len(runs) > 2 and self._settle_selection(runs):
                return
        if len(runs) < 3:
            self._note_refusal("other test labels")

    def _settle_selection(self, runs: list[tuple[Watched, Any]]) -> bool:
        """Observes each metric that follows the best candidate, and returns whether none is left in doubt."""
        scorings = [run.scorings(labels) for run, labels in runs]
        answers = {m: follows_the_best(scorings, [run.metrics[m] for run, _ in runs]) for m in self._metrics}
        for metric in filter(answers.get, answers):
            evidence = (
                f"{self._name} scores several candidates on the same test rows, and with only the labels of those "
                f"rows changed, its {metric} follows whichever does best on them (seed {runs[0][0].seed})"
            )
            self._reruns.observe("label_leak", self._name, evidence, metric)
        return None not in answers.values()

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
        columns = {metric: self._reruns.column(self._name, metric) for metric in self._metrics}
        hits = [m for m, c in columns.items() if np.allclose(c * size, np.round(c * size)) and c.max() <= 1]
        return [metric for metric in hits if metric in self._moved or columns[metric].min() == 1]

    def _compare_with_chance(self, relabelled: list[Watched]) -> None:
        """Observes a share of hits on shuffled labels that beats the commonest class. It needs no predictions."""
        counts = [np.array([*Counter(map(str, again.test_labels())).values()]) for again in relabelled]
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
        classes, index = _classes(first.test_labels())
        if not metrics or len(classes) <= 1:
            return
        if None in first.splits.calls or any(each.truth.size < len(index) for each in first.learning.scorings):
            return  # some of the held-out rows may serve to validate, and wrong labels then choose a wrong model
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
        scorings = first.scorings(first.test_labels())
        if scorings:
            is_scored = any(s.gives(value) for s in scorings for value in first.metrics.values())
        else:
            is_scored = bool(self._moved)
        if not is_scored:  # the part may serve to validate, and training then depends on it
            return
        source = self._reruns.source
        ways = (DistortedFeatures(source, first.splits, self._reached, gentle=gentle) for gentle in (False, True))
        again = self._first_made(first, ways)
        if again is None:
            self._note_refusal("other test features")
            return
        self._reruns.made.add("distorted test features")
        change = again.splits
        assert isinstance(change, Tampering) and change.arrived
        split = change.original
        passed = change.arrived.features()
        fitted = zip(first.learning.fitted, again.learning.fitted, strict=False)
        pairs: list[tuple[Any, list[Any], list[Any]]] = [
            *((old[0], old[1], new[1]) for old, new in zip(first.splits.made, change.made, strict=False)),
            *((old[0], [old[1]], [new[1]]) for old, new in fitted),
        ]
        if (
            passed is not None
            and len(passed) == split.rows
            and not _mostly_among(split.features()[split.train], passed)
        ):
            pairs.insert(0, (None, [split.features()[split.train]], [passed[split.train]]))
        if len(first.splits.splits) > 1:  # another split may train on this one's test rows
            pairs = [pair for pair in pairs if pair[0] is None]
        for place, before, after in pairs:
            tables = list(zip(before, after, strict=False))
            if all(len(old) == len(new) == len(split.train) and _all_rows_differ(old, new) for old, new in tables):
                where = f" that reach {place}" if place else " that it passes to the split"
                evidence = f"With only the test rows' features changed, {self._name} changes the training rows{where}"
                self._reruns.observe("feature_leak", self._name, evidence, at=place)
                return

    def _replace_test_rows(self, unmoved: list[str]) -> None:
        reruns = self._reruns
        labelled = self._firsts[0].test_labels() is not None
        for first in islice(self._trials(), 1 if labelled else 2):
            again = self._first_made(first, (OtherTestRows(reruns.source, first.splits, way) for way in _OTHER_ROWS))
            if again is None:
                for metric in unmoved:
                    self._note_refusal("other test rows", metric)
                return
            reruns.made.add("replaced test rows")
            self._moved |= {metric for metric in unmoved if not close(first.metrics[metric], again.metrics[metric])}
            if self._moved.issuperset(unmoved):
                return
        scorings = first.scorings(first.test_labels())
        if scorings and all(len(_classes(each.predicted.ravel())[0]) == 1 for each in scorings):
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
        again = self._rerun_tampered(first, FewerTrainingRows(self._reruns.source, first.splits, None))
        if again is None:
            self._note_refusal("half of its training rows")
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


def _shuffled(labels: Any, seed: int) -> Any:
    return np.random.default_rng(seed).permutation(labels)


def _classes(labels: Any) -> tuple[Any, Any]:
    """The different labels, and each one's place among them. Texts with gaps cannot be sorted as they are."""
    keys = labels.astype(str) if labels.dtype.kind == "O" else labels
    _, firsts, index = np.unique(keys, return_index=True, return_inverse=True)
    return labels[firsts], index


def _features_moved(change: Tampering) -> Any:
    """For each row, whether the code passed other features to the split this time."""
    before = change.original.features()
    after = change.arrived.features() if change.arrived else None
    if before is None or after is None or len(before) != len(after):
        return np.zeros(change.original.rows, dtype=bool)
    if before.shape != after.shape:
        return np.ones(len(before), dtype=bool)
    if sorted(map(bytes, before)) == sorted(map(bytes, after)):  # the code sorts its rows by their labels
        return np.zeros(len(before), dtype=bool)
    return (np.abs(after - before) > 0.25 * np.nanstd(before, axis=0)).any(axis=1)


def _mostly_among(rows: Any, table: Any) -> bool:
    """Whether the rows are still there, as when the code has only sorted them otherwise."""
    known = set(map(bytes, table))
    return 2 * sum(row in known for row in map(bytes, rows)) > len(rows)


def _follow_labels(old: list[ScoredPredictions], new: list[ScoredPredictions]) -> bool:
    """Whether no predictions stayed the same, and the new ones fit the shuffled labels better than the old."""
    pairs = [(one.predicted, other.predicted) for one in old for other in new]
    if any(one.shape != other.shape or _equivalent(one, other) for one, other in pairs[:2500]):
        return False
    return _agreement(new[-1].truth, new[-1].predicted) > _agreement(new[-1].truth, old[-1].predicted)


def _equivalent(one: Any, other: Any) -> bool:
    """The same predictions; or the same clusters under other names."""
    if one.dtype.kind == other.dtype.kind == "f" and np.any(one % 1):
        return bool(np.allclose(one, other, rtol=1e-6, atol=1e-9, equal_nan=True))
    one, other = list(map(str, one.flat)), list(map(str, other.flat))
    return len(set(zip(one, other, strict=True))) == len(set(one)) == len(set(other))


def _agreement(truth: Any, predicted: Any) -> float:
    classes, index = _classes(truth)
    if predicted.size != len(truth):  # a score for each class, which says nothing if the test rows lack one
        return float(predicted[np.arange(len(truth)), index].mean()) if predicted.shape[1:] == classes.shape else 0.0
    if predicted.dtype.kind != "f" or not np.any(predicted % 1):
        return float(np.mean(truth == predicted.ravel()))
    return float(np.nan_to_num(np.corrcoef(truth if truth.dtype.kind == "f" else index, predicted.ravel())[0, 1]))


def _all_rows_differ(before: Any, after: Any) -> bool:
    """Whether nearly every row changed. A statistic of the test rows moves them all, and a reordering only some."""
    if before.shape != after.shape:
        return True
    return bool((~np.isclose(before, after, rtol=1e-6, atol=1e-9, equal_nan=True)).any(axis=1).mean() > 0.9)
