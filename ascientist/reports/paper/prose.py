"""A model's text as document nodes, with its references filled in and its problems marked."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ascientist.reports.paper import checks
from ascientist.reports.paper.checks import REFERENCE, TOKEN, Problem
from ascientist.reports.paper.material import Material, Place, Table, Value
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.nodes import Node
from ascientist.text import one_line

MARKS = {
    "number": "unbound number",
    "citation": "unverified citation",
    "wording": "not borne out by the results",
    "formula": "formula not set",
}
_EMPHASIS = re.compile(r"(?<![\w*])(\*\*?)(?=[^\s*])(.*?[^\s*])\1(?![\w*])")


def passages(text: str) -> Iterator[tuple[str, str]]:
    """Yields each paragraph, item or heading, as its kind and its text on one line."""
    text = re.sub(r"\\\[(.+?)\\\]", r"$$\1$$", text, flags=re.DOTALL)
    text = re.sub(r"\\\(\s*(.+?)\s*\\\)", r"$\1$", text)
    text = re.sub(r"\$\$.+?\$\$", lambda formula: one_line(formula[0]), text, flags=re.DOTALL)
    for part in re.split(r"\n\s*\n|\n(?=\s*(?:[-*]|\d\.) )", re.sub(r"(?m)^#+ .*", r"\n\g<0>\n", text)):
        if found := re.fullmatch(r"(?:(#+) |([-*]|\d\.) )?(.+)", one_line(part)):
            hashes, bullet, words = found.groups()
            if hashes:
                yield "heading", words
            elif bullet:
                yield "item", words
            else:
                yield "paragraph", words


def all_problems(text: str, material: Material) -> list[Problem]:
    return [problem for _, passage in passages(text) for problem in checks.problems(passage, material)]


class Prose:
    """Notes what has been referred to, in order: that gives each exhibit and citation its number."""

    def __init__(self, material: Material) -> None:
        self._material = material
        self.exhibits: list[str] = []
        self.citations: list[str] = []
        self.places: set[Place] = set()
        self.values: dict[tuple[Value, str], None] = {}  # each with what was shown for it
        self.marks = 0

    def value(self, value: Value, shown: str = "") -> Node:
        """Shows a value that the appendix will list."""
        node = self.in_table(value, shown)
        self.values[value, node.plain()] = None
        return node

    def in_table(self, value: Value, shown: str = "") -> Node:
        """Shows a value of a table that the appendix lists as a whole."""
        content = nodes.text(re.sub(r"(?<![\w.])-(?=\d)", "\u2212", shown or value.shown))
        return self.to_cell(value.place, content, value.about)

    def to_cell(self, place: Place, content: list[Node], about: str = "") -> Node:
        self.places.add(place)
        return Node("value", content, f"#{place.anchor}", self._material.words.in_text(about))

    def exhibit(self, name: str) -> Node:
        if name not in self.exhibits:
            self.exhibits.append(name)
        kind = type(self._material.exhibits[name])
        alike = [other for other in self.exhibits if isinstance(self._material.exhibits[other], kind)]
        label = f"{'Table' if kind is Table else 'Figure'} {alike.index(name) + 1}"
        return Node("link", nodes.text(label), f"#{anchor(name)}")

    def cite(self, key: str) -> Node:
        if key not in self.citations:
            self.citations.append(key)
        return Node(
            "cite", nodes.text(f"[{self.citations.index(key) + 1}]"), f"#{key}", self._material.papers[key].title
        )

    def inlines(self, text: str) -> list[Node]:
        tokens = {token.start(): token for token in TOKEN.finditer(text)}
        problems = checks.problems(text, self._material)
        emphases = list(_EMPHASIS.finditer(checks.masked(text)))
        edges = {0, len(text), *(at for problem in problems for at in (problem.start, problem.end))}
        edges |= {at for found in emphases for at in (*found.span(), *found.span(2))}
        edges = {at for at in edges if not any(token.start() < at < token.end() for token in tokens.values())}
        made: list[Node] = []
        for start, end in pairwise(sorted(edges | {at for token in tokens.values() for at in token.span()})):
            emphasis = next((found for found in emphases if found.start() <= start < found.end()), None)
            problem = next((each for each in problems if each.start < end and start < each.end), None)
            if emphasis and not emphasis.start(2) <= start < emphasis.end(2):
                continue
            part = self._token(tokens[start]) if start in tokens and not problem else nodes.text(text[start:end])
            if emphasis:
                part = [Node("strong" if emphasis[1] == "**" else "emphasis", part)]
            if problem:
                self.marks += 1
                part = [Node("unchecked", [*part, *nodes.text(" "), nodes.strong(f"[{MARKS[problem.kind]}]")])]
            made += part
        return made

    def _token(self, token: re.Match[str]) -> list[Node]:
        material = self._material
        if token["code"]:
            return [Node("code", text=token["code"])]
        if token["cites"]:
            return [self.cite(key) for key in checks.cited(token)]
        if token["name"] in material.exhibits:
            return [self.exhibit(token["name"])]
        if token["name"]:
            value = material.values[token["name"]]
            return [self.value(value, checks.shown(token, value))]
        formula = token["display"] or token["inline"]
        made = Node("display" if token["display"] else "math", text=checks.filled(formula, material).strip())
        inside = [(material.values[found["name"]], found) for found in re.finditer(REFERENCE, formula)]
        self.values |= {(value, checks.shown(found, value)): None for value, found in inside}
        return [self.to_cell(inside[0][0].place, [made], inside[0][0].about) if inside else made]


def anchor(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", lambda found: "-" if found[0].isascii() else str(ord(found[0])), name)
