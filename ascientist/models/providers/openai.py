"""OpenAI, and any server that speaks its chat completions. No tools are used."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from functools import partial
from typing import Any

import httpx2
import openai

from ascientist.errors import AscientistError, InputError, suggest
from ascientist.models import schemas
from ascientist.models.failures import Rejected, Unreadable, failure, unreachable
from ascientist.models.provider import (
    TIMEOUT_SECONDS,
    Request,
    packed,
    retirement_notice,
    today,
    token_count,
    with_schema,
)
from ascientist.models.providers import completions, cut_prompts, fallbacks
from ascientist.models.providers.fallbacks import IN_THE_FORMAT, IN_THE_PROMPT, Choice, Fallbacks, Form
from ascientist.models.server import Server
from ascientist.records.work.call import MODEL_DEFAULT, Option, Reply

# A reasoning model's 400 where its thinking took all the room.
_NO_ROOM_LEFT = "model output limit was reached"


class OpenAIProvider:
    def __init__(self, name: str, http_client: httpx2.Client | None = None, server: Server | None = None) -> None:
        self._server = server = server or Server.from_environment("openai")
        self.label = f"{server.provider}:{name}"
        self._name = name
        self._compatible = bool(server.address) and httpx2.URL(str(server.address)).host != "api.openai.com"
        if not server.key and not self._compatible and server.key_variable:
            raise server.missing_key(self.label)
        self._client = openai.OpenAI(
            api_key=server.key or "none",
            base_url=server.address,
            timeout=TIMEOUT_SECONDS,
            max_retries=0,
            http_client=http_client,
        )
        self._fallbacks = Fallbacks(guess=self._compatible)
        # Ollama ignores the newer name, and then writes without end.
        self._limit_key = "max_tokens" if self._compatible else "max_completion_tokens"
        self._ollama = cut_prompts.Ollama(self._client, name)

    def complete(self, request: Request) -> Reply:
        return self._fallbacks.send(list(_choices(request)), partial(self._attempt, request))

    def _attempt(self, request: Request, forms: Mapping[Option, Form]) -> Reply:
        messages = request.messages
        schema = _schema(request)
        enforced = isinstance(request.schema, type) and forms["schema"].sent == IN_THE_FORMAT
        if schema is not None and (self._compatible or not enforced):  # some servers take a format and ignore it
            messages = with_schema(messages, schema)
        sent: list[Any] = [message.model_dump() for message in messages]
        options = {key: value for form in forms.values() for key, value in form.arguments.items()}
        limit_key = self._limit_key
        room = options.pop("max_tokens")
        options[limit_key] = room
        try:
            with self._errors():
                completion = self._client.chat.completions.create(model=self._name, messages=sent, **options)
        except Rejected as rejected:
            if _NO_ROOM_LEFT in rejected.said:
                tokens = {"input_tokens": request.estimated_input_tokens, "output_tokens": room}
                return Reply(text="", ending="cut", reasoning_tokens=room, estimated=True, **tokens)
            if limit_key == "max_tokens" and "max_completion_tokens" in rejected.said:
                self._limit_key = "max_completion_tokens"
                return self._attempt(request, forms)
            raise
        with self._errors():
            reply = self._reply(completion, request)
        if self._compatible and not reply.estimated:
            ollama = self._ollama if completion.system_fingerprint == cut_prompts.OLLAMA_FINGERPRINT else None
            cut_prompts.check(self.label, messages, reply, ollama)
        return reply

    def _reply(self, completion: Any, request: Request) -> Reply:
        if said := getattr(completion, "error", None):  # some gateways fail with status 200, and put the real one here
            code = said.get("code") if isinstance(said, dict) else None
            raise failure(self.label, self._server, code if isinstance(code, int) and code >= 400 else 200, said, {})
        if not hasattr(completion, "choices"):
            raise self._not_an_api()
        finish = completion.choices[0].finish_reason
        if finish in completions.BROKEN_OFF:
            raise Unreadable(self.label, self._server, f"it was broken off with {finish}")
        reply = completions.read(completion, request, may_show_thinking=self._compatible)
        reply.text = self._server.safe_to_store(reply.text)
        return reply

    def embed(self, texts: Sequence[str]) -> Reply:
        with self._errors():
            answer = self._client.embeddings.create(model=self._name, input=list(texts))
            rows = [item.embedding for item in sorted(answer.data, key=lambda item: item.index or 0)]
            if len(rows) != len(texts) or len({len(row) for row in rows}) != 1:
                raise self._not_an_api()
            counted = token_count(getattr(answer.usage, "prompt_tokens", None))
            tokens = counted or sum(map(len, texts)) // 4
            return Reply(text="", vectors=packed(rows), input_tokens=tokens, output_tokens=0, estimated=not counted)

    def check(self) -> str | None:
        client = self._client.with_options(timeout=15)
        with self._errors():
            if not self._compatible:
                return self._retirement(client.models.retrieve(self._name))
            try:
                served = {model.id.removeprefix("models/"): model for model in client.models.list()}
            except openai.NotFoundError:
                return "Its server lists no models, so the name is unchecked."
            except (AttributeError, TypeError) as error:
                raise self._not_an_api() from error
        name = self._name.removeprefix("models/")  # Gemini takes a name with that or without
        if model := served.get(name) or served.get(f"{name}:latest"):
            return self._ollama.doubt() if model.owned_by == cut_prompts.OLLAMA_OWNER else self._retirement(model)
        if ".azure." in client.base_url.host or any(hasattr(model, "lifecycle_status") for model in served.values()):
            return "Azure lists its catalogue and not your deployments, so the name is unchecked."
        if len(served) > 1:
            raise InputError(f'The server of {self.label} has no model "{name}"; {suggest(name, served)}')
        # A server of one model often answers to any name.
        return f"Its server lists {next(iter(served), 'no model')} instead, and may refuse this name."

    def _retirement(self, model: Any) -> str | None:
        with suppress(ValueError):
            end = date.fromisoformat(str(model.shutdown_date)[:10])
            return retirement_notice(self.label, end, retired=end < today())
        return None

    def _not_an_api(self) -> InputError:
        return InputError(
            f"The server of {self.label} does not answer as OpenAI's API does. "
            f"Check {self._server.address_setting}, which usually ends in /v1."
        )

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except AscientistError:
            raise
        except openai.APIStatusError as error:
            raise failure(self.label, self._server, error.status_code, error.body, error.response.headers) from error
        except openai.APIError as error:
            raise unreachable(self.label, self._client.base_url.netloc.decode(), error) from error
        except Exception as error:  # the SDK passes on a body of any shape, and whatever reading it raises
            raise Unreadable(self.label, self._server, type(error).__name__) from error


def _choices(request: Request) -> Iterator[Choice]:
    yield fallbacks.output_choice(request.max_output_tokens)
    if request.temperature is not None:
        yield fallbacks.temperature_choice(request.temperature, request.effort, {"temperature": request.temperature})
    if request.effort:
        levels = request.effort, *fallbacks.NEARER_EFFORTS.get(request.effort, ())
        forms = [Form(level, {"reasoning_effort": level}) for level in levels]
        yield Choice("effort", request.effort, [*forms, Form(MODEL_DEFAULT)])
    schema = _schema(request)
    if schema is not None and schema.get("type") == "object":
        name = request.schema.__name__ if isinstance(request.schema, type) else "Reply"
        described = {"name": name, "strict": isinstance(request.schema, type), "schema": schema}
        enforced = Form(IN_THE_FORMAT, {"response_format": {"type": "json_schema", "json_schema": described}})
        yield Choice("schema", IN_THE_FORMAT, [enforced, Form(IN_THE_PROMPT)], case=json.dumps(schema))


def _schema(request: Request) -> dict[str, Any] | None:
    if not isinstance(request.schema, type):
        return request.schema
    strict: dict[str, Any] = schemas.for_a_model(
        openai.pydantic_function_tool(request.schema)["function"]["parameters"]
    )
    return strict
