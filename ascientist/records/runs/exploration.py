"""A researcher's question of a finding, answered by one cell that was run on the finding's rows."""

from collections.abc import Sequence
from datetime import datetime
from html import escape
from itertools import zip_longest
from textwrap import indent
from typing import Any, Literal

from pydantic import Field

from ascientist.records.base import Record, Text, now
from ascientist.records.display import without_math
from ascientist.records.plans.plan import STAGE_WORDS, StageName

# The run's record is saved often, so it keeps only so much of an answer. The notebook of answers has the rest.
MOST_OUTPUTS = 8
MOST_CHARACTERS = 3000
MOST_PICTURES = 2

NOTEBOOK = "explorations.ipynb"  # in the run's folder
EXPLORATORY = (
    "Exploratory: this was asked after the results were known, and no plan foresaw it. "
    "It changes no verdict or check. To test what it suggests, plan a new experiment."
)


class Output(Record):
    """One thing that a cell showed. All of it is untrusted text, but for the PNG, which is safe in a data URI."""

    kind: Literal["text", "table", "png"]
    text: str = ""
    columns: list[str] = Field(default_factory=list)
    rows: list[list[str]] = Field(default_factory=list)
    png: str = Field(default="", pattern=r"^(iVBORw0KGgo[A-Za-z0-9+/]*={0,2})?$", description="in base64")
    cut: str = Field(default="", description="a sentence on what was left out, if anything was")

    def html(self) -> str:
        if self.kind == "png":
            shown = f'<img src="data:image/png;base64,{self.png}" alt="A figure that the cell drew">'
        elif self.kind == "table":
            head = "".join(f"<th>{escape(name)}</th>" for name in self.columns)
            rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in self.rows)
            shown = f"<table><tr>{head}</tr>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
        else:
            shown = f"<pre>{escape(self.text)}</pre>" if self.text else ""
        return shown + (f"<p><em>{escape(self.cut)}</em></p>" if self.cut else "")

    def lines(self) -> list[str]:
        """As a terminal shows it."""
        if self.kind == "png":
            lines = ["[A figure, which the notebook shows.]"]
        elif self.kind == "table":
            lines = aligned([self.columns, *self.rows])
        else:
            lines = self.text.splitlines()
        return [*lines, f"[{self.cut}]"] if self.cut else lines


class Exploration(Record):
    """It is shown with `EXPLORATORY`, and nothing that is judged reads it."""

    run: str = ""
    question: Text
    author: str = Field(description="who asked")
    time: datetime = Field(default_factory=now)
    stage: StageName = Field(description="whose rows the cell was run on")
    code_author: str = Field(description="the model that wrote the cell, or the person who gave it")
    code: str
    outputs: list[Output] = Field(default_factory=list)
    error: str | None = Field(default=None, description="why the cell did not run to its end")

    def origin(self) -> str:
        writer = "who wrote the cell" if self.code_author == self.author else f"and {self.code_author} wrote the cell"
        asked = f"Asked on {self.time:%Y-%m-%d} by {self.author}"
        return f"{asked}, {writer}. It ran on the rows of the {STAGE_WORDS[self.stage]}."

    def __str__(self) -> str:
        parts = [[f"Question: {self.question}", self.origin()], [indent(self.code, "    ")]]
        parts += [output.lines() for output in self.outputs]
        if self.error:
            parts.append([f"The cell failed: {self.error}"])
        return "\n\n".join("\n".join(lines) for lines in [*parts, [EXPLORATORY]])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        error = f"<p><strong>The cell failed:</strong> {escape(self.error)}</p>" if self.error else ""
        outputs = "".join(output.html() for output in self.outputs)
        return without_math(
            f"<h4>{escape(self.question)}</h4><p><em>{EXPLORATORY}</em></p><p>{escape(self.origin())}</p>"
            f'<pre style="margin:0 0 1em">{escape(self.code)}</pre>{outputs}{error}'
        )


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table as lines of text, with its first column to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    lines = []
    for row in rows:
        cells = [cell.rjust(widths[place]) if place else cell.ljust(widths[0]) for place, cell in enumerate(row)]
        lines.append("  ".join(cells).rstrip())
    return lines
