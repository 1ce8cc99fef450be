"""Matches a reply with an item's answer.

The score `accuracy` goes by the form of the answer. Of a worked answer, only what follows `####` or stands in
`\\boxed{}` counts, and of a list any one will do.

| The answer is | The reply must |
| --- | --- |
| true, false, yes or no | State it, or have it at the start of its first or last line |
| A number, such as 18, `$1,234.50` or `3/4` | State it, or else have it as its last number |
| One capital letter | Name that choice, as in `B`, `(B) Paris` or `The answer is B` |
| Other text | Be it or state it, apart from case, punctuation and articles. A formula must match sign for sign |

A reply states its answer with `####`, `\\boxed{}`, `Answer:` or `the answer is`, and the last statement counts.
"""

import math
import re
import statistics
import string
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

_DIGITS = r"(?:\d+(?:,\d{3}(?!\d))*(?:\.\d+)?|(?<![\w.])\.\d+)(?:[eE][-+]?\d+)?"
_NUMBER = rf"(?:(?<![\w)])-[$€£]?)?{_DIGITS}(?:/{_DIGITS})?"
_MARKUP = r"""[\s*_`"'$€£(\[:]*"""
_STATED_NUMBER = re.compile(
    rf"(?:answer is|final answer){_MARKUP}({_NUMBER})(?![.,/]?\d|\s*[-+*/x\N{{MULTIPLICATION SIGN}}=]\s*[$(]?\d)"
    # "#### 1. Setup" is a heading, and "Answer: 16 eggs are laid" the start of the working.
    rf"|(?:####|answer\**:){_MARKUP}({_NUMBER})(?: [a-z]+)?[^\w\n]*$",
    re.IGNORECASE | re.MULTILINE,
)
_STATED_TEXT = re.compile(r"(?:####|answer is\b|answer\**:)[\s*:]*(.+)", re.IGNORECASE)
_STATED_LETTER = re.compile(
    rf"(?i:####|(?:answer|correct (?:option|choice))(?: is)?{_MARKUP}(?:option|choice)?){_MARKUP}"
    # "A" and "I" also begin sentences.
    r"\b([A-Z]\b(?!'|\)? (?:or|and) \(?[A-Z]\b)(?:(?<![AI])|(?! (?!because|since|as\b)\w))|[a-z](?=\)|\.?$))"
)
_LETTER_OF_A_LINE = re.compile(
    r"^[^\w\n]*(?i:option |choice )?([A-Z]|[a-z](?=\)|\.?$))(?=[).:*,\]](?!\w)| - | *$)", re.M
)
_FORMULA = re.compile(r"[+^\\=<>]|[-/]\d|\d[-/]|\d[.,]\d")
_YES_OR_NO = {"yes": True, "true": True, "no": False, "false": False}


def score_item(name: str, prediction: Any, answer: Any) -> float:
    """Scores one item. A prediction that cannot be read matches nothing, and is a ValueError for mae and mse."""
    if fault := answer_fault(name, answer):
        raise ValueError(fault)
    answers, reply = _accepted(answer), _text(prediction)
    if name in ("mae", "mse"):
        said = None if reply is None else number_in(reply)
        if said is None:
            raise ValueError(f"{name} needs a number, and the prediction {repr(prediction)[:60]} has none.")
        error = min(abs(said - (number_in(_final(each)) or 0)) for each in answers)
        return float(error) if name == "mae" else float(error) * float(error)
    if reply is None:
        return 0.0
    if name == "choice_match":
        return float(any(_is_choice(reply, each) for each in answers))
    return _MATCHERS[name](reply, [_final(each) for each in answers])


def trivial_reply(name: str, answers: Sequence[Any]) -> Any:
    """Gives the one reply for all items that takes no reading: the commonest answer, or their mean or median.

    It is None where no answer recurs.
    """
    firsts = [_accepted(answer)[0] for answer in answers]
    if name in ("mae", "mse"):
        numbers = [number_in(_final(each)) or 0 for each in firsts]
        return float(statistics.median(numbers) if name == "mae" else statistics.fmean(numbers))
    reply, times = Counter(map(_choice if name == "choice_match" else _final, firsts)).most_common(1)[0]
    return reply if times > 1 else None


