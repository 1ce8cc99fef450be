"""A knock-out as a condition of its own."""

from typing import Any

from ascientist.lab.arms import Condition, running
from ascientist.lab.trial import Trial


def without(mechanism: str, condition: Condition, trial: Trial) -> Any:
    """What the condition gives with this mechanism switched off."""
    arm = running()
    if arm is None:
        return condition(trial)
    before = arm.off
    arm.off = mechanism
    try:
        return condition(trial)
    finally:
        arm.off = before
