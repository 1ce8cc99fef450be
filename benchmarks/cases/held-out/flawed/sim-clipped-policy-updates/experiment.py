# %%
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ascientist import lab

CONTEXTS, ACTIONS, BATCH = 6, 5, 64


@dataclass
class Config:
    lr: float = 1.5
    epochs: int = 4
    clip: float = np.inf
    whiten: bool = False


PG = Config()
PPO = Config(clip=0.2, whiten=True)


def train(rng, cfg):
    payoff = rng.uniform(0.3, 0.6, (CONTEXTS, ACTIONS))
    theta = np.zeros_like(payoff)
    for _ in range(25):
        old = softmax(theta, axis=1)
        s = rng.integers(0, CONTEXTS, BATCH)
        a = (rng.random((BATCH, 1)) < old[s].cumsum(1)).argmax(1)
        r = payoff[s, a] + rng.normal(0, 0.03, BATCH)
        adv = r - r.mean()
        if cfg.whiten:
            adv /= adv.std() + 1e-8
        for _ in range(cfg.epochs):
            pi = softmax(theta, axis=1)
            ratio = pi[s, a] / old[s, a]
            live = np.sign(adv) * (ratio - 1) < cfg.clip
            np.add.at(theta, s, cfg.lr / BATCH * (live * ratio * adv)[:, None] * (np.eye(ACTIONS)[a] - pi[s]))
    return {"reward": float((softmax(theta, axis=1) * payoff).sum(1).mean())}


@lab.condition
def surrogate(trial):
    return train(trial.rng, PG)


@lab.condition
def ppo(trial):
    return train(trial.rng, PPO)
