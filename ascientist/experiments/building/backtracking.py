"""Notices when a builder's repairs get nowhere, and finds the version to go back to."""

import re

from ascientist.records.runs.run import Attempt, Run

TIMES = 3


def way_back(run: Run) -> Attempt | None:
    """Finds the attempt to go back to, which is the best version's last. Returns None while there is progress.

    The builder is stuck if, since it last turned back, it has met one failure three times, or has stayed three times
    below its best.
    """
    outcomes = list({attempt.iteration: attempt for attempt in run.attempts if attempt.plan == len(run.plans)}.values())
    turned = max((number for number, version in enumerate(run.versions, 1) if version.parent), default=1)
    recent = [attempt for attempt in outcomes if attempt.iteration >= turned]
    if len(recent) < TIMES or not recent[-1].problem:
        return None
    # Of versions that got equally far, the first to reach the newest failure has mended the most and tried the least.
    kinds = [_kind(attempt) for attempt in outcomes]
    best = max(outcomes, key=lambda attempt: (_progress(attempt), kinds.index(_kind(attempt))))
    repeats = sum(_kind(attempt) == kinds[-1] for attempt in recent) >= TIMES
    below_best = all(_progress(attempt) < _progress(best) for attempt in recent[-TIMES:])
    return best if repeats or below_best else None


def _kind(attempt: Attempt) -> str:
    """A failure, without its lines, seeds and values."""
    return re.sub(r"-?\d+(\.\d+)?", "", attempt.problem or "")


def _progress(attempt: Attempt) -> int:
    """Counts the milestones that an attempt reached."""
    milestones = [attempt.executed, attempt.stage != "mini_pilot", attempt.problem is None]
    return milestones.count(True)
