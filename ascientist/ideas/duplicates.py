"""Ideas that say the same thing in the same words."""

import re
from collections.abc import Iterable

from ascientist.records.idea import Idea


def original_of(idea: Idea, earlier: Iterable[Idea]) -> str | None:
    """The id of the first idea with this hypothesis, apart from case, spacing and the full stop."""
    return next((other.id for other in earlier if _wording(other) == _wording(idea)), None)


def _wording(idea: Idea) -> str:
    return re.sub(r"\s+", " ", idea.hypothesis.casefold()).rstrip(". ")
