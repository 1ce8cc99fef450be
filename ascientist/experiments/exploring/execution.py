"""Runs one cell in a sandbox that has a finding's rows, and nothing else of the study."""

import json
import re
from contextlib import closing
from dataclasses import dataclass, field

import nbformat
from nbformat import NotebookNode, v4

from ascientist.errors import AscientistError
from ascientist.lab.exploring import TRIALS_FILE
from ascientist.lab.protocol import NOTEBOOK_FILE
from ascientist.models.gateway import Gateway, Playback
from ascientist.sandbox import conversation
from ascientist.sandbox.base import Sandbox
from ascientist.text import one_line, printable

IMPORTS = "import numpy as np\nimport pandas as pd"
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
_SETUP = f"{IMPORTS}\n\nfrom ascientist.lab.exploring import start\n\ntrials = start(get_ipython())\ndel start"
_SETUP_CELL, _ANSWER_CELL = "setup", "answer"
# Python's own words, and those of pandas for a plot.
_MISSING = re.compile(r"No module named '(\w+)|(matplotlib) is required")
_STOPS = {
    "out_of_memory": "It used more memory than memory_mb in study.toml allows.",
    "disk_full": "It filled the sandbox's disk.",
    "too_many_processes": "It started too many processes.",
    "too_much_output": "It showed too much.",
    "kernel_died": "The kernel died. Look for a call to exit, or too much memory in use.",
}


@dataclass
class Raised:
    """An exception. Its name and message may hold values of the data."""

    name: str
    message: str
    line: int | None

    def sentence(self) -> str:
        where = f" in line {self.line}" if self.line else ""
        return f"{one_line(self.name)[:80]}{where}: {one_line(self.message)[:400] or 'no message'}"

    @property
    def missing_module(self) -> str:
        found = _MISSING.search(self.message) if self.name in ("ModuleNotFoundError", "ImportError") else None
        return (found[1] or found[2]) if found else ""


@dataclass
class CellRun:
    outputs: list[NotebookNode] = field(default_factory=list)
    raised: Raised | None = None
    stopped: str = ""  # why it was ended from outside, in the host's own words

    @property
    def error(self) -> str | None:
        return self.stopped or (self.raised.sentence() if self.raised else None)


def run_cell(sandbox: Sandbox, code: str, trials: str, seconds: float) -> CellRun:
    """`trials` is what `frame_text` gives. Raises AscientistError for a fault that is not the cell's."""
    cells = [v4.new_code_cell(_SETUP, id=_SETUP_CELL), v4.new_code_cell(code, id=_ANSWER_CELL)]
    files = {NOTEBOOK_FILE: nbformat.writes(v4.new_notebook(cells=cells, metadata=KERNEL)), TRIALS_FILE: trials}
    outcome = execute_without_models(sandbox, files, seconds)
    stopped = why_stopped(outcome, seconds)
    if outcome.failure:
        return CellRun(stopped=stopped)
    returned = returned_cells(outcome)
    answer = returned.get(_ANSWER_CELL)
    ran = CellRun(answer.outputs, raised_by(answer)) if answer else CellRun()
    if stopped:
        ran.stopped = stopped
    elif not answer or outcome.ending != "finished":
        last = outcome.last_message()
        raise AscientistError(f"The sandbox ended before the cell did ({last}). Run `ascientist doctor`.")
    elif _SETUP_CELL in returned and (raised := raised_by(returned[_SETUP_CELL])):
        raise AscientistError(f"The sandbox could not load the rows ({raised.sentence()}). Run `ascientist doctor`.")
    return ran


def execute_without_models(sandbox: Sandbox, files: dict[str, str], seconds: float) -> conversation.SandboxOutput:
    with closing(Gateway(Playback([]))) as gateway:
        return conversation.execute(sandbox, files, seconds, lambda *_: None, gateway)


def why_stopped(outcome: conversation.SandboxOutput, seconds: float) -> str:
    """Says what a cell did that ended the notebook. It is empty where no cell can be at fault."""
    if outcome.failure:
        return "It tried to call a model, which a cell that explores cannot."
    if outcome.ending == "timeout":
        return f"It was stopped after {seconds:.0f} seconds, which is pilot_seconds in study.toml."
    return _STOPS.get(outcome.ending, "")


def valid_notebook(content: bytes) -> NotebookNode | None:
    try:
        values = json.loads(content)
        nbformat.validate(values, version=4)
        notebook: NotebookNode = v4.to_notebook(values)
    except (LookupError, ValueError, TypeError, AttributeError, RecursionError, nbformat.ValidationError):
        return None
    return notebook


def returned_cells(outcome: conversation.SandboxOutput) -> dict[str, NotebookNode]:
    notebook = valid_notebook(outcome.files.get(NOTEBOOK_FILE, b""))
    return {cell.get("id"): cell for cell in notebook.cells if cell.cell_type == "code"} if notebook else {}


def raised_by(cell: NotebookNode) -> Raised | None:
    error = next((output for output in cell.outputs if output.output_type == "error"), None)
    if error is None:
        return None
    lines = re.findall(
        rf"Cell In\[{cell.execution_count}\](?::|, line )(\d{{1,6}})", printable("\n".join(error.traceback))
    )
    message = re.sub(r" \(\S+, line \d+\)$", "", error.evalue)  # a SyntaxError names a scratch file
    return Raised(error.ename, message, int(lines[-1]) if lines else None)
