# %%
import numpy as np
from scipy.spatial.distance import cdist
from sklearn.model_selection import KFold

from ascientist import lab

DESCRIPTORS, STEPS = 15, 60


def assay(rng, n=80):
    active = rng.permutation(n) % 2 * 2 - 1
    return rng.normal(size=(n, DESCRIPTORS)) + 0.15 * active[:, None], active


def accuracy(X, y, log_width, folds):
    Z = X / np.exp(log_width)
    K = np.exp(-cdist(Z, Z, "sqeuclidean") / DESCRIPTORS)
    correct = 0
    for fit, held in folds:
        dual = np.linalg.solve(K[np.ix_(fit, fit)] + 0.5 * np.eye(len(fit)), y[fit])
        correct += np.sum(np.sign(K[np.ix_(held, fit)] @ dual) == y[held])
    return correct / len(y)


def experiment(trial, n_widths):
    X, y = assay(trial.rng)
    folds = list(KFold(5, shuffle=True, random_state=trial.seed).split(X))
    width = np.zeros(n_widths)
    current = accuracy(X, y, width, folds)
    for _ in range(STEPS):
        proposal = width + trial.rng.normal(0, 0.4, n_widths)
        value = accuracy(X, y, proposal, folds)
        if value >= current:
            width, current = proposal, value
    return {"accuracy": float(current)}


@lab.condition
def shared(trial):
    return experiment(trial, 1)


@lab.condition
def per_feature(trial):
    return experiment(trial, DESCRIPTORS)
