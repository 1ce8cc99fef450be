"""A stage's rows as the last cells of its notebook read them, with the same statistics as the verdict."""

import csv
import io
import json
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ascientist.errors import InputError, suggest
from ascientist.evidence.claims import judge_claims
from ascientist.evidence.intervals import Values
from ascientist.evidence.selection import Selection
from ascientist.lab.claim_views import rows_where
from ascientist.lab.factors import DATASET, Level
from ascientist.lab.kinds.base import Where
from ascientist.lab.kinds.rows import as_numbers, in_group
from ascientist.lab.protocol import knockout_file, rows_file, trials_file
from ascientist.lab.trial_files import variants_of
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import ClaimResult, Closing, Results, Trials
from ascientist.records.runs.measurements import Measured
from ascientist.records.runs.stage_result import CURRENT_RULES, LONG_MEMORY_RULES
from ascientist.reports.notebook.pictures import Picture, claim_picture, metric_picture
from ascientist.store.measuring import measure
from ascientist.store.trial_rows import read_rows
from ascientist.text import number

if TYPE_CHECKING:
    import pandas as pd

    from ascientist.lab.results import Handed, ObservedRows, StageRows

_SAME = 1e-6  # of an interval's width


class CheckedRows:
    def __init__(self, plan: Plan, results: Results, claims: Sequence[ClaimResult] | None = None) -> None:
        """`claims` spares judging the results again, where that has been done."""
        self.plan = plan
        self.results = results
        self._claims = claims
        self._selection = Selection(plan, results)

    @classmethod
    def of(
        cls, results: "StageRows | ObservedRows | CheckedRows", look: int = 1, other_p: Sequence[float] = ()
    ) -> "CheckedRows":
        """Reads what `lab.run_trials` returned.

        `look` says which look at the sealed rows a full stage is, and `other_p` what was tested together with it.
        """
        if isinstance(results, CheckedRows):
            return results
        plan = _plan_of(results.handed.plan)
        found = _results_of(plan, results.handed)
        if found.closing.stage == "full":
            found.look, found.other_p = look, other_p
        return cls(plan, found)

    @cached_property
    def claims(self) -> Sequence[ClaimResult]:
        return judge_claims(self.plan, self.results) if self._claims is None else self._claims

    def values(self, condition: str, metric: str, where: Where | None = None) -> Values:
        """Gives a value for each observation, in the same order for every condition: its mean over the settings."""
        columns = [each.values.mean(axis=0) for each in self._measured(condition, metric, where)]
        if len(set(map(len, columns))) > 1:
            raise InputError('The data sets differ in their rows. Choose one, as in where={"dataset": ["wine"]}.')
        return np.asarray(np.mean(columns, axis=0))

    def clusters(self, condition: str, metric: str, where: Where | None = None) -> NDArray[np.intp]:
        """Numbers each observation's cluster. Where the design declares none, each is its own."""
        first = self._measured(condition, metric, where)[0]
        return np.arange(first.values.shape[1]) if first.sampling.clusters is None else first.sampling.clusters

    def test_share(self, metric: str, where: Where | None = None) -> float:
        """Gives the test rows for each training row where the trials split the same data anew, and otherwise 0."""
        found = [each for name in self.plan.conditions for each in self._measured(name, metric, where)]
        return max(each.sampling.test_share for each in found)

    def table(self, columns: Sequence[str], where: Where | None = None) -> "pd.DataFrame":
        """Gives these columns of a design of observations, in the rows that have a value in each."""
        assert self.results.rows is not None
        table = rows_where(self.results.rows, where or {})[list(columns)].dropna().infer_objects()
        mixed = [name for name in columns if table[name].dtype == object]
        return table.astype({name: str if as_numbers(table[name]) is None else float for name in mixed})

    @staticmethod
    def in_group(column: "pd.Series", name: Level) -> NDArray[np.bool_]:
        return in_group(column, name)

    def test(self, claim: int, by_hand: tuple[float, float] | None = None) -> str:
        """Applies the verdict's test to the claim of this number, and says whether it gives the interval `by_hand`."""
        result = self._claim(claim)
        lines = [f"Verdict: {result.verdict}. {result.figures()}.", f"The test: {result.method}."]
        if result.look > 1:
            lines.append(f"It is widened for being look {result.look} at the sealed data.")
        if result.tested_with:
            lines.append("Its p is corrected by Benjamini and Hochberg's method for what was tested together with it.")
        if by_hand is None:
            return "\n".join(lines)
        low, high = by_hand
        ends = np.array(result.ci, dtype=float)
        is_same = np.allclose(ends, by_hand, rtol=0, atol=_SAME * abs(high - low))
        agreement = "the same interval" if is_same else "another interval than the plain one, and it is what counts"
        return "\n".join([f"By hand: 95% interval {number(low)} to {number(high)}.", *lines, f"That is {agreement}."])

    def figure(self, claim: int) -> Picture:
        return claim_picture(self.plan, self._claim(claim), self.results)

    def figure_of(self, metric: str) -> Picture:
        self._check_name(metric, list(self.plan.metrics), "metric")
        return metric_picture(self.plan, metric, self.results)

    def _claim(self, claim: int) -> ClaimResult:
        if not 1 <= claim <= len(self.plan.claims):
            raise InputError(f"There is no claim {claim}. The plan has {len(self.plan.claims)}, counted from 1.")
        return self.claims[claim - 1]

    def _measured(self, condition: str, metric: str, where: Where | None) -> list[Measured]:
        self._check_name(condition, list(self.plan.conditions), "condition")
        self._check_name(metric, list(self.plan.metrics), "metric")
        if not (found := self._selection.of(condition, metric, where or {})):
            raise InputError(f"No trial has {where}. Choose other levels, or run more trials.")
        return found

    @staticmethod
    def _check_name(name: str, known: list[str], noun: str) -> None:
        if name not in known:
            raise InputError(f'There is no {noun} "{name}"; {suggest(name, known)}')


