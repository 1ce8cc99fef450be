"""Turns the columns that a claim names into the variables of its regression."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

from ascientist.lab.figures import MAX_DRAWN, Figure

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    Array = NDArray[np.float64]
    Codes = NDArray[np.intp]

MAX_TERMS = 1000
MAX_CELLS = 60_000_000  # rows times terms; a fit holds about five copies of them
EXPLAINED = 1e-9  # a column with less than this share of its variance left is explained by the others
ONLY_GOES_WITH = (
    "A claim about rows shows what goes with what. Unless the rows were assigned at random, something that it did not "
    "adjust for may lie behind that."
)
RANDOMISED = (
    "The researcher declares that {name} was assigned at random, which ascientist cannot check. Rows that were lost "
    "or left out for a gap can still bias the effect."
)


class UnfitRows(ValueError):
    """The rows cannot decide the claim. The message says why, and what to do."""

    @property
    def cause(self) -> str:
        return str(self).rpartition("; ")[0]


@dataclass(frozen=True)
class Variables:
    """The rows that have every value that the claim needs."""

    outcome: "Array"
    predictor: "Array"  # of two groups, 1 in the treatment's and 0 in the baseline's
    numbers: "list[Array]"  # the adjustment's columns of numbers
    categories: "dict[str, Codes]"  # and its others
    clusters: "Codes | None"
    within_clusters: bool  # the adjustment names the clusters, so each has a mean of its own
    left_out: int
    weights: "Array | None" = None  # of a survey; their mean is 1

    def mean(self, values: "Array", among: "NDArray[np.bool_] | slice" = slice(None)) -> float:
        import numpy as np

        return float(np.average(values[among], weights=None if self.weights is None else self.weights[among]))

    def units(self) -> "Codes":
        """Numbers each row's cluster, where a row with none is its own."""
        import numpy as np

        return np.arange(len(self.outcome)) if self.clusters is None else self.clusters

    def centred(self, values: "Array") -> "Array":
        """Takes out the mean, or each cluster's where the adjustment names the clusters."""
        import numpy as np

        if self.clusters is None or not self.within_clusters:
            return values - self.mean(values)
        totals = np.bincount(self.clusters, values if self.weights is None else values * self.weights)
        return np.asarray(values - (totals / np.bincount(self.clusters, self.weights))[self.clusters])

    def adjustment(self) -> "Array":
        """Gives centred columns of unit length, none of which the others explain, that span the adjustment."""
        import numpy as np

        levels = {name: int(codes.max()) + 1 for name, codes in self.categories.items()}
        rows, terms = len(self.outcome), len(self.numbers) + sum(levels.values()) - len(levels)
        most = min(MAX_TERMS, MAX_CELLS // rows, max(rows - 3, 0))
        if terms > most and max(levels.values(), default=0) > 2:
            widest = max(levels, key=levels.__getitem__)
            raise UnfitRows(
                f'the adjustment "{widest}" has {levels[widest]:,} levels, and {rows:,} rows allow {most:,} terms in '
                'all; merge its levels, store it as numbers, or make it the design\'s "cluster" too.'
            )
        matrix = np.zeros((rows, terms), order="F")
        dummies = (codes == level for name, codes in self.categories.items() for level in range(1, levels[name]))
        for place, column in enumerate(each for part in (self.numbers, dummies) for each in part):
            centred = self.centred(column.astype(float))
            if (size := np.abs(centred).max()) > 1e-12 * np.abs(column).max():
                matrix[:, place] = centred / size / np.linalg.norm(centred / size)
        if not terms:
            return matrix
        from scipy.linalg.lapack import dpstrf  # Cholesky's, which takes the columns in order of what they add

        _, order, rank, _ = dpstrf(matrix.T @ matrix, tol=EXPLAINED)
        return matrix if rank == terms else matrix[:, np.sort(order[:rank] - 1)]

    def adjusted(self) -> "tuple[Array, Array]":
        """Gives the predictor and the outcome, each less what the adjustment explains of it, about its own mean."""
        import numpy as np

        both = np.column_stack([self.centred(self.predictor), self.centred(self.outcome)])
        adjustment = self.adjustment()
        if adjustment.size:
            root = 1.0 if self.weights is None else np.sqrt(self.weights)[:, None]
            both -= adjustment @ np.linalg.lstsq(adjustment * root, both * root)[0]
        return both[:, 0] + self.mean(self.predictor), both[:, 1] + self.mean(self.outcome)

    def coefficient(self) -> float:
        """Gives the predictor's least-squares coefficient."""
        return self._slope(*self.adjusted())

    def adjusted_outcome(self) -> "Array":
        """Gives each row's outcome as it would be with the mean adjustment, and its own predictor."""
        x, y = self.adjusted()
        return y + self._slope(x, y) * (self.predictor - x)

    def _slope(self, x: "Array", y: "Array") -> float:
        if x.var() <= EXPLAINED * self.predictor.var() or self.predictor.min() == self.predictor.max():
            raise UnfitRows("nothing is left to compare; adjust for less, or add rows.")
        x, y = x - self.mean(x), y - self.mean(y)
        return self.mean(x * y) / self.mean(x * x)


def variables_of(
    rows: "pd.DataFrame",
    outcome: str,
    predictor: "Array",
    adjust: Sequence[str],
    cluster: str | None,
    weights: str = "",
    binary: bool = False,
) -> Variables:
    """Leaves out, and counts, the rows with a gap. An infinite number is a gap, and so is a weight of 0."""
    import numpy as np

    values = measured(rows, outcome, "outcome")
    if binary and not np.isin(values[np.isfinite(values)], (0, 1)).all():
        raise UnfitRows(f'the outcome "{outcome}" has other values than 0 and 1; remove "binary", or recode it.')
    shares = measured(rows, weights, "weight") if weights else None
    others = [name for name in adjust if name != cluster]
    numbers = {name: found for name in others if (found := as_numbers(rows[name])) is not None}
    categories = {name: _codes(rows[name])[0] for name in others if name not in numbers}
    for name in categories:
        if fault := category_fault(name, rows[name]):
            raise UnfitRows(fault)
    clusters = _codes(rows[cluster])[0] if cluster else None
    whole = np.isfinite(values) & np.isfinite(predictor)
    for column in numbers.values():
        whole &= np.isfinite(column)
    if shares is not None:
        if (shares < 0).any():
            raise UnfitRows(f'the weights "{weights}" have a negative value; make it a gap, or name another column.')
        whole &= np.isfinite(shares) & (shares > 0)
    for codes in (*categories.values(), *([] if clusters is None else [clusters])):
        whole &= codes >= 0
    if not whole.any():
        raise UnfitRows("no row has a value in every column that the claim needs; fill the gaps, or adjust for less.")

    def renumbered(codes: "Codes") -> "Codes":
        return np.unique(codes[whole], return_inverse=True)[1]

    return Variables(
        outcome=values[whole],
        predictor=predictor[whole],
        numbers=[column[whole] for column in numbers.values()],
        categories={name: renumbered(codes) for name, codes in categories.items()},
        clusters=None if clusters is None else renumbered(clusters),
        within_clusters=cluster in adjust,
        left_out=int((~whole).sum()),
        weights=None if shares is None else shares[whole] / shares[whole].mean(),
    )


def category_fault(name: str, column: "pd.Series") -> str | None:
    """Names an adjustment's column of measurements that a few words have turned into text."""
    import pandas as pd

    numbers = pd.to_numeric(pd.Series(column.dropna().unique(), dtype=str).str.replace(",", "."), errors="coerce")
    if numbers.count() > 10 and 0 < numbers.isna().mean() < 0.2:
        return (
            f'the adjustment "{name}" has numbers and a few words, so each number would be a category of its own; '
            "correct those cells or declare them with --gaps, or else write all of its values as words."
        )
    return None


def as_numbers(column: "pd.Series") -> "Array | None":
    """Gives a column of numbers or booleans as floats, with NaN for a gap. Any other column gives None."""
    import numpy as np

    if str(column.dtype) == "object":
        if not all(isinstance(cell, Real | np.bool_) or hasattr(cell, "is_finite") for cell in column.dropna()):
            return None
    elif column.dtype.kind not in "biuf":
        return None
    return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))


