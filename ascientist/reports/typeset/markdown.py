"""A document as Markdown."""

import re
import textwrap
from typing import ClassVar

from ascientist.reports.typeset.nodes import Node
from ascientist.reports.typeset.writing import FormatWriter, words_and_blocks
from ascientist.text import fenced, markdown, one_line


class Markdown(FormatWriter):
    suffix = "md"
    patterns: ClassVar = {
        "paragraph": "%s\n\n",
        "note": "%s\n\n",
        "quotation": "> %s\n\n",
        "flag": "> %s\n\n",
        "notice": "> %s",
    }

    def files(self) -> dict[str, bytes]:
        return {**self.document.pictures, **super().files()}

    def escape(self, text: str) -> str:
        """Escapes the text, and keeps a space at either end, which parts it from its neighbour."""
        inner = markdown(text)
        before = " " if text.startswith(" ") else ""
        after = " " if inner and text.endswith(" ") else ""
        return before + inner + after

    def strong(self, node: Node) -> str:
        return self._between("**", node)

    def emphasis(self, node: Node) -> str:
        return self._between("*", node)

    title = emphasis

    def code(self, node: Node) -> str:
        """Writes a span that its text cannot close."""
        ticks = "`" * (1 + max(map(len, re.findall("`+", node.text)), default=0))
        space = " " if len(ticks) > 1 else ""
        return f"{ticks}{space}{one_line(node.text) or ' '}{space}{ticks}"

    def math(self, node: Node) -> str:
        """Writes a formula so that a viewer that knows no formulas finds no tag or link in it."""
        return "$" + node.text.replace("<", "< ").replace("](", "] (") + "$"

    def display(self, node: Node) -> str:
        return f"\n\n${self.math(node)}$\n\n"

    def file_link(self, node: Node) -> str:
        return f"[{self.write(node.children)}]({node.text})"

    def document_link(self, node: Node) -> str:
        return f"[{self.write(node.children)}]({node.text}.md)"

    def heading(self, node: Node) -> str:
        return f"{'#' * (max(node.level, 1) + 1)} {self.number(node)}{self.write(node.children)}\n\n"

    def bullets(self, node: Node) -> str:
        return "".join(self._item("- ", item) for item in node.children) + "\n"

    def steps(self, node: Node) -> str:
        return "".join(self._item(f"{number}. ", item) for number, item in enumerate(node.children, node.level)) + "\n"

    def listing(self, node: Node) -> str:
        return f"{fenced(node.text, node.label)}\n\n"

    def figure(self, node: Node) -> str:
        number = self.number(node)
        return f"![{number[:-1]}]({node.text})\n\n**{number}** {self.write(node.children)}\n\n"

    def chart(self, node: Node) -> str:
        return f"![{self.escape(node.label)}]({node.text})\n\n"

    def table(self, node: Node) -> str:
        head, *rows = (f"| {' | '.join(map(self._table_cell, row))} |\n" for row in node.rows)
        rule = "| --- " * len(node.rows[0]) + "|\n"
        caption = f"**{self.number(node)}** {self.write(node.children)}\n\n" if node.children else ""
        return f"{caption}{head}{rule}{''.join(rows)}\n"

    def references(self, node: Node) -> str:
        return f"## References\n\n{self.write(node.children)}"

    def _item(self, mark: str, item: Node) -> str:
        words, blocks = words_and_blocks(item)
        content = f"{self.write(words)}\n\n{self.write(blocks)}".strip()
        return mark + textwrap.indent(content, " " * len(mark))[len(mark) :] + "\n"

    def _table_cell(self, cell: Node) -> str:
        """Keeps a bar or a line's end in code or a formula from ending the cell."""
        return re.sub(r"(?<!\\)\|", r"\\|", self.write([cell])).replace("\n", " ")

    def _between(self, sign: str, node: Node) -> str:
        """Puts the sign on both sides of the words, inside any spaces: Markdown ignores it beside a space."""
        inner = self.write(node.children)
        words = inner.strip()
        return inner.replace(words, f"{sign}{words}{sign}") if words else inner