def _plan_of(values: dict[str, Any]) -> Plan:
    """The plan of a notebook's set-up cell, which has no prose."""
    design, claims = values.get("design", {}), values.get("claims", [])
    mechanisms = values.get("switched_off") or [claim["mechanism"] for claim in claims if claim.get("mechanism")]
    over = dict(values.get("over", {}))
    if design.get("data") and isinstance(design["data"], list):
        del over[DATASET]  # a factor that the design makes
    kept = {key: values[key] for key in ("version", "design", "metrics", "claims", "stages") if key in values}
    named = {"conditions": dict.fromkeys(values["conditions"], "-"), "mechanisms": dict.fromkeys(mechanisms, "-")}
    return Plan.model_validate({"title": "-", "hypothesis": "-", "unit": "-", "over": over, **kept, **named})


def _results_of(plan: Plan, handed: "Handed") -> Results:
    """As the host reads them, but for whatever seeds and number of trials the notebook was given."""
    closing = Closing.model_validate(handed.closing)
    results = Results(closing, Trials(), {})
    if plan.design.kind == "observations":
        import pandas as pd

        results.rows = pd.DataFrame(json.loads(handed.files[rows_file(closing.stage)]))
        return results
    trials = csv.DictReader(io.StringIO(handed.files[trials_file(closing.stage)].decode()))
    seeds = list(dict.fromkeys(int(row["seed"]) for row in trials))
    conditions: dict[str | None, list[str]] = {}  # by the mechanism that is off
    for condition, off in variants_of(handed.plan):
        conditions.setdefault(off, []).append(condition)
    tables = {}
    for off, names in conditions.items():
        name = knockout_file(closing.stage, off) if off else trials_file(closing.stage)
        tables[off] = read_rows(name, handed.files[name], plan, names, seeds)
    results.trials = tables[None].means()
    results.knockouts = {off: rows.means() for off, rows in tables.items() if off}
    if plan.version == 2:
        # A stored notebook of a forecast must print its own interval again.
        is_earlier = plan.design.split.by == "time" and not handed.plan.get("long_memory")
        rules = LONG_MEMORY_RULES - 1 if is_earlier else CURRENT_RULES
        results.measured, results.trivial = measure(plan, closing, tables, handed.files, rules)
    return results
