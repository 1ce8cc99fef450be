"""Reading a stage's results from its executed notebook and trial files. Both are untrusted."""

import csv
import hashlib
import io
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import product
from operator import itemgetter
from typing import Any

from pydantic import ConfigDict, FiniteFloat, TypeAdapter, ValidationError

from ascientist.errors import AscientistError
from ascientist.lab.protocol import CLOSING_KEY, TRIALS_CELL, knockout_file, trials_file
from ascientist.lab.trial import seeds
from ascientist.records.plans.plan import Plan, StageName
from ascientist.records.runs.finding import Closing, Results, Trials

_FINITE_FLOATS = TypeAdapter(tuple[FiniteFloat, ...], config=ConfigDict(defer_build=True))


class BrokenResults(AscientistError):
    """The notebook and its trial files are not those of a finished stage of the plan."""


def closing_record(notebook: Mapping[str, Any]) -> Closing:
    try:
        cell = next(cell for cell in notebook["cells"] if cell.get("id") == TRIALS_CELL)
        shown = [output["metadata"] for output in cell["outputs"] if CLOSING_KEY in output.get("metadata", {})]
        return Closing.model_validate(shown[-1][CLOSING_KEY])
    except (StopIteration, LookupError, ValueError) as error:
        raise BrokenResults("the notebook did not run to the end of its trials") from error


def read_results(closing: Closing, files: Mapping[str, bytes], plan: Plan, stage: StageName, run_seed: int) -> Results:
    """Returns the trials, once it is certain that they are every trial that the plan asked for, and no other."""
    if closing.stage != stage:
        raise BrokenResults(f"the notebook ran the stage {closing.stage}, not {stage}")
    expected = seeds(run_seed, stage, plan.stage(stage).trials)

    def table(name: str, conditions: Collection[str]) -> Trials:
        if name not in files or hashlib.sha256(files[name]).hexdigest() != closing.files.get(name):
            raise BrokenResults(f"{name} is missing or is not the file that the notebook wrote")
        try:
            rows = list(_rows(files[name], plan.metrics))
        except (LookupError, ValueError, csv.Error) as error:
            raise BrokenResults(f"{name} has a missing value or one that is not a finite number") from error
        found = dict(rows)
        if len(found) < len(rows) or found.keys() != set(product(conditions, expected)):
            raise BrokenResults(f"{name} does not hold one row for each condition and seed of the plan")
        trials = Trials()
        for condition in conditions:
            trials.add(condition, plan.metrics, {seed: found[condition, seed] for seed in expected})
        return trials

    knocked_out = _knocked_out(plan)
    return Results(
        closing=closing,
        trials=table(trials_file(stage), plan.conditions),
        knockouts={name: table(knockout_file(stage, name), treated) for name, treated in knocked_out.items()},
    )


def result_files(plan: Plan, stage: StageName) -> list[str]:
    return [trials_file(stage), *(knockout_file(stage, name) for name in _knocked_out(plan))]


def _knocked_out(plan: Plan) -> dict[str, set[str]]:
    """Maps each claimed mechanism to the treatments that are run again without it."""
    treated: dict[str, set[str]] = {}
    for claim in plan.claims:
        if claim.mechanism:
            treated.setdefault(claim.mechanism, set()).add(claim.treatment)
    return treated


def _rows(content: bytes, metrics: Iterable[str]) -> Iterator[tuple[tuple[str, int], tuple[float, ...]]]:
    """Yields each row's condition and seed, with its values. Raises at the first row that is broken."""
    reader = csv.reader(line.decode() for line in io.BytesIO(content))
    places = {name: place for place, name in enumerate(next(reader, []))}
    wanted = itemgetter(*(places[name] for name in ("condition", "seed", *metrics)))
    for cells in reader:
        if not cells:
            continue
        condition, seed, *texts = wanted(cells)
        yield (condition, int(seed)), _finite_floats(texts)


def _finite_floats(texts: list[str]) -> tuple[float, ...]:
    """Parses each text as `float` does. Raises ValueError unless all are finite numbers."""
    # pydantic gives the same floats several times faster, but it has other rules for underscores and unusual digits.
    if "_" not in "".join(texts):
        try:
            return _FINITE_FLOATS.validate_python(texts)
        except ValidationError:
            pass
    return _FINITE_FLOATS.validate_python([float(text) for text in texts])
