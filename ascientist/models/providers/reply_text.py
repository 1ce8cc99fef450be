"""Mending what servers and models do to a reply's text.

This happens on the host, and not in lab/reply.py, so that stored replies are always read as they first were.
"""

import json
import re
from contextlib import suppress

_OPENING = re.compile(r"\s*<(think|thought)>")
_CLOSING = "</think>"
_OBJECT_OR_CLOSING = re.compile(rf'\{{\s*"|{_CLOSING}')
_MOST_OBJECTS = 200

_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)  # a reply that was cut may leave its last one open
_FORMULA = re.compile(r"(\$[^$]{1,300}\$)(?![\w{(])")  # the sign of a price or a shell's variable closes none
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|.)", re.DOTALL)
# LaTeX's commands that start like a tab or a line break. Some are also how a line of code may start.
_COMMAND = re.compile(
    r"\\(?:(?:times|theta|tau|tanh|triangle|nabla|notin|nonumber)(?![a-z])|(?:text[a-z]*|tilde|tfrac)\{)"
)
_COMMAND_IN_A_FORMULA = re.compile(r"\\(?:nu|ne|neq|neg|not|ni|nmid|to|top|tan|tilde|text[a-z]*)(?![a-z])")


def without_thinking(text: str) -> str:
    """What follows the model's thinking. A server may leave out the opening tag, and close it in mid-line."""
    if opening := _OPENING.match(text):
        return text.partition(f"</{opening[1]}>")[2].lstrip()
    if _CLOSING not in text:
        return text
    at = 0
    decoder = json.JSONDecoder(strict=False)
    readable = with_backslashes(text)
    for _ in range(_MOST_OBJECTS):
        found = _OBJECT_OR_CLOSING.search(readable, at)
        if not found:
            return text
        if found[0] == _CLOSING:
            quoted = readable.count(_CLOSING, 0, found.start())
            return text.split(_CLOSING, quoted + 1)[-1].lstrip()
        at = found.end()
        with suppress(ValueError, RecursionError):  # a tag inside a JSON string closes nothing
            at = decoder.raw_decode(readable, found.start())[1]
    return text.partition(_CLOSING)[2].lstrip()


def with_backslashes(text: str) -> str:
    r"""The text, with those backslashes in its JSON strings doubled that a model meant as they stand, as in \beta."""
    start = re.search(r'[{\[]\s*["{\[]|\A\s*"', text)
    if not start:
        return text
    return text[: start.start()] + _STRING.sub(lambda string: _mend_string(string[0]), text[start.start() :])


def _mend_string(string: str) -> str:
    pieces = _FORMULA.split(string)
    if any(map(_ends_in_escape, pieces)):  # a \$ is no edge of a formula
        pieces = [string]
    return "".join(_mend_piece(piece, in_formula=number % 2 == 1) for number, piece in enumerate(pieces))


def _ends_in_escape(piece: str) -> bool:
    backslashes = len(piece) - len(piece.rstrip("\\"))
    return backslashes % 2 == 1


def _mend_piece(piece: str, in_formula: bool) -> str:
    def mend(escape: re.Match[str]) -> str:
        return f"\\{escape[0]}" if _is_literal(piece, escape, in_formula) else escape[0]

    return _ESCAPE.sub(mend, piece)


def _is_literal(piece: str, escape: re.Match[str], in_formula: bool) -> bool:
    letter = escape[0][1:]
    at = escape.start()
    if letter in ('"', "\\", "/", "'") or len(letter) > 1:
        return False
    if letter == "r":
        return piece[escape.end() : escape.end() + 1].isalpha()
    if letter in ("n", "t"):
        indents = letter == "t" and piece.endswith(("\\n", "\\t", "\n"), 0, at)
        command = _COMMAND.match(piece, at) or (in_formula and _COMMAND_IN_A_FORMULA.match(piece, at))
        return bool(command) and not indents
    return True  # no model means a backspace or a form feed, and JSON has no other escape
