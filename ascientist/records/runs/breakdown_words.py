"""A breakdown's means, spreads and ranks as text, the same in the terminal, the report and the paper."""

import math
from collections.abc import Sequence

from ascientist.records.runs.breakdown import Ranking
from ascientist.records.runs.finding import p_value
from ascientist.text import number


def ranking_sentences(ranking: Ranking, settings: int, by: Sequence[str] = ()) -> list[str]:
    ranks = sorted(ranking.mean_ranks.items(), key=lambda pair: pair[1])
    listed = ", ".join(f"{name} {rank:.2f}" for name, rank in ranks)
    over = f"values of {by[0]}" if len(by) == 1 else "settings"
    sentences = [f"Mean ranks over the {settings:,} {over}: {listed}."]
    statistic = ranking.reported_statistic()
    if statistic is not None and ranking.p is not None:
        ties = ""
        if ranking.statistic is not None and f"{ranking.statistic:.3f}" != f"{statistic:.3f}":
            ties = f", corrected for ties ({ranking.statistic:.3f} without)"
        sentences.append(f"Friedman's statistic is {statistic:.3f}{ties}, {p_value(ranking.p)}.")
    if ranking.critical_difference is not None:
        sentences.append(f"Nemenyi's critical difference between two mean ranks is {ranking.critical_difference:.3f}.")
    return sentences


def mean_text(mean: float) -> str:
    return f"{mean + 0.0:.4g}" if abs(mean) < 1e4 else number(mean)


def spread_text(mean: float, spread: float | None) -> str:
    """Writes a standard deviation. That of equal values is 0, whatever rounding left of it."""
    if spread is None:
        return ""
    return number(spread if spread > 1e-12 * abs(mean) else 0)


def with_spread(mean: float, spread: float | None) -> str:
    """Writes a mean and its spread, both to the second digit of the spread."""
    if spread is None:
        return mean_text(mean)
    if not 1e-5 <= spread < 1e4 or abs(mean) >= 1e4:
        return f"{number(mean)} ± {spread_text(mean, spread)}"
    places = max(0, 1 - math.floor(math.log10(spread)))
    # A share's spread over single items is about 0.5, which would leave it two digits.
    if abs(mean) <= 1 and spread < 1:
        places = max(places, 3)
    return f"{mean:.{places}f} ± {spread:.{places}f}"
