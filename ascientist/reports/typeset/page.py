"""A document as one HTML page, which runs no script and needs nothing from the network."""

import html
from base64 import b64encode
from typing import ClassVar

from ascientist.reports.typeset import formulas
from ascientist.reports.typeset.nodes import Node
from ascientist.reports.typeset.writing import FormatWriter


class Page(FormatWriter):
    suffix = "html"
    patterns: ClassVar = {
        "strong": "<strong>%s</strong>",
        "emphasis": "<em>%s</em>",
        "unchecked": '<mark class="unchecked">%s</mark>',
        "paragraph": "<p>%s</p>\n",
        "notice": '<aside class="notice">%s</aside>\n',
    }

    def escape(self, text: str) -> str:
        return html.escape(text)

    def code(self, node: Node) -> str:
        return f"<code>{self.text(node)}</code>"

    def math(self, node: Node) -> str:
        return formulas.mathml(node.text)

    def display(self, node: Node) -> str:
        return formulas.mathml(node.text, display=True)

    def link(self, node: Node) -> str:
        title = f' title="{self.escape(node.label)}"' * bool(node.label)
        return f'<a class="{node.kind}" href="{self.text(node)}"{title}>{self.write(node.children)}</a>'

    value = cite = link

    def heading(self, node: Node) -> str:
        tag = f"h{max(node.level, 1) + 1}"
        return f"<{tag}>{self.number(node)}{self.write(node.children)}</{tag}>\n"

    def bullets(self, node: Node) -> str:
        return f"<ul>{''.join(f'<li>{self.write(item.children)}</li>' for item in node.children)}</ul>\n"

    def listing(self, node: Node) -> str:
        return f"<pre>{self.text(node)}</pre>\n"

    def figure(self, node: Node) -> str:
        media = "image/svg+xml" if node.text.endswith(".svg") else "image/png"  # as an image, an SVG runs no script
        content = b64encode(self.document.pictures[node.text]).decode()
        image = f'<img alt="{self.escape(node.plain())}" src="data:{media};base64,{content}">'
        return f'<figure id="{node.label}">{image}<figcaption>{self._caption(node)}</figcaption></figure>\n'

    def table(self, node: Node) -> str:
        tags = ["th", *["td"] * (len(node.rows) - 1)]
        rows = "".join(
            f"<tr>{''.join(f'<{tag}>{self.write([cell])}</{tag}>' for cell in row)}</tr>\n"
            for tag, row in zip(tags, node.rows, strict=True)
        )
        return (
            f'<div class="wide"><table id="{node.label}"><caption>{self._caption(node)}</caption>{rows}</table></div>\n'
        )

    def references(self, node: Node) -> str:
        entries = (f'<p id="{entry.label}">{self.write(entry.children)}</p>\n' for entry in node.children)
        return f"<h2>References</h2>\n{''.join(entries)}"

    def web(self, node: Node) -> str:
        return self.write(node.children)

    def cell(self, node: Node) -> str:
        return f'<section class="cell" id="{node.label}">{self.write(node.children)}</section>\n'

    def _caption(self, node: Node) -> str:
        return f"<strong>{self.number(node)}</strong> {self.write(node.children)}"
