"""Keeps what each arm prints and draws, for the viewer of trials. The notebook shows it as before."""

import base64
import io
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ascientist.lab.protocol import KEPT_LOGS, MAX_LOG_BYTES, OUTPUT_VARIABLE

_ARM_CHARACTERS = 8000
_ARM_FIGURES = 4
_UNSHOWN_FIGURES = 40  # in a stage; drawing one takes a tenth of a second


@dataclass
class ArmLog:
    text: str = ""
    figures: list[str] = field(default_factory=list)  # PNG, in base64
    left_out: bool = False  # the stage had no room left for it

    @property
    def size(self) -> int:
        return len(json.dumps(self.text)) + sum(map(len, self.figures)) + 120


class LogKeeper:
    def __init__(self) -> None:
        self._room = MAX_LOG_BYTES
        self._unshown = _UNSHOWN_FIGURES

    @contextmanager
    def capturing(self) -> Iterator[ArmLog]:
        """The log is complete once the block has ended."""
        log = ArmLog()
        written: list[str] = []
        open_before = _open_figures()

        def on_display(data: dict[str, Any], *_: Any, **__: Any) -> None:
            if picture := data.get("image/png"):
                log.figures.append(picture if isinstance(picture, str) else base64.b64encode(picture).decode())

        with ExitStack() as stack:
            for stream in (sys.stdout, sys.stderr):  # the objects themselves, since a logger may hold them
                stack.enter_context(_listening(stream, "write", written.append))
            if (ipython := sys.modules.get("IPython")) and (shell := ipython.get_ipython()):
                stack.enter_context(_listening(shell.display_pub, "publish", on_display))
            yield log
        for number in sorted(_open_figures() - open_before)[: min(_ARM_FIGURES, self._unshown)]:
            self._unshown -= 1
            with suppress(Exception):  # a figure that cannot be drawn is no fault of the trial
                log.figures.append(_png(number))
        log.text = _shortened("".join(map(str, written)))
        del log.figures[_ARM_FIGURES:]
        if log.text or log.figures:
            self._room -= log.size
            if self._room < 0:
                log.text, log.figures, log.left_out = "", [], True


def hand_over(logs: Iterable[tuple[dict[str, Any], ArmLog]]) -> None:
    """Sends each log with the keys that say whose it is. Forks and other kernels each had a stage's room."""
    lines = []
    room, left_out = MAX_LOG_BYTES, 0
    for whose, log in logs:
        if log.left_out or ((log.text or log.figures) and log.size > room):
            left_out += 1
        elif log.text or log.figures:
            room -= log.size
            lines.append(json.dumps({**whose, "log": log.text, "figures": log.figures}))
    if left_out:
        lines.append(json.dumps({"left_out": left_out}))
    if lines and (folder := os.environ.get(OUTPUT_VARIABLE)):
        partial = Path(folder, "logs.partial")
        partial.write_text("\n".join(lines) + "\n", "utf-8")
        partial.replace(Path(folder, KEPT_LOGS))


@contextmanager
def _listening(owner: Any, method: str, listen: Callable[..., None]) -> Iterator[None]:
    original = getattr(owner, method)
    was_replaced = method in vars(owner)

    def both(*arguments: Any, **options: Any) -> Any:
        listen(*arguments, **options)
        return original(*arguments, **options)

    setattr(owner, method, both)
    try:
        yield
    finally:
        if was_replaced:
            setattr(owner, method, original)
        else:
            delattr(owner, method)


def _open_figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


def _png(number: int) -> str:
    picture = io.BytesIO()
    sys.modules["matplotlib.pyplot"].figure(number).savefig(picture, format="png", dpi=80, bbox_inches="tight")
    return base64.b64encode(picture.getvalue()).decode()


def _shortened(text: str) -> str:
    if len(text) <= _ARM_CHARACTERS:
        return text
    half = _ARM_CHARACTERS // 2
    return f"{text[:half]}\n[... {len(text) - 2 * half:,} characters left out ...]\n{text[-half:]}"
