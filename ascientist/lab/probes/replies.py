"""Does a condition use the replies that it asks a model for?"""

from types import FrameType
from typing import Any

from ascientist.lab.probes.reruns import Reruns, Watcher, close

_USES = ("getattr", "eq", "ne", "hash", "bool", "str", "repr", "format", "len", "iter", "contains", "getitem", "array")


class _Withheld(Watcher):
    """Gives the code, in place of each reply, a thing that notices any use."""

    events = ("exception",)
    given = False
    used = False

    def own(self, frame: FrameType, event: str, value: Any) -> None:
        self.used = True  # compiled code refuses the thing without touching it

    def reply(self, reply: Any) -> Any:
        def use(*_: object, **__: object) -> None:
            self.used = True
            raise TypeError

        self.given = True
        return type("Withheld", (), {f"__{name}__": use for name in _USES})()


def look_at_replies(reruns: Reruns, name: str) -> None:
    asked = [arm for arm in reruns.arms[name].values() if arm.exchanges]
    for first in asked[:2]:
        watcher = _Withheld()
        metrics = reruns.rerun(name, first.seed, watcher)
        reruns.made.add("withheld replies")
        if not watcher.given:  # the code has kept the reply that it got in the stage
            return
        if watcher.used or not metrics or not all(close(metrics[m], first.metrics[m]) for m in reruns.repeatable):
            return
    if asked:
        reruns.observe("replies_ignored", name, f"{name} asks a model, and never reads a reply")
