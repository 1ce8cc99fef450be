"""Whether one column merely restates another: in other units, cut into classes, or as a part of its sum."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ascientist.lab.designs.derived import sources
from ascientist.lab.kinds.rows import as_numbers
from ascientist.records.plans.claim import Claim
from ascientist.text import joined

Array = NDArray[np.float64]
_FEWEST_ROWS = 12
_MOST_ROWS = 5000
_SAME_ORDER = 0.99  # Spearman's correlation
_MOST_CLASSES = 12
_EXPECTED_TOGETHER = 30  # rows that two flags would share by chance, before sharing none is taken for a rule
_LEFT_OVER = 2e-4  # of a column's variance, which rounding can leave of a formula
_MOST_TERMS = 40


class Formula(NamedTuple):
    """Columns of which each follows from the others."""

    columns: list[str]
    whole: str | None  # where it is the sum or the mean of the others

    def sentence(self) -> str:
        if self.whole:
            parts = [name for name in self.columns if name != self.whole]
            return f"{self.whole} is the sum or the mean of {_named(parts)}"
        return f"{_named(self.columns)} are tied by a formula"


def restatement(claim: Claim, rows: pd.DataFrame, formulas: Mapping[str, str]) -> str | None:
    """Says why the claim holds by the making of its columns, if it does. `formulas` are those of derived columns."""
    outcome, other = claim.outcome, claim.by or claim.predictor
    for name in filter(None, (other, claim.moderator, *claim.adjust, *claim.where)):
        shared = sources(outcome, formulas) & sources(name, formulas)
        # A change may be adjusted for its starting value, and a rate for its population.
        is_a_part = name not in (other, claim.moderator) and shared != sources(outcome, formulas)
        if shared and not is_a_part:
            return f"{outcome} and {name} are both made from {joined(sorted(shared))}"
    if claim.randomised:
        return None
    if reason := restates(rows[outcome], rows[other]):
        return reason
    for first in sources(outcome, formulas):
        for second in sources(other, formulas):
            if reason := restates(rows[first], rows[second]):
                return reason
    formula = formula_of(claim, rows, formulas)
    if formula and formula.whole in sources(outcome, formulas) | sources(other, formulas):
        return formula.sentence()
    named = {source for name in claim.columns() for source in sources(name, formulas)}
    return formula.sentence() if formula and set(formula.columns) <= named else None


def formula_of(claim: Claim, rows: pd.DataFrame, formulas: Mapping[str, str]) -> Formula | None:
    """Finds a formula of the table's own columns that has both sides of the claim."""
    own = rows.drop(columns=list(formulas))
    for outcome in sorted(sources(claim.outcome, formulas)):
        for other in sorted(sources(claim.by or claim.predictor, formulas)):
            if formula := formula_with(outcome, other, own):
                return formula
    return None


def restates(first: pd.Series, second: pd.Series) -> str | None:
    """Says how the two columns are the same fact, if they are."""
    whole = (first.notna() & second.notna()).to_numpy()
    first, second = first[whole][:_MOST_ROWS], second[whole][:_MOST_ROWS]
    if len(first) < _FEWEST_ROWS or min(first.astype(str).nunique(), second.astype(str).nunique()) < 2:
        return None
    x, y = as_numbers(first), as_numbers(second)
    if x is not None and y is not None:
        if abs(pd.Series(x).corr(pd.Series(y), method="spearman")) >= _SAME_ORDER:
            return f"{first.name} and {second.name} put the rows in the same order, as one thing in two units would"
        if _exclude_each_other(x, y):
            return f"{first.name} and {second.name} are never both true, as two answers to one question"
    for classes, other in ((first, second), (second, first)):
        if reason := _as_classes(classes, other):
            return reason
    return None


def formula_with(first: str, second: str, rows: pd.DataFrame) -> Formula | None:
    """Looks for a sum, and then a product, in which both columns take part."""
    rows = rows[:_MOST_ROWS]
    numbers = {str(name): found for name in rows.columns if (found := as_numbers(rows[name])) is not None}
    if first not in numbers or second not in numbers:
        return None
    with np.errstate(all="ignore"):
        logarithms = {name: np.log(values) for name, values in numbers.items()}
    if terms := _terms(first, second, numbers):
        return Formula(list(terms), _whole(terms))
    terms = _terms(first, second, logarithms)
    return Formula(list(terms), None) if terms else None


