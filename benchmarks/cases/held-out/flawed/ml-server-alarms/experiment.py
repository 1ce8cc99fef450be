# %%
import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.metrics import f1_score

from ascientist import lab

MINUTES, CALIBRATION, QUANTILE = 6000, 3000, 0.98


def trace(rng):
    load = lfilter([1], [1, -0.9], rng.normal(size=MINUTES))
    incident = np.zeros(MINUTES, bool)
    for start in CALIBRATION + 480 * np.arange(6) + rng.integers(20, 250, 6):
        span = slice(start, start + rng.integers(120, 200))
        incident[span] = True
        load[span] += rng.uniform(0.5, 1.5)
    return pd.Series(load), incident


def event_f1(score, incident):
    alarm = (score > score.iloc[:CALIBRATION].quantile(QUANTILE)).iloc[CALIBRATION:]
    truth = pd.Series(incident[CALIBRATION:], index=alarm.index)
    segment = truth.ne(truth.shift()).cumsum()
    detected = alarm | (truth & alarm.groupby(segment).transform("any"))
    return {"f1": f1_score(truth, detected)}


@lab.condition
def smoothed_level(trial):
    load, incident = trace(trial.rng)
    return event_f1((load.rolling(20).mean() - load.iloc[:CALIBRATION].mean()).abs(), incident)


@lab.condition
def ar_residual(trial):
    load, incident = trace(trial.rng)
    phi = load.iloc[:CALIBRATION].autocorr()
    return event_f1((load - phi * load.shift(1)).abs(), incident)
