# %%
import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ascientist import lab

N, REPS = 15, 400


def simulate(rng):
    effect = rng.uniform(0.0, 0.4)
    base = logit(rng.uniform(0.10, 0.16))
    return effect, rng.binomial(N, expit([base, base + effect]), (REPS, 2))


def fit_haldane(events):
    odds = np.log((events + 0.5) / (N - events + 0.5))
    return odds[:, 1] - odds[:, 0]


def fit_newton(events, steps=4, tol=1e-3):
    eta = np.zeros(events.shape)
    for _ in range(steps):
        p = expit(eta)
        delta = (events - N * p) / (N * p * (1 - p))
        eta += delta
    return np.where(np.abs(delta).max(1) < tol, eta[:, 1] - eta[:, 0], np.nan)


def performance(rng, estimator):
    effect, events = simulate(rng)
    errors = pd.Series(estimator(events)) - effect
    return {"rmse": float(errors.pow(2).mean() ** 0.5)}


@lab.condition
def haldane(trial):
    return performance(trial.rng, fit_haldane)


@lab.condition
def newton(trial):
    return performance(trial.rng, fit_newton)
