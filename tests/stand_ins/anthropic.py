"""Anthropic's Messages API, from its SDK's types and from its errors as people have quoted them."""

import json
from typing import NamedTuple

from anthropic.types.message_create_params import MessageCreateParamsStreaming

from tests.stand_ins import schemas
from tests.stand_ins.base import KEY, Refusal, Response, StandIn, key_in, tokens, write

_LEVELS = ("low", "medium", "high", "xhigh", "max")
_THINKING_TOKENS = dict(zip(_LEVELS, (60, 300, 900, 1500, 3000), strict=True))
_UNSUPPORTED = {"minimum", "maximum", "exclusiveMinimum", "multipleOf", "minLength", "maxLength", "maxItems"}


class Model(NamedTuple):
    thinking: tuple[str, ...]  # the types that it takes
    efforts: tuple[str, ...] = _LEVELS
    temperature: bool = False
    thinks_by_default: bool = True
    max_tokens: int = 128_000
    lifecycle: str = "active"
    retires_at: str | None = None


_OLD = {"temperature": True, "thinks_by_default": False, "max_tokens": 64_000}
MODELS = {
    "claude-sonnet-5": Model(("adaptive", "disabled")),
    "claude-sonnet-5-5": Model(("adaptive", "between_tools")),
    "claude-opus-5-5": Model(("adaptive",)),
    "claude-haiku-4-5": Model(("enabled", "disabled"), (), **_OLD),
    "leaving": Model(("disabled",), lifecycle="deprecated", retires_at="2999-01-22T00:00:00Z"),
    "gone": Model(("disabled",), lifecycle="retired", retires_at="2020-01-22T00:00:00Z"),
}


def error(status, message, kind="invalid_request_error", **more):
    return Response(status, {"type": "error", "error": {"type": kind, "message": message, **more}})


OWN_LIMIT = error(400, "You have reached your specified API usage limits. You will regain access on 2027-01-01.")
TIER_CAP = error(
    429,
    "You have reached your API usage limits: your organization has crossed its monthly API usage threshold.",
    "rate_limit_error",
    details={"error_code": "enforced_spend_limit_reached"},
)


def refuse(message, status=400, kind="invalid_request_error"):
    raise Refusal(*error(status, message, kind)[:2])


