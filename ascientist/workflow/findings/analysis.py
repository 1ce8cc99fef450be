"""The statistics of a plan on the researcher's own table of trials. It needs no study."""

import sys
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from ascientist.errors import InputError
from ascientist.evidence.claims import judge_claims, plan_verdict
from ascientist.experiments.planning.plan_file import plan_for_analysis
from ascientist.experiments.tables.declaring import declared
from ascientist.experiments.tables.given_tables import as_table, read_table
from ascientist.experiments.tables.trial_table import checked_trials, wanted_by
from ascientist.records.runs.finding import Analysis, Closing, Results
from ascientist.text import one_line


def analyse(
    plan: Mapping[str, Any] | str | PathLike[str],
    rows: Any,
    *,
    test_share: float = 0.0,
    decimal: str | None = None,
    condition: str | None = None,
    seed: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
    skip: Sequence[int] | None = None,
) -> Analysis:
    """The verdict on a plan's claims. Raises InputError for a plan or a table that cannot give one.

    `plan` is a dict or the path of a plan.yaml. `rows` is a list of dicts, a DataFrame, the path of a table, or that of
    lm-evaluation-harness's output folder. `condition` and `seed` name those columns, where they are called otherwise.
    Where the trials split one data set again and again, `test_share` is the share of its rows that each holds out.
    The other options say how a table is read, as the command's do. Notices also go to standard error.
    """
    if not 0 <= test_share < 1:
        raise InputError(f"The test share must be at least 0 and under 1, such as 0.25; not {test_share}.")
    options = declared(encoding=encoding, separator=separator, sheet=sheet, header=header, skip=skip, decimal=decimal)
    checked = plan_for_analysis(Path(plan).expanduser() if isinstance(plan, str | PathLike) else plan)
    wanted = wanted_by(checked, condition, seed)
    if isinstance(rows, str | PathLike):
        table = read_table(Path(rows).expanduser(), options, wanted.header_likeness, wanted.measures)
    else:
        table = as_table(rows, options)
    trials, notices = checked_trials(table, checked, wanted, options)
    notices = [one_line(f"{table.name}: {notice}") for notice in notices]
    for notice in notices:
        print(notice, file=sys.stderr)
    resampled = dict.fromkeys(checked.conditions, test_share / (1 - test_share))
    closing = Closing(stage="full", files={}, mechanism_calls={}, resampled=resampled, versions={})
    claims = judge_claims(checked, Results(closing, trials, {}))
    return Analysis(verdict=plan_verdict(claims), claims=claims, notices=notices)
