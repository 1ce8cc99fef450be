"""The statistics of a plan on the researcher's own table. It needs no study."""

import sys
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from ascientist.errors import InputError
from ascientist.evidence.breakdown import breakdown
from ascientist.evidence.claims import judge_claims, plan_verdict
from ascientist.evidence.row_faults import row_faults
from ascientist.experiments.planning.analysis_plan import plan_for_analysis
from ascientist.experiments.tables.declaring import declared
from ascientist.experiments.tables.designs.gathering import levels_in_table
from ascientist.experiments.tables.designs.measuring import measure
from ascientist.experiments.tables.designs.observations import read_rows
from ascientist.experiments.tables.designs.source import Declared, Source
from ascientist.experiments.tables.given_tables import MAX_DESIGN_MB, UNNAMED, GivenTable, as_table, read_table
from ascientist.experiments.tables.trial_table import checked_trials, wanted_by
from ascientist.lab.factors import Level
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Analysis, Closing, Results, Trials
from ascientist.text import one_line


def analyse(
    plan: Mapping[str, Any] | str | PathLike[str],
    rows: Any,
    *,
    test_share: float = 0.0,
    decimal: str | None = None,
    condition: str | None = None,
    seed: str | None = None,
    id: str | None = None,
    drop_unpaired: bool = False,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
    skip: Sequence[int] | None = None,
    gaps: Sequence[str] | None = None,
    text: Sequence[str] | None = None,
) -> Analysis:
    """The verdict on a plan's claims. Raises InputError for a plan or a table that cannot give one.

    `plan` is a dict or the path of a plan.yaml. `rows` is a list of dicts, a DataFrame, the path of a table, or that of
    lm-evaluation-harness's output folder. `condition` and `seed` name those columns, where they are called otherwise,
    and `id` the one that names the items or the predicted rows. `drop_unpaired` keeps only what every condition has.
    Where the trials split one data set again and again, `test_share` is the share of its rows that each holds out.
    The other options say how a table is read, as the command's do. Notices also go to standard error.
    """
    if not 0 <= test_share < 1:
        raise InputError(f"The test share must be at least 0 and under 1, such as 0.25; not {test_share}.")
    options = declared(
        encoding=encoding,
        separator=separator,
        sheet=sheet,
        header=header,
        skip=skip,
        decimal=decimal,
        gaps=gaps,
        text=text,
    )
    given = _Given(rows, Declared(options, condition, seed, id, test_share, drop_unpaired))
    checked = plan_for_analysis(Path(plan).expanduser() if isinstance(plan, str | PathLike) else plan, given.levels)
    given.declared.check(checked)
    if checked.version == 1:
        results = given.trials(checked)
    elif checked.design.kind == "observations":
        results = given.observations(checked)
    else:
        checked, results = given.measurements(checked)
    notices = given.tell()
    claims = judge_claims(checked, results)
    by_setting = breakdown(checked, results) if checked.version > 1 else []
    return Analysis(verdict=plan_verdict(claims), claims=claims, breakdown=by_setting, notices=notices)


class _Given:
    """The researcher's table. It is read once, which may be before the plan is whole, for a factor's levels."""

    def __init__(self, rows: Any, declared: Declared) -> None:
        self.declared = declared
        self._rows = Path(rows).expanduser() if isinstance(rows, str | PathLike) else rows
        self._name = str(self._rows) if isinstance(self._rows, Path) else UNNAMED
        self._table: GivenTable | None = None
        self._notices: list[str] = []

    def levels(self, plan: Plan, factor: str) -> list[Level]:
        return levels_in_table(self._source(plan), factor)

    def trials(self, plan: Plan) -> Results:
        options, wanted = self.declared.options, wanted_by(plan, self.declared.condition, self.declared.seed)
        if isinstance(self._rows, Path):
            table = read_table(self._rows, options, wanted.header_likeness, wanted.measures)
        else:
            table = as_table(self._rows, options)
        trials, self._notices = checked_trials(table, plan, wanted, options)
        return Results(self._closing(plan), trials, {})

    def measurements(self, plan: Plan) -> tuple[Plan, Results]:
        """The results, and the plan without what the table lacks and no claim needs."""
        source, measured = measure(self._source(plan))
        self._notices = list(dict.fromkeys(source.notices))
        return source.plan, Results(self._closing(source.plan), Trials(), {}, measured=measured)

    def observations(self, plan: Plan) -> Results:
        rows, self._notices = read_rows(self._rows, self._name, plan, self.declared.options)
        faults = [fault for claim in plan.claims for fault in row_faults(claim, rows, plan.design.cluster)]
        if faults:
            self.tell()  # how it was read may be the cause
            raise InputError("\n".join(one_line(f"{self._name}: {fault}") for fault in dict.fromkeys(faults)))
        self._notices.append(f"All of its {len(rows):,} rows were given to the claims, and none was sealed.")
        return Results(self._closing(plan), Trials(), {}, rows=rows)

    def tell(self) -> list[str]:
        """Prints the notices, and returns them."""
        notices = [one_line(f"{self._name}: {notice}") for notice in self._notices]
        for notice in notices:
            print(notice, file=sys.stderr)
        return notices

    def _source(self, plan: Plan) -> Source:
        if self._table is None:
            options, wanted = self.declared.options, self.declared.wanted(plan)
            if isinstance(self._rows, Path):
                item_columns = wanted.keys if plan.design.kind == "items" else None
                self._table = read_table(
                    self._rows, options, wanted.header_likeness, wanted.measures, MAX_DESIGN_MB, item_columns
                )
            else:
                self._table = as_table(self._rows, options)
            self._notices += self._table.cells.notices
        return Source(self._table, plan, self.declared, self._notices)

    def _closing(self, plan: Plan) -> Closing:
        resampled = dict.fromkeys(plan.conditions, self.declared.test_ratio)
        return Closing(stage="full", files={}, mechanism_calls={}, resampled=resampled, versions={})
