"""Executes one stage of an experiment in a sandbox, and says in words what came of it."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, cast

import nbformat
from nbformat import NotebookNode
from pydantic import Field, ValidationError

from ascientist.errors import InputError
from ascientist.experiments.notebooks.handover import Assignment, Handover, WithHolder, WithSearch
from ascientist.experiments.notebooks.rendering import OWN_PREFIX, code_digest, render, render_tuning
from ascientist.experiments.tuning.search import Search
from ascientist.lab.protocol import FAILED_TRIAL_FILE, KEPT_LOGS, MAX_LOG_BYTES, NOTEBOOK_FILE, USED_SUFFIX
from ascientist.lab.tables.options import TableInDoubt
from ascientist.models.gateway import Gateway, Playback, Unserved
from ascientist.records.base import Record
from ascientist.records.plans.plan import Plan, StageName
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs.draw import Draw
from ascientist.records.runs.finding import Flag, Results
from ascientist.records.runs.measurements import Holding
from ascientist.records.runs.stage_result import Failure, FailureKind
from ascientist.records.runs.versions import Cell
from ascientist.records.work.call import ConditionUsage, RecordedCall
from ascientist.sandbox import conversation
from ascientist.sandbox.base import MountedData, Sandbox
from ascientist.store.results import BrokenResults, closing_record, read_results, result_files
from ascientist.store.training import Training
from ascientist.text import MEGABYTE, one_line, printable, shorten

if TYPE_CHECKING:
    from ascientist.lab.designs.arm_holder import ArmHolder
    from ascientist.lab.designs.holder import Holder

TRACEBACK_CHARACTERS = 3000
# A limit that the kernel held before the keeper saw it reached shows as an error in the code.
_LIMIT_ERRORS: dict[str, conversation.Ending] = {
    r"^\w*MemoryError|\[Errno 12\]": "out_of_memory",
    r"\[Errno 28\]": "disk_full",
    r"can't start new thread": "too_many_processes",
}
_MORE_TIME_TO_TUNE = "lower the plan's budget for tuning, or raise full_seconds"
_LIMIT_ENDINGS = ("timeout", "out_of_memory", "disk_full", "too_many_processes")
# Python's own words, and those of pandas for a format that it cannot read alone.
_MISSING = r"(?:No module named '|Missing optional dependency '|`Import |usable engine; tried using: ')(\w+)['`]"
# What a script does and an experiment cannot, by Python's own words for it.
_REMEDIES = {
    r"^SystemExit: 2$": "An experiment gets no arguments. Give argparse a default for each, or use trial.params.",
    r"^SystemExit": "The trials run after the last cell, so no cell may exit. Remove the call, and any main() with it.",
    r"^RuntimeError: .*event loop is already running": "A notebook has a loop of its own. Call asyncio.run(...).",
    r"^FileNotFoundError": (
        "A sandbox has only the study's data sets and what `experiment add` carried from the experiment's folder, "
        "less any table that may hold a design's answers."
    ),
    r"^StdinNotImplementedError": "Nobody can type into a sandbox. Give the value under params in the plan.",
}


class FailedTrial(Record):
    condition: str = Field(max_length=200)
    seed: int
    off: str | None = Field(max_length=200)
    bad_value: bool


@dataclass
class Execution:
    stage: StageName
    notebook: NotebookNode
    seconds: float
    results: Results | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    problem: str | None = None
    detail: str = ""
    failure: Failure | None = None  # of the problem
    lost: str = ""  # why its sandbox went out of reach
    missing_module: str = ""
    doubt: str = ""  # about a table that the code asked for
    ending: conversation.Ending | None = None  # None where the gateway ended it
    data: list[str] = field(default_factory=list)  # the names of the data sets that it opened
    exchanges: list[RecordedCall] = field(default_factory=list)
    usage: dict[str, ConditionUsage] = field(default_factory=dict)
    logs: bytes = b""  # what the trials printed and drew; no result rests on it

    def fail(self, kind: FailureKind, problem: str, outputs: Mapping[str, bytes] | None = None) -> None:
        """`outputs` are the sandbox's files, in which the harness may have named the trial that failed."""
        self.problem = problem
        self.failure = Failure(kind=kind, flag=_failed_trial_flag(outputs or {}, problem))

    @property
    def printed(self) -> str:
        """What the experiment's code printed."""
        cells = [cell for cell in self.notebook.cells if cell.get("id") != "analysis"]
        streams = [out.text for cell in cells for out in cell.get("outputs", []) if out.output_type == "stream"]
        return shorten(printable("".join(streams)).strip(), 2000)


