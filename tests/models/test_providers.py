"""The real SDKs against a mock transport, so that the requests that they build are what is tested."""

import json

import httpx2
import pytest

from ascientist.errors import AscientistError, InputError
from ascientist.experiments.building.builder import Code, Reflection
from ascientist.experiments.planning.planner import Planning
from ascientist.ideas.ideator import Proposals
from ascientist.models.budget import cost
from ascientist.models.failures import Passing, Rejected, Unanswered
from ascientist.models.provider import CACHE_MARK, Request
from ascientist.models.providers.anthropic import AnthropicProvider
from ascientist.models.providers.choice import connect
from ascientist.models.providers.openai import OpenAIProvider
from ascientist.records.settings import Settings
from ascientist.records.work.call import Message, Step
from tests.scripted import ScriptedModel, completion, error

KEY = "sk-test-secret"


def request(schema=Code):
    messages = [Message(role="system", content="Be careful."), Message(role="user", content="Write.")]
    return Request(Step(task="build", subject="a"), messages, schema, 30_000)


def stream(text, stop="end_turn", keep=None):
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
    events = [
        {"type": "message_start", "message": message | {"usage": {"input_tokens": 1000, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 200}},
        {"type": "message_stop"},
    ]
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events[:keep])
    return httpx2.Response(200, text=body, headers={"content-type": "text/event-stream"})


@pytest.fixture
def serve(monkeypatch):
    def serve(kind, *replies):
        monkeypatch.setenv(f"{kind.upper()}_API_KEY", KEY)
        server = ScriptedModel(*replies)
        provider = {"openai": OpenAIProvider, "anthropic": AnthropicProvider}[kind]
        return provider("m", httpx2.Client(transport=httpx2.MockTransport(server))), server

    return serve


@pytest.fixture
def compatible(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://model.test/v1")


@pytest.mark.parametrize(
    ("kind", "response", "ending"),
    [
        ("openai", completion("words"), "complete"),
        ("openai", completion("words", "length"), "cut"),
        ("openai", completion(None, refusal="words"), "refused"),
        ("anthropic", stream("words"), "complete"),
        ("anthropic", stream("words", "max_tokens"), "cut"),
        ("anthropic", stream("words", "refusal"), "refused"),
    ],
)
def test_a_reply_has_its_text_tokens_and_ending(serve, kind, response, ending):
    provider, _ = serve(kind, response)
    reply = provider.complete(request())
    assert (reply.text, reply.input_tokens, reply.output_tokens, reply.ending) == ("words", 1000, 200, ending)


def objects(schema):
    if isinstance(schema, dict):
        if schema.get("type") == "object":
            yield schema
        schema = list(schema.values())
    if isinstance(schema, list):
        for item in schema:
            yield from objects(item)


@pytest.mark.parametrize("schema", [Proposals, Planning, Code, Reflection])
@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_every_schema_is_sent_strict_and_without_tools(serve, kind, schema):
    provider, server = serve(kind, completion("{}") if kind == "openai" else stream("{}"))
    provider.complete(request(schema))
    (sent,) = server.requests
    found = list(objects(sent["response_format" if kind == "openai" else "output_config"]))
    assert found and "tools" not in sent
    assert sent["max_completion_tokens" if kind == "openai" else "max_tokens"] == 30_000
    for part in found:
        assert part["additionalProperties"] is False
        assert set(part["required"]) == set(part["properties"])


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
@pytest.mark.parametrize(
    ("status", "kind_of_error", "words"),
    [
        (401, InputError, "_API_KEY"),
        (404, InputError, "is unknown"),
        (400, Rejected, "refused the request"),
        (429, Passing, "out of credit"),
        (500, Passing, "Try again"),
    ],
)
def test_an_http_error_gives_its_fix_and_never_the_key(serve, kind, status, kind_of_error, words):
    provider, _ = serve(kind, *(error(status, f"no: {KEY}") for _ in range(5)))
    with pytest.raises(AscientistError, match=words) as raised:
        provider.complete(request())
    assert raised.type is kind_of_error
    assert "no: ***" in str(raised.value)


def test_a_dropped_stream_is_no_reply(serve):
    provider, _ = serve("anthropic", stream("half", keep=3))
    with pytest.raises(Unanswered):
        provider.complete(request())


@pytest.mark.usefixtures("compatible")
def test_a_compatible_server_may_lack_schemas_and_usage(serve):
    provider, server = serve("openai", error(400, "response_format is not supported"), completion("x" * 40, usage=None))
    reply = provider.complete(request())
    assert (reply.output_tokens, reply.estimated) == (10, True)
    assert "response_format" not in server.requests[1]
    assert '"deviations"' in server.prompt() and server.requests[1]["max_tokens"] == 30_000


@pytest.mark.usefixtures("compatible")
def test_a_web_page_in_place_of_a_reply_points_to_the_address(serve):
    provider, _ = serve("openai", httpx2.Response(200, html="<p>Welcome</p>"))
    with pytest.raises(AscientistError, match="OPENAI_BASE_URL"):
        provider.complete(request())


@pytest.mark.usefixtures("compatible")
def test_the_check_names_the_nearest_served_model(serve):
    provider, _ = serve("openai", httpx2.Response(200, json={"data": [{"id": "m2"}, {"id": "other"}]}))
    with pytest.raises(InputError, match='did you mean "m2"'):
        provider.check()


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        (None, "ASCIENTIST_MODEL"),
        ("gpt-5", "provider:name"),
        ("antropic:x", 'did you mean "anthropic"'),
        ("openai:gpt-5", "OPENAI_API_KEY is not set"),
        ("anthropic:x", "ANTHROPIC_API_KEY is not set"),
    ],
)
def test_a_wrong_setting_gives_its_fix(setting, words):
    with pytest.raises(InputError, match=words):
        connect(setting)


