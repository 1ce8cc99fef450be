"""One thing that a coding agent did: a call of a tool, or a command."""

from datetime import datetime

from pydantic import Field

from ascientist.records.base import Record, now


class Doing(Record):
    agent: str
    text: str
    error: str = Field(default="", description="why it was refused or failed")
    time: datetime = Field(default_factory=now)