def measured(rows: "pd.DataFrame", name: str, role: str) -> "Array":
    """Gives the outcome's or the predictor's column, which must be of numbers or booleans."""
    numbers = as_numbers(rows[name])
    if numbers is None:
        other = ', or compare two of its values with "test: groups"' if role == "predictor" else ""
        raise UnfitRows(
            f'the {role} "{name}" is not a column of numbers, or of true and false; '
            f'turn it into one under "derive", as in said_yes: answer == "yes", or in a @lab.prepare function{other}.'
        )
    return numbers


def in_group(column: "pd.Series", name: Any) -> "NDArray[np.bool_]":
    """Marks the cells that read as the name. A number matches however it is written, and so do true and false."""
    import numpy as np

    codes, cells = _codes(column)
    name = str(name)
    matches = [
        text == name or _same_value(cell, text, name) for cell, text in zip(cells, cells.astype(str), strict=True)
    ]
    return np.asarray(np.array([*matches, False])[codes])  # a gap's code is -1


def drawn_first(values: "Array") -> list[float]:
    """Puts first, where a figure takes its dots from, rows from all over the table. Tables are often sorted."""
    import numpy as np

    order = np.random.default_rng(0).permutation(len(values)) if len(values) > MAX_DRAWN else slice(None)
    return list(values[order].tolist())


def empty_figure(cause: str) -> Figure:
    return {"data": [], "layout": {"height": 200, "title": {"text": f"No figure, as {cause}", "font": {"size": 14}}}}


def adjusted_for(adjust: Sequence[str], weights: str = "") -> str:
    weighted = f", weighted by {weights}" if weights else ""
    if not adjust:
        return weighted
    *first, last = adjust
    return f", adjusted for {', '.join(first)} and {last}{weighted}" if first else f", adjusted for {last}{weighted}"


def shares_along(variables: Variables, x: "Array", y: "Array", parts: int = 10) -> tuple[list[float], list[float]]:
    """Gives the means of both in equal parts of the rows, in the order of x. Single rows of 0 and 1 show nothing."""
    import numpy as np

    edges = np.unique(x) if len(np.unique(x)) <= parts else np.quantile(x, np.arange(1, parts) / parts)
    part = np.searchsorted(edges, x)
    members = [part == number for number in np.unique(part)]
    return [variables.mean(x, among) for among in members], [variables.mean(y, among) for among in members]


def _codes(column: "pd.Series") -> "tuple[Codes, pd.Index]":
    try:
        codes, cells = column.factorize()
    except TypeError:  # cells that are lists
        codes, cells = column.map(str, na_action="ignore").factorize()
    return codes, cells


def _same_value(cell: Any, text: str, name: str) -> bool:
    if text.lower() in ("true", "false"):
        return text.lower() == name.lower()
    if isinstance(cell, str):
        return False
    try:
        return bool(cell == (int(name) if name.lstrip("-").isdigit() else float(name)))
    except ValueError:
        return False
