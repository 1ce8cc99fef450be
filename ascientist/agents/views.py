"""The study's records as an agent is shown them. Each view names its fields, so that no new one slips through."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascientist.api import Study
from ascientist.records.exploring.exploration import OPEN_ROWS_FILE
from ascientist.records.improving import search_words
from ascientist.records.improving.search import Change, Search
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs import design_words, summary
from ascientist.records.runs.answer import answer, question
from ascientist.records.runs.run import Run

if TYPE_CHECKING:
    import pandas as pd

View = dict[str, Any]
_LATEST_CHANGES = 15


def dataset_view(item: Dataset) -> View:
    """Its shape, columns and types, and none of its values."""
    tables = [
        {
            "data": item.name_in_a_plan(part),
            "rows": part.shape[0],
            "columns": [
                ", ".join(filter(None, [f"{name}: {kind}", part.repeats.get(name)]))
                for name, kind in part.columns.items()
            ],
        }
        for part in item.parts
        if item.name_in_a_plan(part)
    ]
    return filled({"name": item.name, "about": item.about, "tables": tables, "remarks": list(item.remarks())})


def run_view(study: Study, stored: Run) -> View:
    run = study._as_shown(stored)
    view: View = run.model_dump(include={"id", "experiment", "status", "stage"})
    if run.status != "completed":
        traceback = run.attempts[-1].detail if run.attempts and run.status == "failed" else ""
        return filled(view | {"activity": run.activity, "traceback": traceback})
    view |= {
        "question": question(run.plan),
        "answer": answer(run.plan, run.finding, run.stage),
        "verdict": run.verdict,
        "confirmed": run.confirmed,
        "established": run.established,
        "claims": [
            {"claim": claim.statement(), **claim.model_dump(include={"verdict", "estimate", "ci", "p", "trials"})}
            for claim in run.claims
        ],
        "means": _means(study, run) if run is stored else None,
        "size": summary.on_its_size(run),
        "flags": [filled(flag.model_dump()) for flag in run.flags],
        "checks": [f"{each.name}: {each.status}. {each.message}" for each in summary.checks_that_matter(run)],
        "rivals": [" ".join(summary.rival_sentences(run, rival)) for rival in run.rivals],
        "questions_for_the_researcher": [each.text for each in run.questions if each.answer is None],
        "comments": [f"{each.author}: {each.text}" for each in run.comments],
        "approvals": [each.granting() for each in run.approvals if each.granted],
        "notes": [*summary.cautions(run), *design_words.scope_of(run), *run.remarks()],
        "report": run.report and str(study.folder / run.report),
    }
    return filled(view)


def run_line(study: Study, stored: Run) -> str:
    run = study._as_shown(stored)
    waits = ""
    if run.request:
        waits = "; it waits for approval" if run.request.granted is None else "; its request was declined"
    return f"{run.id} of {run.experiment}: {summary.in_a_word(run)}{waits}"


def search_view(study: Study, search: Search, run: Run | None) -> View:
    run = run and study._as_shown(run)
    confirmed = run is not None and run.confirmed
    view = {
        "id": search.id,
        "status": search.status,
        "original": search_words.noise(search),
        "editable": search.editable,
        "latest_change": _change_view(search.changes[-1], run) if search.changes and not run else None,
        "changes": [
            f"{change.number}. {change.name}: {search_words.outcome(change, run)}"
            for change in search.changes[-_LATEST_CHANGES:]
        ],
        "best_so_far": search.best,
        "answer": search_words.answer(search, run),
        "comments": [f"{each.author}: {each.text}" for each in search.comments],
        "notices": search.notices,
        "patch": str(study.folder / search.patch) if search.patch and confirmed else None,
    }
    return filled(view)


def exploration_view(study: Study, id: str) -> View:
    digest = study._table_digest(id)
    hypotheses = []
    for line in digest.lines:
        has_failed = line.outcome == "not tested" and line.run is not None
        result = "Its run did not end. Call wait with it to see why." if has_failed else line.answer
        said = {"hypothesis": line.hypothesis, "outcome": line.standing(), "run": line.run, "answer": result}
        hypotheses.append(filled(said | {"warnings": line.warnings, "details": line.details}))
    rows = (study.folder / digest.notebook).with_name(OPEN_ROWS_FILE) if digest.notebook else None
    view = {
        "id": digest.id,
        "data": digest.data,
        "summary": digest.summary(),
        "open_rows": rows and str(rows),
        "columns": columns_view(_read_open_rows(rows)) if rows and rows.is_file() and not hypotheses else None,
        "hypotheses": hypotheses,
        "set_aside": [f"{each.hypothesis} {each.reason}" for each in digest.set_aside],
        "notes": digest.notes,
        "report": str(study.folder / f"{digest.report}") if hypotheses else None,
    }
    return filled(view)


def columns_view(open_rows: "pd.DataFrame") -> list[str]:
    from ascientist.experiments.explorer.overview import column_lines

    return column_lines(open_rows, with_amounts=True)


def _read_open_rows(path: Path) -> "pd.DataFrame":
    import pandas as pd

    return pd.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False)


def filled(view: View) -> View:
    """Without the keys that have nothing to say."""
    return {key: value for key, value in view.items() if value not in (None, "", [], {})}


def _change_view(change: Change, run: Run | None) -> View:
    said = {"outcome": search_words.outcome(change, run), "why": change.message, "output": change.output}
    return filled({"number": change.number, "name": change.name, **said})


def _means(study: Study, run: Run) -> View | None:
    """Each condition's mean of each metric, for a stage that had no sealed rows."""
    if not run.plan.conditions:
        return None
    means = study.trials(run.id).groupby("condition", sort=False)[list(run.plan.metrics)].mean()
    return {name: {metric: float(mean) for metric, mean in row.dropna().items()} for name, row in means.iterrows()}
