"""A coding agent's request to open sealed rows, and a person's answer."""

import shlex
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import Field

from ascientist.records.base import Record, now

# The full stage is scored on sealed rows. A pilot sees some if its plan splits the table anew, or uses all of it.
Opening = Literal["pilot", "full"]


class Approval(Record):
    agent: str
    stage: Opening
    plan: int = Field(description="the version of the plan that it holds for")
    code: int = Field(description="the version of the code; 0 for a pilot, whose code may yet be repaired")
    what: str = Field(description="what would be opened, in words")
    operation: str | None = Field(default=None, description="the work that goes on when it is granted")
    time: datetime = Field(default_factory=now)
    granted: bool | None = Field(default=None, description="None until a person has answered")
    answered_by: str = ""
    reason: str = Field(default="", description="for declining")

    def standing(self, run: str, study: Path) -> str:
        """Says why the run does not go on, while the request is not granted."""
        if self.granted is False:
            return f"{self.answered_by} declined to open sealed rows for {run}: {self.reason}"
        which = shlex.join([run, "--study", str(study)])
        return (
            f"{run} waits for a person's approval. {self.what} The researcher can approve that in the workbench, or "
            f"with `ascientist approve {which}`. The work then goes on by itself. To wait: `ascientist wait {which}`."
        )

    def granting(self) -> str:
        stage = "full stage" if self.stage == "full" else "pilot"
        return f"{self.answered_by} approved the opening of sealed rows for its {stage}."