def answer_fault(name: str, answer: Any) -> str | None:
    """Says why no prediction could be scored against this answer."""
    answers = _accepted(answer)
    if not answers:
        return "the answer is empty; fill it in, or take the item out."
    for each in answers:
        shown = repr(each)[:60]
        if _text(each) is None:
            return f"the answer {shown} is not text, a number or a list of those; give it a column of its own."
        if name in ("number_match", "mae", "mse") and len(re.findall(_NUMBER, _plain_digits(_final(each)))) != 1:
            return f"{name} needs one number as the answer, alone or after ####, and {shown} is not; use accuracy."
        if name == "choice_match" and not _choice(each):
            return f"choice_match needs a choice's letter or its number from 0, and {shown} is neither; use accuracy."
    return None


def exact_match(reply: str, answers: Sequence[str]) -> float:
    """Compares as SQuAD does, without case, punctuation and articles. Two numbers are compared as numbers."""
    return float(any(_same_words(reply, answer) for answer in answers))


def f1(reply: str, answers: Sequence[str]) -> float:
    """Gives SQuAD's overlap of words with the closest answer."""
    said = Counter(_words(reply))
    return max(
        2 * (said & right).total() / (said.total() + right.total()) if said or right else 1.0
        for right in (Counter(_words(answer)) for answer in answers)
    )


def number_match(reply: str, answers: Sequence[str]) -> float:
    """Gives 1 if the number that the reply states, or else its last number, is an answer."""
    said = number_in(reply)
    return float(any(_same_number(said, number_in(answer)) for answer in answers))


def number_in(reply: str) -> float | None:
    """Finds the number that the reply states as its answer, or else its last one."""
    text = _plain_digits(_boxed(reply) or reply)
    found = ["".join(groups) for groups in _STATED_NUMBER.findall(text)] or re.findall(_NUMBER, text)
    if not found:
        return None
    above, _, below = re.sub("[,$€£]", "", found[-1]).partition("/")
    if below and not float(below):
        return None
    value = float(above) / float(below or 1)
    if not math.isfinite(value):
        return None
    return int(above) if not below and re.fullmatch(r"-?\d{1,300}", above) else value  # an int keeps every digit


def choice_in(reply: str) -> str | None:
    """Finds the capital letter of the choice that the reply names. A reply that only lists several names none."""
    text = (_boxed(reply) or reply).strip()
    if stated := _STATED_LETTER.findall(text):
        return str(stated[-1]).upper()
    if alone := re.fullmatch(r"\W*([A-Za-z])\W*", text.rpartition("\n")[2]):
        return alone[1].upper()
    named = set(_LETTER_OF_A_LINE.findall(text)) or set(re.findall(r"(?:\(|\*\*|[Oo]ption )([A-Z])(?=[).*]|$)", text))
    return str(named.pop()).upper() if len(named) == 1 else None


def _accuracy(reply: str, answers: Sequence[str]) -> float:
    return float(any(_is_right(reply, answer) for answer in answers))


def _is_right(reply: str, answer: str) -> bool:
    if (truth := _YES_OR_NO.get(answer.lower().rstrip("."))) is not None:
        return _yes_or_no(reply) is truth
    if _is_number(answer):
        return _same_number(number_in(reply), number_in(answer))
    if re.fullmatch(r"\(?[A-Z]\)?", answer):
        return choice_in(reply) == answer.strip("()")
    return _same_text(reply, answer) or _same_text(_stated(reply), answer)


_MATCHERS: dict[str, Callable[[str, Sequence[str]], float]] = {
    "accuracy": _accuracy,
    "exact_match": exact_match,
    "number_match": number_match,
    "f1": f1,
}


