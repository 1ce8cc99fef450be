"""An outcome rises or falls with a predictor, as a regression's coefficient says."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ascientist.lab.figures import MAX_DRAWN, Figure, scatter_figure
from ascientist.lab.kinds.base import RowKind, Sample, estimated, four_digits
from ascientist.lab.kinds.rows import (
    ONLY_GOES_WITH,
    RANDOMISED,
    UnfitRows,
    Variables,
    adjusted_for,
    drawn_first,
    empty_figure,
    measured,
    shares_along,
    variables_of,
)
from ascientist.lab.kinds.wording import Scale, allowing_for, allowing_in_brief, as_words, higher_or_lower

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Association(RowKind):
    """In observations, a regression's slope."""

    test = "association"
    noun = "slope"

    outcome: str
    predictor: str
    direction: str
    min_effect: float
    adjust: Sequence[str] = ()
    weights: str = ""
    binary: bool = False  # the outcome is 0 or 1, so its mean is a share
    randomised: bool = False  # the researcher declares that the predictor was assigned at random

    def statement(self) -> str:
        way = "higher" if self.direction == "positive" else "lower"
        size = f"{estimated(self.min_effect)} for each unit" if self.min_effect else ""
        return f"higher {self.predictor} goes with {way} {self.outcome}{size}{adjusted_for(self.adjust, self.weights)}"

    def question(self, scale: Scale) -> str:
        way, _ = higher_or_lower(self.direction)
        size = f", by {scale.planned(self.min_effect)} or more for each unit" if self.min_effect else ""
        verb = "cause" if self.randomised else "go with"
        return as_words(f"does higher {self.predictor} {verb} {self._moved(way)}{size}{allowing_for(self.adjust)}")

    def found(self, estimate: float, means: Sequence[float], scale: Scale) -> str:
        moved = scale.signed(estimate, higher_or_lower(self.direction)) if estimate else "no different"
        outcome = f"the rate of {self.outcome}" if self.binary else self.outcome
        relation = f"one unit more of {self.predictor} goes with {outcome} being {moved}"
        return as_words(relation + allowing_for(self.adjust))

    def relation(self) -> str:
        way, _ = higher_or_lower(self.direction)
        verb = "causes" if self.randomised else "goes with"
        return as_words(f"higher {self.predictor} {verb} {self._moved(way)}{allowing_in_brief(self.adjust)}")

    def _moved(self, way: str) -> str:
        return f"a {way} rate of {self.outcome}" if self.binary else f"{way} {self.outcome}"

    def span(self, low: float, high: float, scale: Scale) -> str:
        return scale.span(low, high, higher_or_lower(self.direction))

    def quantity(self) -> str:
        return "Slope" if self.direction == "positive" else "Negated slope"

    def impossibilities(self) -> Iterator[str]:
        if self.outcome == self.predictor:
            yield f'"{self.outcome}" is both the outcome and the predictor; name two different columns.'
        for name in sorted({self.outcome, self.predictor} & set(self.adjust)):
            yield f'the claim is about "{name}", so it cannot adjust for it too; take it out of "adjust".'

    def limits(self) -> Iterator[str]:
        yield RANDOMISED.format(name=self.predictor) if self.randomised else ONLY_GOES_WITH
        yield "A slope is that of a straight line, which can miss a relation that bends."

    def columns(self) -> list[str]:
        return [self.outcome, self.predictor, *self.adjust, *filter(None, [self.weights])]

    def variables(self, rows: "pd.DataFrame", cluster: str | None = None) -> Variables:
        predictor = measured(rows, self.predictor, "predictor")
        return variables_of(rows, self.outcome, predictor, self.adjust, cluster, self.weights, self.binary)

    def printed(self, sample: "pd.DataFrame", knockouts: Mapping[str, Sample]) -> str:
        label = f"slope of {self.outcome} on {self.predictor}{adjusted_for(self.adjust)}"
        try:
            variables = self.variables(sample)
            return f"{label}: {four_digits(variables.coefficient())}, on {len(variables.outcome):,} rows"
        except UnfitRows as unfit:
            return f"{label}: not shown, as {unfit.cause}"

    def figure(self, sample: "pd.DataFrame") -> Figure:
        """Draws both columns less what the adjustment explains, so that the line's slope is the claim's."""
        try:
            variables = self.variables(sample)
            x, y = variables.adjusted()
            slope = variables.coefficient() if self.weights or self.binary else None
        except UnfitRows as unfit:
            return empty_figure(unfit.cause)
        after = ", adjusted" if self.adjust else ""
        figure = scatter_figure(self.predictor + after, self.outcome + after, drawn_first(x), drawn_first(y))
        figure["data"][0]["name"] = "one row" if len(x) <= MAX_DRAWN else "one row (a sample of them)"
        dots, line = figure["data"]
        factor = 100 if self.binary else 1
        if self.binary:
            places, shares = shares_along(variables, x, y)
            dots |= {"x": places, "y": [100 * share for share in shares], "name": "rate among like rows", "opacity": 1}
            line["x"] = [places[0], places[-1]]
            figure["layout"]["yaxis"]["title"]["text"] = f"{self.outcome}, in %{after}"
        if slope is not None:
            line["y"] = [factor * (variables.mean(y) + slope * (end - variables.mean(x))) for end in line["x"]]
        return figure
