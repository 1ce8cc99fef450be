# %%
import numpy as np

from ascientist import lab

READERS, BOOKS, LOANS = 400, 120, 14


def loans(rng):
    taste = rng.normal(size=(READERS, 5)) @ rng.normal(size=(5, BOOKS))
    utility = 0.6 * taste + rng.normal(0, 0.8, BOOKS) + rng.gumbel(size=taste.shape)
    return rng.permuted(np.argsort(-utility, axis=1)[:, :LOANS], axis=1)


def as_matrix(books):
    X = np.zeros((READERS, BOOKS))
    np.put_along_axis(X, books, 1.0, axis=1)
    return X


def neighbour_scores(X, k):
    unit = X / np.maximum(np.linalg.norm(X, axis=0), 1e-9)
    sim = unit.T @ unit
    np.fill_diagonal(sim, 0)
    return X @ np.where(sim >= np.sort(sim, axis=0)[-k], sim, 0)


def hit_rate(scores, X, target):
    top = np.argsort(np.where(X > 0, np.inf, -scores), axis=1)[:, :10]
    return float((top == target[:, None]).any(axis=1).mean())


@lab.condition
def popularity(trial):
    log = loans(trial.rng)
    X = as_matrix(log[:, :-1])
    return {"hit_rate": hit_rate(X.sum(axis=0), X, log[:, -1])}


@lab.condition
def item_cf(trial):
    log = loans(trial.rng)
    inner = as_matrix(log[:, :-2])
    k = max([5, 15, 40, 100], key=lambda k: hit_rate(neighbour_scores(inner, k), inner, log[:, -2]))
    X = as_matrix(log[:, :-1])
    return {"hit_rate": hit_rate(neighbour_scores(X, k), X, log[:, -1])}
