"""What a researcher does to a run: cancel it, take it up, hint, rate and veto."""

import time
from collections.abc import Sequence
from contextlib import closing
from itertools import takewhile
from typing import Any, get_args

from ascientist.errors import AscientistError, InputError, suggest
from ascientist.records.idea import Comment
from ascientist.records.rating import Novelty, Rating, Soundness
from ascientist.records.run import Batch, Run
from ascientist.store.folder import Store
from ascientist.text import typed
from ascientist.workflow.context.people import signature
from ascientist.workflow.context.run_status import all_runs, runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery import campaign_files
from ascientist.workflow.operations import jobs, orders

_SECONDS_TO_STOP = 60


def cancel(store: Store, ids: Sequence[str], wait: bool) -> list[Run]:
    """Returns the runs that were under way."""
    named_jobs = [jobs.as_it_stands(store, store.jobs.get(id)) for id in ids if store.jobs.number(id)]
    named_runs = [run for id in ids if not store.jobs.number(id) for run in runs_of(store, id)]
    # Jobs first, so that none that waits takes the place of a run that stops.
    live = [job.id for job in reversed(named_jobs if ids else jobs.all_jobs(store)) if job.live]
    running = [run.id for run in (named_runs if ids else all_runs(store)) if run.status == "running"]
    if not ids and campaign_files.under_way(store.folder):
        campaign_files.cancel_request(store.folder).touch()
    for id in [*live, *running]:
        store.cancel_request(id).touch()
    deadline = time.monotonic() + _SECONDS_TO_STOP
    while wait and (busy := [id for id in [*live, *running] if _at_work(store, id)]):
        if time.monotonic() > deadline:
            raise AscientistError(f"{', '.join(busy)} will stop, but has not yet. `ascientist status` shows when.")
        time.sleep(0.1)
    for order in () if ids else orders.waiting(store.folder):
        order.close(store.folder)
    return [runs_of(store, id)[0] for id in dict.fromkeys(running)]


def _at_work(store: Store, id: str) -> bool:
    return jobs.as_it_stands(store, store.jobs.get(id)).live if store.jobs.number(id) else store.is_worked_on(id)


def resume(workspace: Workspace, ids: Sequence[str]) -> Batch:
    """With no id, also what a command that was cut short had not begun."""
    from ascientist.workflow.operations.parallel import together
    from ascientist.workflow.runs.lifecycle import in_order, join

    store, batch, ended = workspace.store, Batch(runs=[]), dict[str, Run]()
    if not ids and (store.folder / "campaigns").is_dir():
        from ascientist.workflow.discovery.campaigns import resume_campaign

        if campaign := resume_campaign(workspace):  # first, so that its runs stay inside its budget
            batch, ended = campaign, {run.id: run for run in campaign.runs}
    with closing(orders.waiting(store.folder)) as waiting:
        for order in () if ids else waiting:
            try:
                done = orders.carry_out(workspace, order)
            except InputError as error:  # the rest may still be done
                done = Batch(runs=[], problems=[str(error)])
            ended |= {run.id: run for run in done.runs}
            batch.meta, batch.problems = done.meta, batch.problems + done.problems
    if ids:
        runs = [run for id in ids for run in runs_of(store, id) if store.runs.number(id) or run.stopped]
    else:
        stopped = [run for run in all_runs(store) if run.stopped and run.id not in ended]
        runs = [run for run in stopped if run.status == "interrupted"] or ([] if ended else stopped)
    turns = takewhile(lambda _: all(run.status != "cancelled" for run in ended.values()), runs)
    for _, run in together(
        workspace, turns, lambda run: join(workspace, run.id, run.goal or ("full" if run.stage == "full" else "pilot"))
    ):
        ended[run.id] = run
    if not ids:  # a run that another command has in hand is part of the work, which must have ended on return
        for run in all_runs(store):
            while store.is_worked_on(run.id):
                time.sleep(0.2)
            if run.status == "running":
                ended[run.id] = runs_of(store, run.id)[0]
    batch.runs = in_order(ended.values())
    return batch


def hint(store: Store, id: str, text: str, author: str | None) -> Run:
    with store.runs.editing(_latest(store, id).id) as run:
        if not run.built:
            raise InputError(f"{run.id} runs your own code, so it has no builder. Edit the code and run it again.")
        if run.stage == "full":
            raise InputError(
                f"The code of {run.id} was frozen for the full stage. Comment on its idea and start a new run."
            )
        run.hints.append(Comment(author=signature(author), text=typed(text, "hint")))
    return run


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
    from ascientist.workflow.findings.run_reports import write_reports

    name = signature(author)
    with store.runs.editing(_latest(store, id).id) as run:
        if run.status != "completed":
            raise InputError(f"{run.id} has no finding to judge until it has completed a stage.")
        own = next((rating for rating in run.reviews if rating.author == name), Rating(author=name))
        own = Rating(**own.model_dump(exclude={"time"}) | changes)
        run.reviews = [rating for rating in run.reviews if rating.author != name]
        if own.soundness or own.novelty or own.veto:
            run.reviews.append(own)
        run.weigh_vetoes()
    try:
        write_reports(store, run)
    except AscientistError as error:
        raise AscientistError(f"Your judgement is saved, but the report does not show it. {error}") from error
    return run


def _latest(store: Store, id: str) -> Run:
    if not (runs := runs_of(store, id)):
        raise InputError(f"{id} has not been run. Start it with `ascientist run {id}`.")
    return runs[-1]
