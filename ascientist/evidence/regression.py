"""The regression behind a claim about rows.

The estimate is that of least squares. Two errors are computed for it, and the one with the wider interval is used:

- The model's own, which takes the variance to be the same everywhere, and each cluster to have a random mean.
- The sandwich that Bell and McCaffrey corrected for leverage (HC2, or CR2 with clusters). Its degrees of freedom are
  Imbens and Kolesár's, which fall when a few rows or clusters carry the estimate.

The first fails under unequal variances, and the second where a small group happens to miss a long tail. Where both
happen at once, Hall's correction for skewness helps, but does not restore the level.

A survey's weights make it weighted least squares. They say how many people a row stands for, and not how exact it is,
so the model's own error still takes every row's variance to be the same.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ascientist.errors import suggest
from ascientist.evidence.dependence import cluster_totals
from ascientist.evidence.intervals import Interval, student, untested
from ascientist.lab.factors import level_text
from ascientist.lab.kinds.association import Association
from ascientist.lab.kinds.groups import Groups
from ascientist.lab.kinds.moderation import Moderation
from ascientist.lab.kinds.rows import EXPLAINED, UnfitRows, Variables, in_group
from ascientist.text import count

if TYPE_CHECKING:
    import pandas as pd

Array = NDArray[np.float64]

# The sandwich is itself noisy, so least squares' familiar interval stands unless the sandwich's is this much wider.
# Were that much real, 2.5% of false support would become 3.1%.
TOLERANCE = 1.05
# On few rows the sandwich is wider by chance and by its few degrees of freedom, so it must be wider still. These were
# set by simulation, to keep false support under 5% where the variances differ a little.
_SLACK, _MOST_SLACK = 3, 0.35
_LEAST_SQUARES = "ordinary least squares"


class Uncertainty(NamedTuple):
    """A standard error, with the degrees of freedom of its t-test."""

    standard_error: float
    freedom: float
    method: str

    def reach(self, bend: float = 0.0) -> float:
        """Gives how far its 95% interval reaches below the estimate."""
        return -student(0.0, *self, bend).low


@dataclass(frozen=True)
class Regression:
    estimate: float  # signed so that positive favours the claim
    standard_error: float | None  # None where the rows allow no test; `fault` then says why
    freedom: float
    rows: int
    left_out: int  # for a gap in one of the claim's own columns, or in the cluster's
    clusters: int | None
    method: str
    textbook: Uncertainty | None = None  # ordinary least squares, where it is not the method
    fault: str | None = None
    bend: float = 0.0  # the estimate's skewness, where the interval must allow for it

    def interval(self) -> Interval:
        if self.standard_error is None:
            return untested(None, "the rows allow none").named(self.method)
        return student(self.estimate, self.standard_error, self.freedom, self.method, self.bend)


class _Fit(NamedTuple):
    coefficient: float
    classical: Uncertainty
    residuals: Array  # of the outcome divided by its range
    basis: Array  # orthonormal columns that span the regression's, so that the hat matrix is basis @ basis.T
    weights: Array  # the coefficient is their product with the outcome on that scale


def regress(kind: Groups | Association, rows: "pd.DataFrame", cluster: str | None = None) -> Regression:
    """Estimates the claim's coefficient and its error. Rows that allow no test give a `fault`, and raise nothing."""
    used, left_out, clusters = 0, 0, None
    try:
        if fault := next(missing_names(kind, rows, cluster), None):
            raise UnfitRows(fault)
        variables = kind.variables(rows, cluster)
        used, left_out = len(variables.outcome), variables.left_out
        clusters = None if variables.clusters is None else int(variables.clusters.max()) + 1
        _check_the_sizes(kind, variables, cluster)
        fit = _fit(kind, variables)
        error, bend = _error(kind, fit, variables)
        estimate, textbook = _sign(kind) * fit.coefficient, None if _only_rounding(fit.residuals) else fit.classical
        if isinstance(kind, Groups) and kind.relative:
            estimate, error = _as_a_share(fit, error, variables)
            textbook = None
    except UnfitRows as unfit:
        return Regression(0.0, None, 0.0, used, left_out, clusters, f"no test, as {unfit.cause}", fault=str(unfit))
    if variables.weights is not None:
        error = error._replace(method=f"weighted {error.method.removeprefix('ordinary ')}")
        textbook = None
    other = None if textbook == error else textbook
    return Regression(
        estimate + 0.0, error.standard_error, error.freedom, used, left_out, clusters, error.method, other, bend=bend
    )


