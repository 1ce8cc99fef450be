"""Single lines that people and the audit wrote, as nodes."""

import re

from ascientist.reports.typeset.from_markdown import blocks_of
from ascientist.reports.typeset.nodes import Node, text
from ascientist.text import one_line


def line_of(markdown: str) -> list[Node]:
    """Typesets a line of Markdown. One that would make a list or the like stays as it is."""
    blocks = blocks_of(one_line(markdown))
    return list(blocks[0].children) if [block.kind for block in blocks] == ["paragraph"] else text(markdown)


def with_code(message: str) -> list[Node]:
    """Typesets what a message has in backticks. Its other signs are text."""
    parts = re.split(r"`([^`\n]+)`", message)
    return [Node("code", text=one_line(part)) if at % 2 else text(part)[0] for at, part in enumerate(parts) if part]
