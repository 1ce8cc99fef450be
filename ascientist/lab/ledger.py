"""Hands each finished trial to the host, and takes over those that an earlier or another kernel has finished."""

import base64
import json
import os
import pickle
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ascientist.lab import host_channel
from ascientist.lab.arms import Arm
from ascientist.lab.probes.reruns import Reruns, close
from ascientist.lab.probes.state import SavedState
from ascientist.lab.protocol import LEDGER_FILE, OUTPUT_VARIABLE, USED_SUFFIX

# Quick trials go in batches, so that handing over takes a twentieth of the time at most.
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.02, 0.25


class HandedOver(Exception):
    """Ends the notebook early. The host knows why."""


class LedgerClient:
    """It does nothing in a notebook that is run by hand, or verified."""

    def __init__(self) -> None:
        kept = OUTPUT_VARIABLE in os.environ and Path(LEDGER_FILE).exists()
        self._given = json.loads(Path(LEDGER_FILE).read_bytes()) if kept else None
        self.has_trials = bool(self._given and self._given["batches"])
        self._new: list[list[Arm]] = []
        self._due = 0.0
        self._taken_over = 0

    def trials(self, seeds: list[int], run: Callable[[list[int]], Iterator[list[Arm]]]) -> Iterator[list[Arm]]:
        """The arms of each trial, in order. `run` is given the seeds that are left."""
        if not (given := self._given):
            yield from run(seeds)
            return
        known = _restore(given["batches"])
        if given["share"] is not None:
            for arms in run([seed for seed in given["share"] if seed not in known]):
                self._add(arms)
            self._hand_over()
            raise HandedOver("This kernel's share of the trials is done.")
        fresh = run([seed for seed in seeds if seed not in known])
        for seed in seeds:
            self._taken_over += seed in known
            yield known[seed] if seed in known else self._add(next(fresh))
        next(fresh, None)
        self._hand_over()

    def check(self, bench: Reruns, snapshot: SavedState) -> None:
        """Trials that were taken over count only if no trial depends on those before it. Else the host starts anew."""
        if self._taken_over and _depend(bench, snapshot, ran=self._taken_over < len(bench.seeds)):
            host_channel.exchange({"dependent": True})
            raise HandedOver("The trials depend on each other, so they must all run in one kernel.")

    def _add(self, arms: list[Arm]) -> list[Arm]:
        self._new.append(arms)
        if time.monotonic() >= self._due:
            self._hand_over()
        return arms

    def _hand_over(self) -> None:
        trials, self._new = self._new, []
        if not trials:
            return
        used = [path.name for path in Path(os.environ[OUTPUT_VARIABLE]).glob(f"*{USED_SUFFIX}")]
        try:
            content = base64.b64encode(zlib.compress(pickle.dumps((trials, used)), 1)).decode()
        except Exception:  # such as a reply in a class that a function defines; these trials would run again
            return
        started = time.monotonic()
        seconds = float(sum(arm.seconds for arms in trials for arm in arms))
        if host_channel.exchange(
            {"finished": [arms[0].seed for arms in trials], "seconds": seconds, "content": content}
        )["enough"]:
            raise HandedOver("The rest of the trials go to several kernels.")
        now = time.monotonic()
        self._due = now + min(max(20 * (now - started), _SHORTEST_SECONDS), _LONGEST_SECONDS)


def _restore(batches: Sequence[str]) -> dict[int, list[Arm]]:
    known: dict[int, list[Arm]] = {}
    for batch in batches:
        with suppress(Exception):  # its trials then run again
            trials, used = pickle.loads(zlib.decompress(base64.b64decode(batch)))
            for name in used:
                Path(os.environ[OUTPUT_VARIABLE], name).touch()
            known |= {arms[0].seed: arms for arms in trials}
    return known


def _depend(bench: Reruns, snapshot: SavedState, ran: bool) -> bool:
    """Whether the last trial's values change when the first has run before it. That is asked only where a trial
    leaves something behind, and a cache that changes no value is harmless."""

    def trial(seed: int) -> list[float]:
        reruns = [bench.rerun(name, seed) or {} for name in bench.conditions]
        return [metrics.get(metric, -1.0) for metrics in reruns for metric in bench.repeatable]

    def same(one: list[float], other: list[float]) -> bool:
        return all(map(close, one, other))

    first, last = bench.seeds[0], bench.seeds[-1]
    alone = None if ran else trial(last)  # also for what a condition defines or imports
    if not snapshot.whole or not snapshot.restore():
        return False
    if alone is None:
        alone = trial(last)
        snapshot.restore()
    trial(first)
    if same(alone, trial(last)):
        return False
    snapshot.restore()
    return same(alone, trial(last))  # else they are merely not repeatable, which the audit tells
