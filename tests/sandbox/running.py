"""Running a little code in a sandbox."""

import json
from contextlib import closing

import psutil

from ascientist.experiments.notebooks.execution import execute_stage
from ascientist.records.runs.draw import Draw
from ascientist.records.runs.versions import Cell
from ascientist.sandbox.base import STDOUT
from tests.samples import make_plan


def execute(sandbox, sources, seconds=120, on_trials=lambda *_: None, plan=None, standby=None):
    cells = [Cell(source=source) for source in sources]
    plan = plan or make_plan(mechanism="boost")
    return execute_stage(sandbox, plan, cells, {}, "pilot", Draw(1), seconds, on_trials, standby=standby)


def printed(sandbox, program, data=(), seconds=60):
    """The JSON that a bare program prints last, with no notebook around it."""
    with closing(sandbox.start(program, seconds, data)) as process:
        chunks = list(process.chunks())
    lines = b"".join(data for stream, data in chunks if stream == STDOUT).splitlines()
    assert lines, chunks
    return json.loads(lines[-1])


def processes_with(marker):
    return [p for p in psutil.process_iter(["cmdline"]) if marker in " ".join(p.info["cmdline"] or [])]
