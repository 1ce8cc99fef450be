"""A document as LaTeX with BibTeX, for pdfLaTeX, XeLaTeX or LuaLaTeX."""

import re
import textwrap
from typing import ClassVar

from ascientist.reports.typeset.nodes import Node
from ascientist.reports.typeset.pdf import picture_as_pdf
from ascientist.reports.typeset.writing import FormatWriter, column_shares

_SPELT = {"\\": "backslash", "{": "braceleft", "}": "braceright", "~": "asciitilde", "^": "asciicircum"}
# A brace is spelt out, since BibTeX counts even an escaped one.
_ESCAPES = str.maketrans(
    {sign: rf"{{\text{name}}}" for sign, name in _SPELT.items()}
    | {sign: f"\\{sign}" for sign in "&%$#_"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
)
_ARROWS = {"↑": r"\ensuremath{\uparrow}", "↓": r"\ensuremath{\downarrow}"}
_IN_EVERY_TEX = re.compile(
    r"\\ensuremath\{(\\(?!up|mathscr|mathfrak)\w+|-|\\mathbb\{\w\})\}|\\text(e[mn]dash|quote\w+|ellipsis)"
)


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


class Latex(FormatWriter):
    suffix = "tex"
    patterns: ClassVar = {
        "strong": r"\textbf{%s}",
        "emphasis": r"\emph{%s}",
        "unchecked": r"\unchecked{%s}",
        "title": r"\emph{%s}",
        "paragraph": "%s\n\n",
        "flag": "%s\n\n",
        "note": "{\\small %s\\par}\n\n",
        "quotation": "\\begin{quote}\n%s\n\\end{quote}\n\n",
        "notice": "\\notice{%s}\n\n",
    }

    def files(self) -> dict[str, bytes]:
        document, source = self.document, self.source()
        made = {}
        for name, content in document.pictures.items():
            if name.endswith(".svg"):
                made[name.replace(".svg", ".pdf")] = picture_as_pdf(content)
            else:
                made[name] = content
        if document.bibtex:
            made["references.bib"] = document.bibtex.encode()
        return {**made, "tex": source.replace("%characters\n", _declared(source + document.bibtex), 1).encode()}

    def escape(self, text: str) -> str:
        return escaped(re.sub(r'(?<![^\s(])"(?=\S)', "\u201c", text).replace('"', "\u201d")).replace(r"\_", r"\_\-")

    def code(self, node: Node) -> str:
        return rf"\texttt{{{escaped(node.text)}}}"

    def math(self, node: Node) -> str:
        return rf"\({node.text}\)"

    def display(self, node: Node) -> str:
        return f"\n\\[{node.text}\\]\n"

    def cite(self, node: Node) -> str:
        return rf"\cite{{{node.text.removeprefix('#')}}}"

    def heading(self, node: Node) -> str:
        star = "" if node.level and self.document.numbered else "*"
        command = "subsection" if node.level > 1 else "section"
        return f"\\{command}{star}{{{self.write(node.children)}}}\n\n"

    def verdict(self, node: Node) -> str:
        """Boxes the first paragraph alone, since a box cannot go on to the next page."""
        first, *rest = node.children
        return f"\\verdict{{{node.label}}}{{{self.write(first.children)}}}\n\n{self.write(rest)}"

    def bullets(self, node: Node) -> str:
        items = "".join(f"\\item {self.write(item.children)}\n" for item in node.children)
        return f"\\begin{{itemize}}\n{items}\\end{{itemize}}\n\n"

    def listing(self, node: Node) -> str:
        source = re.sub(r"\\end(?=\s*\{verbatim)", r"\\ end", node.text)  # it could spell its own end
        lines = (textwrap.fill(line, 98, drop_whitespace=False, subsequent_indent="  ") for line in source.split("\n"))
        return "\\begin{verbatim}\n" + "\n".join(lines) + "\n\\end{verbatim}\n\n"

    def figure(self, node: Node) -> str:
        image = rf"\includegraphics[width=0.75\linewidth,height=0.4\textheight,keepaspectratio]{{{node.text[:-4]}}}"
        if not node.children:
            return f"\\begin{{center}}{image}\\end{{center}}\n"
        caption = self.write(node.children)
        return f"\\begin{{figure}}[htbp]\n\\centering\n{image}\n\\caption{{{caption}}}\n\\end{{figure}}\n\n"

    def table(self, node: Node) -> str:
        wrapped = r">{\raggedright\arraybackslash}p{\dimexpr %.3f\linewidth-2\tabcolsep}"
        shares = column_shares(node)
        columns = "".join(wrapped % share for share in shares) if shares else "l" * len(node.rows[0])
        head, *rows = (" & ".join(self.write([cell]) for cell in row) + " \\\\\n" for row in node.rows)
        caption = f"\\caption{{{self.write(node.children)}}} \\\\\n" if node.children else ""
        body = f"{caption}\\toprule\n{head}\\midrule\n{''.join(rows)}\\bottomrule\n"
        return f"{{\\small\\begin{{longtable}}{{{columns}}}\n{body}\\end{{longtable}}}}\n\n"

    def references(self, node: Node) -> str:
        return "\\bibliographystyle{unsrt}\n\\bibliography{references}\n\n"


def _declared(source: str) -> str:
    """Declares the source's unusual characters, since pdfLaTeX stops at one that it does not know."""
    from pylatexenc.latexencode import unicode_to_latex

    lines = []
    for character in sorted({character for character in source if ord(character) > 0x17F}):
        spelt = unicode_to_latex(character, unknown_char_policy="ignore", unknown_char_warning=False).strip("{}")
        if "{" in spelt:  # its closing brace was stripped
            spelt += "}"
        spelt = _ARROWS.get(character, spelt)
        known = spelt if _IN_EVERY_TEX.fullmatch(spelt) else "?"
        lines.append(rf"\DeclareUnicodeCharacter{{{ord(character):04X}}}{{{known}}}" + "\n")
    return "".join(lines)
