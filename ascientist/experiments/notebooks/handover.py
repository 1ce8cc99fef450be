"""Routes a kernel's messages: to the ledger, the gateway, the holder of the data, or the search of tuning."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ascientist.experiments.tuning.search import Search
from ascientist.lab.protocol import LEDGER_FILE
from ascientist.models.gateway import Gateway
from ascientist.sandbox.conversation import Answerer
from ascientist.store.ledger import Finished, Ledger

if TYPE_CHECKING:
    from ascientist.lab.designs.arm_holder import ArmHolder
    from ascientist.lab.designs.holder import Holder


@dataclass(frozen=True)
class Assignment:
    ledger: Ledger
    seeds: Sequence[int]  # all of the stage's
    share: Sequence[int] | None = None  # set, the notebook runs these trials and ends
    enough: Callable[[], bool] = lambda: False  # asked as trials finish; true ends the notebook


class Handover:
    def __init__(self, gateway: Gateway, assignment: Assignment, most_bytes: int) -> None:
        self._gateway = gateway
        self._assignment = assignment
        self._most_bytes = most_bytes
        self.concurrency = gateway.concurrency
        self._order = {seed: number for number, seed in enumerate(assignment.seeds)}
        self._questions: defaultdict[int, list[dict[str, Any]]] = defaultdict(list)
        self._known = [] if assignment.share else list(assignment.ledger.batches())

    def inputs(self) -> dict[str, str]:
        """The files that the sandbox starts with. The gateway is reminded of the calls that their trials made."""
        asked = [question for batch in self._known for question in batch.questions]
        for question in sorted(asked, key=lambda question: self._order.get(question["seed"], -1)):
            self._gateway.answer(question, at_once=True)
        given = {"batches": [batch.content for batch in self._known], "share": self._assignment.share}
        return {LEDGER_FILE: json.dumps(given)}

    def answer(self, message: object) -> dict[str, Any]:
        match message:
            case {"finished": [*seeds], "seconds": float(seconds), "content": str(content)} if (
                0 <= seconds < 1e9 and all(isinstance(seed, int) and seed in self._order for seed in seeds)
            ):
                questions = [question for seed in seeds for question in self._questions.pop(seed, [])]
                batch = Finished(seeds=seeds, seconds=seconds, content=content, questions=questions)
                self._assignment.ledger.add(batch, self._most_bytes)
                return {"enough": self._assignment.enough()}
            case {"dependent": True} if self._known:
                self._assignment.ledger.note_dependent()
                return {}
        answer = self._gateway.answer(message)
        if isinstance(message, dict) and not message["rehearsal"] and isinstance(message["seed"], int):
            self._questions[message["seed"]].append(message)
        return answer


class WithSearch:
    def __init__(self, rest: Answerer, search: Search, holder: "ArmHolder | None") -> None:
        self._rest = WithHolder(rest, holder) if holder else rest
        self._search = search
        self._holder = holder
        self.concurrency = rest.concurrency

    def answer(self, message: object) -> dict[str, Any]:
        if isinstance(message, dict) and "tuning" in message:
            return self._search.answer(message, self._holder)
        return self._rest.answer(message)


class WithHolder:
    def __init__(self, rest: Answerer, holder: "Holder") -> None:
        self._rest = rest
        self._holder = holder
        self.concurrency = rest.concurrency

    def answer(self, message: object) -> dict[str, Any]:
        if isinstance(message, dict) and "holder" in message:
            return self._holder.answer(message)
        return self._rest.answer(message)
