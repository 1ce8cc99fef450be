"""What in a claim's columns could mislead its test, though the test can be made."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from ascientist.lab.designs.derived import names_in
from ascientist.lab.kinds.rows import as_numbers

# As surveys mark an answer that is refused, unknown or not asked for: 7 to 9, 97 to 99 and so on, or their negatives.
_CODES = [sign * (10**digits - less) for sign in (-1, 1) for digits in range(1, 9) for less in (1, 2, 3)]
_FEWEST_EVENTS = 10


def on_codes(rows: pd.DataFrame, names: list[str]) -> Iterator[str]:
    for name in names:
        if (numbers := as_numbers(rows[name])) is not None and (codes := _codes_among(numbers)):
            yield (
                f"In {name}, {', '.join(f'{code:.0f}' for code in codes)} stands apart from the other values, and is "
                "taken as a number. If it marks a missing value, add the table again with --gaps, which holds for all "
                "columns; for this one alone, derive a column with only()."
            )


def on_rare_events(name: str, outcome: np.ndarray, tested_share: float) -> Iterator[str]:
    """`outcome` is 0 or 1 in the open rows, and the test has `tested_share` times as many rows."""
    events = float(min(outcome.sum(), len(outcome) - outcome.sum())) * tested_share
    if events < _FEWEST_EVENTS:
        yield (
            f"Only about {max(round(events), 1)} of the tested rows have the rarer value of {name}. With so few, the "
            "p-value may be too small."
        )


def undefined_formula(rows: pd.DataFrame, formulas: Mapping[str, str]) -> str | None:
    """Names a formula that would leave out rows for their values, where `only` does not say that this is meant."""
    for name, formula in formulas.items():
        is_lost = rows[name].isna() & rows[names_in(name, formula)].notna().all(axis=1)
        if is_lost.any() and not re.search(r"\bonly\s*\(", formula):
            return (
                f'the formula of "{name}" has no value in some rows that have no gap, as the logarithm of 0 has none; '
                "use log1p, or leave those rows out on purpose, as in only(log(x), x > 0)."
            )
    return None


def _codes_among(numbers: np.ndarray) -> list[float]:
    """Lists the values that look like codes and lie far outside the rest, or are the only negative ones."""
    values = np.unique(numbers[np.isfinite(numbers)])
    plain = values[~np.isin(values, _CODES)]
    if len(plain) < 2:
        return []
    least, most = plain[0], plain[-1]
    while most + 1 in values:  # a scale may run on through 7, 8 and 9
        most += 1
    while least - 1 in values:
        least -= 1
    reach = (most - least) / 2
    lowest = 0 if least >= 0 else least - reach
    return list(values[(values < lowest) | (values > most + reach)])
