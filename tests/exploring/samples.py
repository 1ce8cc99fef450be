"""Tables whose truth is known, and replies for a scripted explorer."""

import json

import numpy as np
import pandas as pd


def survey(rows=400, seed=0):
    """Sleep falls with coffee, and is shorter on the night shift. Luck goes with nothing."""
    rng = np.random.default_rng(seed)
    coffee, shift = rng.uniform(0, 6, rows).round(2), rng.choice(["day", "night"], rows)
    hours = 8 - 0.3 * coffee - 0.9 * (shift == "night") + rng.normal(0, 0.7, rows)
    columns = {"hours": hours.round(2), "coffee": coffee, "shift": shift, "age": rng.integers(20, 70, rows)}
    return pd.DataFrame(columns | {"luck": rng.normal(size=rows).round(3), "minutes": (60 * hours).round()})


def wards(rows=400, seed=0):
    """Over all rows the dose goes with a longer stay, and within each ward with a shorter one."""
    rng = np.random.default_rng(seed)
    ward = rng.integers(0, 3, rows)
    dose = 3 * ward + rng.normal(size=rows)
    stay = 6 * ward - dose + rng.normal(size=rows)
    return pd.DataFrame({"ward": np.array(["mild", "serious", "critical"])[ward], "dose": dose, "stay": stay})


def saved(folder, table, name="survey"):
    table.to_csv(folder / f"{name}.csv", index=False)
    return folder / f"{name}.csv"


def stated(folder, *claims, derive=None):
    (folder / "stated.yaml").write_text(json.dumps({"derive": derive or {}, "claims": claims}))
    return folder / "stated.yaml"


def slope(outcome, predictor, direction="positive", **keys):
    return {"test": "association", "outcome": outcome, "predictor": predictor, "direction": direction, **keys}


def hypothesis(outcome, predictor, direction="positive", **keys):
    return slope(outcome, predictor, direction, reason="It stood out.") | keys


def cells(*sources):
    return {"notes": "Looking.", "cells": [{"about": "A look", "code": code} for code in sources], "hypotheses": []}


def proposing(*hypotheses):
    return {"notes": "Coffee causes it all.", "cells": [], "hypotheses": list(hypotheses)}
