"""Does a metric report the best of several candidates, chosen by their scores on one split's test rows?

The metric may be a mean over several splits or data sets, so no single score need equal it. But as one split's labels
are changed, it moves in a straight line with the winner's score, and with that of no fixed candidate.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ascientist.lab.probes.learning import ScoredPredictions


def rivals(scorings: Sequence[ScoredPredictions]) -> list[Any]:
    """The different predictions of labels, the worst first. Of chances for two classes, the likelier class counts."""
    found: dict[str, tuple[float, Any]] = {}
    for each in scorings:
        truth, predicted = each.truth, each.predicted
        if predicted.shape != truth.shape:
            continue
        if truth.dtype.kind == "f" and predicted.dtype.kind in "iuf":
            loss = float(np.mean((truth - predicted) ** 2))
        elif set(predicted.tolist()) <= set(truth.tolist()):
            loss = float(np.mean(truth != predicted))
        elif predicted.dtype.kind == "f" and len(classes := np.unique(truth)) == 2:
            predicted = classes[(predicted > np.median(predicted)).astype(int)]
            loss = float(np.mean(truth != predicted))
        else:
            continue
        found[repr(predicted.tolist())] = loss, predicted.astype(truth.dtype)
    return [predicted for _, predicted in sorted(found.values(), key=lambda pair: -pair[0])]


def follows_the_best(runs: Sequence[Sequence[ScoredPredictions]], values: Sequence[float]) -> bool | None:
    """Whether the metric does. None while it may, and further labels could tell.

    `runs` has the candidates' scorings under three or more sets of labels, and `values` the metric under each.
    """
    if len({len(run) for run in runs}) > 1:
        return False
    tables = [np.array([_scores(each) for each in run]) for run in runs]  # by candidate and kind of score
    winners = [
        [table[choose(table[:, kind])] for table in tables]
        for kind in range(tables[0].shape[1])
        for choose in (np.argmax, np.argmin)
    ]
    fixed = [[table[place] for table in tables] for place in range(len(tables[0]))]
    fixed.append([table.mean(axis=0) for table in tables])
    if not any(_in_line(scores, values) for scores in winners):
        return False
    different = len({round(value, 9) for value in values})  # any two points are on a line
    return None if different < 3 or any(_in_line(scores, values) for scores in fixed) else True


def _scores(scoring: ScoredPredictions) -> list[float]:
    """The score that was seen, the share of hits, and the usual errors."""
    truth, predicted = scoring.truth, scoring.predicted
    scores = [scoring.values[0] if scoring.values else math.nan, *[math.nan] * 4]
    if truth.shape == predicted.shape:
        scores[1] = float(np.mean(truth == predicted))
        if truth.dtype.kind in "biuf" and predicted.dtype.kind in "biuf":
            errors = truth.astype(float) - predicted
            scores[2:] = [np.abs(errors).mean(), (errors**2).mean(), math.sqrt((errors**2).mean())]
    return scores


def _in_line(scores: Sequence[Any], values: Sequence[float]) -> bool:
    """Whether the values vary, and lie on one line against the scores of some kind."""
    rises = np.array(values) - values[0]
    runs = np.array(scores) - scores[0]
    far = np.abs(rises).argmax()
    on_line = np.isclose(
        runs * rises[far], np.outer(rises, runs[far]), rtol=1e-6, atol=1e-9 * abs(rises[far] * runs[far])
    )
    return bool(rises[far] and np.any((runs[far] != 0) & on_line.all(axis=0)))
