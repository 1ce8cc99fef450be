"""Recorded replies, played back by step with no key and no cost."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ascientist.errors import BadReply
from ascientist.lab.reply import find_json
from ascientist.models.provider import Request
from ascientist.records.base import Record
from ascientist.records.plans.plan import Plan
from ascientist.records.work.call import Call, Reply, Step

LABEL = "a recording of a model"
MODEL = "recording:tour"  # as it is named in study.toml
_OFF_THE_PATH = (
    "You have left the recorded path: this step needs a live model, and this study has only a recording. Nothing is "
    "lost. With no key you can plan and run any of the tour's ideas, and change a plan's trials, parameters and "
    'claims. For an idea of your own, select it and press "By hand" under Plans; then "write it yourself" opens '
    "its code in a notebook. To go further, give a model under Set-up in the workbench, or in ASCIENTIST_MODEL."
)


class RecordedReply(Record):
    step: Step
    reply: Reply


class Recording(Record):
    origin: str
    entries: list[RecordedReply]

    @classmethod
    def of(cls, calls: Iterable[Call], origin: str) -> "Recording":
        return cls(
            origin=origin, entries=[RecordedReply(step=c.step, reply=c.usable_reply) for c in calls if c.usable_reply]
        )


class Player:
    """Plays every recording in a folder."""

    label = LABEL

    def __init__(self, folder: Path) -> None:
        recordings = [Recording.model_validate_json(path.read_bytes()) for path in sorted(folder.glob("*.json"))]
        self.origin = "; ".join(dict.fromkeys(recording.origin for recording in recordings))
        self._replies = {entry.step: entry.reply for recording in recordings for entry in recording.entries}

    def complete(self, request: Request) -> Reply:
        step = request.step
        if step.task == "plan":  # an idea may be planned again and again
            step = step.model_copy(update={"iteration": 1})
        if step not in self._replies:
            raise BadReply(_OFF_THE_PATH)
        return self._replies[step]

    def wrote_code_for(self, plan: Plan) -> bool:
        """Whether the plan still asks for what a recorded one did. Its stages and claims are free to change."""
        asked = _asks_for(plan.method, [*plan.conditions.items(), *plan.mechanisms.items()])
        drafts = [find_json(reply.text)["plan"] for step, reply in self._replies.items() if step.task == "plan"]
        return any(
            asked == _asks_for(d["method"], [(p["name"], p["description"]) for p in d["conditions"] + d["mechanisms"]])
            for d in drafts
        )

    def embed(self, texts: Sequence[str]) -> Reply:
        raise BadReply(_OFF_THE_PATH)

    def check(self) -> None:
        """A recording that loaded can be played."""


def _asks_for(method: str, parts: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    return {name: text.split() for name, text in [("", method), *parts]}
