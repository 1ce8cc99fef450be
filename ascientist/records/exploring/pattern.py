"""What an idea from a table claims, in the form that is tested."""

from pydantic import Field

from ascientist.records.base import Record
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.design import Design
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.claim_answers import claim_relation


class Pattern(Record):
    exploration: str = Field(pattern=r"^(exploration-\d+)?$", description="empty until that is stored")
    design: Design
    claim: Claim
    estimate: float | None = Field(default=None, description="in the open rows, positive where it favours the claim")
    negligible: float = Field(default=0.0, description="an effect too small to matter, in the estimate's units")
    seen: str = Field(default="", description="what the open rows show, in words")
    limits: list[str] = Field(default_factory=list, description="for its plan")
    flips: list[str] = Field(default_factory=list, description="of its sign, within groups of the open rows")
    cautions: list[str] = Field(
        default_factory=list, description="those, and what other analyses of the open rows show"
    )
    picture: str = Field(default="", pattern=r"^(plot-\d+\.svg)?$", description="in the exploration's folder")

    def plan(self) -> Plan:
        """Its title and hypothesis are computed, so that no model's words can claim more than is tested."""
        words = claim_relation(self.claim)
        prose = {"title": words.removesuffix("."), "hypothesis": words, "limits": self.limits}
        return Plan.model_validate({"version": 2, **prose, "design": self.design.model_dump(), "claims": [self.claim]})
