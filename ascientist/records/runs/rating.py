"""A person's judgement of a finding, on the rubric of CodeScientist's external review."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from ascientist.records.base import Record, now

Soundness = Literal["clearly sound", "likely sound", "minor concerns", "unsound"]
Novelty = Literal["highly novel", "significant incremental", "minor incremental", "not novel"]


class Rating(Record):
    author: str
    soundness: Soundness | None = None
    novelty: Novelty | None = None
    veto: str | None = Field(default=None, description="the reason")
    time: datetime = Field(default_factory=now)
