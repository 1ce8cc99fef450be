"""Hypotheses about a table become ideas, each with its claim and its plot."""

import textwrap
from collections.abc import Sequence
from itertools import count

from ascientist.experiments.explorer.hypotheses import Vetted
from ascientist.records.exploring.exploration import TableExploration
from ascientist.records.exploring.pattern import Pattern
from ascientist.records.ideas.idea import Idea
from ascientist.records.runs.claim_answers import claim_relation
from ascientist.reports.picture import svg
from ascientist.reports.readable import readable_figure
from ascientist.store import files
from ascientist.store.explorations import ExplorationFiles
from ascientist.store.folder import Store
from ascientist.workflow.ideas.storage import keep


def alike(store: Store, exploration: TableExploration) -> list[TableExploration]:
    """Lists the explorations that have the same open rows, with this one as it is given."""
    stored = [each for each in ExplorationFiles(store).all() if each.use == exploration.use]
    return [exploration if each.id == exploration.id else each for each in stored]


def ideas_of(store: Store, exploration: TableExploration) -> list[Idea]:
    """Lists the ideas of all explorations that have the same open rows."""
    ids = {each.id for each in alike(store, exploration)}
    return [idea for idea in store.ideas.all() if idea.pattern and idea.pattern.exploration in ids]


def keep_ideas(store: Store, exploration: TableExploration, found: Sequence[Vetted], author: str) -> list[Idea]:
    """Gives an idea for each. One that the study has already is not made again."""
    known = {_key(idea.pattern): idea for idea in ideas_of(store, exploration) if idea.pattern and not idea.replaced_by}
    ideas = {}
    for vetted in found:
        key = _key(vetted.pattern)
        if key not in known:
            origin = f"from {exploration.table}, by {author}"
            known[key] = keep(store, Idea.model_validate({**fields_of(store, vetted), "origin": origin}))
        ideas[key] = known[key]
    return list(ideas.values())


def fields_of(store: Store, vetted: Vetted) -> dict[str, object]:
    """Gives an idea's fields, and writes its plot."""
    pattern = vetted.pattern
    if vetted.figure and vetted.figure["data"]:
        folder = ExplorationFiles(store).folder(pattern.exploration)
        pattern.picture = next(name for number in count(1) if not (folder / (name := f"plot-{number}.svg")).exists())
        files.write(folder / pattern.picture, svg(readable_figure(pattern.plan(), vetted.figure)))
    words = claim_relation(pattern.claim)
    name = textwrap.shorten(words.removesuffix("."), 120, placeholder=" ...")
    return {"name": name, "hypothesis": words, "description": vetted.reason, "pattern": pattern}


def _key(pattern: Pattern) -> str:
    claim = pattern.claim.model_copy(update={"adjust": sorted(pattern.claim.adjust)})
    return claim.model_dump_json() + pattern.design.model_dump_json()
