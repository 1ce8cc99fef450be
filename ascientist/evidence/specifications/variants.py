"""Other analyses of a claim's own columns: other codings, outliers, dependence, gaps, and fewer controls."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from ascientist.lab.kinds.association import Association
from ascientist.lab.kinds.groups import Groups
from ascientist.lab.kinds.moderation import Moderation
from ascientist.lab.kinds.rows import as_numbers
from ascientist.records.runs.specifications import SpecificationKind
from ascientist.text import count, joined

RowClaim = Groups | Association
_MANY_VALUES = 10  # a column with fewer has no outliers
_MOST_DROPPED = 6
_MOST_CODES = 100
_LIKE_NEIGHBOURS = 0.2  # a correlation
_OTHER = "another cluster"
BLOCKS = 16  # of neighbouring rows or dates


@dataclass(frozen=True)
class Variant:
    """One analysis, before it is computed."""

    kind: SpecificationKind
    about: str
    claim: RowClaim
    rows: pd.DataFrame
    cluster: str | None
    model: Literal["linear", "logistic", "poisson"] = "linear"

    def adjusted_for(self, kind: SpecificationKind, about: str, columns: list[pd.Series]) -> "Variant":
        """Gives it with further controls, whose gaps are filled so that it keeps its rows."""
        added = {name: values for column in columns for name, values in filled(column).items()}
        claim = replace(self.claim, adjust=[*self.claim.adjust, *added])
        return replace(self, kind=kind, about=about, claim=claim, rows=self.rows.assign(**added))

    def clustered(self, about: str, groups: pd.Series) -> "Variant":
        return replace(self, kind="cluster", about=about, rows=self.rows.assign(**{_OTHER: groups}), cluster=_OTHER)


def filled(column: pd.Series) -> dict[str, pd.Series]:
    """Gives a control with no gap: a category for them, or the median and a column that marks them."""
    name, numbers = f"{column.name}, filled", as_numbers(column)
    if numbers is None:
        return {name: "value " + column.astype("string").fillna("")}
    gaps = ~np.isfinite(numbers)
    middle = 0.0 if gaps.all() else np.median(numbers[~gaps])
    columns = {name: np.where(gaps, middle, numbers)} | ({f"{column.name}, missing": gaps} if gaps.any() else {})
    return {key: pd.Series(values, index=column.index) for key, values in columns.items()}


def own_variants(planned: Variant) -> Iterator[Variant]:
    yield from _codings(planned)
    yield from _outliers(planned)
    yield from _dependence(planned)
    yield from _freer_controls(planned)
    claim, rows = planned.claim, planned.rows
    if with_gaps := [name for name in claim.adjust if rows[name].isna().any() and name != planned.cluster]:
        rest = replace(claim, adjust=[name for name in claim.adjust if name not in with_gaps])
        about = f"with the gaps in {joined(with_gaps)} filled"
        yield replace(planned, claim=rest).adjusted_for("gaps", about, [rows[name] for name in with_gaps])
    for name in claim.adjust[:_MOST_DROPPED]:
        rest = replace(claim, adjust=[other for other in claim.adjust if other != name])
        yield replace(planned, kind="without", about=f"without allowing for {name}", claim=rest)
    if len(claim.adjust) > 1:
        yield replace(planned, kind="without", about="with no control at all", claim=replace(claim, adjust=[]))
    if claim.weights:
        yield replace(planned, kind="without", about="without the weights", claim=replace(claim, weights=""))


def _dependence(planned: Variant) -> Iterator[Variant]:
    """The rows are in the table's own order, which may be that of time."""
    claim, cluster = planned.claim, planned.cluster
    if cluster and cluster not in claim.adjust:
        within = replace(claim, adjust=[*claim.adjust, cluster])
        yield replace(planned, kind="group", about=f"within each {cluster}", claim=within)
    if not cluster:
        variables = claim.variables(planned.rows)
        if min(pd.Series(side).autocorr() for side in (variables.outcome, variables.predictor)) > _LIKE_NEIGHBOURS:
            blocks = np.arange(len(planned.rows)) * BLOCKS // len(planned.rows)
            yield planned.clustered("with neighbouring rows as one cluster", pd.Series(blocks, planned.rows.index))


