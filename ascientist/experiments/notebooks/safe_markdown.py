"""An author's Markdown for a notebook's cell: its formatting and formulas stay, and its HTML and images become text."""

import re

from ascientist.text import printable

_CODE = r"^ *(?P<fence>`{3,}|~{3,})[^\n]*\n.*?^ *(?P=fence)|(?P<ticks>`+)[^`\n]+(?P=ticks)"
_FORMULA = r"\$\$.+?\$\$|\$(?=\S)[^$\n]+(?<=\S)\$(?!\d)|\\\(.+?\\\)|\\\[.+?\\\]"
_PIECES = re.compile(rf"(?P<code>{_CODE})|(?P<formula>{_FORMULA})|<(?!https?://)|(?<!\\)\$", re.DOTALL | re.MULTILINE)
_SIGNS_AS_TEXT = {"<": "&lt;", "$": r"\$"}
# Viewers disagree on where code and formulas end, so a space breaks these wherever they stand.
_OPENINGS = [
    r"<(?=[A-Za-z/!?])(?!https?://[^\s<>\"']+>)",  # a tag
    r"!(?=\[)",  # an image
    r"\](?=\((?!https?://|#)[^)]*[:&\\])",  # a link that may run a script
    r"\\(?=(?:href|require|style|class|cssId|unicode|data|includegraphics)\b)",  # HTML by way of a formula
]


def safe_markdown(text: str) -> str:
    text = _PIECES.sub(_piece, printable(text).strip())
    text = re.sub("|".join(_OPENINGS), r"\g<0> ", text)
    text = re.sub(
        r"(?m)^([\s>*+\d.)-]*\[(?:\\.|[^\]])+\])(?=:(?!\s*https?://))", r"\1 ", text
    )  # such a link, defined apart
    return re.sub(r"(?i)(```|~~~)\s*mermaid", r"\1text", text)  # a diagram can hold an image


def _piece(found: re.Match[str]) -> str:
    if found["code"]:
        return found[0]
    if not found["formula"]:
        return _SIGNS_AS_TEXT[found[0]]
    dollars = {r"\(": "$", r"\[": "$$"}.get(found[0][:2])  # notebooks know only these
    return f"{dollars}{found[0][2:-2].strip()}{dollars}" if dollars else found[0]
