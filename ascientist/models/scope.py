"""The operation that a model call is made for."""

import threading
from dataclasses import dataclass, field


@dataclass
class Scope:
    """Scopes nest as operations do, and a call must fit the budget of each one that it is in."""

    id: str
    number: int
    parent: "Scope | None" = None
    budget_usd: float | None = None
    earlier_usd: float = 0.0  # spent by calls that do not name the operation
    resumed_after_call: int | None = None  # the study's last call when it was resumed
    stop: threading.Event = field(default_factory=threading.Event)  # set when it ends; no call is sent after that

    def chain(self) -> list["Scope"]:
        """The outermost first."""
        return [*self.parent.chain(), self] if self.parent else [self]

    def answered_before(self) -> tuple[int, int] | None:
        """The outermost operation that was resumed, and the last call that it can have made before that."""
        for scope in self.chain():
            if scope.resumed_after_call is not None:
                return scope.number, scope.resumed_after_call
        return None