def _freer_controls(planned: Variant) -> Iterator[Variant]:
    """A control of numbers enters as a straight line, though it may bend, or be the codes of categories."""
    rows, codes, squares = planned.rows, [], []
    for name in planned.claim.adjust:
        if name != planned.cluster and (numbers := as_numbers(rows[name])) is not None:
            column = pd.Series(numbers, rows.index, name=name).where(np.isfinite(numbers))
            if 2 < column.nunique() <= min(_MOST_CODES, len(rows) / 10):
                codes.append(column.astype("string"))
            elif column.nunique() > 2:
                squares.append((column - column.mean()) ** 2)
    if codes:
        yield planned.adjusted_for("coding", f"with {joined([str(each.name) for each in codes])} as categories", codes)
    if squares and len(rows) >= 20 * len(squares):
        yield planned.adjusted_for("coding", "allowing for a bend in the controls", squares)


def _numbers(planned: Variant, fewest_values: int) -> dict[str, pd.Series]:
    """Gives the outcome and the predictor, where they have so many different values."""
    claim, rows = planned.claim, planned.rows
    names = [claim.outcome] if isinstance(claim, Groups) else [claim.outcome, claim.predictor]
    columns = {name: pd.Series(as_numbers(rows[name]), index=rows.index) for name in names}
    columns = {name: column.where(np.isfinite(column)) for name, column in columns.items()}
    return {name: column for name, column in columns.items() if column.nunique() >= fewest_values}


def _codings(planned: Variant) -> Iterator[Variant]:
    """Each recoded column is stretched to the spread that it had, so that all estimates share one scale."""

    def recoded(about: str, columns: dict[str, pd.Series]) -> Variant:
        stretched = {name: column / column.std() * graded[name].std() for name, column in columns.items()}
        return replace(planned, kind="coding", about=about, rows=planned.rows.assign(**stretched))

    claim, graded = planned.claim, _numbers(planned, 3)
    if graded:
        yield recoded("on ranks", {name: column.rank() for name, column in graded.items()})
    for name, column in graded.items():
        if column.min() >= 0 and column.skew() > 1:
            logarithms = np.log(column + (0 if column.min() else column[column > 0].min()))
            yield recoded(f"on the logarithm of {name}", {name: logarithms})
    outcome = _numbers(planned, 1)[claim.outcome].dropna()
    if outcome.isin((0, 1)).all():
        yield replace(planned, kind="coding", about="by logistic regression", model="logistic")
    elif outcome.min() in (0, 1) and not (outcome % 1).any():
        yield replace(planned, kind="coding", about="by Poisson regression", model="poisson")
    if isinstance(claim, Moderation):  # a bend in either side can pass for their interaction
        sides = [claim.predictor] if claim.levels else [claim.predictor, claim.moderator]
        columns = [pd.Series(as_numbers(planned.rows[name]), index=planned.rows.index) for name in sides]
        squares = [((each - each.mean()) ** 2).rename(f"square {place}") for place, each in enumerate(columns)]
        yield planned.adjusted_for("coding", f"allowing for a bend in {joined(sides)}", squares)


def _outliers(planned: Variant) -> Iterator[Variant]:
    columns = _numbers(planned, _MANY_VALUES)
    quartiles = {name: column.quantile([0.25, 0.75]).tolist() for name, column in columns.items()}
    columns = {name: column for name, column in columns.items() if quartiles[name][0] < quartiles[name][1]}
    if not columns:
        return
    pulled_in = {name: column.clip(*column.quantile([0.025, 0.975])) for name, column in columns.items()}
    about = "with the extreme 5% pulled in"
    yield replace(planned, kind="outliers", about=about, rows=planned.rows.assign(**pulled_in))
    is_far = np.zeros(len(planned.rows), bool)
    for name, column in columns.items():
        low, high = quartiles[name]
        is_far |= ((column < low - 3 * (high - low)) | (column > high + 3 * (high - low))).to_numpy()
    if is_far.any():
        about = f"without {count(int(is_far.sum()), 'far outlier')}"
        yield replace(planned, kind="outliers", about=about, rows=planned.rows[~is_far])
