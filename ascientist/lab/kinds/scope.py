"""A claim's scope: in which settings it must hold, and between which of its conditions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ascientist.lab.factors import Level, Setting, level_text, settings_of
from ascientist.lab.kinds.base import Where


@dataclass(frozen=True)
class Scope:
    treatments: list[str]  # one of which must win
    baselines: list[str]
    any_baseline: bool  # beating one of them is enough
    same_winner: bool  # in all the settings that at_least counts
    where: Where
    at_least: int | None
    per: str | None
    across: str | None
    factor: str | None  # whose levels the claim itself compares

    @classmethod
    def of(cls, claim: Mapping[str, Any]) -> "Scope":
        treatment, baseline = claim.get("treatment"), claim.get("baseline")
        where = claim.get("where") or {}
        return cls(
            treatments=_names(treatment),
            baselines=_names(baseline),
            any_baseline=isinstance(baseline, Mapping),
            same_winner=isinstance(treatment, Mapping) and bool(treatment.get("same")),
            where={name: levels if isinstance(levels, list) else [levels] for name, levels in where.items()},
            at_least=claim.get("at_least"),
            per=claim.get("per"),
            across=claim.get("across"),
            factor=claim.get("factor"),
        )

    def rivals(self, treatment: str) -> list[str]:
        return [name for name in self.baselines if name != treatment]

    def pairs(self) -> list[dict[str, str]]:
        """Lists each treatment with each baseline. A claim that has neither gives one empty pair."""
        pairs = [{"treatment": name, "baseline": rival} for name in self.treatments for rival in self.rivals(name)]
        return pairs or [{}]

    def levels(self, name: str, known: Sequence[Level]) -> list[Level]:
        """Keeps those of a factor's levels that `where` allows."""
        return [level for level in known if name not in self.where or is_among(level, self.where[name])]

    def free_settings(self, factors: Where) -> list[Setting]:
        """Lists the settings that the claim covers, leaving out the factors within which it compares."""
        free = [name for name in factors if name not in (self.factor, self.across)]
        return settings_of({name: self.levels(name, factors[name]) for name in free})

    def statement(self, core: str) -> str:
        """Puts the scope around the sentence of the claim's kind."""
        places = []
        if self.where:
            places.append("where " + " and ".join(_condition(name, levels) for name, levels in self.where.items()))
        if self.at_least:
            counted = "setting" if self.per is None else "level"
            places.append(f"in at least {self.at_least} {counted}{'s' if self.at_least > 1 else ''}")
            if self.per:
                places[-1] += f" of {self.per}"
        if self.across:
            places.append(f"across the levels of {self.across} in general")
        return ", ".join([*places, core])


def is_among(level: Level, levels: Sequence[Level]) -> bool:
    """Tells whether a level is named. 1, 1.0 and "1" are the same level, and true is another."""
    return any(
        level_text(level) == level_text(other) or (level == other and bool not in (type(level), type(other)))
        for other in levels
    )


def only(setting: Mapping[str, Level]) -> Where:
    return {name: [level] for name, level in setting.items()}


def side_in_words(named: Any) -> str:
    """Words a claim's treatment or baseline, which may be several."""
    names = _names(named)
    if len(names) < 2:
        return "".join(names)
    how_many = "each"
    if isinstance(named, Mapping):
        how_many = "one and the same" if named.get("same") else "one"
    return f"{how_many} of {', '.join(names[:-1])} and {names[-1]}"


def _names(named: Any) -> list[str]:
    if isinstance(named, Mapping):
        return list(named["any_of"])
    if isinstance(named, str):
        return [named] if named else []
    return list(named or ())


def _condition(name: str, levels: Sequence[Level]) -> str:
    return f"{name} is {' or '.join(map(level_text, levels))}"
