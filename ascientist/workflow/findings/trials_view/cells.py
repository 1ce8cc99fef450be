"""Values as the viewer's text."""

import json
import math
from typing import Any

from ascientist.text import printable, shorten

MOST_CHARACTERS = 20_000


def shown(value: Any, limit: int = MOST_CHARACTERS) -> str:
    """Any value of a table, a prediction or a log. A gap is empty."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.6g}"
    text = json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value)
    return printable(shorten(text, limit))


def clipped(value: Any, limit: int = 160) -> str:
    """The start of it, on one line."""
    text = " ".join(shown(value[: 4 * limit] if isinstance(value, str) else value).split())
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
