"""Noticing that a server answered only a part of the prompt, which Ollama and LM Studio do without an error.

Ollama is asked whether the prompt fitted. Other servers are judged by the tokens that they report, which shows a cut
only where about a third of the prompt or more is lost. A server that reports no counts is not checked.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

import openai

from ascientist.models.failures import PromptCut
from ascientist.records.work.call import Message, Reply

OLLAMA_FINGERPRINT = "fp_ollama"
OLLAMA_OWNER = "library"
ENOUGH_CONTEXT = 32_768  # for two papers and a reply
# No server's context is smaller by default. A lower count is one that leaves out what was cached, or is made up.
_SMALLEST_CONTEXT = 2040
_NEVER_CUT = 256  # tokens, below which Ollama is not asked
_WORD = re.compile(r"\w+|[^\w\s]+")
_NO_ANSWER = (openai.APIError, LookupError, TypeError, ValueError, AttributeError)


class Ollama:
    """Ollama's own API, which stands beside its /v1. A proxy may hide it, and then only the counts are left."""

    def __init__(self, client: openai.OpenAI, model: str) -> None:
        self._client = client
        self._model = model
        self._root = f"{str(client.base_url).rstrip('/').removesuffix('/v1')}/api"

    def context(self) -> int | None:
        """In tokens. It is known while the model is loaded."""
        with suppress(*_NO_ANSWER):
            loaded = self._client.get(f"{self._root}/ps", cast_to=dict[str, list[dict[str, object]]])
            for model in loaded["models"]:
                if str(model["name"]).lower() in (self._model.lower(), f"{self._model.lower()}:latest"):
                    return int(str(model["context_length"]))
        return None

    def overflows(self, messages: Sequence[Message]) -> bool:
        """Whether the prompt is too long for the context.

        It asks for one token with cutting forbidden. The server has just read this prompt, so that is quick.
        """
        body = {
            "model": self._model,
            "messages": [message.model_dump() for message in messages],
            "options": {"num_predict": 1},
            "truncate": False,
            "shift": False,
            "stream": False,
        }
        with suppress(*_NO_ANSWER):
            try:
                self._client.post(f"{self._root}/chat", cast_to=object, body=body)
            except openai.BadRequestError as error:
                return "context" in str(error.body)
        return False

    def doubt(self) -> str | None:
        context = self.context()
        if context and context >= ENOUGH_CONTEXT:
            return None
        size = f"is {context:,} tokens" if context else "is not known until it is loaded, and is often 4,096 tokens"
        return f"Its context {size}. Ideas and plans need Ollama started with OLLAMA_CONTEXT_LENGTH={ENOUGH_CONTEXT}."


def check(label: str, messages: Sequence[Message], reply: Reply, ollama: Ollama | None) -> None:
    """Raises PromptCut where the model did not have the whole prompt before it."""
    text = "\n".join(message.content for message in messages)
    read = reply.input_tokens
    evidence = f"it read {read:,} tokens of {len(text):,} characters"
    if ollama:
        size = len(text.encode(errors="replace"))  # no token is shorter than a byte
        context = ollama.context() if size + reply.output_tokens >= _NEVER_CUT else None
        cut = read < fewest_tokens(text) or _ollama_cut(ollama, context, messages, size, read)
        if not cut and context and reply.ending == "complete" and read + reply.output_tokens > context:
            cut = True
            evidence = f"a reply of {reply.output_tokens:,} tokens pushed its start out of the context"
        setting = "Start Ollama with OLLAMA_CONTEXT_LENGTH"
    else:
        cut = _SMALLEST_CONTEXT <= read < fewest_tokens(text)
        setting = "Set the server's context (OLLAMA_CONTEXT_LENGTH at Ollama, Context Length in LM Studio)"
    if cut:
        enough = 1 << (max(2 * read, len(text) // 2, 4096) + reply.output_tokens).bit_length()
        raise PromptCut(
            f"The server of {label} cut the prompt: {evidence}, so its reply was not used. {setting} at {enough} or "
            "more, if the model takes that many. Or make the prompt shorter; for papers, lower paper_characters "
            "under [models] in study.toml.",
            reply,
        )


def fewest_tokens(text: str) -> int:
    """Well under any tokenizer's count, and under the usual estimate of four characters a token."""
    return min(len(text) // 6, len(_WORD.findall(text)) * 3 // 4)


def _ollama_cut(ollama: Ollama, context: int | None, messages: Sequence[Message], size: int, read: int) -> bool:
    """Whether Ollama cut the prompt.

    It drops whole messages first, then keeps the context's worth of the rest or, in later versions, half.
    """
    if context is None:
        return read >= 2048 and read.bit_count() == 1
    return read >= context or (size > context and ollama.overflows(messages))
