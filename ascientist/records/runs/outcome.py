"""Rows of two tables: what came of each run of an idea, and of each codeblock's example."""

from pydantic import Field

from ascientist.records.base import Record


class Outcome(Record):
    """One run of an idea or, with no `run`, an idea that was found infeasible."""

    idea: str
    name: str
    with_comments: bool | None = None
    experiment: str | None = None
    run: str | None = None
    status: str = Field(description='a run\'s status, or "infeasible"')
    stage: str | None = None
    verdict: str | None = None
    confirmed: bool = False
    blocked: bool = False
    iterations: int = 0
    code_lines: int = 0
    minutes: float = 0.0
    builder_output_tokens: int = Field(default=0, description="for writing and repairing the code")
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    reason: str | None = None
    established: bool = False


class BlockCheck(Record):
    name: str
    passed: bool
    examples: int = Field(default=0, description="the statements that were run; none means it was only imported")
    problem: str = ""
