"""What the workbench shows of coding agents: their requests, and all that they do."""

from ascientist.records.runs import summary
from ascientist.records.work.doing import Doing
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
    """The latest first. A repeat is given once, and what ended in an error is given only with that error."""
    shown: list[Doing] = []
    for doing in reversed(now.doings):
        later = shown[-1] if shown else None
        if not (later and (doing.agent, doing.text) == (later.agent, later.text) and doing.error in ("", later.error)):
            shown.append(doing)
    return [doing.model_dump(mode="json") for doing in shown]
