"""A paper's words. Its numbers are references, which are filled in each time that it is set."""

from pydantic import Field

from ascientist.records.base import Record


class ManuscriptPart(Record):
    heading: str
    plan: str = ""
    text: str = Field(default="", description="empty where it is to be assembled from the records")


class Checked(Record):
    item: int = Field(description="its number in the checklist")
    finding: str
    held: bool = Field(description="whether it held before the revision")


class Manuscript(Record):
    model: str = ""
    basis: str = Field(default="", description="a digest of the notebooks and verdicts that it was written from")
    guidance: str = ""
    title: str = ""
    abstract: ManuscriptPart = Field(default_factory=lambda: ManuscriptPart(heading="Abstract"))
    sections: list[ManuscriptPart]
    captions: dict[str, str] = Field(default_factory=dict)
    checklist: list[Checked] = Field(default_factory=list)
    sent_back: list[str] = Field(default_factory=list, description="each problem that was returned to the model")
    notes: list[str] = Field(default_factory=list)
    finished: bool = False
