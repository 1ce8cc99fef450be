"""The audit's probes: after a stage's trials, the code runs again under changed circumstances.

The probes only observe. The host decides what an observation means for a claim. Their number follows from the
number of trials and from what they see, never from a clock, so that a rerun of the notebook observes the same.
"""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from ascientist.lab.factors import in_words
from ascientist.lab.probes import predictions
from ascientist.lab.probes.cells import defined_in_modules, look_for_unread_code
from ascientist.lab.probes.chance import look_for_memorising
from ascientist.lab.probes.commands import look_at_commands, runs_a_command
from ascientist.lab.probes.fixed_data import look_at_fixed_data
from ascientist.lab.probes.formulas import look_at_formulas, look_for_twins
from ascientist.lab.probes.repeats import last_seeds, repeat, telling_repeats
from ascientist.lab.probes.replies import look_at_replies
from ascientist.lab.probes.reruns import Reruns
from ascientist.lab.probes.seeding import look_at_seeding, look_under_noise
from ascientist.lab.probes.splits import Split
from ascientist.lab.probes.state import SavedState
from ascientist.lab.probes.trivial import look_at_trivial
from ascientist.lab.probes.watching import Watch
from ascientist.lab.probes.work import mean_work


def probe(settings: Sequence[Reruns], snapshot: SavedState, scored: Sequence[str] = ()) -> dict[str, Any]:
    """Runs every probe in every setting, and returns their account for the closing record."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        for reruns in settings:
            if snapshot.whole:
                reruns.reset = snapshot.restore
            reruns.made.add("repeats" if snapshot.whole else "repeats without a reset")
            _probe_commands(reruns, snapshot)
            if reruns.conditions and reruns.give:
                _probe_an_owned_design(reruns, snapshot)
            elif reruns.conditions:
                _probe_a_simulation(reruns, snapshot)
            if reruns.give:
                reruns.observations = predictions.of_the_scores(reruns.observations, list(scored))
    return {
        "reruns": sum(reruns.count for reruns in settings),
        "made": sorted({name for reruns in settings for name in reruns.made}),
        "observations": _each_once(settings) if settings[0].setting else settings[0].observations,
        "in_modules": defined_in_modules(settings[0]),
        "work": mean_work(settings),
    }


def _each_once(settings: Sequence[Reruns]) -> list[dict[str, Any]]:
    """What was seen, with the first setting in which it was, and their number."""
    found: dict[tuple[Any, ...], dict[str, Any]] = {}
    for place, reruns in enumerate(settings):
        for seen in reruns.observations:
            facts = seen["facts"]
            where = seen["cell"], seen.get("in_module"), facts["line"]
            key = (
                seen["kind"],
                seen["condition"],
                seen["metric"],
                where,
                "out_of_reach" in facts,
                facts.get("only_warns"),
            )
            evidence = seen["evidence"].replace("The check", "the check", 1)
            first = {
                **seen,
                "evidence": f"With {in_words(reruns.setting)}, {evidence}"[:1000],
                "facts": {**facts, "setting": place, "settings": 0},
            }
            found.setdefault(key, first)["facts"]["settings"] += 1
    return list(found.values())


def _probe_commands(reruns: Reruns, snapshot: SavedState) -> None:
    """Probes the conditions that run a command, and takes them out of those that the other probes get."""
    commands = {name: function for name, function in reruns.conditions.items() if runs_a_command(reruns, name)}
    if commands:
        of_commands = replace(reruns, conditions=commands)  # which shares the observations
        with _recording_errors(of_commands, commands, "repeatable trials"):
            look_at_commands(of_commands, snapshot)
        reruns.count = of_commands.count
        reruns.conditions = {name: function for name, function in reruns.conditions.items() if name not in commands}


def _probe_an_owned_design(reruns: Reruns, snapshot: SavedState) -> None:
    """One watched rerun of each condition also shows whether it repeats. Only where one does not, more follow."""
    with _recording_errors(reruns, reruns.conditions, "repeatable trials"):
        reruns.reset()
    same = []
    for name in reruns.conditions:
        with _recording_errors(reruns, [name], "made-up numbers and hidden errors"):
            same.append(predictions.watch(reruns, name))
    if not all(same) or reruns.plan["design"]["kind"] == "items":
        with _recording_errors(reruns, reruns.conditions, "repeatable trials"):
            repeat(reruns, snapshot, last_seeds(reruns))


def _probe_a_simulation(reruns: Reruns, snapshot: SavedState) -> None:
    watches = _watch_and_repeat(reruns, snapshot)
    for name, watch in watches.items():
        with _recording_errors(reruns, [name], "made-up numbers"):
            look_for_unread_code(reruns, name, watch.seeding.ran)
            look_at_formulas(reruns, name)
            look_for_twins(reruns, name)
            look_under_noise(reruns, name)
        with _recording_errors(reruns, [name], "hidden errors"):
            watch.look_at_errors()
        with _recording_errors(reruns, [name], "leaks"):
            watch.look_for_leaks()
        with _recording_errors(reruns, [name], "a trivial result"):
            look_at_trivial(reruns, name, watch.firsts)
        with _recording_errors(reruns, [name], "unread replies"):
            look_at_replies(reruns, name)

    def splits_of_another() -> dict[int, Split]:
        watch = max(watches.values(), key=lambda each: len(each.splits))
        while watch.more():
            pass
        return watch.splits

    for name, watch in watches.items():
        if watch.splits or any(reruns.has(kind, name) for kind in ("seen_rows", "state", "unrepeatable")):
            continue
        with _recording_errors(reruns, [name], "leaks"):
            look_for_memorising(reruns, name, watch.variables_read(), splits_of_another)
    with _recording_errors(reruns, watches, "copied trials"):
        look_at_seeding(reruns, {name: watch.seeding for name, watch in watches.items()})
    for name, watch in watches.items():
        with _recording_errors(reruns, [name], "reused data"):
            look_at_fixed_data(reruns, name, watch.splitters)


def _watch_and_repeat(reruns: Reruns, snapshot: SavedState) -> dict[str, Watch]:
    """Where the trials left nothing behind, the watched trial is also a repeat, and few more are needed."""
    clean = False
    with _recording_errors(reruns, reruns.conditions, "repeatable trials"):
        undone = snapshot.restore() if snapshot.whole else []
        clean = snapshot.whole and not undone
        if not clean:
            repeat(reruns, snapshot, last_seeds(reruns), undone)
    watches = {name: Watch(reruns, name) for name in reruns.conditions}
    for name, watch in watches.items():
        with _recording_errors(reruns, [name], "leaks and hidden errors"):
            watch.begin()
    if clean:
        with _recording_errors(reruns, reruns.conditions, "repeatable trials"):
            differs = any(watch.differing for watch in watches.values())
            seeds = last_seeds(reruns)
            repeat(reruns, snapshot, [*seeds, reruns.seeds[0]] if differs else seeds[: telling_repeats(reruns) - 1])
    return watches


@contextmanager
def _recording_errors(reruns: Reruns, conditions: Iterable[str], check: str) -> Iterator[None]:
    """Records a probe's error as an observation. The results are kept, and the check has not passed."""
    try:
        yield
    except Exception as error:
        for name in conditions:
            reruns.note_error(name, check, error)
