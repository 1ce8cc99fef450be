"""A document as a PDF, through Typst, which comes as a wheel and works offline."""

import re
import shutil
import tempfile
from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, Literal

from ascientist.errors import AscientistError
from ascientist.reports.typeset import fitting, fonts, formulas, nodes, svg_text
from ascientist.reports.typeset.nodes import Node
from ascientist.reports.typeset.writing import FormatWriter
from ascientist.text import one_line, printable

WEB = ("http://", "https://")  # no other link means anything on paper


class Pdf(FormatWriter):
    suffix = "typ"
    patterns: ClassVar = {
        "strong": "#strong[%s];",
        "emphasis": "#emph[%s];",
        "unchecked": "#unchecked[%s];",
        "title": "#emph[%s];",
        "rtl": "\N{RIGHT-TO-LEFT ISOLATE}%s\N{POP DIRECTIONAL ISOLATE}",
        "ltr": "\N{LEFT-TO-RIGHT ISOLATE}%s\N{POP DIRECTIONAL ISOLATE}",
        "rtl_paragraph": "#text(dir: rtl)[%s]\n\n",
        "paragraph": "%s\n\n",
        "flag": "%s\n\n",
        "note": "#block(text(size: 9.2pt)[%s])\n\n",
        "quotation": "#quote(block: true)[%s]\n\n",
        "notice": "#notice[%s]\n\n",
        "references": "#heading(numbering: none)[References]\n#references[%s]\n\n",
    }

    def files(self) -> dict[str, bytes]:
        return {"pdf": _compiled(self.source(), self.document.pictures, self._fonts)}

    def warnings(self, name: str) -> list[str]:
        return [fonts.warning(name, self._fonts.missing)] if self._fonts.missing else []

    def template_values(self) -> dict[str, Any]:
        return {**self._parts, "families": _families(self._fonts)}

    @cached_property
    def _parts(self) -> dict[str, Any]:
        return {**super().template_values(), "byline": self.write(nodes.text(self.document.byline))}

    @cached_property
    def _fonts(self) -> fonts.FontChoice:
        return fonts.choose("".join(self._parts.values()) + svg_text.labels(self.document.pictures))

    def escape(self, text: str) -> str:
        """Escapes every sign but the quotation marks, which Typst curls."""
        return re.sub(r"[!#-&(-/:-@\[-`{-~]", r"\\\g<0>", one_line(f"x{text}x")[1:-1])

    def code(self, node: Node) -> str:
        return f"#raw({_quoted(node.text)});"

    def math(self, node: Node) -> str:
        return f"${formulas.typst(node.text)}$"

    def display(self, node: Node) -> str:
        return f"\n#fitted($ {formulas.typst(node.text)} $)\n"

    def heading(self, node: Node) -> str:
        plain = "" if node.level and self.document.numbered else ", numbering: none"
        return f"#heading(level: {max(node.level, 1)}{plain})[{self.write(node.children)}]\n\n"

    def verdict(self, node: Node) -> str:
        return f"#verdict({_quoted(node.label)})[{self.write(node.children)}]\n\n"

    def bullets(self, node: Node) -> str:
        return f"#list({self._items(node)})\n\n"

    def steps(self, node: Node) -> str:
        return f"#enum(start: {node.level}, {self._items(node)})\n\n"

    def _items(self, node: Node) -> str:
        return "".join(f"[{self.write(item.children)}], " for item in node.children)

    def link(self, node: Node) -> str:
        words = self.write(node.children)
        return f"#link({_quoted(node.text)})[{words}];" if node.text.lower().startswith(WEB) else words

    def listing(self, node: Node) -> str:
        return f"#raw({_quoted(node.text)}, block: true, lang: {_quoted(node.label)})\n\n"

    def figure(self, node: Node) -> str:
        picture = f"picture({_quoted(node.text)})"
        if not node.children:
            return f"#align(center, {picture})\n\n"
        return f"#figure({picture}, kind: image, caption: [{self.write(node.children)}])\n\n"

    def table(self, node: Node) -> str:
        return "".join(self._panel(*fitting.wrapped(panel)) for panel in fitting.panels(node))

    def _panel(self, node: Node, shares: list[float] | None) -> str:
        """Writes a table in its place, since one that floated would part from the rest of its columns."""
        columns = f"({''.join(f'{share:.3f}fr, ' for share in shares)})" if shares else len(node.rows[0])
        head, *rows = ("".join(f"[{self.write([cell])}], " for cell in row) for row in node.rows)
        header = f"table.header(table.hline(), {head} table.hline(stroke: 0.4pt))"
        table = f"table(columns: {columns}, {header}, {''.join(rows)} table.hline())"
        if node.children:
            return f"#unbroken(figure({table}, kind: table, caption: [{self.write(node.children)}]))\n\n"
        return f"#unbroken(align(center, {table}))\n\n"


def picture_as_pdf(svg: bytes, choice: fonts.FontChoice) -> bytes:
    return _compiled('#set page(width: auto, height: auto, margin: 0pt)\n#image("a.svg")', {"a.svg": svg}, choice)


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", printable(text)) + '"'


def _families(choice: fonts.FontChoice) -> str:
    return ", ".join(map(_quoted, ["Libertinus Serif", *choice.families]))


def _outline(choice: fonts.FontChoice, label: str) -> bytes:
    source = (
        "#set page(width: auto, height: auto, margin: (x: 0pt, y: 20pt), fill: none)\n"
        f'#set text(font: ({_families(choice)}), size: 10pt, top-edge: "baseline", bottom-edge: "baseline")\n'
        f"#{_quoted(one_line(label))}"
    )
    return _compiled(source, {}, choice, "svg")


def _compiled(
    source: str, pictures: Mapping[str, bytes], choice: fonts.FontChoice, format: Literal["pdf", "svg"] = "pdf"
) -> bytes:
    """Compiles Typst source, which can read these pictures and nothing else."""
    import typst

    with tempfile.TemporaryDirectory() as folder:
        for name, content in {**pictures, "main.typ": source.encode(errors="replace")}.items():
            if name.endswith(".svg"):
                content = svg_text.with_fonts(content, choice, partial(_outline, choice))
            Path(folder, name).write_bytes(content)
        for name in (*fonts.SERIF_FILES, *fonts.SANS_FILES):  # not their folder, which also has a font of boxes
            shutil.copyfile(fonts.shipped(name), Path(folder, name))
        try:
            made: bytes = typst.compile(str(Path(folder, "main.typ")), root=folder, font_paths=[folder], format=format)
        except RuntimeError as error:
            said = one_line(str(error))[:300]
            raise AscientistError(f"The PDF could not be made ({said}). Write it as HTML.") from error
    return made
