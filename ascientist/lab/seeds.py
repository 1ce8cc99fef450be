"""The seeds of a stage's trials. Stored results are checked against these functions, so they must never change."""

import random
import zlib

_STAGES = ("mini_pilot", "pilot", "full")
_LOW_VALUES = 8


def seeds(run_seed: int, stage: str, trials: int, spread: bool = True) -> list[int]:
    """Distinct 31-bit seeds, of which no other stage has one. More trials only add to the end.

    Each eight in a row have every remainder by 8, so that `seed % 4` meets all its cases equally often.
    """
    if not spread:
        return _with_the_stage_in_their_bits(run_seed, stage, trials)
    draw = random.Random(f"{run_seed} {stage}").random
    drawn: dict[int, None] = {}
    remainders: list[int] = []
    while len(drawn) < trials:
        remainders = remainders or sorted(range(_LOW_VALUES), key=lambda _: draw())
        seed = int(draw() * 2**28) * _LOW_VALUES + remainders[-1]
        if _stage_of(seed) == stage and seed not in drawn:
            drawn[seed] = None
            remainders.pop()
    return list(drawn)


def _stage_of(seed: int) -> str:
    return _STAGES[zlib.crc32(seed.to_bytes(4)) % len(_STAGES)]


def _with_the_stage_in_their_bits(run_seed: int, stage: str, trials: int) -> list[int]:
    """The seeds of runs from before format 6."""
    import numpy as np

    index = _STAGES.index(stage)
    drawn = np.random.SeedSequence([run_seed, index]).generate_state(2 * trials + 16)
    return list(dict.fromkeys(int(word) >> 3 << 2 | index for word in drawn))[:trials]