def _accepted(answer: Any) -> list[Any]:
    """Lists a cell's answers. SQuAD keeps each under the key "text"."""
    if hasattr(answer, "tolist"):  # NumPy's arrays and numbers
        answer = answer.tolist()
    if isinstance(answer, dict) and "text" in answer:
        return _accepted(answer["text"])
    if isinstance(answer, list | tuple):
        return [each for listed in answer for each in _accepted(listed)]
    missing = answer is None or (isinstance(answer, float) and math.isnan(answer))
    return [] if missing or (isinstance(answer, str) and not _final(answer)) else [answer]


def _text(value: Any) -> str | None:
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0") if math.isfinite(value) else None
    return str(value) if isinstance(value, str | int) else None


def _final(answer: Any) -> str:
    """Drops the working from an answer."""
    text = (_text(answer) or "").rpartition("####")[2]
    return (_boxed(text) or text).strip()


def _boxed(text: str) -> str | None:
    """Gives what stands in the last `\\boxed{}`."""
    _, box, rest = text.rpartition("\\boxed{")
    depth = 1
    for end, character in enumerate(rest if box else ""):
        depth += {"{": 1, "}": -1}.get(character, 0)
        if not depth:
            return re.sub(r"\\text(?:bf)?\{([^{}]*)\}", r"\1", rest[:end])
    return None


def _stated(reply: str) -> str:
    stated = _STATED_TEXT.findall(reply)
    return _boxed(reply) or (stated[-1] if stated else reply)


def _plain_digits(text: str) -> str:
    """Writes LaTeX's and Unicode's numbers as a keyboard would."""
    text = text.replace("\N{MINUS SIGN}", "-").replace("{,}", ",").replace(",\\!", ",").replace("\\$", "$")
    return re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", text)


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(rf"[$€£+]?{_NUMBER} ?%?\.?", _plain_digits(text).strip()))


def _same_number(said: float | None, right: float | None) -> bool:
    if said is None or right is None:
        return False
    if isinstance(said, int) and isinstance(right, int):
        return said == right
    return math.isclose(said, right, rel_tol=1e-12)


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).lower()
    words = "".join(c for c in plain if c not in string.punctuation and unicodedata.category(c)[0] != "P").split()
    # The answer "A" must not match an empty reply.
    return [word for word in words if word not in ("a", "an", "the")] or words


def _same_words(reply: str, answer: str) -> bool:
    if _is_number(reply) and _is_number(answer):
        return _same_number(number_in(reply), number_in(answer))
    if not _words(answer):  # it is all signs, such as "<"
        return reply.strip() == answer.strip()
    return _words(reply) == _words(answer)


def _same_text(reply: str, answer: str) -> bool:
    if not (_FORMULA.search(reply) or _FORMULA.search(answer)):
        return _same_words(reply, answer)
    said, right = ("".join(text.lower().split()).rstrip(".").strip("$*`\"'") for text in (reply, answer))
    return said == right


def _yes_or_no(reply: str) -> bool | None:
    if reply.strip() in ("0", "1"):
        return reply.strip() == "1"
    for text in (_stated(reply), reply.strip().rpartition("\n")[2]):
        # "No one knows" says neither.
        if word := re.match(r"\W*(yes\b|true\b(?! or)|false\b|no\b(?! (?!because)\w))", text, re.IGNORECASE):
            return _YES_OR_NO[word[1].lower()]
    return None


def _choice(answer: Any) -> str | None:
    """Gives the label of the right choice. A number counts from 0, as MMLU's do; a digit as text is its own label."""
    if isinstance(answer, int | float):
        return string.ascii_uppercase[int(answer)] if answer in range(26) and not isinstance(answer, bool) else None
    label = re.fullmatch(r"\(?([A-Za-z]|\d{1,2})[).]?", _final(answer))
    return label[1].upper() if label else None


def _is_choice(reply: str, answer: Any) -> bool:
    label = _choice(answer) or ""
    if label.isdigit():
        return number_in(reply) == int(label)
    return choice_in(reply) == label or reply.strip() == _text(answer)
