"""Computes a claim's curve, and says what became of the claim in each analysis."""

import math
import warnings
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ascientist.evidence.intervals import Interval, student
from ascientist.evidence.regression import regress
from ascientist.evidence.specifications.neighbours import have_like_neighbours
from ascientist.evidence.specifications.other_columns import OtherColumns, cluster_columns
from ascientist.evidence.specifications.variants import RowClaim, Variant, own_variants
from ascientist.lab.claim_views import rows_where
from ascientist.lab.designs.derived import sources
from ascientist.lab.designs.splitting import MIXING, shuffled
from ascientist.lab.kinds.association import Association
from ascientist.lab.kinds.groups import Groups
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.design import Design
from ascientist.records.runs.specifications import Curve, Fate, Specification, SpecificationKind
from ascientist.text import number

_MOST_CELLS_TO_CHOOSE_ON = 2_000_000
_FEWEST_ROWS_TO_CHOOSE_ON = 2000
_MUCH_WIDER = 1.5  # than the planned interval


class _Computed(NamedTuple):
    interval: Interval
    rows: int
    remark: str = ""
    could_be_chance: bool = False  # among other clusters than the planned ones


def has_a_curve(claim: Claim) -> bool:
    """Tells whether it is one regression, and no choice among several."""
    return bool(claim.outcome) and len(claim.scope.pairs()) == 1 and not (claim.at_least or claim.across)


