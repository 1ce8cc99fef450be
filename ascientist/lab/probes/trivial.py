"""What would a predictor that learns nothing score on a condition's own split?

A watched trial shows which formula gives a metric from the test labels, and the same formula scores that predictor.
Where none is seen to, there is no observation, and the host reports the check as not done.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascientist.lab.factors import settings_of
from ascientist.lab.kinds.scope import Scope
from ascientist.lab.probes.leaks import Watched
from ascientist.lab.probes.learning import ScoredPredictions, both_sides
from ascientist.lab.probes.reruns import Abandoned, Reruns, close
from ascientist.lab.probes.scorers import Scorer
from ascientist.lab.probes.source import CodePlace
from ascientist.lab.probes.splits import Split, SplitWatcher
from ascientist.lab.probes.training_scores import look_for_training_scores
from ascientist.lab.probes.truths import are_classes, note_truth

_MOST_TRIALS = 12
_CLEAR_LEAD = 4  # standard deviations of the condition's trials

Labels = tuple[Any, Any]  # of the training rows, and of the test rows


@dataclass
class _Trivial:
    """The trivial predictor, in the form of the predictions that a metric was seen to come from."""

    scorer: Scorer
    as_shares: bool
    one_column: bool

    @property
    def words(self) -> str:
        if self.as_shares:
            return "a guess by the classes' shares"
        return {"class": "the commonest class", "mean": "the mean", "median": "the median"}[self.scorer.formula.typical]

    def score(self, train: Any, test: Any) -> float:
        typical = self.scorer.formula.typical
        if typical != "class":
            value = (np.median if typical == "median" else np.mean)(train.astype(float))
            return self.scorer.score(test, np.full(len(test), value))
        classes, counts = np.unique(train, return_counts=True)
        if self.as_shares:
            return self._score_shares(test, np.tile(counts / len(train), (len(test), 1)))
        return self.scorer.score(test, classes[np.full(len(test), counts.argmax())])

    def perfect(self, train: Any, test: Any) -> float:
        if self.as_shares:
            return self._score_shares(test, (test[:, None] == np.unique(train)).astype(float))
        return self.scorer.score(test, test)

    def _score_shares(self, test: Any, shares: Any) -> float:
        return self.scorer.score(test, shares[:, -1] if self.one_column else shares)


class _UpToTheSplit(SplitWatcher):
    """Ends a trial as soon as its labels are split, so that nothing is learned again."""

    reached: Split | None = None

    def given(self, split: Split) -> tuple[Split, list[Any]]:
        self.reached = split
        if split.of_row_numbers:
            return super().given(split)
        raise Abandoned

    def at_row_numbers(self, split: Split, things: list[Any]) -> None:
        super().at_row_numbers(split, things)
        raise Abandoned


def look_at_trivial(reruns: Reruns, name: str, firsts: list[Watched]) -> None:
    if not firsts:
        return
    first = firsts[0]
    labels = {each.seed: parts for each in firsts if (parts := _labels(each.splits.splits[0]))}
    look_for_training_scores(reruns, name, first)
    for metric in reruns.repeatable:
        with reruns.scoring(name, "a trivial result", metric, only_warns=True):
            value = first.metrics[metric]
            behind = [*first.learning.behind(value), *(each for each in first.splits.scorings if each.scorers(value))]
            note_truth(reruns, "truth_of_split", name, metric, first.seed, both_sides(behind))
            if first.seed in labels:
                _score_the_trivial(reruns, name, metric, firsts, labels)


def _score_the_trivial(
    reruns: Reruns, name: str, metric: str, firsts: list[Watched], labels: dict[int, Labels]
) -> None:
    if any(
        (seen["kind"], seen["condition"], seen["metric"]) == ("untested", name, metric) for seen in reruns.observations
    ):
        return
    sign = 1 if reruns.plan["metrics"][metric]["better"] == "higher" else -1
    first = labels[firsts[0].seed]
    for trivial in _candidates(firsts, metric):
        score, perfect = trivial.score(*first), trivial.perfect(*first)
        # One answer for all rows may have a perfect recall, and a plan may want a predictor to fail.
        if math.isfinite(score - perfect) and sign * (perfect - score) > 0 and not close(score, perfect):
            break
    else:
        return
    column = sign * reruns.column(name, metric)
    if column.mean() - sign * score <= _CLEAR_LEAD * column.std() + 1e-9 * abs(score) and _is_credited(
        reruns, name, metric
    ):
        _add_labels(reruns, name, firsts[0].splits.splits[0], labels)
    facts: dict[str, Any] = {"perfect": perfect}
    for number, (seed, parts) in enumerate(labels.items()):
        with suppress(ValueError):
            if math.isfinite(score := trivial.score(*parts)):
                facts |= {f"trivial_{number}": score, f"own_{number}": reruns.arms[name][seed].metrics[metric]}
    # Observations at one place are kept once for all settings, so each setting is given a place of its own.
    setting = settings_of(reruns.plan.get("over", {})).index(dict(reruns.setting))
    place = CodePlace(reruns.source.place(reruns.conditions[name]).part, setting)
    reruns.observe("trivial", name, trivial.words, metric, place, **facts)


def _candidates(firsts: list[Watched], metric: str) -> Iterator[_Trivial]:
    """Yields a predictor for each formula that gives the metric in every watched trial."""
    first, *others = firsts
    for scoring, scorer in _scorers(first, metric):
        if not all(any(_is_alike(scorer, same) for _, same in _scorers(other, metric)) for other in others):
            continue
        predicted = scoring.predicted
        of_classes = scorer.formula.typical == "class"
        is_scalar = predicted.shape == scoring.truth.shape
        as_shares = of_classes and not (is_scalar and (predicted.dtype.kind != "f" or are_classes(predicted)))
        if as_shares and not scoring.library:
            continue
        yield _Trivial(scorer, as_shares, is_scalar)


def _scorers(watched: Watched, metric: str) -> list[tuple[ScoredPredictions, Scorer]]:
    value, test = watched.metrics[metric], watched.test_labels()
    behind = watched.learning.behind(value)
    swapped = [ScoredPredictions(each.predicted, each.truth, []) for each in behind if each.library]
    scorings = [*behind, *swapped, *watched.scorings(test)]
    return [(each, scorer) for each in scorings if np.array_equal(each.truth, test) for scorer in each.scorers(value)]


def _is_alike(one: Scorer, other: Scorer) -> bool:
    return one.form is other.form and one.formula.compute.__code__ is other.formula.compute.__code__


def _is_credited(reruns: Reruns, name: str, metric: str) -> bool:
    claims = [claim for claim in reruns.plan.get("claims", []) if claim.get("metric") == metric]
    return any(name in Scope.of(claim).treatments or name == claim.get("condition") for claim in claims)


def _labels(split: Split) -> Labels | None:
    labels = split.labels()
    return None if labels is None else (labels[split.train], labels[split.test])


def _add_labels(reruns: Reruns, name: str, first: Split, labels: dict[int, Labels]) -> None:
    """Adds those of further trials, where the watched ones are too few to tell who is ahead."""
    for seed in [seed for seed in reruns.seeds[:_MOST_TRIALS] if seed not in labels]:
        watcher = _UpToTheSplit(reruns.source)
        reruns.rerun(name, seed, watcher)
        split = watcher.reached
        if split is None or len(split.columns) != len(first.columns):
            return
        split.target = first.target
        split.indexed = next(
            (new for old, new in zip(first.columns, split.columns, strict=True) if old is first.indexed), None
        )
        if parts := _labels(split):
            labels[seed] = parts
