"""An outcome's slope on a predictor differs with a third column, as the coefficient of their product says."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ascientist.lab.factors import Level, level_text
from ascientist.lab.figures import LINE_COLOURS, Figure
from ascientist.lab.kinds.association import Association
from ascientist.lab.kinds.base import Sample, estimated, four_digits
from ascientist.lab.kinds.rows import (
    ONLY_GOES_WITH,
    UnfitRows,
    Variables,
    adjusted_for,
    as_numbers,
    empty_figure,
    in_group,
    measured,
    variables_of,
)
from ascientist.lab.kinds.wording import Scale, allowing_for, allowing_in_brief, as_words, higher_or_lower

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Moderation(Association):
    """In observations, how that slope changes with the moderator."""

    test = "moderation"
    noun = "change in the slope"

    moderator: str = field(kw_only=True)
    levels: Sequence[Level] = ()  # two groups of the moderator; the slope at the second is compared with the first

    def statement(self) -> str:
        way, _ = higher_or_lower(self.direction)
        ending = estimated(self.min_effect) + adjusted_for(self.adjust, self.weights)
        return f"the slope of {self.outcome} on {self.predictor} is {way} {self._place()}{ending}"

    def question(self, scale: Scale) -> str:
        way, _ = higher_or_lower(self.direction)
        size = f", by {scale.planned(self.min_effect)} or more" if self.min_effect else ""
        slope = f"the slope of {self.outcome} on {self.predictor}"
        return as_words(f"is {slope} {way} {self._place()}{size}{allowing_for(self.adjust)}")

    def found(self, estimate: float, means: Sequence[float], scale: Scale) -> str:
        moved = scale.signed(estimate, higher_or_lower(self.direction)) if estimate else "no different"
        place = self._place() if self.levels else f"for each unit more of {self.moderator}"
        change = f"the change in {self.outcome} that goes with one unit more of {self.predictor}"
        return as_words(f"{change} was {moved} {place}{allowing_for(self.adjust)}")

    def relation(self) -> str:
        way = "more positively" if self.direction == "positive" else "more negatively"
        return as_words(
            f"{self.predictor} goes with {self.outcome} {way} {self._place()}{allowing_in_brief(self.adjust)}"
        )

    def quantity(self) -> str:
        return "Rise in the slope" if self.direction == "positive" else "Fall in the slope"

    def impossibilities(self) -> Iterator[str]:
        yield from super().impossibilities()
        if self.moderator in (self.outcome, self.predictor, *self.adjust):
            yield f'"{self.moderator}" is the moderator, so the claim cannot name it elsewhere; name it only there.'
        if self.levels and (len(self.levels) != 2 or len(set(map(level_text, self.levels))) != 2):
            yield f'"levels" must be two different values of "{self.moderator}"; leave it out for a column of numbers.'
        if self.randomised:
            yield 'a moderation shows only what goes with what; remove "randomised".'

    def limits(self) -> Iterator[str]:
        yield ONLY_GOES_WITH
        yield "Slopes can differ on one scale and agree on another, such as that of logarithms."

    def columns(self) -> list[str]:
        return [*super().columns(), self.moderator]

    def variables(self, rows: "pd.DataFrame", cluster: str | None = None) -> Variables:
        """Takes the product for the predictor, and adjusts for both of its sides. They are its first two numbers."""
        import numpy as np

        rows, moderator = self._moderated(rows)
        predictor = measured(rows, self.predictor, "predictor")
        whole = np.isfinite(predictor) & np.isfinite(moderator)
        middles = [side[whole].mean() if whole.any() else 0.0 for side in (predictor, moderator)]
        product = np.where(whole, predictor - middles[0], np.nan) * np.where(whole, moderator - middles[1], np.nan)
        as_a_number = f"{self.moderator}, as a number"
        rows, adjust = rows.assign(**{as_a_number: moderator}), [self.predictor, as_a_number, *self.adjust]
        return variables_of(rows, self.outcome, product, adjust, cluster, self.weights, self.binary)

    def printed(self, sample: "pd.DataFrame", knockouts: Mapping[str, Sample]) -> str:
        label = f"change with {self.moderator} in the slope of {self.outcome} on {self.predictor}"
        try:
            variables = self.variables(sample)
            return f"{label}: {four_digits(variables.coefficient())}, on {len(variables.outcome):,} rows"
        except UnfitRows as unfit:
            return f"{label}: not shown, as {unfit.cause}"

    def figure(self, sample: "pd.DataFrame") -> Figure:
        """Draws the rows and their line in each of the two groups, or in each half of the moderator."""
        import numpy as np

        try:
            rows, moderator = self._moderated(sample)
        except UnfitRows as unfit:
            return empty_figure(unfit.cause)
        known = moderator[np.isfinite(moderator)]
        middle = float(np.median(known)) if len(known) else 0.0
        upper = moderator > middle if (known > middle).any() else moderator >= middle
        names = list(map(level_text, self.levels)) or ["lower", "higher"]
        plain = Association(self.outcome, self.predictor, self.direction, 0.0, (), self.weights, self.binary)
        figures = [plain.figure(rows[part]) for part in (~upper & np.isfinite(moderator), upper)]
        if empty := [figure for figure in figures if not figure["data"]]:
            return empty[0]
        traces = []
        for figure, name, colour in zip(figures, names, LINE_COLOURS, strict=False):
            dots, line = figure["data"]
            traces.append(dots | {"name": "", "showlegend": False, "line": dots["line"] | {"color": colour}})
            traces.append(line | {"name": f"{self.moderator}: {name}", "line": line["line"] | {"color": colour}})
        return {"data": traces, "layout": figures[0]["layout"]}

    def _place(self) -> str:
        if not self.levels:
            return f"where {self.moderator} is higher"
        first, second = map(level_text, (self.levels[0], self.levels[-1]))
        return f"where {self.moderator} is {second} than where it is {first}"

    def _moderated(self, rows: "pd.DataFrame") -> "tuple[pd.DataFrame, NDArray[np.float64]]":
        """Gives the rows that the claim is about, and the moderator as numbers. Of two groups, the second is 1."""
        import numpy as np

        column = rows[self.moderator]
        if not self.levels:
            if (numbers := as_numbers(column)) is None:
                raise UnfitRows(f'the moderator "{self.moderator}" has no numbers; name two of its values as "levels".')
            return rows, numbers
        first, second = (in_group(column, level) for level in self.levels)
        unknown = column.isna().to_numpy()
        kept = first | second | unknown
        return rows[kept], np.where(unknown, np.nan, second)[kept]
