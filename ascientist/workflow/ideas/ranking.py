"""Less to read: the shortlist, the rank by effort, the map, and the search for prior work. None calls a model."""

import json
from collections.abc import Sequence
from typing import Any

from ascientist.errors import InputError
from ascientist.ideas import novelty
from ascientist.ideas.effort import effort
from ascientist.ideas.map import Place, lay_out
from ascientist.ideas.shortlist import shortlist as pick
from ascientist.ideas.words import gist
from ascientist.records.ideas.idea import Idea, Neighbour, Novelty, Pick, Ranked, covers_every_field
from ascientist.records.ideas.paper import Paper
from ascientist.store import files
from ascientist.workflow.context.workspace import Workspace

_RETRIEVED = 10  # from each source


def shortlist(workspace: Workspace, count: int) -> list[Pick]:
    if count < 1:
        raise InputError("A shortlist needs at least 1 idea.")
    store = workspace.store
    ideas = store.ideas.all()
    finished = {run.experiment for run in store.runs.all() if run.status == "completed"}
    tested = {
        experiment.idea for experiment in store.experiments.all() if experiment.id in finished and experiment.idea
    }
    return pick(ideas, count, tested, workspace.resources()) if ideas else []


def rank_ideas(workspace: Workspace) -> list[Ranked]:
    ideas = workspace.store.ideas.all()
    resources = workspace.resources()
    ranked = [Ranked(**dict(i), effort=effort(i, resources)) for i in ideas if i.is_open and not i.duplicate_of]
    return sorted(ranked, key=lambda idea: (idea.effort.points is None, idea.effort.points, len(idea.effort.lacks)))


def idea_map(workspace: Workspace) -> dict[str, Place]:
    path = workspace.folder / ".cache" / "map.json"
    ideas = workspace.store.ideas.all()
    try:
        places = {id: (float(x), float(y)) for id, (x, y) in json.loads(path.read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        places = {}
    if places.keys() != {idea.id for idea in ideas}:
        workspace.progress.step("Placing the ideas on the map")
        places = lay_out(ideas, places) if ideas else {}
        files.write(path, json.dumps(places))
    return places


def check_novelty(workspace: Workspace, ids: Sequence[str]) -> list[Idea]:
    from ascientist.literature.services import find
    from ascientist.literature.services.web import Web
    from ascientist.workflow.papers.library import shelf_of
    from ascientist.workflow.papers.search import Library

    store = workspace.store
    ideas = [store.ideas.get(id) for id in dict.fromkeys(ids)]
    library = Library(workspace)
    shelf = shelf_of(store)
    web = Web(store.folder / ".cache" / "services", stale_replies=False)  # an old answer is no check of today's work

    def embed(texts: Sequence[str]) -> Any:
        return library.embedder.embed(texts) if library.embedder and texts[1:] else None

    checked = []
    for idea in ideas:
        query = novelty.query(idea)
        workspace.progress.step(f'Searching for work like {idea.id}: "{query}"')
        own = {
            hit.id: _neighbour(hit, "this study", hit.passages[0].text)
            for hit in library.search(gist(idea), _RETRIEVED)
        }
        answers = find(web, query, _RETRIEVED, sparing=True)
        others = []
        for found in answers.papers:
            known = shelf.known(found)
            found.id = known.id if known else ""
            if found.id not in own:
                others.append(_neighbour(found, ", ".join(found.services), found.abstract))
        result = Novelty(
            status="checked" if covers_every_field(answers.reached) else "not checked",
            query=query,
            reached=answers.reached,
            unreached=list(answers.failures.values()),
            nearest=novelty.nearest(idea, [*own.values(), *others], embed),
        )
        with store.ideas.editing(idea.id) as stored:
            stored.novelty = result
        checked.append(stored)
    return checked


def _neighbour(paper: Paper, source: str, passage: str) -> Neighbour:
    url = paper.url
    if not url and paper.doi:
        url = f"https://doi.org/{paper.doi}"
    return Neighbour(
        title=paper.title, year=paper.year, url=url, paper=paper.id, source=source, passage=passage, similarity=0
    )
