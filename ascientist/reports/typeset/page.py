"""A document as one HTML page that needs nothing from the network, and runs no script unless it is interactive."""

from base64 import b64encode
from collections.abc import Sequence
from typing import ClassVar

import markupsafe
from jinja2.utils import htmlsafe_json_dumps
from pydantic_core import to_json

from ascientist.records.diffs import of_unified
from ascientist.reports.typeset import formulas
from ascientist.reports.typeset.nodes import Document, Node
from ascientist.reports.typeset.writing import FormatWriter


class Page(FormatWriter):
    suffix = "html"
    patterns: ClassVar = {
        "strong": "<strong>%s</strong>",
        "emphasis": "<em>%s</em>",
        "title": "<cite>%s</cite>",
        "unchecked": '<mark class="unchecked">%s</mark>',
        "paragraph": "<p>%s</p>\n",
        "flag": "<p>%s</p>\n",
        "note": '<p class="note">%s</p>\n',
        "quotation": "<blockquote>%s</blockquote>\n",
        "notice": '<aside class="notice">%s</aside>\n',
    }

    def __init__(self, document: Document, interactive: bool = False) -> None:
        super().__init__(document)
        self._figures = document.plotly_figures if interactive else {}

    def template_values(self) -> dict[str, str]:
        plotly = ""
        if self._figures:
            from plotly.offline import get_plotlyjs

            plotly = get_plotlyjs()
        return {**super().template_values(), "plotly": plotly}

    def escape(self, text: str) -> str:
        # Not html.escape: `verify` looks for each number of a stored page, and these spell quotes &#39; and &#34;.
        return str(markupsafe.escape(text))

    def code(self, node: Node) -> str:
        return f"<code>{self.text(node)}</code>"

    def math(self, node: Node) -> str:
        return formulas.mathml(node.text)

    def display(self, node: Node) -> str:
        return formulas.mathml(node.text, display=True)

    def link(self, node: Node) -> str:
        title = self._attribute("title", node.label)
        return f'<a class="{node.kind}" href="{self.text(node)}"{title}>{self.write(node.children)}</a>'

    value = cite = link

    def file_link(self, node: Node) -> str:
        return f'<a class="file" href="{self.text(node)}">{self.write(node.children)}</a>'

    def document_link(self, node: Node) -> str:
        return f'<a class="file document" href="{self.text(node)}.html">{self.write(node.children)}</a>'

    def heading(self, node: Node) -> str:
        tag = f"h{max(node.level, 1) + 1}"
        return f"<{tag}{self._attribute('id', node.label)}>{self.number(node)}{self.write(node.children)}</{tag}>\n"

    def verdict(self, node: Node) -> str:
        return f'<div class="verdict {node.label}">\n{self.write(node.children)}</div>\n'

    def bullets(self, node: Node) -> str:
        return f"<ul>{self._items(node)}</ul>\n"

    def steps(self, node: Node) -> str:
        return f'<ol start="{node.level}">{self._items(node)}</ol>\n'

    def facts(self, node: Node) -> str:
        rows = "".join(
            f"<tr>{self._cells('th', [name])}{self._cells('td', [value])}</tr>\n" for name, value in node.rows
        )
        return f"<table>\n{rows}</table>\n"

    def listing(self, node: Node) -> str:
        content = self._coloured_diff(node.text) if node.label == "diff" else self.text(node)
        return f"<pre{self._attribute('class', node.label)}>{content}</pre>\n"

    def folded(self, node: Node) -> str:
        summary, *blocks = node.children
        return f"<details><summary>{self.write([summary])}</summary>{self.write(blocks)}</details>\n"

    def figure(self, node: Node) -> str:
        media = "image/svg+xml" if node.text.endswith(".svg") else "image/png"  # as an image, an SVG runs no script
        content = b64encode(self.document.pictures[node.text]).decode()
        image = f'<img alt="{self.escape(node.plain())}" src="data:{media};base64,{content}">'
        return f'<figure id="{node.label}">{image}<figcaption>{self._caption(node)}</figcaption></figure>\n'

    def chart(self, node: Node) -> str:
        """Writes the SVG inline. Where scripts run, plotly's figure takes its place."""
        svg = self.document.pictures[node.text].decode()
        if node.text not in self._figures:
            return f"<div>{svg}</div>\n"
        figure = htmlsafe_json_dumps(self._figures[node.text], dumps=_json)
        return f"<div data-figure='{figure}'>{svg}</div>\n"

    def table(self, node: Node) -> str:
        head, *body = node.rows
        caption = f"<caption>{self._caption(node)}</caption>" if node.children else ""
        rows = f"<tr>{self._cells('th', head)}</tr>\n" + "".join(f"<tr>{self._cells('td', row)}</tr>\n" for row in body)
        return f'<div class="wide"><table{self._attribute("id", node.label)}>{caption}{rows}</table></div>\n'

    def references(self, node: Node) -> str:
        entries = (f'<p id="{entry.label}">{self.write(entry.children)}</p>\n' for entry in node.children)
        return f"<h2>References</h2>\n{''.join(entries)}"

    def web(self, node: Node) -> str:
        return self.write(node.children)

    def cell(self, node: Node) -> str:
        return f'<section class="cell" id="{node.label}">{self.write(node.children)}</section>\n'

    def _coloured_diff(self, diff: str) -> str:
        patterns = {"+": "<ins>+%s</ins>", "-": "<del>-%s</del>", "=": " %s", "@": '<span class="place">%s</span>'}
        return "\n".join(patterns[mark] % self.escape(line) for mark, line in of_unified(diff))

    def _items(self, node: Node) -> str:
        return "".join(f"<li>{self.write(item.children)}</li>" for item in node.children)

    def _caption(self, node: Node) -> str:
        return f"<strong>{self.number(node)}</strong> {self.write(node.children)}"

    def _cells(self, tag: str, cells: Sequence[Node]) -> str:
        return "".join(f"<{tag}>{self.write([cell])}</{tag}>" for cell in cells)

    def _attribute(self, name: str, value: str) -> str:
        return f' {name}="{self.escape(value)}"' if value else ""


def _json(value: object) -> str:
    """Writes JSON with pydantic, which is many times faster than `json` on long lists of floats."""
    return to_json(value).decode()
