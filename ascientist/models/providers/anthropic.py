"""Anthropic's Messages API."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Any

import anthropic
import httpx2

from ascientist.errors import InputError
from ascientist.models import schemas
from ascientist.models.failures import Unreadable, failure, unreachable
from ascientist.models.provider import (
    CACHE_MARK,
    TIMEOUT_SECONDS,
    Request,
    ending,
    retirement_notice,
    token_count,
    with_schema,
)
from ascientist.models.providers import fallbacks
from ascientist.models.providers.fallbacks import IN_THE_FORMAT, IN_THE_PROMPT, Choice, Fallbacks, Form
from ascientist.models.server import Server
from ascientist.records.work.call import MODEL_DEFAULT, Effort, Option, Reply

_CUT = ("max_tokens", "model_context_window_exceeded")
# For the models that take a budget of thinking tokens, and no effort.
_BUDGETS = {"minimal": 1024, "low": 2048, "medium": 8000, "high": 16_000, "xhigh": 24_000, "max": 32_000}
_LEAST_BUDGET = 1024


class AnthropicProvider:
    def __init__(self, name: str, http_client: httpx2.Client | None = None, server: Server | None = None) -> None:
        self._server = server or Server.from_environment("anthropic")
        self.label = f"{self._server.provider}:{name}"
        self._name = name
        if not (server or self._server.key or os.environ.get("ANTHROPIC_AUTH_TOKEN")):
            raise self._server.missing_key(self.label)
        self._client = anthropic.Anthropic(
            api_key=self._server.key or ("none" if server else None),  # given none, the SDK looks for Anthropic's own
            base_url=self._server.address,
            timeout=TIMEOUT_SECONDS,
            max_retries=0,
            http_client=http_client,
        )
        self._fallbacks = Fallbacks()

    def complete(self, request: Request) -> Reply:
        return self._fallbacks.send(list(_choices(request)), partial(self._attempt, request))

    def _attempt(self, request: Request, forms: Mapping[Option, Form]) -> Reply:
        arguments = _arguments(request, forms)
        with self._errors():
            # Streamed, because the SDK refuses a long reply otherwise.
            with self._client.messages.stream(model=self._name, **arguments) as stream:
                events = [event.type for event in stream]
                if "message_stop" not in events:
                    raise httpx2.ReadError("the stream ended early")
                message = stream.get_final_message()
            return _reply(message, request, self._server)

    def embed(self, texts: Sequence[str]) -> Reply:
        raise InputError("Anthropic has no embeddings. Set embedding under [models] to an openai: or local: model.")

    def check(self) -> str | None:
        with self._errors():
            model = self._client.with_options(timeout=15).models.retrieve(self._name)
            lifecycle, end = model.lifecycle, model.retires_at
        if lifecycle not in ("deprecated", "retired"):
            return None
        day = end.date() if isinstance(end, datetime) else None
        return retirement_notice(self.label, day, retired=lifecycle == "retired")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except anthropic.APIStatusError as error:
            raise failure(self.label, self._server, error.status_code, error.body, error.response.headers) from error
        except (anthropic.APIError, httpx2.RequestError) as error:
            raise unreachable(self.label, self._client.base_url.netloc.decode(), error) from error
        except Exception as error:  # the SDK reads a stream as if it were always well formed
            raise Unreadable(self.label, self._server, type(error).__name__) from error


def _choices(request: Request) -> Iterator[Choice]:
    yield fallbacks.output_choice(request.max_output_tokens)
    if request.temperature is not None:  # the SDK has no such argument
        arguments = {"extra_body": {"temperature": request.temperature}}
        yield fallbacks.temperature_choice(request.temperature, request.effort, arguments)
    if request.effort:
        forms = _effort_forms(request.effort, request.max_output_tokens)
        yield Choice("effort", request.effort, forms, case=str(len(forms)))
    if isinstance(request.schema, type):  # a trial's own goes in the prompt: the API would close its open objects
        schema = schemas.for_a_model(request.schema.model_json_schema())
        described = {"type": "json_schema", "schema": anthropic.transform_schema(schema)}
        forms = [Form(IN_THE_FORMAT, {"output_config": {"format": described}}), Form(IN_THE_PROMPT)]
        yield Choice("schema", IN_THE_FORMAT, forms, case=repr(request.schema))


def _effort_forms(effort: Effort, max_tokens: int) -> list[Form]:
    if effort == "none":
        off = [Form(effort, {"thinking": {"type": kind}}) for kind in ("disabled", "between_tools")]
        return [*off, Form("low", {"output_config": {"effort": "low"}}), Form(MODEL_DEFAULT)]
    levels = [level for level in (effort, *fallbacks.NEARER_EFFORTS.get(effort, ())) if level != "minimal"]
    forms = [Form(level, {"thinking": {"type": "adaptive"}, "output_config": {"effort": level}}) for level in levels]
    budget = min(_BUDGETS[effort], max_tokens * 2 // 3)
    if budget >= _LEAST_BUDGET:
        forms.append(Form(effort, {"thinking": {"type": "enabled", "budget_tokens": budget}}))
    return [*forms, Form(MODEL_DEFAULT)]


def _arguments(request: Request, forms: Mapping[Option, Form]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for form in forms.values():
        for key, value in form.arguments.items():  # the effort and the schema share output_config
            arguments[key] = arguments[key] | value if key in arguments else value
    given = request.messages
    if isinstance(request.schema, dict):
        given = with_schema(given, request.schema)
    elif request.schema and forms["schema"].sent == IN_THE_PROMPT:
        given = with_schema(given, schemas.for_a_model(request.schema.model_json_schema()))
    if system := "\n\n".join(message.content for message in given if message.role == "system"):
        arguments["system"] = system
    messages: list[Any] = [message.model_dump() for message in given if message.role != "system"]
    stable, mark, rest = messages[0]["content"].partition(CACHE_MARK) if messages else ("", "", "")
    if mark and rest.strip():
        cached = {"type": "text", "text": stable + mark, "cache_control": {"type": "ephemeral"}}
        messages[0]["content"] = [cached, {"type": "text", "text": rest}]
    return {**arguments, "messages": messages}


def _reply(message: Any, request: Request, server: Server) -> Reply:
    usage = message.usage
    stop = message.stop_reason
    text = server.safe_to_store("".join(block.text for block in message.content if block.type == "text"))
    fresh = token_count(usage.input_tokens)
    output = token_count(usage.output_tokens)
    read = token_count(usage.cache_read_input_tokens) or 0
    written = token_count(usage.cache_creation_input_tokens) or 0
    thought = token_count(getattr(usage.output_tokens_details, "thinking_tokens", None)) or 0
    return Reply(
        text="" if stop == "schema_enforcement_failed" else text,
        ending=ending(refused=stop == "refusal", cut=stop in _CUT),
        refusal=server.safe_to_store(_refusal(message.stop_details)) if stop == "refusal" else "",
        input_tokens=request.estimated_input_tokens if fresh is None else fresh + read + written,
        cache_read_tokens=0 if fresh is None else read,
        cache_write_tokens=0 if fresh is None else written,
        output_tokens=len(text) // 4 if output is None else output,
        reasoning_tokens=thought,
        estimated=fresh is None or output is None,
    )


def _refusal(details: Any) -> str:
    category = getattr(details, "category", None)
    explanation = getattr(details, "explanation", None)
    parts = [f"its policy category is {category}"] if category else []
    if category == "frontier_llm":
        parts[0] += ", which ordinary research on AI can set off"
    if explanation:
        parts.append(str(explanation).rstrip("."))
    return "; ".join(parts)
