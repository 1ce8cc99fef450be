"""The probes of a condition that runs a command. Its code is out of sight, so they only run it again."""

from ascientist.lab.probes.repeats import last_seeds, repeat, telling_repeats
from ascientist.lab.probes.reruns import Reruns
from ascientist.lab.probes.state import SavedState


def runs_a_command(reruns: Reruns, name: str) -> bool:
    return any(arm.commands for arm in reruns.arms[name].values())


def look_at_commands(reruns: Reruns, snapshot: SavedState) -> None:
    for name in reruns.conditions:
        reruns.observe("command", name, f"{name} runs a command")
        for data in sorted({data for arm in reruns.arms[name].values() for data in arm.bundled}):
            reruns.observe("bundled", name, f"{name} loads scikit-learn's data set {data}", data)
        for other in reruns.conditions:
            if other != name and _runs_all_commands_of(reruns, name, other):
                reruns.observe("same_command", name, f"{name} runs the command and the edits of {other}", other)
    if reruns.repeatable:
        repeat(reruns, snapshot, last_seeds(reruns)[: telling_repeats(reruns)])


def _runs_all_commands_of(reruns: Reruns, name: str, other: str) -> bool:
    return all(set(arm.commands) <= set(reruns.arms[name][seed].commands) for seed, arm in reruns.arms[other].items())
