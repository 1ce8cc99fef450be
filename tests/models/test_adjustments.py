"""What is changed in a call that a model refuses or cuts, and how that is told."""

import json

import pytest

from ascientist import lab
from ascientist.errors import BadReply, InputError
from ascientist.models.gateway import Unserved
from tests import scripted
from tests.samples import add_experiment, configure
from tests.served import ASKING, ASKING_PLAN, trial
from tests.stand_ins import anthropic, openai
from tests.stand_ins.anthropic import Anthropic
from tests.stand_ins.base import Response
from tests.stand_ins.gemini import Gemini
from tests.stand_ins.ollama import Ollama
from tests.stand_ins.openai import OpenAI

PLAN = json.dumps(scripted.plan())
THINKING_KEYS = ("thinking", "output_config", "reasoning_effort")


def changes(call):
    return [str(change) for change in call.reply.adjustments]


def thinking(request):
    return {key: request[key] for key in THINKING_KEYS if key in request}


@pytest.mark.parametrize(
    ("kind", "model", "effort", "sent"),
    [
        (Anthropic, "claude-sonnet-5", None, {"thinking": {"type": "disabled"}}),
        (Anthropic, "claude-sonnet-5-5", None, {"thinking": {"type": "between_tools"}}),
        (Anthropic, "claude-opus-5-5", None, {"output_config": {"effort": "low"}}),
        (Anthropic, "claude-sonnet-5", "high", {"thinking": {"type": "adaptive"}, "output_config": {"effort": "high"}}),
        (Anthropic, "claude-haiku-4-5", "low", {"thinking": {"type": "enabled", "budget_tokens": 2048}}),
        (OpenAI, "gpt-6-luna", None, {"reasoning_effort": "none"}),
        (OpenAI, "gpt-6.2-sol", None, {"reasoning_effort": "low"}),
        (OpenAI, "gpt-6.2-sol", "max", {"reasoning_effort": "xhigh"}),
        (OpenAI, "no-reasoning", None, {}),
        (Ollama, "qwen3", None, {"reasoning_effort": "none"}),
        (Ollama, "qwen3", "minimal", {"reasoning_effort": "low"}),
        (Gemini, "gemini-2.5-pro", None, {"reasoning_effort": "minimal"}),
    ],
)
def test_a_trial_thinks_as_little_as_it_can_or_as_much_as_it_asks(stand_in, connect, kind, model, effort, sent):
    server = stand_in(kind, model)
    connect()
    assert trial().ask("Is 7 a prime?", effort=effort, max_tokens=16) == "Yes."
    assert thinking(server.accepted[-1]) == sent
    refused, accepted = len(server.refused), len(server.accepted)
    assert trial().ask("Is 5 a prime?", effort=effort, max_tokens=16) == "Yes."
    assert (len(server.refused), len(server.accepted)) == (refused, accepted + 1)


def test_an_unknown_effort_is_named(stand_in, connect):
    stand_in(OpenAI)
    connect()
    with pytest.raises(Unserved, match=r"effort.*'low'"):
        trial().ask("Q", effort="lots")


def test_a_temperature_is_dropped_only_where_it_is_refused(stand_in, connect, study):
    server = stand_in(OpenAI, "gpt-6-luna")
    connect()
    for options in ({"effort": "low"}, {}, {"effort": "low"}):
        trial(len(server.accepted)).ask("Q", temperature=0, **options)
    assert [request.get("temperature") for request in server.accepted] == [None, 0, None]
    dropped = ["temperature 0 was dropped" in changes(call) for call in study.calls()]
    assert dropped == [True, False, True]
    assert "Only the default (1)" in study.calls()[2].reply.adjustment("temperature").reason


