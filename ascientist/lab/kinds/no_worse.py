"""A treatment is not worse than a baseline by more than a margin."""

from collections.abc import Sequence
from dataclasses import dataclass

from ascientist.lab.kinds.base import amount
from ascientist.lab.kinds.equivalence import Equivalence
from ascientist.lab.kinds.wording import Scale, as_words


@dataclass(frozen=True)
class NoWorse(Equivalence):
    """The gain plus the margin."""

    test = "no_worse"
    two_sided = False

    def statement(self) -> str:
        return f"{self.treatment} is at most {self._margin()} worse than {self.baseline} on {self.metric}"

    def question(self, scale: Scale) -> str:
        margin = scale.planned(self.margin)
        return as_words(f"is {self.treatment} at most {margin} worse than {self.baseline} on {self.metric}")

    def found(self, estimate: float, means: Sequence[float], scale: Scale) -> str:
        comparison = as_words(f"{self.treatment} was {scale.compared(estimate - self.margin)} {self.baseline}")
        allowed = f"The plan allows a loss of {scale.planned(self.margin)}"
        return f"{comparison}{scale.on(self.metric)}{scale.against(means)}. {allowed}"

    def span(self, low: float, high: float, scale: Scale) -> str:
        return scale.span(low - self.margin, high - self.margin)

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
