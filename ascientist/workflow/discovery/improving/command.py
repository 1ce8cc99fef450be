"""`improve`: takes a search from where it stands to its end."""

import math
import shlex
import shutil
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from ascientist.errors import AscientistError, AwaitsApproval, Declined, InputError, LimitReached
from ascientist.experiments.improving.policy import greedy_with_branches
from ascientist.records.improving import search_words
from ascientist.records.improving.search import Improvement
from ascientist.records.runs.run import Run
from ascientist.store.searches import SearchFiles
from ascientist.text import joined
from ascientist.workflow.context.active_operation import ActiveOperation, current_operation
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.improving.at_work import SearchAtWork
from ascientist.workflow.discovery.improving.attempts import Attempts
from ascientist.workflow.discovery.improving.confirming import confirm
from ascientist.workflow.discovery.improving.measuring import OriginalFails, measure
from ascientist.workflow.discovery.improving.patch_writing import write_patch
from ascientist.workflow.discovery.improving.pruning import prune
from ascientist.workflow.discovery.improving.reporting import write_report
from ascientist.workflow.discovery.improving.request import Request, goal_of
from ascientist.workflow.discovery.improving.starting import Source, check_study_is_outside, start
from ascientist.workflow.ideas.generation import check_price
from ascientist.workflow.operations.cancellation import Cancelled
from ascientist.workflow.operations.lifecycle import begin
from ascientist.workflow.runs.challenge import challenge_unattended
from ascientist.workflow.runs.withholding import as_shown

_FOR_THE_CHALLENGER = 0.15  # of the budget
Steps = Callable[[SearchAtWork], Run | None]  # gives the final run, if there has been one


def improve(workspace: Workspace, path: Path, request: Request) -> Improvement:
    """The same call goes on with a search that was cut short, unless the folder has changed since."""
    held = current_operation(workspace.folder)
    is_resumed = held is not None and held.record.task == "improve" and held.record.subject is not None
    source = None if is_resumed else Source(path, goal_of(path, request), request.patches)
    if source:
        check_study_is_outside(workspace.folder, path)
    if request.patches is None and not request.one_at_a_time:
        _check_the_model(workspace, request)
    workspace.start_study()
    terms = source and [path, source.goal, source.digest, *(["one at a time"] if request.one_at_a_time else [])]
    with begin(workspace, "improve", [path], request.model_dump(), terms) as operation:
        if operation.record.subject:
            workspace.progress.notice(f"Resuming {operation.record.subject}.")
        else:
            assert source
            workspace.prepare_sandbox()
            operation.record.subject = start(workspace, source, request.one_at_a_time).id
            operation.save()
        return work_on(workspace, operation, operation.record.subject, partial(_take_the_steps, request))


def work_on(workspace: Workspace, operation: ActiveOperation, id: str, steps: Steps) -> Improvement:
    """Holds the search while the steps are taken, and writes its report however they end."""
    with workspace.store.working_on(id):
        search = SearchFiles(workspace.store).get(id)
        search.status = "running"
        with closing(SearchAtWork(workspace, operation, search)) as work:
            improvement = _to_its_end(work, steps)
    operation.end_with(improvement)
    return improvement


def _check_the_model(workspace: Workspace, request: Request) -> None:
    if workspace.settings.models.of("builder") is None:
        raise InputError(
            "No model is set to propose changes. Set ASCIENTIST_MODEL, or give your own with --patches DIR."
        )
    for role in ("builder", workspace.settings.models.reviewing_role()):
        model = workspace.provider(role).label
        if request.budget_usd:
            check_price(workspace, model)


def _to_its_end(work: SearchAtWork, steps: Steps) -> Improvement:
    search, store = work.search, work.workspace.store
    try:
        run = steps(work)
    except OriginalFails:
        shutil.rmtree(work.searches.folder(search.id))
        work.operation.record.subject = None
        work.operation.record.unfinished = False
        raise
    except BaseException as error:
        search.status, search.activity = "stopped", ""
        with suppress(AscientistError, OSError):  # on a full disk, its free lock says as much
            work.save()
            write_report(store, search)
        if not isinstance(error, Cancelled | AwaitsApproval | Declined):  # whose own message says so
            study = shlex.quote(str(store.folder))
            work.workspace.progress.notice(f"`ascientist resume {search.id} --study {study}` goes on with it.")
        raise
    if run and run.stopped:
        search.status = "stopped"
    elif search.stage == "searching":
        search.status = "waiting"
    else:
        search.status, search.stage = "completed", "done"
        search.scores = {}
    search.activity = ""
    work.save()
    report = store.relative(write_report(store, search))
    work.workspace.progress.step(f"{search.id}: {search_words.answer(search, run and as_shown(store, run))}")
    runs = [store.runs.get(id) for id in (search.run, search.other_run) if id]
    improvement = Improvement(runs=runs, search=search, report=report)
    if work.operation.by_resume:  # which prints the run alone
        patch = f" The patch for `git am` is {store.folder / improvement.patch}" if improvement.patch else ""
        work.workspace.progress.notice(f"The report of {search.id} is {store.folder / report}.{patch}")
    return improvement


def _take_the_steps(request: Request, work: SearchAtWork) -> Run | None:
    search, workspace, operation = work.search, work.workspace, work.operation
    seconds = 3600 * request.hours if request.hours else math.inf
    if search.stage == "measuring":
        shown = [*search.editable[:8], *([f"{len(search.editable) - 8:,} more"] if search.editable[8:] else [])]
        for notice in (f"{search.id} may edit {joined(shown)}. All else is frozen.", *search.notices):
            workspace.progress.notice(notice)
        measure(work)
    operation.set_budget(request.budget_usd)
    if search.stage == "searching":
        if search.proposer:
            return None
        if request.budget_usd:
            operation.scope.budget_usd = (1 - _FOR_THE_CHALLENGER) * request.budget_usd
        Attempts(work, request.most_attempts, seconds, greedy_with_branches).make_all()
        operation.set_budget(request.budget_usd)
    return prune_and_confirm(work, seconds)


def prune_and_confirm(work: SearchAtWork, seconds: float) -> Run | None:
    search, workspace = work.search, work.workspace
    if search.stage == "pruning":
        prune(work)
    if not search.best:
        return None
    run = confirm(work, seconds)
    if run.stopped:
        return run
    write_patch(workspace.store, search, run)
    if search.patch_files is None and run.confirmed:
        work.say(f"a challenger reads {run.id}")
        try:
            challenge_unattended(workspace, run)
        except LimitReached as limit:
            workspace.progress.notice(
                f"{run.id} was not challenged; `ascientist challenge {run.id}` does that. {limit}"
            )
        run = workspace.store.runs.get(run.id)
        write_patch(workspace.store, search, run)
    return run
