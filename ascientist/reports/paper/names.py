"""The names of a plan or a table in words: "mean accuracy" for `mean_accuracy`. Only declared names are changed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ascientist.lab.kinds.wording import as_words
from ascientist.reports.typeset.nodes import Node

_INITIALS = frozenset({"auc", "ece", "f1", "mae", "mape", "mcc", "mse", "r2", "rmse", "roc_auc"})


def capitalised(text: str) -> str:
    """Opens the text with a capital, unless its first word has a case of its own, as "pH" and "p-value" have."""
    first = re.match(r"\w*", text)
    return text[0].upper() + text[1:] if first and len(first[0]) > 1 and first[0].islower() else text


class Names:
    def __init__(self, declared: Iterable[str], labels: Mapping[str, str]) -> None:
        """`labels` has what each source is called, by its id. Names that would read alike stay as they are."""
        words = {name: as_words(name).upper() if name in _INITIALS else as_words(name) for name in declared}
        times = Counter(words.values())
        self._changed = {name: said for name, said in words.items() if said != name and times[said] == 1}
        self._words = self._changed | dict(labels)
        self.used: dict[str, str] = {}  # the names that have been put into words so far
        self._written = _any_of(self._words)
        self._said = _any_of(self._words.values(), re.IGNORECASE)

    def in_text(self, text: str) -> str:
        return self._written.sub(lambda found: self._say(found[0]), text)

    def in_node(self, node: Node) -> Node:
        if node.kind == "text":
            return replace(node, text=self.in_text(node.text))
        if node.kind == "code" and node.text in self._words:
            return Node("text", text=self._say(node.text))
        rows = [[self.in_node(cell) for cell in row] for row in node.rows]
        children = [self.in_node(child) for child in node.children]
        if node.kind == "paragraph" and children and children[0].kind == "text" and self._written.match(node.plain()):
            children[0] = replace(children[0], text=capitalised(children[0].text))
        return replace(node, children=children, rows=rows)

    def in_drawing(self, svg: str) -> str:
        """Changes the labels of an SVG that ascientist drew, where a long name has lost its middle."""

        def label(found: re.Match[str]) -> str:
            return re.sub(
                r"\w*\N{HORIZONTAL ELLIPSIS}\w*", lambda cut: cut[0].replace("_", " "), self.in_text(found[0])
            )

        return re.sub(r"(?<=>)[^<>]+(?=<)", label, svg)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Yields where the text has a name in words. A digit there is no typed number."""
        return (found.span() for found in self._said.finditer(text) if re.search(r"[^\W\d]", found[0]))

    def _say(self, name: str) -> str:
        if name in self._changed:
            self.used[name] = self._changed[name]
        return self._words[name]


def _any_of(names: Iterable[str], flags: int = 0) -> re.Pattern[str]:
    """Matches each name where it is no part of a longer one, of a number, or of a file's name."""
    options = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![\w/])(?<!\w\.)(?:{options})(?![\w/%]|\.\w)", flags)
