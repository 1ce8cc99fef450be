"""The statistics of a plan on the researcher's own table of trials. It needs no study."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ascientist.errors import InputError
from ascientist.evidence.claims import judge_claims, plan_verdict
from ascientist.experiments.planning.plan_file import plan_for_analysis
from ascientist.experiments.tables.trial_table import as_table, checked_trials, read_table
from ascientist.records.runs.finding import Analysis, Closing, Results


def analyse(
    plan: Mapping[str, Any] | str | PathLike[str], rows: Any, *, test_share: float = 0.0, decimal: str | None = None
) -> Analysis:
    """The verdict on a plan's claims. Raises InputError for a plan or a table that cannot give one.

    `plan` is a dict or the path of a plan.yaml. `rows` is a list of dicts, a DataFrame or the path of a CSV file, with
    `condition`, `seed` and the metrics. Where the trials split one data set again and again, `test_share` is the share
    of its rows that each holds out. `decimal` is "." or ",", for a table whose numbers do not show which.
    """
    if not 0 <= test_share < 1:
        raise InputError(f"The test share must be at least 0 and under 1, such as 0.25; not {test_share}.")
    checked = plan_for_analysis(Path(plan).expanduser() if isinstance(plan, str | PathLike) else plan)
    table = read_table(Path(rows).expanduser()) if isinstance(rows, str | PathLike) else as_table(rows)
    resampled = dict.fromkeys(checked.conditions, test_share / (1 - test_share))
    closing = Closing(stage="full", files={}, mechanism_calls={}, resampled=resampled, versions={})
    claims = judge_claims(checked, Results(closing, checked_trials(table, checked, decimal), {}))
    return Analysis(verdict=plan_verdict(claims), claims=claims)
