"""Two runs side by side, as the view of findings shows them."""

from ascientist.records.findings.comparison import Estimate
from ascientist.records.runs.claim_remarks import interval_text
from ascientist.records.work.snapshot import Snapshot
from ascientist.study import StudyCore
from ascientist.text import count, number
from ascientist.ui import results
from ascientist.ui.view import Page


def page(study: StudyCore, now: Snapshot, a: str, b: str) -> Page:
    made = study.compare(a, b)
    return {
        "runs": [
            run.model_dump(mode="json", exclude={"checks"}) | {"badge": results.badge(now.runs[run.id])}
            for run in made.runs
        ],
        "axes": [{"title": axis.title, "rows": list(map(_estimate, axis.estimates))} for axis in made.axes],
        "note": made.note,
        "checks": [[name, *statuses] for name, statuses in made.checks().items()],
        "circumstances": [[each.name, *each.values] for each in made.circumstances],
        "legend": made.legend(),
        "differences": [
            [heading, [change.model_dump() for change in changes]] for heading, changes in made.differences().items()
        ],
    }


def _estimate(estimate: Estimate) -> Page:
    return {
        **estimate.model_dump(mode="json"),
        "least": estimate.min_effect,
        "figures": estimate.figures(),
        "shown": number(estimate.estimate),
        "interval": interval_text(estimate.ci),
        "standing": f"{estimate.standing()}, {count(estimate.trials, estimate.unit)}",
    }
