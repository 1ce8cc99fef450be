"""Starting runs, taking them up again, and ending them with a report."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress

from ascientist.errors import AscientistError, BadReply, InputError, LimitReached, explain, suggest
from ascientist.experiments.codeblocks.library import freeze, same_blocks
from ascientist.experiments.notebooks.cells import format_cells, parse_cells
from ascientist.experiments.planning.plan_file import plan_text, read_plan
from ascientist.records.finding import Finding
from ascientist.records.plan import Plan
from ascientist.records.run import RESEARCHER, Batch, Cell, Run, Status, Version
from ascientist.store import files, ledger
from ascientist.store.folder import CODE_FILE, PLAN_FILE, Busy
from ascientist.text import read_text
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.findings.meta_analysis import write_meta
from ascientist.workflow.findings.run_reports import write_reports
from ascientist.workflow.operations import orders
from ascientist.workflow.operations.cancellation import Cancelled, cancellable
from ascientist.workflow.operations.parallel import together
from ascientist.workflow.runs import stages
from ascientist.workflow.runs.journal import Journal

MAX_REPEATS = 100


def check_stage(stage: str) -> None:
    if stage not in ("pilot", "full"):
        raise InputError(f'A run cannot stop at "{stage}"; {suggest(stage, ["pilot", "full"])}')


def run_experiment(workspace: Workspace, id: str, stage: str, repeats: int) -> Batch:
    """A run's id takes that run further. An experiment's id starts runs, unless it has some that wait."""
    check_stage(stage)
    if not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"The number of repeats must be from 1 to {MAX_REPEATS}.")
    store = workspace.store
    earlier = runs_of(store, id)
    if store.runs.number(id) is not None and repeats == 1:
        return Batch(runs=[advance(workspace, earlier[0].id, stage)])
    experiment = earlier[0].experiment if earlier else store.experiments.get(id).id
    return go_on(workspace, experiment, stage, repeats, anew=True)


def go_on(workspace: Workspace, experiment: str, stage: str, repeats: int, anew: bool = False) -> Batch:
    """Until the order for these runs is done. If the files were edited in between, only `anew` starts it over."""
    store, source = workspace.store, _source(workspace, experiment)
    with orders.standing(workspace, "run", experiment=experiment, stage=stage, repeats=repeats) as order:
        earlier = runs_of(store, experiment)
        begun = [run for run in earlier if run.id in order.runs]
        if not all(_is_current(run, *source) for run in begun):
            if not anew:
                return Batch(runs=[])
            begun = []
        waiting = [run for run in earlier if _waits(run, stage) and _is_current(run, *source) and run not in begun]
        taken = [*begun, *waiting[max(0, len(waiting) + len(begun) - repeats) :]]
        order.runs, runs = [run.id for run in taken], list[Run]()
        order.save(store.folder)

        def in_turn() -> Iterator[Run]:
            for number in range(repeats):
                if any(run.status == "cancelled" for run in runs):
                    return
                yield taken[number] if number < len(taken) else _start(workspace, experiment, stage, *source, order)

        def work(run: Run) -> Run:
            return run if run.status == "failed" else join(workspace, run.id, stage)

        for _, run in together(workspace, in_turn(), work):
            runs.append(run)
        runs = in_order(runs)
        return Batch(runs=runs, meta=write_meta(store, runs) if repeats > 1 else None)


def in_order(runs: Iterable[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: (len(run.id), run.id))


def start_run(workspace: Workspace, experiment: str, stage: str) -> Run:
    """A new run of the experiment's files as they are, which `advance` or `resume` is to take to `stage`."""
    return _start(workspace, experiment, stage, *_source(workspace, experiment))


def waiting_or_new(workspace: Workspace, experiment: str) -> Run:
    """The latest run of the experiment's files as they are that was cut short before its full stage, or a new one."""
    source = _source(workspace, experiment)
    waiting = [
        run for run in runs_of(workspace.store, experiment) if _waits(run, "pilot") and _is_current(run, *source)
    ]
    return waiting[-1] if waiting else _start(workspace, experiment, "pilot", *source)


