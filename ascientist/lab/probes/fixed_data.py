"""Do the trials of a simulation share one data set, and how do they take rows from it?"""

import ast
import os
import pickle
import sys
import zlib
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import numpy as np

from ascientist.lab.probes.draws import DrawWatcher
from ascientist.lab.probes.reruns import Abandoned, Reruns, Returned, Watcher
from ascientist.lab.probes.source import NotebookSource
from ascientist.lab.probes.tables import same
from ascientist.lab.protocol import OUTPUT_VARIABLE, USED_SUFFIX
from ascientist.lab.trial import length

# The data sets that come with scikit-learn, and their rows.
BUNDLED_ROWS = {"iris": 150, "wine": 178, "breast_cancer": 569, "digits": 1797, "diabetes": 442, "linnerud": 20}


class SplitterWatcher(Watcher):
    """Sees the first table that scikit-learn's splitters are given, and each way in which they divide it."""

    check = "reused data"

    def __init__(self, *, to_the_end: bool) -> None:
        self.digests: list[str] = []  # of the table's arrays
        self.rows = 0
        self.of_row_numbers = False
        self.by_train_test_split = False
        self.shares: dict[int, float] = {}  # a checksum of the test rows: test rows for each training row
        self.stops = not to_the_end

    def wants(self, code: CodeType, module: str) -> bool:
        return module == "sklearn.model_selection._split" and code.co_name in ("train_test_split", "split")

    def library(self, frame: FrameType) -> Returned | None:
        given = frame.f_locals
        arrays = [array for array in given.get("arrays") or (given.get("X"), given.get("y")) if array is not None]
        if not arrays:  # a splitter may need none
            return None
        # A generator that an earlier rerun left unfinished is entered again, further down, when it is collected.
        if not self.rows and frame.f_lineno == frame.f_code.co_firstlineno:
            self.rows = length(arrays[0])
            self.of_row_numbers = same(arrays[0], np.arange(self.rows))
            self.by_train_test_split = "arrays" in given
            self.digests = [_digest(array) for array in arrays] if self.stops else []
        return self._note if frame.f_code.co_name == "split" and length(arrays[0]) == self.rows else None

    def _note(self, parts: Any) -> None:
        if not isinstance(parts, tuple):  # a splitter may return another's generator, which is watched in its turn
            return
        train, test = parts
        self.shares[zlib.crc32(np.asarray(test).tobytes())] = len(test) / max(1, len(train))
        if self.stops:
            raise Abandoned


def _digest(rows: Any) -> str:
    import joblib

    try:
        return str(joblib.hash(rows))
    except (pickle.PicklingError, TypeError, AttributeError):  # such as objects of a class that a function defines
        return repr([getattr(row, "__dict__", row) for row in rows])


def look_at_fixed_data(reruns: Reruns, name: str, whole: SplitterWatcher) -> None:
    """Observes bundled data sets, a table that is split in every trial, and rows that are drawn from known data.

    `whole` has watched the first trial to its end.
    """
    bundled = _bundled(reruns)
    for data in bundled:
        reruns.observe(
            "bundled", name, f"The code loads scikit-learn's {data}", metric=data, rows=BUNDLED_ROWS.get(data, 0)
        )
    if reruns.arms[name][reruns.seeds[0]].splits:
        return  # the harness itself sees what trial.split is given
    known = bool(bundled) or _opened_data()
    if (known or "model_selection" in _imported(reruns.source)) and _look_at_splitters(reruns, name, whole, known):
        return
    if known:
        _look_at_draws(reruns, name)


def _look_at_splitters(reruns: Reruns, name: str, whole: SplitterWatcher, known: bool) -> bool:
    """Returns whether two trials gave a splitter the same rows. `known` says that the code reads fixed data."""
    if len(reruns.seeds) < 2 or not whole.shares:
        return False
    if whole.of_row_numbers and not known:  # they may number rows that the trial drew
        return False
    one, other = SplitterWatcher(to_the_end=False), SplitterWatcher(to_the_end=False)
    reruns.rerun(name, reruns.seeds[0], one)
    reruns.rerun(name, reruns.seeds[1], other)
    reruns.note_faults(name, one, other)
    if not one.shares or one.digests[:1] != other.digests[:1]:
        return False
    if one.by_train_test_split and not one.of_row_numbers:
        reruns.observe("own_split", name, f"{name} splits one data set with train_test_split")
    reruns.made.add("watched splitters")
    moves = one.digests == other.digests and one.shares.keys() != other.shares.keys()
    # A mean over several splits varies less than one split does, so their share would correct too little.
    share = next(iter(one.shares.values())) if moves and len(whole.shares) == 1 else 0
    evidence = f"{name} splits the same {one.rows:,} rows in every trial"
    reruns.observe("resplit", name, evidence, share=share, moves=moves)
    return True


def _look_at_draws(reruns: Reruns, name: str) -> None:
    """Observes a trial that draws rows, and nothing else."""
    draws = DrawWatcher()
    reruns.made.add("watched draws")
    if reruns.watch(name, reruns.seeds[0], draws) is None or draws.drew_values or not draws.picks:
        return
    other = DrawWatcher()
    reruns.watch(name, reruns.seeds[-1], other)
    if other.first_draws == draws.first_draws and "None" not in draws.first_draws:
        return  # a seed of the code's own chooses the same rows every time
    widest = max(draws.picks, key=lambda pick: (not pick.reorders, pick.end))
    taken = sum(pick.taken for pick in draws.picks if pick.end == widest.end and pick.reorders == widest.reorders)
    among = widest.end - widest.start
    evidence = f"{name} draws {taken:,} of the same {among:,} rows in each trial"
    if widest.reorders:
        evidence = f"{name} shuffles the same {among:,} rows in each trial"
    bootstrap = widest.taken == among and not widest.reorders
    reruns.observe("picked", name, evidence, **widest._replace(taken=taken)._asdict(), bootstrap=bootstrap)


def _opened_data() -> bool:
    folder = os.environ.get(OUTPUT_VARIABLE)
    return folder is not None and any(Path(folder).glob(f"*{USED_SUFFIX}"))


def _imported(source: NotebookSource) -> set[str]:
    """Returns each part of each name in the code's imports."""
    names = [node.name for node in source.nodes() if isinstance(node, ast.alias)]
    names += [node.module or "" for node in source.nodes() if isinstance(node, ast.ImportFrom)]
    return {part for name in names for part in name.split(".")}


def _bundled(reruns: Reruns) -> list[str]:
    """Lists scikit-learn's data sets whose loaders the code names, or whose names it gives to a lookup of loaders."""
    loaders = getattr(sys.modules.get("sklearn.datasets"), "__all__", ())
    nodes = reruns.source.nodes_in_use(reruns.conditions)
    used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
    used |= {node.name for node in nodes if isinstance(node, ast.alias) and node.asname in used}
    named = {loader.partition("_")[2]: loader for loader in loaders if loader in used}
    found = {data for data, loader in named.items() if data in BUNDLED_ROWS or loader.startswith("fetch_")}
    texts = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    texts |= {str(level) for levels in reruns.plan.get("over", {}).values() for level in levels}
    if loaders and ("load_" in texts or ({"codeblocks", "tables"} <= _imported(reruns.source) and "load" in used)):
        found |= texts & BUNDLED_ROWS.keys()
    return sorted(found)
