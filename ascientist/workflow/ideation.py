"""Generating ideas from the study's papers."""

from ascientist.errors import InputError
from ascientist.ideas.ideator import IDEAS_PER_CALL, propose
from ascientist.ideas.pairs import next_pair
from ascientist.records.idea import Idea
from ascientist.text import read_text
from ascientist.workflow.ideas import keep
from ascientist.workflow.workspace import Workspace

MAX_IDEAS = 1000


def generate_ideas(workspace: Workspace, count: int, guidance: str = "") -> list[Idea]:
    """Each call's ideas are stored as they come, so an error part of the way loses none."""
    if not 1 <= count <= MAX_IDEAS:
        raise InputError(f"The number of ideas must be from 1 to {MAX_IDEAS:,}.")
    store, agent, resources = workspace.store, workspace.agent("ideator"), workspace.resources()
    papers = store.papers.all()
    if not papers:
        raise InputError("This study has no papers to draw ideas from. Add some with `ascientist papers add FILE...`.")
    made: list[Idea] = []
    while len(made) < count:
        earlier = store.ideas.all()
        pair = next_pair(papers, earlier)
        workspace.progress.step("Drawing ideas from " + " and ".join(f'"{paper.title}"' for paper in pair))
        texts = [(paper, read_text(store.paper_text(paper.id), limit_mb=100)) for paper in pair]
        for idea in propose(agent, texts, min(IDEAS_PER_CALL, count - len(made)), earlier, resources, guidance):
            made.append(keep(store, idea))
            workspace.progress.step(f"{idea.id}: {idea.name}")
    return made
