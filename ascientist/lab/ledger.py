"""Hands each finished trial to the host, and restores those that an earlier or another kernel has finished."""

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
    """The kernel's side of the ledger. It does nothing in a notebook that is run by hand, or verified."""

    def __init__(self) -> None:
        kept = OUTPUT_VARIABLE in os.environ and Path(LEDGER_FILE).exists()
        self._given = json.loads(Path(LEDGER_FILE).read_bytes()) if kept else None
        self.has_trials = bool(self._given and self._given["batches"])
        self._new: list[list[Arm]] = []
        self._due = 0.0
        self._restored = 0

    def trials(self, seeds: list[int], run: Callable[[list[int]], Iterator[list[Arm]]]) -> Iterator[list[Arm]]:
        """The arms of each trial, in order. `run` is given the seeds that are left."""
        given = self._given
        if not given:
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
            if seed in known:
                self._restored += 1
                yield known[seed]
            else:
                yield self._add(next(fresh))
        next(fresh, None)
        self._hand_over()

    def check(self, settings: Sequence[Reruns], snapshot: SavedState) -> None:
        """Has the host start anew if trials were restored and a trial depends on those before it."""
        if self._restored and _trials_depend(settings, snapshot, ran=self._restored < len(settings[0].seeds)):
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
        seeds = [arms[0].seed for arms in trials]
        answer = host_channel.exchange({"finished": seeds, "seconds": seconds, "content": content})
        if answer["enough"]:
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


def _trials_depend(settings: Sequence[Reruns], snapshot: SavedState, ran: bool) -> bool:
    """Whether the last trial's values change when the first has run before it.

    That is asked only where a trial leaves something behind, and a cache that changes no value is harmless.
    """

    def trial(seed: int) -> list[float]:
        results = [reruns.rerun(name, seed) or {} for reruns in settings for name in reruns.conditions]
        return [metrics.get(metric, -1.0) for metrics in results for metric in settings[0].repeatable]

    def same(one: list[float], other: list[float]) -> bool:
        return all(map(close, one, other))

    first, last = settings[0].seeds[0], settings[0].seeds[-1]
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
