"""Requests to scholarly services: cached, paced to each one's limit, and tried again where that may help."""

import hashlib
import logging
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from time import sleep, time
from typing import TypeVar

import httpx2

from ascientist.errors import AscientistError
from ascientist.literature.network import OFFLINE, is_offline
from ascientist.literature.services import pacing
from ascientist.literature.services.host import Host
from ascientist.literature.services.throttling import HttpReply, is_throttled, wait_asked
from ascientist.store import files
from ascientist.text import MEGABYTE, one_line

FRESH_SECONDS = 7 * 24 * 3600
MAX_MB = 100
ATTEMPTS = 3
LONGEST_WAIT = 30  # where a service asks for more, the user is told when to come back
_SHORTEST_KEY = 8  # anything shorter is no key, and may be a word of the reply
T = TypeVar("T")
# What reading a reply of another shape raises. XML's ParseError is a SyntaxError.
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, SyntaxError)


class Unreachable(AscientistError):
    """The service is down, limits or refuses the request, or gave a reply that cannot be read."""


def connect() -> httpx2.Client:
    return httpx2.Client(timeout=httpx2.Timeout(30, connect=5))


class Web:
    def __init__(self, cache: Path, *, stale_replies: bool = True) -> None:
        """With `stale_replies`, a reply that is no longer fresh serves while its host is down."""
        self._cache = cache
        self._stale_replies = stale_replies
        self._down: dict[Host, str] = {}  # a host that has failed is not waited for again by the same command

    def get(self, host: Host, url: str, query: Mapping[str, str | int], read: Callable[[bytes], T]) -> T | None:
        """`read` of the reply, or None if there is no such record."""
        address = httpx2.URL(url).copy_merge_params(query)
        cached = self._cache / hashlib.sha256(str(address).encode()).hexdigest()[:32]
        if not cached.exists() or time() - cached.stat().st_mtime > FRESH_SECONDS:
            try:
                body = self.download(host, str(address))
                if body is None:
                    return None
                value = _read_reply(host, read, body)
                files.write(cached, body)
                return value
            except Unreachable:
                if not (self._stale_replies and cached.exists()):
                    raise
        return _read_reply(host, read, cached.read_bytes())

    def download(self, host: Host, url: str) -> bytes | None:
        """The reply's body, or None if there is nothing at that address. Raises Unreachable."""
        if is_offline():
            raise Unreachable(f"{host.name} was not asked, since {OFFLINE} is set")
        if host.key and not re.fullmatch(r"[!-~]*", host.secret):
            raise Unreachable(f"{host.name} was not asked, since {host.key.variable} has a space or an odd character")
        if until := pacing.paused_until(host):
            raise Unreachable(_limit_message(host, until))
        for attempt in range(1, ATTEMPTS + 1):
            if host in self._down:
                break
            pacing.wait_for_turn(host)
            try:
                reply = _request(host, url)
            except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, httpx2.TooManyRedirects, UnicodeError) as error:
                raise Unreachable(f"{host.name} has no page at that address ({error})") from error
            except httpx2.HTTPError as error:
                self._down[host] = f"{host.name} cannot be reached ({type(error).__name__})"
                break
            if is_throttled(host, reply) or reply.status >= 500:
                self._wait_or_give_up(host, reply, attempt)
            elif reply.status in (200, 404, 410):
                return reply.body if reply.status == 200 else None
            else:
                raise Unreachable(_refusal_message(host, reply))
        raise Unreachable(self._down[host])

    def _wait_or_give_up(self, host: Host, reply: HttpReply, attempt: int) -> None:
        asked = wait_asked(reply, time())
        wait = 2.0**attempt if asked is None else asked
        if attempt < ATTEMPTS and wait <= LONGEST_WAIT:
            sleep(wait)
        elif reply.status >= 500:
            advice = f"; try again after {_moment(time() + asked)}" if asked else ""
            self._down[host] = f"{host.name} is down (status {reply.status}{advice})"
        else:
            until = time() + asked if asked else None
            if until:
                pacing.pause(host, until)
            self._down[host] = _limit_message(host, until)


def _limit_message(host: Host, until: float | None) -> str:
    advice = [f"try again after {_moment(until)}" if until else "try again in a few minutes"]
    if host.key and host.key.advice:
        advice.append(host.key.advice)
    return f"{host.name} is limiting requests ({'; '.join(advice)})"


def _refusal_message(host: Host, reply: HttpReply) -> str:
    # PubMed answers 400 to a key that it does not know.
    about_key = reply.status in (401, 403) or re.search(rb"(?i)api[ _-]?key", reply.body[:2000])
    advice = ""
    if host.key and about_key:
        verb = "check" if host.secret else "set"
        advice = f"; {verb} {host.key.variable}"
    return f"{host.name} refused the request (status {reply.status}{advice})"


def _moment(seconds: float) -> str:
    """Rounded up to the minute. It is no span, since such messages are stored."""
    return f"{datetime.fromtimestamp(seconds + 59, UTC):%Y-%m-%d %H:%M} UTC"


def _request(host: Host, url: str) -> HttpReply:
    """Follows redirects, and tells who calls only to the origin that was asked.

    The client's own following would take any header but Authorization to another host.
    """
    first = address = httpx2.URL(url)
    if host.key and host.key.parameter and host.secret:
        logging.getLogger("httpx2").addFilter(_hide_key_in_log)
    with connect() as client:
        for _ in range(client.max_redirects + 1):
            headers = {"User-Agent": "ascientist"}
            if (address.scheme, address.host, address.port) == (first.scheme, first.host, first.port):
                headers |= host.headers()
                if parameters := host.parameters():
                    address = address.copy_merge_params(parameters)
            else:
                for name in host.parameters().keys() & address.params.keys():  # a redirect may repeat the query
                    address = address.copy_remove_param(name)
            with client.stream("GET", address, headers=headers, follow_redirects=False) as reply:
                if reply.next_request is None:
                    return HttpReply(reply.status_code, dict(reply.headers), _body(host, reply))
                address = reply.next_request.url
    raise httpx2.TooManyRedirects("it redirects without end")


def _body(host: Host, reply: httpx2.Response) -> bytes:
    """The body without the key, which a service may repeat in it."""
    body = bytearray()
    for chunk in reply.iter_bytes():
        body += chunk
        if len(body) > MAX_MB * MEGABYTE:
            raise Unreachable(f"{host.name} sent more than the limit of {MAX_MB} MB")
    return bytes(body.replace(host.secret.encode(), b"...") if len(host.secret) >= _SHORTEST_KEY else body)


def _hide_key_in_log(record: logging.LogRecord) -> bool:
    """Masks the key in each address that the client logs, which a user with logging on would see in a notebook."""
    message = record.getMessage()
    if "api_key=" in message:
        record.msg = re.sub(r"(?<=api_key=)[^&\s]+", "...", message)
        record.args = ()
    return True


def _read_reply(host: Host, read: Callable[[bytes], T], body: bytes) -> T:
    try:
        return read(body)
    except _MISSHAPEN as error:
        raise Unreachable(f"{host.name} gave a reply that cannot be read ({one_line(str(error))[:120]})") from error
