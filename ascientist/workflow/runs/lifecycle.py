"""The life of one run: it is started, and then advanced until a stage has ended and its report is written."""

import time
from collections.abc import Iterable
from contextlib import closing, suppress

from ascientist.errors import AscientistError, BadReply, InputError, LimitReached, explain, suggest
from ascientist.records.plans.carried import Carried
from ascientist.records.plans.plan import StageName
from ascientist.records.runs import summary
from ascientist.records.runs.run import RESEARCHER, Run, Status, codeblock_files
from ascientist.records.runs.stage_result import Failure
from ascientist.records.runs.versions import CodeVersion, PlanVersion
from ascientist.store import ledger
from ascientist.store.folder import Busy
from ascientist.workflow.context.active_operation import ActiveOperation
from ascientist.workflow.context.people import acting_agent
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.findings.run_reports import write_reports
from ascientist.workflow.operations.cancellation import Cancelled, cancellable
from ascientist.workflow.runs import approval, stages
from ascientist.workflow.runs.journal import Journal, RunFailed
from ascientist.workflow.runs.source import ExperimentFiles, check_unedited, mend_copies, write_copies
from ascientist.workflow.runs.withholding import as_shown

MAX_REPEATS = 100


def check_stage(stage: str) -> None:
    if stage not in ("pilot", "full"):
        raise InputError(f'A run cannot stop at "{stage}"; {suggest(stage, ["pilot", "full"])}')


def check_repeats(repeats: int) -> None:
    if not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"The number of repeats must be from 1 to {MAX_REPEATS}.")


