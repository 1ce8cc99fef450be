# %%
from itertools import product

import numpy as np

from ascientist import lab

FAMILY = list(product([-0.4, -0.2, 0.2, 0.4], [1.0, 2.0, 3.0], [0.0, 0.8, 1.6, 2.4]))


def task(rng):
    X = rng.normal(size=(140, 8))
    y = np.sign(X @ rng.normal(size=8) / 8**0.5 + 0.7 * rng.normal(size=140))
    H = X @ rng.normal(size=(8, 40)) / 8**0.5 + rng.normal(0, 0.3, 40)
    return H[:80], y[:80], H[80:], y[80:]


def activation(a, freq, phase):
    return lambda z: np.tanh(z) + a * np.sin(freq * z + phase)


def score(act, H_fit, y_fit, H_out, y_out):
    F = act(H_fit)
    w = np.linalg.solve(F.T @ F + 5 * np.eye(F.shape[1]), F.T @ y_fit)
    return float(np.mean(np.sign(act(H_out) @ w) == y_out))


@lab.condition
def tanh(trial):
    return {"accuracy": score(np.tanh, *task(trial.rng))}


@lab.condition
def searched(trial):
    data = task(trial.rng)
    chosen = max(FAMILY, key=lambda spec: score(activation(*spec), *data))
    return {"accuracy": score(activation(*chosen), *data)}
