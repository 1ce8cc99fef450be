"""What an experiment has to work with, as the models and `doctor` are told it."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from pydantic import Field

from ascientist.lab.tables.options import Options
from ascientist.lab.tables.reading import Reading
from ascientist.records.base import Record
from ascientist.records.settings import Limits, Program

ENTRY_PATTERN = r'^[^\x00-\x1f/\\:*?"<>|.][^\x00-\x1f/\\:*?"<>|]{0,99}$'  # one plain name, and not a hidden one

# scikit-learn's data sets that need no download. The target of each is the column `target`.
BUNDLED = {
    "iris": "150 rows, 4 numeric features, 3 classes",
    "wine": "178 rows, 13 numeric features, 3 classes",
    "breast_cancer": "569 rows, 30 numeric features, 2 classes",
    "digits": "1,797 rows, 64 pixels, 10 classes",
    "diabetes": "442 rows, 10 numeric features, a number to predict",
}


class Codeblock(Record):
    name: str
    summary: str
    reference: str
    source: str
    use_when: str = ""
    not_when: str = ""
    packages: list[str] = Field(default_factory=list)
    programs: list[Program] = Field(default_factory=list)
    needs: list[str] = Field(default_factory=list, description="of the study: a model for its trials, or data")
    aliases: list[str] = Field(default_factory=list, description="its names in other tools")
    own: bool = Field(default=False, description="whether it is the study's, and not shipped")


class Machine(Record):
    cores: int
    memory_mb: int
    packages: dict[str, str]  # name: version, which is empty until the environment is built
    gpu: bool = False
    network: bool = False


class DataPart(Record):
    """A table or an array in a data set."""

    name: str = Field(default="", description="its file in a folder, and its sheet or key in a file")
    shape: list[int] = Field(default_factory=list)
    columns: dict[str, str] = Field(default_factory=dict, description="the first and last ones, each with its type")
    repeats: dict[str, str] = Field(default_factory=dict, description="column: how its values repeat, in words")
    detail: str = Field(default="", description="an array's type, or a table's doubts and notices")
    read: str = Field(default="", description="Python that reads it from `path`")
    problem: str = ""
    file: str = Field(default="", description="of a table in a folder")
    digest: str = Field(default="", description="of a table's file")
    reading: Reading | None = Field(default=None, description="of a table")

    def __str__(self) -> str:
        return self.described()

    def described(self, read: str = "", most_detail: int | None = None) -> str:
        """One line. `read` takes the place of the part's own code."""
        columns = ", ".join(f"{name!r} ({kind})" for name, kind in self.columns.items())
        hidden = self.shape[1] - len(self.columns) if self.columns and len(self.shape) == 2 else 0
        unlisted = f"{hidden:,} columns in the middle are not listed" if hidden > 0 else ""
        facts = [f"shape {self.size}", columns, unlisted, self.detail[:most_detail], f"read with {read or self.read}"]
        said = self.problem or "; ".join(filter(None, facts))
        return f"{self.name}: {said}" if self.name else said

    @property
    def size(self) -> str:
        return " x ".join(f"{size:,}" for size in self.shape) or "none"


class Dataset(Record):
    name: str = Field(pattern=ENTRY_PATTERN)
    entry: str = Field(pattern=ENTRY_PATTERN, description="its file or folder in datasets/")
    source: str
    digest: str
    bytes: int
    about: str
    parts: list[DataPart] = Field(default_factory=list)
    options: Options = Field(default_factory=Options, description="what was declared about its tables")
    carried: bool = Field(default=False, description="it came with one experiment's code, and no model is told of it")

    def remarks(self) -> Iterator[str]:
        """What the reader could not decide about its tables, and what it did."""
        for part in self.parts:
            if part.reading:
                where = f"{self.entry} {part.name}".strip()
                yield from (
                    f"{where}: It is unclear how to read it, so no experiment can use it yet. {doubt}"
                    for doubt in part.reading.doubts
                )
                yield from (f"{where}: {notice}" for notice in part.reading.notices)

    def name_in_a_plan(self, part: DataPart) -> str | None:
        """What a design's `data` calls one of its parts. None for what is no table, or a further sheet."""
        first = next((other for other in self.parts if other.file == part.file and other.reading), None)
        return "/".join(filter(None, (self.name, part.file))) if first is part else None

    def code_for(self, part: DataPart) -> str:
        """The Python with which an experiment reads one of its parts."""
        if part.reading is None:
            return part.read
        arguments = [json.dumps(text, ensure_ascii=False) for text in (self.name, part.file) if text]
        if next(other for other in self.parts if other.file == part.file and other.reading) is not part:
            arguments.append(f"sheet={json.dumps(part.reading.sheet, ensure_ascii=False)}")
        return f"lab.table({', '.join(arguments)})"


class Resources(Record):
    machine: Machine
    limits: Limits
    codeblocks: dict[str, Codeblock]
    data: list[Dataset] = Field(default_factory=list)
    models: list[str] = Field(default_factory=list, description="for trial.ask, which gets the first by default")
    embedders: list[str] = Field(default_factory=list)
    installable: list[str] = Field(default_factory=list, description="the packages that need no approval")

    def blocks_called(self, name: str) -> list[Codeblock] | None:
        """By their own name or another tool's. Empty where the harness does that job, and None for an unknown name."""
        if name in self.codeblocks:
            return [self.codeblocks[name]]
        wanted = _normalised(name)
        found = [each for each in self.codeblocks.values() if wanted in map(_normalised, [each.name, *each.aliases])]
        if found or re.search(r"\bllm\b.*\b(example|proxy)\b", name, re.IGNORECASE):
            return found
        return None

    def not_added(self, names: Iterable[str]) -> list[str]:
        """Those of the names that are of scikit-learn's bundled data sets, and of none of the study's."""
        own = {dataset.name for dataset in self.data}
        return [name for name in names if name in BUNDLED and name not in own]

    def lacks(self, block: Codeblock) -> str | None:
        """What the study would need before the block is of use."""
        if "model" in block.needs and not self.models:
            return "a model for the trials"
        return "a data set" if "data" in block.needs and not self.data else None


def _normalised(name: str) -> str:
    return re.sub(r"\(.*\)|\b(api|example|codeblock|script)\b|[\W_]", "", name.casefold()) or name


class Check(Record):
    """One line of `doctor`."""

    name: str
    status: Literal["ok", "warn", "fail"]
    message: str
