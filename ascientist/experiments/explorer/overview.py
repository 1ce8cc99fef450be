"""What a model is told of each column of the open rows."""

import json

import pandas as pd

from ascientist.lab.kinds.rows import as_numbers
from ascientist.text import one_line

_MOST_LEVELS = 12
_MOST_LETTERS = 40


def column_lines(rows: pd.DataFrame, with_amounts: bool) -> list[str]:
    """Without amounts it has only the names of categories, which say nothing of any relation."""
    return [f"{_quoted(name, None)}: {_described(rows[name], with_amounts)}" for name in rows.columns]


def _described(column: pd.Series, with_amounts: bool) -> str:
    numbers = as_numbers(column)
    counts = column.dropna().astype(str).value_counts()
    gaps = f"; {column.isna().mean():.1%} gaps" if column.isna().any() else ""
    kind = "text" if numbers is None else "numbers"
    if len(counts) <= _MOST_LEVELS:
        if not with_amounts:
            return f"{kind}, with the values {', '.join(map(_quoted, sorted(counts.index)))}{gaps}"
        return f"{kind}: {', '.join(f'{_quoted(level)} in {rows:,}' for level, rows in counts.items())}{gaps}"
    if not with_amounts:
        return f"{kind}, {len(counts):,} different{gaps}"
    if numbers is None:
        return f"text, {len(counts):,} different, such as {', '.join(map(_quoted, counts.index[:3]))}{gaps}"
    quartiles = ", ".join(f"{value:.4g}" for value in pd.Series(numbers).quantile([0, 0.25, 0.5, 0.75, 1]))
    return f"numbers, {len(counts):,} different; least, quartiles and most: {quartiles}{gaps}"


def _quoted(text: object, most: int | None = _MOST_LETTERS) -> str:
    return json.dumps(one_line(str(text))[:most] if most else str(text), ensure_ascii=False).replace("</", "<\\/")
