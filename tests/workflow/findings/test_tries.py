"""Tries at a question are counted by what was tested."""

import random

import pytest

from ascientist.evidence.tries import history
from ascientist.records.findings.history import TrySummary
from ascientist.records.plans.plan import Experiment
from ascientist.workflow.findings.run_reports import report_of
from tests.samples import CODE, make_plan, make_run

REWORDED = {"title": "Another", "hypothesis": "Other words.", "conditions": {"plain": "this", "boosted": "that"}}
OTHER_CODE = ["x = 2"]


def stored(study, code=CODE, **changes):
    store = study._workspace().store
    experiment = store.experiments.add(Experiment(title="t")).id
    plan = make_plan().model_copy(update=changes)
    return store.runs.add(make_run(experiment=experiment, author="researcher", status="failed", plan=plan, code=code))


@pytest.mark.parametrize(
    ("code", "changes", "runs"),
    [
        (CODE, {"title": "Does a boost help?."}, 2),
        (['"""A fresh start."""\n# honestly', "\n\n".join(CODE).replace("'", '"')], REWORDED, 2),
        (CODE, REWORDED | {"claims": make_plan(treatment="plain", baseline="boosted").claims}, 2),
        (OTHER_CODE, {"title": "Another", "hypothesis": "Other.", "claims": make_plan(min_effect=0).claims}, 2),
        (OTHER_CODE, REWORDED | {"hypothesis": "IT DOES"}, 2),
        (OTHER_CODE, {"title": "Another", "claims": make_plan(metric="renamed").claims}, 2),
        (OTHER_CODE, REWORDED | {"title": "Does a boost help?"}, 1),
    ],
)
def test_no_title_hides_a_try_or_makes_one(study, code, changes, runs):
    stored(study)
    assert report_of(study._workspace().store, stored(study, code, **changes)).history.runs == runs


def test_a_report_counts_all_tries_and_reads_only_the_latest(study, monkeypatch):
    store = study._workspace().store
    runs = [stored(study) for _ in range(60)]
    loaded, load = [], store.runs._load
    monkeypatch.setattr(store.runs, "_load", lambda record: loaded.append(record) or load(record))
    found = report_of(store, runs[0]).history
    assert (found.runs, len(found.tries), len(loaded)) == (60, 21, 20)
    assert "60 runs" in found.sentences("run-1")[0] and "and others" in found.sentences("run-1")[0]


def test_the_index_gives_the_history_that_all_the_runs_give(study):
    store, chance = study._workspace().store, random.Random(0)
    runs = [stored(study, title=f"Version {chance.randrange(1 + number // 8)}") for number in range(70)]
    for run in runs[11::9]:
        run.results = make_run("reject").results
        store.runs.save(run)
    by_id, summaries = {run.id: run for run in runs}, list(map(TrySummary.of, runs))
    assert all(report_of(store, run).history == history(run.id, summaries, by_id.get) for run in runs)
