"""A researcher's question of a finding, answered by one cell that was run on the finding's rows."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from ascientist.records.base import Record, Text, now
from ascientist.records.plans.plan import StageName

# The run's record is saved often, so it keeps only so much of an answer. The notebook of answers has the rest.
MOST_OUTPUTS = 8
MOST_CHARACTERS = 3000
MOST_ROWS = 30
MOST_COLUMNS = 12
MOST_PICTURES = 2
MOST_PICTURE_BYTES = 40_000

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


class Exploration(Record):
    """It is shown with `EXPLORATORY`, and nothing that is judged reads it."""

    question: Text
    author: str = Field(description="who asked")
    time: datetime = Field(default_factory=now)
    stage: StageName = Field(description="whose rows the cell was run on")
    code_author: str = Field(description="the model that wrote the cell, or the person who gave it")
    code: str
    outputs: list[Output] = Field(default_factory=list)
    error: str | None = Field(default=None, description="why the cell did not run to its end")
