"""Reading a stage's results from its executed notebook and trial files. Both are untrusted."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ascientist.lab.protocol import (
    CLOSING_KEY,
    MAX_TRIALS,
    TRIALS_CELL,
    answers_file,
    knockout_file,
    predictions_file,
    rows_file,
    trials_file,
)
from ascientist.lab.seeds import seeds
from ascientist.lab.trial_files import variants_of
from ascientist.records.plans.plan import Plan, StageName
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs.draw import Draw
from ascientist.records.runs.finding import Closing, Results, Trials
from ascientist.records.runs.run import Run
from ascientist.records.runs.stage_result import CURRENT_RULES
from ascientist.store.trial_rows import BrokenResults as BrokenResults
from ascientist.store.trial_rows import TrialRows, read_rows

if TYPE_CHECKING:
    import pandas as pd


def closing_record(notebook: Mapping[str, Any]) -> Closing:
    try:
        cell = next(cell for cell in notebook["cells"] if cell.get("id") == TRIALS_CELL)
        shown = [output["metadata"] for output in cell["outputs"] if CLOSING_KEY in output.get("metadata", {})]
        return Closing.model_validate(shown[-1][CLOSING_KEY])
    except (StopIteration, LookupError, ValueError) as error:
        raise BrokenResults("the notebook did not run to the end of its trials") from error


def read_results(
    closing: Closing,
    files: Mapping[str, bytes],
    plan: Plan,
    stage: StageName,
    draw: Draw,
    opened: Sequence[Dataset] = (),
) -> Results:
    """Returns the trials, once it is certain that they are every trial that the plan asked for, and no other."""
    if closing.stage != stage:
        raise BrokenResults(f"the notebook ran the stage {closing.stage}, not {stage}")
    for name in result_files(plan, stage, draw.rules):
        if name not in files or hashlib.sha256(files[name]).hexdigest() != closing.files.get(name):
            raise BrokenResults(f"{name} is missing or is not the file that the notebook wrote")
    if [each.data for each in closing.held] != plan.design.tables:
        raise BrokenResults("the notebook did not run on the tables of the plan's design")
    results = Results(closing, Trials(), {}, look=draw.look, opened=opened, tuned=draw.tuned, tries=draw.tries)
    results.other_p = draw.other_p
    if plan.design.kind == "observations":
        results.rows = _observed_rows(rows_file(stage), files[rows_file(stage)], plan)
        return results
    expected = seeds(draw.seed, stage, _trials(plan, stage, closing), draw.spread)
    tables: dict[str | None, TrialRows] = {}
    for off, conditions in [(None, list(plan.conditions)), *_knocked_out(plan, draw.rules).items()]:
        name = knockout_file(stage, off) if off else trials_file(stage)
        tables[off] = read_rows(name, files[name], plan, conditions, expected)
    results.trials = tables[None].means()
    results.knockouts = {off: rows.means() for off, rows in tables.items() if off}
    if plan.version == 2:
        from ascientist.store.measuring import measure

        results.measured, results.trivial = measure(plan, closing, tables, files, draw.rules)
    return results


def result_files(plan: Plan, stage: StageName, rules: int = CURRENT_RULES) -> list[str]:
    if plan.design.kind == "observations":
        return [rows_file(stage)]
    names = [trials_file(stage), *(knockout_file(stage, name) for name in _knocked_out(plan, rules))]
    if any(metric.score for metric in plan.metrics.values()):
        names.append(answers_file(stage) if plan.design.kind == "items" else predictions_file(stage))
    return names


def files_of_the_result(run: Run) -> list[str]:
    return result_files(run.plan, run.stage, run.draw(run.stage).rules)


def _trials(plan: Plan, stage: StageName, closing: Closing) -> int:
    """The data settle how many there are of `all` items, and how many origins a forecast can have."""
    design, planned = plan.design, plan.stage(stage).count
    if design.split.by == "time" or not planned:
        planned = closing.held[0].given
    if not 0 < planned * design.repeats <= MAX_TRIALS:
        raise BrokenResults("the notebook did not run the plan's number of trials")
    return planned * design.repeats


def _knocked_out(plan: Plan, rules: int) -> dict[str, list[str]]:
    """Maps each mechanism to the treatments that are run again without it."""
    treated: dict[str, list[str]] = {}
    for name, off in variants_of({**plan.written(), "switched_off": plan.switched_off(rules)}):
        if off:
            treated.setdefault(off, []).append(name)
    return {mechanism: sorted(names) for mechanism, names in treated.items()}


def _observed_rows(name: str, content: bytes, plan: Plan) -> "pd.DataFrame":
    import pandas as pd

    wanted = [column for claim in plan.claims for column in claim.columns()]
    wanted += [plan.design.cluster] if plan.design.cluster else []
    try:
        columns = json.loads(content)
        return pd.DataFrame({column: columns[column] for column in wanted})
    except (LookupError, ValueError, TypeError, RecursionError) as error:
        raise BrokenResults(f"{name} does not hold the columns that the claims name") from error
