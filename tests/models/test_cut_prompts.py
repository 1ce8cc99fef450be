import json

import pytest

from ascientist.errors import InputError
from ascientist.models.providers.cut_prompts import fewest_tokens
from tests import scripted
from tests.samples import ROOT
from tests.served import trial
from tests.stand_ins.gemini import Gemini
from tests.stand_ins.ollama import Ollama
from tests.stand_ins.openai import completion


def words(tokens):
    return "abc " * tokens


def test_a_cut_prompt_is_an_error_that_names_the_setting_and_is_never_recalled(stand_in, study):
    server = stand_in(Ollama, answer=lambda *_: json.dumps(scripted.plan()))
    idea = study.add_idea("A boost helps.").id
    with pytest.raises(InputError, match=r"cut the prompt: it read 4,096 tokens.*OLLAMA_CONTEXT_LENGTH at \d+"):
        study.plan(idea)
    (call,) = study.calls()
    assert study.experiments() == [] and study.usage().input_tokens == 4096
    assert study._workspace().store.calls.reply_to(call) is None
    server.context = 32_768
    study.plan(idea)


@pytest.mark.parametrize(
    ("settings", "prompt"),
    [
        ({}, words(4097)),
        ({"context": 5000}, words(5001)),
        ({"halves": True}, "1,2," * 4097),
        ({"shows_own_api": False}, words(4097)),
        ({"shows_own_api": False, "halves": True}, words(4097)),
        ({}, [{"role": role, "content": words(200)} for role in ("user", "assistant") * 10 + ("user",)]),
    ],
    ids=["one token", "odd context", "half", "proxy", "half behind a proxy", "the first turn"],
)
def test_the_smallest_cut_is_caught(stand_in, connect, settings, prompt):
    server = stand_in(Ollama)
    vars(server).update(settings)
    connect()
    assert trial().ask(words(4000)) == "Yes."
    with pytest.raises(InputError, match="OLLAMA_CONTEXT_LENGTH"):
        trial().ask(prompt)
    server.context = 9000
    connect()  # as on resume
    assert trial().ask(prompt) == "Yes."


def test_a_reply_that_pushes_the_prompt_out_of_the_context_is_caught(stand_in, connect):
    stand_in(Ollama, answer=lambda *_: words(1500))
    connect()
    assert trial().ask(words(2500)) == words(1500)
    with pytest.raises(InputError, match=r"1,500 tokens pushed its start out.*OLLAMA_CONTEXT_LENGTH at 8192"):
        trial().ask(words(2700))


def test_another_server_that_cuts_is_caught_by_its_count(stand_in, connect):
    stand_in(Gemini).interruptions = [completion("Yes.", usage=(3333, 1))]
    connect()
    with pytest.raises(InputError, match="Context Length in LM Studio"):
        trial().ask(words(9000))


def test_no_whole_prompt_is_under_the_bound():
    texts = [path.read_text() for path in [*ROOT.glob("docs/**/*.md"), *ROOT.glob("codeblocks/*.py")]]
    for text in [*texts, " " * 9000, "-" * 9000, "很长的句子" * 900, "internationalisation " * 900]:
        assert fewest_tokens(text) <= len(text.split()) * 2 and fewest_tokens(text) <= len(text) // 4
