"""HTTP's Retry-After header, which providers and the scholarly services both send."""

import math
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz


def retry_after(headers: Mapping[str, str], now: float) -> float | None:
    """The seconds that the server asks us to wait, given as a number or a date. None if it gives neither."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        seconds = float(value)
        if math.isfinite(seconds):
            return max(0.0, seconds)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(value):
            return max(0.0, mktime_tz(date) - now)
    return None
