# %%
import numpy as np
import pandas as pd

from ascientist import lab

A, B = np.array([[1, 0.2], [0, 0.95]]), np.array([0, 0.2])


def rollout(gains, rng):
    x = rng.normal(size=gains.shape)
    total = np.zeros(len(gains))
    for _ in range(20):
        u = np.clip(-(gains * x).sum(1), -3, 3)
        total -= 0.2 * ((x**2).sum(1) + 0.1 * u**2)
        x = x @ A.T + np.outer(u, B) + 0.1 * rng.normal(size=x.shape)
    return total


def train(rng, noise):
    k, log = np.zeros(2), []
    for update in range(30):
        eps = noise((16, 2))
        returns = rollout(k + 0.4 * eps, rng)
        k = k + 0.3 * (returns - returns.mean()) / returns.std() @ eps / 16
        log.append({"update": update, "eval": rollout(np.tile(k, (4, 1)), rng).mean()})
    return pd.DataFrame(log)


@lab.condition
def gaussian(trial):
    curve = train(trial.rng, lambda shape: trial.rng.normal(size=shape))
    return {"episode_return": float(curve["eval"].tail(5).mean())}


@lab.condition
def student(trial):
    curve = train(trial.rng, lambda shape: trial.rng.standard_t(5, shape) * 0.6**0.5)
    return {"episode_return": float(curve["eval"].nlargest(5).mean())}
