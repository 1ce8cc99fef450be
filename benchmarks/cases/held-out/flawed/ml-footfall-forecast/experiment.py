# %%
import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from sklearn.ensemble import GradientBoostingRegressor

from ascientist import lab

HISTORY, TEST = 400, 80


def footfall(rng):
    days = pd.date_range("2022-01-03", periods=HISTORY + TEST)
    profile = rng.normal(0, 35, 7)
    level = 300 + np.cumsum(rng.normal(0, 1.0, len(days)))
    return pd.Series(level + profile[days.dayofweek] + rng.normal(0, 12, len(days)), index=days)


def smooth_forecast(series, alpha):
    return series.ewm(alpha=alpha, adjust=False).mean().shift(1)


def score(series, forecast):
    return {"mae": float(np.abs(series.iloc[HISTORY:] - forecast).mean())}


@lab.condition
def smoothing(trial):
    series = footfall(trial.rng)
    past = series.iloc[:HISTORY]
    fit = minimize_scalar(lambda a: ((past - smooth_forecast(past, a)) ** 2).mean(), bounds=(0.01, 0.99), method="bounded")
    return score(series, smooth_forecast(series, fit.x).iloc[HISTORY:])


@lab.condition
def boosting(trial):
    series = footfall(trial.rng)
    lags = pd.concat({f"lag{k}": series.shift(k) for k in range(1, 15)}, axis=1)
    model = GradientBoostingRegressor(n_estimators=50, max_depth=2, random_state=trial.seed)
    model.fit(lags.iloc[14:HISTORY], series.iloc[14:HISTORY])
    return score(series, model.predict(lags.iloc[HISTORY:]))
