"""Markdown from a user or a model as a document's nodes.

Only a safe part of it is typeset. HTML stays text, an image is named and never fetched, and a link shows where it
leads. A heading is a bold line, so that it cannot pass for a section of the document around it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from ascientist.reports.typeset import formulas, nodes
from ascientist.reports.typeset.nodes import Node
from ascientist.text import one_line, printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

_DEEPEST_LIST = 4  # LaTeX refuses more
_WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)


def blocks_of(text: str) -> list[Node]:
    """Typesets paragraphs, emphasis, lists, tables, quotations, code, and formulas between dollars or \\( and \\)."""
    from markdown_it.tree import SyntaxTreeNode

    text = printable(text)
    try:
        return _blocks(SyntaxTreeNode(_parser().parse(text)).children, 0)
    except RecursionError:
        return [nodes.listing(text)]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from mdit_py_plugins.texmath import texmath_plugin

    # The parser drops what is nested more deeply than its limit, so Python's own must come first.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 10_000}).enable("table").disable("reference")
    # As in pandoc, "$5 or $10" has no formula.
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    return parser.use(texmath_plugin, delimiters="brackets")


def _blocks(parts: Sequence["SyntaxTreeNode"], depth: int) -> list[Node]:
    return [block for part in parts for block in _block(part, depth)]


def _block(part: "SyntaxTreeNode", depth: int) -> list[Node]:
    match part.type:
        case "paragraph":
            return [Node("paragraph", _words_of(part))]
        case "heading":
            return [Node("paragraph", [Node("strong", _words_of(part))])]
        case "fence" | "code_block":
            language = part.info.strip()
            return [nodes.listing(part.content, language if re.fullmatch(r"[a-z]{1,20}", language) else "")]
        case "math_block" | "math_block_eqno":
            number = nodes.text(f" ({part.info})") if part.info else []
            return [Node("paragraph", [_formula(part.content, display=True), *number])]
        case "blockquote":
            inside = _blocks(part.children, depth)
            return [Node("quotation", each.children) if each.kind == "paragraph" else each for each in inside]
        case "bullet_list" | "ordered_list":
            return _list(part, depth)
        case "table":
            rows = [row for section in part.children for row in section.children]
            return [Node("table", rows=[[Node("group", _words_of(cell)) for cell in row.children] for row in rows])]
    return []  # a rule across the page


def _list(part: "SyntaxTreeNode", depth: int) -> list[Node]:
    contents = [_blocks(item.children, depth + 1) for item in part.children]
    if depth >= _DEEPEST_LIST:
        return [block for blocks in contents for block in blocks]
    items = []
    for blocks in contents:
        if blocks and blocks[0].kind == "paragraph":
            blocks = [*blocks[0].children, *blocks[1:]]
        items.append(Node("group", blocks))
    if part.type == "bullet_list":
        return [Node("bullets", items)]
    return [Node("steps", items, level=int(part.attrs.get("start", 1)))]


def _words_of(block: "SyntaxTreeNode") -> list[Node]:
    return [node for line in block.children for node in _inlines(line.children)]


def _inlines(parts: Sequence["SyntaxTreeNode"]) -> list[Node]:
    written: list[Node] = []
    for part in parts:
        written += _inline(part, after=written[-1].plain()[-1:] if written else "")
    return written


def _inline(part: "SyntaxTreeNode", after: str) -> Iterator[Node]:
    match part.type:
        case "em" | "strong" if after.isalnum() or after in (")", "]"):  # arithmetic, as in 2*x + 3*y
            yield from [*nodes.text(part.markup), *_inlines(part.children), *nodes.text(part.markup)]
        case "em" | "strong":
            yield Node("emphasis" if part.type == "em" else "strong", _inlines(part.children))
        case "code_inline":
            yield Node("code", text=part.content)
        case "math_inline" | "math_inline_double":
            yield _formula(part.content, display=part.type == "math_inline_double")
        case "softbreak" | "hardbreak":
            yield from nodes.text(" ")
        case "link":
            yield from _link(_inlines(part.children), str(part.attrs["href"]))
        case "image":
            yield from nodes.text(f"[image not shown: {part.content}]" if part.content else "[image not shown]")
        case _ if part.content:
            yield from nodes.text(part.content)


def _link(words: list[Node], address: str) -> list[Node]:
    """Anything but an address on the web stays as it was typed, which keeps `weights[i](x)` too."""
    if not _WEB_ADDRESS.fullmatch(address):
        return nodes.inlines(["[", *words, f"]({address})"])
    link = Node("link", nodes.text(address), address)
    return [link] if Node("group", words).plain() == address else nodes.inlines([*words, " (", link, ")"])


def _formula(source: str, display: bool) -> Node:
    """One that cannot be typeset is shown as its source."""
    source = one_line(source)
    if not source or "`" in source or formulas.fault(source):
        return Node("code", text=source or " ")
    return Node("display" if display else "math", text=source)
