"""The study's records as an agent is shown them. Each view names its fields, so that no new one slips through."""

from typing import Any

from ascientist.api import Study
from ascientist.records.improving import search_words
from ascientist.records.improving.search import Change, Search
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs import design_words, summary
from ascientist.records.runs.answer import answer, question
from ascientist.records.runs.run import Run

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
