"""The audit's probes: after a stage's trials, the code runs again under changed circumstances.

The probes only observe. The host decides what an observation means for a claim. Their number follows from the
number of trials, never from a clock, so that a rerun of the notebook observes the same.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ascientist.lab.probes.averages import AverageWatcher, look_at_averages
from ascientist.lab.probes.chance import look_for_memorising
from ascientist.lab.probes.fallbacks import FallbackWatcher, look_at_fallbacks, may_swallow, suspects
from ascientist.lab.probes.formulas import look_at_formulas, look_for_twins
from ascientist.lab.probes.leaks import Leaks, Watched
from ascientist.lab.probes.learning import LearningWatcher, look_at_learning
from ascientist.lab.probes.repeats import repeat
from ascientist.lab.probes.replies import look_at_replies
from ascientist.lab.probes.reruns import Reruns, close
from ascientist.lab.probes.seeding import SeedWatcher, look_at_seeding, look_under_noise
from ascientist.lab.probes.splits import Split, SplitWatcher
from ascientist.lab.probes.state import SavedState


def probe(bench: Reruns, snapshot: SavedState) -> dict[str, Any]:
    """The closing record's account of the probes."""
    trials, conditions = len(bench.seeds), list(bench.conditions)
    with _contained(bench, conditions[0], "repeats"):
        repeat(bench, snapshot, min(10, max(1, trials // 6)))
    watched = bench.seeds[: min(4, max(1, trials // 15))]
    extra = min(8, max(1, trials // 10)) if may_swallow(bench.source) else 0
    seeding: dict[str, SeedWatcher] = {}
    splits: dict[str, dict[int, Split]] = {name: {} for name in conditions}
    for name in conditions:
        with _contained(bench, name, "the code's formulas"):
            look_at_formulas(bench, name)
            look_for_twins(bench, name)
            look_under_noise(bench, name)
        with _contained(bench, name, "watched trials"):
            seeding[name] = _watch(bench, name, watched, suspects(bench, name)[:extra] if extra else [], splits[name])
    for name in (name for name in seeding if not splits[name]):
        if not any(bench.has(kind, name) for kind in ("seen_rows", "state", "unrepeatable")):
            with _contained(bench, name, "shuffled labels"):
                look_for_memorising(bench, name, seeding[name].globals_read(), max(splits.values(), key=len))
    with _contained(bench, conditions[0], "seeding"):
        look_at_seeding(bench, seeding)
    return {"reruns": bench.reruns, "made": sorted(bench.made), "observations": bench.observations}


def _watch(bench: Reruns, name: str, seeds: list[int], suspects: list[int], made: dict[int, Split]) -> SeedWatcher:
    """`made` is given each seed's first split."""
    seeding, fallbacks, firsts = SeedWatcher(), FallbackWatcher(bench.source), []
    averages = AverageWatcher(bench.source, bench.arms[name])
    for seed in seeds:
        splits, learning = SplitWatcher(bench.source), LearningWatcher(bench.source)
        metrics = bench.rerun(name, seed, seeding, fallbacks, averages, splits, learning)
        first = bench.arms[name][seed].metrics
        if metrics is not None:
            bench.made.add("watched trials")
            look_at_learning(bench, name, metrics, learning)
            # A change can only be told from a trial that is the same without one.
            if splits.splits and all(close(metrics[metric], first[metric]) for metric in bench.repeatable):
                firsts.append(Watched(seed, metrics, splits, learning))
        if not splits.splits:
            break
        made[seed] = splits.splits[0]
    for seed in [seed for seed in suspects if seed not in fallbacks.seeds]:
        bench.rerun(name, seed, fallbacks, averages)
    look_at_fallbacks(bench, name, fallbacks)
    look_at_averages(bench, name, averages, fallbacks.errors())
    if firsts and not bench.has("unrepeatable", name) and not bench.has("state", name):
        Leaks(bench, name, seeding.globals_read(), firsts).look()
    look_at_replies(bench, name)
    return seeding


@contextmanager
def _contained(bench: Reruns, condition: str, what: str) -> Iterator[None]:
    """A probe that meets code which it cannot handle must not cost the stage its results."""
    try:
        yield
    except Exception as error:
        bench.observe("unprobed", condition, f"The probe of {what} in {condition} ended with {type(error).__name__}")
