"""Calling the tools as an agent does, on a table whose sealed rows can be told from the open ones."""

import json

import numpy as np
import pandas as pd

from ascientist.agents.caller import Caller
from ascientist.agents.toolbox import call
from ascientist.lab.designs.splitting import SEALING, hold_out_rows

AGENT = "Robin"
CANARY, CANARY_NUMBER = "CANARY", "98765"

PLAN = """\
version: 2
title: Does a line predict better than the mean?
hypothesis: The outcome rises with x.
design: {kind: prediction, data: visits, target: y}
conditions:
  mean: the mean of the training rows
  line: a straight line
metrics:
  error: {score: mae}
claims:
  - {test: difference, metric: error, treatment: line, baseline: mean, min_effect: 0.1}
stages:
  mini_pilot: {trials: 1}
  pilot: {trials: 4}
  full: {trials: 2}
"""
CODE = """\
import numpy as np

from ascientist import lab


@lab.condition
def mean(trial):
    return np.full(len(trial.test), trial.train["y"].mean())


@lab.condition
def line(trial):
    return np.polyval(np.polyfit(trial.train["x"], trial.train["y"], 1), trial.test["x"])
"""
OBSERVATIONS = """\
version: 2
title: Does y rise with x?
hypothesis: It does.
design: {kind: observations, data: visits}
claims:
  - {test: association, outcome: y, predictor: x, direction: positive, min_effect: 0}
"""
# Code that shows whatever it is given, once that has a sealed row.
TELLING = """
    if trial.test["note"].str.contains("CAN").any():
        print(trial.test)
        raise ValueError(trial.test.to_csv())
"""


def write_visits(folder, rows=120):
    """Every sealed row has the canary in `note`, `site` and `code`."""
    random = np.random.default_rng(0)
    sealed, x = hold_out_rows(rows, 0.3, SEALING), random.normal(size=rows)
    table = {
        "x": x,
        "y": 2 * x + random.normal(size=rows) / 2,
        "note": [f"{CANARY}-{row}" if is_sealed else f"open-{row}" for row, is_sealed in enumerate(sealed)],
        "site": [f"north{CANARY if is_sealed else ''}" if row % 2 else "south" for row, is_sealed in enumerate(sealed)],
        "code": np.where(sealed, int(CANARY_NUMBER), 1),
    }
    pd.DataFrame(table).to_csv(folder / "visits.csv", index=False)
    return folder / "visits.csv"


def without_a_canary(result):
    text = result if isinstance(result, str) else json.dumps(result)
    assert CANARY not in text and CANARY_NUMBER not in text, text
    return result


def tools_of(study):
    """Calls a tool in this process. Every result is searched for the canary."""
    caller = Caller(AGENT, study.folder, study.folder.parent)
    return lambda tool, /, **arguments: without_a_canary(call(caller, tool, arguments))
