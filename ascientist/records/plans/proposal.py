"""A model's proposal for turning an ordinary notebook into an experiment, and how it shows as a diff."""

from collections.abc import Iterator
from difflib import unified_diff
from html import escape
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from ascientist.records.base import Record
from ascientist.records.display import without_math
from ascientist.records.plans.plan import Plan
from ascientist.text import one_line, printable

Action = Literal["kept", "changed", "scratch", "removed", "added"]

_ACTION_WORDS = {"changed": "changed", "scratch": "kept out of the experiment", "removed": "removed"}
_LINE_STYLES = {
    "+": "background:rgba(46,160,67,.18)",
    "-": "background:rgba(248,81,73,.18)",
    "@": "opacity:.5",
    " ": "",
}


class CellChange(Record):
    """One cell, before and after. Cells are counted from 1, with the Markdown among them."""

    action: Action
    old_number: int | None = Field(default=None, description="in the researcher's notebook; None if it is added")
    new_number: int | None = Field(default=None, description="in the new notebook; None if it is removed")
    kind: Literal["code", "markdown", "raw"] = "code"
    before: str = ""
    after: str = ""

    @property
    def title(self) -> str:
        if self.action == "added":
            return f"New cell {self.new_number}"
        moved = f" (now cell {self.new_number})" if self.new_number else ""
        return f"Your cell {self.old_number}{moved}: {_ACTION_WORDS.get(self.action, 'as it was')}"

    def hunks(self) -> list[str]:
        """The lines of a unified diff, without the two that name the files."""
        return list(unified_diff(self.before.splitlines(), self.after.splitlines(), lineterm=""))[2:]


class Remarks(Record):
    """What the model says of its own work. None of it is checked."""

    mended_flaws: list[str] = Field(default_factory=list, description="of the notebook, which the proposal lacks")
    kept_flaws: list[str] = Field(default_factory=list, description="which the proposal still has")
    changes: list[str] = Field(default_factory=list, description="how else its meaning differs from the notebook's")

    def sections(self) -> Iterator[tuple[str, list[str]]]:
        if not (self.mended_flaws or self.kept_flaws):
            yield "Flaws", ["The model saw none. That is its opinion, and no check."]
        if self.mended_flaws:
            yield "Flaws that it mended", self.mended_flaws
        if self.kept_flaws:
            yield "Flaws that it kept, for you to decide", self.kept_flaws
        yield "What changed in meaning", self.changes or ["The model names nothing."]


class ProposedExperiment(Remarks):
    notebook: Path = Field(description="the researcher's own, which is as it was")
    path: Path = Field(description="the new notebook")
    model: str
    plan: Plan
    cells: list[CellChange] = Field(description="those that differ, in order")

    @property
    def diff(self) -> str:
        """A unified diff, in which each cell stands as a file."""
        lines = []
        for cell in self.cells:
            old = f"{self.notebook.name}, cell {cell.old_number}" if cell.old_number else "/dev/null"
            new = f"{self.path.name}, cell {cell.new_number}" if cell.new_number else "/dev/null"
            lines += [f"--- {old}", f"+++ {new}", *cell.hunks()]
        return "\n".join(lines)

    def in_words(self) -> list[str]:
        lines = [f"Proposed by {self.model}: {one_line(self.plan.title)}"]
        for heading, items in self.sections():
            lines += ["", f"{heading}:", *(f"  - {item}" for item in items)]
        return lines

    def next_step(self) -> str:
        return (
            f"Nothing was run or added, and {self.notebook.name} is as it was. "
            f"Read {self.path.name}, which lies beside it, and then run all its cells."
        )

    def __str__(self) -> str:
        return printable("\n".join([self.diff, "", *self.in_words(), "", self.next_step()]))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        parts = [
            f"<h3>{escape(self.plan.title)}</h3>",
            f"<p>Proposed by {escape(self.model)}. {escape(self.next_step())}</p>",
        ]
        for heading, items in self.sections():
            listed = "".join(f"<li>{escape(item)}</li>" for item in items)
            parts.append(f"<h4>{escape(heading)}</h4><ul>{listed}</ul>")
        parts += ["<h4>The cells that differ</h4>", *map(_cell_html, self.cells)]
        return without_math("".join(parts))


def _cell_html(cell: CellChange) -> str:
    """New prose is folded, since it says again what stands above the diff."""
    lines = []
    for line in cell.hunks()[1:]:
        text = "  ..." if line[0] == "@" else f"{line[0]} {line[1:]}"
        style = f"padding:0 .5em;word-break:normal;{_LINE_STYLES[line[0]]}"
        lines.append(f'<div style="{style}">{escape(text)}</div>')
    is_folded = cell.action == "added" and cell.kind == "markdown"
    box = "margin:.2em 0 .8em;padding:0;white-space:pre-wrap;line-height:1.4;border:1px solid rgba(128,128,128,.35)"
    return (
        f"<details{'' if is_folded else ' open'}><summary>{escape(cell.title)}{': these notes' if is_folded else ''}"
        f'</summary><pre style="{box}">{"".join(lines)}</pre></details>'
    )
