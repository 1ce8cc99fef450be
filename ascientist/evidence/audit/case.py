"""One claim under audit, with the rows and observations that bear on it."""

import re
from dataclasses import dataclass

from ascientist.evidence.claims import values
from ascientist.evidence.intervals import Values
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import ClaimResult, Flag, Observation, Results


@dataclass
class Case:
    plan: Plan
    claim: ClaimResult
    results: Results
    rules: int

    @property
    def conditions(self) -> list[str]:
        return self.claim.compared()

    def column(self, condition: str, metric: str) -> Values:
        return values(self.results.trials, condition, metric)

    def seen(self, *kinds: str, condition: str | None = None) -> list[Observation]:
        """Lists the observations of these kinds in the claim's conditions."""
        probes, conditions = self.results.closing.probes, [condition] if condition else self.conditions
        return [s for s in (probes.observations if probes else ()) if s.kind in kinds and s.condition in conditions]

    def claimed(self, seen: Observation) -> bool:
        return seen.metric is None or seen.metric in self.claim.measured()

    def shared(self, seen: Observation) -> bool:
        """Tells whether the claim compares conditions, and the same was seen in all of them."""
        alike = {other.condition for other in self.seen(seen.kind) if other.metric == seen.metric}
        return len(alike) == len(self.conditions) > 1

    def declares(self, condition: str, words: str) -> bool:
        """Tells whether the plan says of this condition that it does such a thing on purpose."""
        said = f"{condition} {self.plan.conditions[condition]} {self.plan.method} {self.plan.unit}"
        return bool(re.search(words, said, re.IGNORECASE))

    def flag(self, check: str, blocks: bool, message: str, about: Observation | str) -> Flag:
        """Makes a flag. `about` gives its cell: an observation, or the name of a condition or mechanism."""
        cell = about.cell if isinstance(about, Observation) else self.results.closing.cells.get(about)
        if cell and f"cell {cell}," not in message:
            message = f"In cell {cell}: {message}"
        return Flag(check=check, severity="block" if blocks else "warn", message=message, cell=cell)
