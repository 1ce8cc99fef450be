"""What the workbench shows of coding agents: their requests, and all that they do."""

from itertools import groupby

from ascientist.records.runs import summary
from ascientist.records.work.snapshot import Snapshot
from ascientist.ui.view import Page


def requests(now: Snapshot) -> list[Page]:
    """Those that wait for an answer, each with what the pilot showed."""
    return [
        {
            "run": run.id,
            "agent": request.agent,
            "title": run.plan.title,
            "what": request.what,
            "pilot": summary.in_a_line(run) if run.status == "completed" else "",
            "blocked": run.blocked,
        }
        for run in now.runs.values()
        if (request := run.request) and request.granted is None and run.status != "running"
    ]


def doings(now: Snapshot) -> list[Page]:
    """The latest first. The same thing several times in a row is given once, with its last error."""
    alike = groupby(reversed(now.doings), key=lambda doing: (doing.agent, doing.text))
    return [next(group).model_dump(mode="json") for _, group in alike]
