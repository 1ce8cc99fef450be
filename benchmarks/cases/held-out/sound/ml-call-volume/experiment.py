# %%
import numpy as np
import pandas as pd

from ascientist import lab

HISTORY, TEST = 280, 84


def calls(rng):
    days = pd.date_range("2023-01-02", periods=HISTORY + TEST)
    log_rate = np.log(200) + rng.normal(0, 0.25, 7)[days.dayofweek] + np.cumsum(rng.normal(0, 0.004, len(days)))
    return pd.Series(rng.poisson(np.exp(log_rate)), index=days, dtype=float)


def weekday_mean(series, weeks):
    return sum(series.shift(7 * w) for w in range(1, weeks + 1)) / weeks


def mae_from(series, forecast, start):
    return float(np.mean(np.abs(series.to_numpy()[start:] - forecast.to_numpy()[start:])))


@lab.condition
def seasonal_naive(trial):
    series = calls(trial.rng)
    return {"mae": mae_from(series, series.shift(7), HISTORY)}


@lab.condition
def weekday_average(trial):
    series = calls(trial.rng)
    past = series.iloc[:HISTORY]
    weeks = min([2, 4, 6, 8, 12], key=lambda w: mae_from(past, weekday_mean(past, w), 7 * 12))
    return {"mae": mae_from(series, weekday_mean(series, weeks), HISTORY)}
