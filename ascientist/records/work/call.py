"""Model calls and what they cost."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from ascientist.records.base import Record, now

# How hard a model thinks before it answers. "none" is as little as it allows.
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Option = Literal["schema", "temperature", "effort", "max_tokens", "answer"]
MODEL_DEFAULT = "default"  # what was sent for an option that was left out


class Step(BaseModel, frozen=True):
    """Where in the work a call was made. A recording is keyed by this, so prompts can be reworded."""

    task: str
    subject: str
    iteration: int = 1
    attempt: int = 1


class Message(Record):
    role: Literal["system", "user", "assistant"]
    content: str


class _Change(Record):
    option: Option
    asked: str
    sent: str

    def __str__(self) -> str:
        if self.option == "schema":
            return "the schema went into the prompt"
        if self.option == "answer":
            return "the server's field for thinking was taken as the answer"
        if self.sent == MODEL_DEFAULT:
            return f"{self.option} {self.asked} was dropped"
        return f"{self.option} {self.asked} became {self.sent}"


class Adjustment(_Change):
    """One way in which a call was not sent, or not answered, as it was asked for."""

    reason: str

    def with_reason(self) -> str:
        return f"{self} ({self.reason})"


class AdjustedCalls(_Change):
    calls: int


class Reply(Record):
    text: str
    input_tokens: int
    output_tokens: int
    ending: Literal["complete", "cut", "refused"] = "complete"
    estimated: bool = Field(default=False, description="the server reported no token counts")
    cache_read_tokens: int = Field(default=0, description="among the input tokens, as is the next")
    cache_write_tokens: int = 0
    vectors: str = Field(default="", description="of an embedding: little-endian float32 rows, in base64")
    reasoning_tokens: int = Field(default=0, description="among the output tokens")
    refusal: str = Field(default="", description="the provider's reason, where it refused and gave one")
    adjustments: list[Adjustment] = Field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not self.text.strip() and not self.vectors

    def adjustment(self, option: Option) -> Adjustment | None:
        """The last change that was made to this option."""
        return next((each for each in reversed(self.adjustments) if each.option == option), None)


class Call(Record):
    step: Step
    model: str
    run: str | None = None
    time: datetime = Field(default_factory=now)
    messages: list[Message]
    reply: Reply | None = None
    cost_usd: float | None = Field(default=None, description="None where the price or the end is unknown")
    error: str | None = None
    seconds: float = 0.0
    key: str | None = Field(default=None, description="of a trial's call: its request, seed and order")
    max_output_tokens: int | None = Field(default=None, description="None in a call of format 1 or 2")
    effort: Effort | None = Field(default=None, description="as it was asked for; None leaves it to the model")

    @property
    def usable_reply(self) -> Reply | None:
        """The reply, unless it was paid for and then discarded, as one to a prompt that the server had cut."""
        return None if self.error else self.reply


class TrialRequest(Record):
    """What `trial.ask` sends, or `trial.embed` with a message for each text."""

    task: Literal["ask", "embed"]
    messages: list[Message] = Field(min_length=1, max_length=2048)
    model: str | None = None
    json_schema: dict[str, JsonValue] | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_tokens: int | None = Field(default=None, ge=1, le=1_000_000)
    effort: Effort | None = None
    allow_cut: bool | None = Field(default=None, description="the code wants only the start of a long reply")


class Question(Record):
    request: TrialRequest
    seed: int
    order: int = Field(description="how often this run of a condition has sent the same request before")


class Asker(Record):
    """A condition that made a call, in one setting and perhaps with a mechanism off."""

    condition: str
    setting: int = Field(default=0, description="its place among the plan's settings")
    off: str | None = None


class RecordedCall(Question):
    """One line of a stage's recorded calls."""

    model: str
    reply: Reply
    cost_usd: float | None
    seconds: float
    asked_by: list[Asker] = Field(default_factory=list, description="all that share it; empty before format 8")


class Usage(Record):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    priced_usd: float = 0.0
    unpriced_tokens: int = 0

    def add(self, reply: Reply, cost_usd: float | None) -> None:
        self.calls += 1
        self.input_tokens += reply.input_tokens
        self.output_tokens += reply.output_tokens
        if cost_usd is None:
            self.unpriced_tokens += reply.input_tokens + reply.output_tokens
        else:
            self.priced_usd += cost_usd

    @property
    def cost_usd(self) -> float | None:
        """The cost in US dollars, or None where a model has no known price: that is not the same as free."""
        return None if self.unpriced_tokens else round(self.priced_usd, 6)

    def __str__(self) -> str:
        if self.input_tokens + self.output_tokens == 0:
            return "$0, no model calls"
        tokens = f"{self.input_tokens:,} tokens in, {self.output_tokens:,} out"
        decimals = 4 if 0 < self.priced_usd < 0.1 else 2
        dollars = f"${self.priced_usd:.{decimals}f}"
        if not self.unpriced_tokens:
            return f"{dollars}, {tokens}"
        if self.priced_usd:
            return f"over {dollars}, {tokens}"
        return f"price unknown, {tokens}"


class ConditionUsage(Usage):
    """What a condition would use by itself. A reply that two conditions share counts for both, and is paid once."""

    unfinished: int = Field(default=0, description="replies that were empty, cut at the token limit, or refused")
    asked_again: int = Field(default=0, description="replies that did not fit their schema")
    adjusted: list[AdjustedCalls] = Field(default_factory=list)

    def remarks(self) -> list[str]:
        """What a reader of the result should know of these calls."""
        counted = [(str(change), change.calls) for change in self.adjusted]
        counted.append(("the reply was empty, cut or refused", self.unfinished))
        counted.append(("the reply did not fit its schema and was asked for again", self.asked_again))
        return [f"{what} in {calls:,} of {self.calls:,} calls" for what, calls in counted if calls]


def total(usages: list[Usage]) -> Usage:
    return Usage(**{name: sum(getattr(usage, name) for usage in usages) for name in Usage.model_fields})


def less(whole: Usage, part: Usage) -> Usage:
    return Usage(**{name: max(0, getattr(whole, name) - getattr(part, name)) for name in Usage.model_fields})