def stream(text, stop="end_turn", usage=None, details=None, thinking_tokens=0):
    usage = {"input_tokens": 10, "output_tokens": tokens(text) + thinking_tokens} | (usage or {})
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})] if text else []
    if thinking_tokens:
        blocks.insert(
            0, ({"type": "thinking", "thinking": "", "signature": ""}, {"type": "signature_delta", "signature": "s"})
        )
    events = [{"type": "message_start", "message": message | {"usage": usage}}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    used = {"output_tokens": usage["output_tokens"], "output_tokens_details": {"thinking_tokens": thinking_tokens}}
    events += [
        {"type": "message_delta", "delta": {"stop_reason": stop, "stop_details": details}, "usage": used},
        {"type": "message_stop"},
    ]
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Response(200, body.encode(), "text/event-stream")


class Anthropic(StandIn):
    largest_grammar = 120  # parts of a schema. The real limit is not documented

    def variables(self, model="claude-sonnet-5"):
        return {"ASCIENTIST_MODEL": f"anthropic:{model}", "ANTHROPIC_BASE_URL": self.address, "ANTHROPIC_API_KEY": KEY}

    def route(self, path, headers, request):
        if key_in(headers) != KEY:
            refuse("invalid x-api-key", 401, "authentication_error")
        name = request["model"] if request else path.removeprefix("/v1/models/")
        model = MODELS.get(name)
        if not model or (request and (path != "/v1/messages" or model.lifecycle == "retired")):
            refuse(f"model: {name}", 404, "not_found_error")
        if not request:
            return Response(
                200, {"id": name, "type": "model", "lifecycle": model.lifecycle, "retires_at": model.retires_at}
            )
        messages, thinking = _messages(request), _thinking_tokens(request, model)
        _check_options(request, model, thinking)
        schema = request.get("output_config", {}).get("format", {}).get("schema")
        if schema:
            self._check_schema(schema)
        written = write(self.answer(messages, schema), thinking, request["max_tokens"])
        usage = {"input_tokens": tokens("".join(message["content"] for message in messages))}
        stop = "max_tokens" if written.cut else "end_turn"
        return stream(written.text, stop, usage, thinking_tokens=written.thinking_tokens)

    def _check_schema(self, schema):
        where = "output_config.format.schema:"
        parts, objects = list(schemas.parts(schema)), schemas.objects(schema)
        if any(part.get("additionalProperties") is not False for part in objects):
            refuse(f"{where} For 'object' type, 'additionalProperties' must be explicitly set to false")
        for part in parts:
            if unsupported := sorted(_UNSUPPORTED & part.keys()):
                refuse(f"{where} For '{part.get('type')}' type, property '{unsupported[0]}' is not supported")
        unions = sum("anyOf" in part or isinstance(part.get("type"), list) for part in parts)
        if unions > 16:
            refuse(
                f"Schemas contains too many parameters with union types ({unions} parameters with type arrays or "
                "anyOf). This causes exponential compilation cost. Reduce the number of nullable or union-typed "
                "parameters (limit: 16 parameters with unions)."
            )
        optional = sum(len(part["properties"].keys() - part.get("required", [])) for part in objects)
        if optional > 24:
            refuse(
                f"Schemas contains too many optional parameters ({optional}), which would make grammar compilation "
                "inefficient."
            )
        if len(parts) > self.largest_grammar:
            refuse("The compiled grammar is too large, which would cause performance issues.")


def _messages(request):
    messages = [{"role": "system", "content": request["system"]}] if "system" in request else []
    if not request["messages"]:
        refuse("messages: at least one message is required")
    for message in request["messages"]:
        content = message["content"]
        texts = [content] if isinstance(content, str) else [block["text"] for block in content]
        if message["role"] not in ("user", "assistant"):
            refuse(f'messages: Unexpected role "{message["role"]}".')
        if not all(text.strip() for text in texts):
            refuse("messages: text content blocks must contain non-whitespace text")
        messages.append({"role": message["role"], "content": "".join(texts)})
    return messages


def _thinking_tokens(request, model):
    thinking, effort = request.get("thinking", {}), request.get("output_config", {}).get("effort")
    kind = thinking.get("type")
    if kind and kind not in model.thinking:
        refuse(f'"thinking.type.{kind}" is not supported for this model.')
    if effort and not model.efforts:
        refuse("This model does not support the effort parameter.")
    if effort and effort not in model.efforts:
        refuse("output_config.effort: Input should be 'low', 'medium', 'high', 'xhigh' or 'max'")
    if kind == "enabled":
        if not 1024 <= thinking["budget_tokens"] < request["max_tokens"]:
            refuse("`max_tokens` must be greater than `thinking.budget_tokens`.")
        return thinking["budget_tokens"] // 2
    thinks = kind == "adaptive" or (not kind and model.thinks_by_default)
    return _THINKING_TOKENS[effort or "high"] if thinks else 0


def _check_options(request, model, thinks):
    for key in request.keys() - MessageCreateParamsStreaming.__annotations__.keys() - {"temperature"}:
        refuse(f"{key}: Extra inputs are not permitted")
    if request["max_tokens"] > model.max_tokens:
        refuse(
            f"max_tokens: {request['max_tokens']} > {model.max_tokens}, which is the maximum allowed number of "
            f"output tokens for {request['model']}"
        )
    if "temperature" in request:
        if not model.temperature:
            refuse("`temperature` is deprecated for this model.")
        if thinks and request["temperature"] != 1:
            refuse("`temperature` may only be set to 1 when thinking is enabled or in adaptive mode.")
        if request["temperature"] > 1:
            refuse("temperature: range: 0..1")
