"""All that the product sends goes through servers that refuse what the real ones refuse."""

import json

import pytest
from pydantic import create_model

from ascientist.models.provider import Request
from ascientist.models.providers.choice import connect as provider_of
from ascientist.records.work.call import Message, Step
from ascientist.workflow.setup.live_check import TASKS
from codeblocks import agents, episodes, generation, judge
from tests import scripted
from tests.samples import ROOT, configure
from tests.served import ASKING, score, trial
from tests.stand_ins import schemas
from tests.stand_ins.anthropic import Anthropic
from tests.stand_ins.gemini import Gemini
from tests.stand_ins.ollama import Ollama
from tests.stand_ins.openai import OpenAI

EACH = [Anthropic, OpenAI, Ollama, Gemini]
MODELS = [
    (Anthropic, "claude-sonnet-5"),
    (Anthropic, "claude-sonnet-5-5"),
    (Anthropic, "claude-opus-5-5"),
    (Anthropic, "claude-haiku-4-5"),
    (OpenAI, "gpt-6.2-sol"),
    (OpenAI, "gpt-6-luna"),
    (OpenAI, "no-reasoning"),
    (Ollama, "smollm2:360m"),
    (Ollama, "qwen3"),
    (Gemini, "gemini-2.5-flash"),
    (Gemini, "models/gemini-2.5-pro"),
]


def request(schema):
    return Request(Step(task="any", subject="a"), [Message(role="user", content="Write.")], schema, 25_000)


def by_the_schema(messages, schema):
    return json.dumps(schemas.example(schema)) if schema else "{}"


@pytest.mark.parametrize("kind", EACH)
def test_every_tasks_schema_is_accepted_as_it_is(stand_in, kind):
    server = stand_in(kind, answer=by_the_schema)
    provider = provider_of(server.variables()["ASCIENTIST_MODEL"])
    for tasks in TASKS.values():
        for task, schema in tasks.items():
            reply = provider.complete(request(schema))
            assert (task, reply.adjustments, reply.ending) == (task, [], "complete")
            schema.model_validate_json(reply.text)
    assert server.refused == []


def test_every_prompt_that_is_a_task_is_listed():
    templates = {path.name.removesuffix(".md.j2") for path in (ROOT / "prompts").glob("[!_]*.md.j2")}
    parts = {"system", "retry", "method_for_builder", "method_for_planner", "method_for_writer"}
    assert templates - parts == {task for tasks in TASKS.values() for task in tasks}


def test_a_refused_schema_goes_into_the_prompt_for_that_schema_alone(stand_in):
    server = stand_in(Anthropic, answer=by_the_schema)
    provider = provider_of("anthropic:claude-sonnet-5")
    wide = create_model("Wide", **{f"key{number}": (int | None, ...) for number in range(17)})
    first, again, other = (provider.complete(request(schema)) for schema in (wide, wide, TASKS["builder"]["build"]))
    assert [str(change) for change in first.adjustments] == ["the schema went into the prompt"]
    assert "union types" in first.adjustments[0].reason and again.adjustments == first.adjustments
    assert "key16" in server.accepted[0]["system"] and len(server.refused) == 1
    assert other.adjustments == [] and "format" in server.accepted[2]["output_config"]


def test_the_blocks_that_need_a_model_are_those_tried_below():
    needing = {path.stem for path in (ROOT / "codeblocks").glob("*.py") if "Needs: model" in path.read_text()}
    assert needing == {"agents", "generation", "judge"}


@pytest.mark.parametrize(("kind", "model"), MODELS)
def test_the_codeblocks_get_their_answers(stand_in, connect, kind, model):
    def answer(messages, schema):
        prompt = messages[-1]["content"]
        if "varied items" in prompt:
            return '{"items": [{"word": "cat"}, {"word": "owl"}]}'
        if "Answer yes or no" in prompt:
            return "Yes. " + "Both name the capital of France, and so they say the same thing. " * 3
        return "Thought: It is here.\nAction: take key" if "take key" in prompt else "2"

    stand_in(kind, model, answer=answer)
    gateway, ask = connect(), trial().ask
    assert judge.same(ask, "It's Paris.", "Paris") is True
    assert (judge.rate(ask, "wit", "A text."), judge.prefer(ask, "wit", "One.", "Other.")) == (0.25, 0.5)
    game = episodes.Episode(task="Leave.", look="You see a key.", actions=["open door", "take key"])
    assert agents.ReAct(ask)(game) == "take key"
    word = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}
    assert generation.generate(ask, "an animal", word, 2) == [{"word": "cat"}, {"word": "owl"}]
    assert gateway.problem("mini_pilot") is None


@pytest.mark.parametrize("kind", EACH)
def test_the_main_job_goes_from_papers_to_a_confirmed_finding(stand_in, study, kind):
    claim = {"test": "difference", "metric": "score", "treatment": "hinted", "baseline": "plain", "min_effect": 0.1}
    unused = {"condition": "", "conditions": [], "levels": [], "x": "", "y": "", "direction": None, "value": None}
    plan = scripted.plan(
        conditions=[{"name": "plain", "description": "a question"}, {"name": "hinted", "description": "and a hint"}],
        mechanisms=[{"name": "hint", "description": "adds the hint"}],
        claims=[claim | unused | {"margin": None, "mechanism": "hint"}],
        uses_model=["plain", "hinted"],
        pilot={"trials": 4, "params": []},
        full={"trials": 8, "params": []},
    )
    code = [cell.replace("question(trial)))}", "question(trial), **BRIEF))}") for cell in ASKING]
    code = [cell.replace("hint(question(trial))))}", "hint(question(trial)), **BRIEF))}") for cell in code]
    code[0] += "\nBRIEF = {'temperature': 0, 'max_tokens': 16}"
    replies = {
        "ideas": scripted.ideas("hints"),
        "plan": plan,
        "cells": scripted.code(code),
        "reason": scripted.accept(),
        "points": scripted.ScriptedModel().reading,
    }

    def answer(messages, schema):
        return json.dumps(replies[next(iter(schema["properties"]))] if schema else score(messages[-1]["content"]))

    server = stand_in(kind, answer=answer)
    server.context = 32_768
    configure(study, '[models]\neffort = {planner = "high"}')
    papers = sorted((ROOT / "demo/papers").iterdir())[:2]
    (run,) = study.discover(papers, ideas=1, top=1, stage="full").runs
    assert (run.status, run.confirmed, run.iterations) == ("completed", True, 1), run.reason
    assert {call.effort for call in study.calls() if call.step.task in ("plan", "opinion")} == {"high"}
    assert all(not call.reply.adjustments for call in study.calls() if call.step.task != "ask")
    changes = " ".join(run.call_remarks()[-1:])
    assert ("temperature 0 was dropped in 8 of 8 calls" in changes) == (kind in (Anthropic, OpenAI))
    beside_the_verdict = (study.folder / run.report).read_text().partition("<h2>")[0]
    assert changes in beside_the_verdict and bool(changes) == (kind is not Ollama)
