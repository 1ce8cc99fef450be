"""How much work a condition did."""

from collections.abc import Iterator, Mapping

from pydantic import Field, NonNegativeFloat

from ascientist.records.base import Record


class Work(Record):
    """Each figure is for one trial in one setting. Fits, calls and steps are counted in a rerun of the audit."""

    cpu_seconds: float = Field(ge=0, description="of the median trial, with the processes that it waited for")
    fits: NonNegativeFloat | None = Field(default=None, description="of estimators; None where no rerun counted them")
    calls: dict[str, NonNegativeFloat] = Field(default_factory=dict, description="by function that others call too")
    steps: dict[str, NonNegativeFloat] = Field(default_factory=dict, description="by loop that others run too")
    metrics: dict[str, float] = Field(default_factory=dict, description="of the trial in which those were counted")
    model_calls: float = Field(default=0, ge=0)
    tokens: float = Field(default=0, ge=0, description="sent and received")

    def counts(self) -> dict[str, float]:
        """Gives each figure that a rerun repeats, under its label."""
        return {
            "model calls": self.model_calls,
            "tokens": self.tokens,
            **({} if self.fits is None else {"fits": self.fits}),
            **{f"calls of {name}": count for name, count in self.calls.items()},
            **{f"steps of {name}": count for name, count in self.steps.items()},
        }


def amount(count: float) -> str:
    """Writes a count, which may be a mean over trials or settings."""
    return f"{count:,.0f}" if count >= 100 else f"{count:.3g}"


def _seconds(seconds: float) -> str:
    return amount(seconds) if seconds >= 0.001 else "under 0.001"


def work_rows(work: Mapping[str, Work]) -> Iterator[tuple[str, dict[str, str]]]:
    """Yields a table's rows: a label, and each condition's value as text. A count that is 0 for all has no row."""
    if work:
        yield "CPU seconds", {name: _seconds(each.cpu_seconds) for name, each in work.items()}
    counts = {name: each.counts() for name, each in work.items()}
    for label in dict.fromkeys(label for each in counts.values() for label in each):
        if any(each.get(label) for each in counts.values()):
            yield label, {name: amount(each[label]) if label in each else "" for name, each in counts.items()}
