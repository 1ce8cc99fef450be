"""Selecting and dismissing any number of ideas at once, and taking that back."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from ascientist.records.ideas.idea import Idea
from ascientist.study import StudyCore
from ascientist.text import count

State = Literal["selected", "dismissed", "open"]
_MOST_UNDONE = 50


class _Change(NamedTuple):
    words: str
    before: dict[str, State]
    after: State


def state_of(idea: Idea) -> State:
    if idea.selected:
        return "selected"
    return "dismissed" if idea.dismissed else "open"


class Marks:
    def __init__(self, study: StudyCore) -> None:
        self._study = study
        self._changes: deque[_Change] = deque(maxlen=_MOST_UNDONE)

    @property
    def latest(self) -> str | None:
        """What `undo` would take back, in words."""
        return self._changes[-1].words if self._changes else None

    def mark(self, ideas: Sequence[Idea], state: State, on: bool) -> None:
        """Gives the ideas this state or, unless `on`, takes it from those that have it."""
        before = {idea.id: state_of(idea) for idea in ideas if (state_of(idea) == state) != on}
        if not before:
            return
        self._set(list(before), state, on)
        verb = state.capitalize() if on else {"selected": "Unselected", "dismissed": "Brought back"}[state]
        named = next(iter(before)) if len(before) == 1 else count(len(before), "idea")
        self._changes.append(_Change(f"{verb} {named}", before, state if on else "open"))

    def undo(self, ideas: Mapping[str, Idea]) -> list[str]:
        """Returns the ideas that it changed. One that somebody has marked otherwise since then stays as it is."""
        if not self._changes:
            return []
        _, before, after = self._changes[-1]
        ids = [id for id in before if state_of(ideas[id]) == after]
        for state in set(before.values()):
            those = [id for id in ids if before[id] == state]
            self._set(those, after if state == "open" else state, state != "open")
        self._changes.pop()
        return ids

    def _set(self, ids: list[str], state: State, on: bool) -> None:
        if state == "selected":
            self._study.select(*ids, selected=on)
        else:
            self._study.dismiss(*ids, dismissed=on)