@pytest.mark.parametrize("message", ["Something is wrong.", "the request exceeds the available context size"])
def test_one_refusal_does_not_turn_structured_output_off(stand_in, study, message):
    server = stand_in(Gemini, answer=lambda *_: PLAN)
    agent, idea = study._workspace(), study.add_idea("A boost helps.").id
    study._workspace = lambda: agent
    server.interruptions = [Response(400, {"error": {"message": message}})]
    if "context" in message:
        with pytest.raises(InputError, match="paper_characters"):
            study.plan(idea)
    else:
        study.plan(idea)
        assert changes(study.calls()[0]) == ["the schema went into the prompt"]
    study.plan(idea)
    assert "response_format" in server.accepted[-1] and changes(study.calls()[-1]) == []


def test_a_plan_is_made_where_the_grammar_is_too_large(stand_in, study, capsys):
    server = stand_in(Anthropic, answer=lambda *_: f"```json\n{PLAN}\n```")
    server.largest_grammar = 10
    study.plan(study.add_idea("A boost helps.").id)
    assert "grammar is too large" in study.calls()[0].reply.adjustment("schema").reason
    assert "the schema went into the prompt" in capsys.readouterr().err


def test_a_cut_reply_is_asked_for_again_with_more_room_for_that_call_alone(stand_in, study):
    server = stand_in(Anthropic, answer=lambda *_: PLAN)
    configure(study, "[models]\nmax_output_tokens = 1000")
    idea = study.add_idea("A boost helps.").id
    study.plan(idea)
    study.plan(idea)
    assert [request["max_tokens"] for request in server.accepted] == [1000, 2000] * 2
    assert [changes(call) for call in study.calls()[:2]] == [[], ["max_tokens 1,000 became 2,000"]]


def test_a_model_with_less_room_gets_less_and_is_not_asked_again_in_vain(stand_in, study):
    server = stand_in(OpenAI, "no-reasoning", answer=lambda *_: "x" * 100_000)
    with pytest.raises(BadReply, match="cut off after 16,000 tokens"):
        study.plan(study.add_idea("A boost helps.").id)
    assert len(server.accepted) == 1 and changes(study.calls()[0]) == ["max_tokens 25,000 became 16,000"]


def test_a_trial_with_no_limit_of_its_own_gets_more_room_and_one_with_a_limit_does_not(stand_in, connect):
    server = stand_in(Ollama, answer=lambda *_: "word " * 100)
    gateway = connect("[models]\ntrial_output_tokens = 10")
    assert trial().ask("Q") == "word " * 100
    assert trial().ask("Q", max_tokens=5, allow_cut=True) == "word " * 4
    assert gateway.problem("mini_pilot") is None
    assert trial().ask("Q", max_tokens=5) == "word " * 4
    assert [request["max_tokens"] for request in server.accepted] == [10, 4010, 5, 5]
    assert "1 of the 3 model replies in plain was cut at max_tokens=5" in gateway.problem("mini_pilot")


def test_a_reply_that_stayed_cut_is_asked_for_again_only_when_the_setting_is_raised(stand_in, connect):
    server = stand_in(Ollama, answer=lambda *_: "word" * 5000)
    server.context = 8192
    for tokens, whole in ((10, False), (10, False), (6000, True)):
        gateway = connect(f"[models]\ntrial_output_tokens = {tokens}")
        assert (len(trial().ask("Q")) == 20_000) == whole
        assert whole or "Raise trial_output_tokens" in gateway.problem("pilot")
    assert [request["max_tokens"] for request in server.accepted] == [10, 4010, 6000]


