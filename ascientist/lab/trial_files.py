"""A stage's trials as CSV files, which the harness writes for a simulation and the host for an owned design."""

import csv
import io
import re
from collections.abc import Mapping
from itertools import product
from typing import Any

from ascientist.lab.factors import level_text
from ascientist.lab.protocol import knockout_file, trials_file

# What a spreadsheet would take for a formula, also behind the apostrophes that guard one.
_FORMULA = re.compile(r"['\s]*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def guarded(cell: str) -> str:
    """The cell with an apostrophe first, if a spreadsheet would otherwise run it."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def variants_of(plan: Mapping[str, Any]) -> list[tuple[str, str | None]]:
    """Every condition, then each claim's treatment with its mechanism off, and then with each of the others off."""
    knockouts = claimed_knockouts(plan)
    for claim in plan.get("claims", []):
        if claim["test"] == "difference":
            knockouts += product(_treatments(claim), plan.get("switched_off", []))
    return [*((name, None) for name in plan["conditions"]), *dict.fromkeys(knockouts)]


def claimed_knockouts(plan: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each treatment with a mechanism that a claim credits."""
    crediting = [claim for claim in plan.get("claims", []) if claim.get("mechanism")]
    return [(name, claim["mechanism"]) for claim in crediting for name in _treatments(claim)]


def _treatments(claim: Mapping[str, Any]) -> list[str]:
    treatment = claim["treatment"]
    return list(treatment["any_of"]) if isinstance(treatment, dict) else [treatment]


def trial_files(
    stage: str, rows: list[dict[str, Any]], knockouts: Mapping[str, list[dict[str, Any]]]
) -> dict[str, bytes]:
    tables = {trials_file(stage): rows} | {knockout_file(stage, name): each for name, each in knockouts.items()}
    return {name: _as_csv(each) for name, each in tables.items()}


def cell_text(value: Any) -> str:
    return guarded(value) if isinstance(value, str) else level_text(value)


def _as_csv(rows: list[dict[str, Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(guarded, rows[0]))
    writer.writerows([value if type(value) is float else cell_text(value) for value in row.values()] for row in rows)
    return text.getvalue().encode(errors="replace")
