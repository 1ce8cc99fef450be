"""When one of these fails after an upgrade of an SDK, put a current name in records/suggested_models.py."""

import inspect
import re
from typing import get_args

import pytest
from anthropic.resources.messages.messages import DEPRECATED_MODELS
from anthropic.types import Model
from openai.types import embedding_model
from openai.types.shared import chat_model

from ascientist.models.budget import cost
from ascientist.records import suggested_models
from ascientist.records.settings import Settings
from tests.samples import ROOT

SUGGESTED = [
    suggested_models.ANTHROPIC,
    suggested_models.OPENAI,
    suggested_models.CHEAP,
    suggested_models.EMBEDDERS["openai"],
]


def current():
    """OpenAI's SDK says which models are ending in a text below the list of names."""
    names = {f"anthropic:{name}" for name in get_args(get_args(Model)[0]) if name not in DEPRECATED_MODELS}
    for module, listed in ((chat_model, chat_model.ChatModel), (embedding_model, embedding_model.EmbeddingModel)):
        ending = inspect.getsource(module).partition("Deprecated values")[2]
        names |= {f"openai:{name}" for name in get_args(listed) if f'"{name}"' not in ending}
    return names


@pytest.mark.parametrize("model", SUGGESTED)
def test_a_suggested_model_is_not_ending_and_has_a_price(model):
    assert model in current()
    assert cost(model, 1000, 0, Settings()) > 0


def test_the_sdks_marks_are_read():
    assert not current() & {"openai:gpt-5", "openai:gpt-5-mini", "anthropic:claude-opus-4-5"}


def test_no_other_name_is_suggested_anywhere():
    names = {model.partition(":")[2] for model in SUGGESTED}
    code = [
        *ROOT.glob("ascientist/**/*.py"),
        *ROOT.glob("widgets/*.js"),
        *ROOT.glob("prompts/*"),
        *ROOT.glob("codeblocks/*.py"),
    ]
    for path in code:
        if path.name != "suggested_models.py":
            assert re.findall(r"\b(?:gpt|claude)-[\w.-]+", path.read_text()) == [], path
    for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("notebooks/*.ipynb")]:
        assert (
            set(re.findall(r"""(?:openai:|anthropic:|model=\\?")((?:gpt|claude)-[\w.-]*\w)""", path.read_text()))
            <= names
        ), path
