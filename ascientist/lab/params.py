"""What a trial finds in `trial.params`."""

from collections.abc import Mapping
from typing import Any


def params_of(plan: Mapping[str, Any], stage: str, condition: str) -> dict[str, Any]:
    """The stage's parameters, and the values that tuning chose for this condition."""
    return {**plan["stages"][stage].get("params", {}), **plan.get("tuned", {}).get(condition, {})}
