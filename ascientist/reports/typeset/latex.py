"""A document as LaTeX with BibTeX, for pdfLaTeX, or for LuaLaTeX where it has characters that pdfLaTeX lacks.

A file for LuaLaTeX needs the folder fonts/ that is written beside it. Installed fonts are named and not copied. Arabic
and Chinese are never bold or italic.
"""

import re
import textwrap
from functools import cached_property
from typing import Any, ClassVar
from unicodedata import normalize
from urllib.parse import quote

from ascientist.reports.typeset import fitting, fonts, nodes, pdflatex, svg_text
from ascientist.reports.typeset.nodes import Node
from ascientist.reports.typeset.pdf import WEB, picture_as_pdf
from ascientist.reports.typeset.writing import FormatWriter

_SPELT = {"\\": "backslash", "{": "braceleft", "}": "braceright", "~": "asciitilde", "^": "asciicircum"}
# A brace is spelt out, since BibTeX counts even an escaped one.
_ESCAPES = str.maketrans(
    {sign: rf"{{\text{name}}}" for sign, name in _SPELT.items()}
    | {sign: f"\\{sign}" for sign in "&%$#_"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", fitting.BREAK: r"\allowbreak{}"}
)
_UNBROKEN_LINES = 14  # only a longer table goes on to the next page
_COPIED_FONTS = (*fonts.SERIF_FILES, fonts.SANS_FILES[0])
_CHINESE_IN_TEX_LIVE = {"FandolSong": "hani"}  # for a machine that has other fonts than this one


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def _with_breaks(text: str) -> str:
    """Lets a long address or name break after its signs, since TeX would run it into the margin."""
    return re.sub(r"[/_.&=]+(?=\w)", rf"\g<0>{fitting.BREAK}", text) if len(text) > 24 else text


class Latex(FormatWriter):
    suffix = "tex"
    patterns: ClassVar = {
        "strong": r"\textbf{%s}",
        "emphasis": r"\emph{%s}",
        "unchecked": r"\unchecked{%s}",
        "title": r"\emph{%s}",
        "rtl": r"\rtl{%s}",
        "ltr": r"\ltr{%s}",
        "rtl_paragraph": "\\rtlparagraph{%s}\n\n",
        "paragraph": "%s\n\n",
        "flag": "%s\n\n",
        "note": "{\\small %s\\par}\n\n",
        "quotation": "\\begin{quote}\n%s\n\\end{quote}\n\n",
        "notice": "\\notice{%s}\n\n",
    }

    def files(self) -> dict[str, bytes]:
        document = self.document
        made = {}
        for name, content in document.pictures.items():
            if name.endswith(".svg"):
                made[name.replace(".svg", ".pdf")] = picture_as_pdf(content, self._fonts)
            else:
                made[name] = content
        if document.bibtex:
            made["references.bib"] = normalize("NFC", document.bibtex).encode()
        if self._beyond_pdflatex:
            made |= {f"fonts/{name}": fonts.shipped(name).read_bytes() for name in _COPIED_FONTS}
        return {**made, "tex": normalize("NFC", self.source()).encode()}

    def warnings(self, name: str) -> list[str]:
        said = []
        if self._beyond_pdflatex:
            said.append(
                f"Compile {name} with `lualatex` (on Debian, the package texlive-luatex). "
                f"Other engines cannot show {fonts.listed(self._beyond_pdflatex)}."
            )
        if self._fonts.missing:
            said.append(fonts.warning(name, self._fonts.missing))
        return said

    def template_values(self) -> dict[str, Any]:
        installed = {name: script for name, script in self._fonts.scripts.items() if escaped(name) == name}
        return {
            **self._parts,
            "engine": "lualatex" if self._beyond_pdflatex else "pdflatex",
            "declarations": pdflatex.declarations(self._text),
            "installed": installed | (_CHINESE_IN_TEX_LIVE if fonts.has_cjk(self._beyond_pdflatex) else {}),
        }

    @cached_property
    def _parts(self) -> dict[str, Any]:
        return {**super().template_values(), "byline": self.write(nodes.text(self.document.byline))}

    @cached_property
    def _text(self) -> str:
        """All that TeX reads. An accent is joined to its letter, since pdfLaTeX knows it only so."""
        return normalize("NFC", "".join(self._parts.values()) + self.document.bibtex)

    @cached_property
    def _beyond_pdflatex(self) -> set[str]:
        return pdflatex.unknown(self._text)

    @cached_property
    def _fonts(self) -> fonts.FontChoice:
        """The fonts for the figures, and for the text unless pdfLaTeX sets it with TeX's own."""
        return fonts.choose((self._text if self._beyond_pdflatex else "") + svg_text.labels(self.document.pictures))

    def escape(self, text: str) -> str:
        return escaped(re.sub(r'(?<![^\s(])"(?=\S)', "\u201c", text).replace('"', "\u201d")).replace(r"\_", r"\_\-")

    def code(self, node: Node) -> str:
        return rf"\texttt{{{escaped(_with_breaks(node.text))}}}"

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

    def steps(self, node: Node) -> str:
        numbered = enumerate(node.children, node.level)
        items = "".join(f"\\item[{number}.] {self.write(item.children)}\n" for number, item in numbered)
        return f"\\begin{{enumerate}}\n{items}\\end{{enumerate}}\n\n"

    def link(self, node: Node) -> str:
        if not node.text.lower().startswith(WEB):
            return self.write(node.children)
        address = quote(node.text, safe="/:?=&#%+,;@", errors="replace").replace("~", "%7E")
        address = re.sub(r"[%#&]", r"\\\g<0>", address)
        return rf"\href{{{address}}}{{{escaped(_with_breaks(node.plain()))}}}"

    def listing(self, node: Node) -> str:
        source = re.sub(r"\\end(?=\s*\{verbatim)", r"\\ end", node.text)  # it could spell its own end
        lines = (textwrap.fill(line, 98, drop_whitespace=False, subsequent_indent="  ") for line in source.split("\n"))
        return "\\begin{verbatim}\n" + "\n".join(lines) + "\n\\end{verbatim}\n\n"

    def figure(self, node: Node) -> str:
        command = "drawing" if node.text.endswith(".svg") else "photograph"
        image = f"\\{command}{{{node.text[:-4]}}}"
        if not node.children:
            return f"\\begin{{center}}{image}\\end{{center}}\n"
        caption = self.write(node.children)
        return f"\\begin{{figure}}[H]\n\\centering\n{image}\n\\caption{{{caption}}}\n\\end{{figure}}\n\n"

    def table(self, node: Node) -> str:
        return "".join(self._panel(*fitting.wrapped(panel)) for panel in fitting.panels(node))

    def _panel(self, node: Node, shares: list[float] | None) -> str:
        wrapped = r">{\raggedright\arraybackslash}p{\dimexpr %.3f\linewidth-2\tabcolsep}"
        columns = "".join(wrapped % (0.995 * share) for share in shares) if shares else "l" * len(node.rows[0])
        head, *rows = (" & ".join(self.write([cell]) for cell in row) for row in node.rows)
        header = f"\\toprule\n{head} \\\\\n\\midrule\n"
        caption = f"\\caption{{{self.write(node.children)}}} \\\\\n" if node.children else ""
        body = "".join(f"{row} \\\\\n" for row in rows)
        content = f"{caption}{header}\\endfirsthead\n{header}\\endhead\n{body}\\bottomrule\n"
        name = "longtable" if node.children else "longtable*"  # which takes no number
        lines = fitting.lines(node, shares)
        kept = (lines if lines <= _UNBROKEN_LINES else 6) + (7 if caption else 3)
        room = f"\\keeplines{{{kept}}}\n"
        return f"{room}{{\\small\\begin{{{name}}}{{{columns}}}\n{content}\\end{{{name}}}}}\n\n"

    def references(self, node: Node) -> str:
        return "\\bibliographystyle{unsrt}\n\\bibliography{references}\n\n"