def missing_names(
    kind: Groups | Association, rows: "pd.DataFrame", cluster: str | None, quoting: bool = True
) -> Iterator[str]:
    """Yields a sentence for each column or group that the claim names and the rows lack."""
    for name in dict.fromkeys([*kind.columns(), *filter(None, [cluster])]):
        if name not in rows.columns:
            yield missing_column(name, rows)
    if isinstance(kind, Groups) and kind.by in rows.columns:
        for name in (kind.treatment, kind.baseline):
            if not in_group(rows[kind.by], name).any():
                yield missing_group(name, kind.by, rows, quoting)
    if isinstance(kind, Moderation) and kind.moderator in rows.columns:
        for level in kind.levels:
            if not in_group(rows[kind.moderator], level).any():
                yield missing_group(level_text(level), kind.moderator, rows, quoting)


def missing_column(name: str, rows: "pd.DataFrame") -> str:
    known = [str(column) for column in rows.columns]
    few = len(known) <= 30 or get_close_matches(name, known, n=1)
    return f'the rows have no column "{name}"; {suggest(name, known) if few else "check its name."}'


def missing_group(name: str, column: str, rows: "pd.DataFrame", quoting: bool = True) -> str:
    """Quotes at most one cell, since a model may be shown the sentence, and none of rows that may be sealed."""
    cells = {text.casefold(): text for text in rows[column].dropna().astype(str).unique()[:10_000]}
    close = get_close_matches(name.casefold(), cells, n=1) if quoting else []
    fix = f'did you mean "{cells[close[0]]}"?' if close else "write it as the table has it."
    return f'no row has "{name}" in the column "{column}"; {fix}'


def _sign(kind: Groups | Association) -> int:
    return -1 if isinstance(kind, Association) and kind.direction == "negative" else 1


def _check_the_sizes(kind: Groups | Association, variables: Variables, cluster: str | None) -> None:
    if variables.clusters is not None and not variables.clusters.any():
        raise UnfitRows(f'all the rows are in one cluster of "{cluster}"; add data from other clusters.')
    if isinstance(kind, Groups):
        units = variables.units()
        for code, name in ((1, kind.treatment), (0, kind.baseline)):
            if (found := len(np.unique(units[variables.predictor == code]))) < 2:
                has = count(found, "row" if variables.clusters is None else "cluster")
                raise UnfitRows(f'the group "{name}" has {has} with every value; it needs at least two.')
    elif np.ptp(variables.predictor) == 0:
        raise UnfitRows(f'the predictor "{kind.predictor}" is the same in every row; name one that varies.')
    if np.ptp(variables.outcome) == 0:
        raise UnfitRows(f'the outcome "{kind.outcome}" is the same in every row; name one that varies, or add rows.')


def _fit(kind: Groups | Association, variables: Variables) -> _Fit:
    from statsmodels.regression.linear_model import OLS

    rows, adjustment = len(variables.outcome), variables.adjustment()
    means = int(variables.clusters.max()) + 1 if variables.within_clusters and variables.clusters is not None else 1
    terms = means + adjustment.shape[1] + 1
    if rows <= terms:
        raise UnfitRows(
            f"{count(rows, 'row')} with every value cannot test a fit of {terms} terms; add rows, or adjust for less."
        )
    # Both are brought near 1, so that squares can neither overflow nor vanish.
    x_unit, y_unit = float(np.ptp(variables.predictor)), float(np.ptp(variables.outcome))
    x, y = variables.centred(variables.predictor / x_unit), variables.centred(variables.outcome / y_unit)
    root = np.ones(rows) if variables.weights is None else np.sqrt(variables.weights)
    if variables.weights is not None:
        x, y, adjustment = x * root, y * root, adjustment * root[:, None]
    # Only what the adjustment leaves of the predictor enters. Its coefficient is the same, and rounding is less.
    x = x - adjustment @ np.linalg.solve(adjustment.T @ adjustment, adjustment.T @ x)
    if x.var() <= EXPLAINED * (variables.predictor / x_unit).var():
        name = kind.by if isinstance(kind, Groups) else kind.predictor
        raise UnfitRows(f'the adjustment fully explains "{name}" in these rows; adjust for less than that.')
    constant = np.ones((rows, 0)) if variables.within_clusters else root
    columns = np.column_stack([constant, adjustment, x])
    model = OLS(y, columns, hasconst=False)
    model.df_model, model.df_resid = terms, rows - terms
    fitted, scale = model.fit(method="qr"), y_unit / x_unit
    classical = Uncertainty(float(fitted.bse[-1]) * scale, rows - terms, _LEAST_SQUARES)
    basis = columns @ np.linalg.cholesky(fitted.normalized_cov_params)
    residuals, weights = fitted.resid / root, x / (x @ x) * scale * root
    if variables.weights is not None:
        error = math.sqrt(residuals @ residuals / classical.freedom) * float(np.linalg.norm(weights))
        classical = classical._replace(standard_error=error)
    return _Fit(float(fitted.params[-1]) * scale, classical, residuals, basis, weights)


