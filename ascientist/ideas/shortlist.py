"""A few ideas that are both good and unlike each other."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ascientist.ideas.effort import effort
from ascientist.ideas.words import matrix
from ascientist.records.ideas.idea import Idea, Pick
from ascientist.records.plans.resources import Resources

VARIETY = 1.0  # the merit that an idea loses for being wholly like one already picked
_AKIN = 0.12  # the likeness in words from which one idea's rating says something about another
_OPINIONS = 500  # the latest rated ideas, from which taste is judged


def shortlist(ideas: Sequence[Idea], count: int, tested: Collection[str], resources: Resources) -> list[Pick]:
    """Each pick is the idea with the most merit, less its likeness to the nearest pick before it."""
    rows = matrix(ideas)
    groups = np.unique([idea.duplicate_of or idea.id for idea in ideas], return_inverse=True)[1]
    free = np.array([_eligible(idea) for idea in ideas], dtype=bool)
    free &= ~np.isin(groups, [groups[at] for at, idea in enumerate(ideas) if idea.id in tested])
    judged = [at for at, idea in enumerate(ideas) if idea.opinion][-_OPINIONS:]
    akin = (rows @ rows[judged].T).toarray()
    akin[akin < _AKIN] = 0
    akin[judged, range(len(judged))] = 0
    taste = akin @ np.array([ideas[at].opinion for at in judged]) / (akin.sum(axis=1) + 0.3)
    factors = [list(_factors(idea, taste[at], resources)) for at, idea in enumerate(ideas)]
    merits = np.array([0.5 + sum(change for change, _ in found) for found in factors])
    picks: list[Pick] = []
    nearest = np.zeros(len(ideas))
    while len(picks) < count and free.any():
        at = int(np.where(free, merits - VARIETY * nearest, -np.inf).argmax())
        reasons = [reason for _, reason in factors[at] if reason]
        picks.append(Pick(**dict(ideas[at]), merit=round(float(np.clip(merits[at], 0, 1)), 2), reasons=reasons))
        free &= groups != groups[at]
        nearest = np.maximum(nearest, (rows @ rows[at].T).toarray().ravel())
    return picks


def _eligible(idea: Idea) -> bool:
    """Whether it may be picked. A duplicate stands for its group only if the researcher singled it out."""
    return idea.is_open and idea.opinion >= 0 and (not idea.duplicate_of or idea.opinion > 0)


def _factors(idea: Idea, taste: float, resources: Resources) -> Iterator[tuple[float, str]]:
    """Each thing that raises or lowers an idea's merit: by how much, and in words.

    The weights are chosen by judgement, and fitted to no data.
    """
    if idea.opinion:
        yield 0.3 * idea.opinion, f"rated {idea.rating:.2g} of 5" if idea.rating else "selected"
    if abs(taste) > 0.1:
        yield 0.15 * taste, f"like ideas that were {'rated well' if taste > 0 else 'turned down'}"
    if idea.scores:
        yield 0.1 * (idea.scores.mean - 3), f"a model scored it {idea.scores}"
    if idea.infeasible:
        yield -0.3, "the planner found no way to test it here"
    needs = effort(idea, resources)
    if needs.points is None:
        yield -0.05, "does not say what it needs"
    else:
        yield 0.05 - 0.2 * needs.points / (needs.points + 25), f"effort {needs.points}"
    if missing := [name for name in ("metric", "baselines", "pilot") if not getattr(idea, name)]:
        yield -0.03 * len(missing), f"has no {' or '.join(missing)}"
