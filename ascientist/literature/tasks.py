"""Scientist-Bench's task files: reading one, and making one from a paper."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from ascientist.errors import InputError
from ascientist.literature.reading import REFERENCES, PaperReading, letters
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.base import Text, faults
from ascientist.records.methods.task import Reference, Task
from ascientist.records.work.call import Step
from ascientist.text import read_json, shorten

CHOSEN = 15
MASK = "the proposed model"
WEIGHTS = {"frequency": 0.3, "location": 0.25, "depth": 0.25, "influence": 0.2}
_BACKGROUND = re.compile(r"introduction|related|background|conclusion|abstract|prior work|^$", re.IGNORECASE)


class Weighed(BaseModel):
    number: int = Field(description="in the list of references")
    title: Text = Field(description="copied from its entry")
    type: Literal["methodological", "component", "conceptual"]
    usage: Text = Field(description="what the paper takes from it")
    depth: Literal[1, 2, 3, 4, 5] = Field(description="how closely the paper discusses it")
    influence: Literal[1, 2, 3, 4, 5] = Field(description="how much the method rests on it")


class Drafted(BaseModel):
    method_names: list[str] = Field(description="every name and abbreviation that the paper coins for its own method")
    references: list[Weighed] = Field(min_length=1)
    task1: Text
    task2: Text


def read_task(path: Path) -> Task:
    try:
        return Task.model_validate(read_json(path, 5))
    except ValidationError as error:
        raise InputError(f"{path} is no Scientist-Bench task: {faults(error)[0][1]}") from error


def make_task(agent: Agent, reading: PaperReading) -> Task:
    paper = reading.paper
    if not paper.references:
        raise InputError(f'No list of references was found in "{paper.title}". Give its PDF or its whole LaTeX source.')
    cited = [citations(reading, number, entry) for number, entry in enumerate(paper.references, 1)]

    def accept(reply: Drafted) -> Drafted:
        for each in reply.references:
            in_range = 1 <= each.number <= len(cited)
            if not in_range or letters(each.title) not in letters(paper.references[each.number - 1]):
                raise Unusable(
                    f'Reference {each.number} does not have the title "{each.title}". Copy it from the list.'
                )
        return reply

    text = shorten(reading.text, 2 * agent.settings.models.paper_characters)
    step = Step(task="task", subject=paper.title)
    reply = agent.ask(step, Drafted, accept, text=text, references=list(zip(paper.references, cited, strict=True)))
    names = [paper.title, *reply.method_names]
    weighed = {each.number: each for each in reply.references}.values()
    ranked = sorted(((_impact(each, cited), each) for each in weighed), key=lambda pair: -pair[0])[:CHOSEN]
    references = [
        {"reference": each.title, "rank": rank, "score": score, "type": [each.type], "usage": masked(each.usage, names)}
        for rank, (score, each) in enumerate(ranked, 1)
    ]
    return Task(
        instance_id="_".join(re.findall(r"[a-z0-9]+", paper.title.lower())[:4]),
        target=paper.title,
        abstract=paper.abstract,
        url=f"https://arxiv.org/abs/{paper.arxiv}" if paper.arxiv else paper.url,
        source_papers=[*map(Reference.model_validate, references)],
        task1=masked(reply.task1, names),
        task2=masked(reply.task2, names),
    )


def masked(text: str, names: Sequence[str]) -> str:
    patterns = [
        r"[\s-]*".join(map(re.escape, re.split(r"[\s-]+", name.strip()))) for name in names if len(name.strip()) > 1
    ]
    any_name = "|".join(sorted(patterns, key=len, reverse=True))
    return re.sub(
        rf"(?i)(?:\b(?:the|an?) )?(?<!\w)(?:{any_name})s?(?!\w)(?: \((?:{any_name})s?\))?(?: model\b)?", MASK, text
    )


def citations(reading: PaperReading, number: int, entry: str) -> list[str]:
    """The section of each place that cites the entry, by its number or by its first author and year."""
    sections = reading.paper.sections
    first = re.split(r",| and |(?<=\w\w)\. ", re.sub(r"^\W*\d+\W*", "", entry))[0].split()
    surname = next((word for word in reversed(first) if len(word.strip(".")) > 1), "")
    years = "|".join(re.findall(r"\b(?:19|20)\d\d(?=[a-z]?\b(?!\.\d))", entry))
    places = [
        found.start()
        for found in re.finditer(r"\[(\d{1,3}(?:\s*[,\u2013-]\s*\d{1,3})*)\]", reading.text)
        for low, high in re.findall(r"(\d+)(?:\s*[\u2013-]\s*(\d+))?", found[1])
        if int(low) <= number <= int(high or low)
    ]
    if surname and years:
        by_name = rf"\b{re.escape(surname)}(?:\s+et\s+al\.?|\s+(?:and|&)\s+[\w-]+)?,?\s+\(?(?:{years})"
        places += [found.start() for found in re.finditer(by_name, reading.text)]
    titles = [next((s.title for s in reversed(sections) if s.start <= at), "") for at in places]
    return [title for title in titles if not REFERENCES.fullmatch(title)]


def _impact(weighed: Weighed, cited: Sequence[list[str]]) -> float:
    own = cited[weighed.number - 1]
    parts = {
        "frequency": len(own) / max(1, *map(len, cited)),
        "location": min(1.0, sum(0.2 if _BACKGROUND.search(title) else 0.5 for title in set(own))),
        "depth": (weighed.depth - 1) / 4,
        "influence": (weighed.influence - 1) / 4,
    }
    return round(sum(WEIGHTS[name] * value for name, value in parts.items()), 3)
