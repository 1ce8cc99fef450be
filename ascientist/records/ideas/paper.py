from pydantic import Field

from ascientist.records.base import Record


class Section(Record):
    title: str = Field(description="as printed, without its number")
    number: str = ""
    level: int = 1
    start: int = Field(default=0, description="where its heading stands in the paper's text")


class Paper(Record):
    id: str = ""
    title: str
    authors: list[str] = Field(default_factory=list)
    year: int | None = None
    digest: str = Field(default="", description="SHA-256 of the text, by which a paper added twice is known")
    abstract: str = ""
    venue: str = ""
    doi: str = ""
    arxiv: str = ""
    pmid: str = ""
    url: str = ""
    pdf_url: str = Field(default="", description="an open copy")
    catalogued: bool = Field(default=False, description="its details come from a library or a service, not its pages")
    full_text: bool = Field(default=True, description="False where only its title and abstract are known")
    sections: list[Section] = Field(default_factory=list)
    references: list[str] = Field(default_factory=list)

    @property
    def identifier(self) -> str:
        """What `papers add` takes to fetch it, or nothing."""
        if self.arxiv:
            return f"arXiv:{self.arxiv}"
        if self.doi:
            return self.doi
        return f"PMID:{self.pmid}" if self.pmid else self.url


class Passage(Record):
    section: str
    text: str


class Hit(Paper):
    """One of the study's papers, with the passages that answer a search."""

    passages: list[Passage]


class Found(Paper):
    """A paper that scholarly services returned. It has an id only if the study has it."""

    services: list[str]
