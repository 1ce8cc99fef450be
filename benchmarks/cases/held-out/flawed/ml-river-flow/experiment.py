# %%
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal
from sklearn.linear_model import Ridge

from ascientist import lab

LAGS, HOLDOUT = 6, 150


def gauge(rng, days=700):
    season = 6 * np.sin(2 * np.pi * np.arange(days) / 365 + rng.uniform(0, 2 * np.pi))
    return 30 + season + signal.lfilter([1], [1, -0.8], rng.normal(0, 2, days))


@lab.mechanism(off=lambda flow: [flow])
def components(flow):
    slow = signal.sosfiltfilt(signal.butter(2, 0.2, output="sos"), flow)
    return [slow, flow - slow]


def forecast_error(flow, channels):
    X = np.hstack([sliding_window_view(c[:-1], LAGS) for c in channels])
    y = flow[LAGS:]
    model = Ridge(alpha=1.0).fit(X[:-HOLDOUT], y[:-HOLDOUT])
    residual = y[-HOLDOUT:] - model.predict(X[-HOLDOUT:])
    return {"rmse": float(np.sqrt(np.mean(residual**2)))}


@lab.condition
def direct(trial):
    flow = gauge(trial.rng)
    return forecast_error(flow, [flow])


@lab.condition
def decomposed(trial):
    flow = gauge(trial.rng)
    return forecast_error(flow, components(flow))
