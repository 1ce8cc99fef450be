"""The sandbox's side of the gateway: what `trial.ask` and `trial.embed` do, and the order in which trials run."""

import base64
import json
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from ascientist.lab import host_channel, rehearsal
from ascientist.lab.protocol import ASKING_AGAIN, CONCURRENCY_VARIABLE, as_repeated, call_key
from ascientist.lab.reply import find_json

T = TypeVar("T")
# These two, and the words of ASKING_AGAIN, decide which calls are made. Stored recordings need them as they are.
SCHEMA_ATTEMPTS = 3
TEXTS_PER_CALL = 128
_ROLES = ("system", "user", "assistant")


class ModelError(Exception):
    """The model's replies did not fit the schema."""


@dataclass(frozen=True)
class Origin:
    """Which call this is. `order` counts the calls of one condition in one trial, from 0."""

    stage: str
    seed: int
    condition: str
    off: str | None
    order: int
    tokens: list[int] = field(default_factory=list, compare=False)  # is given those of each request
    setting: int = 0  # its place among the plan's settings


@dataclass
class _Arm:
    """The calls of one condition in one trial."""

    requests: Counter[str] = field(default_factory=Counter)
    sent: bool = False
    lock: threading.Lock = field(default_factory=threading.Lock)


_arm = _Arm()


def ask(
    origin: Origin,
    prompt: str | Sequence[Mapping[str, str]],
    *,
    model: str | None = None,
    schema: Any = None,
    system: str | None = None,
    temperature: float | None = None,
    max_tokens: int | None = None,
    effort: str | None = None,
    allow_cut: bool = False,
) -> Any:
    """The reply's text or, with a JSON schema or a pydantic class, its value. Raises ModelError if none fits."""
    messages = _messages(prompt)
    if system:
        messages.insert(0, {"role": "system", "content": system})
    described = schema.model_json_schema() if hasattr(schema, "model_json_schema") else schema
    if not isinstance(described, Mapping | None):
        raise TypeError('trial.ask takes as its schema a JSON schema, such as {"type": "object", ...}.')
    request = {
        "task": "ask",
        "model": model,
        "json_schema": described,
        "temperature": None if temperature is None else float(temperature),
        "max_tokens": None if max_tokens is None else int(max_tokens),
        "effort": effort,
        "allow_cut": True if allow_cut else None,  # left out otherwise, so that stored calls keep their keys
    }
    if described is None:
        return _send(origin, {**request, "messages": messages})["text"]
    read = _reply_reader(described)
    turns = messages
    for _ in range(SCHEMA_ATTEMPTS):
        text = _send(origin, {**request, "messages": turns})["text"]
        value, problem = read(text)
        if problem is None:
            return value if described is schema else schema.model_validate(value)
        turns = [
            *turns,
            {"role": "assistant", "content": as_repeated(text)},
            {"role": "user", "content": ASKING_AGAIN.format(problem)},
        ]
    raise ModelError(f"No reply fitted the schema in {SCHEMA_ATTEMPTS} attempts: {problem}. The last was {text!r:.200}")


def embed(origin: Origin, texts: str | Iterable[str], *, model: str | None = None) -> np.ndarray[Any, Any]:
    """A vector for a text, or a row for each of several."""
    given = [texts] if isinstance(texts, str) else list(texts)
    if not given or not all(isinstance(text, str) and text for text in given):
        raise TypeError("trial.embed takes a text or a list of texts, and none of them may be empty.")
    parts = []
    for start in range(0, len(given), TEXTS_PER_CALL):
        messages = [{"role": "user", "content": text} for text in given[start : start + TEXTS_PER_CALL]]
        reply = _send(origin, {"task": "embed", "model": model, "messages": messages})
        parts.append(np.frombuffer(base64.b64decode(reply["vectors"]), "<f4").reshape(len(messages), -1))
    rows = np.concatenate(parts).astype(float)
    return rows[0] if isinstance(texts, str) else rows


