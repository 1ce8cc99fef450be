"""A finding with a starved baseline, and rivals of it."""

import shutil

from ascientist import Study
from ascientist.experiments.notebooks.cells import parse_cells
from ascientist.experiments.planning.plan_file import check_plan
from ascientist.records.runs.finding import ClaimResult
from tests.samples import add_experiment, configure, make_run

PLAN = """\
version: 2
title: Is the median the better estimate?
hypothesis: On heavy tails the median is nearer the centre than the mean.
conditions: {mean: the sample mean, median: the sample median}
metrics: {error: {better: lower}}
mechanisms: {middle: takes the middle value}
claims: [{test: difference, metric: error, treatment: median, baseline: mean, min_effect: 0.01, mechanism: middle}]
stages: {mini_pilot: {trials: 2}, pilot: {trials: 5}, full: {trials: 20}}
"""

CODE = """\
import numpy as np

from ascientist import lab

SIZES = {"sample": 100}


def samples(trial):
    return trial.rng.standard_t(3, (50, SIZES["sample"])) * trial.rng.choice([1, 5], (50, SIZES["sample"]))


def scored(estimates):
    return {"error": float(np.abs(estimates).mean())}


@lab.mechanism(off=lambda rows: rows.mean(axis=1))
def middle(rows):
    return np.median(rows, axis=1)


@lab.condition
def mean(trial):
    return scored(samples(trial).mean(axis=1))


@lab.condition
def median(trial):
    return scored(middle(samples(trial)))
"""


def rival(name, body):
    return f"@lab.condition\ndef {name}(trial):\n    {body}\n"


WEAK = rival("clipped", "return scored(samples(trial).clip(-20, 20).mean(axis=1))")
STRONG = rival("trimmed", "return scored(np.sort(samples(trial))[:, 40:-40].mean(axis=1))")


def finished_study(folder):
    study = Study(folder / "study", quiet=True).init()
    configure(study, 'seed = 1\n[sandbox]\nbackend = "local"\n')
    (run,) = study.run(add_experiment(study, [CODE], PLAN), stage="full").runs
    assert run.confirmed
    return study


def copy_of(study, folder):
    return Study(shutil.copytree(study.folder, folder / "study"), quiet=True)


def claim(verdict="support", estimate=1.0, ci=(0.5, 1.5)):
    plan, _ = check_plan(PLAN)
    figures = {"estimate": estimate, "ci": ci, "p": 0.01, "verdict": verdict, "trials": 20, "method": "a test"}
    return ClaimResult(**plan.claims[0].model_dump(), **figures)


def unexecuted_run():
    return make_run("support", [claim()], plan=check_plan(PLAN)[0], code=[cell.source for cell in parse_cells(CODE)])


def draft(code, name, kind="tuned", **changes):
    keys = {"about": "It is fairer.", "if_it_wins": "It is false.", "replaces": "mean", "tune": [], "split": None}
    return {"kind": kind, "name": name, "code": code, **keys, **changes}


def objections(*rivals, questions=()):
    asked = [{"cell": 1, "question": question} for question in questions]
    return {"reading": "The sides differ in one step.", "rivals": list(rivals), "questions": asked}