def sample_of(rows: pd.DataFrame, among: NDArray[np.bool_] | None = None) -> pd.DataFrame:
    """Gives enough of the rows to choose on, in a mixed order."""
    places = np.arange(len(rows)) if among is None else np.flatnonzero(among)
    most = max(_FEWEST_ROWS_TO_CHOOSE_ON, _MOST_CELLS_TO_CHOOSE_ON // rows.shape[1])
    return rows.iloc[places[shuffled(len(places), MIXING)[:most]]].reset_index(drop=True)


def curve_of(place: int, claim: Claim, design: Design, open_rows: pd.DataFrame, rows: pd.DataFrame) -> Curve | None:
    """Tests the claim of this number on `rows` in other ways. None where they do not even point its way.

    Both tables have the design's derived columns. `open_rows` is what `sample_of` gives.
    """
    all_open_rows = open_rows.drop(columns=list(design.derive))
    open_rows, rows = (rows_where(each, claim.scope.where) for each in (open_rows, rows))
    named = [*claim.columns(), *filter(None, [design.cluster])]
    sides = filter(None, [claim.outcome, claim.by, claim.predictor, claim.moderator, claim.weights])
    used = {design.cluster, *claim.adjust, *(source for name in sides for source in sources(name, design.derive))}
    unused = [str(name) for name in rows.columns if name not in used and name not in design.derive]
    kind = cast(RowClaim, claim.kind)
    planned, on_open_rows = (
        Variant("planned", "as planned", kind, each[list(dict.fromkeys(named))], design.cluster)
        for each in (rows, open_rows)
    )
    own = _computed(planned)
    if own is None or own.interval.estimate <= 0:
        return None
    open_rows = open_rows.drop(columns=list(design.derive))
    with warnings.catch_warnings(action="ignore"):  # such as of a constant column, which then gives no estimate
        clusters = cluster_columns(open_rows)
        if claim.scope.where:  # which may leave too few of them to be noticed
            clusters += cluster_columns(all_open_rows)
        others = OtherColumns(on_open_rows, open_rows, unused).variants(planned, rows, clusters)
        pairs = math.comb(open_rows.shape[1], 2) if design.explored else 1
        tried = [_tried(each, own.interval, pairs) for part in (others, own_variants(planned)) for each in part]
        like_neighbours = not claim.randomised and have_like_neighbours(planned, on_open_rows)
    specifications = [
        Specification(
            kind=kind_of_it,
            about=about,
            estimate=found.interval.estimate,
            ci=(found.interval.low, found.interval.high),
            rows=found.rows,
            fate=_fate(own.interval, found, max(len(tried), 1)),
            remark=found.remark,
        )
        for kind_of_it, about, found in [(planned.kind, planned.about, own), *tried]
        if found
    ]
    own_cluster = f"within each {design.cluster}"  # which a fact of whole clusters does not have
    not_computed = {about: kind for kind, about, found in tried if not found and about != own_cluster}
    return Curve(claim=place, specifications=specifications, not_computed=not_computed, like_neighbours=like_neighbours)


def _fate(planned: Interval, found: _Computed, tries: int) -> Fate:
    """A claim falls on evidence that most of its effect has gone, and never for want of rows alone."""
    other = found.interval
    if other.corrected(tries).high < 0:
        return "reverses"
    if found.could_be_chance:
        return "undecided"
    if other.low > 0 or other.estimate >= planned.estimate / 2:
        return "stands"
    return "falls" if other.high < planned.estimate else "undecided"


def _tried(variant: Variant, planned: Interval, pairs: int) -> tuple[SpecificationKind, str, _Computed | None]:
    found = _computed(variant)
    if found and variant.kind == "cluster":
        found = found._replace(could_be_chance=_could_be_chance(variant, found.interval, planned, pairs))
    return variant.kind, variant.about, found


def _could_be_chance(clustered: Variant, found: Interval, planned: Interval, pairs: int) -> bool:
    """Tells whether chance among these clusters could explain a claim that was chosen from so many pairs of columns.

    The open rows lie in the same clusters, so only the differences within them are a fresh test.
    """
    if found.low <= 0:
        return found.high - found.low > _MUCH_WIDER * (planned.high - planned.low)
    if found.corrected(max(pairs, 1)).low > 0:
        return False
    claim = replace(clustered.claim, adjust=[*clustered.claim.adjust, cast(str, clustered.cluster)])
    within = _computed(replace(clustered, claim=claim))
    return within is None or within.interval.low <= 0


def _computed(variant: Variant) -> _Computed | None:
    fit = regress(variant.claim, variant.rows, variant.cluster)
    if fit.fault:
        return None
    found = _Computed(fit.interval(), fit.rows) if variant.model == "linear" else _generalised(variant, fit.freedom)
    return found if found and math.isfinite(found.interval.high - found.interval.low) else None


def _generalised(variant: Variant, freedom: float) -> _Computed | None:
    """Fits a logistic or Poisson model with robust errors. Its mean slope has the units of the planned estimate."""
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    claim = variant.claim
    variables = claim.variables(variant.rows, variant.cluster)
    if variables.within_clusters or (isinstance(claim, Groups) and claim.relative):
        return None
    spread, rows = float(variables.predictor.std()), len(variables.outcome)
    terms = [variables.centred(variables.predictor) / spread, np.ones(rows), variables.adjustment() * rows**0.5]
    family = families.Binomial() if variant.model == "logistic" else families.Poisson()
    model = GLM(variables.outcome, np.column_stack(terms), family=family, var_weights=variables.weights)
    try:
        fitted = model.fit(cov_type="cluster", cov_kwds={"groups": variables.units()})
    except (ValueError, np.linalg.LinAlgError):
        return None
    slope, error = float(fitted.params[0]), float(fitted.bse[0])
    if not (fitted.converged and error > 0 and abs(slope) < 5):  # the last is a group with no event at all
        return None
    factor = variables.mean(family.variance(fitted.mu)) / spread
    sign = -1 if isinstance(claim, Association) and claim.direction == "negative" else 1
    ratio = "odds ratio" if variant.model == "logistic" else "rate ratio"
    remark = f"{ratio} {number(math.exp(slope / spread))}" if abs(slope / spread) < 20 else ""
    return _Computed(student(sign * slope * factor, error * factor, freedom, variant.model), rows, remark)