def _error(kind: Groups | Association, fit: _Fit, variables: Variables) -> tuple[Uncertainty, float]:
    """Chooses the error, and gives with it the skewness that its interval must allow for."""
    clusters = variables.units()
    noun = "row" if variables.clusters is None else "cluster"
    unit = float(np.abs(fit.weights).max())
    weights = fit.weights / unit
    corrected = _corrected_for_leverage(weights, fit.basis, clusters)
    if corrected is None:
        raise UnfitRows(f"a single {noun} settles the estimate, so its error is unknown; add {noun}s like that one.")
    within, between = _variances(fit, clusters) if variables.clusters is not None else (1.0, 0.0)
    freedom = min(_freedom(corrected, fit.basis, clusters, *pair) for pair in {(1.0, 0.0), (within, between)})
    scores = cluster_totals(corrected * fit.residuals, clusters)
    if _only_rounding(scores):
        # Errors of zero would make any estimate certain, so they are taken as the null hypothesis has them.
        shares = np.bincount(clusters, weights**2) / (weights @ weights)
        if abs(fit.coefficient) <= 1e-9 * unit:
            raise UnfitRows(f'nothing is left of "{kind.outcome}" to explain; adjust for less, or add rows.')
        method = "least squares with the errors of the null hypothesis, as the fit is exact"
        sandwich = Uncertainty(abs(fit.coefficient) * float(np.linalg.norm(shares)), freedom, method)
    else:
        errors = "errors for unequal variances (HC2)" if noun == "row" else "cluster-robust errors (CR2)"
        sandwich = Uncertainty(unit * float(np.linalg.norm(scores)), freedom, f"least squares with {errors}")
    modelled, tolerance = fit.classical, TOLERANCE + min(_SLACK / freedom, _MOST_SLACK)
    if variables.clusters is not None:  # the sandwich is then the familiar one
        variance = within * (weights @ weights) + between * np.sum(np.bincount(clusters, weights) ** 2)
        method = "least squares with a random mean for each cluster, whose errors exceed the cluster-robust ones"
        modelled = Uncertainty(unit * math.sqrt(variance), max(freedom, int(clusters.max())), method)
        tolerance = 1 / TOLERANCE
    # Skewness that is the same everywhere does the model's error little harm.
    bend = _skewness(_sign(kind) * scores, freedom) if sandwich.standard_error > modelled.standard_error else 0.0
    return (sandwich, bend) if sandwich.reach(bend) > tolerance * modelled.reach() else (modelled, 0.0)


def _skewness(scores: Array, freedom: float) -> float:
    """Gives the skewness of the scores' sum, where its long tail is against the claim and unlikely in normal data."""
    n = freedom + 1
    if n < 8 or _only_rounding(scores):
        return 0.0
    bend = float(np.sum(scores**3) / (scores @ scores) ** 1.5)
    return bend if -bend > 1.645 * math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3) * n)) else 0.0


