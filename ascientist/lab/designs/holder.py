"""The host's side of one stage of an owned design: it hands out what a trial may see, and scores what comes back.

A holder reads the plan as the notebook has it. All that a kernel sends is untrusted.
"""

import base64
import difflib
import hashlib
import threading
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ascientist.lab.designs import frames
from ascientist.lab.factors import DATASET, settings_of

Message = dict[str, Any]
FEWEST_SEALED_ROWS = 10
_PIECE_BYTES = 6_000_000


class Misfit(Exception):
    """The design does not fit its data. `where` is the key of the plan to mend."""

    def __init__(self, where: tuple[str | int, ...], sentence: str) -> None:
        super().__init__(sentence)
        self.where = where


class Refused(Exception):
    """The kernel asked for what it may not have, or sent what cannot be scored."""


class Holder:
    trials = 1
    split = ""  # the same for plans that seal the same rows; empty where none are sealed

    def __init__(self, plan: dict[str, Any], stage: str) -> None:
        self.plan = plan
        self.design = plan["design"]
        self.stage = stage
        self.settings = settings_of(plan.get("over", {}))
        self.held: list[dict[str, Any]] = []  # how each table was divided, for the closing record
        self.files: dict[str, bytes] = {}  # the stage's results, once it has finished
        self._lock = threading.Lock()
        self._packed: tuple[tuple[Any, ...], bytes] | None = None

    def answer(self, message: Message) -> Message:
        with self._lock:
            try:
                return self._answer(message)
            except Refused as refused:
                return {"error": str(refused)}
            except (LookupError, ValueError, TypeError, AttributeError):
                return {
                    "error": "The sandbox sent an unreadable message. A cell must not change anything inside `lab`."
                }

    def _answer(self, message: Message) -> Message:
        match message:
            case {"holder": "start"}:
                return {"trials": self.trials, **self.start()}
            case {"holder": "rows", "which": [*which], "from": int(start)}:
                if self._packed is None or self._packed[0] != tuple(which):
                    self._packed = tuple(which), frames.pack(self.rows(*which))
                content = self._packed[1]
                piece = content[start : start + _PIECE_BYTES]
                return {"piece": base64.b64encode(piece).decode(), "bytes": len(content)}
            case {"holder": "take", "parts": [*parts]} if not self.files:
                for part in parts:
                    self.take(part)
                return {}
            case {"holder": "finish"} if not self.files:
                shown = self.finish()
                digests = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
                return {"files": digests, "held": self.held, **shown}
        raise Refused("The stage's results are handed in already, and cannot be changed.")

    def check(self) -> None:
        """Raises Misfit where the stage could run, and would give no result."""

    def start(self) -> Message:
        """What the kernel needs to know beside the number of trials."""
        return {}

    def rows(self, *which: Any) -> pd.DataFrame:
        """Raises Refused for rows that the kernel may not have, or not yet."""
        raise NotImplementedError

    def to_look_at(self) -> pd.DataFrame:
        """A pilot's rows with their targets or answers, for whoever writes the code. Of several tables, the first."""
        return self.rows()

    def take(self, part: Message) -> None:
        """Keeps a part of what the code gave."""
        raise NotImplementedError

    def finish(self) -> Message:
        """Fills `files`, and returns what the notebook may show."""
        raise NotImplementedError

    def paths(self) -> list[str]:
        """The cells of the design's column of files, in the rows that this stage may see."""
        return []


def table_names(design: Mapping[str, Any]) -> list[str]:
    return [design["data"]] if isinstance(design["data"], str) else list(design["data"])


def table_of(design: Mapping[str, Any], setting: Mapping[str, Any]) -> int:
    """The place, among the design's tables, of the one that a setting uses."""
    return table_names(design).index(setting[DATASET]) if isinstance(design["data"], list) else 0


def column_of(table: pd.DataFrame, data: str, name: str, key: str) -> pd.Series:
    """The column that the design names under `key`."""
    if name not in table.columns:
        known = [str(each) for each in table.columns]
        listed = ", ".join(known[:12]) + (f" and {len(known) - 12:,} more" if len(known) > 12 else "")
        near = difflib.get_close_matches(name, known, n=1)
        fix = f'did you mean "{near[0]}"?' if near else f"choose from: {listed}."
        raise Misfit(("design", key), f'{data} has no column "{name}"; {fix}')
    return table[name]


def check_sealing(data: str, sealed: int, open_: int, noun: str, fewest: int) -> None:
    if min(sealed, open_) < fewest:
        raise Misfit(
            ("design", "sealed"),
            f"{data} has too few {noun} to seal: {sealed} would be sealed and {open_} open, and each part needs "
            f'{fewest}. Add data, change "sealed", or write "sealed: 0" to use all rows, which the finding will say.',
        )
