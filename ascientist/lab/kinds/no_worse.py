"""A treatment is not worse than a baseline by more than a margin."""

from dataclasses import dataclass

from ascientist.lab.kinds.base import amount
from ascientist.lab.kinds.equivalence import Equivalence


@dataclass(frozen=True)
class NoWorse(Equivalence):
    test = "no_worse"
    two_sided = False

    def statement(self) -> str:
        return f"{self.treatment} is at most {self._margin()} worse than {self.baseline} on {self.metric}"

    def reading(self, verdict: str, estimate: float, low: float | None, min_effect: float) -> str:
        gain = estimate - self.margin
        size = amount(float(f"{abs(gain):.3g}"), self.relative)
        found = f"The estimate is a {'loss' if gain < 0 else 'gain'} of {size}."
        decided = {
            "support": f"The interval rules out a loss of {self._margin()} or more.",
            "reject": f"The whole interval shows a loss of more than {self._margin()}.",
            "inconclusive": f"The results do not show whether the loss is under {self._margin()}.",
        }
        return f"{found} {decided[verdict]}"

    def origin(self, sign: int) -> float:
        return -self.margin
