"""Why a table cannot decide a claim about its rows, found before anything runs."""

from typing import TYPE_CHECKING, cast

from ascientist.evidence.regression import missing_column, missing_group, missing_names, regress
from ascientist.lab.claim_views import rows_where
from ascientist.lab.factors import level_text
from ascientist.lab.kinds import kind_of
from ascientist.lab.kinds.association import Association
from ascientist.lab.kinds.groups import Groups
from ascientist.lab.kinds.rows import as_numbers, category_fault
from ascientist.records.plans.claim import Claim

if TYPE_CHECKING:
    import pandas as pd


def row_faults(claim: Claim, rows: "pd.DataFrame", cluster: str | None = None, quoting: bool = True) -> list[str]:
    """Lists the faults, each with its cause and its fix. A sentence quotes no cell but a near miss of a name."""
    scope = claim.scope
    kinds = [cast(Groups | Association, kind_of(claim.model_dump() | pair)) for pair in scope.pairs()]
    faults = [missing_column(name, rows) for name in claim.columns() if name not in rows.columns]
    faults += [fault for kind in kinds for fault in missing_names(kind, rows, cluster, quoting)]
    for column, levels in scope.where.items():
        for level in levels:
            if column in rows.columns and rows_where(rows, {column: [level]}).empty:
                faults.append(missing_group(level_text(level), column, rows, quoting))
    if not faults:  # a word makes its whole column text, also from a row that the claim leaves out
        of_text = [name for name in claim.adjust if name != cluster and as_numbers(rows[name]) is None]
        faults = [fault for name in of_text if (fault := category_fault(name, rows[name]))]
    if not faults:
        kept = rows_where(rows, scope.where)
        faults = [fault for kind in kinds if (fault := regress(kind, kept, cluster).fault)]
    return list(dict.fromkeys(faults))
