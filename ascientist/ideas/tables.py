"""The data sets that ideas can be drawn from in a study with no papers, and why the others cannot."""

import shlex
from collections.abc import Iterable

from ascientist.records.ideas.idea import Idea
from ascientist.records.plans.resources import DataPart, Dataset

ORIGIN = "data "  # and then the data set's name, which has no colon


def usable_tables(dataset: Dataset) -> dict[str, DataPart]:
    """Its tables that a design can hold, by their names in a plan."""
    return {
        name: part
        for part in dataset.parts
        if (name := dataset.name_in_a_plan(part)) and part.reading and part.reading.rows and not part.reading.doubts
    }


def with_tables(data: Iterable[Dataset]) -> list[Dataset]:
    return [dataset for dataset in data if not dataset.carried and usable_tables(dataset)]


def why_unusable(dataset: Dataset) -> str:
    """Why no idea is drawn from a data set that has no usable table, and what to do."""
    again = f"`ascientist data add {shlex.quote(f'datasets/{dataset.entry}')}`"
    readings = [part.reading for part in dataset.parts if part.reading]
    if doubts := [doubt for reading in readings for doubt in reading.doubts]:
        return f"It is unclear how to read {dataset.entry}. {doubts[0]} Give that to {again} in the study's folder."
    if readings:
        return f"{dataset.entry} has no rows."
    if problems := [part.problem for part in dataset.parts if part.problem]:
        return f"{dataset.entry} cannot be read as a table: {problems[0]}"
    return f"{dataset.entry} has no table. For files such as images, add a table of their paths and labels."


def dataset_of(idea: Idea) -> str | None:
    """The name of the data set that the genetic search drew the idea from."""
    return idea.origin.removeprefix(ORIGIN).partition(":")[0] if idea.origin.startswith(ORIGIN) else None
