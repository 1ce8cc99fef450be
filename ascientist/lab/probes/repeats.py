"""Does a trial give the same values again, once all that the earlier trials left behind is undone?"""

import ast
import math
from collections.abc import Sequence

import numpy as np

from ascientist.lab.probes.reruns import Reruns, close
from ascientist.lab.probes.source import called
from ascientist.lab.probes.state import SavedState

Trial = dict[str, dict[str, float] | None]
OF_REPEATS = ("state", "unrepeatable", "order")
_CLOCKS = {"perf_counter", "perf_counter_ns", "process_time", "monotonic", "time", "timeit", "get_traced_memory"}


def last_seeds(reruns: Reruns) -> list[int]:
    """Lists the most trials that are repeated, last first."""
    return reruns.seeds[::-1][: min(10, max(1, len(reruns.seeds) // 6))]


def telling_repeats(reruns: Reruns) -> int:
    """Counts the trials that must repeat before chance would hardly explain it. A metric of few values needs more."""
    chance = 0.0
    for name in reruns.conditions:
        for metric in reruns.repeatable:
            counts = np.unique(reruns.column(name, metric), return_counts=True)[1]
            if len(counts) > 1:
                chance = max(chance, float(counts @ (counts - 1) / (counts.sum() * (counts.sum() - 1))))
    return max(2, math.ceil(math.log(0.02, chance)) if chance else 0)


def repeat(reruns: Reruns, snapshot: SavedState, seeds: list[int], undone: Sequence[str] = ()) -> None:
    """Runs these trials again, from the state before the first; then one with its conditions reversed.

    The state is put back only once while all agrees, as the code may build something costly on its first call.
    `undone` is what the caller has put back already.
    """
    order = list(reruns.conditions)
    nodes = reruns.source.nodes_in_use(order)
    clock = any(isinstance(node, ast.Call) and called(node) in _CLOCKS for node in nodes)

    def reset() -> list[str]:
        return snapshot.restore() if snapshot.whole else []

    def rerun(seed: int, order: list[str]) -> Trial:
        return {name: reruns.watch(name, seed) for name in order}

    def rerun_after_reset(seed: int) -> Trial:
        reset()
        return rerun(seed, order)

    changed = ", ".join((undone or reset())[:5])
    settled: set[tuple[str, str]] = set()
    for seed in seeds:
        least = 0 if seed == seeds[-1] else 0.01  # a slight difference is noted only if no trial shows a larger one
        found = _differences(reruns, seed, rerun(seed, order))
        differing = [each for each in found if each[:2] not in settled and each[-1] > least]
        one: Trial = {}
        other: Trial = {}
        if differing and changed:
            one = rerun_after_reset(seed)
            other = rerun_after_reset(seed)
        for name, metric, first, second, size in differing:
            evidence = f"{name} gave {metric} = {first:.6g} for the seed {seed}, and {second:.6g} when run again"
            if close(_metric(one, name, metric), _metric(other, name, metric)):
                evidence += f". The trials change {changed}"
                reruns.observe("state", name, evidence, metric, size=size)
            else:
                reruns.observe("unrepeatable", name, evidence, metric, size=size, clock=clock)
            settled.add((name, metric))
    if changed and len(order) > 1 and not settled:
        seed = reruns.seeds[0]
        for name, metric, first, second, size in _differences(reruns, seed, rerun(seed, order[::-1])):
            evidence = (
                f"{name} gave {metric} = {first:.6g} for the seed {seed}, and {second:.6g} with the conditions in "
                f"the opposite order. They share {changed}"
            )
            reruns.observe("order", name, evidence, metric, size=size)


def _metric(trial: Trial, condition: str, metric: str) -> float:
    """NaN, which is close to nothing, if the condition gave no value."""
    return (trial.get(condition) or {}).get(metric, np.nan)


def _differences(reruns: Reruns, seed: int, again: Trial) -> list[tuple[str, str, float, float, float]]:
    """The values that differ from the stage's, each with its size in the metric's standard deviations."""
    found = []
    for name, metrics in again.items():
        if not metrics:
            continue
        for metric in reruns.repeatable:
            first, second = reruns.arms[name][seed].metrics[metric], metrics[metric]
            if not close(first, second):
                spread = max(float(reruns.column(name, metric).std()), 1e-3 * abs(first), 1e-9)
                found.append((name, metric, first, second, min(abs(first - second) / spread, 1e9)))
    return found
