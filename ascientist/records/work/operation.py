"""An operation: one call of a `Study` method that takes long. A job is an operation in a detached process."""

import re
from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue

from ascientist.errors import AwaitsApproval, Declined
from ascientist.records.base import Record, now
from ascientist.records.work.call import Usage
from ascientist.records.work.registry import REGISTRY

OperationStatus = Literal["starting", "waiting", "running", "completed", "failed", "interrupted", "cancelled"]
LIVE = ("starting", "waiting", "running")
RECORD_ID = re.compile(r"(paper|idea|exp|run|method)-\d+")
_MOST_IDS = 3


class StudyCall(Record):
    arguments: list[JsonValue]
    options: dict[str, JsonValue]


class Operation(Record):
    id: str = Field(default="", description="job-N if it began detached, and else op-N")
    task: str = Field(description="the method's name")
    arguments: list[JsonValue] = Field(default_factory=list)
    options: dict[str, JsonValue] = Field(default_factory=dict)
    author: str
    by_agent: bool = Field(default=False, description="whether its author is a coding agent")
    detached: bool = False
    parent: str | None = Field(default=None, description="the operation that it is a part of")
    carries: str | None = Field(default=None, description="the earlier operation that this job went on with")
    subject: str | None = Field(default=None, description="the method or campaign that it works on")
    started: datetime = Field(default_factory=now)
    # How it is going.
    status: OperationStatus = "starting"
    activity: str = ""
    notices: list[str] = Field(default_factory=list)
    reason: str | None = Field(default=None, description="why it did not complete")
    error: str | None = Field(default=None, description="the code of the error that ended it")
    result: JsonValue = Field(default=None, description="what a job returned; a stored record is given by its id")
    ended: datetime | None = None
    cleared: bool = Field(default=False, description="somebody has read how it ended, and it is out of view")
    # What it needs to go on.
    unfinished: bool = Field(default=False, description="whether it has work left, which resuming would do")
    resume_with: StudyCall | None = Field(default=None, description="the call, as its task has put it for `resume`")
    terms: JsonValue = Field(default=None, description="a call of the same task with the same terms resumes it")
    runs: list[str] = Field(default_factory=list, description="those that count toward it")
    state: dict[str, JsonValue] = Field(default_factory=dict, description="whatever else its task has noted")
    budget_usd: float | None = Field(default=None, description="for its calls, and those of its parts")
    earlier_usage: Usage = Field(default_factory=Usage, description="of calls from before calls named their operation")

    @property
    def live(self) -> bool:
        return self.status in LIVE

    @property
    def agent(self) -> str:
        """The coding agent whose work it is. It is empty for a person's."""
        return self.author if self.by_agent else ""

    @property
    def call(self) -> StudyCall:
        """What `resume` calls the task with. It is as it was given until the task has begun."""
        return self.resume_with or StudyCall(arguments=self.arguments, options=self.options)

    @property
    def title(self) -> str:
        """What it does, with the ids that it works on."""
        named = [item for each in self.arguments for item in (each if isinstance(each, list) else [each])]
        ids = [item for item in named if isinstance(item, str) and RECORD_ID.fullmatch(item)]
        if self.subject and self.subject not in ids:
            ids.append(f"({self.subject})")
        if len(ids) > _MOST_IDS:
            ids = [f"({len(ids):,})"]
        return " ".join([REGISTRY[self.task].label, *ids])

    @property
    def stopped_for_approval(self) -> bool:
        """Whether it ended before sealed rows. That is no fault, and only a person's word takes it further."""
        return self.error in (AwaitsApproval.code, Declined.code)

    @property
    def waits(self) -> bool:
        """Whether it was cut short with work left, and nobody has dismissed it."""
        return self.unfinished and self.status in ("interrupted", "failed", "cancelled") and not self.cleared
