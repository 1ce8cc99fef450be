"""The host's side of `trial.ask`: it holds the keys, answers from a model or a recording, and keeps what was used.

A call is known by its request, its seed, and how often the condition has sent that request in the trial. So asking
twice gives two samples, while two conditions that ask the same get one reply, which pairs them and is paid for once.
A condition's usage counts such a reply as if it had run alone, so the usages can add up to more than the run paid.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Protocol

from pydantic import ValidationError

from ascientist.errors import AscientistError, InputError, suggest
from ascientist.lab.protocol import call_key
from ascientist.models import room, stage_replies
from ascientist.models.failures import Rejected
from ascientist.models.meter import Meter
from ascientist.models.outages import Outages
from ascientist.models.provider import Provider, Request
from ascientist.models.providers.reply_text import with_backslashes
from ascientist.models.scope import Scope
from ascientist.records.base import faults
from ascientist.records.plans.plan import StageName
from ascientist.records.settings import Settings
from ascientist.records.work.call import Asker, Call, ConditionUsage, Question, RecordedCall, Step, TrialRequest
from ascientist.store.calls import Calls

# Concurrent trials meet a rate limit as a matter of course.
_TOLD_RETRIES = 12


class Unserved(AscientistError):
    """The code asked for what it cannot have. That is a problem of the stage, which a patch may solve."""


class _Asked(Question):
    condition: str
    knockout: bool
    rehearsal: bool
    off: str | None = None
    setting: int = 0


def key_of(question: Question) -> str:
    return call_key(question.request.model_dump(exclude_none=True), question.seed, question.order)


class ReplySource(Protocol):
    concurrency: int

    def exchange(self, question: Question, condition: str, stop: threading.Event) -> tuple[RecordedCall, bool]:
        """The answer, and whether a model had to be asked for it."""


class Playback:
    """Answers from a recording. It has no way to reach a model."""

    concurrency = 1

    def __init__(self, exchanges: Iterable[RecordedCall]) -> None:
        self._exchanges = {key_of(exchange): exchange for exchange in exchanges}

    def exchange(self, question: Question, condition: str, stop: threading.Event) -> tuple[RecordedCall, bool]:
        if found := self._exchanges.get(key_of(question)):
            return found, False
        raise Unserved(
            f"On seed {question.seed}, {condition} made a model call that is not among the recorded ones: "
            f"{question.request.messages[-1].content[:80]!r}."
        )


class Live:
    """Answers from the allowed models. A call that the run has paid for once is never sent again."""

    def __init__(
        self,
        settings: Settings,
        calls: Calls,
        run: str | None,
        connect: Callable[[str], Provider],
        outages: Outages | None = None,
        scope: Scope | None = None,
    ) -> None:
        self._models = settings.models
        self._connect = connect
        self._meter = Meter(calls, settings, run, _TOLD_RETRIES, outages, scope)
        earlier = calls.all(run) if run else []
        self._paid = {(call.model, call.key): call for call in earlier if call.usable_reply}
        self._thinking: set[str] = set()  # the models that think when they are asked not to
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._guard = threading.Lock()
        remote = [model for model in self._models.for_trials() if not model.lower().startswith("local:")]
        self.concurrency = self._models.concurrency if remote else 1

    def exchange(self, question: Question, condition: str, stop: threading.Event) -> tuple[RecordedCall, bool]:
        key = key_of(question)
        with self._guard:
            provider = self._connect(self._allowed(question.request))
            lock = self._locks[key]
        with lock:
            earlier = self._paid.get((provider.label, key))
            call = self._send(provider, question, condition, stop, earlier)
            self._paid[provider.label, key] = call
        answer = call.model_dump(include={"model", "reply", "cost_usd", "seconds"})
        if question.request.json_schema is not None and call.max_output_tokens:  # else a trial has read it unmended
            answer["reply"]["text"] = with_backslashes(answer["reply"]["text"])
        sent = call is not earlier
        return RecordedCall(request=question.request, seed=question.seed, order=question.order, **answer), sent

    def _allowed(self, request: TrialRequest) -> str:
        embeds = request.task == "embed"
        allowed = self._models.for_embedding() if embeds else self._models.for_trials()
        key = "embedding" if embeds else "experiment"
        if not allowed:
            where = f"{key} under [models] in study.toml"
            if not embeds:
                where = f"ASCIENTIST_MODEL, or {where}"
            raise Unserved(f"The code calls trial.{request.task}, and no model is set for that. Set {where}.")
        for model in allowed:
            if request.model in (None, model, model.partition(":")[2]):
                return model
        name = str(request.model)[:80]
        raise Unserved(
            f'The code asks for the model "{name}", which is not allowed; {suggest(name, allowed)} '
            f"To allow it, add it to {key} under [models] in study.toml."
        )

    def _send(
        self, provider: Provider, question: Question, condition: str, stop: threading.Event, earlier: Call | None
    ) -> Call:
        """Asks the model. An earlier call stands instead, unless it was cut and there is more room to try."""
        asked = question.request
        key = key_of(question)
        model = provider.label
        step = Step(task=asked.task, subject=condition)
        answer = asked.max_tokens or self._models.trial_output_tokens
        wants_more = partial(room.trial_wants_more, asked, answer)
        rooms = room.rooms_for_a_trial(asked, answer, thinks_anyway=model in self._thinking)
        if earlier:
            rooms = [size for size in rooms if size > (earlier.max_output_tokens or 0)]
            if not (rooms and wants_more(earlier)):
                return earlier

        def send(request: Request) -> Call:
            call = self._meter.send(model, provider.complete, request, key)
            if request.effort == "none" and call.reply and room.thinking_took_the_room(call.reply, answer):
                self._thinking.add(model)
            return call

        try:
            if asked.task == "embed":
                texts = [message.content for message in asked.messages]
                request = Request(step, asked.messages, None, 0, stop=stop)
                return self._meter.send(model, lambda _: provider.embed(texts), request, key)
            seed = int(key[:8], 16)
            effort = asked.effort or "none"
            request = Request(step, asked.messages, asked.json_schema, answer, asked.temperature, seed, stop, effort)
            return room.send_with_room(send, request, rooms, wants_more)
        except Rejected as error:
            raise Unserved(f"{error.cause} Change the call of trial.{asked.task} in {condition}.") from error


class Gateway:
    """Serves one execution of a stage."""

    def __init__(self, source: ReplySource, *, timed: bool = False) -> None:
        """With `timed`, the trials measure time: they run in series, and a known reply takes as long as it did."""
        self._source = source
        self._timed = timed
        self.concurrency = 1 if timed else source.concurrency
        self._used: dict[str, RecordedCall] = {}
        self._askers: dict[str, list[Asker]] = {}
        self._users: dict[tuple[str, str], RecordedCall] = {}
        self._knockouts: dict[tuple[str, str], RecordedCall] = {}
        self._stop = threading.Event()

    def answer(self, message: object, *, at_once: bool = False) -> dict[str, Any]:
        """Answers one model call of the code.

        Whatever this raises ends the stage, so that no code can catch a limit and go on with made-up values.
        """
        try:
            asked = _Asked.model_validate(message)
        except ValidationError as error:
            raise Unserved(f"A model call of the code is not valid: {faults(error)[0][1][:200]}") from error
        exchange, sent = self._source.exchange(asked, asked.condition[:200], self._stop)
        if self._timed and not sent and not at_once:
            self._stop.wait(exchange.seconds)
        if not asked.rehearsal:
            key = key_of(asked)
            self._used[key] = exchange
            asker = Asker(condition=asked.condition[:200], setting=asked.setting, off=asked.off and asked.off[:200])
            if asker not in self._askers.setdefault(key, []):
                self._askers[key].append(asker)
            if asked.knockout:
                self._knockouts[asked.condition, key] = exchange
            else:
                self._users[asked.condition, key] = exchange
        return {
            "reply": exchange.reply.model_dump(include={"text", "vectors", "input_tokens", "output_tokens"}),
            "sent": sent,
        }

    def close(self) -> None:
        """Stops sending calls. One that is under way is still settled, for as long as this process lives."""
        self._stop.set()

    def exchanges(self) -> list[RecordedCall]:
        used = list(self._used.items())
        return [call.model_copy(update={"asked_by": list(self._askers.get(key, ()))}) for key, call in used]

    def usage(self) -> dict[str, ConditionUsage]:
        return {
            condition: stage_replies.usage(exchanges) for condition, exchanges in _by_condition(self._users).items()
        }

    def problem(self, stage: StageName) -> str | None:
        """Why the replies so far cannot carry a result. A recording is not judged again: its stage has passed."""
        if isinstance(self._source, Playback):
            return None
        knockouts = {f"the knock-out of {name}": used for name, used in _by_condition(self._knockouts).items()}
        return stage_replies.problem(_by_condition(self._users) | knockouts, stage)


def _by_condition(used: dict[tuple[str, str], RecordedCall]) -> dict[str, list[RecordedCall]]:
    found: dict[str, list[RecordedCall]] = {}
    for (condition, _), exchange in list(used.items()):  # a copy, since a late call may still add to it
        found.setdefault(condition, []).append(exchange)
    return found


def write_exchanges(exchanges: Iterable[RecordedCall]) -> bytes:
    return "".join(exchange.model_dump_json(exclude_defaults=True) + "\n" for exchange in exchanges).encode()


def read_exchanges(name: str, content: bytes) -> list[RecordedCall]:
    exchanges = []
    for number, line in enumerate(content.splitlines(), 1):
        if not line.strip():
            continue
        try:
            exchanges.append(RecordedCall.model_validate_json(line))
        except ValidationError as error:
            raise InputError(f"{name} line {number} is no recorded call: {faults(error)[0][1][:200]}") from error
    return exchanges
