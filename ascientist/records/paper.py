from pydantic import Field

from ascientist.records.base import Record


class Paper(Record):
    id: str = ""
    title: str
    authors: list[str] = Field(default_factory=list)
    year: int | None = None
    digest: str = Field(default="", description="SHA-256 of the text, by which a paper added twice is known")
