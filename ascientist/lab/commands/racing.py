"""The kernel's side of a race: the host names a version of the code and a trial, and the kernel runs it."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ascientist.lab import host_channel
from ascientist.lab.arms import Arm, Condition, ExperimentError
from ascientist.lab.commands.running import command

if TYPE_CHECKING:
    from ascientist.lab.designs.client import HolderClient


def run_calls(plan: dict[str, Any], arm_of: Callable[[Condition, int], Arm], holder: "HolderClient | None") -> None:
    """Runs calls until the host has no more. One that fails is reported, and is no error of the notebook."""
    (planned,) = plan["commands"].values()
    while call := host_channel.exchange({"race": "next"}):
        plan["repository"]["timeout"] = call["timeout"]
        condition = partial(command, planned["text"], edits=call["edits"], metrics_file=planned["metrics_file"])
        started = time.monotonic()
        try:
            arm = arm_of(condition, call["index"])
            if holder:
                holder.hand_over([arm])
                holder.flush()
            report = {"race": "ran", "metrics": arm.metrics, "seconds": time.monotonic() - started}
        except (ExperimentError, ModuleNotFoundError) as error:
            if call["may_install"] and isinstance(error, ModuleNotFoundError):
                raise
            output = "\n".join(getattr(error, "__notes__", [])[:-1])  # the last one names the condition
            report = {"race": "failed", "error": str(error)[:1000], "output": output[-4000:]}
        host_channel.exchange(report)
