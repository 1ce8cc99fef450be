"""Reading a stage's results from its executed notebook and trial files. Both are untrusted."""

import csv
import hashlib
import io
from collections.abc import Mapping
from typing import Any

from ascientist.errors import AscientistError
from ascientist.lab.protocol import CLOSING_KEY, TRIALS_CELL, knockout_file, trials_file
from ascientist.lab.trial import seeds
from ascientist.records.finding import Closing, Results, Row
from ascientist.records.plan import Plan, StageName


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
    """The rows, once it is certain that they are every trial that the plan asked for, and no other."""
    if closing.stage != stage:
        raise BrokenResults(f"the notebook ran the stage {closing.stage}, not {stage}")
    expected = seeds(run_seed, stage, plan.stage(stage).trials)

    def table(name: str, conditions: set[str]) -> list[Row]:
        if name not in files or hashlib.sha256(files[name]).hexdigest() != closing.files.get(name):
            raise BrokenResults(f"{name} is missing or is not the file that the notebook wrote")
        rows = _rows(name, files[name], plan)
        wanted = sorted((condition, seed) for condition in conditions for seed in expected)
        if sorted((row.condition, row.seed) for row in rows) != wanted:
            raise BrokenResults(f"{name} does not hold one row for each condition and seed of the plan")
        return rows

    knocked_out = _knocked_out(plan)
    return Results(
        closing=closing,
        rows=table(trials_file(stage), set(plan.conditions)),
        knockouts={name: table(knockout_file(stage, name), treated) for name, treated in knocked_out.items()},
    )


def result_files(plan: Plan, stage: StageName) -> list[str]:
    return [trials_file(stage), *(knockout_file(stage, name) for name in _knocked_out(plan))]


def _knocked_out(plan: Plan) -> dict[str, set[str]]:
    """Each claimed mechanism, and the treatments that are run again without it."""
    treated: dict[str, set[str]] = {}
    for claim in plan.claims:
        if claim.mechanism:
            treated.setdefault(claim.mechanism, set()).add(claim.treatment)
    return treated


def _rows(name: str, content: bytes, plan: Plan) -> list[Row]:
    try:
        rows = [
            Row(condition=line["condition"], seed=int(line["seed"]), metrics={m: float(line[m]) for m in plan.metrics})
            for line in csv.DictReader(io.StringIO(content.decode()))
        ]
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise BrokenResults(f"{name} has a missing value or one that is not a finite number") from error
    return rows
