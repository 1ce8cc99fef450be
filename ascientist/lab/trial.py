"""One trial: its seed, and everything that follows from the seed."""

import copy
import random
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

_STAGES = ("mini_pilot", "pilot", "full")


def seeds(run_seed: int, stage: str, trials: int) -> list[int]:
    """Distinct 31-bit seeds. Their lowest two bits are the stage, so no two stages share one.

    Stored results are checked against this function, so it must never change.
    """
    index = _STAGES.index(stage)
    drawn = np.random.SeedSequence([run_seed, index]).generate_state(2 * trials + 16)
    return list(dict.fromkeys(int(word) >> 3 << 2 | index for word in drawn))[:trials]


def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


class Trial:
    """What a condition is given. Every condition of one trial gets the same seed."""

    def __init__(self, seed: int, stage: str, params: Mapping[str, Any]) -> None:
        self.seed = seed
        self.stage = stage
        self.params = copy.deepcopy(dict(params))
        self.rng = np.random.default_rng(seed)
        self._splits: dict[str, float] = {}  # the data's fingerprint: test rows for each training row

    def split(self, *arrays: Any) -> list[Any]:
        """Train and test parts in scikit-learn's order, a quarter for test, the same in every condition."""
        import joblib
        from sklearn.model_selection import train_test_split

        parts: list[Any] = train_test_split(*arrays, test_size=0.25, random_state=self.seed)
        train, test = (part.shape[0] if hasattr(part, "shape") else len(part) for part in parts[:2])
        self._splits[joblib.hash(arrays[0])] = test / train
        return parts
