"""A person's ratings, vetoes and comments on a finding."""

from typing import Any, get_args

from ascientist.errors import AscientistError, InputError, suggest
from ascientist.records.ideas.idea import Comment
from ascientist.records.runs.rating import Novelty, Rating, Soundness
from ascientist.records.runs.run import Run
from ascientist.store.folder import Store
from ascientist.text import typed
from ascientist.workflow.context.people import signature
from ascientist.workflow.context.run_status import latest_run, runs_of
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


def comment_on_finding(store: Store, id: str, text: str, author: str | None) -> Run:
    comment = Comment(author=signature(author), text=typed(text, "comment"))
    with store.runs.editing(completed_run(store, id).id) as run:
        run.comments.append(comment)
    show_in_reports(store, run, "Your comment")
    return run


def completed_run(store: Store, id: str) -> Run:
    """The run with this id, or the latest of this experiment's that have a finding."""
    if completed := [run for run in runs_of(store, id) if run.status == "completed"]:
        return completed[-1]
    run = latest_run(store, id)
    raise InputError(f"{run.id} has no finding until it has completed a stage. Its state is: {run.outcome()}.")


def show_in_reports(store: Store, run: Run, what: str) -> None:
    """Writes the reports again, unless the run has gone on to another stage, which ends by writing them."""
    if run.status != "completed":
        return
    try:
        write_reports(store, run)
    except AscientistError as error:
        raise AscientistError(f"{what} is saved, but the report does not show it. {error}") from error


def _judge(store: Store, id: str, author: str | None, changes: dict[str, Any]) -> Run:
    """Changes this person's own rating, and no other."""
    name = signature(author)
    with store.runs.editing(latest_run(store, id).id) as run:
        if run.status != "completed":
            raise InputError(f"{run.id} has no finding to judge yet. Run its pilot first.")
        own = next((rating for rating in run.reviews if rating.author == name), Rating(author=name))
        own = Rating(**own.model_dump(exclude={"time"}) | changes)
        run.reviews = [rating for rating in run.reviews if rating.author != name]
        if own.soundness or own.novelty or own.veto:
            run.reviews.append(own)
    show_in_reports(store, run, "Your judgement")
    return run
