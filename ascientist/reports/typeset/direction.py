"""Which parts of a text run from right to left.

The report's own sentences are English, and may hold names in Arabic. "A beats B" must never be turned round, so it
takes two such words in a row to open a passage, and a lone word stands by itself. Pages, tables and headings
are always laid out from left to right.
"""

import re
from collections.abc import Iterator

_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"  # Hebrew, Arabic and their neighbours
_WORD = rf"(?=\w)[{_LETTERS}][\w{_LETTERS}\u200c\u200d]*+"
_TERM = rf"[^\w.]{{1,4}}[^\W{_LETTERS}]{{1,30}}+(?:[.-]\w{{1,30}}+)?"  # such as GPT-4 or 12.5, in the same sentence
_GAP = rf"(?:{_TERM}){{0,2}}\W{{1,4}}?"
_PASSAGE = re.compile(rf"{_WORD}(?: {_WORD}(?:{_GAP}{_WORD})*[.!\u061f]?)?")
_OPENING = re.compile(rf"[\W\d]*?{_WORD} {_WORD}")


def is_right_to_left(text: str) -> bool:
    """Whether the text opens with two words that run from right to left, and most of its words do."""
    if not _OPENING.match(text):
        return False
    words = [word for word in text.split() if any(map(str.isalpha, word))]
    return 2 * sum(1 for word in words if re.search(_WORD, word)) > len(words)


def passages(text: str) -> Iterator[tuple[str, bool]]:
    """Cuts the text into parts, each with whether it runs from right to left."""
    if is_right_to_left(text):
        words = text.lstrip(":,;. ")  # these belong to what came before
        yield text.removesuffix(words), False
        yield words.rstrip(), True
        yield text[len(text.rstrip()) :], False
        return
    done = 0
    while found := _PASSAGE.search(text, done):
        end = found.end()
        if found[0].count("(") > found[0].count(")") and text[end : end + 1] == ")":
            end += 1
        yield text[done : found.start()], False
        yield text[found.start() : end], True
        done = end
    yield text[done:], False
