"""A reply that cannot be used gets one clear message or a retry, and its call is settled."""

import json

import pytest

from ascientist.errors import AscientistError, InputError, OutOfCredit
from ascientist.experiments.building.builder import Code
from ascientist.models import budget
from ascientist.models.providers.reply_text import with_backslashes
from ascientist.models.replies import parse
from ascientist.records.settings import Settings
from tests import scripted
from tests.samples import configure
from tests.served import trial
from tests.stand_ins import anthropic, gemini
from tests.stand_ins.anthropic import Anthropic
from tests.stand_ins.base import Response
from tests.stand_ins.gemini import Gemini
from tests.stand_ins.openai import OpenAI, completion

PLAN = json.dumps(scripted.plan())
DEEP = b"[" * 100_000 + b"]" * 100_000


def is_settled(study):
    calls = study._workspace().store.calls
    return calls.usage(pending=True) == calls.usage()


def events(data):
    return Response(200, b"event: message_start\ndata: " + data + b"\n\n", "text/event-stream")


@pytest.mark.parametrize(
    ("kind", "response"),
    [
        (Gemini, Response(200, b'{"choices": "\xff\xfe"}')),
        (Gemini, Response(200, DEEP)),
        (Gemini, Response(200, b'{"choices": [')),
        (Gemini, Response(200, {"choices": []})),
        (Gemini, completion(7)),
        (Gemini, completion(PLAN, "error")),
        (Gemini, completion(PLAN, "abort")),
        (Gemini, Response(500, b"\xff\xfe")),
        (Gemini, Response(500, b'{"a":' * 900 + b"1" + b"}" * 900)),
        (Anthropic, events(b'{"type": "\xff"}')),
        (Anthropic, events(DEEP)),
        (Anthropic, events(b'{"type": "message_start"}')),
    ],
    ids=lambda value: getattr(value, "__name__", "odd"),
)
def test_an_unreadable_reply_is_retried_and_then_named(stand_in, study, kind, response):
    server, idea = stand_in(kind, answer=lambda *_: PLAN), study.add_idea("A boost helps.").id
    server.interruptions = [response] * 5
    with pytest.raises(AscientistError, match=r"cannot be read|status 500"):
        study.plan(idea)
    assert is_settled(study) and all(call.error for call in study.calls())
    study.plan(idea)
    assert is_settled(study) and not server.interruptions


@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")  # of Anthropic's SDK
@pytest.mark.parametrize("count", [-5, 10**30, "many", None, float("inf"), [1]], ids=repr)
@pytest.mark.parametrize("kind", [OpenAI, Anthropic])
def test_a_count_that_cannot_be_true_is_estimated(stand_in, study, kind, count):
    server = stand_in(kind)
    if kind is OpenAI:
        server.interruptions = [completion(PLAN, usage={"prompt_tokens": count, "completion_tokens": count})]
    else:
        server.interruptions = [anthropic.stream(PLAN, usage={"input_tokens": count, "output_tokens": count})]
    study.plan(study.add_idea("A boost helps.").id)
    (call,) = study.calls()
    assert call.reply.estimated and 0 < call.cost_usd < 0.1 and is_settled(study)


@pytest.mark.parametrize("kind", [OpenAI, Anthropic])
def test_half_a_character_is_replaced(stand_in, connect, study, kind):
    stand_in(kind, answer=lambda *_: "A \ud83d B")
    connect()
    assert trial().ask("Q") == study.calls()[-1].reply.text == "A ? B"


@pytest.mark.parametrize(
    ("text", "message", "answer"),
    [
        ("", {"reasoning_content": "Paris"}, "Paris"),
        (None, {"reasoning": "Lyon? No.</think>Paris"}, "Paris"),
        ("<thought>Lyon?</thought>Paris", {}, "Paris"),
        ("Paris", {"reasoning_content": "Lyon?"}, "Paris"),
        ("Lyon? No. </think> Paris", {}, "Paris"),
        ("<think>Lyon?</think>\n\nParis", {}, "Paris"),
    ],
)
def test_the_answer_is_told_from_the_thinking(stand_in, connect, text, message, answer):
    stand_in(Gemini).interruptions = [completion(text, message=message)]
    gateway = connect()
    assert trial().ask("Q") == answer
    assert ("field for thinking was taken as the answer" in str(gateway.usage()["plain"].remarks())) == (not text)


