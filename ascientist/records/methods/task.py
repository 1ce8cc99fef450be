"""A task of Scientist-Bench, in its own file format, and what came of one."""

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from ascientist.records.base import Record, Text
from ascientist.records.methods.review import Compared


class Reference(BaseModel):
    model_config = ConfigDict(extra="allow")

    reference: Text = Field(description="its title")


class Task(BaseModel):
    model_config = ConfigDict(extra="allow")

    target: Text
    source_papers: list[Reference] = Field(min_length=1, max_length=100)
    task1: str = ""
    task2: str = ""
    abstract: str | None = None
    url: str | None = None
    instance_id: JsonValue = None


class TaskResult(Record):
    task: str
    level: int
    method: str
    status: str
    completeness: bool = Field(description="whether code ran to a result within the limits")
    correctness: float | None = Field(description="the judges' mean, from 1 to 5")
    pairwise: Compared | None = Field(description="the new paper against the target")
    paper: str | None
    notes: list[str]
