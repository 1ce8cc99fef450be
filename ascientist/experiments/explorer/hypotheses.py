"""From a stated claim to a pattern that can be tested: it is checked and measured on the open rows alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from pydantic import ValidationError

from ascientist.evidence import restating
from ascientist.evidence.regression import regress
from ascientist.evidence.row_faults import row_faults
from ascientist.evidence.specifications.curve import curve_of, has_a_curve, sample_of
from ascientist.evidence.specifications.variants import RowClaim
from ascientist.experiments.explorer import doubts
from ascientist.lab.claim_views import figure_of_rows, rows_where
from ascientist.lab.designs.derived import BadFormula, names_in, sources, with_derived
from ascientist.lab.figures import Figure
from ascientist.lab.kinds import ROW_KINDS
from ascientist.lab.kinds.rows import as_numbers
from ascientist.lab.kinds.wording import as_words
from ascientist.records.base import faults
from ascientist.records.exploring.exploration import SetAside, TableExploration
from ascientist.records.exploring.pattern import Pattern
from ascientist.records.plans.claim import Claim
from ascientist.records.runs.claim_answers import claim_relation, scale_of, sentence
from ascientist.text import count

_NEGLIGIBLE = 0.05  # a correlation
_TESTS = [kind.test for kind in ROW_KINDS]
_NOT_THE_CLAIMS_TO_SAY = {
    "binary": 'its outcome has other values than 0 and 1; remove "binary", or derive a column such as visits > 0.',
    "randomised": 'remove "randomised", and give --randomised COLUMN. It holds only for a comparison of all rows '
    "with no control.",
}


class Unfit(ValueError):
    """The hypothesis cannot be tested as it is written. The message says why, and what to do."""


class Stated(NamedTuple):
    """A hypothesis as its author wrote it."""

    claim: Mapping[str, Any]
    derive: Mapping[str, str]
    reason: str = ""


@dataclass
class Vetted:
    pattern: Pattern
    reason: str
    figure: Figure | None


class Vetting:
    def __init__(self, exploration: TableExploration, open_rows: pd.DataFrame, table: pd.DataFrame) -> None:
        """Of the whole table it learns only whether an outcome is 0 and 1, and whether its formula drops rows."""
        self._exploration = exploration
        self._table = table
        self._rows = open_rows

    def check(self, stated: Stated) -> tuple[Pattern, pd.DataFrame]:
        """Gives the bare pattern, and the open rows with its derived columns. Raises Unfit."""
        exploration = self._exploration
        if stated.claim.get("test") not in _TESTS:
            raise Unfit(f'its "test" must be one of {", ".join(_TESTS)}.')
        own = {name: formula for name, formula in stated.derive.items() if name not in exploration.design.derive}
        try:
            claim = Claim.model_validate({"min_effect": 0.0, **stated.claim})
            derive = exploration.design.derive | _needed(claim.columns(), own)
            rows = with_derived(self._rows, derive)
        except ValidationError as error:
            raise Unfit(faults(error)[0][1].removeprefix('"the top level": ')) from None
        except BadFormula as fault:
            raise Unfit(str(fault)) from None
        if not has_a_curve(claim):
            raise Unfit("it compares several things at once; write one hypothesis for each comparison.")
        if undefined := doubts.undefined_formula(rows, _needed(claim.columns(), own)):
            raise Unfit(undefined)
        declared = self._declared(claim, _needed([claim.outcome], derive))
        for key, fix in _NOT_THE_CLAIMS_TO_SAY.items():
            if getattr(claim, key) and not declared.get(key, True):
                raise Unfit(fix)
        claim = claim.model_copy(update=declared)
        design = exploration.design.model_copy(update={"derive": derive})
        pattern = Pattern(exploration=exploration.id, design=design, claim=claim)
        problems = [what for _, what in pattern.plan().contradictions()] or row_faults(claim, rows, design.cluster)
        if problems:
            raise Unfit(" ".join([*problems, *self._on_the_cluster(claim), *_on_where(claim)]))
        return pattern, rows

    def vet(self, stated: Stated) -> Vetted | SetAside:
        """Raises Unfit. Where nobody may look at the rows, the pattern says nothing of them."""
        pattern, rows = self.check(stated)
        claim, design = pattern.claim, pattern.design
        sample = sample_of(rows)
        in_scope = rows_where(sample, claim.scope.where)
        if reason := restating.restatement(claim, in_scope, design.derive):
            return SetAside(hypothesis=claim_relation(claim), reason=f"That only restates a column: {reason}.")
        if formula := restating.formula_of(claim, in_scope, design.derive):
            pattern.limits.append(f"The relation may be one of arithmetic, since {formula.sentence()}.")
        kind, own_rows = cast(RowClaim, claim.kind), rows_where(rows, claim.scope.where)
        variables = kind.variables(own_rows, design.cluster)
        ratio = float(variables.outcome.std() / variables.predictor.std())
        pattern.negligible = 0.0 if claim.relative else _NEGLIGIBLE * ratio
        exploration = self._exploration
        columns = {source for name in claim.columns() for source in sources(name, design.derive)}
        tested_rows = rows.dropna(subset=list(claim.columns()))  # a formula may have made gaps of the codes
        pattern.limits += doubts.on_codes(tested_rows, sorted(columns - {claim.by, *claim.where}))
        if claim.binary:
            tested_share = exploration.sealed_rows / exploration.open_rows if exploration.shows_rows else 1.0
            pattern.limits += doubts.on_rare_events(claim.outcome, variables.outcome, tested_share)
        pattern.cautions = list(pattern.limits)
        if not exploration.shows_rows:
            return Vetted(pattern, stated.reason, None)
        fit = regress(kind, own_rows, design.cluster)
        found = kind.found(fit.estimate, [], scale_of(pattern.plan(), claim))
        pattern.estimate = fit.estimate
        pattern.seen = f"{sentence(found)} That rests on {count(fit.rows, 'row')}; only sealed ones can confirm it."
        if curve := curve_of(1, claim, design, sample, sample):
            pattern.flips = curve.flips(claim)
            pattern.cautions += pattern.flips
            if (asked := curve.having("asks", claim)) and fit.interval().low > 0 and not pattern.flips:
                pattern.cautions.append(as_words(f"It is in doubt {asked[0].about}: {asked[0].figures(claim)}."))
        return Vetted(pattern, stated.reason, figure_of_rows(claim.model_dump(), rows))

    def _on_the_cluster(self, claim: Claim) -> list[str]:
        design = self._exploration.design
        if design.cluster and sources(design.cluster, design.derive) & {claim.by, claim.moderator, *claim.where}:
            return [f"Rows with the same {design.cluster} count as one, unless --cluster names another column or none."]
        return []

    def _declared(self, claim: Claim, formulas: Mapping[str, str]) -> dict[str, Any]:
        """What the researcher declared of the table, and what the outcome's values settle.

        Within a part of the rows or beside a control, which the treatment may have moved, nothing is called a cause.
        """
        exploration, table = self._exploration, with_derived(self._table, formulas)
        if claim.outcome not in table or (outcome := as_numbers(table[claim.outcome])) is None:
            return {}  # which is refused for that
        is_binary = bool(np.isin(outcome[np.isfinite(outcome)], (0, 1)).all())
        was_measured = table[sorted(sources(claim.outcome, formulas))].notna().all(axis=1)
        drops_rows = bool(table[claim.outcome][was_measured].isna().any())
        is_plain = not (claim.where or claim.adjust or claim.moderator or drops_rows)
        is_randomised = is_plain and (claim.by or claim.predictor) in exploration.randomised
        return {"weights": claim.weights or exploration.weights, "binary": is_binary, "randomised": is_randomised}


def _on_where(claim: Claim) -> list[str]:
    if any(str(value).startswith(("<", ">")) for value in claim.where.values()):
        return ['"where" takes values and no comparison. Derive a column, as in old: age > 60, and write {old: 1}.']
    return []


def _needed(names: list[str], formulas: Mapping[str, str]) -> dict[str, str]:
    """Keeps the formulas that these columns need, in their order."""
    wanted = set(names)
    for name in reversed(list(formulas)):
        if name in wanted:
            wanted.update(names_in(name, formulas[name]))
    return {name: formula for name, formula in formulas.items() if name in wanted}
