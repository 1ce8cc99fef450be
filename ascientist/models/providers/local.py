"""A Hugging Face model that runs in this process. It needs no key, and none of the model's own code is run."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ascientist.errors import AscientistError, InputError
from ascientist.models.failures import Rejected
from ascientist.models.provider import Request, packed, with_schema
from ascientist.models.providers.reply_text import without_thinking
from ascientist.records.suggested_models import LOCAL
from ascientist.records.work.call import MODEL_DEFAULT, Adjustment, Reply
from ascientist.text import one_line

_BATCH = 32
_one_call_at_a_time = threading.Lock()  # one call uses all cores, and PyTorch's generator is global


class LocalProvider:
    def __init__(self, name: str) -> None:
        self.label = f"local:{name}"
        self._name = str(Path(name).expanduser()) if name.startswith("~") else name
        if not (find_spec("torch") and find_spec("transformers")):
            raise InputError(f"{self.label} needs PyTorch and transformers. Run `pip install torch transformers`.")
        self._loaded = False

    def load(self, tell: Callable[[str], None]) -> None:
        """Fetches the model if need be, and reads it into memory."""
        if not self._loaded:
            tell(f"Loading {self.label}")
            with self._running("AutoModelForCausalLM"):
                self._loaded = True

    def complete(self, request: Request) -> Reply:
        import torch

        with self._running("AutoModelForCausalLM") as (tokenizer, model):
            inputs = _encode(tokenizer, request).to(model.device)
            given = inputs["input_ids"].shape[1]
            context = getattr(model.config, "max_position_embeddings", None) or given + request.max_output_tokens
            if not 0 < given < context:
                raise Rejected(self.label, f"the prompt has {given:,} tokens, and it takes 1 to {context - 1:,}")
            room = min(request.max_output_tokens, context - given)
            # As with an API, a request with no temperature is sampled from the model's own distribution.
            temperature = 1.0 if request.temperature is None else request.temperature
            sampling = {"do_sample": True, "temperature": temperature} if temperature else {"do_sample": False}
            with torch.random.fork_rng():
                torch.manual_seed(request.seed)
                written = model.generate(
                    **inputs,
                    **sampling,
                    max_new_tokens=room,
                    pad_token_id=tokenizer.eos_token_id,
                    stopping_criteria=[lambda *_, **__: request.stop.is_set()],
                )[0, given:].tolist()
            if request.stop.is_set():
                raise AscientistError(f"{self.label} was stopped before its reply was complete.")
            return Reply(
                text=without_thinking(tokenizer.decode(written, skip_special_tokens=True)),
                adjustments=_adjustments(request),
                input_tokens=given,
                output_tokens=len(written),
                ending="cut" if len(written) == room and written[-1] != tokenizer.eos_token_id else "complete",
            )

    def embed(self, texts: Sequence[str]) -> Reply:
        """The mean of each text's last hidden states, at unit length."""
        import torch

        rows = []
        tokens = 0
        with self._running("AutoModel") as (tokenizer, model):
            tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
            for start in range(0, len(texts), _BATCH):
                batch = tokenizer(texts[start : start + _BATCH], padding=True, truncation=True, return_tensors="pt")
                mask = batch.to(model.device)["attention_mask"].unsqueeze(-1)
                summed = (model(**batch).last_hidden_state.float() * mask).sum(1)
                rows += torch.nn.functional.normalize(summed).tolist()
                tokens += int(mask.sum())
        return Reply(text="", vectors=packed(rows), input_tokens=tokens, output_tokens=0)

    def check(self) -> str | None:
        from huggingface_hub import try_to_load_from_cache

        try:
            here = Path(self._name).is_dir() or isinstance(try_to_load_from_cache(self._name, "config.json"), str)
        except ValueError as error:
            raise _unloadable(self._name, error) from error
        return None if here else "It is not on this machine yet, so its first call downloads it."

    @contextmanager
    def _running(self, kind: str) -> Iterator[tuple[Any, Any]]:
        import torch

        with _one_call_at_a_time:
            loaded = _load(self._name, kind)
            try:
                with torch.inference_mode():
                    yield loaded
            except RuntimeError as error:
                raise AscientistError(
                    f"{self.label} failed ({one_line(str(error))[:200]}). Try a shorter prompt or a smaller model."
                ) from error


def _adjustments(request: Request) -> list[Adjustment]:
    if request.effort in (None, "none"):
        return []
    reason = "a local model has no levels of effort"
    return [Adjustment(option="effort", asked=str(request.effort), sent=MODEL_DEFAULT, reason=reason)]


def _encode(tokenizer: Any, request: Request) -> Any:
    from jinja2 import TemplateError

    messages = request.messages
    schema = request.schema
    if schema is not None:
        messages = with_schema(messages, schema if isinstance(schema, dict) else schema.model_json_schema())
    if not tokenizer.chat_template:  # a base model goes on from the text
        return tokenizer("\n\n".join(message.content for message in messages), return_tensors="pt")
    turns = [message.model_dump() for message in messages]
    thinking = {"enable_thinking": request.effort != "none"} if request.effort else {}  # other templates ignore it
    try:
        return tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, return_dict=True, return_tensors="pt", **thinking
        )
    except TemplateError as error:  # such as a model that takes no system message
        raise Rejected(f"local:{tokenizer.name_or_path}", one_line(str(error))) from error


@lru_cache(maxsize=3)
def _load(name: str, kind: str) -> tuple[Any, Any]:
    import torch
    import transformers

    device = "cuda" if torch.cuda.is_available() else "cpu"
    precision = "auto" if device == "cuda" else torch.float32  # half precision is slow on most processors
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = getattr(transformers, kind).from_pretrained(
            name, trust_remote_code=False, use_safetensors=True, dtype=precision
        )
    except (OSError, ValueError) as error:
        raise _unloadable(name, error) from error
    return tokenizer, model.to(device).eval()


def _unloadable(name: str, error: Exception) -> InputError:
    return InputError(
        f"local:{name} cannot be loaded ({one_line(str(error))[:200]}). Give a folder or a name on Hugging Face, "
        f"such as {LOCAL}. It needs safetensors weights and no code of its own."
    )