@pytest.mark.usefixtures("compatible")
def test_what_odd_servers_send(serve):
    parts = completion([{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "words"}])
    no_credit = httpx2.Response(200, json={"error": {"message": "Insufficient credits"}})
    page, one = httpx2.Response(200, html="<p>Hello</p>"), httpx2.Response(200, json={"data": [{"id": "only"}]})
    provider, _ = serve("openai", error(400, "unsupported parameter"), parts, no_credit, page, one)
    assert provider.complete(request()).text == "words"
    with pytest.raises(AscientistError, match="Insufficient credits"):
        provider.complete(request())
    with pytest.raises(InputError, match="OPENAI_BASE_URL"):
        provider.check()
    assert "lists only instead" in provider.check()


def test_anthropic_takes_a_trials_plain_request(serve):
    provider, server = serve("anthropic", stream("words"), stream("{}"))
    step, messages = Step(task="ask", subject="a"), [Message(role="user", content="Hi")]
    provider.complete(Request(step, messages, None, 5, temperature=0.5))
    provider.complete(Request(step, messages, {"type": "object"}, 5))
    plain, shaped = server.requests
    assert plain == {
        "model": "m",
        "max_tokens": 5,
        "messages": [{"role": "user", "content": "Hi"}],
        "stream": True,
        "temperature": 0.5,
    }
    assert '{"type": "object"}' in shaped["system"]


def test_anthropic_caches_the_stable_start_of_a_prompt_and_is_priced_for_it(serve):
    counts = '"input_tokens": 1000, "cache_read_input_tokens": 8000, "cache_creation_input_tokens": 400'
    body = stream("words").text.replace('"input_tokens": 1000', counts)
    provider, server = serve(
        "anthropic", httpx2.Response(200, text=body, headers={"content-type": "text/event-stream"})
    )
    asked = request()
    asked.messages[1].content = f"The plan.\n{CACHE_MARK}\nThe error."
    reply = provider.complete(asked)
    stable, rest = server.requests[0]["messages"][0]["content"]
    assert (stable["cache_control"], rest) == ({"type": "ephemeral"}, {"type": "text", "text": "\nThe error."})
    own, cached = (
        Settings(prices={"anthropic:m": {"input": 3, "output": 15}}),
        (reply.cache_read_tokens, reply.cache_write_tokens),
    )
    for model in ("anthropic:m", "anthropic:claude-sonnet-4-5"):
        assert cost(model, reply.input_tokens, 200, own, *cached) == pytest.approx(
            (3 * (1000 + 800 + 500) + 3000) / 1e6
        )
