"""The means that a claim's estimate compares, which its answer quotes."""

from collections.abc import Sequence

import numpy as np

from ascientist.evidence.selection import Selection
from ascientist.lab.claim_views import rows_where
from ascientist.lab.kinds.groups import Groups
from ascientist.lab.kinds.scope import only
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.claim_answers import deciding_comparison, deciding_setting
from ascientist.records.runs.finding import ClaimResult, Results


def with_means(plan: Plan, claims: Sequence[ClaimResult], results: Results) -> list[ClaimResult]:
    return [claim.model_copy(update={"means": _means(plan, claim, results)}) for claim in claims]


def _means(plan: Plan, claim: ClaimResult, results: Results) -> list[float]:
    """Gives none where the estimate does not follow from plain means, as a typical level's or an adjusted one."""
    setting = deciding_setting(claim)
    is_estimated = claim.estimate or claim.ci != (None, None)
    if claim.across or claim.adjust or (claim.at_least and setting is None) or not is_estimated:
        return []
    kind, where = deciding_comparison(claim), {**claim.scope.where, **only(setting or {})}
    if isinstance(kind, Groups) and results.rows is not None:
        variables = kind.variables(rows_where(results.rows, where), plan.design.cluster)
        return [variables.mean(variables.outcome, variables.predictor == group) for group in (1, 0)]
    selection = Selection(plan, results)
    terms = [term for contrast in kind.contrasts(1) for term in contrast.terms]
    found = [selection.of(term.condition, claim.metric, {**where, **(term.at or {})}) for term in terms]
    if not all(found):
        return []
    return [float(np.mean([measured.values.mean() for measured in settings])) for settings in found]
