"""Tells what is going on, and what it has cost so far: on standard error or, in a notebook, as a bar."""

import sys
import time
from collections.abc import Callable

from ascientist.text import one_line
from ascientist.workflow.context.progress_bar import bar_for_this_call, clock

_LOG_EVERY_SECONDS = 20
_ANNOUNCE_EVERY_SECONDS = 1
Listener = Callable[[str, bool], None]  # the second argument marks a notice, which stays true


class Progress:
    def __init__(self, spent: Callable[[], str], quiet: bool) -> None:
        self.listeners: list[Listener] = []
        self._spent = spent
        self._quiet = quiet
        self._bar = None if quiet else bar_for_this_call(spent)
        self._started = self._printed = self._announced = time.monotonic()
        self._open_line = False

    def notice(self, text: str) -> None:
        self._announce(text, True)
        if self._bar:
            self._bar.notice(one_line(text))
        else:
            self._print(one_line(text))

    def step(self, text: str, done: int | None = None, total: int | None = None) -> None:
        """Tells what begins now. `done` and `total` fill a notebook's bar; elsewhere only the text is shown."""
        self._announce(text, False)
        if self._bar:
            self._bar.step(one_line(text), done, total, keep=True)
        else:
            self._print(f"[{clock(time.monotonic() - self._started)} {self._spent()}] {one_line(text)}")

    def tick(self, text: str, done: int | None = None, total: int | None = None) -> None:
        """Tells news that comes often: a terminal shows it in place, and a log gets a line now and then."""
        if time.monotonic() - self._announced > _ANNOUNCE_EVERY_SECONDS:
            self._announce(text, False)
        if self._bar:
            self._bar.step(one_line(text), done, total, keep=False)
        elif sys.stderr.isatty() and not self._quiet:
            print(f"\r\x1b[K{one_line(text)}", end="", file=sys.stderr, flush=True)
            self._open_line = True
        elif time.monotonic() - self._printed > _LOG_EVERY_SECONDS:
            self.step(text)

    def _print(self, line: str) -> None:
        if not self._quiet:
            print(f"\r\x1b[K{line}" if self._open_line else line, file=sys.stderr, flush=True)
        self._open_line = False
        self._printed = time.monotonic()

    def _announce(self, text: str, lasting: bool) -> None:
        self._announced = time.monotonic()
        for listener in list(self.listeners):
            listener(one_line(text), lasting)
