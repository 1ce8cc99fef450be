"""One idea, as a row of the list and in full."""

import re
from itertools import pairwise

from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.records.work.snapshot import Snapshot
from ascientist.ui import diffs
from ascientist.ui.view import Page

_TEXTS = {
    "name": "Name",
    "hypothesis": "Hypothesis",
    "description": "Description",
    "metric": "Metric",
    "pilot": "Pilot",
}
_LISTS = {"baselines": "Baselines", "resources": "Resources", "codeblocks": "Codeblocks"}
_RELATIVES_SHOWN = 20
_GENERATIONS_SHOWN = 8
_PAPER_CHARACTERS = 200_000


def row(idea: Idea) -> Page:
    return {
        "id": idea.id,
        "name": idea.name[:200],
        "hypothesis": idea.hypothesis[:240],
        "rating": idea.rating,
        "comments": len(idea.comments),
        "selected": idea.selected,
        "dismissed": idea.dismissed,
        "aside": _aside(idea),
    }


def _aside(idea: Idea) -> str:
    if idea.replaced_by:
        return "older version"
    return "duplicate" if idea.duplicate_of else ""


def detail(idea: Idea, now: Snapshot) -> Page:
    parents = [now.ideas[id] for id in idea.parents if id in now.ideas]
    earlier = parents[0] if len(parents) == 1 and parents[0].replaced_by else None
    scores = idea.scores
    novelty = idea.novelty
    return {
        **idea.model_dump(mode="json", include={"id", "name", "hypothesis", "selected", "dismissed", "ratings"}),
        **idea.model_dump(mode="json", include={"comments", "origin", "created", "replaced_by", "duplicate_of"}),
        "sections": [pair for pair in idea.sections() if pair[1] not in (idea.name, idea.hypothesis)],
        "exploration": idea.pattern.exploration if idea.pattern else None,
        "form": form(idea),
        "papers": [{"id": id, "name": now.papers[id].title} for id in idea.papers if id in now.papers],
        "ancestors": _ancestors(idea, now),
        "children": _named([other for other in now.ideas.values() if idea.id in other.parents]),
        "duplicates": _named([other for other in now.ideas.values() if other.duplicate_of == idea.id]),
        "experiments": [{"id": e.id, "name": e.title} for e in now.experiments.values() if e.idea == idea.id],
        "changes": {"from": earlier.id, "fields": _changes(earlier, idea)} if earlier else None,
        "scores": f"{str(scores).capitalize()}, each of 5. {scores.reason}" if scores else None,
        "novelty": {**novelty.model_dump(mode="json"), "explanation": novelty.explanation} if novelty else None,
    }


def paper_text(paper: Paper, text: str) -> Page:
    """A source paper's text, as paragraphs under its headings."""
    shown = text[:_PAPER_CHARACTERS]
    titles = {section.start: f"{section.number} {section.title}".strip() for section in paper.sections}
    parts = []
    for start, end in pairwise(sorted({0, len(shown), *(start for start in titles if start < len(shown))})):
        body, title = shown[start:end].strip(), titles.get(start, "")
        first, _, rest = body.partition("\n")
        if title and title.casefold().split() == first.casefold().strip("# ").split():
            body = rest.strip()
        parts.append({"title": title, "paragraphs": [part for part in re.split(r"\n\s*\n", body) if part.strip()]})
    return {"parts": parts, "cut": len(text) > len(shown)}


def form(idea: Idea) -> list[Page]:
    """The fields that can be edited, as text. A list has an item on each line."""
    texts = {key: getattr(idea, key) for key in _TEXTS} | {key: "\n".join(getattr(idea, key)) for key in _LISTS}
    return [
        {"key": key, "label": label, "text": texts[key], "list": key in _LISTS}
        for key, label in (_TEXTS | _LISTS).items()
    ]


def from_form(texts: dict[str, str]) -> dict[str, str | list[str]]:
    return {
        key: [line.strip() for line in text.splitlines() if line.strip()] if key in _LISTS else text.strip()
        for key, text in texts.items()
    }


def _changes(old: Idea, new: Idea) -> list[Page]:
    def texts(idea: Idea) -> dict[str, str]:
        variables = "\n".join(f"{kind}: {'; '.join(names)}" for kind, names in idea.variables or () if names)
        return {field["label"]: field["text"] for field in form(idea)} | {"Variables": variables}

    before = texts(old)
    return [
        {"label": label, "parts": diffs.words(before[label], text)}
        for label, text in texts(new).items()
        if text != before[label]
    ]


def _ancestors(idea: Idea, now: Snapshot, depth: int = 0) -> list[Page]:
    """The lineage, parents first, each followed by its own."""
    if depth >= _GENERATIONS_SHOWN:
        return []
    found: list[Page] = []
    for parent in [now.ideas[id] for id in idea.parents if id in now.ideas]:
        found.append({"id": parent.id, "name": parent.name, "depth": depth, "origin": parent.origin})
        if len(found) < _RELATIVES_SHOWN:
            found += _ancestors(parent, now, depth + 1)
    return found[:_RELATIVES_SHOWN]


def _named(ideas: list[Idea]) -> list[Page]:
    return [{"id": idea.id, "name": idea.name, "origin": idea.origin} for idea in ideas[:_RELATIVES_SHOWN]]
