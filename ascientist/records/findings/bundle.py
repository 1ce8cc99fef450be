"""What a reviewer is handed, and what they find."""

from pydantic import Field

from ascientist.records.base import Record
from ascientist.records.findings.history import History
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.records.runs.checks import FindingCheck
from ascientist.records.runs.finding import ClaimResult, Flag, Verdict
from ascientist.records.runs.run import Run

FORMAT = 9


class Manifest(Record):
    format: int
    writer: str = Field(description="a digest of the code that words a report")
    files: dict[str, str] = Field(description="path: SHA-256")


class Contents(Record):
    """The run's record, and what its report says of the rest of the study."""

    run: Run
    idea: Idea | None = None
    papers: list[Paper] = Field(default_factory=list)
    history: History = Field(default_factory=History)


class CheckedClaim(Record):
    statement: str
    reproduced: bool
    reported: ClaimResult | None
    rerun: ClaimResult | None = Field(description="None where the notebook did not run to its end")


class Verification(Record):
    reproduced: bool
    differences: list[str] = Field(description="each names what differs; any of them fails the bundle")
    notes: list[str] = Field(description="what a reviewer should know, and is no failure")
    unchecked: list[str] = Field(description="the files whose words could not be compared; the notes say why")
    report: str | None = Field(description="a true report, written where one of the bundle's files is not vouched for")
    title: str
    question: str = ""
    answer: str = Field(default="", description="the rerun's, in words; empty unless the bundle reproduced")
    claims: list[CheckedClaim]
    verdict: Verdict | None = Field(description="of the rerun, as are the next three")
    confirmed: bool
    standing: str
    checks: list[FindingCheck] = Field(default_factory=list, description="of the rerun, with its rivals run again")
    rivals: list[str] = Field(default_factory=list, description="what became of the finding against each, in the rerun")
    established: bool = Field(default=False, description="false unless the bundle reproduced")
    rules: int = Field(description="the version of the rules that judged the run, and so the rerun")
    by_todays_rules: str | None = Field(description="the standing that they would give the rerun, if it is another")
    flags: list[Flag]
    seed: int
    fresh_seeds: bool
    sandbox: str
    cost_usd: float | None
