"""Names and amounts as a claim's question and answer say them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_MOST_DECIMALS = 4  # of a percentage


@dataclass(frozen=True)
class Scale:
    """How a claim's metric is read."""

    sign: int = 1  # 1 where higher is better, and -1 where lower is
    share: bool = False  # the plan declares a proportion, so values are percentages and their differences points
    relative: bool = False  # the effect is a share of the baseline
    only_metric: bool = False  # the plan has no other

    def on(self, metric: str) -> str:
        """Names the metric after a comparison, unless it can only be a rate of success."""
        if self.only_metric and self.share and self.sign > 0:
            return ""
        return f" on {as_words(metric)}{' (lower is better)' if self.sign < 0 else ''}"

    def gap(self, size: float) -> str:
        """Words the size of a measured effect, without its sign."""
        if not (self.share or self.relative):
            return plain_number(abs(size))
        hundredths = 100 * abs(size)
        text = f"{hundredths:,.1f}" if hundredths >= 0.95 else plain_number(hundredths, digits=2)
        return f"{text}%" if self.relative else f"{text} points"

    def planned(self, size: float) -> str:
        """Words a margin or a least effect, with the digits that the plan gave it."""
        if self.relative:
            return f"{100 * size:g}%"
        if self.share:
            return "1 point" if math.isclose(size, 0.01) else f"{100 * size:g} points"
        return f"{size:g}"

    def planned_value(self, value: float) -> str:
        return f"{100 * value:g}%" if self.share else f"{value:g}"

    def values(self, values: Sequence[float]) -> list[str]:
        """Words values of the metric, with digits enough to tell them apart."""
        return _percentages(values) if self.share else _alike(values)

    def against(self, means: Sequence[float]) -> str:
        """Ends a sentence with the two means, where they are known."""
        return f": {' against '.join(self.values(means))}" if means else ""

    def signed(self, size: float, ways: tuple[str, str] = ("better", "worse")) -> str:
        """Words an effect with its direction. `ways` are the words for a positive one and for a negative one."""
        return f"{self.gap(size)} {ways[size < 0]}"

    def compared(self, size: float, ways: tuple[str, str] = ("better", "worse")) -> str:
        """Gives what stands between "was" and the other side of a comparison."""
        return f"{self.signed(size, ways)} than" if size else "level with"

    def span(self, low: float, high: float, ways: tuple[str, str] = ("better", "worse")) -> str:
        ends = [self.signed(end, ways) if end else "no difference" for end in (low, high)]
        if low * high > 0:
            least, most = sorted((low, high), key=abs)
            ends = [self.gap(least).removesuffix(" points"), self.signed(most, ways)]
        return f"the truth could be anywhere from {ends[0]} to {ends[1]}"


def as_words(name: str) -> str:
    """Reads a name's underscores as spaces."""
    return " ".join(name.replace("_", " ").split()) or name


def listed(names: Sequence[str]) -> str:
    *first, last = map(as_words, names)
    return f"{', '.join(first)} and {last}" if first else last


def allowing_for(adjust: Sequence[str]) -> str:
    return f", allowing for {listed(adjust)}" if adjust else ""


def allowing_in_brief(adjust: Sequence[str]) -> str:
    return allowing_for(adjust if len(adjust) <= 4 else [*adjust[:2], f"{len(adjust) - 2} more columns"])


def higher_or_lower(direction: str) -> tuple[str, str]:
    """Gives the words for a move in the claim's direction, and for one against it."""
    return ("higher", "lower") if direction == "positive" else ("lower", "higher")


def plain_number(value: float, digits: int = 3) -> str:
    """Rounds to so many significant digits, with no exponent for the sizes that results usually have."""
    return f"{value:,.0f}" if 10**digits - 0.5 <= abs(value) < 1e12 else f"{value + 0.0:.{digits}g}"


def _percentages(values: Sequence[float]) -> list[str]:
    """A rate near 0 or 100% is not rounded to it, since that would read as never or always."""
    told_apart = {round(value, _MOST_DECIMALS + 2) for value in (*values, 0.0, 1.0)}
    decimals = 1
    while decimals < _MOST_DECIMALS and len({f"{100 * value:.{decimals}f}" for value in told_apart}) < len(told_apart):
        decimals += 1
    return [f"{100 * value:.{decimals}f}%" for value in values]


def _alike(values: Sequence[float]) -> list[str]:
    """Gives all the same decimals: those for three digits of the largest, or two of their spread."""
    largest, spread = max(map(abs, values)), max(values) - min(values)
    if not 1e-4 <= largest < 1e12:
        return [plain_number(value) for value in values]
    decimals = 2 - math.floor(math.log10(largest))
    if spread > 1e-9 * largest:
        decimals = max(decimals, 1 - math.floor(math.log10(spread)))
    return [f"{value + 0.0:,.{max(decimals, 0)}f}" for value in values]
