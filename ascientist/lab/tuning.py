"""The kernel's side of tuning: the host proposes values, and the kernel tries each on the pilot's trials."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any

from ascientist.lab import host_channel
from ascientist.lab.arms import Arm, ExperimentError
from ascientist.lab.probes.state import SavedState

if TYPE_CHECKING:
    from ascientist.lab.designs.client import HolderClient

# Gives the arms of each trial of one condition, in the settings at these places.
TrialsOf = Callable[[str, Sequence[int]], Iterator[list[Arm]]]


def run_tries(plan: dict[str, Any], trials_of: TrialsOf, holder: "HolderClient | None", snapshot: SavedState) -> None:
    """Runs tries until the host has no more. Each starts from the variables as the cells left them."""
    while wanted := _ask({"tuning": "next"}):
        plan["tuned"][wanted["condition"]] = wanted["values"]
        try:
            _score(trials_of(wanted["condition"], wanted["settings"]), wanted["metric"], holder)
        except Exception as error:
            # The host may install a missing package, and the error of a last try is shown with its traceback.
            if wanted["must_pass"] or isinstance(error, ModuleNotFoundError):
                raise
            kind = "" if isinstance(error, ExperimentError) else f"{type(error).__name__}: "
            _ask({"tuning": "failed", "error": f"{kind}{error}"[:1000]})
        if snapshot.whole:
            snapshot.restore()


def _score(trials: Iterator[list[Arm]], metric: str, holder: "HolderClient | None") -> None:
    if holder is None:
        _ask({"tuning": "scored", "mean": fmean(arm.metrics[metric] for arms in trials for arm in arms)})
        return
    holder.discard()
    for arms in trials:
        holder.hand_over(arms)
    holder.flush()
    _ask({"tuning": "scored"})


def _ask(message: dict[str, Any]) -> dict[str, Any]:
    answer = host_channel.exchange(message)
    if "error" in answer:
        raise ExperimentError(answer["error"])
    return answer
