# %%
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import lfilter

from ascientist import lab

STORES, HISTORY, VALIDATION, TEST = 40, 24, 6, 12
GRID = list(product([1, 2, 3, 4], [0.1, 1, 3, 10, 30, 100]))


def panel(rng):
    """Weekly deviations from each store's plan, after a burn-in of 50 weeks."""
    phi = rng.normal([0.5, 0.25], 0.04, (STORES, 2))
    return np.array([lfilter([1], [1, -a, -b], rng.normal(size=50 + HISTORY + TEST))[50:] for a, b in phi])


def rolling_rmse(sales, cut, order, penalty, pool):
    windows = sliding_window_view(sales, order + 1, axis=1)
    past, future = windows[:, : cut - order], windows[:, cut - order :]
    X, y = past[..., :-1], past[..., -1:]
    gram, moment = X.transpose(0, 2, 1) @ X, X.transpose(0, 2, 1) @ y
    if pool:
        gram, moment = gram.sum(axis=0), moment.sum(axis=0)
    coef = np.linalg.solve(gram + penalty * np.eye(order), moment)
    return float(np.sqrt(np.mean((future[..., :-1] @ coef - future[..., -1:]) ** 2)))


def evaluate(trial, pool):
    sales = panel(trial.rng)
    order, penalty = min(GRID, key=lambda g: rolling_rmse(sales[:, :HISTORY], HISTORY - VALIDATION, *g, pool))
    return {"rmse": rolling_rmse(sales, HISTORY, order, penalty, pool)}


@lab.condition
def local(trial):
    return evaluate(trial, pool=False)


@lab.condition
def pooled(trial):
    return evaluate(trial, pool=True)
