"""A model in a role: it is given a task, and gives back a valid record or a clear error."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from ascientist.errors import BadReply
from ascientist.models import room
from ascientist.models.meter import Meter
from ascientist.models.outages import Outages
from ascientist.models.prompts import Prompts
from ascientist.models.provider import Provider, Request
from ascientist.models.replies import Schema, Unusable, parse
from ascientist.models.scope import Scope
from ascientist.records.settings import Settings
from ascientist.records.work.call import Call, Effort, Message, Reply, Step
from ascientist.store.calls import Calls
from ascientist.text import one_line, shorten

T = TypeVar("T")


@dataclass
class Agent:
    provider: Provider
    prompts: Prompts
    calls: Calls
    settings: Settings
    tell: Callable[[str], None]
    run: str | None = None
    outages: Outages | None = None
    # Whether any earlier reply to the same request is used again, and not only the operation's own.
    recall: bool = False
    effort: Effort | None = None
    scope: Scope | None = None
    _told: set[str] = field(default_factory=set)

    def ask(self, step: Step, schema: type[Schema], accept: Callable[[Schema], T], **values: Any) -> T:
        """Fills in the task's prompt and returns `accept(reply)`.

        A reply that does not fit the schema, or for which `accept` raises Unusable, is asked for again with
        the error. Raises BadReply when the attempts are used up, and LimitReached in place of a call that
        could pass a limit.
        """
        if self.recall or (self.scope and self.scope.answered_before()):
            sent: list[Request] = []
            try:
                return self._ask(partial(self._recalled, sent), step, schema, accept, values)
            except BadReply:
                if sent:  # else they are the replies that failed the last time, and new ones are wanted
                    raise
        return self._ask(self._call, step, schema, accept, values)

    def _ask(
        self,
        call: Callable[[Request], Reply],
        step: Step,
        schema: type[Schema],
        accept: Callable[[Schema], T],
        values: dict[str, Any],
    ) -> T:
        opening = [
            Message(role="system", content=self.prompts.render("system")),
            Message(role="user", content=self.prompts.render(step.task, **values)),
        ]
        messages = opening
        model = self.provider.label
        limits = self.settings.models
        for attempt in range(1, limits.attempts + 1):
            this = step.model_copy(update={"attempt": attempt})
            reply = call(Request(this, messages, schema, limits.max_output_tokens, effort=self.effort))
            if reply.ending == "refused":
                reason = one_line(reply.refusal or reply.text)[:400].rstrip(".") or "it gave no reason"
                raise BadReply(
                    f'{model} declined the task "{step.task}": {reason}. Reword the idea, or set another model.'
                )
            if reply.ending == "cut":
                advice = "Raise max_output_tokens or lower effort under [models] in study.toml"
                if reply.output_tokens < limits.max_output_tokens:
                    advice = "That is less than max_output_tokens allows, so give the server a longer context"
                raise BadReply(
                    f'The reply of {model} to "{step.task}" was cut off after {reply.output_tokens:,} tokens. '
                    f"{advice}, or set a model with more room."
                )
            try:
                return accept(parse(reply.text, schema))
            except Unusable as unusable:
                problem = str(unusable)
            if attempt < limits.attempts:
                self.tell(f"The reply was not usable, so it is asked for again: {problem[:160]}")
            messages = [
                *opening,
                Message(role="assistant", content=shorten(reply.text, 30_000).strip() or "(nothing)"),
                Message(role="user", content=self.prompts.render("retry", problem=problem)),
            ]
        raise BadReply(
            f'{model} gave no usable reply to "{step.task}" in {limits.attempts} attempts. '
            f"The last one: {problem[:400]} Try again, or set a more capable model."
        )

    def _recalled(self, sent: list[Request], request: Request) -> Reply:
        asked = Call(step=request.step, model=self.provider.label, run=self.run, messages=request.messages)
        within = self.scope.answered_before() if self.scope and not self.recall else None
        reply = None if sent else self.calls.reply_to(asked, within)
        if reply:
            return reply
        sent.append(request)
        return self._call(request)

    def _call(self, request: Request) -> Reply:
        meter = Meter(self.calls, self.settings, self.run, outages=self.outages, scope=self.scope)
        if self.scope:
            request = replace(request, stop=self.scope.stop)
        call = room.send_with_room(
            partial(meter.send, self.provider.label, self.provider.complete),
            request,
            room.rooms_for_a_task(request.max_output_tokens),
            lambda call: room.is_cut_by_our_limit(call.reply, call.max_output_tokens),
        )
        assert call.reply
        for change in call.reply.adjustments:
            news = f'For "{request.step.task}" on {call.model}, {change.with_reason()}.'
            if news not in self._told:
                self._told.add(news)
                self.tell(news)
        return call.reply
