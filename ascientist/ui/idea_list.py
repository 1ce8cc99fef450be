"""Which ideas the browser lists, and in what order."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ascientist.records.ideas.idea import Idea


def is_open(idea: Idea) -> bool:
    return idea.is_open and not idea.duplicate_of


FILTERS: dict[str, Callable[[Idea], object]] = {
    "open": is_open,
    "unrated": lambda idea: is_open(idea) and not idea.ratings and not idea.selected,
    "selected": lambda idea: idea.selected,
    "commented": lambda idea: idea.comments and not idea.replaced_by,
    "dismissed": lambda idea: idea.dismissed,
    "duplicates": lambda idea: idea.duplicate_of,
    "all": lambda idea: True,
}
# Ties keep the order in which the ideas came.
ORDERS: dict[str, Callable[[Idea], Any]] = {
    "newest": lambda idea: -int(idea.id.rpartition("-")[2]),
    "oldest": lambda idea: 0,
    "rating": lambda idea: -(idea.rating or 0),
    "score": lambda idea: -(idea.scores.mean if idea.scores else 0),
    "comments": lambda idea: -len(idea.comments),
    "name": lambda idea: idea.name.casefold(),
}


class Search:
    """Finds ideas that hold every word of a query, or "a phrase", and none that is written with a minus."""

    def __init__(self) -> None:
        self._texts: dict[str, tuple[Idea, str]] = {}

    def __call__(self, query: str, ideas: list[Idea]) -> list[Idea]:
        for minus, phrase, word in re.findall(r'(-?)(?:"([^"]+)"?|(\S+))', query.casefold()):
            term = phrase or word
            wanted = not minus
            if re.fullmatch(r"(idea|paper)-\d+", term):
                ideas = [idea for idea in ideas if (term == idea.id or term in idea.papers) == wanted]
            else:
                ideas = [idea for idea in ideas if (term in self._text(idea)) == wanted]
        return ideas

    def prepare(self, ideas: Mapping[str, Idea]) -> None:
        for idea in ideas.values():
            self._text(idea)

    def _text(self, idea: Idea) -> str:
        known = self._texts.get(idea.id)
        if known is None or known[0] is not idea:
            parts = [idea.name, idea.hypothesis, idea.summary, idea.description, idea.metric, idea.pilot]
            parts += [*idea.baselines, *idea.resources, *idea.codeblocks]
            parts += [f"{comment.author} {comment.text}" for comment in idea.comments]
            known = self._texts[idea.id] = idea, "\n".join(parts).casefold()
        return known[1]
