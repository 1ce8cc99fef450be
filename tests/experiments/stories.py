"""An experiment of each design, with claims of every kind."""

import numpy as np
import pandas as pd

from tests.designs import cases
from tests.samples import add_experiment

SIMULATION = """\
version: 2
title: Which dose works?
hypothesis: More is better.
unit: one simulated patient
method: |
  Each patient responds with $y = d \\cdot s + \\varepsilon$, where **d** is the dose.

  <img src="http://127.0.0.1:9/a.png"> ![remote](http://127.0.0.1:9/b.png)
over: {strength: [1, 2], site: [north, "x'); raise SystemExit #\\"<b>"]}
conditions: {low: a small dose, middle: a middling dose, high: a large dose}
metrics: {score: {better: higher}, error: {better: lower}}
claims:
  - {test: difference, metric: score, treatment: high, baseline: low, min_effect: 0.1}
  - {test: difference, metric: error, treatment: high, baseline: low, min_effect: 0, where: {site: north}}
  - {test: threshold, condition: high, metric: error, value: 0.5, min_effect: 0}
  - {test: trend, metric: score, conditions: [low, middle, high], direction: negative, min_effect: 0}
  - {test: equivalence, metric: score, treatment: middle, baseline: low, margin: 3}
  - {test: no_worse, metric: error, treatment: low, baseline: middle, margin: 0.5}
  - {test: interaction, metric: score, treatment: high, baseline: low, factor: strength, levels: [1, 2], min_effect: 0}
  - {test: change, condition: high, metric: score, factor: site, levels: [north, "x'); raise SystemExit #\\"<b>"],
     direction: positive, min_effect: 0}
  - {test: difference, metric: score, treatment: high, baseline: middle, min_effect: 0, relative: true}
  - {test: difference, metric: score, treatment: {any_of: [middle, high]}, baseline: low, min_effect: 0, at_least: 2}
  - {test: difference, metric: score, treatment: high, baseline: low, min_effect: 0, across: strength}
stages:
  mini_pilot: {trials: 2, params: {noise: 1}}
  pilot: {trials: 7, params: {noise: 1}}
  full: {trials: 7, params: {noise: 1}}
"""
SIMULATION_CODE = (
    "import sys\nimport warnings\n\nimport numpy as np\nfrom ascientist import lab",
    "%%time\ndef respond(trial, dose):\n"
    "    noise = np.random.default_rng([trial.seed, dose, len(trial.setting['site']), trial.setting['strength']])\n"
    "    score, error = dose * trial.setting['strength'] + trial.params['noise'] * noise.normal(size=2)\n"
    "    return {'score': score, 'error': -error}",
    "%timeit -n 1 -r 1 pass\nwarnings.warn('old')\nprint(f'\\r{id(sys)}it/s', file=sys.stderr)\nobject()",
    "# %% [markdown]\n# The three doses.",
    "\n\n\n".join(
        f"@lab.condition\ndef {name}(trial):\n    print(object())\n    return respond(trial, {dose})"
        for dose, name in enumerate(("low", "middle", "high"), 1)
    ),
)
CORRELATION = """\
title: Do they go together?
hypothesis: They do.
unit: one draw
conditions: {drawn: a pair}
metrics: {x: {better: higher}, y: {better: higher}, seconds: {better: lower, repeatable: false}}
claims: [{test: correlation, condition: drawn, x: x, y: y, direction: negative, min_effect: 0}]
stages: {mini_pilot: {trials: 2}, pilot: {trials: 30}, full: {trials: 30}}
"""
CORRELATION_CODE = (
    "import time\nfrom ascientist import lab",
    "@lab.condition\ndef drawn(trial):\n    x, noise = trial.rng.uniform(size=2)\n"
    "    return {'x': x, 'y': noise - x, 'seconds': time.perf_counter() % 1}",
)
OBSERVATIONS = (
    f"{cases.HEAD}design: {{kind: observations, data: patients}}\nclaims:\n"
    "  - {test: groups, outcome: pulse, by: smokes, treatment: true, baseline: false, adjust: [ward], min_effect: 0}\n"
    "  - {test: association, outcome: pulse, predictor: sleep, direction: negative, min_effect: 0}\n"
)
FORECASTERS = (
    "from ascientist import lab",
    "@lab.condition\ndef plain(trial):\n    return [trial.train['rain'].mean()] * len(trial.test)\n\n\n"
    "@lab.condition\ndef clever(trial):\n    return [trial.train['rain'].iloc[-1]] * len(trial.test)",
)
SOLVERS = (
    "from ascientist import lab",
    "@lab.condition\ndef plain(trial):\n    return {'prediction': trial.item['number'] * trial.rng.integers(1, 4)}",
    "@lab.condition\ndef clever(trial):\n    return {'prediction': trial.item['number'] * trial.rng.integers(2, 4)}",
)
WITH_A_MECHANISM = (
    cases.CLASSIFIERS[0],
    "@lab.mechanism(off=lambda: 9)\ndef threshold():\n    return 0.5",
    cases.CLASSIFIERS[1].replace("gt(0.5)", "gt(threshold())"),
)


def patients():
    rng = np.random.default_rng(0)
    smokes, sleep = rng.random(400) < 0.5, rng.normal(7, 1, 400)
    columns = {"pulse": 70 + 5 * smokes - 2 * sleep + rng.uniform(-9, 9, 400), "sleep": sleep}
    table = pd.DataFrame({**columns, "smokes": smokes.astype(object), "ward": rng.choice(["a", "b", "c"], 400)})
    table.loc[::17, "smokes"] = None
    return table


def add_design(study, design):
    if design == "correlation":
        return add_experiment(study, CORRELATION_CODE, CORRELATION)
    if design == "observations":
        cases.add_table(study, "patients", patients())
        return add_experiment(study, (), OBSERVATIONS)
    if design == "forecast":
        cases.add_table(study, "weather", cases.weather())
        return add_experiment(study, FORECASTERS, cases.plan_text(cases.FORECAST, "error: {score: mae}"))
    if design == "items":
        cases.add_table(study, "questions", cases.questions())
        text = cases.plan_text(f"{cases.ITEMS}, cluster: topic", "right: {score: number_match}", full="all")
        return add_experiment(study, SOLVERS, text)
    cases.add_table(study, "visits", cases.visits())
    if design == "data sets":
        cases.add_table(study, "others", cases.visits(200))
        several = cases.CLASSES.replace("visits", "[visits, others]")
        text = cases.plan_text(several, cases.ACCURACY, more="mechanisms: {threshold: cuts the pulse}\n")
        return add_experiment(study, WITH_A_MECHANISM, text)
    text = cases.plan_text(f"{cases.CLASSES}, split: {{by: group, column: patient}}", cases.ACCURACY)
    return add_experiment(study, cases.CLASSIFIERS, text)
