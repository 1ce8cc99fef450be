"""Waiting out a provider that has stopped answering, with one call now and then for all who wait."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from ascientist.errors import AscientistError

FIRST_WAIT_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 60.0
# A call whose reply is dropped may be charged for, so such calls are tried less often.
LONGEST_COSTLY_WAIT_SECONDS = 300.0


@dataclass
class _Outage:
    began: float
    next_try: float
    wait: float
    error: str
    costly: bool


class Outages:
    def __init__(self, seconds: float, tell: Callable[[str], None]) -> None:
        self._seconds = seconds
        self._tell = tell
        self._ongoing: dict[str, _Outage] = {}
        self._lock = threading.Lock()
        self._waited: set[int] = set()  # each second of the monotonic clock in which a call waited

    def is_down(self, model: str) -> bool:
        return model in self._ongoing

    def note_wait(self) -> None:
        with self._lock:
            self._waited.add(int(time.monotonic()))

    def seconds_since(self, start: float) -> int:
        """For how many seconds since then a provider has kept some call waiting."""
        with self._lock:
            return sum(second >= int(start) for second in self._waited)

    def failed(self, model: str, error: AscientistError, costly: bool, wait: float | None) -> bool:
        """Whether the call is to wait and be tried again. `wait` is what the server asked for."""
        now = time.monotonic()
        with self._lock:
            if (wait or 0) >= self._seconds:
                return False
            if model not in self._ongoing:
                self._ongoing[model] = _Outage(now, now + FIRST_WAIT_SECONDS, FIRST_WAIT_SECONDS, str(error), costly)
                self._tell(f"{error} The work waits, and tries again for up to {self._duration()}.")
            outage = self._ongoing[model]
            outage.error = str(error)
            outage.costly = costly
            outage.next_try = max(outage.next_try, now + (wait or 0))
            return True

    def answered(self, model: str) -> None:
        if self._ongoing.pop(model, None):
            self._tell(f"{model} answers again.")

    def wait_for_turn(self, model: str, stop: threading.Event) -> None:
        """Returns at once unless the model is down. Raises AscientistError when it has been for too long."""
        while not stop.is_set():
            with self._lock:
                outage = self._ongoing.get(model)
                if not outage:
                    return
                now = time.monotonic()
                self._waited.add(int(now))
                if now - outage.began > self._seconds:
                    raise AscientistError(
                        f"{outage.error} It has not answered for {self._duration()} (outage_seconds under [models]), "
                        "so the work is paused. `ascientist resume` resumes it."
                    )
                if now >= outage.next_try:
                    if outage.costly:
                        outage.wait = min(3 * outage.wait, LONGEST_COSTLY_WAIT_SECONDS)
                    else:
                        outage.wait = min(2 * outage.wait, LONGEST_WAIT_SECONDS)
                    outage.next_try = now + outage.wait
                    return
            stop.wait(min(0.2, FIRST_WAIT_SECONDS))

    def _duration(self) -> str:
        return f"{self._seconds / 60:g} minutes" if self._seconds >= 120 else f"{self._seconds:g} seconds"