def execute_stage(
    sandbox: Sandbox,
    plan: Plan,
    cells: Sequence[Cell],
    modules: Mapping[str, str],
    stage: StageName,
    draw: Draw,
    seconds: float,
    on_trials: Callable[[int, int], None],
    gateway: Gateway | None = None,
    data: Sequence[MountedData] = (),
    training: Training | None = None,
    assignment: Assignment | None = None,
    standby: conversation.Standby | None = None,
) -> Execution:
    """Runs the notebook top to bottom in a fresh kernel. A stage that passed has results; any other, a problem.

    Raises what the gateway does for a limit that is reached or a provider that fails.
    """
    sent = render(plan, cells, stage, draw)
    files = {**modules, **(training.inputs() if training else {}), NOTEBOOK_FILE: nbformat.writes(sent)}
    gateway = gateway or Gateway(Playback([]))
    holder, shown = held_and_shown(plan, stage, draw, data)
    trials = holder.trials if holder else plan.stage(stage).count
    kept = {KEPT_LOGS: b""}

    def on_kept(name: str, content: bytes) -> None:
        if name == KEPT_LOGS:
            kept[name] = content[: 2 * MAX_LOG_BYTES]
        elif training:
            training.take(name, content)

    handover = assignment and Handover(gateway, assignment, sandbox.settings.disk_mb * MEGABYTE // 4)
    files |= handover.inputs() if handover else {}
    answerer: conversation.Answerer = handover or gateway
    outcome = conversation.execute(
        sandbox,
        files,
        seconds,
        lambda done, _: on_trials(done, trials),
        WithHolder(answerer, holder) if holder else answerer,
        shown,
        on_kept,
        standby,
    )
    execution = execution_of(outcome, sent, sandbox, plan, stage, data, gateway, seconds)
    if execution.problem:
        return execution
    try:
        closing = closing_record(execution.notebook)
        if holder and closing.held != [Holding(**each) for each in holder.held]:
            raise BrokenResults("the notebook reports other data than it was given")
        tables = holder.files if holder else outcome.files
        opened = [item for item in data if item.name in execution.data and item.record != "{}"]
        records = [Dataset.model_validate_json(item.record) for item in opened if item.name not in plan.design.datasets]
        results = read_results(closing, tables, plan, stage, draw, records)
    except BrokenResults as broken:
        execution.fail(
            "code", f"There are no results: {broken}. A cell must not exit, or change anything inside `lab`."
        )
        return execution
    if fault := _unfit_rows(plan, results):
        execution.fail("code", f"The rows do not fit a claim: {fault}")
    else:
        execution.results, execution.logs = results, kept[KEPT_LOGS]
        execution.files = {name: tables[name] for name in result_files(plan, stage, draw.rules)}
    return execution


def execute_tuning(
    sandbox: Sandbox,
    plan: Plan,
    cells: Sequence[Cell],
    modules: Mapping[str, str],
    draw: Draw,
    seconds: float,
    on_tries: Callable[[int, int], None],
    gateway: Gateway,
    data: Sequence[MountedData],
    search: Search,
    standby: conversation.Standby | None = None,
) -> Execution:
    """Runs the tries that the search has left in one kernel, which gets only what a pilot gets.

    The execution has no results. It has a problem unless the search came to its end.
    """
    sent = render_tuning(plan, cells, draw)
    holder, shown = held_and_shown(plan, "pilot", draw, data)
    outcome = conversation.execute(
        sandbox,
        {**modules, NOTEBOOK_FILE: nbformat.writes(sent)},
        seconds,
        lambda *_: on_tries(len(search.tries), search.total),
        WithSearch(gateway, search, cast("ArmHolder | None", holder)),
        shown,
        standby=standby,
    )
    execution = execution_of(outcome, sent, sandbox, plan, "pilot", data, gateway, seconds, tuning=True)
    if search.pending and not execution.problem:
        execution.fail(
            "code", "Tuning ended before its last try. A cell must not exit, or change anything inside `lab`."
        )
    if execution.problem:
        execution.problem = f"{execution.problem} {search.place()}".strip()
    return execution


def execution_of(
    outcome: conversation.SandboxOutput,
    sent: NotebookNode,
    sandbox: Sandbox,
    plan: Plan,
    stage: StageName,
    data: Sequence[MountedData],
    gateway: Gateway,
    seconds: float,
    tuning: bool = False,
) -> Execution:
    """Reads what the notebook used, and its problem if it did not run to its end."""
    execution = Execution(stage, _returned(outcome, sent), outcome.seconds)
    error, place, execution.detail = _first_error(execution.notebook)
    opened = [item for item in data if item.name + USED_SUFFIX in outcome.files]
    execution.data = [item.name for item in data if item in opened or item.name in plan.design.datasets]
    execution.exchanges = gateway.exchanges()
    execution.usage = {name: usage for name, usage in gateway.usage().items() if name in plan.conditions}
    if error and outcome.ending == "finished":
        raised = _errors(execution.notebook)[0]
        said = f"{raised.ename}: {raised.evalue}"
        if sandbox.name != "local":
            outcome.ending = next((end for sign, end in _LIMIT_ERRORS.items() if re.search(sign, said)), "finished")
        if raised.ename in ("ModuleNotFoundError", "ImportError") and (missing := re.search(_MISSING, said)):
            execution.missing_module = missing[1]
        if raised.ename == TableInDoubt.__name__:
            execution.doubt = one_line(raised.evalue)[:600]
    execution.ending = None if outcome.failure else outcome.ending
    if isinstance(outcome.failure, Unserved):
        execution.fail("model", one_line(str(outcome.failure)))
    elif outcome.failure:
        raise outcome.failure
    elif outcome.ending != "finished":
        kind: FailureKind = "limit" if outcome.ending in _LIMIT_ENDINGS else "code"
        more_time = _MORE_TIME_TO_TUNE if tuning else f"raise {stage}_seconds"
        execution.fail(kind, _stopped(outcome, more_time, seconds, sandbox, place), outcome.files)
        execution.lost = outcome.lost
        execution.detail = execution.detail or printable(f"{outcome.log}\n{outcome.lost}").strip()
    # Before the code's own error, which such a reply may have caused. In tuning, it only makes a try a poor one.
    elif not tuning and (unusable := gateway.problem(stage)):
        execution.fail("model", one_line(unusable)[:1000], outcome.files)
    elif error:
        execution.fail("code", error, outcome.files)
    return execution


def held_and_shown(
    plan: Plan, stage: StageName, draw: Draw, data: Sequence[MountedData]
) -> tuple["Holder | None", Sequence[MountedData]]:
    """The holder of an owned design, and the data sets that the sandbox may see."""
    if not plan.design.owned:
        return None, data
    # Imported here, since they need pandas and a simulation does not.
    from ascientist.experiments.notebooks.owned_data import owned_data
    from ascientist.experiments.notebooks.withholding import shown_beside
    from ascientist.lab.designs.holder import Misfit

    try:
        owned = owned_data(plan, stage, draw, data)
    except Misfit as misfit:
        raise InputError(f"The design does not fit its data: {misfit}") from misfit
    return owned.holder, shown_beside(plan, owned, data)


def _unfit_rows(plan: Plan, results: Results) -> str | None:
    if results.rows is None:
        return None
    from ascientist.evidence.row_faults import row_faults

    quoting = results.closing.stage != "full"  # a cell of the sealed rows is suggested to nobody
    faults = (fault for claim in plan.claims for fault in row_faults(claim, results.rows, plan.design.cluster, quoting))
    return next(faults, None)


def _failed_trial_flag(outputs: Mapping[str, bytes], problem: str) -> Flag | None:
    """No trial is ever dropped: one that fails or gives a bad value ends the stage, and this says which."""
    try:
        trial = FailedTrial.model_validate_json(outputs.get(FAILED_TRIAL_FILE, b""))
    except ValidationError:
        return None
    place = f"In the condition {trial.condition}, seed {trial.seed}"
    if trial.off:
        place += f", with {trial.off} switched off"
    check = "bad_value" if trial.bad_value else "failed_trial"
    return Flag(check=check, severity="block", message=f"{one_line(place)}: {problem}")


def _returned(outcome: conversation.SandboxOutput, sent: NotebookNode) -> NotebookNode:
    """The executed notebook if it is a valid one with the code that was sent; else the one that was sent."""
    try:
        values = json.loads(outcome.files[NOTEBOOK_FILE])
        nbformat.validate(values, version=4)
        notebook: NotebookNode = nbformat.v4.to_notebook(values)
    except (LookupError, ValueError, TypeError, AttributeError, RecursionError, nbformat.ValidationError):
        return sent
    for key in ("input_path", "output_path"):  # folders that no longer exist
        notebook.metadata.get("papermill", {}).pop(key, None)
    return notebook if code_digest(notebook) == code_digest(sent) else sent


def _stopped(outcome: conversation.SandboxOutput, more_time: str, seconds: float, sandbox: Sandbox, place: str) -> str:
    match outcome.ending:
        case "timeout":
            return (
                f"The code was still running after {seconds:.0f} seconds and was stopped{place and f' in {place}'}. "
                f"Look for a loop that never ends, make the work smaller, or {more_time} in study.toml."
            )
        case "out_of_memory":
            return (
                f"The code used more than {sandbox.machine().memory_mb:,} MB of memory and was stopped. "
                "Make it hold less, or raise memory_mb in study.toml."
            )
        case "disk_full":
            return (
                f"The code filled the sandbox's disk of {sandbox.settings.disk_mb:,} MB and was stopped. "
                "Make it write less, or raise disk_mb in study.toml."
            )
        case "too_many_processes":
            return (
                f"The code reached the limit of {sandbox.settings.processes:,} processes and threads, and was stopped. "
                "Make it start fewer, or raise processes in study.toml."
            )
        case "too_much_output":
            return (
                f"The stage's output passed {conversation.MAX_OUTPUT_MB} MB and was dropped. That counts its rows "
                "and all that the notebook shows. Make it show less, or run fewer trials."
            )
        case "kernel_died":
            return "The kernel died. Look for a call to exit, a crash in compiled code, or too much memory in use."
    last = outcome.last_message()
    return f"The sandbox ended before the notebook did ({last}). Run `ascientist doctor`, then try again."


def _errors(notebook: NotebookNode) -> list[NotebookNode]:
    return [out for cell in notebook.cells for out in cell.get("outputs", []) if out.output_type == "error"]


def _first_error(notebook: NotebookNode) -> tuple[str | None, str, str]:
    """A sentence, the place in the code, and a traceback in which cells have their numbers in experiment.py."""
    if not (errors := _errors(notebook)):
        return None, "", ""
    numbers = {
        str(cell.get("execution_count")): cell.id.removeprefix(OWN_PREFIX)
        for cell in notebook.cells
        if cell.get("id", "").startswith(OWN_PREFIX)
    }
    frames, place = [], ""
    for frame in map(printable, errors[0].traceback):
        if found := re.match(r"\s*Cell In\[(\d+)\](?::|, line )(\d+)", frame):
            if found[1] in numbers:
                place = f"cell {numbers[found[1]]}, line {found[2]}"
                frames.append(f"  {place}{frame[found.end() :]}")
        elif not re.match(r"\s*File \S*ascientist[/\\]lab[/\\]", frame):
            frames.append(frame)
    what = re.sub(r" \(\S+, line \d+\)$", "", one_line(errors[0].evalue))[:400]  # a SyntaxError names a scratch file
    if errors[0].ename == "ExperimentError":
        sentence = what
    elif errors[0].ename == "ModuleNotFoundError":
        sentence = (
            f"{what}. Use what the sandbox has, or list its package under packages in plan.yaml. "
            "A module of your own must lie in the experiment's folder."
        )
    else:
        where = f" in {place} of that cell in experiment.py" if place else ""
        sentence = f"The code raised {one_line(errors[0].ename)[:80]}{where}: {what.rstrip('.') or 'no message'}."
        remedies = [fix for sign, fix in _REMEDIES.items() if re.search(sign, f"{errors[0].ename}: {what}")]
        sentence = " ".join([sentence, *remedies[:1]])
    return sentence, place, shorten("\n".join(frame.rstrip() for frame in frames).strip(), TRACEBACK_CHARACTERS)
