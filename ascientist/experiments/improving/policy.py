"""Which version the next change is made on. Another policy is another function of this type."""

from collections.abc import Callable
from itertools import takewhile

from ascientist.records.improving.search import Search

Policy = Callable[[Search], list[int]]  # gives the changes of that version: the best so far, and any more

_BRANCHES = 3
_PATIENCE = 3


def greedy_with_branches(search: Search) -> list[int]:
    """The best so far. After every few changes that did not win, the best with a branch that was too close to call."""
    losses = len(list(takewhile(lambda change: not change.won, reversed(search.changes))))
    if not losses or losses % _PATIENCE:
        return list(search.best)
    used = {number for change in search.changes for number in change.base}
    promising = [change for change in search.changes if change.outcome == "promising"][-_BRANCHES:]
    gains = {change.number: change.gain.estimate for change in promising if change.gain and change.number not in used}
    return [*search.best, max(gains, key=gains.__getitem__)] if gains else list(search.best)