def test_later_stages_bear_a_few_empty_replies_and_no_more(stand_in, connect):
    stand_in(Ollama, answer=lambda messages, _: "" if "silent" in messages[-1]["content"] else "Yes.")
    gateway = connect()
    for number in range(20):
        trial().ask(f"Q{number}")
    trial().ask("silent")
    assert gateway.problem("full") is None and gateway.usage()["plain"].unfinished == 1
    assert "1 of the 21 model replies in plain was empty" in gateway.problem("mini_pilot")
    trial(off="hint").ask("silent too")
    assert "in the knock-out of plain was empty" in gateway.problem("full")


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (openai.completion(""), "were empty"),
        (openai.completion("", "length"), "were empty, and cut before the answer began"),
        (openai.completion("0.", "length"), "were cut"),
        (openai.completion("0.", "model_length"), "were cut"),
        (openai.completion("0.", "content_filter"), "were refused and cut (the provider's content filter stopped it)"),
        (openai.completion(None, message={"refusal": "I cannot help."}), "were refused"),
    ],
)
def test_empty_or_cut_replies_fail_the_mini_pilot_whatever_the_code_makes_of_them(stand_in, study, response, words):
    server = stand_in(Gemini)
    server.interruptions = [response] * 50
    code = [*ASKING[:2], ASKING[2].replace("float(", "len(")]
    (run,) = study.run(add_experiment(study, code, ASKING_PLAN), stage="full").runs
    assert (run.status, run.stage, run.confirmed) == ("failed", "mini_pilot", False)
    assert f"2 of the 2 model replies in plain {words}" in run.reason


@pytest.mark.parametrize(
    ("kind", "model", "one", "other", "lost"),
    [
        (Anthropic, "claude-sonnet-5", {"temperature": 0}, {"temperature": 0.9}, True),
        (OpenAI, "gpt-6.2-sol", {"temperature": 0}, {}, True),
        (OpenAI, "gpt-6.2-sol", {}, {"effort": "low"}, True),
        (Ollama, "smollm2:360m", {}, {"effort": "high"}, True),
        (Gemini, "gemini-2.5-pro", {"max_tokens": 10}, {"max_tokens": 50}, True),
        (Anthropic, "claude-haiku-4-5", {"temperature": 0}, {"temperature": 0.9}, False),
        (Anthropic, "claude-sonnet-5", {"temperature": 0}, {"temperature": 0}, False),
        (OpenAI, "gpt-6.2-sol", {}, {"effort": "high"}, False),
    ],
)
def test_conditions_cannot_differ_in_what_the_model_did_not_take(stand_in, connect, kind, model, one, other, lost):
    stand_in(kind, model)
    gateway = connect()
    trial(condition="one").ask("Q", **one)
    trial(condition="other").ask("Q", **other)
    assert ("do not differ as the code says" in str(gateway.problem("full"))) == lost


def test_a_reply_that_was_asked_for_again_is_counted_and_fails_nothing(stand_in, connect):
    server = stand_in(Gemini, "gemini-2.5-flash", answer=lambda *_: "{}")
    gateway = connect()
    server.interruptions = [openai.completion("")]
    assert trial().ask("Q", schema={"type": "object"}) == {}
    assert gateway.problem("mini_pilot") is None
    assert "did not fit its schema and was asked for again in 1 of 2 calls" in gateway.usage()["plain"].remarks()[-1]
    server.interruptions = [openai.completion("")] * 3
    with pytest.raises(lab.ModelError):
        trial().ask("R", schema={"type": "object"})
    assert "1 of the 2 model replies in plain was empty" in gateway.problem("mini_pilot")


def test_a_request_above_the_accounts_tokens_a_minute_asks_for_fewer(stand_in, study):
    server = stand_in(OpenAI, answer=lambda *_: PLAN)
    message = "Request too large for a model in an organization on tokens per min (TPM): Limit 30000, Requested 33000."
    server.interruptions = [Response(429, {"error": {"message": message, "code": "rate_limit_exceeded"}})]
    study.plan(study.add_idea("A boost helps.").id)
    assert changes(study.calls()[0]) == ["max_tokens 25,000 became 16,000"]


def test_a_refusal_gives_its_category(stand_in, study):
    server = stand_in(Anthropic)
    details = {"type": "refusal", "category": "frontier_llm", "explanation": "It may speed up AI development."}
    server.interruptions = [anthropic.stream("", "refusal", details=details)]
    with pytest.raises(BadReply, match=r"frontier_llm, which ordinary research on AI can set off; It may speed up"):
        study.plan(study.add_idea("A boost helps.").id)
