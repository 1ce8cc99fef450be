"""What every kind of claim provides, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import MISSING, dataclass, fields
from typing import TYPE_CHECKING, ClassVar, Protocol, Self, TypeVar

from ascientist.lab.figures import Figure

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Array = NDArray[np.float64]


class Signable(Protocol):
    def signed(self, sign: int, origin: float = ...) -> Self: ...


Interval = TypeVar("Interval", bound=Signable)


class Statistics(Protocol[Interval]):
    """The tests of `evidence.intervals`. The host hands them in, since the sandbox does not judge."""

    def paired_difference(self, first: "Array", second: "Array", test_share: float) -> Interval: ...
    def level(self, values: "Array", threshold: float, test_share: float) -> Interval: ...
    def slope(self, columns: "Array", steps: list[float], test_share: float) -> Interval: ...
    def correlation(self, x: "Array", y: "Array", test_share: float) -> Interval: ...
    def within(self, difference: Interval, margin: float) -> Interval: ...


@dataclass(frozen=True)
class Sample:
    """A stage's results. `column(condition, metric)` gives them in the same order of trials for every condition."""

    column: Callable[[str, str], list[float]]
    better: Mapping[str, str]  # metric: "higher" or "lower"

    def array(self, condition: str, metric: str) -> "Array":
        import numpy as np

        return np.array(self.column(condition, metric))

    def mean(self, condition: str, metric: str) -> float:
        column = self.column(condition, metric)
        return sum(column) / len(column)

    def sign(self, metric: str) -> int:
        """Returns 1 where higher is better, and -1 where lower is."""
        return 1 if self.better[metric] == "higher" else -1


@dataclass(frozen=True)
class Kind(ABC):
    """A claim of one kind. A subclass's fields are the claim's keys, and those with a default are optional.

    A stored bundle is compared with the sentences, figures and cells that come from here, so they must not change.
    """

    test: ClassVar[str]  # its name in a plan
    noun: ClassVar[str]  # what `reading` calls the estimate
    asserts_sameness: ClassVar[bool] = False  # support means that the conditions do not differ
    on_fishers_scale: ClassVar[bool] = False  # the estimate is a correlation, for power and for pooling
    has_drawn_input: ClassVar[bool] = False  # one of its metrics may be a plain random draw

    @classmethod
    def needed_keys(cls) -> list[str]:
        return [field.name for field in fields(cls) if field.default is MISSING]

    @classmethod
    def optional_keys(cls) -> list[str]:
        return [field.name for field in fields(cls) if field.default is not MISSING]

    @abstractmethod
    def statement(self) -> str:
        """Says the claim in words."""

    @abstractmethod
    def quantity(self) -> str:
        """Names what the estimate is an estimate of."""

    @abstractmethod
    def estimate(self, sample: Sample, statistics: Statistics[Interval], test_share: float) -> Interval:
        """Estimates what the claim is about, signed so that positive favours it."""

    @abstractmethod
    def printed(self, sample: Sample, knockouts: Mapping[str, Sample]) -> str:
        """Gives the plain estimate that the notebook prints. `knockouts` has a sample for each mechanism."""

    @abstractmethod
    def figure(self, sample: Sample) -> Figure:
        """Draws the trials behind the claim."""

    def figure_cell(self, number: int) -> str:
        """Gives the source of the notebook cell that shows the figure of the claim with this number."""
        return f"results.show_claim({number})"

    def impossibilities(self) -> Iterator[str]:
        """Yields each reason why no trials could decide the claim."""
        yield from ()

    def limits(self) -> Iterator[str]:
        """Yields what a report must say that the claim leaves untested."""
        yield from ()

    def fallback_effect(self) -> float:
        """Gives the effect to plan trials for, where neither the pilot nor `min_effect` gives one."""
        return 0.0

    def reading(self, verdict: str, estimate: float, low: float | None, min_effect: float) -> str:
        """Explains the verdict from the estimate and the lower end of its interval."""
        least, noun = f"{min_effect:g}", self.noun
        above_zero = low is not None and low > 0
        if not min_effect and (verdict != "inconclusive" or not above_zero):
            place = {"support": "lies above", "reject": "lies below", "inconclusive": "includes"}[verdict]
            return f"The interval of the {noun} {place} zero."
        if verdict == "support":
            return f"The interval lies above zero, and the {noun} reaches the {least} that the plan asked for."
        if verdict == "reject":
            return f"The whole interval lies below the {noun} of {least} that the plan asked for."
        if not above_zero:
            return f"The interval allows both no {noun} and the {least} that the plan asked for."
        if estimate < min_effect:
            return f"There is a {noun}, but it may be less than the {least} that the plan asked for."
        return f"The {noun} is not significant once the plan's several claims are corrected for."


def by_at_least(min_effect: float) -> str:
    return f" by at least {min_effect:g}" if min_effect else ""


def four_digits(value: float) -> str:
    """Formats a printed estimate, never as -0."""
    return f"{value + 0.0:.4g}"