def _as_a_share(fit: _Fit, error: Uncertainty, variables: Variables) -> tuple[float, Uncertainty]:
    """Divides a difference by the size of the baseline's mean, whose own error the delta method adds."""
    baseline, units = variables.predictor == 0, variables.units()
    mean, size = float(variables.outcome[baseline].mean()), len(np.unique(units[baseline]))
    of_mean = np.bincount(units, baseline * (variables.outcome - mean)) / baseline.sum() * math.sqrt(size / (size - 1))
    if abs(mean) <= special.stdtrit(size - 1, 0.975) * np.linalg.norm(of_mean):
        raise UnfitRows('the baseline\'s mean may be zero, so it has no shares; remove "relative".')
    of_difference = cluster_totals(fit.weights * fit.residuals, units)
    length = float(np.linalg.norm(of_difference))
    if _only_rounding(of_difference / float(np.abs(fit.weights).max())):
        combined = math.hypot(error.standard_error, fit.coefficient / mean * float(np.linalg.norm(of_mean)))
    else:
        combined = float(
            np.linalg.norm(of_difference * error.standard_error / length - fit.coefficient / mean * of_mean)
        )
    return fit.coefficient / abs(mean), Uncertainty(
        combined / abs(mean), error.freedom, f"{error.method}, by the delta method"
    )


def _only_rounding(errors: Array) -> bool:
    """Whether errors on the scale of the fit's outcome, whose range is 1, are only rounding."""
    return bool(np.abs(errors).max() < 1e-10)


def _corrected_for_leverage(weights: Array, basis: Array, clusters: NDArray[np.intp]) -> Array | None:
    """Multiplies each cluster's weights by the inverse root of I - H, where H is its block of the hat matrix.

    Returns None where the estimate rests on something that one cluster fits exactly, and so leaves no residual of.
    """
    sizes = np.bincount(clusters)
    order, starts = np.argsort(clusters, kind="stable"), sizes.cumsum() - sizes
    corrected, unseen = weights.copy(), 0.0
    for size in np.unique(sizes):  # clusters of one size are done at once
        rows = order[starts[sizes == size, None] + np.arange(size)]
        if size == 1:
            axes, leverages = np.ones((len(rows), 1, 1)), np.einsum("ij,ij->i", basis, basis)[rows]
        else:
            axes, singular, _ = np.linalg.svd(basis[rows], full_matrices=False)
            leverages = singular**2
        along, exact = np.einsum("gra,gr->ga", axes, weights[rows]), leverages > 1 - 1e-9
        factors = 1 / np.sqrt(np.where(exact, np.inf, 1 - leverages))
        corrected[rows] += np.einsum("gra,ga->gr", axes, (factors - 1) * along)
        unseen += float(np.sum(along[exact] ** 2))
    return corrected if unseen <= 1e-9 * (weights @ weights) else None


def _variances(fit: _Fit, clusters: NDArray[np.intp]) -> tuple[float, float]:
    """Divides the residuals' variance into that within the clusters, and that of their true means."""
    sizes, total = np.bincount(clusters), float(fit.residuals @ fit.residuals)
    of_means = float(np.sum(np.bincount(clusters, fit.residuals) ** 2 / sizes))
    variance = total / fit.classical.freedom
    if len(sizes) == len(clusters) or of_means <= 1e-12 * total:
        return variance, 0.0
    within = min(max(total - of_means, 0.0) / (len(clusters) - len(sizes)), variance)
    return within, variance - within


def _freedom(corrected: Array, basis: Array, clusters: NDArray[np.intp], within: float, between: float) -> float:
    """Gives Satterthwaite's degrees of freedom of the sandwich, were these the variances.

    They are tr(M)² / tr(M²), where M is the covariance of the clusters' scores. M is too large to hold, but it is a
    diagonal plus `sides @ middle @ sides.T`.
    """
    from scipy.sparse import csr_array

    def summed(weights: Array) -> Array:
        return np.asarray(csr_array((weights, (clusters, np.arange(len(clusters))))) @ basis)

    if within + between <= 0:
        return math.inf
    share = between / (within + between)
    identity = np.eye(basis.shape[1])
    diagonal, sides, middle = (1 - share) * np.bincount(clusters, corrected**2), summed(corrected), -identity
    if share:
        sums, totals = np.bincount(clusters, corrected), summed(np.ones(len(clusters)))
        diagonal = diagonal + share * sums**2
        sides = np.hstack([sides, sums[:, None] * totals])
        corner = share * totals.T @ totals - (1 - share) * identity
        middle = np.block([[corner, -share * identity], [-share * identity, 0 * identity]])
    own, small = np.einsum("gi,gi->g", sides @ middle, sides), middle @ (sides.T @ sides)
    trace, of_square = diagonal.sum() + own.sum(), diagonal @ diagonal + 2 * diagonal @ own + np.sum(small * small.T)
    return max(1.0, float(trace**2 / of_square)) if trace > 1e-9 * (corrected @ corrected) else math.inf
