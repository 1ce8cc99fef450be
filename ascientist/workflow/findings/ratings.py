"""A person's ratings and vetoes of a finding."""

from typing import Any, get_args

from ascientist.errors import AscientistError, InputError, suggest
from ascientist.records.runs.rating import Novelty, Rating, Soundness
from ascientist.records.runs.run import Run
from ascientist.store.folder import Store
from ascientist.text import typed
from ascientist.workflow.context.people import signature
from ascientist.workflow.context.run_status import latest_run
from ascientist.workflow.findings.run_reports import write_reports


def rate_finding(store: Store, id: str, soundness: str | None, novelty: str | None, author: str | None) -> Run:
    given = {}
    for scale, value, allowed in (("soundness", soundness, Soundness), ("novelty", novelty, Novelty)):
        if value is not None:
            given[scale] = " ".join(value.lower().replace("_", " ").replace("-", " ").split())
            if given[scale] not in get_args(allowed):
                raise InputError(f'"{value}" is no rating of {scale}; {suggest(value, get_args(allowed))}')
    if not given:
        raise InputError("Give a rating of soundness, of novelty, or both.")
    return _judge(store, id, author, given)


def veto(store: Store, id: str, reason: str | None, author: str | None) -> Run:
    return _judge(store, id, author, {"veto": None if reason is None else typed(reason, "reason for the veto")})


def _judge(store: Store, id: str, author: str | None, changes: dict[str, Any]) -> Run:
    """Changes this person's own rating, and no other."""
    name = signature(author)
    with store.runs.editing(latest_run(store, id).id) as run:
        if run.status != "completed":
            raise InputError(f"{run.id} has no finding to judge until it has completed a stage.")
        own = next((rating for rating in run.reviews if rating.author == name), Rating(author=name))
        own = Rating(**own.model_dump(exclude={"time"}) | changes)
        run.reviews = [rating for rating in run.reviews if rating.author != name]
        if own.soundness or own.novelty or own.veto:
            run.reviews.append(own)
    try:
        write_reports(store, run)
    except AscientistError as error:
        raise AscientistError(f"Your judgement is saved, but the report does not show it. {error}") from error
    return run
