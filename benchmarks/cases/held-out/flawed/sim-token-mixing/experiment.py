# %%
import numpy as np
from scipy.ndimage import convolve1d
from scipy.special import log_softmax, softmax

from ascientist import lab

V = 8


def sample(rng, P, n):
    cdf, out = P.cumsum(1), [0]
    for u in rng.random(n):
        out.append(min(V - 1, int(np.searchsorted(cdf[out[-1]], u))))
    return np.array(out)


@lab.mechanism(off=lambda E: E)
def mix(E):
    return convolve1d(E, [0.5, 0.3, 0.2], axis=0, mode="constant")


def run(rng, layer):
    P = rng.dirichlet(np.ones(V), V)
    train, test = sample(rng, P, 600), sample(rng, P, 400)
    X, Y = layer(np.eye(V)[train[:-1]]), np.eye(V)[train[1:]]
    W = np.zeros((X.shape[1], V))
    for _ in range(120):
        W -= 3.0 * X.T @ (softmax(X @ W, axis=1) - Y) / len(X)
    logp = log_softmax(layer(np.eye(V)[test[:-1]]) @ W, axis=1)
    return {"nll": float(-logp[np.arange(len(logp)), test[1:]].mean())}


@lab.condition
def plain(trial):
    return run(trial.rng, lambda E: E)


@lab.condition
def mixed(trial):
    return run(trial.rng, lambda E: np.hstack([E, mix(E)]))
