"""Small tables and plans of the designs whose data the host owns."""

from functools import cache

import numpy as np
import pandas as pd

from ascientist.experiments.notebooks.rendering import for_harness
from ascientist.experiments.planning.plan_file import check_plan
from ascientist.lab.designs.holding import holder_for
from ascientist.records.runs.draw import Draw

HEAD = "version: 2\ntitle: A comparison\nhypothesis: It helps.\n"
STAGES = "stages: {mini_pilot: {trials: 2}, pilot: {trials: 5}, full: {trials: FULL}}\n"


def plan_text(design, metrics, full=3, claim="", more=""):
    metric = metrics.partition(":")[0]
    return (
        f"{HEAD}design: {{{design}}}\nconditions: {{plain: the baseline, clever: the method}}\n"
        f"metrics: {{{metrics}}}\n{more}{STAGES.replace('FULL', str(full))}"
        f"claims: [{{test: difference, metric: {metric}, treatment: clever, baseline: plain, min_effect: 0{claim}}}]\n"
    )


@cache
def parsed(text):
    plan, faults = check_plan(text)
    assert plan, faults
    return plan


def holder(text, stage, table, seed=1, **draw):
    plan = parsed(text)
    return holder_for(for_harness(plan, Draw(seed, **draw)), stage, seed, dict.fromkeys(plan.design.tables, table))


def add_table(study, name, table):
    path = study.folder.parent / f"{name}.csv"
    table.to_csv(path, index=False)
    return study.add_data(path)


def visits(rows=300):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"row": np.arange(rows), "patient": np.arange(rows) // 5, "pulse": rng.normal(size=rows)})
    return table.assign(diagnosis=np.where(table["pulse"] + rng.normal(size=rows) / 2 > 0.5, "ill", "well"))


def weather(days=120):
    rng = np.random.default_rng(0)
    dates = pd.date_range("2024-01-01", periods=days).strftime("%Y-%m-%d")
    table = pd.DataFrame({"date": dates, "day": np.arange(days), "rain": rng.normal(size=days).cumsum().round(3)})
    return table.sample(frac=1, random_state=0)


def questions(count=60):
    numbers = np.arange(count)
    columns = {"name": [f"q{n}" for n in numbers], "number": numbers, "answer": numbers * 2}
    return pd.DataFrame({**columns, "topic": numbers // 5, "level": np.where(numbers % 2, "=hard", "easy")})


CLASSES = "kind: prediction, data: visits, target: diagnosis"
ACCURACY = "accuracy: {score: accuracy}"
FORECAST = "kind: prediction, data: weather, target: rain, split: {by: time, column: date, horizon: 3}"
ITEMS = "kind: items, data: questions, id: name, answer: answer"

CLASSIFIERS = (
    "from ascientist import lab",
    "@lab.condition\ndef plain(trial):\n    return [trial.train['diagnosis'].mode()[0]] * len(trial.test)\n\n\n"
    "@lab.condition\ndef clever(trial):\n    return trial.test['pulse'].gt(0.5).map({True: 'ill', False: 'well'})",
)
