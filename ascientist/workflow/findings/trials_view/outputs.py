"""What the conditions of a trial gave beside their scores: predictions, model calls, logs and figures.

Each is a file of JSON lines. The lines of one trial are found by its seed, so that no file need be parsed whole.
"""

import base64
import binascii
import json
import struct
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from ascientist.lab.protocol import answers_file, call_key, calls_file, logs_file
from ascientist.records.work.call import Message, RecordedCall
from ascientist.store.call_senders import first_senders
from ascientist.text import MEGABYTE, count
from ascientist.workflow.findings.trials_evidence import StageEvidence
from ascientist.workflow.findings.trials_view.cells import shown
from ascientist.workflow.findings.trials_view.grid import Arm

Line = dict[str, Any]
MOST_CALLS = 40
MOST_FIGURES = 8
_MOST_MESSAGES = 30
_MOST_FIGURE_MB = 3
_MOST_PIXELS = 25_000_000
_PNG_START = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
_UNATTRIBUTED = (
    "This run recorded only which condition sent each model call first. A call that two conditions share is shown "
    "once, and a condition's calls include those of its other settings and its knock-outs."
)


class JsonLines:
    """A line that is no JSON object with a seed is passed over, since a sandbox may have written it."""

    def __init__(self, content: bytes) -> None:
        self._content = content

    def of_seed(self, seed: int) -> list[Line]:
        content, digits, lines = self._content, str(seed).encode(), []
        end = 0
        while (found := content.find(digits, end)) >= 0:
            start, end = content.rfind(b"\n", 0, found) + 1, content.find(b"\n", found) + 1 or len(content)
            line = _parsed(content[start:end])
            if line.get("seed") == seed:
                lines.append(line)
        return lines

    def all(self) -> Iterator[Line]:
        return (line for line in map(_parsed, self._content.splitlines()) if type(line.get("seed")) is int)

    def last(self) -> Line:
        return _parsed(self._content[self._content.rfind(b"\n", 0, -1) + 1 :])


class Outputs:
    def __init__(self, evidence: StageEvidence) -> None:
        self._evidence = evidence
        stage = evidence.result.stage
        self._answers, self._calls, self._logs = (
            JsonLines(evidence.optional_file(name(stage))) for name in (answers_file, calls_file, logs_file)
        )

    def of_trial(self, seed: int, setting: int, arms: list[Arm]) -> "TrialOutputs":
        found = TrialOutputs(arms)
        for line in self._answers.of_seed(seed):
            found.expected = line["answer"]
            if (arm := _arm_of(line, setting)) in arms:
                found.arms[arm]["prediction"] = shown(line["prediction"])
        for line in self._logs.of_seed(seed):
            if (arm := _arm_of(line, setting)) in arms:
                found.add_log(arm, line)
        for line in self._calls.of_seed(seed):
            self._add_call(found, line, setting)
        left_out = self._logs.last().get("left_out")
        if type(left_out) is int and not all(arm["log"] or arm["figures"] for arm in found.arms.values()):
            found.note(
                f"A log may be missing: the stage's logs passed their size limit, and {left_out:,} were dropped."
            )
        return found

    def texts(self) -> Iterator[tuple[int, str]]:
        """Every prediction, log, prompt and reply, with its seed."""
        for line in self._answers.all():
            yield line["seed"], str(line["prediction"])
        for line in self._logs.all():
            yield line["seed"], str(line.get("log", ""))
        for line in self._calls.all():
            yield from ((line["seed"], message["content"]) for message in line["request"]["messages"])
            yield line["seed"], line["reply"]["text"]

    def _add_call(self, found: "TrialOutputs", line: Line, setting: int) -> None:
        askers = [_arm_of(each, setting) for each in line.pop("asked_by", [])]
        try:
            call = RecordedCall.model_validate(line)
        except ValidationError:
            found.note("A model call of this trial cannot be read, and is not shown.")
            return
        if not askers:
            key = call_key(call.request.model_dump(exclude_none=True), call.seed, call.order)
            askers = [Arm(self._senders.get(key, ""))]
            found.note(_UNATTRIBUTED)
        for arm in askers:
            if arm in found.arms:
                found.add_call(arm, call)

    @cached_property
    def _senders(self) -> dict[str, str]:
        return first_senders(self._evidence.store.database, self._evidence.run.id)


class TrialOutputs:
    """Those of one seed in one setting, as the page has them."""

    def __init__(self, arms: list[Arm]) -> None:
        self.arms: dict[Arm | None, dict[str, Any]] = {
            arm: {"prediction": None, "calls": [], "log": "", "figures": []} for arm in arms
        }
        self._conversations: dict[Arm | None, list[Message]] = {}  # each arm's last call, with its reply
        self.expected: Any = None
        self.notes: list[str] = []

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def add_log(self, arm: Arm | None, line: Line) -> None:
        log, figures = line.get("log"), line.get("figures")
        figures = figures if isinstance(figures, list) else []
        sound = [figure for figure in figures[:MOST_FIGURES] if _is_png(figure)]
        self.arms[arm] |= {"log": shown(log) if isinstance(log, str) else "", "figures": sound}
        if len(sound) < len(figures):
            self.note(f"Some figures are left out: only {MOST_FIGURES} PNGs of up to {_MOST_FIGURE_MB} MB are shown.")

    def add_call(self, arm: Arm | None, call: RecordedCall) -> None:
        calls = self.arms[arm]["calls"]
        if len(calls) < MOST_CALLS:
            calls.append(_call(call, self._conversations.get(arm, [])))
            self._conversations[arm] = [*call.request.messages, Message(role="assistant", content=call.reply.text)]
        else:
            self.note(f"Only a condition's first {MOST_CALLS} model calls are shown. `study.calls()` has all.")


def _call(call: RecordedCall, before: list[Message]) -> Line:
    """A conversation that goes on from the call before has only its new messages."""
    reply, asked = call.reply, call.request.messages
    new = asked[len(before) :] if asked[: len(before)] == before else asked
    facts = [call.model, f"{reply.input_tokens:,} tokens in, {reply.output_tokens:,} out", f"{call.seconds:.1f} s"]
    if reply.ending != "complete":
        facts.append(f"the reply was {reply.ending}")
    if len(new) > _MOST_MESSAGES:
        facts.append(f"the last {_MOST_MESSAGES} of {len(new):,} messages")
    return {
        "messages": [{"role": each.role, "text": shown(each.content)} for each in new[-_MOST_MESSAGES:]],
        "reply": count(len(asked), "vector") if call.request.task == "embed" else shown(reply.text),
        "facts": " · ".join(facts),
    }


def _arm_of(line: Line, setting: int) -> Arm | None:
    condition, off = line.get("condition"), line.get("off")
    fits = line.get("setting", 0) == setting and isinstance(condition, str) and isinstance(off, str | None)
    return Arm(str(condition), off) if fits else None


def _parsed(text: bytes) -> Line:
    for parse in (from_json, json.loads):  # the first is several times faster, but refuses half a character
        try:
            line = parse(text)
        except (ValueError, RecursionError):
            continue
        return line if isinstance(line, dict) else {}
    return {}


def _is_png(figure: object) -> bool:
    if not isinstance(figure, str) or len(figure) > _MOST_FIGURE_MB * MEGABYTE * 4 / 3:
        return False
    try:
        content = base64.b64decode(figure, validate=True)
        width, height = struct.unpack_from(">II", content, len(_PNG_START))
    except (binascii.Error, ValueError, struct.error):
        return False
    return content.startswith(_PNG_START) and bool(0 < width * height <= _MOST_PIXELS)
