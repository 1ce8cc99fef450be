import json

import pytest

from ascientist.errors import AscientistError, BadReply, InputError, LimitReached
from ascientist.experiments.building.builder import Code
from ascientist.models.replies import Unusable, parse
from tests import scripted
from tests.samples import configure

GOOD = json.dumps({"cells": ["x = {'a': '</think>'}"], "deviations": []})
PRICED = '[prices]\n"openai:gpt-5" = {input = 10, output = 50}\n'


@pytest.fixture
def idea(study):
    return study.add_idea("A boost helps.").id


@pytest.mark.parametrize(
    "wrap",
    ["%s", "```json\n%s\n```", '<think>{"no": 1}</think>\n%s', '{"no": 1}\n</think>\n%s', "Here {it} is: %s. Done!"],
)
def test_the_json_is_found_in_its_wrapping(wrap):
    assert parse(wrap % GOOD, Code).cells == ["x = {'a': '</think>'}"]


@pytest.mark.parametrize("text", ["", "[]", '{"cells": [', '{"cells": 1}', '{"a":' * 100_000])
def test_other_replies_are_unusable(text):
    with pytest.raises(Unusable):
        parse(text, Code)


def test_a_bad_reply_is_asked_for_again_with_the_error_and_each_call_is_recorded(study, model, idea):
    configure(study, PRICED)
    claim = scripted.plan()["plan"]["claims"][0] | {"treatment": "bosted"}
    model.say("No JSON here.", scripted.plan(claims=[claim]), scripted.plan())
    study.plan(idea)
    assert "holds no JSON" in model.prompt(1)
    assert 'did you mean "boosted"' in model.prompt(2)
    assert [(call.step.attempt, call.cost_usd) for call in study.calls()] == [(1, 0.02), (2, 0.02), (3, 0.02)]
    assert (study.usage().cost_usd, study.usage().input_tokens, study.usage().output_tokens) == (0.06, 3000, 600)
    assert b"sk-test-secret" not in (study.folder / "study.db").read_bytes()


def test_asking_again_is_bounded(study, model, idea):
    model.say(*["{}"] * 9)
    with pytest.raises(BadReply, match="in 3 attempts"):
        study.plan(idea)
    assert (len(model.requests), study.experiments()) == (3, [])


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ([scripted.completion("{", "length") for _ in range(3)], "max_output_tokens"),
        ([scripted.completion(None, refusal="No")], "declined"),
    ],
)
def test_a_cut_reply_and_a_refusal_have_their_own_message_and_are_paid_for(study, model, idea, replies, words):
    configure(study, PRICED)
    model.say(*replies)
    with pytest.raises(BadReply, match=words):
        study.plan(idea)
    assert study.usage().cost_usd == pytest.approx(0.02 * len(replies))


def test_a_call_whose_worst_case_passes_the_limit_is_not_sent(study, model, idea):
    configure(study, PRICED + "[limits]\nstudy_usd = 1.7")
    model.say(scripted.completion(json.dumps(scripted.plan()), usage=(1000, 8000)))
    study.plan(idea)
    with pytest.raises(LimitReached, match=r"\$0.41 is spent.*Raise study_usd"):
        study.plan(idea)
    assert len(model.requests) == 1


def test_an_unknown_price_is_not_zero_and_tokens_are_limited(study, model, idea, monkeypatch):
    monkeypatch.setenv("ASCIENTIST_MODEL", "openai:home-made")
    model.say(scripted.completion(json.dumps(scripted.plan()), usage=(1_990_000, 1)))
    study.plan(idea)
    assert study.usage().cost_usd is None
    with pytest.raises(LimitReached, match="study_tokens"):
        study.plan(idea)


def test_a_call_with_no_known_end_keeps_its_reservation_and_a_refused_one_does_not(study, model, idea):
    configure(study, PRICED + "[limits]\nstudy_usd = 1.7")
    model.say(scripted.error(401, "no"), KeyboardInterrupt())
    with pytest.raises(AscientistError, match="key"):
        study.plan(idea)
    with pytest.raises(KeyboardInterrupt):
        study.plan(idea)
    with pytest.raises(LimitReached):
        study.plan(idea)


def test_a_role_has_its_own_model(study, model, idea):
    configure(study, '[models]\nplanner = "openai:gpt-5-mini"')
    model.say(scripted.plan())
    study.plan(idea)
    assert model.requests[0]["model"] == "gpt-5-mini"


def test_a_study_overrides_a_prompt_but_cannot_run_code_in_it(study, model, idea):
    own = study.folder / "prompts" / "plan.md.j2"
    own.parent.mkdir()
    own.write_text("My way: {{ idea.hypothesis }}")
    model.say(scripted.plan())
    study.plan(idea)
    assert model.requests[0]["messages"][1]["content"] == "My way: A boost helps."
    own.write_text("{{ idea.__class__.__mro__ }}")
    with pytest.raises(InputError, match=r"plan\.md\.j2"):
        study.plan(idea)


def test_a_damaged_call_gives_the_fix(study, model, idea):
    model.say(scripted.plan())
    study.plan(idea)
    with study._workspace().store.database.transaction() as db:
        db.execute("UPDATE calls SET record = '{}'")
    with pytest.raises(AscientistError, match=r"model call that cannot be read.*backup"):
        study.calls()
