"""OpenAI's chat completions, from its SDK's types and from its errors as people have quoted them."""

from typing import NamedTuple

from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

from tests.stand_ins import schemas
from tests.stand_ins.base import KEY, Refusal, Response, StandIn, tokens, write

_THINKING_TOKENS = {"none": 0, "minimal": 20, "low": 64, "medium": 400, "high": 1200, "xhigh": 3000}


class Model(NamedTuple):
    efforts: tuple[str, ...]
    max_tokens: int = 128_000
    shutdown_date: str | None = None


MODELS = {
    "gpt-6.2-sol": Model(("low", "medium", "high", "xhigh")),  # here it stands for those that must think
    "gpt-6-luna": Model(("none", "low", "medium", "high", "xhigh")),
    "no-reasoning": Model((), 16_384, "2999-01-14"),
    "gone": Model((), shutdown_date="2020-12-11"),
}


def refuse(message, param=None, code=None, status=400):
    raise Refusal(
        status, {"error": {"message": message, "type": "invalid_request_error", "param": param, "code": code}}
    )


def completion(text, finish="stop", usage=(10, 10), message=None, **more):
    """`usage` is the tokens in and out, or the whole object."""
    if isinstance(usage, tuple):
        usage = {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text, **(message or {})}}
    return Response(200, {"id": "c", "object": "chat.completion", "choices": [choice], "usage": usage, **more})


def schema_of(request):
    return request.get("response_format", {}).get("json_schema", {}).get("schema")


def prompt_tokens(messages):
    return tokens("".join(message["content"] for message in messages))


def check_request(request):
    """What holds for all its models. Azure's dislike of `default` is included."""
    for key in request.keys() - CompletionCreateParamsNonStreaming.__annotations__.keys():
        refuse(f"Unrecognized request argument supplied: {key}")
    described = request.get("response_format", {}).get("json_schema")
    if not described:
        return
    invalid, schema = f"Invalid schema for response_format '{described['name']}':", described["schema"]
    if schema.get("type") != "object":
        refuse(f"{invalid} schema must be a JSON Schema of 'type: \"object\"'.", "response_format")
    if not described.get("strict"):
        return
    for part in schemas.objects(schema):
        if part.get("additionalProperties") is not False:
            refuse(f"{invalid} 'additionalProperties' is required to be supplied and to be false.", "response_format")
        if set(part.get("required", [])) != set(part["properties"]):
            refuse(
                f"{invalid} 'required' is required to be an array including every key in properties.", "response_format"
            )
    for part in schemas.parts(schema):
        for keyword in part.keys() & {"default", "allOf", "oneOf", "not"}:
            refuse(f"{invalid} '{keyword}' is not permitted.", "response_format")
        if "$ref" in part and len(part) > 1:
            refuse(f"{invalid} $ref cannot have keywords {part.keys() - {'$ref'}}.", "response_format")


class OpenAI(StandIn):
    path = "/v1"

    def variables(self, model="gpt-6.2-sol"):
        return {"ASCIENTIST_MODEL": f"openai:{model}", "OPENAI_BASE_URL": self.address, "OPENAI_API_KEY": KEY}

    def route(self, path, headers, request):
        if headers.get("authorization") != f"Bearer {KEY}":
            refuse("Incorrect API key provided.", code="invalid_api_key", status=401)
        listed = {
            name: {"id": name, "owned_by": "system", "shutdown_date": each.shutdown_date}
            for name, each in MODELS.items()
        }
        if path == "/v1/models":
            return Response(200, {"object": "list", "data": list(listed.values())})
        name = request["model"] if request else path.removeprefix("/v1/models/")
        if name not in MODELS or (request and name == "gone"):
            refuse(
                f"The model `{name}` does not exist or you do not have access to it.",
                code="model_not_found",
                status=404,
            )
        if not request:
            return Response(200, listed[name])
        check_request(request)
        thinking, room = _thinking_tokens(request, MODELS[name]), _room(request, MODELS[name])
        if thinking > room and room < 20:  # with a little more room, the reply is empty instead
            refuse(
                "Could not finish the message because max_tokens or model output limit was reached. "
                "Please try again with higher max_tokens."
            )
        written = write(self.answer(request["messages"], schema_of(request)), thinking, room)
        given, output = prompt_tokens(request["messages"]), tokens(written.text) + written.thinking_tokens
        usage = {
            "prompt_tokens": given,
            "completion_tokens": output,
            "total_tokens": given + output,
            "prompt_tokens_details": {"cached_tokens": 0, "cache_write_tokens": given if given >= 1024 else 0},
            "completion_tokens_details": {"reasoning_tokens": written.thinking_tokens},
        }
        return completion(written.text, "length" if written.cut else "stop", usage)


def _thinking_tokens(request, model):
    if not model.efforts:
        if "reasoning_effort" in request:
            refuse("Unrecognized request argument supplied: reasoning_effort")
        return 0
    effort, temperature = request.get("reasoning_effort", "medium"), request.get("temperature", 1)
    if effort not in model.efforts:
        supported = ", ".join(map(repr, model.efforts))
        message = f"Unsupported value: 'reasoning_effort' does not support '{effort}' with this model."
        refuse(f"{message} Supported values are: {supported}.", "reasoning_effort", "unsupported_value")
    if temperature != 1 and effort != "none":
        message = f"Unsupported value: 'temperature' does not support {temperature} with this model."
        refuse(f"{message} Only the default (1) value is supported.", "temperature", "unsupported_value")
    return _THINKING_TOKENS[effort]


def _room(request, model):
    if "max_tokens" in request and model.efforts:
        message = "Unsupported parameter: 'max_tokens' is not supported with this model."
        refuse(f"{message} Use 'max_completion_tokens' instead.", "max_tokens", "unsupported_parameter")
    room = request.get("max_completion_tokens") or request.get("max_tokens") or model.max_tokens
    if room > model.max_tokens:
        message = f"max_tokens is too large: {room}. This model supports at most {model.max_tokens} completion tokens"
        refuse(f"{message}, whereas you provided {room}.", "max_tokens", "invalid_value")
    return room
