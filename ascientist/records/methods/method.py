"""A method: the way from reference papers to an implemented idea, its ablations and its paper."""

from datetime import datetime
from statistics import fmean
from typing import Literal, get_args

from pydantic import Field

from ascientist.records.base import Record, Text, now
from ascientist.records.ideas.idea import Comment

StepName = Literal["repositories", "idea", "concepts", "plan", "pilot", "full", "ablations", "judge", "paper"]
STEPS: tuple[StepName, ...] = get_args(StepName)
CRITERIA = ("recency", "popularity", "documentation", "relevance", "citations")


def short(commit: str) -> str:
    return commit.removeprefix("sha256:")[:12]


class Repository(Record):
    name: str
    source: str = Field(description="its address or folder")
    found_by: Literal["given", "link", "search"]
    about: str = ""
    references: list[str] = Field(default_factory=list, description="the papers that link to it, or that it names")
    stars: int | None = None
    changed: datetime | None = None
    commit: str = Field(default="", description="or, for a folder that is not in git, sha256: and its digest")
    licence: str = ""
    folder: str = Field(default="", description="its text files as of that commit, in the study")
    scores: dict[str, float] = Field(default_factory=dict, description="from 0 to 1; one that is unknown is left out")
    chosen: bool = False
    added: list[str] = Field(default_factory=list, description="the papers that were added because it names them")
    problem: str = ""

    @property
    def score(self) -> float:
        """Its mean score, with relevance doubled: the most popular repositories suit no method in particular."""
        weights = [2 if name == "relevance" else 1 for name in self.scores]
        return fmean(self.scores.values(), weights) if self.scores else 0.0


class InPaper(Record):
    paper: str
    section: str
    quote: str = Field(description="checked to stand in the paper's text")


class InCode(Record):
    repository: str
    commit: str
    path: str
    lines: tuple[int, int]
    excerpt: str = Field(description="read from the file, not from the model's reply")

    def __str__(self) -> str:
        return f"{self.repository} at {short(self.commit)}, {self.path}, lines {self.lines[0]} to {self.lines[1]}"


class Concept(Record):
    name: str
    definition: str
    without: str | None = Field(default=None, description="for a mechanism: what is done when it is switched off")
    search: str = ""
    formula: str = Field(default="", description="in the model's words")
    in_paper: InPaper | None = None
    in_code: InCode | None = None
    notes: str = ""

    def details(self) -> list[tuple[str, str]]:
        paper, code = self.in_paper, self.in_code
        found = {
            "Definition": self.definition,
            "A mechanism; without it": self.without or "",
            "Formula": self.formula,
            "In a paper": f'{paper.paper}, {paper.section or "its text"}: "{paper.quote}"' if paper else "Not found.",
            "In code": str(code) if code else "Not found.",
            "Notes": self.notes,
        }
        return [(label, text) for label, text in found.items() if text]


class Development(Record):
    data: Text = Field(description="which data, how it is read, prepared and batched")
    model: Text = Field(description="the architecture, and where each concept goes")
    training: Text = Field(description="loss, optimiser and schedule, for a prototype and in full")
    testing: Text = Field(description="baselines, metrics, and what would count against the idea")


class ConceptCheck(Record):
    concept: str
    finding: Text = Field(description="what the code does, and for a fault what to change")
    status: Literal["faithful", "deviates", "missing"]
    cell: int | None = Field(description="where the concept is, or null if it is missing")


class Advice(Record):
    iteration: int
    checks: list[ConceptCheck]

    @property
    def faults(self) -> list[ConceptCheck]:
        return [check for check in self.checks if check.status != "faithful"]


class Reason(Record):
    cell: int
    reason: Text


class Score(Record):
    reasons: list[Reason] = Field(min_length=1)
    score: Literal[1, 2, 3, 4, 5]


class FollowUp(Record):
    title: str
    idea: str | None = Field(default=None, description="None for the knock-outs")
    experiment: str | None = None
    problem: str = ""
    challenge_problem: str = Field(default="", description="why its challenge failed, which is then not tried again")


class Remark(Comment):
    step: StepName


class Method(Record):
    id: str = ""
    title: str
    references: list[str]
    instruction: str = Field(default="", description="the researcher's idea, as they wrote it")
    guidance: str = Field(default="", description="for every step")
    given_idea: str | None = None
    given_repositories: list[str] = Field(default_factory=list)
    withheld: list[str] = Field(default_factory=list, description="the title and ids of a paper that no agent may see")
    created: datetime = Field(default_factory=now)
    status: Literal["waiting", "running", "completed", "infeasible", "failed"] = "waiting"
    reason: str = ""
    done: list[StepName] = Field(default_factory=list)
    notes: dict[StepName, list[str]] = Field(default_factory=dict)
    comments: list[Remark] = Field(default_factory=list)
    repositories: list[Repository] = Field(default_factory=list)
    idea: str | None = None
    concepts: list[Concept] = Field(default_factory=list)
    development: Development | None = None
    experiment: str | None = None
    run: str | None = None
    advice: list[Advice] = Field(default_factory=list)
    follow_ups: list[FollowUp] = Field(default_factory=list)
    scores: list[Score] = Field(default_factory=list)
    paper: str | None = None

    @property
    def papers(self) -> list[str]:
        return list(dict.fromkeys([*self.references, *(paper for each in self.repositories for paper in each.added)]))

    @property
    def correctness(self) -> float | None:
        """The judges' mean, from 1 to 5."""
        return round(fmean(each.score for each in self.scores), 2) if self.scores else None

    @property
    def next(self) -> StepName | None:
        return next((step for step in STEPS if step not in self.done), None)

    def said(self, *steps: StepName) -> list[str]:
        """What the researchers want of these steps."""
        comments = [f"{each.author}: {each.text}" for each in self.comments if each.step in steps]
        return [self.guidance, *comments] if self.guidance else comments

    def undo(self, step: StepName) -> None:
        """Forgets this step and those after it. The ideas, experiments and runs that they made stay in the study."""
        for later in STEPS[STEPS.index(step) :]:
            self.notes.pop(later, None)
            self.done = [each for each in self.done if each != later]
            for name in _MADE[later]:
                setattr(self, name, Method.model_fields[name].get_default(call_default_factory=True))


_MADE = {
    "repositories": ["repositories"],
    "idea": ["idea"],
    "concepts": ["concepts"],
    "plan": ["development", "experiment"],
    "pilot": ["run", "advice"],
    "full": [],
    "ablations": ["follow_ups"],
    "judge": ["scores"],
    "paper": ["paper"],
}
