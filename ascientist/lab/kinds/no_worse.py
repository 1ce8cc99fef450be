"""A treatment is not worse than a baseline by more than a margin."""

from dataclasses import dataclass

from ascientist.lab.kinds.equivalence import Equivalence


@dataclass(frozen=True)
class NoWorse(Equivalence):
    test = "no_worse"
    two_sided = False

    def statement(self) -> str:
        return f"{self.treatment} is at most {self._margin()} worse than {self.baseline} on {self.metric}"

    def reading(self, verdict: str, estimate: float, low: float | None, min_effect: float) -> str:
        return {
            "support": f"The interval rules out a loss of {self._margin()} or more.",
            "reject": f"The whole interval shows a loss of more than {self._margin()}.",
            "inconclusive": f"The results do not show whether the loss is under {self._margin()}.",
        }[verdict]

    def origin(self, sign: int) -> float:
        return -self.margin
