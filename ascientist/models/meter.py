"""Every model call goes through here: reserved at its worst case, sent, retried, and settled in the study's log."""

import threading
import time
from collections.abc import Callable

from ascientist.errors import AscientistError, LimitReached
from ascientist.models import budget
from ascientist.models.failures import Passing, PromptCut, Unanswered, Unreadable
from ascientist.models.outages import Outages
from ascientist.models.provider import Request
from ascientist.models.scope import Scope
from ascientist.records.settings import Settings
from ascientist.records.work.call import Call, Reply
from ascientist.store.calls import Calls
from ascientist.text import printable

RETRIES = 3
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 600

# This process's calls that are under way. Each gives back most of its reservation when it ends.
_under_way: set[object] = set()
_changed = threading.Condition()


class Meter:
    def __init__(
        self,
        calls: Calls,
        settings: Settings,
        run: str | None,
        told_retries: int = RETRIES,
        outages: Outages | None = None,
        scope: Scope | None = None,
    ) -> None:
        """`told_retries` bounds the retries for which the server names the time. Past those, `outages` waits."""
        self._outages = outages or Outages(0, lambda text: None)
        self._calls = calls
        self._settings = settings
        self._run = run
        self._told_retries = told_retries
        self._operations = scope.chain() if scope else []
        self._not_before: dict[str, float] = {}  # a server's Retry-After holds for all threads
        self._excess: dict[str, tuple[int, int]] = {}  # the most tokens, in and out, that it charged beyond the bound
        self._first = threading.Lock()

    def send(self, model: str, deliver: Callable[[Request], Reply], request: Request, key: str | None = None) -> Call:
        """Sends the request, and returns the call with its reply.

        Raises the provider's errors, and LimitReached for a call that could pass a limit.
        """
        # The first call goes alone, to show whether the key works and whether the server keeps to the bound.
        if model not in self._excess:
            with self._first:
                if model not in self._excess:
                    return self._send(model, request, deliver, key)
        return self._send(model, request, deliver, key)

    def _send(self, model: str, request: Request, deliver: Callable[[Request], Reply], key: str | None) -> Call:
        call = Call(
            step=request.step,
            model=model,
            run=self._run,
            messages=request.messages,
            key=key,
            max_output_tokens=request.max_output_tokens,
            effort=request.effort,
        )
        bound = budget.most_input_tokens(request), request.max_output_tokens
        ticket = object()
        number: int | None = None
        tries = 0
        try:
            while True:
                try:
                    self._outages.wait_for_turn(model, request.stop)
                    if not number:
                        number = self._reserve(call, bound, request, ticket)
                    self._pause(model, request)
                    started = time.monotonic()
                    reply = deliver(request)
                    break
                except PromptCut as error:
                    call.error = printable(str(error))
                    self._pay(number, call, error.reply, bound)
                    raise
                except AscientistError as error:
                    tries += 1
                    failed = call.model_copy(update={"error": printable(str(error)), "cost_usd": 0.0})
                    if isinstance(error, Unanswered):  # it may have been charged for, so its worst case keeps counting
                        if isinstance(error, Unreadable) and number:
                            self._calls.settle_as_reserved(number, failed)
                        number = None
                        _release(ticket)
                    if not self._schedule_retry(model, error, tries) and not self._retry_after_outage(model, error):
                        self._settle(number, failed)
                        raise
            call.seconds = round(time.monotonic() - started, 3)
            reply = reply.model_copy(update={"adjustments": [*request.adjustments, *reply.adjustments]})
            self._pay(number, call, reply, bound)
            self._outages.answered(model)
            return call
        finally:
            _release(ticket)

    def _pay(self, number: int | None, call: Call, reply: Reply, bound: tuple[int, int]) -> None:
        call.reply = reply
        cached = reply.cache_read_tokens, reply.cache_write_tokens
        call.cost_usd = budget.cost(call.model, reply.input_tokens, reply.output_tokens, self._settings, *cached)
        with _changed:
            over_in, over_out = self._excess.get(call.model, (0, 0))
            over_in = max(over_in, reply.input_tokens - bound[0])
            over_out = max(over_out, reply.output_tokens - bound[1])
            self._excess[call.model] = over_in, over_out
            self._settle(number, call)

    def _reserve(self, call: Call, bound: tuple[int, int], request: Request, ticket: object) -> int:
        """Reserves the call's worst case, and returns the reservation's number.

        Waits while calls that are under way may yet make room, so that a limit bites as it would in series.
        """
        operations = [scope.number for scope in self._operations]
        with _changed:
            while True:
                _raise_if_stopped(request)
                over_in, over_out = self._excess.get(call.model, (0, 0))
                tokens = bound[0] + over_in, bound[1] + over_out
                usd = budget.worst_cost(call, *tokens, self._settings)
                try:
                    with self._calls.database.transaction():
                        self._check_limits(sum(tokens), usd)
                        number = self._calls.reserve(call, *tokens, usd, operations)
                except LimitReached:
                    if not _under_way:
                        raise
                    _changed.wait(1)
                else:
                    _under_way.add(ticket)
                    return number

    def _check_limits(self, tokens: int, usd: float | None) -> None:
        limits = self._settings.limits
        budget.check_room("study", self._calls.usage(pending=True), limits, tokens, usd)
        for scope in self._operations:
            if scope.budget_usd is not None:
                budget.check_budget(scope, self._calls.usage_of_operation(scope.number, pending=True), usd)
        if self._run:
            budget.check_room("run", self._calls.usage(self._run, pending=True), limits, tokens, usd)

    def _settle(self, number: int | None, call: Call) -> None:
        if number is not None:
            with _changed:  # SQLite makes writers that meet sleep
                self._calls.settle(number, call)

    def _schedule_retry(self, model: str, error: AscientistError, tries: int) -> bool:
        """Sets the time of the next try. Returns whether there is to be one."""
        if not isinstance(error, Passing):
            return False
        retries = RETRIES if error.wait is None else self._told_retries
        if tries > retries or self._outages.is_down(model):
            return False
        wait = FIRST_WAIT_SECONDS * 2 ** (tries - 1) if error.wait is None else error.wait
        if wait > LONGEST_WAIT_SECONDS:
            error.args = (f"{error} It asks for a wait of {wait / 60:,.0f} minutes.",)
            return False
        with _changed:
            self._not_before[model] = max(self._not_before.get(model, 0), time.monotonic() + wait)
        return True

    def _retry_after_outage(self, model: str, error: AscientistError) -> bool:
        """Notes an outage. Returns whether the call is to wait for its end.

        A model that has never answered this study is more likely set wrongly than down, so that shows at once.
        """
        return (
            isinstance(error, Passing)
            and self._calls.has_reply_of(model)
            and self._outages.failed(model, error, isinstance(error, Unanswered), error.wait)
        )

    def _pause(self, model: str, request: Request) -> None:
        while (left := self._not_before.get(model, 0) - time.monotonic()) > 0 and not request.stop.is_set():
            time.sleep(min(left, 0.2))
            self._outages.note_wait()
        _raise_if_stopped(request)


def _raise_if_stopped(request: Request) -> None:
    if request.stop.is_set():
        raise AscientistError("The call was not sent, since the work that it was for had ended.")


def _release(ticket: object) -> None:
    with _changed:
        _under_way.discard(ticket)
        _changed.notify_all()