def _source(workspace: Workspace, experiment: str) -> tuple[Plan, list[Cell] | None, dict[str, str]]:
    folder = workspace.store.experiment_folder(experiment)
    plan = read_plan(folder / PLAN_FILE, workspace.resources())
    cells = parse_cells(read_text(folder / CODE_FILE)) if (folder / CODE_FILE).exists() else None
    return plan, cells, freeze(workspace.folder, plan.codeblocks, cells)


def _waits(run: Run, stage: str) -> bool:
    if run.stopped:
        return stage == "full" or run.stage != "full"
    return stage == "full" and run.status == "completed" and run.stage == "pilot"


def _is_current(run: Run, plan: Plan, cells: list[Cell] | None, codeblocks: dict[str, str]) -> bool:
    """Whether the run is of the experiment's files as they are now."""
    same_code = cells is None if run.built else cells == run.versions[0].cells
    return same_code and run.plan == plan and same_blocks(run.codeblocks, codeblocks)


def _start(
    workspace: Workspace,
    experiment: str,
    stage: str,
    plan: Plan,
    cells: list[Cell] | None,
    blocks: dict[str, str],
    order: orders.Order | None = None,
) -> Run:
    """A run gets its own copy of all that it depends on. A missing key or engine leaves no run behind."""
    if plan.uses_model:
        workspace.connect_trials()
    author = workspace.provider("builder").label if cells is None else RESEARCHER
    run = Run(experiment=experiment, plan=plan, codeblocks=blocks, author=author, sandbox=workspace.sandbox.name)
    run.goal = "full" if stage == "full" else "pilot"
    texts = {PLAN_FILE: plan_text(plan), **run.modules()}
    if cells is not None:
        run.versions.append(Version(cells=cells))
        texts[CODE_FILE] = format_cells(cells)
    store = workspace.store
    with store.database.transaction():
        store.runs.add(run)
        run.seed = store.runs.number(run.id) or 0  # so that no two runs of a study share their trials
        store.runs.save(run)
        (store.run_folder(run.id) / CODE_FILE).unlink(missing_ok=True)  # of a start that a kill undid
        for name, text in texts.items():
            files.write(store.run_folder(run.id) / name, text)
        if order:
            order.runs = list(dict.fromkeys([*order.runs, run.id]))
            order.save(store.folder)
    return run


def join(workspace: Workspace, id: str, stage: str) -> Run:
    """As `advance`, but where another command has the run in hand, this waits for it and does only what is left."""
    while True:
        try:
            return advance(workspace, id, stage)
        except Busy:
            while workspace.store.is_worked_on(id):
                time.sleep(0.2)
            if (run := runs_of(workspace.store, id)[0]).status in ("failed", "cancelled"):
                return run


def advance(workspace: Workspace, id: str, stage: str) -> Run:
    """Takes the run from where it stands to the end of `stage`. A run that fails is returned, not raised."""
    with workspace.store.working_on(id):
        run = workspace.store.runs.get(id)
        reopened = stage == run.stage == run.passed == "pilot" and bool(run.unread_hints)
        if run.status == "completed" and run.stage in ("full", stage) and not reopened:
            return run
        if run.passed and run.stage == "full" and stage != "full":
            raise InputError(f"{run.id} is past its pilot. Take it up with `ascientist run {run.id} --stage full`.")
        if cut_short := run.stopped or run.status == "running":
            _tidy(workspace, run)
        _check_unedited(workspace, run)
        if reopened:  # the builder goes back to its code, which no full stage has run
            run.passed = None
            run.take(Finding())
        if run.built and not run.passed:
            run.credit(workspace.provider("builder").label)
        run.sandbox, run.machine = workspace.sandbox.name, workspace.sandbox.describe()
        run.status, run.reason, run.report, run.limits = "running", None, None, workspace.settings.limits
        run.goal = "full" if stage == "full" else "pilot"
        journal = Journal(workspace, run)
        try:
            journal.save()
            workspace.store.cancel_request(id).unlink(missing_ok=True)  # one that a killed process never saw
            _end(journal, stage, cut_short)
        except BaseException as error:
            run.status, run.activity, run.trials_done, run.report = "interrupted", "", None, None
            run.reason = explain(error) if isinstance(error, AscientistError | OSError) else "It was stopped."
            there = f" --scheduler {workspace.cluster.address}" if workspace.cluster else ""
            workspace.progress.notice(f"`ascientist run {run.id} --stage {stage}{there}` takes {run.id} up again.")
            with suppress(AscientistError):  # on a full disk, its free lock says as much
                journal.save()
            raise
    workspace.progress.step(f"{run.id}: {run.outcome()}")
    return run


