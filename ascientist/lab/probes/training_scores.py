"""A metric that no test row moves may be a model's size. Is it a score against the training labels instead?"""

from types import FrameType
from typing import Any

import numpy as np

from ascientist.lab.probes.leaks import Watched
from ascientist.lab.probes.learning import ScoredPredictions, both_sides
from ascientist.lab.probes.reruns import Reruns
from ascientist.lab.probes.splits import Split, SplitWatcher, WatchedLabels

_CHECK = "a score on training data"


class _TrainingLabels(SplitWatcher):
    """Notes what is compared with the training labels by hand."""

    def given(self, split: Split) -> tuple[Split, list[Any]]:
        split, parts = super().given(split)
        if len(parts) > 3 and type(parts[2]) is np.ndarray:
            truth, labels = parts[2].copy(), parts[2].view(WatchedLabels)
            labels.note = lambda predicted: self._note(truth, predicted)
            parts[2] = labels
        return split, parts

    def library(self, frame: FrameType) -> None:
        left, right = frame.f_locals["self"], frame.f_locals["other"]
        if self.splits and np.shape(left) == np.shape(right) == self.splits[0].train.shape:
            self._note(left, right)


def look_for_training_scores(reruns: Reruns, name: str, first: Watched) -> None:
    split = first.splits.splits[0]
    untested = [
        seen["metric"] for seen in reruns.observations if (seen["kind"], seen["condition"]) == ("untested", name)
    ]
    # Code that scores the test rows too knows the difference.
    if not untested or reruns.has("tested", name) or reruns.has("seen_rows", name) or split.labels() is None:
        return
    train = split.labels()[split.train]
    watcher = _TrainingLabels(reruns.source)
    ended = reruns.rerun(name, first.seed, watcher) is not None
    for metric in untested:
        with reruns.scoring(name, _CHECK, metric, only_warns=False):
            value = first.metrics[metric]
            scorings: list[ScoredPredictions] = [each for each in watcher.scorings if each.scorers(value)]
            sides = both_sides(scorings + first.learning.behind(value))
            if value % 1 and any(np.array_equal(side, train) for side in sides):
                reruns.observe("training_score", name, f"{name} scores {metric} against the training labels", metric)
            elif watcher.fault or not ended:
                evidence = f"The check for {_CHECK} could not run on {name}, because its watched trial went wrong"
                reruns.observe("unprobed_score", name, evidence, metric, only_warns=False)
