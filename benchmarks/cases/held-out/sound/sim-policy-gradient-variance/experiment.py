# %%
import numpy as np
from scipy.special import softmax

from ascientist import lab

ARMS, PULLS, ESTIMATES = 6, 16, 200


@lab.mechanism(off=lambda r: r)
def centre(r):
    return r - (r.sum(1, keepdims=True) - r) / (r.shape[1] - 1)


def gradient_error(rng, weight):
    pi, means = softmax(rng.normal(size=ARMS)), rng.uniform(1, 3, ARMS)
    actions = rng.choice(ARMS, (ESTIMATES, PULLS), p=pi)
    rewards = rng.normal(means[actions], 0.5)
    estimates = (weight(rewards)[..., None] * (np.eye(ARMS)[actions] - pi)).mean(1)
    exact = pi * (means - pi @ means)
    return {"squared_error": float(((estimates - exact) ** 2).sum(1).mean())}


@lab.condition
def reinforce(trial):
    return gradient_error(trial.rng, lambda r: r)


@lab.condition
def leave_one_out(trial):
    return gradient_error(trial.rng, centre)
