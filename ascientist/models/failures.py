"""The ways in which a call fails, and how each server words them."""

import math
import re
import reprlib
import time
from collections.abc import Mapping
from contextlib import suppress

from ascientist.errors import AscientistError, InputError, OutOfCredit
from ascientist.models.retry_after import retry_after
from ascientist.models.server import Server
from ascientist.records.work.call import Reply
from ascientist.text import one_line

_NO_CREDIT = re.compile(
    "insufficient_quota|exceeded your current quota|billing_hard_limit|credit balance|billing_error"
)
# Anthropic: a limit that the user set is a 400, and the cap of their tier a 429. OpenRouter's is a 403.
_SPENDING_CAP = re.compile(
    "reached your specified (workspace )?api usage limits|enforced_spend_limit|key limit exceeded"
)
# Gemini words every quota as OpenAI words an empty account. Only these outlast a minute's wait.
_LASTING_QUOTA = re.compile(r"perday|limit: 0\b")
_WRONG_KEY = re.compile("api key not valid|pass a valid api key|api_key_invalid")  # Gemini's is a 400
_BROKEN_OFF = re.compile("overloaded_error|api_error|rate_limit_error|timeout_error")
_UNFIT_SCHEMA = re.compile("json schema|grammar")  # a 500 from Ollama and llama.cpp
_PAUSED = "so the work is paused and nothing is lost"

# A body may be nested more deeply than `str` can follow.
_bounded = reprlib.Repr()
_bounded.maxlevel = 8
_bounded.maxdict = 12
_bounded.maxlist = 12
_bounded.maxstring = 4000


class Passing(AscientistError):
    """A failure that may pass. `wait` is the number of seconds that the server asked for, if it did."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Unanswered(Passing):
    """The request may have been served and charged for, but its reply did not arrive."""


class Unreadable(Unanswered):
    """The reply arrived, and neither its text nor its cost can be read."""

    def __init__(self, label: str, server: Server, cause: str) -> None:
        super().__init__(
            f"The server of {label} sent a reply that cannot be read ({cause}). "
            f"Try again; if it goes on, check {server.address_setting}."
        )


class Rejected(InputError):
    """The request itself was refused, such as for a prompt that is too long."""

    def __init__(self, label: str, said: str) -> None:
        self.said = said
        self.cause = f"{label} refused the request ({said})."
        super().__init__(
            f"{self.cause} Check the model's name; if its context is small, lower "
            "max_output_tokens and paper_characters under [models] in study.toml."
        )


class PromptCut(InputError):
    """The server answered only a part of the prompt. `reply` is to be paid for, and not used."""

    def __init__(self, message: str, reply: Reply) -> None:
        super().__init__(message)
        self.reply = reply


def failure(label: str, server: Server, status: int, body: object, headers: Mapping[str, str]) -> AscientistError:
    """The error for an HTTP status."""
    whole = _bounded.repr(body).lower()
    said = one_line(server.safe_to_store(_message(body)))[:300].rstrip(".")
    if _SPENDING_CAP.search(whole):
        return OutOfCredit(
            f"The account of {label} has reached a spending limit at its provider ({said}), {_PAUSED}. "
            "Raise that limit in the provider's console or wait until it resets, then run `ascientist resume`."
        )
    if status == 429 and "resource_exhausted" in whole:
        if _LASTING_QUOTA.search(whole):
            return OutOfCredit(
                f"The account of {label} has no quota left today, or none for this model ({said}), {_PAUSED}. "
                "Wait a day, raise the quota or set another model, then run `ascientist resume`."
            )
        delay = re.search(r"(?:retry in |retrydelay': ')(\d+(?:\.\d+)?)s", whole)
        wait = float(delay[1]) if delay else _wait_asked(headers)
        return Passing(f"{label} is rate-limited ({said}). Try again in a minute, or lower concurrency.", wait)
    if status == 402 or (status in (400, 403, 429) and _NO_CREDIT.search(whole)):
        return OutOfCredit(
            f"The account of {label} is out of credit ({said}), {_PAUSED}. "
            "Add credit, then resume it with `ascientist resume`."
        )
    if status == 200 and _BROKEN_OFF.search(whole):
        return Unanswered(f"The server of {label} broke off its reply ({said}). Try again later.")
    if status in (401, 403) or (status == 400 and _WRONG_KEY.search(whole)):
        return InputError(f"The key for {label} was refused ({said}). {server.key_advice}")
    if status == 404:
        address = f", and {server.address_setting}" if server.address else ""
        return InputError(
            f"The model {label} is unknown to its server ({said}). Check its name in ASCIENTIST_MODEL or "
            f"under [models] in study.toml{address}."
        )
    if status == 200:
        return AscientistError(
            f"The server of {label} failed ({said}). Check {server.address_setting}, which usually ends in /v1, "
            "and the account; or try again later."
        )
    if status == 429 and "request too large" in whole:  # for the account's tokens a minute, so no wait helps
        return Rejected(label, said)
    if status == 429:
        message = f"{label} is rate-limited or out of credit ({said}). Check the account, then try again."
    elif (400 <= status < 500 and status not in (408, 409)) or (status == 500 and _UNFIT_SCHEMA.search(whole)):
        return Rejected(label, said)
    else:
        message = f"The server of {label} failed ({said}; status {status}). Try again later, or check the account."
    return Passing(message, _wait_asked(headers))


def _message(body: object) -> str:
    """The words in an error's body. Gemini wraps its errors in a list."""
    while True:
        match body:
            case [only]:
                body = only
            case {"error": inner} | {"message": inner} if inner:
                body = inner
            case str():
                return body
            case _:
                return _bounded.repr(body)


def _wait_asked(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks us to wait. Providers have a finer header than HTTP's own, which comes first."""
    with suppress(KeyError, ValueError):
        seconds = float(headers["retry-after-ms"]) * 0.001
        if math.isfinite(seconds):
            return max(0.0, seconds)
    return retry_after(headers, time.time())


def unreachable(label: str, host: str, error: BaseException) -> AscientistError:
    import httpx2

    if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
        return Passing(f"{label} cannot be reached at {host}. Check the address and that the server is up.")
    return Unanswered(f"The connection to {label} at {host} broke or timed out before its reply. Try again.")
