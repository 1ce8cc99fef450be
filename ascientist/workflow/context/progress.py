"""Tells on standard error what is going on, and what it has cost so far."""

import sys
import time
from collections.abc import Callable

from ascientist.text import one_line

_LOG_EVERY_SECONDS = 20
# A worker listens to all that its process tells. The second argument marks a notice, which stays true.
listeners: list[Callable[[str, bool], None]] = []


class Progress:
    def __init__(self, spent: Callable[[], str], quiet: bool) -> None:
        self._spent = spent
        self._quiet = quiet
        self._started = self._printed = time.monotonic()
        self._open_line = False

    def notice(self, text: str) -> None:
        _announce(text, True)
        self._print(one_line(text))

    def step(self, text: str) -> None:
        _announce(text, False)
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        self._print(f"[{minutes}:{seconds:02} {self._spent()}] {one_line(text)}")

    def tick(self, text: str) -> None:
        """News that comes often: a terminal shows it in place, and a log gets a line now and then."""
        if listeners and time.monotonic() - self._printed > 1:
            self.step(text)
        elif sys.stderr.isatty() and not self._quiet:
            print(f"\r\x1b[K{one_line(text)}", end="", file=sys.stderr, flush=True)
            self._open_line = True
        elif time.monotonic() - self._printed > _LOG_EVERY_SECONDS:
            self.step(text)

    def _print(self, line: str) -> None:
        if not self._quiet:
            print(f"\r\x1b[K{line}" if self._open_line else line, file=sys.stderr, flush=True)
        self._open_line, self._printed = False, time.monotonic()


def _announce(text: str, lasting: bool) -> None:
    for listener in listeners:
        listener(one_line(text), lasting)
