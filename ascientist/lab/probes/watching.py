"""The watched reruns of one condition of a simulation, which most probes share."""

import ast

from ascientist.lab.probes.averages import AverageWatcher, look_at_averages
from ascientist.lab.probes.fallbacks import FallbackWatcher, look_at_fallbacks, may_swallow, suspects
from ascientist.lab.probes.fixed_data import SplitterWatcher
from ascientist.lab.probes.leaks import Leaks, Watched
from ascientist.lab.probes.learning import LearningWatcher, look_at_learning
from ascientist.lab.probes.repeats import OF_REPEATS
from ascientist.lab.probes.reruns import Reruns, Watcher, close
from ascientist.lab.probes.seeding import SeedWatcher
from ascientist.lab.probes.splits import Split, SplitWatcher
from ascientist.lab.probes.variables import Variable
from ascientist.lab.probes.work import WorkWatcher


class Watch:
    """One trial is watched. Where it splits its data, a probe that is left in doubt may ask for a few more."""

    def __init__(self, reruns: Reruns, name: str) -> None:
        self.seeding = SeedWatcher()
        self.splitters = SplitterWatcher(to_the_end=True)
        self.firsts: list[Watched] = []  # the trials that split, and gave what they gave in the stage
        self.splits: dict[int, Split] = {}  # each seed's first
        self.differing: set[str] = set()  # the metrics that a watched trial did not repeat
        self._reruns = reruns
        self._name = name
        self._fallbacks = FallbackWatcher(reruns.source)
        self._averages = AverageWatcher(reruns.source, reruns.arms[name])
        self._seeds = reruns.seeds[: min(4, max(1, len(reruns.seeds) // 15))]
        self._loose: set[str] = set()  # those that no rerun repeats
        self._watched: list[Watched] = []
        self._expects_split = bool(reruns.arms[name][self._seeds[0]].splits) or any(
            node.name == "train_test_split" if isinstance(node, ast.alias) else node.attr == "train_test_split"
            for node in reruns.source.nodes()
            if isinstance(node, ast.alias | ast.Attribute)
        )

    def begin(self) -> None:
        """Watches the first trial, and counts its work."""
        work = WorkWatcher(self._reruns.source)
        if metrics := self._watch(self._seeds.pop(0), work, self.splitters):
            self._reruns.work[self._name] = work.counts(metrics)

    def more(self) -> bool:
        """Watches another trial, if any is left to watch."""
        if not (self._seeds and self.splits):
            return False
        self._watch(self._seeds.pop(0))
        self._take_firsts()
        return True

    def variables_read(self) -> set[Variable]:
        return self._reruns.source.variables_read(self.seeding.ran)

    def look_at_errors(self) -> None:
        reruns, name = self._reruns, self._name
        if may_swallow(reruns.source):
            chosen = suspects(reruns, name)[: min(8, max(1, len(reruns.seeds) // 10))]
            for seed in [seed for seed in chosen if seed not in self._fallbacks.seeds]:
                reruns.watch(name, seed, self._fallbacks, self._averages)
        look_at_fallbacks(reruns, name, self._fallbacks)
        look_at_averages(reruns, name, self._averages, self._fallbacks.errors())

    def look_for_leaks(self) -> None:
        """A change can only be told from a trial that is the same without one, so this follows the repeats."""
        reruns, name = self._reruns, self._name
        loose = [seen for seen in reruns.observations if seen["condition"] == name and seen["kind"] in OF_REPEATS]
        self._loose = {seen["metric"] for seen in loose}
        claimed = {value for claim in reruns.plan["claims"] for value in claim.values() if isinstance(value, str)}
        self._take_firsts()
        for metric in sorted(claimed & (reruns.plan["metrics"].keys() - set(reruns.repeatable))):
            if any(_scores(each, metric) for each in self._watched):
                reruns.unprobed(
                    name, "leaks", f"the plan marks {metric} as not repeatable", "out_of_reach", metric=metric
                )
        if any(
            seen["metric"] in claimed and seen["kind"] != "order" and not seen["facts"].get("clock") for seen in loose
        ):
            if self._watched:
                reruns.unprobed(name, "leaks", "its trials do not repeat", "out_of_reach")
            return
        while not self.firsts and self.more():
            pass
        if self.firsts:
            metrics = [metric for metric in reruns.repeatable if metric not in self.differing & self._loose]
            Leaks(reruns, name, self.variables_read(), self.firsts, self.more, metrics).look()
            if name in reruns.unpaid:
                reruns.unprobed(name, "leaks", "changed test rows would need new model calls", "out_of_reach")
        elif self._watched:
            reruns.unprobed(name, "leaks", "under its watch the trial gave other values")

    def _take_firsts(self) -> None:
        arms = self._reruns.arms[self._name]
        steady = [metric for metric in self._reruns.repeatable if metric not in self._loose]
        self.firsts[:] = [
            each
            for each in self._watched
            if all(close(each.metrics[metric], arms[each.seed].metrics[metric]) for metric in steady)
        ]

    def _watch(self, seed: int, *others: Watcher) -> dict[str, float] | None:
        reruns, name = self._reruns, self._name
        splits = SplitWatcher(reruns.source, lines=self._expects_split)
        learning = LearningWatcher(reruns.source)
        metrics = reruns.watch(name, seed, self.seeding, self._fallbacks, self._averages, splits, learning, *others)
        if metrics is None:
            return None
        if splits.splits and not self._expects_split:  # a codeblock split them
            self._expects_split = True
            splits, learning = SplitWatcher(reruns.source, lines=True), LearningWatcher(reruns.source)
            metrics = reruns.watch(name, seed, splits, learning) or metrics
        reruns.made.add("watched trials")
        look_at_learning(reruns, name, metrics, learning)
        first = reruns.arms[name][seed].metrics
        self.differing |= {metric for metric in reruns.repeatable if not close(metrics[metric], first[metric])}
        if splits.splits:
            self.splits[seed] = splits.splits[0]
            self._watched.append(Watched(seed, metrics, splits, learning))
        return metrics


def _scores(watched: Watched, metric: str) -> bool:
    """Tells whether the metric is a score of predictions, and not a timing."""
    return any(each.gives(watched.metrics[metric]) for each in (*watched.splits.scorings, *watched.learning.scorings))
