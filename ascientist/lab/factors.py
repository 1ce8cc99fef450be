"""The settings that a plan's factors make."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

Level = bool | int | float | str | None
Setting = dict[str, Level]
DATASET = "dataset"  # the factor that a list of data sets makes


def settings_of(factors: Mapping[str, Sequence[Level]]) -> list[Setting]:
    """Every combination of levels, the last factor changing fastest. No factors make one empty setting."""
    return [dict(zip(factors, levels, strict=True)) for levels in product(*factors.values())]


def level_text(level: Level) -> str:
    """A level as a table and a sentence have it."""
    return "null" if level is None else str(level)


def in_words(setting: Mapping[str, Any]) -> str:
    return ", ".join(f"{factor} = {level_text(level)}" for factor, level in setting.items())
