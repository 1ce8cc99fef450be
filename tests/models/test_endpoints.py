"""Several servers in one study."""

import json

import pytest

from ascientist.errors import InputError
from ascientist.models.budget import cost, worst_cost
from ascientist.models.provider import CACHE_MARK
from ascientist.records.settings import Settings
from ascientist.records.work.call import Call, Message, Step
from tests import scripted
from tests.samples import configure
from tests.served import trial
from tests.stand_ins.anthropic import Anthropic
from tests.stand_ins.base import KEY
from tests.stand_ins.gemini import Gemini
from tests.stand_ins.ollama import Ollama


def test_each_endpoint_gets_its_own_calls_and_no_other_key(study, connect, monkeypatch, capsys):
    monkeypatch.setenv("MY_KEY", KEY)
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "the-providers-own-key")
    with Anthropic(lambda *_: json.dumps(scripted.plan())) as claude, Gemini() as gemini, Ollama() as ollama:
        connect(f"""
            [models]
            planner = "proxy:claude-sonnet-5"
            experiment = ["ollama:smollm2:360m", "google:gemini-2.5-flash"]
            [endpoints]
            proxy = {{address = "{claude.address}/v1", key_variable = "MY_KEY", api = "anthropic"}}
            google = {{address = "{gemini.address}", key_variable = "MY_KEY"}}
            ollama = {{address = "{ollama.address}"}}""")
        study.plan(study.add_idea("A boost helps.").id)
        assert [trial().ask("Q"), trial().ask("Q", model="gemini-2.5-flash")] == ["Yes."] * 2
    models = [call.model for call in study.calls()]
    assert models == ["proxy:claude-sonnet-5", "ollama:smollm2:360m", "google:gemini-2.5-flash"]
    assert (claude.keys, gemini.keys, ollama.keys) == ({KEY}, {KEY}, {"none"})
    assert "is at 127.0.0.1, which is sent the key in MY_KEY" in capsys.readouterr().err
    assert KEY.encode() not in (study.folder / "study.db").read_bytes()


@pytest.mark.parametrize(
    ("endpoint", "words"),
    [
        ('mine = {address = "localhost:11434"}', "http://"),
        ('mine = {address = "http://127.0.0.1:port/v1"}', "http://"),
        ('mine = {address = "http://127.0.0.1:9", key_variable = "sk-a-pasted-key"}', "not the key"),
        ('mine = {address = "http://127.0.0.1:9", key_variable = "UNSET_KEY"}', "UNSET_KEY is not set"),
        ('mine = {address = "http://127.0.0.1:9/v1?api-version=1"}', "leave out the"),
        ('mine = "http://127.0.0.1:9"', "write it as { address"),
        ('openai = {address = "http://127.0.0.1:9"}', "is a provider already"),
        ('"My server" = {address = "http://127.0.0.1:9"}', "small letters"),
        ('mien = {address = "http://127.0.0.1:9"}', 'did you mean "mien"'),
    ],
)
def test_a_wrong_endpoint_gives_its_fix(study, endpoint, words):
    idea = study.add_idea("A boost helps.").id
    configure(study, f'[models]\ndefault = "mine:m"\n[endpoints]\n{endpoint}')
    with pytest.raises(InputError, match=words) as raised:
        study.plan(idea)
    assert "pasted" not in str(raised.value)


def test_an_endpoint_of_anthropics_api_reserves_the_write_to_its_cache():
    settings = Settings(
        endpoints={"proxy": {"address": "http://127.0.0.1:9", "api": "anthropic"}},
        prices={"proxy:m": {"input": 1, "output": 0}},
    )
    call = Call(
        step=Step(task="build", subject="a"), model="proxy:m", messages=[Message(role="user", content=CACHE_MARK)]
    )
    assert worst_cost(call, 10**6, 0, settings) == 1.25
    assert cost("proxy:m", 10**6, 0, settings, read=10**6) == pytest.approx(0.1)


def test_an_endpoint_is_priced_by_its_address_and_not_by_its_name():
    addresses = {"mine": "https://generativelanguage.googleapis.com/v1beta/openai/", "google": "http://127.0.0.1:9/v1"}
    settings = Settings(endpoints={name: {"address": address} for name, address in addresses.items()})
    assert cost("mine:gemini-2.5-flash", 1000, 100, settings) > 0
    assert cost("google:gemini-2.5-flash", 1000, 100, settings) is None
