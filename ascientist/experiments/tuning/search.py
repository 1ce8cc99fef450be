"""The host's side of tuning: it tells a kernel what to try, and keeps what came of it.

A try's score is the mean metric of the first claim that has one and names the condition, over that claim's settings.
A `where` on a column of items is not applied. The chosen values are written into the notebook's set-up cell, so every
later execution has them and `verify` repeats no search.

All that a kernel sends is untrusted.
"""

import math
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ascientist.experiments.tuning.proposals import Values, proposals
from ascientist.lab.factors import in_words
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.space import middle_values
from ascientist.records.runs.tuning import Try
from ascientist.text import one_line

if TYPE_CHECKING:
    from ascientist.lab.designs.arm_holder import ArmHolder

_ERROR_CHARACTERS = 300


class Search:
    """It outlives a kernel, so that another can go on with the try that was under way."""

    def __init__(
        self, plan: Plan, seed: int, known: Sequence[Try] = (), on_try: Callable[[list[Try]], None] = lambda tries: None
    ) -> None:
        """`known` are the tries of the same search before it was cut short. Those with a score do not run again."""
        self._plan = plan
        self._seed = seed
        self._known = {(each.condition, repr(each.values)): each for each in known if each.score is not None}
        self._on_try = on_try
        self._lock = threading.Lock()
        self.tries: list[Try] = []
        self.total = sum(plan.tries(name) for name in plan.tune)
        self._wanted = self._wanted_tries()
        self.pending = next(self._wanted, None)  # a condition and its values; None once the search has ended
        self._begun = False

    def answer(self, message: dict[str, Any], holder: "ArmHolder | None") -> dict[str, Any]:
        """Where the design has a holder, that scores the try, and the kernel is not told the score."""
        with self._lock:
            match message:
                case {"tuning": "next"}:
                    return self._next(holder)
                case {"tuning": "failed", "error": str(error)} if self._begun and not self.must_pass:
                    self._end_try(None, one_line(error)[:_ERROR_CHARACTERS])
                    return {}
                case {"tuning": "scored"} if self._begun and self.pending:
                    scored = holder.mean_of_the_try(self._claim(self.pending[0]).metric) if holder else message
                    if "error" in scored:
                        return {"error": scored["error"]}
                    if isinstance(mean := scored.get("mean"), float) and math.isfinite(mean):
                        self._end_try(mean)
                        return {}
        return {"error": "The sandbox sent an unreadable message. A cell must not change anything inside `lab`."}

    @property
    def must_pass(self) -> bool:
        """Whether the pending try is its condition's last, and all the others have failed."""
        if not self.pending:
            return False
        own = self._tries_of(self.pending[0])
        return len(own) + 1 >= self._plan.tries(self.pending[0]) and all(each.score is None for each in own)

    def place(self) -> str:
        """Says which try is under way, if one is."""
        if not (self.pending and self._begun):
            return ""
        name, values = self.pending
        number = len(self._tries_of(name)) + 1
        others = " The tries before it had all failed." if self.must_pass else ""
        return (
            f"That was in try {number} of {self._plan.tries(name)} at tuning {name}, with {in_words(values)}.{others}"
        )

    def chosen(self) -> dict[str, Values]:
        """The best values of each condition. Of equal scores, the earliest with the fewest values at an edge wins."""
        chosen = {}
        for name, spaces in self._plan.tune.items():
            scored = [each for each in self._tries_of(name) if each.score is not None]
            chosen[name] = max(scored, key=self._merit).values if scored else middle_values(spaces)
        return chosen

    def _merit(self, tried: Try) -> tuple[float | None, int]:
        spaces = self._plan.tune[tried.condition]
        return self._signed(tried), -sum(bool(spaces[name].edge(value)) for name, value in tried.values.items())

    def _next(self, holder: "ArmHolder | None") -> dict[str, Any]:
        if not self.pending:
            return {}
        name, values = self.pending
        claim = self._claim(name)
        settings = self._plan.settings_of(claim)
        if holder:
            holder.begin_try(name, settings)
        self._begun = True
        wanted = {"condition": name, "values": values, "metric": claim.metric, "settings": settings}
        return {**wanted, "must_pass": self.must_pass}

    def _end_try(self, score: float | None, error: str = "") -> None:
        assert self.pending
        name, values = self.pending
        self.tries.append(Try(condition=name, values=values, score=score, error=error))
        self._begun = False
        self._on_try(self.tries)
        self.pending = next(self._wanted, None)

    def _wanted_tries(self) -> Iterator[tuple[str, Values]]:
        """Yields each try that must run. It is among `tries` before the next is asked for."""
        for name, spaces in self._plan.tune.items():
            if not self._plan.tries(name):
                continue
            # The same seed for every condition, so that no side has better luck in a space that they share.
            proposed = proposals(spaces, self._plan.tuning.budget, zlib.crc32(f"{self._seed} tuning".encode()) >> 1)
            score = None
            while True:
                try:
                    values = proposed.send(score)
                except StopIteration:
                    break
                if known := self._known.get((name, repr(values))):
                    self.tries.append(known)
                else:
                    yield name, values
                score = self._signed(self.tries[-1])

    def _signed(self, tried: Try) -> float | None:
        if tried.score is None:
            return None
        better = self._plan.metrics[self._claim(tried.condition).metric].better
        return tried.score if better == "higher" else -tried.score

    def _claim(self, condition: str) -> Claim:
        claim = self._plan.objective(condition)
        assert claim, "a plan's checks refuse `tune` on a condition that no claim scores"
        return claim

    def _tries_of(self, condition: str) -> list[Try]:
        return [each for each in self.tries if each.condition == condition]
