"""A plan as its author works on it."""

from pydantic import Field

from ascientist.records.base import Record
from ascientist.records.plans.plan import Plan


class Fault(Record):
    line: int = Field(description="from 1; 0 for the text as a whole")
    message: str


class PlanFile(Record):
    text: str
    plan: Plan | None = Field(description="None while there are faults")
    faults: list[Fault]


class CostEstimate(Record):
    """What one run is likely to spend on its builder, and on the model calls of tuning."""

    model: str | None = Field(description="None where the code is the researcher's, or no model is set")
    tokens: tuple[int, int] = Field(description="the likely range")
    cost_usd: tuple[float, float] | None = Field(description="None where the price is unknown")
    basis: str
    tries: int = Field(default=0, description="of tuning, in all conditions together")
