"""`compare`: two runs side by side, from their records alone."""

from ascientist.errors import InputError
from ascientist.experiments.planning.plan_file import plan_text
from ascientist.lab.factors import in_words
from ascientist.records import diffs
from ascientist.records.findings.comparison import Axis, Change, Circumstance, ComparedRun, Comparison, Estimate
from ascientist.records.findings.plots import estimate_title
from ascientist.records.runs.answer import answer, question
from ascientist.records.runs.cell_numbers import shown_number
from ascientist.records.runs.run import Run
from ascientist.records.runs.stage_result import CURRENT_RULES
from ascientist.records.runs.versions import Cell
from ascientist.reports.forest import Line, estimates_picture
from ascientist.store.folder import Store
from ascientist.text import count
from ascientist.workflow.context.run_status import latest_run

_MOST_LINES = 200  # of one file's difference
_MOST_PACKAGES = 10


def compare(store: Store, a: str, b: str) -> Comparison:
    first, second = latest_run(store, a), latest_run(store, b)
    if first.id == second.id:
        raise InputError(f"Both names stand for {first.id}. Name two different runs; `ascientist status` lists them.")
    changed_cells = diffs.cells(_cells(first), _cells(second), (_cell_names(first), _cell_names(second)))
    return Comparison(
        runs=(_side(first), _side(second)),
        axes=_axes(first, second),
        plan=_file_changes({"plan.yaml": plan_text(first.plan)}, {"plan.yaml": plan_text(second.plan)}),
        code=[Change(**change) for change in changed_cells],
        files=_file_changes(first.files, second.files),
        circumstances=_circumstances(first, second),
    )


def _cells(run: Run) -> list[Cell]:
    return run.versions[-1].cells if run.versions else []


def _cell_names(run: Run) -> list[str]:
    """By the numbers that the run's notebook shows."""
    cells, rules = _cells(run), run.result.rules if run.result else CURRENT_RULES
    return [
        f"{'Cell' if cell.kind == 'code' else 'The text at cell'} {shown_number(cells, position, rules)}"
        for position, cell in enumerate(cells, 1)
    ]


def _side(run: Run) -> ComparedRun:
    is_done = run.status == "completed"
    return ComparedRun(
        **run.model_dump(include={"id", "experiment", "stage", "established", "checks"}),
        title=run.plan.title,
        outcome=run.outcome(),
        question=question(run.plan),
        answer=answer(run.plan, run.finding, run.stage) if is_done else f"No answer yet: {run.outcome()}.",
    )


def _axes(*runs: Run) -> list[Axis]:
    """A gain is signed by which way its metric is better, so two that disagree on that get an axis each."""
    groups: dict[tuple[str, str], list[Estimate]] = {}
    for run in runs:
        for number, claim in enumerate(run.claims, 1):
            better = run.plan.metrics[claim.metric].better if claim.metric else ""
            groups.setdefault((estimate_title(claim), better), []).append(_estimate(run, number))
    titles = [title for title, _ in groups]
    return [
        _axis(f"{title} ({better} is better)" if titles.count(title) > 1 else title, estimates)
        for (title, better), estimates in groups.items()
    ]


def _estimate(run: Run, number: int) -> Estimate:
    claims = run.claims
    claim, is_pilot = claims[number - 1], run.stage != "full"
    label = f"{run.id}, claim {number}" if len(claims) > 1 else run.id
    return Estimate(
        **claim.model_dump(include={"estimate", "ci", "verdict", "trials", "unit"}),
        run=run.id,
        claim=number,
        label=f"{label} (pilot)" if is_pilot else label,
        statement=claim.statement(),
        min_effect=claim.min_effect,
        blocked=run.blocked,
        pilot=is_pilot,
    )


def _axis(title: str, estimates: list[Estimate]) -> Axis:
    """The least effect is drawn only where all the claims ask for the same."""
    lines = [Line(each.label, each.estimate, each.ci, blocked=each.blocked) for each in estimates]
    least, *others = {each.min_effect for each in estimates}
    return Axis(
        title=title, estimates=estimates, svg=estimates_picture(title, title, lines, None, 0 if others else least)
    )


def _file_changes(first: dict[str, str], second: dict[str, str]) -> list[Change]:
    changes = []
    for path in sorted(first.keys() | second.keys()):
        if first.get(path) == second.get(path):
            continue
        title = path if path in first and path in second else f"{path}, {'removed' if path in first else 'new'}"
        lines = diffs.lines(first.get(path, "").splitlines(), second.get(path, "").splitlines())
        if len(lines) > _MOST_LINES:
            title += f" (without the last {count(len(lines) - _MOST_LINES, 'line')} of the difference)"
        changes.append(Change(title=title, lines=lines[:_MOST_LINES]))
    return changes


def _circumstances(first: Run, second: Run) -> list[Circumstance]:
    ours, theirs = _facts(first), _facts(second)
    shared = sorted(first.environment.keys() & second.environment.keys())
    for name in [name for name in shared if first.environment[name] != second.environment[name]][:_MOST_PACKAGES]:
        ours[f"Version of {name}"], theirs[f"Version of {name}"] = first.environment[name], second.environment[name]
    pairs = {name: (ours.get(name) or "none", theirs.get(name) or "none") for name in ours | theirs}
    return [Circumstance(name=name, values=values) for name, values in pairs.items() if values[0] != values[1]]


def _facts(run: Run) -> dict[str, str]:
    tuned = run.tuning.chosen if run.tuning else {}
    return {
        "Code written by": run.author,
        **{f"Data {item.name}": f"SHA-256 {item.digest[:12]}" for item in run.data},
        **{f"Tuned values of {condition}": in_words(values) for condition, values in tuned.items()},
        "Models in the trials": ", ".join(run.models),
        "Further packages": ", ".join(sorted(run.packages)),
        "Look at the sealed rows": str(run.look),
        "Version of the rules": str(run.result.rules) if run.result else "",
    }
