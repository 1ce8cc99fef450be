# %%
from itertools import product

import numpy as np

from ascientist import lab

HIDDEN, STEPS = 32, 150
GRID = list(product([12.0, 36.0, 108.0], [0.01, 0.04, 0.16]))


class MLP:
    def __init__(self, X, rng):
        d = X.shape[1]
        self.theta = np.concatenate([rng.normal(size=d * HIDDEN) / d**0.5, np.zeros(2 * HIDDEN)])
        self.W = self.theta[: -2 * HIDDEN].reshape(d, HIDDEN)
        self.b, self.out = self.theta[-2 * HIDDEN : -HIDDEN], self.theta[-HIDDEN:]
        # each unit starts centred on a training point, whatever the input scale
        self.b[:] = -(X[rng.choice(len(X), HIDDEN, replace=False)] * self.W.T).sum(1)

    def mse(self, X, y):
        return float(np.mean((np.tanh(X @ self.W + self.b) @ self.out - y) ** 2))

    def fit(self, X, y, lr):
        m = v = 0.0
        for t in range(1, STEPS + 1):
            h = np.tanh(X @ self.W + self.b)
            e = (h @ self.out - y) / len(y)
            back = e[:, None] * self.out * (1 - h * h)
            g = np.concatenate([(X.T @ back).ravel(), back.sum(0), e @ h])
            m, v = 0.9 * m + 0.1 * g, 0.99 * v + 0.01 * g * g
            self.theta -= lr * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.99**t)) + 1e-8)
        return self


def study(rng, encode):
    x = rng.uniform(-0.5, 0.5, 350)
    y = np.sin(2 * np.pi * (np.outer(x, rng.uniform(3, 8, 3)) + rng.random(3))).sum(1) + rng.normal(0, 0.1, 350)
    frequencies = rng.normal(size=12)
    fits = []
    for scale, lr in GRID:
        X = encode(scale * x[:, None], frequencies)
        net = MLP(X[:100], rng).fit(X[:100], y[:100], lr)
        fits.append((net.mse(X[100:150], y[100:150]), net, X))
    _, net, X = min(fits, key=lambda fit: fit[0])
    return {"log10_mse": float(np.log10(net.mse(X[150:], y[150:])))}


@lab.condition
def raw(trial):
    return study(trial.rng, lambda z, w: z)


@lab.condition
def fourier(trial):
    return study(trial.rng, lambda z, w: np.hstack([np.sin(z * w), np.cos(z * w)]))
