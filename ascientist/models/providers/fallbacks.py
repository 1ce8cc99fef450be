"""Sending a request in the nearest form that its server accepts, and recording each change.

No table of what each model takes is kept, since it would be stale within months. A refused request costs nothing, so
the server is asked.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ascientist.models.failures import Rejected
from ascientist.records.work.call import MODEL_DEFAULT, Adjustment, Effort, Option, Reply

IN_THE_FORMAT = "format"
IN_THE_PROMPT = "prompt"
NEARER_EFFORTS: dict[Effort, tuple[Effort, ...]] = {
    "none": ("minimal", "low"),
    "minimal": ("low",),
    "xhigh": ("high",),
    "max": ("xhigh", "high"),
}
_USUAL_OUTPUT_LIMITS = (64_000, 32_000, 16_000, 8_000, 4_000, 2_000, 1_000)

# In this order, since a refusal of the temperature may go on to speak of thinking.
_NAMES: dict[Option, re.Pattern[str]] = {
    "temperature": re.compile("temperature"),
    "effort": re.compile("thinking|effort|reasoning"),
    "schema": re.compile(r"schema|grammar|union types|too complex|response.format|output.format|config\.format"),
    "max_tokens": re.compile(r"max.(completion.|output.)?tokens|in the completion|output tokens|request too large"),
}
_ABOUT_THE_PROMPT = re.compile("context|too long|request too large")


@dataclass(frozen=True)
class Form:
    """One way to send an option."""

    sent: str  # in words
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Choice:
    """The forms of an option, the best first. One whose `sent` equals `asked` is no change."""

    option: Option
    asked: str
    forms: Sequence[Form]
    case: str = ""  # what else a refusal may depend on


def temperature_choice(temperature: float, effort: Effort | None, arguments: Mapping[str, Any]) -> Choice:
    """Some models take a temperature only while they do not think."""
    asked = f"{temperature:g}"
    return Choice("temperature", asked, [Form(asked, arguments), Form(MODEL_DEFAULT)], case=str(effort))


def output_choice(tokens: int) -> Choice:
    sizes = [tokens, *(size for size in _USUAL_OUTPUT_LIMITS if size < tokens)]
    return Choice("max_tokens", f"{tokens:,}", [Form(f"{size:,}", {"max_tokens": size}) for size in sizes])


class Fallbacks:
    """The forms that one model refuses.

    A refusal that names an option is remembered for that value alone, to spare the next round trip.
    """

    def __init__(self, *, guess: bool = False) -> None:
        """With `guess`, a refusal that names nothing is tried without the schema, then without the effort too."""
        self._guessed: tuple[Option, ...] = ("schema", "effort") if guess else ()
        self._refusals: dict[tuple[Option, str, str], list[str]] = {}  # the reason for each form that is passed over

    def send(self, choices: Sequence[Choice], attempt: Callable[[Mapping[Option, Form]], Reply]) -> Reply:
        """The reply to the first forms that are accepted. Raises Rejected where none is left that could help."""
        reasons = {choice.option: list(self._refusals.get(_key(choice), [])) for choice in choices}
        lasting = True
        while True:
            forms = {choice.option: choice.forms[len(reasons[choice.option])] for choice in choices}
            try:
                reply = attempt(forms)
                break
            except Rejected as rejected:
                said = rejected.said.lower()
                left = {choice.option: len(choice.forms) - 1 - len(reasons[choice.option]) for choice in choices}
                named = [option for option, name in _NAMES.items() if left.get(option) and name.search(said)]
                guessed = [option for option in self._guessed if left.get(option)]
                if _ABOUT_THE_PROMPT.search(said) and "schema" not in named:
                    guessed = []
                    lasting = False
                if named:
                    reasons[named[0]].append(rejected.said)
                elif guessed:
                    reasons[guessed[0]] += [rejected.said] * left[guessed[0]]
                    lasting = False
                else:
                    raise
        for choice in choices:
            refused = reasons[choice.option]
            sent = forms[choice.option].sent
            if refused and lasting:
                self._refusals[_key(choice)] = refused
            if sent != choice.asked:
                reason = refused[0] if refused else "the provider has no such value"
                reply.adjustments.append(Adjustment(option=choice.option, asked=choice.asked, sent=sent, reason=reason))
        return reply


def _key(choice: Choice) -> tuple[Option, str, str]:
    return choice.option, choice.asked, choice.case
