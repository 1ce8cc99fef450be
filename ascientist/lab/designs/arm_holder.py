"""What the designs with conditions share: the host takes each arm's result once, and writes the trials' tables."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from ascientist.lab.designs.holder import Holder, Message, Refused
from ascientist.lab.seeds import seeds
from ascientist.lab.trial_files import trial_files, variants_of


class Variant(NamedTuple):
    condition: str
    setting: int
    off: str | None


def variants(plan: dict[str, Any], settings: int) -> list[Variant]:
    """Each way in which a trial is run, in the order of the files."""
    return [Variant(name, setting, off) for setting, (name, off) in product(range(settings), variants_of(plan))]


class ArmHolder(Holder):
    def __init__(self, plan: dict[str, Any], stage: str, seed: int) -> None:
        super().__init__(plan, stage)
        self._seed = seed
        self.scores: dict[str, str] = {name: m["score"] for name, m in plan["metrics"].items() if m.get("score")}
        self._expect(variants(plan, len(self.settings)))

    def _expect(self, variants: list[Variant]) -> None:
        self.variants = variants
        self.metrics: dict[Variant, dict[int, dict[str, float]]] = {variant: {} for variant in self.variants}
        self.predictions: dict[Variant, dict[int, Any]] = {variant: {} for variant in self.variants}
        self.complete = 0  # how many trials, from the first, have all their arms here

    def seeds(self) -> list[int]:
        return seeds(self._seed, self.stage, self.trials)

    def take(self, part: Message) -> None:
        variant, index = Variant(part["condition"], part["setting"], part["off"]), part["index"]
        if type(index) is not int or not 0 <= index < self.trials or index in self.metrics[variant]:
            raise Refused(f"{variant.condition} has been scored in this trial already.")
        reported = {name: float(part["metrics"][name]) for name in self.plan["metrics"] if name not in self.scores}
        if not all(map(math.isfinite, reported.values())):
            raise ValueError
        if self.scores:
            self.predictions[variant][index] = self.checked(variant, index, part["prediction"])
        self.metrics[variant][index] = reported
        while all(self.complete in taken for taken in self.metrics.values()):
            self.complete += 1

    def finish(self) -> Message:
        self._check_complete()
        predictions = self.score()
        tables: dict[str, list[dict[str, Any]]] = {}  # by the mechanism that is off, and "" for none
        for off, row in self._rows():
            tables.setdefault(off or "", []).append(row)
        rows = tables.pop("")
        self.files = trial_files(self.stage, rows, tables) | predictions
        return {"rows": rows, "knockouts": tables}

    def begin_try(self, condition: str, settings: Sequence[int]) -> None:
        """For tuning: forgets all results, and from now on takes those of this condition in these settings."""
        with self._lock:
            self._expect([Variant(condition, setting, None) for setting in settings])

    def mean_of_the_try(self, metric: str) -> Message:
        """Gives the `mean` of the metric over the try's trials and settings, or the `error` that there is none."""
        with self._lock:
            try:
                self._check_complete()
                self.score()
            except Refused as refused:
                return {"error": str(refused)}
            finally:
                self.complete = 0  # scoring has used up the predictions
            values = [metrics[metric] for taken in self.metrics.values() for metrics in taken.values()]
            return {"mean": math.fsum(value / len(values) for value in values)}

    def begin_call(self, condition: str, index: int) -> None:
        """For a race on open data: forgets all results, and from now on takes that of this one trial."""
        self.begin_try(condition, [0])
        self.complete = index

    def score_of_the_call(self, metric: str, index: int) -> float:
        """Raises Refused where the trial's result is missing, or has no score."""
        (variant,) = self.variants
        if index not in self.metrics[variant]:
            raise Refused("Its result never reached the host.")
        if metric not in self.scores:
            return self.metrics[variant][index][metric]
        try:
            value = self.score_of(self.scores[metric], self.predictions[variant][index], index)
        except ValueError as error:
            raise Refused(f"Its predictions cannot be scored by {self.scores[metric]}: {error}") from error
        if not math.isfinite(value):
            raise Refused("Its predictions are too large to score.")
        return value

    def _check_complete(self) -> None:
        if self.complete < self.trials:
            raise Refused("Some trials were never scored. A cell must not change anything inside `lab`.")

    def _rows(self) -> Iterator[tuple[str | None, dict[str, Any]]]:
        for index, seed in enumerate(self.seeds()):
            for variant in self.variants:
                labels, values = self.labels(index, variant), self.metrics[variant][index]
                row = {"condition": variant.condition, "seed": seed, **self.settings[variant.setting], **labels}
                yield variant.off, row | {name: values[name] for name in self.plan["metrics"]}

    def checked(self, variant: Variant, index: int, prediction: Any) -> Any:
        """The prediction as it is kept. Raises ValueError for one that the harness would not send."""
        raise NotImplementedError

    def score(self) -> dict[str, bytes]:
        """Adds the scores to `metrics`, and returns the file from which they can be computed again."""
        raise NotImplementedError

    def score_of(self, name: str, prediction: Any, index: int) -> float:
        """The score of one trial, in the first setting."""
        raise NotImplementedError

    def labels(self, index: int, variant: Variant) -> dict[str, Any]:
        """Further columns of a trial's rows."""
        return {}
