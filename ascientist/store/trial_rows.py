"""Reading one file of trials, which is untrusted."""

import csv
import io
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from operator import itemgetter

from pydantic import ConfigDict, FiniteFloat, TypeAdapter, ValidationError

from ascientist.errors import AscientistError
from ascientist.lab.trial_files import cell_text, guarded, unguarded
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Trials

_FINITE_FLOATS = TypeAdapter(tuple[FiniteFloat, ...], config=ConfigDict(defer_build=True))
Key = tuple[str, int, int]  # a condition, a setting's place and a seed


class BrokenResults(AscientistError):
    """The notebook and its trial files are not those of a finished stage of the plan."""


@dataclass
class TrialRows:
    plan: Plan
    conditions: Collection[str]
    seeds: list[int]  # in the order of the trials
    values: dict[Key, tuple[float, ...]]  # one for each metric

    def means(self) -> Trials:
        """Each trial's mean over the settings."""
        places = range(len(self.plan.settings()))
        trials = Trials()
        for condition in self.conditions:
            rows = {seed: _mean([self.values[condition, place, seed] for place in places]) for seed in self.seeds}
            trials.add(condition, self.plan.metrics, rows)
        return trials


def read_rows(name: str, content: bytes, plan: Plan, conditions: Collection[str], seeds: list[int]) -> TrialRows:
    """Raises BrokenResults unless the file has every trial that the plan asked for, and no other."""
    try:
        rows = list(_rows(content, plan))
    except (LookupError, ValueError, csv.Error) as error:
        raise BrokenResults(f"{name} has a missing value or one that is not a finite number") from error
    found = dict(rows)
    if len(found) < len(rows) or found.keys() != set(product(conditions, range(len(plan.settings())), seeds)):
        raise BrokenResults(f"{name} does not hold one row for each condition and seed of the plan")
    return TrialRows(plan, conditions, seeds, found)


def read_labels(content: bytes, column: str, seeds: Sequence[int]) -> list[str]:
    """A column that is the same in all rows of a trial, for each of these seeds."""
    reader = csv.DictReader(line.decode() for line in io.BytesIO(content))
    labels = {int(row["seed"]): unguarded(row[guarded(column)]) for row in reader}
    return [labels[seed] for seed in seeds]


def _mean(rows: list[tuple[float, ...]]) -> tuple[float, ...]:
    return rows[0] if len(rows) == 1 else tuple(sum(column) / len(rows) for column in zip(*rows, strict=True))


def _rows(content: bytes, plan: Plan) -> Iterator[tuple[Key, tuple[float, ...]]]:
    """Raises at the first row that is broken."""
    reader = csv.reader(line.decode() for line in io.BytesIO(content))
    places = {name: place for place, name in enumerate(next(reader, []))}
    wanted = itemgetter(*(places[name] for name in ("condition", "seed", *plan.metrics)))
    factors = [places[name] for name in plan.factors]
    settings = {tuple(map(cell_text, setting.values())): place for place, setting in enumerate(plan.settings())}
    for cells in reader:
        if not cells:
            continue
        condition, seed, *texts = wanted(cells)
        setting = settings[tuple(cells[place] for place in factors)] if factors else 0
        yield (condition, setting, int(seed)), _finite_floats(texts)


def _finite_floats(texts: list[str]) -> tuple[float, ...]:
    """Parses each text as `float` does. Raises ValueError unless all are finite numbers."""
    # pydantic gives the same floats several times faster, but it has other rules for underscores and unusual digits.
    if "_" not in "".join(texts):
        try:
            return _FINITE_FLOATS.validate_python(texts)
        except ValidationError:
            pass
    return _FINITE_FLOATS.validate_python([float(text) for text in texts])
