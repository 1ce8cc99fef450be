"""What a reviewer is handed, and what they find."""

from pydantic import Field

from ascientist.records.base import Record
from ascientist.records.finding import ClaimResult, Flag, Verdict
from ascientist.records.idea import Idea
from ascientist.records.meta import StudyFinding
from ascientist.records.paper import Paper
from ascientist.records.run import Run

FORMAT = 2


class Manifest(Record):
    format: int
    writer: str = Field(description="a digest of the code that words a report")
    files: dict[str, str] = Field(description="path: SHA-256")


class Contents(Record):
    """The run's record, and what its report says of the rest of the study."""

    run: Run
    idea: Idea | None = None
    papers: list[Paper] = Field(default_factory=list)
    other_runs: list[Run] = Field(default_factory=list)
    among: StudyFinding | None = None
    findings: int = 0


class CheckedClaim(Record):
    statement: str
    reproduced: bool
    reported: ClaimResult | None
    rerun: ClaimResult | None = Field(description="None where the notebook did not run to its end")


class Verification(Record):
    reproduced: bool
    differences: list[str] = Field(description="each names what differs; any of them fails the bundle")
    notes: list[str] = Field(description="what a reviewer should know, and is no failure")
    title: str
    claims: list[CheckedClaim]
    verdict: Verdict | None = Field(description="of the rerun, as are the next three")
    confirmed: bool
    standing: str
    flags: list[Flag]
    seed: int
    fresh_seeds: bool
    sandbox: str
    cost_usd: float | None
