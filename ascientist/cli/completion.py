"""The ids that a shell offers at the Tab key, each with its title."""

import re
from collections.abc import Callable, Iterable

import typer

from ascientist.api import Study
from ascientist.errors import AscientistError
from ascientist.text import one_line

Offers = list[tuple[str, str]]


def idea_ids(ctx: typer.Context, incomplete: str) -> Offers:
    return _offer(ctx, incomplete, lambda study: ((idea.id, idea.name) for idea in study.ideas()))


def work_ids(ctx: typer.Context, incomplete: str) -> Offers:
    def work(study: Study) -> Offers:
        experiments = [(experiment.id, experiment.title) for experiment in study.experiments()]
        return experiments + [(run.id, run.plan.title) for run in study.status()]

    return _offer(ctx, incomplete, work)


def _offer(ctx: typer.Context, start: str, find: Callable[[Study], Iterable[tuple[str, str]]]) -> Offers:
    try:
        found = find(Study(ctx.params.get("folder") or ".", quiet=True))
    except (AscientistError, OSError):
        return []
    # Some shells evaluate what they are given, and a title may be a model's or a stranger's.
    return [(id, re.sub(r"[^\w ,.-]", "", one_line(title))[:80]) for id, title in found if id.startswith(start)]
