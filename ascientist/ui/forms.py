"""Reading what was typed into a form."""

import math

from ascientist.errors import InputError
from ascientist.text import shorten


def amount(text: str, what: str) -> float | None:
    if not text.strip():
        return None
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise InputError(f'The {what} must be a number above 0, or empty, and not "{shorten(text, 40)}".')
    return number
