"""Which papers to read together."""

from collections import Counter
from collections.abc import Sequence

from ascientist.records.idea import Idea
from ascientist.records.paper import Paper


def next_pair(papers: Sequence[Paper], ideas: Sequence[Idea]) -> list[Paper]:
    """The paper with the fewest ideas so far, and the one that it has least often been read with."""
    uses = Counter(paper for idea in ideas for paper in idea.papers)
    first = min(papers, key=lambda paper: uses[paper.id])
    together = Counter(paper for idea in ideas if first.id in idea.papers for paper in idea.papers)
    others = [paper for paper in papers if paper.id != first.id]
    if not others:
        return [first]
    return [first, min(others, key=lambda paper: (together[paper.id], uses[paper.id]))]
