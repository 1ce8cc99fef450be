"""Gemini's OpenAI-compatible route, from its errors as people have quoted them."""

from tests.stand_ins.base import KEY, Refusal, Response, StandIn, tokens, write
from tests.stand_ins.openai import completion, prompt_tokens, schema_of

MODELS = {"gemini-2.5-flash": True, "gemini-2.5-pro": False}  # whether it can do without thinking
_THINKING_TOKENS = {"none": 0, "minimal": 130, "low": 130, "medium": 700, "high": 2000}
_KNOWN = {
    "model",
    "messages",
    "max_tokens",
    "max_completion_tokens",
    "temperature",
    "reasoning_effort",
    "response_format",
}


def error(code, message, status="INVALID_ARGUMENT", **more):
    return Response(code, [{"error": {"code": code, "message": message, "status": status, **more}}])


def quota(period, seconds):
    """`period` is Minute or Day."""
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier", "quotaValue": "10"}
    message = "You exceeded your current quota, please check your plan and billing details."
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{seconds}s"},
    ]
    return error(429, message, "RESOURCE_EXHAUSTED", details=details)


def refuse(message, code=400, status="INVALID_ARGUMENT"):
    raise Refusal(*error(code, message, status)[:2])


class Gemini(StandIn):
    path = "/v1beta/openai/"

    def variables(self, model="gemini-2.5-pro"):
        return {"ASCIENTIST_MODEL": f"openai:{model}", "OPENAI_BASE_URL": self.address, "OPENAI_API_KEY": KEY}

    def route(self, path, headers, request):
        if headers.get("authorization") != f"Bearer {KEY}":
            refuse("API key not valid. Please pass a valid API key.")
        if path == f"{self.path}models":
            return Response(
                200, {"object": "list", "data": [{"id": f"models/{name}", "owned_by": "google"} for name in MODELS]}
            )
        name, effort = request["model"].removeprefix("models/"), request.get("reasoning_effort", "medium")
        if name not in MODELS:
            refuse(f"models/{name} is not found for API version v1main", 404, "NOT_FOUND")
        for key in request.keys() - _KNOWN:
            refuse(f'Invalid JSON payload received. Unknown name "{key}": Cannot find field.')
        if effort not in _THINKING_TOKENS:
            refuse(f"Invalid reasoning_effort: {effort}. Valid values are: high, low, medium, minimal, none")
        if effort == "none" and not MODELS[name]:
            refuse("Budget 0 is invalid. This model only works in thinking mode.")
        room = request.get("max_tokens") or request.get("max_completion_tokens") or 65_536
        written = write(self.answer(request["messages"], schema_of(request)), _THINKING_TOKENS[effort], room)
        given, output = prompt_tokens(request["messages"]), tokens(written.text)
        usage = {
            "prompt_tokens": given,
            "completion_tokens": output,
            "total_tokens": given + output + written.thinking_tokens,
        }
        response = completion(written.text, "length" if written.cut else "stop", usage)
        if not written.text:
            del response.body["choices"][0]["message"]["content"]
        return response