def _end(journal: Journal, stage: str, cut_short: bool) -> None:
    """The run's end is saved last, so that one which has ended has its report."""
    run, store = journal.run, journal.workspace.store
    status: Status
    try:
        with closing(journal), cancellable(store.cancel_request(run.id)):
            _work(journal, stage, cut_short)
        status, reason = "completed", None
    except Cancelled:
        status, reason = "cancelled", "It was cancelled."
    except (stages.RunFailed, LimitReached, BadReply) as error:
        status, reason = "failed", str(error)
        if isinstance(error, stages.RunFailed) or (run.attempts[-1:] and run.attempts[-1].problem):
            ledger.forget_attempts(journal.folder)
    run.activity, run.trials_done = "", None
    journal.save()
    run.status, run.reason = status, reason
    run.report = store.relative(write_reports(store, run)["html"])
    journal.save()


def _work(journal: Journal, stage: str, cut_short: bool) -> None:
    run = journal.run
    if not run.passed:
        run.take(Finding())
        (stages.build if run.built else stages.pilot_as_given)(journal)
    elif cut_short and run.built and run.stage == "pilot" and not run.opinion:
        stages.have_it_read(journal)
    if stage == "full" and run.passed != "full":
        run.take(Finding().with_opinions_of(run))  # the pilot's verdict is not the full stage's
        stages.full_stage(journal)


def _tidy(workspace: Workspace, run: Run) -> None:
    """Mends what a kill between two writes can leave."""
    folder = workspace.store.run_folder(run.id)
    for path in [*folder.glob(".*.partial"), *folder.glob("attempts/.*.partial")]:
        path.unlink(missing_ok=True)
    if run.built and run.versions and not run.passed:
        code = read_text(folder / CODE_FILE) if (folder / CODE_FILE).exists() else None
        if code in (None, *(format_cells(version.cells) for version in run.versions[-2:-1])):
            files.write(folder / CODE_FILE, format_cells(run.versions[-1].cells))


def _check_unedited(workspace: Workspace, run: Run) -> None:
    """A run goes on from its record. An edit to its files would be ignored, so it is refused."""
    folder = workspace.store.run_folder(run.id)
    plan, code, own = folder / PLAN_FILE, folder / CODE_FILE, workspace.store.experiment_folder(run.experiment)
    frozen = parse_cells(format_cells(run.versions[-1].cells)) if run.versions else []
    if plan.exists() and read_plan(plan) != run.plan:
        edited, fix = plan, f"Move the file to {own}"
    elif code.exists() and parse_cells(read_text(code)) != frozen:
        edited, fix = code, f"Move the file to {own}"
    elif changed := workspace.store.edited_codeblocks(run):
        edited, fix = changed[0], "Make the change in the study's own codeblocks/ folder"
    else:
        return
    raise InputError(
        f"{edited} was edited, but a run's plan and code are frozen. "
        f"{fix}, and start a new run with `ascientist run {run.experiment}`."
    )
