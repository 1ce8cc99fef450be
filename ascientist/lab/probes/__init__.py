"""The audit's probes: after a stage's trials, the code runs again under changed circumstances.

The probes only observe. The host decides what an observation means for a claim. Their number follows from the
number of trials, never from a clock, so that a rerun of the notebook observes the same.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ascientist.lab.factors import in_words
from ascientist.lab.probes import predictions
from ascientist.lab.probes.averages import AverageWatcher, look_at_averages
from ascientist.lab.probes.chance import look_for_memorising
from ascientist.lab.probes.fallbacks import FallbackWatcher, look_at_fallbacks, may_swallow, suspects
from ascientist.lab.probes.fixed_data import look_at_fixed_data
from ascientist.lab.probes.formulas import look_at_formulas, look_for_twins
from ascientist.lab.probes.leaks import Leaks, Watched
from ascientist.lab.probes.learning import LearningWatcher, look_at_learning
from ascientist.lab.probes.repeats import repeat
from ascientist.lab.probes.replies import look_at_replies
from ascientist.lab.probes.reruns import Reruns, close
from ascientist.lab.probes.seeding import SeedWatcher, look_at_seeding, look_under_noise
from ascientist.lab.probes.splits import Split, SplitWatcher
from ascientist.lab.probes.state import SavedState
from ascientist.lab.probes.trivial import look_at_trivial


def probe(settings: Sequence[Reruns], snapshot: SavedState, scored: Sequence[str] = ()) -> dict[str, Any]:
    """Runs every probe in every setting, and returns their account for the closing record."""
    for reruns in settings:
        if reruns.give:
            _probe_an_owned_design(reruns, snapshot)
            reruns.observations = predictions.of_the_scores(reruns.observations, list(scored))
        else:
            _probe_a_simulation(reruns, snapshot)
    return {
        "reruns": sum(reruns.count for reruns in settings),
        "made": sorted({name for reruns in settings for name in reruns.made}),
        "observations": _each_once(settings) if settings[0].setting else settings[0].observations,
    }


def _each_once(settings: Sequence[Reruns]) -> list[dict[str, Any]]:
    """What was seen, with the first setting in which it was, and their number."""
    found: dict[tuple[Any, ...], dict[str, Any]] = {}
    for place, reruns in enumerate(settings):
        for seen in reruns.observations:
            key = seen["kind"], seen["condition"], seen["metric"], seen["cell"], seen["facts"]["line"]
            first = {
                **seen,
                "evidence": f"With {in_words(reruns.setting)}, {seen['evidence']}"[:1000],
                "facts": {**seen["facts"], "setting": place, "settings": 0},
            }
            found.setdefault(key, first)["facts"]["settings"] += 1
    return list(found.values())


def _probe_an_owned_design(reruns: Reruns, snapshot: SavedState) -> None:
    """One watched rerun of each condition also shows whether it repeats. Only where one does not, more follow."""
    reruns.made.add("repeats" if snapshot.whole else "repeats without a reset")
    if snapshot.whole:
        snapshot.restore()
    same = []
    for name in reruns.conditions:
        with _recording_errors(reruns, name, "watched trials"):
            same.append(predictions.watch(reruns, name))
    if not all(same) or reruns.plan["design"]["kind"] == "items":
        with _recording_errors(reruns, next(iter(reruns.conditions)), "repeats"):
            repeat(reruns, snapshot, min(10, max(1, len(reruns.seeds) // 6)))


def _probe_a_simulation(reruns: Reruns, snapshot: SavedState) -> None:
    trials = len(reruns.seeds)
    conditions = list(reruns.conditions)
    with _recording_errors(reruns, conditions[0], "repeats"):
        repeat(reruns, snapshot, min(10, max(1, trials // 6)))
    watched = reruns.seeds[: min(4, max(1, trials // 15))]
    extra = min(8, max(1, trials // 10)) if may_swallow(reruns.source) else 0
    seeding: dict[str, SeedWatcher] = {}
    splits: dict[str, dict[int, Split]] = {name: {} for name in conditions}
    for name in conditions:
        with _recording_errors(reruns, name, "the code's formulas"):
            look_at_formulas(reruns, name)
            look_for_twins(reruns, name)
            look_under_noise(reruns, name)
        with _recording_errors(reruns, name, "watched trials"):
            suspect_seeds = suspects(reruns, name)[:extra] if extra else []
            seeding[name] = _watch(reruns, name, watched, suspect_seeds, splits[name])
    for name in seeding:
        if splits[name] or any(reruns.has(kind, name) for kind in ("seen_rows", "state", "unrepeatable")):
            continue
        with _recording_errors(reruns, name, "shuffled labels"):
            look_for_memorising(reruns, name, seeding[name].globals_read(), max(splits.values(), key=len))
    with _recording_errors(reruns, conditions[0], "seeding"):
        look_at_seeding(reruns, seeding)
    for name in conditions:
        with _recording_errors(reruns, name, "fixed data"):
            look_at_fixed_data(reruns, name)


def _watch(reruns: Reruns, name: str, seeds: list[int], suspects: list[int], made: dict[int, Split]) -> SeedWatcher:
    """Reruns a condition under the watchers, and probes what they saw. `made` is given each seed's first split."""
    seeding = SeedWatcher()
    fallbacks = FallbackWatcher(reruns.source)
    firsts = []
    averages = AverageWatcher(reruns.source, reruns.arms[name])
    for seed in seeds:
        splits = SplitWatcher(reruns.source)
        learning = LearningWatcher(reruns.source)
        metrics = reruns.rerun(name, seed, seeding, fallbacks, averages, splits, learning)
        first = reruns.arms[name][seed].metrics
        if metrics is not None:
            reruns.made.add("watched trials")
            look_at_learning(reruns, name, metrics, learning)
            # A change can only be told from a trial that is the same without one.
            if splits.splits and all(close(metrics[metric], first[metric]) for metric in reruns.repeatable):
                firsts.append(Watched(seed, metrics, splits, learning))
        if not splits.splits:
            break
        made[seed] = splits.splits[0]
    for seed in [seed for seed in suspects if seed not in fallbacks.seeds]:
        reruns.rerun(name, seed, fallbacks, averages)
    look_at_fallbacks(reruns, name, fallbacks)
    look_at_averages(reruns, name, averages, fallbacks.errors())
    if firsts and not reruns.has("unrepeatable", name) and not reruns.has("state", name):
        Leaks(reruns, name, seeding.globals_read(), firsts).look()
    look_at_trivial(reruns, name, firsts)
    look_at_replies(reruns, name)
    return seeding


@contextmanager
def _recording_errors(reruns: Reruns, condition: str, what: str) -> Iterator[None]:
    """Records a probe's error as an observation, so that code which it cannot handle does not cost the results."""
    try:
        yield
    except Exception as error:
        reruns.observe("unprobed", condition, f"The probe of {what} in {condition} ended with {type(error).__name__}")
