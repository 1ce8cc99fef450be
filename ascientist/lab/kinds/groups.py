"""One group of rows has a higher mean than another."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ascientist.lab.figures import Figure, strip_figure
from ascientist.lab.kinds.base import RowKind, Sample, estimated, four_digits
from ascientist.lab.kinds.rows import (
    ONLY_GOES_WITH,
    RANDOMISED,
    UnfitRows,
    Variables,
    adjusted_for,
    drawn_first,
    empty_figure,
    in_group,
    variables_of,
)
from ascientist.lab.kinds.wording import Scale, allowing_for, allowing_in_brief, as_words

if TYPE_CHECKING:
    import pandas as pd

_WAYS = ("higher", "lower")


@dataclass(frozen=True)
class Groups(RowKind):
    """In observations, one group's mean minus the other's."""

    test = "groups"
    noun = "difference"

    outcome: str
    by: str
    treatment: str
    baseline: str
    min_effect: float
    adjust: Sequence[str] = ()
    relative: bool = False
    weights: str = ""
    binary: bool = False  # the outcome is 0 or 1, so its mean is a share
    randomised: bool = False  # the researcher declares that the groups were assigned at random

    def statement(self) -> str:
        groups = f"where {self.by} is {self.treatment} than where it is {self.baseline}"
        size = estimated(self.min_effect, self.relative)
        return f"the mean of {self.outcome} is higher {groups}{size}{adjusted_for(self.adjust, self.weights)}"

    def question(self, scale: Scale) -> str:
        size = f", by {scale.planned(self.min_effect)} or more" if self.min_effect else ""
        if self.randomised:
            return as_words(f"does {self._change()} cause a higher {self._mean()}{size}{allowing_for(self.adjust)}")
        groups = f"where {self.by} is {self.treatment} than where it is {self.baseline}"
        return as_words(f"is the {self._mean()} higher {groups}{size}{allowing_for(self.adjust)}")

    def found(self, estimate: float, means: Sequence[float], scale: Scale) -> str:
        moved = scale.signed(estimate, _WAYS) if estimate else "no different"
        groups = f"where {self.by} is {self.treatment} than where it is {self.baseline}"
        ending = allowing_for(self.adjust) or scale.against(means)
        return as_words(f"the {self._mean()} was {moved} {groups}{ending}")

    def relation(self) -> str:
        verb = "causes" if self.randomised else "goes with"
        return as_words(f"{self._change()} {verb} a higher {self._mean()}{allowing_in_brief(self.adjust)}")

    def _change(self) -> str:
        return f"{self.by} being {self.treatment} rather than {self.baseline}"

    def _mean(self) -> str:
        return f"rate of {self.outcome}" if self.binary else f"mean {self.outcome}"

    def span(self, low: float, high: float, scale: Scale) -> str:
        return scale.span(low, high, _WAYS)

    def quantity(self) -> str:
        return "Relative difference" if self.relative else "Difference"

    def impossibilities(self) -> Iterator[str]:
        if self.outcome == self.by:
            yield f'"{self.by}" is both the outcome and the column of groups; name two different columns.'
        for name in sorted({self.outcome, self.by} & set(self.adjust)):
            yield f'the claim is about "{name}", so it cannot adjust for it too; take it out of "adjust".'
        if self.relative and self.weights:
            yield 'a claim with "weights" cannot be relative; remove "relative", and give min_effect in units.'

    def limits(self) -> Iterator[str]:
        yield RANDOMISED.format(name=self.by) if self.randomised else ONLY_GOES_WITH

    def columns(self) -> list[str]:
        return [self.outcome, self.by, *self.adjust, *filter(None, [self.weights])]

    def variables(self, rows: "pd.DataFrame", cluster: str | None = None) -> Variables:
        """Takes the rows of the two groups. One whose group is a gap counts as left out."""
        import numpy as np

        treated, untreated = (in_group(rows[self.by], name) for name in (self.treatment, self.baseline))
        if (treated & untreated).any():
            raise UnfitRows(f'"{self.treatment}" and "{self.baseline}" are the same group; name two different ones.')
        unknown = rows[self.by].isna().to_numpy()
        kept = treated | untreated | unknown
        predictor = np.where(unknown, np.nan, treated)[kept]
        return variables_of(rows[kept], self.outcome, predictor, self.adjust, cluster, self.weights, self.binary)

    def printed(self, sample: "pd.DataFrame", knockouts: Mapping[str, Sample]) -> str:
        label = f"{self.outcome} where {self.by} is {self.treatment}, less {self.baseline}{adjusted_for(self.adjust)}"
        try:
            variables = self._of_both_groups(sample)
            return f"{label}: {four_digits(variables.coefficient())}, on {len(variables.outcome):,} rows"
        except UnfitRows as unfit:
            return f"{label}: not shown, as {unfit.cause}"

    def figure(self, sample: "pd.DataFrame") -> Figure:
        """Draws each group's rows and their mean, after the adjustment if there is one."""
        try:
            variables = self._of_both_groups(sample)
            outcome = variables.adjusted_outcome() if self.adjust else variables.outcome
        except UnfitRows as unfit:
            return empty_figure(unfit.cause)
        names = [self.baseline, self.treatment]
        figures = [
            strip_figure(name, drawn_first(outcome[variables.predictor == place]), self.outcome)
            for place, name in enumerate(names)
        ]
        figure = figures[0]
        for trace, other in zip(figure["data"], figures[1]["data"], strict=True):
            trace["x"] = [*trace["x"], *(None if x is None else x + 1 for x in other["x"])]
            trace["y"] = [*trace["y"], *other["y"]]
        dots, means = figure["data"]
        every = sum(y is not None for y in dots["y"]) == len(outcome)
        dots["name"], means["name"] = "one row" if every else "one row (a sample of them)", "mean"
        if self.weights:
            means["y"] = [float(f"{variables.mean(outcome, variables.predictor == place):.6g}") for place in (0, 1)]
            means["name"] = "weighted mean"
        layout = figure["layout"]
        layout["xaxis"] |= {"tickvals": [0, 1], "ticktext": names, "range": [-0.4, 1.4], "title": {"text": self.by}}
        if self.binary:  # whose rows would all lie on two lines
            means |= {"y": [100 * mean for mean in means["y"]], "name": "rate"}
            bars = {"x": [0, 0, None, 1, 1], "y": [0, means["y"][0], None, 0, means["y"][1]], "mode": "lines"}
            dots |= bars | {"showlegend": False, "line": dots["line"] | {"width": 6}}
            layout["yaxis"]["title"]["text"] += ", in %"
        layout["yaxis"]["title"]["text"] += ", adjusted" if self.adjust else ""
        layout["margin"]["b"] = 55
        return figure

    def _of_both_groups(self, rows: "pd.DataFrame") -> Variables:
        variables = self.variables(rows)
        if variables.predictor.min() == variables.predictor.max():
            raise UnfitRows("one of the groups has no rows; add some.")
        return variables
