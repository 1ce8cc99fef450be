"""local:NAME. The tests that run a model need PyTorch, and models that are already in Hugging Face's cache."""

import base64
from unittest.mock import Mock

import numpy as np
import pytest

from ascientist.errors import InputError
from ascientist.models.failures import Rejected
from ascientist.models.provider import Request
from ascientist.models.providers.choice import connect
from ascientist.records.work.call import Message, Step
from tests.samples import add_experiment
from tests.served import ASKING, ASKING_PLAN

CHAT, EMBEDDER = "HuggingFaceTB/SmolLM2-135M-Instruct", "sentence-transformers/all-MiniLM-L6-v2"


def cached(name):
    pytest.importorskip("transformers", reason="the extra `local` is not installed")
    provider = connect(f"local:{name}")
    if provider.check():
        pytest.skip(f"{name} is not in Hugging Face's cache")
    return provider


def request(text, tokens=20, **options):
    return Request(Step(task="ask", subject="a"), [Message(role="user", content=text)], None, tokens, **options)


def test_without_the_extra_the_fix_is_given(monkeypatch):
    monkeypatch.setattr("ascientist.models.providers.local.find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install torch transformers"):
        connect(f"local:{CHAT}")


def test_a_model_answers_and_its_samples_follow_the_seed():
    provider = cached(CHAT)
    assert "Paris" in provider.complete(request("What is the capital of France?", temperature=0)).text
    stories = [provider.complete(request("Tell a story.", 12, seed=seed)) for seed in (1, 1, 2)]
    assert stories[0].text == stories[1].text != stories[2].text
    assert (stories[0].ending, stories[0].output_tokens) == ("cut", 12)
    with pytest.raises(Rejected, match="tokens"):
        provider.complete(request("word " * 10_000))


def test_embeddings_put_like_texts_together():
    reply = cached(EMBEDDER).embed(["A cat sleeps.", "The kitten is napping on the mat.", "Interest rates rose."])
    cat, kitten, rates = np.frombuffer(base64.b64decode(reply.vectors), "<f4").reshape(3, -1)
    assert cat @ cat == pytest.approx(1) and cat @ kitten > cat @ rates + 0.3


def test_a_model_is_loaded_before_the_run_starts_and_one_that_cannot_be_leaves_no_run(study, monkeypatch):
    monkeypatch.setenv("ASCIENTIST_MODEL", "local:absent")
    monkeypatch.setattr("ascientist.models.providers.local.find_spec", lambda name: True)
    monkeypatch.setattr(
        "ascientist.models.providers.local.LocalProvider._running", Mock(side_effect=InputError("no such model"))
    )
    with pytest.raises(InputError, match="no such model"):
        study.run(add_experiment(study, ASKING, ASKING_PLAN))
    assert study.status() == []
