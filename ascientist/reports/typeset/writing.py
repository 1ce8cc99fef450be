"""What the formats' writers share."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, ClassVar, get_args

from jinja2 import Environment, PackageLoader, StrictUndefined

from ascientist.reports.typeset import direction, nodes
from ascientist.reports.typeset.nodes import Document, Inline, Node

_INLINE = set(get_args(Inline)) - {"group"}


class FormatWriter:
    """Writes a node with the method named for its kind, or else by its pattern, or else as its children."""

    suffix: ClassVar[str]
    patterns: ClassVar[dict[str, str]]

    def __init__(self, document: Document) -> None:
        self.document = document
        self._seen: Counter[str] = Counter()

    def files(self) -> dict[str, bytes]:
        """Returns the main file under its suffix, and any others under their names."""
        return {self.suffix: self.source().encode(errors="replace")}

    def warnings(self, name: str) -> list[str]:
        """Says what the reader of the main file, saved under this name, would miss."""
        return []

    def source(self) -> str:
        """Returns the text of the main file."""
        environment = Environment(
            "<%", "%>", "<<", ">>", "<#", "#>", loader=PackageLoader(__package__, "."), undefined=StrictUndefined
        )
        environment.trim_blocks = environment.keep_trailing_newline = True
        return environment.get_template(f"template.{self.suffix}").render(self.template_values())

    def template_values(self) -> dict[str, Any]:
        """Returns the parts of the format's template, written and escaped."""
        document = self.document
        plain_title = nodes.text(document.window_title) if document.window_title else document.title
        return {
            "style": document.style,
            "title": self.write(document.title),
            "plain_title": self.escape("".join(node.plain() for node in plain_title)),
            "byline": self.escape(document.byline),
            "abstract": self.write(document.abstract).strip(),
            "body": self.write(document.blocks).strip(),
        }

    def write(self, content: Sequence[Node]) -> str:
        words = len(content) > 1 and all(node.kind in _INLINE for node in content)
        if words and "rtl" in self.patterns and direction.is_right_to_left("".join(map(Node.plain, content))):
            return self.patterns["rtl"] % "".join(map(self._write_in_right_to_left, content))
        return "".join(self._write_node(node) for node in content)

    def escape(self, text: str) -> str:
        raise NotImplementedError

    def text(self, node: Node) -> str:
        if "rtl" not in self.patterns:
            return self.escape(node.text)
        parts = direction.passages(node.text)
        return "".join(self.patterns["rtl"] % self.escape(part) if rtl else self.escape(part) for part, rtl in parts)

    def web(self, node: Node) -> str:
        return ""

    def facts(self, node: Node) -> str:
        return self.write([nodes.bullets([name, ": ", value] for name, value in node.rows)])

    def steps(self, node: Node) -> str:
        paragraphs = []
        for number, item in enumerate(node.children, node.level):
            words, blocks = words_and_blocks(item)
            paragraphs += [nodes.paragraph(f"{number}. ", *words), *blocks]
        return self.write(paragraphs)

    def folded(self, node: Node) -> str:
        summary, *blocks = node.children
        return self.write([nodes.heading(summary, level=2), *blocks])

    def chart(self, node: Node) -> str:
        return self.write([Node("figure", text=node.text)])

    def number(self, node: Node) -> str:
        """Gives a heading, figure or table its number, for the formats that do not count them themselves."""
        if node.kind != "heading":
            self._seen[node.kind] += 1
            return f"{node.kind.capitalize()} {self._seen[node.kind]}."
        if not node.level or not self.document.numbered:
            return ""
        if node.level == 1:
            self._seen["section"] += 1
            self._seen["subsection"] = 0
            return f"{self._seen['section']} "
        self._seen["subsection"] += 1
        return f"{self._seen['section']}.{self._seen['subsection']} "

    def _write_in_right_to_left(self, node: Node) -> str:
        """Writes a part of a line that runs from right to left, where "1 to 2" must keep its own order."""
        if node.kind == "text":
            return self.escape(node.text)
        written = self._write_node(node)
        return self.patterns["ltr"] % written if node.kind in ("value", "code", "link") else written

    def _write_node(self, node: Node) -> str:
        if method := getattr(self, node.kind, None):
            return str(method(node))
        if node.kind == "paragraph" and "rtl_paragraph" in self.patterns and direction.is_right_to_left(node.plain()):
            return self.patterns["rtl_paragraph"] % self.write(node.children)
        return self.patterns.get(node.kind, "%s") % self.write(node.children)


def words_and_blocks(item: Node) -> tuple[list[Node], list[Node]]:
    """Parts a list's item into its first line and the blocks under that."""
    words = list(takewhile(lambda node: node.kind in _INLINE or node.kind == "group", item.children))
    return words, list(item.children[len(words) :])
