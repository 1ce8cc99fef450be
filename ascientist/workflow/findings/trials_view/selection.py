"""Which subjects the list has, and in what order."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ascientist.records.plans.plan import Plan
from ascientist.workflow.findings.trials_view.grid import Arm, Grid

# Means over settings or repeats that differ by less than this share of their size differ by rounding alone.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Selection:
    """What the reader has chosen above the list. With one condition, the baseline is the treatment."""

    metric: str = ""
    treatment: str = ""
    baseline: str = ""
    setting: int | None = None  # None for all
    show: Literal["all", "disagree", "wins", "losses"] = "all"
    sort: Literal["order", "gap", "worst"] = "order"
    search: str = ""


def first_selection(plan: Plan) -> Selection:
    """The metric and the pair of the first claim that compares conditions."""
    claims = [claim for claim in plan.claims if len(claim.compared()) > 1] or plan.claims
    metrics = [*(name for claim in claims for name in claim.measured()), *plan.metrics]
    compared = claims[0].compared() if claims else []
    conditions = compared if len(compared) > 1 else list(plan.conditions)
    return Selection(metrics[0], conditions[-1], conditions[0]) if conditions else Selection()


class Comparison:
    """The selection's metric in its settings. A gap is positive where the treatment is better."""

    def __init__(self, plan: Plan, grid: Grid, selection: Selection) -> None:
        self._selection = selection
        self._sign = 1 if plan.metrics[selection.metric].better == "higher" else -1
        metric = list(plan.metrics).index(selection.metric)
        settings = slice(None) if selection.setting is None else slice(selection.setting, selection.setting + 1)
        # For each condition, by subject, setting and repeat.
        self.scores = {name: grid.scores[Arm(name)][metric, :, settings] for name in plan.conditions}
        self.treatment = self.scores[selection.treatment].mean(axis=(1, 2))
        self.baseline = self.scores[selection.baseline].mean(axis=(1, 2))
        self.gaps = self._gaps(self.treatment, self.baseline)
        first = self.scores[selection.treatment]
        self.differs: NDArray[Any] = np.any([scores != first for scores in self.scores.values()], axis=0)

    def gaps_of_turns(self, subject: int) -> NDArray[Any]:
        """By setting and repeat."""
        chosen = self._selection
        return self._gaps(self.scores[chosen.treatment][subject], self.scores[chosen.baseline][subject])

    def _gaps(self, treatment: NDArray[Any], baseline: NDArray[Any]) -> NDArray[Any]:
        gaps = self._sign * (treatment - baseline)
        return np.where(np.abs(gaps) > _ROUNDING * np.abs(baseline), gaps, 0.0)

    def kept(self) -> dict[str, NDArray[Any]]:
        """For each choice of `show`, whether it keeps each subject."""
        return {
            "all": np.ones(len(self.gaps), bool),
            "disagree": np.asarray(self.differs.any(axis=(1, 2))),
            "wins": self.gaps > 0,
            "losses": self.gaps < 0,
        }

    def ordered(self, subjects: NDArray[Any]) -> NDArray[Any]:
        if self._selection.sort == "order":
            return subjects
        keys = -np.abs(self.gaps) if self._selection.sort == "gap" else self._sign * self.treatment
        return subjects[np.argsort(keys[subjects], kind="stable")]
