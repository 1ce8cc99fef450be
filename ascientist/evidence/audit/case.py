"""One comparison of a claim under audit, with the rows and observations that bear on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from ascientist.evidence.audit.wording import PLAIN_RULES, result_first
from ascientist.evidence.claims import values
from ascientist.evidence.intervals import Values
from ascientist.lab.factors import level_text
from ascientist.records.plans.claim import AnyOf
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import ClaimResult, Flag, Observation, Results
from ascientist.records.runs.measurements import Measured, Place


@dataclass
class Case:
    plan: Plan
    claim: ClaimResult
    results: Results
    rules: int
    treatment: str = ""  # these two are empty where the claim has none
    baseline: str = ""

    @property
    def conditions(self) -> list[str]:
        return [self.baseline, self.treatment] if self.treatment else self.claim.compared()

    @property
    def reads_words(self) -> bool:
        """Whether words of the plan can excuse a fault, as only plans with no version promise. See words.py."""
        return self.plan.version == 1

    @property
    def decides(self) -> bool:
        """Whether the verdict rests on this treatment. Of several that may win, it need not."""
        return not isinstance(self.claim.treatment, AnyOf) or self.treatment in (self.claim.winners or [self.treatment])

    @cached_property
    def settings(self) -> list[int]:
        """The places in `Plan.settings()` of those that the claim is about."""
        claim = self.claim
        wanted = claim.where | ({claim.factor: claim.levels} if claim.factor else {})
        texts = {
            factor: set(map(level_text, levels if isinstance(levels, list) else [levels]))
            for factor, levels in wanted.items()
            if factor in self.plan.factors  # the others are columns of the items
        }
        return [
            place
            for place, setting in enumerate(self.plan.settings())
            if all(level_text(setting[factor]) in levels for factor, levels in texts.items())
        ]

    def measured(self, condition: str, metric: str, off: str | None = None) -> list[Measured]:
        """Lists the measurements in each of the claim's settings. A plan with no version has none."""
        places = (Place(condition, metric, setting, off) for setting in self.settings)
        return [self.results.measured[place] for place in places if place in self.results.measured]

    def columns(self, condition: str, metric: str, off: str | None = None) -> list[Values]:
        """Lists the values in each of the claim's settings, with the mechanism `off` switched off."""
        if measured := self.measured(condition, metric, off):
            return [each.values.ravel() for each in measured]
        return [values(self.results.knockouts[off] if off else self.results.trials, condition, metric)]

    def column(self, condition: str, metric: str, off: str | None = None) -> Values:
        return np.concatenate(self.columns(condition, metric, off))

    @property
    def noun(self) -> str:
        """What one observation of the claim's metric is called."""
        measured = self.measured(self.conditions[0], self.claim.measured()[0])
        return measured[0].sampling.noun if measured else "trial"

    def observations(self) -> int:
        """Counts the observations in one of the claim's settings; the most, where data sets differ in length."""
        measured = self.measured(self.conditions[0], self.claim.measured()[0])
        return max((each.values.shape[1] for each in measured), default=self.claim.trials)

    def all_observations(self) -> str:
        return f"all {self.observations()} {self.noun}s"

    def seen(self, *kinds: str, condition: str | None = None) -> list[Observation]:
        """Lists the observations of these kinds in the claim's conditions, but none of one other setting alone."""
        probes, conditions = self.results.closing.probes, [condition] if condition else self.conditions
        found = [s for s in (probes.observations if probes else ()) if s.kind in kinds and s.condition in conditions]
        return [s for s in found if s.facts.get("settings") != 1 or s.facts.get("setting") in self.settings]

    def claimed(self, seen: Observation) -> bool:
        return seen.metric is None or seen.metric in self.claim.measured()

    def shared(self, seen: Observation) -> bool:
        """Tells whether the claim compares conditions, and the same was seen in all of them."""
        alike = {other.condition for other in self.seen(seen.kind) if other.metric == seen.metric}
        return len(alike) == len(self.conditions) > 1

    def worded(self, now: str, before: str = "") -> str:
        """Chooses a flag's words. Those of results that rules 1 to 4 judged are compared, and so must stay."""
        return now if self.rules >= PLAIN_RULES else before

    def flag(self, check: str, blocks: bool, message: str, about: Observation | str) -> Flag:
        """Makes a flag. `about` gives its cell: an observation, or the name of a condition or mechanism."""
        cell = about.cell if isinstance(about, Observation) else self.results.closing.cells.get(about)
        message = self.worded(result_first(check, blocks, message, about), message)
        if cell and f"cell {cell}," not in message:
            message = f"In cell {cell}: {message}"
        elif (place := self._in_a_module(about)) and place not in message:
            message = f"In {place}: {message}"
        if (
            isinstance(about, Observation)
            and not self.reads_words
            and (why := self.plan.allowed(about.condition, check))
        ):
            blocks, message = False, f"{message} The plan allows it: {why.rstrip('.')}."
        return Flag(check=check, severity="block" if blocks else "warn", message=message, cell=cell)

    def _in_a_module(self, about: Observation | str) -> str:
        if isinstance(about, Observation):
            return about.in_module
        probes = self.results.closing.probes
        return probes.in_modules.get(about, "") if probes else ""


def cases_of(plan: Plan, claim: ClaimResult, results: Results, rules: int) -> Iterator[Case]:
    """Yields a case for each pair of conditions that the claim compares, or one for all that it is about."""
    if not claim.compared():  # a claim on rows, with no code that makes its numbers
        return
    if not claim.treatments():
        yield Case(plan, claim, results, rules)
    for treatment, baseline in product(claim.treatments(), claim.baselines()):
        if treatment != baseline:
            yield Case(plan, claim, results, rules, treatment, baseline)
