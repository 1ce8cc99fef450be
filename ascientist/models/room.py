"""Asking again, with more room, for a reply that was cut."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ascientist.models.provider import Request
from ascientist.records.work.call import Adjustment, Call, Reply, TrialRequest

# What a trial's call gets on top of the room for its answer, at the second and third try.
_MORE_FOR_A_TRIAL = (4_000, 25_000)


def send_with_room(
    send: Callable[[Request], Call], request: Request, rooms: Sequence[int], wants_more: Callable[[Call], bool]
) -> Call:
    """Tries each room in turn while `wants_more`. Each try is a call of its own, and the last is returned."""
    reason = "thinking needs room of its own"
    for room in rooms:
        call = send(_with_room(request, room, reason))
        if not (call.reply and wants_more(call)):
            break
        reason = f"the reply was cut after {call.reply.output_tokens:,} tokens"
    return call


def is_cut_by_our_limit(reply: Reply | None, room: int | None) -> bool:
    """Whether more room could help. It cannot where the server took less than it was offered."""
    if reply is None or reply.ending != "cut" or room is None:
        return False
    lowered = reply.adjustment("max_tokens")
    return lowered is None or lowered.sent == f"{room:,}"


def rooms_for_a_task(first: int) -> list[int]:
    return [first, 2 * first, 4 * first]


def rooms_for_a_trial(asked: TrialRequest, answer: int, thinks_anyway: bool) -> list[int]:
    """The rooms to try in turn. A trial's max_tokens is for its answer, and providers count thinking against it too."""
    rooms = [answer, *(answer + more for more in _MORE_FOR_A_TRIAL)]
    if asked.effort in ("high", "xhigh", "max"):
        return rooms[2:]
    return rooms[1:] if thinks_anyway or asked.effort not in (None, "none") else rooms


def thinking_took_the_room(reply: Reply, answer: int) -> bool:
    shown = reply.output_tokens - reply.reasoning_tokens
    return reply.ending == "cut" and (reply.is_empty or (reply.reasoning_tokens > 0 and shown < answer))


def trial_wants_more(asked: TrialRequest, answer: int, call: Call) -> bool:
    """Whether a trial's call is sent again with more room.

    A limit that the code set may be what the experiment is about, so an answer that reached it gets no more.
    """
    if not call.reply or not is_cut_by_our_limit(call.reply, call.max_output_tokens):
        return False
    if thinking_took_the_room(call.reply, answer):
        return True
    return asked.max_tokens is None and not asked.allow_cut and (call.max_output_tokens or 0) <= answer


def _with_room(request: Request, room: int, reason: str) -> Request:
    if room == request.max_output_tokens:
        return request
    more = Adjustment(option="max_tokens", asked=f"{request.max_output_tokens:,}", sent=f"{room:,}", reason=reason)
    return replace(request, max_output_tokens=room, adjustments=(more,))
