"""A document as a PDF, through Typst, which comes as a wheel and works offline."""

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from ascientist.errors import AscientistError
from ascientist.reports.typeset import formulas
from ascientist.reports.typeset.nodes import Node
from ascientist.reports.typeset.writing import FormatWriter, column_shares
from ascientist.text import one_line, printable


class Pdf(FormatWriter):
    suffix = "typ"
    patterns: ClassVar = {
        "strong": "#strong[%s];",
        "emphasis": "#emph[%s];",
        "unchecked": "#unchecked[%s];",
        "title": "#emph[%s];",
        "paragraph": "%s\n\n",
        "flag": "%s\n\n",
        "note": "#block(text(size: 9.2pt)[%s])\n\n",
        "quotation": "#quote(block: true)[%s]\n\n",
        "notice": "#notice[%s]\n\n",
        "references": "#heading(numbering: none)[References]\n#references[%s]\n\n",
    }

    def files(self) -> dict[str, bytes]:
        return {"pdf": _compiled(self.source(), self.document.pictures)}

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
        return f"#list({''.join(f'[{self.write(item.children)}], ' for item in node.children)})\n\n"

    def listing(self, node: Node) -> str:
        return f"#raw({_quoted(node.text)}, block: true, lang: {_quoted(node.label)})\n\n"

    def figure(self, node: Node) -> str:
        return self._captioned(node, f"picture({_quoted(node.text)})", "image")

    def table(self, node: Node) -> str:
        shares = column_shares(node)
        columns = f"({''.join(f'{share:.3f}fr, ' for share in shares)})" if shares else len(node.rows[0])
        head, *rows = ("".join(f"[{self.write([cell])}], " for cell in row) for row in node.rows)
        content = f"table.hline(), table.header({head}), table.hline(stroke: 0.4pt), {''.join(rows)} table.hline()"
        return self._captioned(node, f"table(columns: {columns}, {content})", "table")

    def _captioned(self, node: Node, call: str, kind: str) -> str:
        if not node.children:
            return f"#align(center, {call})\n\n"
        floats = "auto" if len(node.rows) < 16 else "none"
        return f"#figure({call}, kind: {kind}, placement: {floats}, caption: [{self.write(node.children)}])\n\n"


def picture_as_pdf(svg: bytes) -> bytes:
    return _compiled('#set page(width: auto, height: auto, margin: 0pt)\n#image("a.svg")', {"a.svg": svg})


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", printable(text)) + '"'


def _compiled(source: str, pictures: Mapping[str, bytes]) -> bytes:
    """Compiles Typst source, which can read these pictures and nothing else."""
    import typst

    with tempfile.TemporaryDirectory() as folder:
        for name, content in {**pictures, "main.typ": source.encode(errors="replace")}.items():
            # Typst has no font for a generic family on a machine that has no fonts of its own.
            named = content.replace(b'font-family="sans-serif"', b'font-family="Libertinus Serif"')
            Path(folder, name).write_bytes(named if name.endswith(".svg") else content)
        try:
            made: bytes = typst.compile(str(Path(folder, "main.typ")), root=folder)
        except RuntimeError as error:
            said = one_line(str(error))[:300]
            raise AscientistError(f"The PDF could not be made ({said}). Write it as HTML.") from error
    return made
