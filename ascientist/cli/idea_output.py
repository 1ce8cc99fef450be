"""An idea as lines for a person."""

from collections.abc import Iterator

from ascientist.records.ideas.idea import Idea, Novelty, Pick, Ranked
from ascientist.text import one_line


def idea_lines(idea: Idea, whole: bool = False, nearest: bool = False) -> Iterator[str]:
    marks = {
        "selected": idea.selected,
        "dismissed": idea.dismissed,
        "cannot be tested here": idea.infeasible,
        f"rated {idea.rating or 0:.2g}": idea.rating,
        f"duplicate of {idea.duplicate_of}": idea.duplicate_of,
        f"replaced by {idea.replaced_by}": idea.replaced_by,
    }
    yield f"{idea.id}  {one_line(idea.name)}" + "".join(f"  [{mark}]" for mark, shown in marks.items() if shown)
    yield f"  {one_line(idea.hypothesis)}"
    if isinstance(idea, Pick):
        yield f"  merit {idea.merit:.2f}: {'; '.join(idea.reasons)}"
    elif isinstance(idea, Ranked):
        lacks = f"; lacks {one_line(', '.join(idea.effort.lacks))}" if idea.effort.lacks else ""
        yield f"  effort {'unknown' if idea.effort.points is None else idea.effort.points}{lacks}"
    elif idea.scores:
        yield f"  {idea.scores}: {one_line(idea.scores.reason)}"
    if whole:
        lineage = [("origin", idea.origin), ("parents", "; ".join(idea.parents)), ("papers", "; ".join(idea.papers))]
        for label, text in [
            *idea.details(),
            ("infeasible", idea.infeasible),
            *lineage,
            ("other fields", "; ".join(idea.extra)),
        ]:
            if text:
                yield f"  {label.lower()}: " + "\n    ".join(filter(None, map(one_line, text.split("\n"))))
    if idea.novelty and (whole or nearest):
        yield from _novelty(idea.novelty)
    for comment in idea.comments:
        yield f"  > {one_line(comment.author)}: {one_line(comment.text)}"


def _novelty(novelty: Novelty) -> Iterator[str]:
    yield f"  Novelty: {novelty.status}. {novelty.explanation}"
    yield from (f"    {why}." for why in novelty.unreached)
    for paper in novelty.nearest:
        facts = ", ".join(filter(None, [str(paper.year or ""), paper.paper or paper.source, paper.url]))
        yield f"    {paper.similarity:.2f}  {one_line(paper.title)} ({facts})"
        if paper.passage:
            yield f"          {one_line(paper.passage)}"
