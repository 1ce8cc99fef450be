"""A document as a tree, from which every format is written."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import quote

from ascientist.text import printable

Inline = Literal[
    "text",
    "strong",
    "emphasis",
    "title",  # of a work
    "code",
    "math",
    "display",
    "unchecked",
    "link",  # in HTML alone, like the next two
    "value",
    "cite",
    "file_link",  # in HTML and Markdown: the file does not travel with a PDF
    "document_link",  # the same, to another document in the reader's format
    "group",
]
Block = Literal[
    "paragraph",
    "note",  # in small print
    "quotation",
    "heading",
    "bullets",
    "steps",  # a numbered list
    "facts",
    "listing",
    "folded",
    "figure",
    "chart",
    "table",
    "notice",
    "verdict",
    "flag",  # a paragraph of the verdict that must stand out where there is no box
    "references",
    "web",  # in HTML alone
    "cell",
]
Tone = Literal["neutral", "confirmed", "trouble"]


@dataclass
class Node:
    kind: Inline | Block
    children: Sequence["Node"] = ()
    text: str = ""  # its source, its picture's file, or where it leads
    label: str = ""  # its id, its language, its tone, or what a value or a chart is
    level: int = 0  # of a heading; 0 has no number. Of steps, the first one's number
    rows: Sequence[Sequence["Node"]] = ()  # of a table, its head first

    def plain(self) -> str:
        """Returns its words without any markup."""
        if self.kind in ("text", "code", "math"):
            return self.text
        return "".join(child.plain() for child in self.children)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


Content = str | Node  # a string is always text, whatever markup it seems to hold


@dataclass
class Document:
    title: list[Node]
    blocks: list[Node]
    byline: str = ""
    abstract: list[Node] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict)
    bibtex: str = ""
    style: Literal["paper", "report"] = "paper"
    window_title: str = ""  # where it is not the title
    plotly_figures: dict[str, dict[str, Any]] = field(default_factory=dict)  # by the name of each one's picture

    @property
    def numbered(self) -> bool:
        """Whether its headings have numbers."""
        return self.style == "paper"


def text(words: str) -> list[Node]:
    return [Node("text", text=printable(words).replace("\n", " "))]


def inlines(parts: Iterable[Content]) -> list[Node]:
    """Turns the strings among the parts into text nodes."""
    return [text(part)[0] if isinstance(part, str) else part for part in parts]


def strong(words: str) -> Node:
    return Node("strong", text(words))


def file_link(words: str, path: str) -> Node:
    return Node("file_link", text(words), quote(path, errors="replace"))


def page_link(words: str, id: str) -> Node:
    """Makes a link to a place in the same page. Other formats show its words."""
    return Node("link", text(words), f"#{id}")


def document_link(words: str, stem: str) -> Node:
    """Makes a link to the document at this path, to which each format adds its own suffix."""
    return Node("document_link", text(words), quote(stem, errors="replace"))


def paragraph(*parts: Content) -> Node:
    return Node("paragraph", inlines(parts))


def note(*parts: Content) -> Node:
    return Node("note", inlines(parts))


def heading(title: Content, level: int = 1, id: str = "") -> Node:
    return Node("heading", inlines([title]), label=id, level=level)


def bullets(items: Iterable[str | Sequence[Content]]) -> Node:
    """Makes a list, or nothing where there is no item: LaTeX refuses an empty list."""
    children = [Node("group", text(item) if isinstance(item, str) else inlines(item)) for item in items]
    return Node("bullets" if children else "group", children)


def table(head: Sequence[Content], rows: Iterable[Sequence[Content]]) -> Node:
    return Node("table", rows=[inlines(row) for row in (head, *rows)])


def facts(named: Mapping[str, str]) -> Node:
    """Lists names, each with its value."""
    return Node("facts", rows=[inlines(pair) for pair in named.items()])


def listing(source: str, language: str = "") -> Node:
    return Node("listing", text=printable(source).rstrip(), label=language)


def folded(summary: str, *blocks: Node) -> Node:
    """Makes a part that a page shows only when it is opened."""
    return Node("folded", [*text(summary), *blocks])


def chart(picture: str, description: str) -> Node:
    """Shows an SVG that ascientist drew. A page holds it inline, so any other picture must be a figure."""
    return Node("chart", text=picture, label=description)


def verdict(blocks: Sequence[Node], tone: Tone = "neutral") -> Node:
    """Makes the coloured box that opens a report."""
    return Node("verdict", blocks, label=tone)
