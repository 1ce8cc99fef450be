"""A model as judge (yes or no, a rating, the same meaning, the better of two), and readers of a model's short answers.

Use when: free text must be scored, or a reply read as yes or no, or as a number such as a confidence.
Not when: code can check the answer. A judge errs, and favours long answers and its own.
Needs: model

Each gives None for a reply that cannot be read. Count those, and report their share as a metric.

>>> from codeblocks import judge
>>> ask = lambda prompt, **options: "Yes, both name the capital."  # in an experiment: trial.ask
>>> judge.same(ask, answer="It's Paris.", reference="Paris")
True
>>> judge.read_number("Confidence (0-100): 85%", 0, 100), judge.read_yes_no("It depends.")
(85.0, None)
"""

import re
from collections.abc import Callable
from typing import Any

_BRIEF = {"temperature": 0, "max_tokens": 16, "allow_cut": True}  # only the first words are read


def read_yes_no(reply: str) -> bool | None:
    """The first yes, true, no or false; None if there is none, or the reply only echoes "yes or no"."""
    found = re.search(r"\b(?:(yes|true)|no|false)\b", re.sub(r"yes\s*(or|/)\s*no", "", reply.lower()))
    return bool(found[1]) if found else None


def read_number(reply: str, low: float, high: float) -> float | None:
    """The first number, apart from an echo of the scale; None unless it lies from `low` to `high`."""
    scale = rf"(?<![\d.]){low:g}\s*(?:-|to|and)\s*{high:g}\b"
    found = re.search(r"(?:(?<!\w)-)?(?:\d+\.?\d*|\.\d+)", re.sub(r"(?<=\d),(?=\d{3})", "", re.sub(scale, "", reply)))
    return float(found[0]) if found and low <= float(found[0]) <= high else None


def holds(ask: Callable[..., Any], question: str, text: str, **options: Any) -> bool | None:
    """The answer to a question of yes or no about the text. `options` go to `ask`."""
    prompt = f"<text>\n{text}\n</text>\n\nAbout the text above: {question}\nAnswer yes or no."
    return read_yes_no(ask(prompt, **_BRIEF | options))


def same(ask: Callable[..., Any], answer: str, reference: str, **options: Any) -> bool | None:
    """Whether the answer means the same as the reference."""
    pair = f"Reference: {reference}\nAnswer: {answer}"
    return holds(ask, "Does the answer say the same as the reference, apart from its wording?", pair, **options)


def rate(ask: Callable[..., Any], criterion: str, text: str, top: int = 5, **options: Any) -> float | None:
    """A rating from 1 to `top`, brought to the range 0 to 1."""
    prompt = f"<text>\n{text}\n</text>\n\nRate the text above from 1 to {top} for: {criterion}\nGive the number only."
    rating = read_number(ask(prompt, **_BRIEF | options), 1, top)
    return None if rating is None else (rating - 1) / (top - 1)


def prefer(ask: Callable[..., Any], criterion: str, first: str, second: str, **options: Any) -> float | None:
    """1 if `first` is better, 0 if `second` is. It asks in both orders, and gives 0.5 if the order decides."""
    question = f"Which is better for: {criterion}\nAnswer 1 or 2."
    forward, backward = (
        read_number(ask(f"<text 1>\n{a}\n</text 1>\n<text 2>\n{b}\n</text 2>\n\n{question}", **_BRIEF | options), 1, 2)
        for a, b in ((first, second), (second, first))
    )
    return None if forward is None or backward is None else ((forward == 1) + (backward == 2)) / 2
