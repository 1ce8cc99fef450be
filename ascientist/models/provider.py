"""What a provider is asked, and what it does."""

import base64
import json
import struct
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, Literal, Protocol

from pydantic import BaseModel

from ascientist.errors import InputError
from ascientist.records.work.call import Adjustment, Effort, Message, Reply, Step

TIMEOUT_SECONDS = 900
# A prompt's line after which it varies. A provider that must be told what to cache is told so.
CACHE_MARK = "<!-- The text above is the same in every request of this run. -->"
_MOST_TOKENS = 20_000_000  # beyond any model's context


@dataclass(frozen=True)
class Request:
    step: Step
    messages: list[Message]
    schema: type[BaseModel] | dict[str, Any] | None  # an agent's strict schema, a trial's own, or free text
    max_output_tokens: int
    temperature: float | None = None
    seed: int = 0  # for a model that is sampled here
    stop: threading.Event = field(default_factory=threading.Event)  # set when nobody waits for the reply any more
    effort: Effort | None = None  # None leaves it to the model
    adjustments: tuple[Adjustment, ...] = ()  # those made before it reached the provider

    @property
    def estimated_input_tokens(self) -> int:
        return sum(len(message.content) for message in self.messages) // 4


class Provider(Protocol):
    label: str  # provider:name

    def complete(self, request: Request) -> Reply:
        """Raises InputError for a wrong key or model, and AscientistError where the service fails."""

    def embed(self, texts: Sequence[str]) -> Reply:
        """A reply whose `vectors` hold one row for each text."""

    def check(self) -> str | None:
        """Asks the service, at no cost, whether it knows the key and the model. Returns any doubt that is left."""


def with_schema(messages: Sequence[Message], schema: dict[str, Any]) -> list[Message]:
    """The messages with the schema in words, for a model that nothing else holds to it."""
    wish = f"Reply with one JSON {'object' if schema.get('type') == 'object' else 'value'} of this schema:\n"
    wish += json.dumps(schema)
    if messages[0].role != "system":
        return [Message(role="system", content=wish), *messages]
    return [Message(role="system", content=f"{messages[0].content}\n\n{wish}"), *messages[1:]]


def packed(rows: Iterable[Sequence[float]]) -> str:
    return base64.b64encode(b"".join(struct.pack(f"<{len(row)}f", *row) for row in rows)).decode()


def ending(*, refused: bool, cut: bool) -> Literal["complete", "cut", "refused"]:
    """How a reply ended. A refusal counts before a cut."""
    if refused:
        return "refused"
    return "cut" if cut else "complete"


def token_count(value: object) -> int | None:
    """A server's count of tokens, or None where it gave none that can be true."""
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= _MOST_TOKENS:
        return int(value)
    return None


def retirement_notice(label: str, end: date | None, *, retired: bool = False) -> str:
    """The doubt about a model that is being retired. Raises InputError if it has been."""
    if retired:
        day = f" on {end}" if end else ""
        raise InputError(f"{label} was retired{day}. Set another model.")
    when = f"on {end}" if end and end >= today() else "soon"
    return f"Its provider retires it {when}; set another model before then."


def today() -> date:
    return datetime.now(UTC).date()