@pytest.mark.parametrize("text", ["", "<think>Lyon? Or"])
def test_thinking_that_was_cut_is_no_answer(stand_in, connect, text):
    stand_in(Gemini).interruptions = [completion(text, "length", message={"reasoning_content": "Lyon? Or"})]
    connect()
    assert trial().ask("Q", max_tokens=5) == "Yes."


def test_a_draft_before_a_closing_tag_in_mid_line_is_not_the_answer():
    draft, final = ({"cells": [cell], "deviations": []} for cell in ("draft", "x = '</think>'"))
    assert parse(f"Try {json.dumps(draft)}. Better not.</think>{json.dumps(final)}", Code).cells == final["cells"]


@pytest.mark.parametrize(
    "meant",
    [
        r"\beta = \frac{a}{b} \times \alpha",
        r"$\nu \neq \theta$ and \nabla f, \rho, \underline{x}, \text{if}",
        r"$a \to b$ costs \$5 (\sigma\,\left( x \right))",
    ],
)
def test_latex_with_one_backslash_stays_latex(meant):
    assert parse(f'{{"cells": ["{meant}"], "deviations": []}}', Code).cells == [meant]


@pytest.mark.parametrize(
    "value",
    [
        "def f():\n\ttheta = 1\n\t\ttimes = []\n\ttext = 'a'\nu = 2\ne = 3\neq = 4\nnot_ = 5",
        "a\tb\ttop\tto\r\nline",
        r'\beta, "\\frac", C:\new\table and $\nu$ é',
        "costs $5\nor $6 😀",
        "echo $a\ne=$b",
    ],
)
def test_json_that_is_written_rightly_is_left_alone(value):
    text = json.dumps({"cells": [value], "deviations": []})
    assert with_backslashes(text) == text


def test_a_trials_latex_is_mended_and_the_log_keeps_the_reply_as_it_came(stand_in, connect, study):
    stand_in(Gemini, answer=lambda *_: r'{"answer": "\frac{1}{2}"}')
    connect()
    assert trial().ask("Q", schema={"type": "object"}) == {"answer": r"\frac{1}{2}"}
    assert study.calls()[-1].reply.text == r'{"answer": "\frac{1}{2}"}'


@pytest.mark.parametrize(
    ("kind", "response", "words"),
    [
        (Anthropic, anthropic.OWN_LIMIT, "spending limit at its provider"),
        (Anthropic, anthropic.TIER_CAP, "spending limit at its provider"),
        (Gemini, Response(403, {"error": {"message": "Key limit exceeded (total limit)"}}), "spending limit"),
        (Gemini, Response(200, {"error": {"code": 402, "message": "Insufficient credits"}}), "out of credit"),
        (Gemini, gemini.quota("Day", 20), "no quota left today"),
    ],
)
def test_a_limit_at_the_provider_pauses_the_work_at_once(stand_in, connect, kind, response, words):
    server = stand_in(kind)
    connect()
    trial().ask("Q")
    server.interruptions = [response] * 2
    with pytest.raises(OutOfCredit, match=words):
        trial().ask("R")
    assert len(server.interruptions) == 1


def test_geminis_quota_for_a_minute_is_waited_out_and_its_thinking_is_counted(stand_in, connect, study):
    stand_in(Gemini).interruptions = [gemini.quota("Minute", 0)] * 6
    connect()
    assert trial().ask("Q") == "Yes."
    (call,) = study.calls()
    assert (call.reply.output_tokens, call.reply.reasoning_tokens) == (131, 130)


def test_geminis_wrong_key_is_not_blamed_on_the_code(stand_in, connect, monkeypatch):
    stand_in(Gemini)
    monkeypatch.setenv("OPENAI_API_KEY", "wrong")
    connect()
    with pytest.raises(InputError, match=r"was refused \(API key not valid\. Please pass a valid API key\)"):
        trial().ask("Q")


def test_writing_to_openais_cache_is_charged_and_reserved(stand_in, study):
    stand_in(OpenAI, "gpt-6-luna", answer=lambda *_: PLAN)
    configure(study, "")
    study.plan(study.add_idea("A boost helps.").id)
    (call,) = study.calls()
    given, output = call.reply.input_tokens, call.reply.output_tokens
    plain_input, plain_output = (budget.cost(call.model, *tokens, Settings()) for tokens in ((given, 0), (0, output)))
    assert call.cost_usd == pytest.approx(1.25 * plain_input + plain_output)
    assert budget.worst_cost(call, given, output, Settings()) == pytest.approx(call.cost_usd)
