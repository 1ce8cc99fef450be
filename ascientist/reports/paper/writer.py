"""A model writes the paper in three phases: an outline, the sections, and a revision against a checklist."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, Field

from ascientist.errors import BadReply
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.base import Text
from ascientist.records.methods.manuscript import Checked, Manuscript, ManuscriptPart
from ascientist.records.work.call import Step
from ascientist.reports.paper.material import Material
from ascientist.reports.paper.prose import all_problems
from ascientist.text import one_line

R = TypeVar("R", bound=BaseModel)
MAX_SECTIONS = 10
CHECKLIST = (
    "The abstract and the conclusion say what the verdicts say, and no more, also of what is established.",
    "A claim that is rejected, inconclusive, blocked or undone by a rival is reported as plainly as a supported one.",
    "Each reference stands for the quantity, condition and direction that its sentence names.",
    "The method is what the code does, with every symbol defined, and nothing is described that was not run.",
    "What is said of a cited paper is in its title or abstract as given.",
    "Terms are used alike throughout, and no section repeats another.",
    "The limitations cover scale, data, baselines, the audit's flags, unmet checks and open questions.",
)


class Planned(BaseModel):
    heading: Text = Field(description="without a number")
    content: Text = Field(description="what it will say, and which tables, figures and papers it will use")


class Caption(BaseModel):
    name: str
    caption: Text


class Outline(BaseModel):
    title: Text
    sections: list[Planned] = Field(min_length=1)
    captions: list[Caption] = Field(description="for the tables and figures that are listed as needing one")


class Written(BaseModel):
    text: Text


class Rewritten(BaseModel):
    heading: Text
    text: Text = Field(description="the section's whole new text")


class Revision(BaseModel):
    checklist: list[Checked]
    sections: list[Rewritten] = Field(description="only those that must change")


def assembled() -> Manuscript:
    """Makes a paper whose parts all come from the records."""
    headings = ("Introduction", "Related work", "Method", "Results", "Limitations")
    return Manuscript(sections=[ManuscriptPart(heading=heading) for heading in headings])


@dataclass
class Writer:
    agent: Agent
    material: Material
    subject: str
    guidance: str
    keep: Callable[[Manuscript], None]

    def outline(self) -> Manuscript:
        own = {name for source in self.material.sources for name in source.exhibits if ".cell" in name}

        def texts(reply: Outline) -> list[str]:
            return [reply.title, *(each.heading for each in reply.sections), *(each.caption for each in reply.captions)]

        self.agent.tell("Outlining the paper")
        reply, returns = self._ask("outline", 1, Outline, texts)
        skipped = ("abstract", "references", "record of the experiments")
        parts = {one_line(each.heading).lstrip("0123456789. "): each.content for each in reply.sections[:MAX_SECTIONS]}
        return Manuscript(
            model=self.agent.provider.label,
            title=one_line(reply.title),
            sections=[
                ManuscriptPart(heading=name, plan=plan) for name, plan in parts.items() if name.lower() not in skipped
            ],
            captions={each.name: one_line(each.caption) for each in reply.captions if each.name in own},
            sent_back=returns,
        )

    def finish(self, paper: Manuscript) -> None:
        """Writes what is missing, and keeps the manuscript after each step."""
        for at, part in enumerate([*paper.sections, paper.abstract], 1):
            if not part.text:
                self.keep(paper)
                self.agent.tell(f"Writing: {part.heading}")
                reply, returns = self._ask("section", at, Written, lambda reply: [reply.text], paper=paper, part=part)
                part.text = _without_heading(reply.text, part.heading)
                paper.sent_back += returns
        self.keep(paper)
        self.agent.tell("Revising the paper against the checklist")
        try:
            self._revise(paper)
        except BadReply as error:
            self.agent.tell(str(error))
            paper.notes.append("The model gave no usable revision, so the text is its first draft.")
        paper.finished = True
        self.keep(paper)

    def _revise(self, paper: Manuscript) -> None:
        parts = {part.heading.lower(): part for part in (paper.abstract, *paper.sections)}
        left = [problem.advice for part in parts.values() for problem in all_problems(part.text, self.material)]
        values: dict[str, Any] = {"paper": paper, "checklist": CHECKLIST, "left": left}
        reply, returns = self._ask("revision", 1, Revision, lambda reply: [s.text for s in reply.sections], **values)
        paper.checklist, paper.sent_back = reply.checklist, paper.sent_back + returns
        for section in reply.sections:
            if part := parts.get(section.heading.lower().lstrip("# ")):
                new = _without_heading(section.text, part.heading)
                if len(all_problems(new, self.material)) <= len(all_problems(part.text, self.material)):
                    part.text = new

    def _ask(
        self, task: str, iteration: int, schema: type[R], texts: Callable[[R], Sequence[str]], **values: Any
    ) -> tuple[R, list[str]]:
        """Asks until a reply has no problem, or else takes the one with the fewest. Also returns what was sent back."""
        tried: list[tuple[R, list[str]]] = []

        def accept(reply: R) -> R:
            found = [problem.advice for text in texts(reply) for problem in all_problems(text, self.material)]
            tried.append((reply, list(dict.fromkeys(found))))
            if found:
                raise Unusable("\n".join(tried[-1][1][:25]))
            return reply

        step = Step(task=f"paper_{task}", subject=self.subject, iteration=iteration)
        try:
            self.agent.ask(step, schema, accept, material=self.material, guidance=self.guidance, **values)
        except BadReply:
            if not tried:
                raise
        return min(reversed(tried), key=lambda each: len(each[1]))[0], [line for _, lines in tried for line in lines]


def _without_heading(text: str, heading: str) -> str:
    first, _, rest = text.partition("\n")
    return rest.strip() or text if first.strip("#* .0123456789").lower() == heading.lower() else text
