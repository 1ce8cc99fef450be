"""The course of a search as points on its metric's axis, which the report's figure and the workbench both draw."""

from dataclasses import dataclass
from statistics import median_low

from ascientist.records.improving.search import Change, Gain, Outcome, Search
from ascientist.records.runs.run import Run

_REACH = 1.5  # how far the axis may go past the band for an attempt, in heights of the band's whole course

Interval = tuple[float, float]


@dataclass(frozen=True)
class Point:
    """One attempt."""

    number: int
    outcome: Outcome
    best: float  # the level of the best so far, once this attempt was decided
    score: float | None  # None where it has no gain to show
    interval: Interval | None


@dataclass(frozen=True)
class FinalScores:
    """The final run. Its seeds or rows are not the search's, so the original has another mean there."""

    original: float
    result: float
    interval: Interval | None  # that of the gain, about the result
    confirmed: bool


@dataclass(frozen=True)
class Course:
    start: float
    noise: float
    points: list[Point]
    final: FinalScores | None
    low: float  # of the axis, which leaves out a score that would flatten the rest
    high: float


def course(search: Search, run: Run | None) -> Course | None:
    """None until the original has been measured."""
    if search.original is None:
        return None
    start, noise = search.original.mean, search.original.noise
    points = _points(search, start)
    final = _final_scores(search, run)
    levels = [start, *(point.best for point in points)]
    low, high = _axis(min(levels) - noise, max(levels) + noise, points, start)
    if final:
        shown = [final.original, final.result, *(final.interval or ())]
        low, high = min(low, *shown), max(high, *shown)
    return Course(start, noise, points, final, low, high)


def _points(search: Search, start: float) -> list[Point]:
    points, best, sign = [], start, search.goal.sign
    for change in search.changes:
        score, interval = None, None
        if gain := _gain_to_show(change):
            score = best + sign * gain.estimate
            interval = _scores_of(gain.ci, best, sign)
            if change.won and change.won_with is None:
                best = score
        points.append(Point(change.number, change.outcome, best, score, interval))
    return points


def _gain_to_show(change: Change) -> Gain | None:
    return None if change.outcome in ("refused", "failed") else change.gain


def _scores_of(gains: tuple[float | None, float | None], level: float, sign: int) -> Interval | None:
    if gains[0] is None or gains[1] is None:
        return None
    low, high = sorted([level + sign * gains[0], level + sign * gains[1]])
    return low, high


def _final_scores(search: Search, run: Run | None) -> FinalScores | None:
    if run is None or run.passed != "full" or not run.claims or len(run.claims[0].means) != 2:
        return None
    claim = run.claims[0]
    result, original = claim.means
    return FinalScores(original, result, _scores_of(claim.ci, original, search.goal.sign), run.confirmed)


def _axis(low: float, high: float, points: list[Point], start: float) -> Interval:
    """Widens the band's range to the attempts that lie within reach of it."""
    reach = _REACH * (high - low)
    distances = [abs(point.score - start) for point in points if point.score not in (None, start)]
    if distances and all(point.best == start for point in points):  # the band alone may be a hair's breadth
        reach = max(reach, 3 * median_low(distances))
    values = [value for point in points if point.score is not None for value in (point.score, *(point.interval or ()))]
    near = [value for value in values if low - reach <= value <= high + reach]
    return min([low, *near]), max([high, *near])
