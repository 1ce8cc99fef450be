"""Finds what a model may not put in a paper: a typed number, an unknown reference, an invented citation.

Small counts in words pass, as do single digits inside a formula. A reference gives a true value, but the sentence
around it may name the wrong quantity, which only the writer's revision looks for. A citation is of a real record, and
nothing checks that the record says what the sentence claims.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ascientist.errors import suggest
from ascientist.reports.paper.material import Material, Value
from ascientist.reports.paper.wording import contradictions
from ascientist.reports.typeset import formulas

Kind = Literal["number", "citation", "wording", "formula"]
REFERENCE = r"\{\{\s*(?P<name>[\w-]+\.[\w.+-]+)\s*(?P<percent>\|\s*%\s*)?\}\}"
TOKEN = re.compile(
    rf"{REFERENCE}|\$\$(?P<display>.+?)\$\$|\$(?P<inline>[^$\s](?:[^$]*[^$\s])?)\$(?!\d)"
    r"|`(?P<code>[^`]+)`|\[(?P<cites>@[^\[\]]+)\]",
    re.DOTALL,
)
BLANK = "\ufffc"

_SMALL = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_LARGE = (
    r"(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion"
)
_SPELT = re.compile(
    rf"\b(?:(?:{_LARGE})(?:[- ](?:{_SMALL}))?(?: ?per ?cent|-?fold)?"
    rf"|(?:{_SMALL}|zero)(?: ?per ?cent(?:age points?)?| points?|-?fold(?! cross)| times (?:as|\w+er|more|less))"
    rf"|(?:{_SMALL}) (?:out of|in) (?:the |every )?(?:{_SMALL})|twice as|(?:doubl|tripl|quadrupl|halv)(?:es|ed)"
    r"|by (?:about |nearly |almost |over )?(?:half|a third|a quarter|a factor of \w+)|orders? of magnitude)\b",
    re.IGNORECASE,
)
_WORD_WITH_DIGIT = re.compile(r"[\w\u00bc-\u00be\u2150-\u215e](?:[\w-]|[.,](?=\d))*%?")
_CITATION = re.compile(
    r"\\cite\w*\{[^{}]*\}|\[\d+(?:\s*[,\u2013-]\s*\d+)*\]|(?:https?://|www\.|(?i:arxiv:|doi:)\s*)\S*[^\s.,;)]"
    r"|(?P<author>\b[A-Z][\w'-]+)(?: et al\b\.?(?:,? \(?\d{4}\)?)?"
    r"|(?: (?:and|&) [A-Z][\w'-]+)?(?:, (?:19|20)\d\d\b| \((?:19|20)\d\d\)))|@[\w-]+"
)


@dataclass(frozen=True)
class Problem:
    kind: Kind
    start: int
    end: int
    advice: str


def masked(text: str) -> str:
    """Blanks out all but the text's words, and keeps its length."""
    return TOKEN.sub(lambda token: f" {token['code']} " if token["code"] else BLANK * len(token[0]), text)


def cited(token: re.Match[str]) -> list[str]:
    return [key.strip().lstrip("@") for key in re.split(r"[;,]", token["cites"] or "") if key.strip()]


def shown(token: re.Match[str], value: Value) -> str:
    return value.percent() if token["percent"] and value.numbers else value.shown


def filled(formula: str, material: Material) -> str:
    def fill(token: re.Match[str]) -> str:
        value = material.values.get(token["name"])
        written = re.sub(r"[^\w.,<>= %+-]", "", shown(token, value)) if value else "?"
        return written.replace("%", r"\%") if re.fullmatch(r"[\d.%-]+", written) else rf"\text{{{written}}}"

    return re.sub(REFERENCE, fill, formula)


def problems(text: str, material: Material) -> list[Problem]:
    """Finds the problems of one paragraph, in order. No two overlap."""
    words, tokens = masked(text), list(TOKEN.finditer(text))
    found = [problem for token in tokens for problem in _in_token(token, material)]
    known = [material.papers[key] for token in tokens for key in cited(token) if key in material.papers]
    for match in _CITATION.finditer(words):
        authors = " ".join(paper.authors[0] for paper in known if paper.authors)
        if not (match["author"] and match["author"] in authors and not re.search(r"\d", match[0])):
            advice = f'"{match[0]}" is no retrieved record. Cite only the listed papers, as [@paper-1].'
            found.append(Problem("citation", *match.span(), advice))
    named = list(material.words.spans(words))
    for match in [*_WORD_WITH_DIGIT.finditer(words), *_SPELT.finditer(words)]:
        if any(start <= match.start() and match.end() <= end for start, end in named):
            continue
        if match.re is _SPELT or _is_typed(match, material):
            advice = f'"{match[0]}" is a typed number. Put a listed reference in its place, or leave it out.'
            found.append(Problem("number", *match.span(), advice))
    for match in re.finditer(r"\{\{.{0,80}?\}\}", words):
        found.append(Problem("number", *match.span(), f"{match[0]} is no listed reference."))
    references = [(token.start(), token["name"]) for token in re.finditer(REFERENCE, text)]
    citations = [token.start() for token in tokens if token["cites"]]
    found += [Problem("wording", *each) for each in contradictions(words, references, citations, material)]
    kept: list[Problem] = []
    for problem in found:
        if not any(problem.start < other.end and other.start < problem.end for other in kept):
            kept.append(problem)
    return sorted(kept, key=lambda problem: problem.start)


def _is_typed(match: re.Match[str], material: Material) -> bool:
    word = match[0].lower()
    if not any(character.isnumeric() for character in word) or word in material.names:
        return False
    if word == "95%":
        return not re.match(r" (?:confidence |\w+ )?(?:interval|CI)", match.string[match.end() :])
    return not re.fullmatch(r"[^\W\d]{1,2}[\d²³](?:-[^\W\d]+)*|[1-3]-?d", word)  # such as F1, L2 and 2D


def _in_token(token: re.Match[str], material: Material) -> Iterator[Problem]:
    formula = token["display"] or token["inline"] or ""
    for key in cited(token):
        if key not in material.papers:
            yield Problem("citation", *token.span(), f'"@{key}" is no retrieved record. Cite only the listed papers.')
    for reference in re.finditer(REFERENCE, token[0]):
        name, value = reference["name"], material.values.get(reference["name"])
        if value is None and (formula or name not in material.exhibits):
            near = suggest(name, [*material.values, *material.exhibits])[:120]
            yield Problem("number", *token.span(), f"{reference[0]} is no listed reference; {near}")
        elif value and re.match(r"\s*(?:\\?%|per ?cent)", token.string[token.start() + reference.end() :]):
            in_percent = not value.setting and any(abs(each) > 1 for each in value.numbers)
            if not in_percent or reference["percent"]:
                yield Problem("number", *token.span(), f"For a share in percent write {{{{{name}|%}}}}, with no sign.")
    if formula:
        bare = re.sub(r"\\[,;:! ]|\s|\{,\}|(?<=\d)[{}]+(?=[\d.])|(?<=\.)[{}]+", "", re.sub(REFERENCE, "x", formula))
        # A formula needs its ones and twos. A result would be a longer number, or a number that stands alone.
        typed = re.search(r"\d\d+(?:\.\d+)?|\d?\.\d+|\d\\%|(?:^|[=<>]|approx|\\[lg]eq?)-?[3-9](?:$|\\times$)", bare)
        if typed:
            yield Problem("number", *token.span(), f'The formula {token[0]} has the typed number "{typed[0]}".')
        elif why := formulas.fault(filled(formula, material)):
            yield Problem("formula", *token.span(), f"The formula {token[0]} cannot be set: {why}.")
