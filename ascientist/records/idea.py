from datetime import datetime

from pydantic import Field

from ascientist.records.base import Record, Text, now


class Comment(Record):
    author: str
    text: Text
    time: datetime = Field(default_factory=now)


class Variables(Record):
    independent: list[str] = Field(description="what is varied")
    dependent: list[str] = Field(description="what is measured")
    controlled: list[str] = Field(description="what is held the same")


class Idea(Record):
    id: str = ""
    name: Text
    hypothesis: Text
    description: str = ""
    variables: Variables | None = None
    metric: str = ""
    baselines: list[str] = Field(default_factory=list)
    pilot: str = ""
    resources: list[str] = Field(default_factory=list)
    codeblocks: list[str] = Field(default_factory=list)
    papers: list[str] = Field(default_factory=list)
    duplicate_of: str | None = None
    selected: bool = False
    comments: list[Comment] = Field(default_factory=list)
