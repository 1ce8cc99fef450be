"""Telling a reply that says "slow down" from a refusal, and reading how long it asks us to wait.

The rules follow the services' documentation and their users' reports, and are not checked against live services.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from ascientist.literature.services.host import Host
from ascientist.models.retry_after import retry_after

DAY = 24 * 3600


@dataclass(frozen=True)
class HttpReply:
    status: int
    headers: Mapping[str, str]  # by their names in lower case
    body: bytes


def is_throttled(host: Host, reply: HttpReply) -> bool:
    start = reply.body[:2000].lower()
    if reply.status == 200:
        return start.strip() == b"rate exceeded."  # as arXiv sometimes answers
    if reply.status == 429:
        return True
    if reply.status == 403 and (_is_spent(reply) or "retry-after" in reply.headers or b"rate limit" in start):
        return True
    return reply.status == host.throttle_status and not re.search(rb"api[ _-]?key", start)


def wait_asked(reply: HttpReply, now: float) -> float | None:
    """The seconds until the service will answer again, if the reply tells. At most a day."""
    seconds = retry_after(reply.headers, now)
    reset = _number(reply.headers.get("x-ratelimit-reset"))
    if seconds is None and reset is not None and _is_spent(reply):
        # GitHub gives a time, and OpenAlex the seconds until then.
        seconds = reset - now + 1 if reset > 365 * DAY else reset
    if seconds is None and b"secondary rate limit" in reply.body[:2000].lower():
        seconds = 60  # what GitHub's documentation asks for
    return None if seconds is None else min(max(seconds, 0), DAY)


def _is_spent(reply: HttpReply) -> bool:
    """Whether too little of the allowance is left. At OpenAlex, one request can cost several credits."""
    left = _number(reply.headers.get("x-ratelimit-remaining"))
    return left is not None and left < (_number(reply.headers.get("x-ratelimit-credits-required")) or 1)


def _number(text: str | None) -> float | None:
    try:
        value = float(text or "")
    except ValueError:
        return None
    return value if math.isfinite(value) else None
