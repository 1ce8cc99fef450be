"""A document as Markdown, and a report's Markdown as a document."""

from pathlib import Path
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from ascientist.reports.typeset.nodes import Block, Document, Inline, Node, text
from ascientist.reports.typeset.writing import FormatWriter
from ascientist.text import markdown

_KINDS: dict[str, Inline | Block] = {
    "strong": "strong",
    "em": "emphasis",
    "paragraph": "paragraph",
    "bullet_list": "bullets",
    "ordered_list": "bullets",
    "blockquote": "notice",
}


class Markdown(FormatWriter):
    suffix = "md"
    patterns: ClassVar = {"paragraph": "%s\n\n", "notice": "> %s"}

    def files(self) -> dict[str, bytes]:
        return {**self.document.pictures, **super().files()}

    def escape(self, text: str) -> str:
        inner = markdown(text)
        return " " * text.startswith(" ") + inner + " " * (text.endswith(" ") and bool(inner))

    def strong(self, node: Node, sign: str = "**") -> str:
        inner = self.write(node.children)
        return inner.replace(inner.strip(), f"{sign}{inner.strip()}{sign}") if inner.strip() else inner

    def emphasis(self, node: Node) -> str:
        return self.strong(node, "*")

    def code(self, node: Node) -> str:
        return f"`{node.text}`"

    def math(self, node: Node) -> str:
        """A viewer that knows no formulas must not find a tag or a link in one."""
        return "$" + node.text.replace("<", "< ").replace("](", "] (") + "$"

    def display(self, node: Node) -> str:
        return f"\n\n${self.math(node)}$\n\n"

    def heading(self, node: Node) -> str:
        return f"{'#' * (max(node.level, 1) + 1)} {self.number(node)}{self.write(node.children)}\n\n"

    def bullets(self, node: Node) -> str:
        return "".join(f"- {self.write(item.children)}\n" for item in node.children) + "\n"

    def figure(self, node: Node) -> str:
        number = self.number(node)
        return f"![{number[:-1]}]({node.text})\n\n**{number}** {self.write(node.children)}\n\n"

    def table(self, node: Node) -> str:
        head, *rows = (f"| {' | '.join(self.write([cell]) for cell in row)} |\n" for row in node.rows)
        rule = "| --- " * len(node.rows[0]) + "|\n"
        return f"**{self.number(node)}** {self.write(node.children)}\n\n{head}{rule}{''.join(rows)}\n"

    def references(self, node: Node) -> str:
        return f"## References\n\n{self.write(node.children)}"


def read_report(path: Path) -> Document:
    """Links become their words, since they lead to files that do not travel with a PDF."""
    pictures = {}

    def convert(item: SyntaxTreeNode) -> Node:
        children = [*map(convert, item.children)]
        match item.type:
            case "text" | "softbreak" | "hardbreak":
                return text(item.content or " " * (item.type != "text"))[0]
            case "code_inline":
                return Node("code", text=item.content)
            case "fence" | "code_block":
                return Node("listing", text=item.content.rstrip(), label=item.info)
            case "heading":
                return Node("heading", children, level=int(item.tag[1]) - 1)
            case "image":
                name = Path(str(item.attrs["src"])).name
                pictures[name] = path.with_name(name).read_bytes()
                return Node("figure", text=name)
            case "table":
                return Node("table", rows=[row.children for part in children for row in part.children])
            case "paragraph" if item.hidden:  # an item of a tight list
                return Node("group", children)
        return Node(_KINDS.get(item.type, "group"), children)

    tokens = MarkdownIt("commonmark", {"html": False}).enable("table").parse(path.read_text(encoding="utf-8"))
    title, *blocks = convert(SyntaxTreeNode(tokens)).children
    return Document(list(title.children), blocks, pictures=pictures, numbered=False)
