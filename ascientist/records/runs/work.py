"""How much work a condition did."""

from pydantic import Field

from ascientist.records.base import Record


class Work(Record):
    """Each figure is for one trial in one setting."""

    cpu_seconds: float = Field(ge=0)