def in_order(runs: Iterable[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: (len(run.id), run.id))


def start_run(workspace: Workspace, files: ExperimentFiles, stage: str, owner: ActiveOperation | None = None) -> Run:
    """A new run, with its own copy of all that it depends on. A missing key or engine leaves no run behind."""
    if files.cells is None and acting_agent() and not workspace.settings.models.of("builder"):
        raise InputError(
            f"{files.experiment} has no code yet. Write its experiment.py, and add the experiment again with "
            f"`--replace {files.experiment}`."
        )
    if files.plan.uses_model:
        workspace.connect_trials()
    run = Run(
        experiment=files.experiment,
        plans=[PlanVersion(plan=files.plan)],
        author=workspace.provider("builder").label if files.cells is None else RESEARCHER,
        agent=workspace.store.experiments.get(files.experiment).agent,
        spread_seeds=True,
        sandbox=workspace.sandbox.name,
        goal=_as_goal(stage),
    )
    if repository := Carried.of(files.carried).repository:
        run.added_packages = repository.packages
    if files.cells is not None:
        run.versions.append(CodeVersion(cells=files.cells, files=files.carried | codeblock_files(files.codeblocks)))
    store = workspace.store
    with store.database.transaction():
        store.runs.add(run)
        run.seed = store.runs.number(run.id) or 0  # so that no two runs of a study share their trials
        store.runs.save(run)
        write_copies(store, run)
        if owner:
            owner.add_run(run.id)
    return run


def advance_when_free(workspace: Workspace, id: str, stage: str) -> Run:
    """As `advance`, but where another command is at work on the run, this waits for it and does only what is left."""
    while True:
        try:
            return advance(workspace, id, stage)
        except Busy:
            while workspace.store.is_worked_on(id):
                time.sleep(0.2)
            (run,) = runs_of(workspace.store, id)
            if run.status in ("failed", "cancelled"):
                return run


def advance(workspace: Workspace, id: str, stage: str) -> Run:
    """Takes the run from where it stands to the end of `stage`. A run that fails is returned, not raised.

    Raises AwaitsApproval or Declined where a coding agent may not open sealed rows. Its pilot is run before that.
    """
    with workspace.store.working_on(id):
        run = workspace.store.runs.get(id)
        if what := approval.to_be_approved(workspace, run, "pilot"):
            raise approval.ask(workspace, run.id, "pilot", what)
        if stage == "full" and (what := approval.to_be_approved(workspace, run, "full")):
            run = _advance(workspace, run, "pilot")
            if run.status == "completed":
                raise approval.ask(workspace, run.id, "full", what)
            return run
        return _advance(workspace, run, stage)


def _advance(workspace: Workspace, run: Run, stage: str) -> Run:
    store = workspace.store
    has_new_hints = stage == run.stage == run.passed == "pilot" and bool(run.unread_hints)
    if run.status == "completed" and run.stage in ("full", stage) and not has_new_hints:
        return run
    if stage == "full" and waits_for_a_person(workspace, run):
        return run
    if run.passed and run.stage == "full" and stage != "full":
        raise InputError(f"{run.id} is past its pilot. Resume it with `ascientist run {run.id} --stage full`.")
    cut_short = run.stopped or run.status == "running"
    if cut_short:
        mend_copies(store, run)
    check_unedited(store, run)
    pilot_is_of_earlier_plan = stage == run.passed == "pilot" and run.results[-1].plan != len(run.plans)
    if has_new_hints or pilot_is_of_earlier_plan:
        run.reopened = True
    _set_running(workspace, run, stage)
    journal = Journal(workspace, run)
    try:
        journal.save()
        store.cancel_request(run.id).unlink(missing_ok=True)  # one that a killed process never saw
        _run_to_its_end(journal, stage, cut_short)
    except BaseException as error:
        _note_interruption(journal, stage, error)
        raise
    workspace.progress.step(f"{run.id}: {summary.in_a_line(as_shown(store, run))}")
    if stage == "full" and run.status == "completed" and run.stage == "pilot":
        tell_that_it_waits(workspace, run)
    return run


def _as_goal(stage: str) -> StageName:
    return "full" if stage == "full" else "pilot"


def _set_running(workspace: Workspace, run: Run, stage: str) -> None:
    if run.built and not run.passed and not stages.keeps_its_code(run):
        run.credit(workspace.provider("builder").label)
    run.sandbox = workspace.sandbox.name
    run.machine = workspace.sandbox.describe()
    run.limits = workspace.settings.limits
    run.goal = _as_goal(stage)
    run.status = "running"
    run.reason = run.failure = run.report = None


def _run_to_its_end(journal: Journal, stage: str, cut_short: bool) -> None:
    """The run's end is saved last, so that one which has ended has its report."""
    run, store = journal.run, journal.workspace.store
    status: Status = "completed"
    reason = failure = None
    try:
        with closing(journal), cancellable(store.cancel_request(run.id).exists):
            stages.run_stages(journal, stage, cut_short)
    except Cancelled:
        status, reason = "cancelled", "It was cancelled."
    except (RunFailed, LimitReached, BadReply) as error:
        status, reason, failure = "failed", str(error), _failure_of(error)
        if isinstance(error, RunFailed) or (run.attempts and run.attempts[-1].problem):
            ledger.forget_attempts(journal.folder)
    run.activity = ""
    run.trials_done = None
    journal.save()
    run.status, run.reason, run.failure = status, reason, failure
    run.report = store.relative(write_reports(store, run)["html"])
    if status == "completed":
        _note_that_it_can_be_read(journal.workspace, run)
    journal.save()


def _note_that_it_can_be_read(workspace: Workspace, run: Run) -> None:
    """Code that was patched for a researcher's edit is approved by their next command, and not by this one."""
    if run.code_unseen and workspace.scope and not run.plans[-1].reason:
        run.patched_by = workspace.scope.id
    run.code_unseen = False
    run.goal = run.stage


def waits_for_a_person(workspace: Workspace, run: Run) -> bool:
    in_the_same_operation = workspace.scope is not None and workspace.scope.id == run.patched_by
    return run.status == "completed" and run.stage == "pilot" and in_the_same_operation


def tell_that_it_waits(workspace: Workspace, run: Run) -> None:
    workspace.progress.notice(
        f"The builder has had to follow the revised plan of {run.id}, so the run waits after its new pilot. "
        f"Read the code, then approve it with `ascientist run {run.id} --stage full`."
    )


def _failure_of(error: RunFailed | LimitReached | BadReply) -> Failure:
    if isinstance(error, RunFailed):
        return error.failure
    if isinstance(error, LimitReached):
        return Failure(kind="limit" if error.source == "run" else "out_of_budget", source=error.source)
    return Failure(kind="model")


def _note_interruption(journal: Journal, stage: str, error: BaseException) -> None:
    run, workspace = journal.run, journal.workspace
    run.status = "interrupted"
    run.reason = explain(error) if isinstance(error, AscientistError | OSError) else "It was stopped."
    run.activity = ""
    run.trials_done = run.failure = run.report = None
    there = f" --scheduler {workspace.cluster.address}" if workspace.cluster else ""
    workspace.progress.notice(f"`ascientist run {run.id} --stage {stage}{there}` resumes {run.id}.")
    with suppress(AscientistError):  # on a full disk, its free lock says as much
        journal.save()
