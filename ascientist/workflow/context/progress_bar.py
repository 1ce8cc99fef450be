"""Progress in a Jupyter kernel: one output for each call, which is updated in place.

It is plain HTML and no widget, so that a saved notebook keeps its last state.
"""

import contextvars
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from typing import Any
from uuid import uuid4

from ascientist.errors import AscientistError
from ascientist.text import count
from ascientist.workflow.context.active_operation import ActiveOperation, outermost_operation

_REDRAW_SECONDS = 0.25
_COUNT_SECONDS = 1
_MOST_STEPS = 100
_MOST_OPEN_NOTICES = 5
_ENDINGS = {"completed": "Done in", "cancelled": "Cancelled after", "interrupted": "Stopped after"}
_SOFT = 'style="opacity:.75"'


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}"


@dataclass
class Status:
    """What the output shows."""

    title: str = ""
    step: str = ""
    done: int | None = None
    total: int | None = None
    seconds: float = 0
    spent: str = ""
    ending: str | None = None  # the words before the time, once the work has ended
    notices: list[str] = field(default_factory=list)
    steps: deque[str] = field(default_factory=lambda: deque(maxlen=_MOST_STEPS))

    def figures(self) -> str:
        parts = [f"{self.ending or ''} {clock(self.seconds)}".strip(), f"{self.spent} spent in this study"]
        if self.total and self.ending is None:
            parts.insert(0, f"{100 * (self.done or 0) // self.total}%")
        return " · ".join(parts)

    def heading(self) -> str:
        return f"{self.title} · {self.figures()}" if self.title else self.figures()

    def as_text(self) -> str:
        return "\n".join([self.heading(), self.step, *self.notices] if self.step else self.notices)

    def as_html(self) -> str:
        lines = []
        if self.step:
            title = f"<strong>{escape(self.title)}</strong>" if self.title else ""
            between = self._bar() if self.ending is None else title and " · "
            lines += [f"<div>{title}{between}<span {_SOFT}>{escape(self.figures())}</span></div>", _line(self.step)]
        earlier, latest = self.notices[:-_MOST_OPEN_NOTICES], self.notices[-_MOST_OPEN_NOTICES:]
        lines += [_line(notice, _SOFT) for notice in latest]
        if self.ending is not None:  # each update would close an open list
            if earlier:
                lines.append(_folded(count(len(earlier), "earlier note"), earlier))
            if len(self.steps) > 1:
                summary = "All steps" if len(self.steps) < _MOST_STEPS else f"The last {_MOST_STEPS} steps"
                lines.append(_folded(summary, list(self.steps)))
        # The classes keep MathJax from reading the text between two dollar signs as a formula.
        return (
            '<div class="ascientist-progress tex2jax_ignore mathjax_ignore" style="padding-left:10px;line-height:1.6;'
            f'font-size:13px;border-left:3px solid var(--jp-brand-color1,#1976d2)">{"".join(lines)}</div>'
        )

    def _bar(self) -> str:
        style = 'style="width:14em;margin:0 .7em;vertical-align:middle;accent-color:var(--jp-brand-color1,#1976d2)"'
        amount = f' value="{self.done or 0}" max="{self.total}"' if self.total else ""
        return f'<progress aria-label="Progress"{amount} {style}></progress>'


def _line(text: str, style: str = "") -> str:
    return f"<div {style}>{escape(text)}</div>"


def _folded(summary: str, texts: list[str]) -> str:
    lines = "".join(map(_line, texts))
    return f'<details {_SOFT}><summary style="cursor:pointer">{summary}</summary>{lines}</details>'


class ProgressBar:
    """Shows a `Status` until its operation ends or, for work that is no operation, until its cell does."""

    def __init__(self, shell: Any, spent: Callable[[], str]) -> None:
        self._shell = shell
        self._spent = spent
        self._status = Status()
        self._operation: ActiveOperation | None = None
        self._started = self._heard = time.monotonic()
        self._counted = -float("inf")
        # ipykernel 7 finds the cell that an output belongs to in the context, which a worker thread lacks.
        self._cell = contextvars.copy_context()
        self._id = uuid4().hex
        self._shown: dict[str, str] | None = None
        self._following = False
        self._lock = threading.RLock()

    def notice(self, text: str) -> None:
        with self._lock:
            if text not in self._status.notices:
                self._status.notices.append(text)
        self._hear()

    def step(self, text: str, done: int | None, total: int | None, *, keep: bool) -> None:
        """With `keep`, the step is also in the list that the last state has."""
        if keep or time.monotonic() - self._counted > _COUNT_SECONDS:
            self._count_spending()
        with self._lock:
            status = self._status
            status.step, status.done, status.total = text, done, total
            if keep:
                status.steps.append(f"{clock(time.monotonic() - self._started)} {text}")
        self._hear()

    def _count_spending(self) -> None:
        """Never called under the lock, since a thread that holds the store may be waiting to tell its news."""
        self._counted = time.monotonic()
        with suppress(AscientistError):
            self._status.spent = self._spent()

    def _hear(self) -> None:
        """Draws the first news at once. A thread draws the rest, so a flood of news makes few updates."""
        with self._lock:
            self._heard = time.monotonic()
            if operation := outermost_operation():
                self._operation = operation
                _bars[operation] = self
            if self._following:
                return
            self._following = True
            self._shell.events.register("post_run_cell", self._after_cell)
        self._draw()
        threading.Thread(target=self._follow, name="ascientist-progress", daemon=True).start()

    def _follow(self) -> None:
        while self._following:
            time.sleep(_REDRAW_SECONDS)
            self._draw()

    def _after_cell(self, _: object) -> None:
        """Draws the last state before the kernel says that it is idle, when nbconvert stops listening."""
        self._draw(cell_ended=True)

    def _draw(self, cell_ended: bool = False) -> None:
        status = self._status
        record = self._operation.record if self._operation else None
        has_ended = record is not None and not record.live
        if has_ended and status.step:
            self._count_spending()
        with self._lock:
            if not self._following:
                return
            status.title = record.title if record else ""
            status.seconds, status.ending = time.monotonic() - self._started, None
            if record and has_ended:
                status.ending = _ENDINGS.get(record.status, "Failed after")
            elif not record and (cell_ended or not status.step):
                status.seconds, status.ending = self._heard - self._started, "Took"
            self._show({"text/plain": status.as_text(), "text/html": status.as_html()})
            if status.ending is not None:
                self._following = False
                self._shell.events.unregister("post_run_cell", self._after_cell)
                for ended in [operation for operation in list(_bars) if not operation.record.live]:
                    _bars.pop(ended, None)

    def _show(self, data: dict[str, str]) -> None:
        if data != self._shown:
            is_update, self._shown = self._shown is not None, data
            self._cell.run(self._shell.display_pub.publish, data, transient={"display_id": self._id}, update=is_update)


_bars: dict[ActiveOperation, ProgressBar] = {}  # of the operations under way


def bar_for_this_call(spent: Callable[[], str]) -> ProgressBar | None:
    """The bar of the operation under way, or a new one. None unless standard error is a kernel's own."""
    streams = sys.modules.get("ipykernel.iostream")
    if streams is None or not isinstance(sys.stderr, streams.OutStream):
        return None
    shell = sys.modules["IPython"].get_ipython()
    if shell is None:
        return None
    operation = outermost_operation()
    return (operation and _bars.get(operation)) or ProgressBar(shell, spent)
