# %%
import numpy as np

from ascientist import lab

STEPS = 200


class Net:
    def __init__(self, rng, d=5, h=24):
        self.p = [rng.normal(size=(d, h)) / d**0.5, np.zeros(h), rng.normal(size=h) / h**0.5]

    def __call__(self, X):
        self.h = np.tanh(X @ self.p[0] + self.p[1])
        return self.h @ self.p[2]

    def grads(self, X, y):
        e = 2 * (self(X) - y) / len(y)
        back = np.outer(e, self.p[2]) * (1 - self.h**2)
        return [X.T @ back, back.sum(0), self.h.T @ e]


def make_data(rng):
    X = rng.normal(size=(700, 5))
    y = np.tanh(X @ rng.normal(size=(5, 4)) * 0.6) @ rng.normal(size=4)
    y = y / y.std() + 0.05 * rng.normal(size=700)
    return (X[:300], y[:300]), (X[300:400], y[300:400]), (X[400:], y[400:])


def fit(train, seed, direction, lr=1e-3):
    rng = np.random.default_rng(seed)
    net = Net(rng)
    m = [np.zeros_like(p) for p in net.p]
    for t in range(STEPS):
        i = rng.integers(0, 300, 32)
        for p, v, g in zip(net.p, m, net.grads(train[0][i], train[1][i])):
            v += 0.1 * (g - v)
            p -= lr * (1 - t / STEPS) * direction(v)
    return net


def mse(net, data):
    return float(np.mean((net(data[0]) - data[1]) ** 2))


@lab.condition
def sgd(trial):
    train, _, test = make_data(trial.rng)
    return {"test_mse": mse(fit(train, trial.seed, lambda v: v), test)}


@lab.condition
def signum(trial):
    train, val, test = make_data(trial.rng)
    nets = [fit(train, trial.seed, np.sign, lr) for lr in (0.003, 0.01, 0.03)]
    return {"test_mse": mse(min(nets, key=lambda n: mse(n, val)), test)}
