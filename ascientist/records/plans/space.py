"""The values that tuning may give a parameter, and how many tries it has."""

import math
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, model_serializer, model_validator

from ascientist.errors import suggest
from ascientist.lab.factors import Level, level_text
from ascientist.records.base import FrozenRecord
from ascientist.records.plans.written import Written

MAX_TRIES = 500
# A search of a range seldom proposes its very end, so this share of it at each end is its edge.
EDGE_SHARE = 0.05
_LARGEST_END = 10**15
_RANGES = {
    "uniform": "",
    "log": " on a log scale",
    "int": " in whole numbers",
    "log_int": " in whole numbers, on a log scale",
}
_FORMS = "write a list of choices, as in [1, 3, 10], or a range, as in {log: [0.001, 10]}"


class TuningBudget(Written):
    budget: int = Field(default=20, ge=2, le=MAX_TRIES, description="Tries for each tuned condition, from 2 to 500.")


class Space(FrozenRecord):
    """It is read and written as a plan has it: a list of choices, or a range such as `{log: [0.001, 10]}`."""

    kind: Literal["choices", "uniform", "log", "int", "log_int"] = Field(
        description="A space is a list of choices, or a range such as `{log: [0.001, 10]}`: `uniform` or `log` "
        "for any number, `int` or `log_int` for whole ones."
    )
    values: list[Level] = Field(description="the choices, or the two ends")

    @model_validator(mode="before")
    @classmethod
    def _from_its_written_form(cls, written: Any) -> Any:
        if isinstance(written, list | tuple):
            return {"kind": "choices", "values": _choices(list(written))}
        if not isinstance(written, dict) or len(written) != 1:
            raise ValueError(_FORMS)
        ((kind, ends),) = written.items()
        if kind not in _RANGES:
            raise ValueError(f'there is no range "{kind}"; {suggest(str(kind), _RANGES)}'.rstrip(".?"))
        return {"kind": kind, "values": _ends(kind, ends)}

    @model_serializer
    def _in_its_written_form(self) -> Any:
        return list(self.values) if self.kind == "choices" else {self.kind: list(self.values)}

    @property
    def is_log(self) -> bool:
        return self.kind in ("log", "log_int")

    @property
    def is_whole(self) -> bool:
        return self.kind in ("int", "log_int")

    @property
    def numbers(self) -> list[float]:
        """The ends of a range, or the choices in rising order. It is empty where a choice is no number."""
        numbers = [value for value in self.values if isinstance(value, int | float) and not isinstance(value, bool)]
        return sorted(numbers) if len(numbers) == len(self.values) else []

    @property
    def size(self) -> float:
        """How many values it has: infinitely many in a range of real numbers."""
        if self.kind == "choices":
            return len(self.values)
        low, high = self.numbers
        return high - low + 1 if self.is_whole else math.inf

    def every_value(self) -> list[Level]:
        """Lists the values of a space whose size is finite."""
        if self.kind == "choices":
            return list(self.values)
        low, high = self.numbers
        return list(range(int(low), int(high) + 1))

    @property
    def middle(self) -> Level:
        """The value that stands in until tuning has chosen one."""
        if self.kind == "choices":
            return (self.numbers or self.values)[(len(self.values) - 1) // 2]
        low, high = self.numbers
        middle = math.sqrt(low) * math.sqrt(high) if self.is_log else (low + high) / 2
        return round(middle) if self.is_whole else self.rounded(middle)

    def rounded(self, value: float) -> float:
        """Gives a value of a range with no more digits than a search can tell apart, so that it can be typed."""
        low, high = self.numbers
        resolution = min(value, high - low) if self.is_log else high - low
        return min(max(round(value, 3 - math.floor(math.log10(resolution))), low), high)

    def edge(self, value: Level) -> Literal["lower", "upper"] | None:
        """Tells at which end of the numbers the value lies, if at one. Fewer than three numbers have no inside."""
        if not self.numbers or self.size < 3 or not isinstance(value, int | float):
            return None
        low, high = self.numbers[0], self.numbers[-1]
        if value <= low or value >= high:
            return "lower" if value <= low else "upper"
        if self.kind == "choices":
            return None
        scale = math.log if self.is_log else float
        share = (scale(value) - scale(low)) / (scale(high) - scale(low))
        if share <= EDGE_SHARE:
            return "lower"
        return "upper" if share >= 1 - EDGE_SHARE else None

    def in_words(self) -> str:
        if self.kind == "choices":
            return ", ".join(map(level_text, self.values))
        low, high = self.numbers
        return f"{low:.12g} to {high:.12g}{_RANGES[self.kind]}"


def combinations(spaces: Mapping[str, Space]) -> float:
    """Counts the ways to give each parameter a value."""
    return math.prod(space.size for space in spaces.values())


def middle_values(spaces: Mapping[str, Space]) -> dict[str, Level]:
    return {name: space.middle for name, space in spaces.items()}


def _choices(choices: list[Any]) -> list[Any]:
    for choice in choices:
        if not isinstance(choice, Level) or (isinstance(choice, float) and not math.isfinite(choice)):
            raise ValueError(
                f"the choice {choice!r:.60} is not a finite number, a text, true, false or null; "
                "give it a name, and look that up in the code"
            )
    if not choices or len(set(map(level_text, choices))) < len(choices):
        raise ValueError("list one choice or more, and each only once")
    return choices


def _ends(kind: str, ends: Any) -> list[float]:
    """Reads the ends as numbers, also from text, which is what some writers of YAML make of 1e-3."""
    try:
        if not isinstance(ends, list | tuple) or any(isinstance(end, bool) for end in ends):
            raise TypeError
        low, high = map(float, ends)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"a range has two numbers, as in {{{kind}: [1, 100]}}") from None
    if not (abs(low) <= _LARGEST_END and abs(high) <= _LARGEST_END):
        raise ValueError(f"the ends of a range must lie between {-_LARGEST_END:g} and {_LARGEST_END:g}")
    if low >= high:
        raise ValueError("the range is empty; write it as [low, high]")
    if kind in ("log", "log_int") and low <= 0:
        raise ValueError(
            f'a log scale must start above 0; raise the lower end, or use "{"uniform" if kind == "log" else "int"}"'
        )
    if kind in ("uniform", "log"):
        return [low, high]
    if not (low.is_integer() and high.is_integer()):
        raise ValueError(
            f'"{kind}" takes whole numbers; round the ends, or use "{"uniform" if kind == "int" else "log"}"'
        )
    return [int(low), int(high)]
