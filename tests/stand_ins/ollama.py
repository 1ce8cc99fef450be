"""Ollama, as version 0.24 was seen to answer. With `halves`, it cuts a prompt as later versions' logs show."""

from tests.stand_ins.base import Refusal, Response, StandIn, tokens, write
from tests.stand_ins.openai import completion, prompt_tokens, refuse, schema_of

MODELS = {"smollm2:360m": False, "qwen3:latest": True}  # whether it can think
_THOUGHT = "Let me see. " * 100


class Ollama(StandIn):
    path = "/v1"
    context, halves, shows_own_api = 4096, False, True
    loaded = None

    def variables(self, model="qwen3"):
        return {"ASCIENTIST_MODEL": f"openai:{model}", "OPENAI_BASE_URL": self.address}

    def route(self, path, headers, request):
        if path == "/v1/models":
            return Response(200, {"object": "list", "data": [{"id": name, "owned_by": "library"} for name in MODELS]})
        if path == "/v1/chat/completions":
            return self._complete(request)
        if path == "/api/ps" and self.shows_own_api:
            loaded = [{"name": self.loaded, "context_length": self.context}] if self.loaded else []
            return Response(200, {"models": loaded})
        if path == "/api/chat" and self.shows_own_api:
            if request.get("truncate") is False and prompt_tokens(request["messages"]) > self.context:
                raise Refusal(400, {"error": "the input length exceeds the context length"})
            return Response(200, {"message": {"role": "assistant", "content": "A"}, "done": True})
        return Response(404, b"404 page not found", "text/plain")

    def _complete(self, request):
        name, effort = request["model"], request.get("reasoning_effort")
        name = name if ":" in name else f"{name}:latest"
        if effort not in (None, "high", "medium", "low", "max", "none"):
            refuse(f'invalid reasoning value: \'{effort}\' (must be "high", "medium", "low", "max", or "none")')
        if name not in MODELS:
            refuse(f"model '{request['model']}' not found", status=404)
        if effort not in (None, "none") and not MODELS[name]:
            refuse(f'"{request["model"]}" does not support thinking')
        self.loaded, messages = name, self._kept(request["messages"])
        thinking = tokens(_THOUGHT) if MODELS[name] and effort != "none" else 0
        room = request.get("max_tokens", 10**9)  # it ignores max_completion_tokens
        written = write(self.answer(messages, schema_of(request)), thinking, room)
        usage = prompt_tokens(messages), tokens(written.text) + written.thinking_tokens
        aside = {"reasoning": _THOUGHT[: 4 * written.thinking_tokens]} if thinking else {}
        return completion(
            written.text, "length" if written.cut else "stop", usage, aside, system_fingerprint="fp_ollama"
        )

    def _kept(self, messages):
        """The oldest turns go first, and then the start of what is left."""
        system = [message for message in messages if message["role"] == "system"]
        turns = [message for message in messages if message["role"] != "system"]
        while len(turns) > 1 and prompt_tokens(system + turns) > self.context:
            turns.pop(0)
        if prompt_tokens(system + turns) <= self.context:
            return system + turns
        kept = self.context // 2 + 2 if self.halves else self.context
        return [{"role": "user", "content": "".join(message["content"] for message in system + turns)[-4 * kept :]}]
