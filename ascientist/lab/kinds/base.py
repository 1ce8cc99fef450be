"""What every kind of claim provides, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from ascientist.lab.factors import Level
from ascientist.lab.figures import Figure
from ascientist.lab.kinds.wording import Scale

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Array = NDArray[np.float64]

Where = Mapping[str, Sequence[Level]]  # factor or column: the levels that count


class Term(NamedTuple):
    """A condition's mean with its weight, in the claim's settings or at one level of its factor."""

    weight: float
    condition: str
    at: Where | None = None


class Contrast(NamedTuple):
    """A weighted sum of means. A relative claim takes it as a share of the size of `base`."""

    terms: Sequence[Term]
    base: Term | None = None


@dataclass(frozen=True)
class Sample:
    """A stage's results. `column(condition, metric)` gives them in the same order of trials for every condition."""

    column: Callable[[str, str], list[float]]
    better: Mapping[str, str]  # metric: "higher" or "lower"
    narrow: "Callable[[Where], Sample] | None" = None  # where the plan has factors

    def at(self, where: Where | None) -> "Sample":
        """Gives each trial's mean over these settings alone."""
        return self.narrow(where) if self.narrow and where else self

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
    asserts_sameness: ClassVar[bool] = False  # conditions that do not differ would support it
    on_fishers_scale: ClassVar[bool] = False  # the estimate is a correlation, for power and for pooling
    two_sided: ClassVar[bool] = False  # the contrast must lie within `margin` of zero
    has_drawn_input: ClassVar[bool] = False  # one of its metrics may be a plain random draw

    @classmethod
    def needed_keys(cls) -> list[str]:
        return [field.name for field in fields(cls) if field.default is MISSING]

    @classmethod
    def optional_keys(cls) -> list[str]:
        return [field.name for field in fields(cls) if field.default is not MISSING and field.name != "relative"]

    @abstractmethod
    def statement(self) -> str:
        """Says the claim in words."""

    @abstractmethod
    def quantity(self) -> str:
        """Names what the estimate is an estimate of."""

    @abstractmethod
    def question(self, scale: Scale) -> str:
        """Asks the claim, so that "yes" means that it holds. It has no capital and no question mark."""

    @abstractmethod
    def found(self, estimate: float, means: Sequence[float], scale: Scale) -> str:
        """Says what was measured. `means` has one for each term of the contrasts, or none where they are unknown."""

    def span(self, low: float, high: float, scale: Scale) -> str:
        """Says what the interval of the estimate allows."""
        return scale.span(low, high)

    def contrasts(self, sign: int) -> list[Contrast]:
        """Gives the contrasts whose sum the claim is about, signed so that positive favours it.

        `sign` is 1 where the metric is better higher, and -1 where lower. A claim that is not about means has none.
        """
        return []

    def origin(self, sign: int) -> float:
        """Gives the value that this sum must exceed."""
        return 0.0

    @abstractmethod
    def printed(self, sample: Any, knockouts: Mapping[str, Sample]) -> str:
        """Gives the plain estimate that the notebook prints. `knockouts` has a sample for each mechanism."""

    @abstractmethod
    def figure(self, sample: Any) -> Figure:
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


@dataclass(frozen=True)
class RowKind(Kind):
    """A claim about the rows of a table. Its sample is a DataFrame, and the host tests it by a regression."""

    @abstractmethod
    def relation(self) -> str:
        """Says what goes with what. It says "causes" only of what is declared to be randomised."""


def amount(size: float, relative: bool = False) -> str:
    return f"{100 * size:g}%" if relative else f"{size:g}"


def estimated(min_effect: float, relative: bool = False) -> str:
    """Words `min_effect` as it is decided: the estimate must reach it, and the interval need only lie above zero."""
    return f", by an estimated {amount(min_effect, relative)} or more" if min_effect else ""


def four_digits(value: float) -> str:
    """Formats a printed estimate, never as -0."""
    return f"{value + 0.0:.4g}"