def _exclude_each_other(x: Array, y: Array) -> bool:
    are_flags = np.isin(x, (0, 1)).all() and np.isin(y, (0, 1)).all()
    return bool(are_flags and not (x * y).any() and x.sum() * y.mean() >= _EXPECTED_TOGETHER)


def _as_classes(classes: pd.Series, other: pd.Series) -> str | None:
    labels = classes.astype(str).to_numpy()
    sizes = pd.Series(labels).value_counts()
    if len(sizes) > min(_MOST_CLASSES, len(labels) / 3) or sizes.iloc[1] < 4:
        return None
    numbers = as_numbers(other)
    if other.astype(str).groupby(labels).nunique().max() == 1:
        return f"{other.name} is the same in all rows with the same {classes.name}"
    if numbers is None:
        return None
    ranges = pd.Series(numbers).groupby(labels).agg(["min", "max"]).sort_values(["min", "max"])
    gaps = ranges["min"].to_numpy()[1:] - ranges["max"].to_numpy()[:-1]
    # Groups that lie far apart are a finding. Classes that were cut from one range adjoin.
    widest = max(float(np.median(np.diff(np.unique(numbers)))), float(numbers.std()) / 4)
    is_cut = (gaps >= 0).all() and np.median(gaps) <= widest * (1 + 1e-9) and len(np.unique(numbers)) > len(sizes)
    return f"{classes.name} is {other.name} cut into classes" if is_cut else None


def _terms(first: str, second: str, numbers: Mapping[str, Array]) -> dict[str, float] | None:
    """Gives the factors with which some columns add up to a constant. It takes the most helpful column each time."""
    pair = np.isfinite(numbers[first]) & np.isfinite(numbers[second])
    others = [name for name in numbers if name not in (first, second) and pair.any()]
    names = [first, second, *(name for name in others if np.isfinite(numbers[name][pair]).mean() >= 0.95)]
    matrix = np.column_stack([numbers[name] for name in names])
    matrix = matrix[np.isfinite(matrix).all(axis=1)]
    if len(matrix) < 2 * _FEWEST_ROWS or not matrix[:, :2].std(axis=0).all():
        return None
    spreads = np.where(matrix.std(axis=0) > 0, matrix.std(axis=0), np.inf)
    scaled = (matrix - matrix.mean(axis=0)) / spreads
    is_a_copy = np.abs(scaled.T @ scaled[:, 0]) / len(scaled) > 1 - _LEFT_OVER
    left, chosen = scaled.copy(), [1]
    for _ in range(min(_MOST_TERMS, len(matrix) // 4)):
        taken = left[:, chosen[-1]].copy()
        left -= np.outer(taken, taken @ left / (taken @ taken))
        variances = left.var(axis=0)
        if variances[0] < _LEFT_OVER:
            factors = np.linalg.lstsq(scaled[:, chosen], scaled[:, 0])[0]
            needed = {place: factor for place, factor in zip(chosen, factors, strict=True) if abs(factor) > 0.01}
            terms = {names[place]: factor * spreads[0] / spreads[place] for place, factor in needed.items()}
            return {first: -1.0, **terms} if second in terms else None
        gains = np.where(is_a_copy | (variances < 1e-9), 0, (left.T @ left[:, 0]) ** 2 / np.maximum(variances, 1e-9))
        if not gains.any():
            break
        chosen.append(int(gains.argmax()))
    return None


def _whole(terms: Mapping[str, float]) -> str | None:
    """Finds the column that stands alone against parts of equal weight."""
    for name, factor in terms.items():
        parts = np.array([-other / factor for part, other in terms.items() if part != name])
        if len(parts) > 1 and any(np.allclose(parts, weight, rtol=0.02) for weight in (1, 1 / len(parts))):
            return name
    return None


def _named(names: list[str]) -> str:
    return joined(names if len(names) <= 5 else [*names[:4], f"{len(names) - 4:,} more columns"])