def run_arms(arms: Sequence[Callable[[], T]], waits: Sequence[bool], knockouts: Sequence[bool]) -> Iterator[T]:
    """Each arm's result, in order. Those that `waits` marks are rehearsed, in batches, for as long as that helps."""
    width = int(os.environ.get(CONCURRENCY_VARIABLE, "1")) if hasattr(os, "fork") else 1
    ahead = [number for number, marked in enumerate(waits) if marked] if width > 1 else []
    size = width
    for number, arm in enumerate(arms):
        if ahead and number == ahead[0]:
            # A knock-out often asks what the baseline does, and would hold a place only to wait for the same reply.
            end = next(islice((at for at, n in enumerate(ahead) if not knockouts[n]), size, None), len(ahead))
            batch = sorted(ahead[:end], key=knockouts.__getitem__)
            sound = rehearsal.rehearse([partial(_run, arms[n]) for n in batch], width)
            ahead = ahead[end:] if sound else []
            size = 8 * width
        yield _run(arm)
        if waits[number] and _arm.sent:  # it asked what its rehearsal did not, so rehearsals would waste calls
            ahead = []


def _run(arm: Callable[[], T]) -> T:
    global _arm
    _arm = _Arm()
    return arm()


def _messages(prompt: object) -> list[dict[str, str]]:
    given = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
    if (
        isinstance(given, Sequence)
        and given
        and all(isinstance(m, Mapping) and m.get("role") in _ROLES and isinstance(m.get("content"), str) for m in given)
    ):
        return [{"role": message["role"], "content": message["content"]} for message in given]
    raise TypeError(
        'trial.ask takes a text, or a list of {"role": "system", "user" or "assistant", "content": a text}, '
        f"not {prompt!r:.80}."
    )


def _reply_reader(schema: Mapping[str, Any]) -> Callable[[str], tuple[Any, str | None]]:
    """Reads a reply's value and what is wrong with it, in words that no library's version changes."""
    from jsonschema import Draft202012Validator

    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    kind = schema["type"] if schema.get("type") in ("object", "array") else "value"

    def read(text: str) -> tuple[Any, str | None]:
        try:
            value = find_json(text, kind)
        except ValueError:
            return None, f"it holds no valid JSON {kind}"
        faults = {
            f'/{"/".join(map(str, fault.absolute_path))} breaks the schema\'s "{fault.validator}"'
            for fault in validator.iter_errors(value)
        }
        return value, ", ".join(sorted(faults)[:5]) or None

    return read


def _send(origin: Origin, given: dict[str, Any]) -> dict[str, Any]:
    # Through UTF-8 and back, so that the host computes the same key: half a character has no UTF-8.
    text = json.dumps({k: v for k, v in given.items() if v is not None}, ensure_ascii=False, allow_nan=False)
    request = json.loads(text.encode(errors="replace"))
    # Counted for each request, and not by `origin.order`, which a trial's own threads would shuffle.
    same = call_key(request, origin.seed, 0)
    with _arm.lock:
        order = _arm.requests[same]
        _arm.requests[same] += 1
    source = {"condition": origin.condition, "knockout": bool(origin.off), "rehearsal": rehearsal.rehearsing()}
    source |= {"off": origin.off, "setting": origin.setting}
    with rehearsal.waiting():
        answer = host_channel.exchange({"request": request, "seed": origin.seed, "order": order, **source})
    _arm.sent |= answer["sent"]
    reply: dict[str, Any] = answer["reply"]
    origin.tokens.append(_tokens(request, reply))
    return reply


def _tokens(request: dict[str, Any], reply: dict[str, Any]) -> int:
    """The provider's count, or else one for every four characters."""
    counted: int = reply.get("input_tokens", 0) + reply.get("output_tokens", 0)
    texts = [reply.get("text", ""), *(message["content"] for message in request["messages"])]
    return counted or sum(map(len, texts)) // 4
