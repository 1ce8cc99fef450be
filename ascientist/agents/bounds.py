"""Keeps a tool's result small enough for an agent's context."""

import json
from typing import Any

from ascientist.text import shorten

MOST_CHARACTERS = 12_000
# The longest text and the longest list, from the first try to the last.
_CUTS = ((3000, 50), (1000, 20), (400, 8), (200, 3), (80, 1))


def bounded(result: dict[str, Any]) -> dict[str, Any]:
    """Shortens texts and lists until the result fits. Each says where it was cut."""
    for characters, items in _CUTS:
        cut: dict[str, Any] = {key: _cut(value, characters, items) for key, value in result.items()}
        if len(json.dumps(cut, ensure_ascii=False)) <= MOST_CHARACTERS:
            break
    return cut


def _cut(value: Any, characters: int, items: int) -> Any:
    if isinstance(value, str):
        return shorten(value, characters)
    if isinstance(value, float):
        return float(f"{value:.6g}")
    if isinstance(value, list | tuple):
        more = [f"... and {len(value) - items:,} more"] if len(value) > items else []
        return [*(_cut(item, characters, items) for item in value[:items]), *more]
    if isinstance(value, dict):
        most = max(items, 20)  # which leaves a record's own keys alone
        kept = {str(key)[:characters]: _cut(value[key], characters, items) for key in list(value)[:most]}
        return kept | ({"...": f"{len(value) - most:,} more"} if len(value) > most else {})
    return value
