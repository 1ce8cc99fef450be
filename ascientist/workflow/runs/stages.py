"""Takes a run through its stages. For a model's code that is a loop: write, execute, reflect."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ascientist.errors import AscientistError, OutOfCredit
from ascientist.evidence.finding import conclude
from ascientist.experiments.building import builder, static_check
from ascientist.experiments.notebooks.execution import Execution
from ascientist.experiments.notebooks.rendering import render
from ascientist.experiments.repository.showing import shown_with
from ascientist.models.agent import Agent
from ascientist.models.providers.recording import Player
from ascientist.records.runs.run import Run
from ascientist.records.runs.stage_result import Failure
from ascientist.store.folder import CODE_FILE, PLAN_FILE
from ascientist.text import count, read_text
from ascientist.workflow.runs import curves
from ascientist.workflow.runs.journal import Journal, RunFailed
from ascientist.workflow.runs.opinions import add_opinion

NOTES_FILE = "notes.md"


def run_stages(journal: Journal, stage: str, cut_short: bool) -> None:
    """Does what is left of the run up to the end of `stage`."""
    run = journal.run
    if not run.passed:
        _reach_the_pilot(journal)
    elif (
        cut_short and run.built and run.stage == "pilot" and not run.opinion and run.results[-1].plan == len(run.plans)
    ):
        _have_it_read(journal)
    # Approval of a revised plan is no approval of code that was patched for it afterwards.
    if stage == "full" and run.passed != "full" and not run.code_unseen:
        journal.check_sizes()
        _publish(journal, journal.execute("full"))  # frozen code, on seeds that no repair has seen
    if run.plan.design.explored and not run.curves and curves.can_have_curves(run):
        curves.add_curves(journal.workspace, run)


def keeps_its_code(run: Run) -> bool:
    """Whether code that the builder has accepted is to be piloted again as it is, under a revised plan."""
    if not run.results or run.awaits_patch or run.unread_hints:
        return False
    last = run.results[-1]
    return last.plan < len(run.plans) and run.attempts[last.attempt - 1].iteration == run.iterations


def _reach_the_pilot(journal: Journal) -> None:
    run = journal.run
    if not run.built:
        _publish(journal, _pilot(journal))
        return
    if keeps_its_code(run):
        execution = _refused(journal) or _pilot(journal)
        if execution.results:
            journal.publish(execution)
            return
    _build(journal)
    _have_it_read(journal)


def _build(journal: Journal) -> None:
    """Returns when the pilot has passed and the builder accepts its code."""
    run, workspace = journal.run, journal.workspace
    agent = workspace.agent("builder", run.id)
    agent.recall = not journal.was_infeasible  # that answer would only be given again
    brief = _briefing(journal)
    run.opinion = None
    run.opinion_flags = []
    if not run.versions:
        journal.doing("writing the code")
        first = _with_hints(journal, lambda: builder.write(agent, run, brief))
        run.deviations = first.deviations
        journal.add_version(first.cells, first.reason)
    if isinstance(agent.provider, Player) and not agent.provider.wrote_code_for(run.plan):
        raise RunFailed(
            "You changed the plan's conditions, mechanisms or method, which the recorded code cannot follow, so it was "
            'not run. Make the same change in the code: "write it yourself" under Plans opens it in a notebook.',
            Failure(kind="code"),
        )
    if run.awaits_patch:
        _patch_for_the_revision(journal, agent, brief)
    while True:
        execution = _refused(journal) or _pilot(journal)
        if execution.problem:
            workspace.progress.step(f"{run.id}: {execution.problem}")
            _check_room(journal, execution.problem)
        journal.doing("a model reviews how it went")
        flags = conclude(run.plan, execution.results).flags if execution.results else []
        decision = _with_hints(journal, partial(builder.reflect, agent, run, brief, execution, flags))
        if decision.action == "accept":
            run.deviations = decision.deviations
            run.caveats = list(decision.caveats)
            if isinstance(agent.provider, Player):
                run.caveats.append(
                    "The builder's remarks were recorded on another run, whose times and numbers they give."
                )
            journal.publish(execution)
            return
        _apply(journal, decision)


def _briefing(journal: Journal) -> dict[str, Any]:
    run, store = journal.run, journal.workspace.store
    idea = store.idea_of(run)
    comments = idea.comments if idea and store.experiments.get(run.experiment).with_comments else []
    notes_file = store.experiment_folder(run.experiment) / NOTES_FILE
    notes = read_text(notes_file) if notes_file.is_file() else ""
    repository = shown_with(run.plan, journal.repository)
    return builder.briefing(run.plan, journal.codeblocks, journal.resources(), comments, notes, repository)


def _patch_for_the_revision(journal: Journal, agent: Agent, brief: dict[str, Any]) -> None:
    run = journal.run
    run.code_unseen = True
    journal.doing("changing the code to fit the revised plan")
    decision = _with_hints(journal, partial(builder.follow_revision, agent, run, brief))
    if decision.action != "accept":
        _apply(journal, decision)
    elif journal.codeblocks != run.codeblocks:
        journal.add_version(decision.cells, decision.reason)
    run.deviations = decision.deviations
    run.built_for_plan = len(run.plans)
    journal.save()


def _apply(journal: Journal, decision: builder.Decision) -> None:
    run = journal.run
    if decision.action == "infeasible":
        message = f"The builder found that the plan cannot be done here: {decision.reason}"
        raise RunFailed(message, Failure(kind="infeasible"))
    _check_room(journal, decision.reason)
    what = "repairing the code"
    if decision.parent:
        what += f" from version {decision.parent}, since the later repairs made no progress"
    journal.workspace.progress.step(f"{run.id}: {what}. {decision.reason}")
    run.deviations = decision.deviations
    journal.add_version(decision.cells, decision.reason, decision.parent)


def _refused(journal: Journal) -> Execution | None:
    """A failed attempt, where reading the latest code shows that it cannot run."""
    run = journal.run
    cells = run.versions[-1].cells
    if not (faults := static_check.faults(run.plan, cells, run.codeblocks)):
        return None
    execution = Execution("mini_pilot", render(run.plan, cells, "mini_pilot", run.draw("mini_pilot")), 0)
    execution.fail(
        "code", f"The code was not run, since reading it shows {count(len(faults), 'fault')}. {' '.join(faults)}"
    )
    return journal.record(execution, executed=False)


def _have_it_read(journal: Journal) -> None:
    """The result stands without the reading, so a model that fails here does not fail the run."""
    run, workspace = journal.run, journal.workspace
    if workspace.plays_recording:  # which has no such reply
        return
    journal.doing("having a model read the code against the plan")
    try:
        add_opinion(workspace, run, recall=True)
    except OutOfCredit:
        raise
    except AscientistError as error:
        workspace.progress.notice(
            f"{run.id} got no opinion from a model. Run `ascientist opinion {run.id}` to try again. {error}"
        )


def _with_hints(journal: Journal, decide: Callable[[], builder.Decision]) -> builder.Decision:
    """A decision that ends the building is made again if a hint came while the builder was making it."""
    while True:
        shown = len(journal.run.hints)
        decision = decide()
        journal.run.hints_read = shown
        journal.save()
        if decision.action == "patch" or not journal.run.unread_hints:
            return decision


def _pilot(journal: Journal) -> Execution:
    execution = journal.execute("mini_pilot")
    if execution.problem:
        return execution
    journal.check_sizes()
    return journal.tune() or journal.execute("pilot")


def _publish(journal: Journal, execution: Execution) -> None:
    """For code that nobody may patch: a problem ends the run."""
    if execution.results:
        journal.publish(execution)
        return
    run = journal.run
    code = f"the study's experiments/{run.experiment}/{CODE_FILE}"
    edit = f"copy {CODE_FILE} to {code} and edit it there" if run.built else f"edit {code}"
    if run.plan.has_a_repository and not run.versions[-1].cells:
        edit = f"edit the study's experiments/{run.experiment}/{PLAN_FILE} or the repository beside it"
    message = f"{execution.problem} To change the code, {edit}, then run {run.experiment} again."
    raise RunFailed(message, execution.failure or Failure(kind="code"))


def _check_room(journal: Journal, problem: str) -> None:
    """Raises RunFailed unless the limits allow one more iteration."""
    journal.save()
    run = journal.run
    if run.iterations >= run.iterations_allowed:
        reached, key = count(run.limits.iterations, "iteration"), "iterations"
    elif run.build_seconds - run.plans[-1].build_seconds_before >= run.limits.build_seconds:
        reached, key = f"{run.limits.build_seconds:g} seconds", "build_seconds"
    else:
        return
    message = (
        f"The builder reached its limit of {reached}; raise {key} in study.toml to go on. What was left: {problem}"
    )
    raise RunFailed(message, Failure(kind="limit"))
