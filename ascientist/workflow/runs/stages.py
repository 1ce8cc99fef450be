"""Takes a run through its stages. For a model's code that is a loop: write, execute, reflect."""

import re
from collections.abc import Callable
from functools import partial

from ascientist.errors import AscientistError, OutOfCredit
from ascientist.evidence.finding import conclude
from ascientist.experiments.building import builder, static_check
from ascientist.experiments.notebooks.execution import Execution
from ascientist.experiments.notebooks.rendering import render
from ascientist.models.providers.recording import Player
from ascientist.records.finding import Flag
from ascientist.store.folder import CODE_FILE
from ascientist.text import count, read_text
from ascientist.workflow.runs.journal import Journal
from ascientist.workflow.runs.opinions import add_opinion

NOTES_FILE = "notes.md"


class RunFailed(AscientistError):
    """The run ends with no results, for the reason given."""


def build(journal: Journal) -> None:
    """Returns when the pilot has passed and the builder accepts its code."""
    run, workspace = journal.run, journal.workspace
    agent = workspace.agent("builder", run.id)
    idea = workspace.store.idea_of(run)
    comments = idea.comments if idea and workspace.store.experiments.get(run.experiment).with_comments else []
    notes = workspace.store.experiment_folder(run.experiment) / NOTES_FILE
    brief = builder.briefing(run, journal.resources(), comments, read_text(notes) if notes.is_file() else "")
    agent.recall, run.infeasible = not run.infeasible, False
    if not run.versions:
        journal.doing("writing the code")
        first = _with_hints(journal, lambda: builder.write(agent, run, brief))
        run.deviations = first.deviations
        journal.add_version(first.cells, first.reason)
    if isinstance(agent.provider, Player) and not agent.provider.wrote_code_for(run.plan):
        raise RunFailed(
            "You changed the plan's conditions, mechanisms or method, which the recorded code cannot follow, so it was "
            'not run. Make the same change in the code: "write it yourself" under Plans gives you that code as a file.'
        )
    while True:
        execution = _refused(journal) or _pilot(journal)
        finding = execution.results and conclude(run.plan, execution.results)
        if execution.problem:
            workspace.progress.step(f"{run.id}: {execution.problem}")
            _check_room(journal, execution.problem)
        journal.doing("reflecting on the outcome")
        flags = finding.flags if finding else []
        decision = _with_hints(journal, partial(builder.reflect, agent, run, brief, execution, flags))
        if decision.action == "infeasible":
            run.infeasible = True
            raise RunFailed(f"The builder found that the plan cannot be done here: {decision.reason}")
        if decision.action == "accept" and finding:
            run.deviations, run.caveats = decision.deviations, list(decision.caveats)
            if isinstance(agent.provider, Player):
                run.caveats.append(
                    "The builder's remarks were recorded on another run, whose times and numbers they give."
                )
            journal.publish(execution, finding)
            return have_it_read(journal)
        _check_room(journal, decision.reason)
        back = f" iteration {decision.parent}, since the repairs after it went round in circles" * bool(decision.parent)
        workspace.progress.step(f"{run.id}: patching{back}. {decision.reason}")
        run.deviations = decision.deviations
        journal.add_version(decision.cells, decision.reason, decision.parent)


def _refused(journal: Journal) -> Execution | None:
    """A failed attempt, where reading the latest code shows that it cannot run."""
    run = journal.run
    cells = run.versions[-1].cells
    if not (faults := static_check.faults(run.plan, cells, run.codeblocks)):
        return None
    problem = f"The code was not run, since reading it shows {count(len(faults), 'fault')}. {' '.join(faults)}"
    notebook = render(run.plan, cells, "mini_pilot", run.seed)
    return journal.record(Execution("mini_pilot", notebook, 0, problem=problem), executed=False)


def have_it_read(journal: Journal) -> None:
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
            f"{run.id} has no model's opinion; `ascientist opinion {run.id}` tries again. {error}"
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


def pilot_as_given(journal: Journal) -> None:
    _publish(journal, _pilot(journal))


def full_stage(journal: Journal) -> None:
    """Frozen code on seeds that no repair has seen. It is never patched."""
    _publish(journal, journal.execute("full"))


def _pilot(journal: Journal) -> Execution:
    execution = journal.execute("mini_pilot")
    return execution if execution.problem else journal.execute("pilot")


def _publish(journal: Journal, execution: Execution) -> None:
    if execution.results is None:
        run = journal.run
        run.flags += _failed_trial(execution)
        code = f"the study's experiments/{run.experiment}/{CODE_FILE}"
        edit = f"copy {CODE_FILE} to {code} and edit it there" if run.built else f"edit {code}"
        raise RunFailed(f"{execution.problem} To change the code, {edit}, then run {run.experiment} again.")
    journal.publish(execution, conclude(journal.run.plan, execution.results).with_opinions_of(journal.run))


def _failed_trial(execution: Execution) -> list[Flag]:
    """No trial is ever dropped: one that fails or gives a bad value ends the stage, and this says which."""
    place = re.search(r"^In the condition \w+, seed \d+.*(?=\.$)", execution.detail, re.MULTILINE)
    if not (place and execution.problem) or "KeyboardInterrupt" in execution.detail:
        return []
    check = "bad_value" if "ExperimentError" in execution.detail else "failed_trial"
    return [Flag(check=check, severity="block", message=f"{place[0]}: {execution.problem}")]


def _check_room(journal: Journal, problem: str) -> None:
    """Raises RunFailed unless the limits allow one more iteration."""
    journal.save()
    run = journal.run
    if run.iterations >= run.limits.iterations:
        reached, key = count(run.limits.iterations, "iteration"), "iterations"
    elif run.seconds - run.idle_seconds >= run.limits.build_seconds:
        reached, key = f"{run.limits.build_seconds:g} seconds", "build_seconds"
    else:
        return
    raise RunFailed(
        f"The builder reached its limit of {reached}; raise {key} in study.toml to go on. What was left: {problem}"
    )
