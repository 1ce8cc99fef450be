# %%
import numpy as np

from ascientist import lab

N_USERS, N_TRACKS, PLAYS = 400, 150, 16


def listening_log(rng):
    taste = rng.normal(size=(N_USERS, 6)) @ rng.normal(size=(6, N_TRACKS))
    utility = 0.6 * taste + rng.normal(0, 0.5, N_TRACKS) + rng.gumbel(size=taste.shape)
    played = rng.permuted(np.argsort(-utility, axis=1)[:, :PLAYS], axis=1)
    history = np.zeros((N_USERS, N_TRACKS))
    np.put_along_axis(history, played[:, 1:], 1.0, axis=1)
    return history, played[:, 0]


class ItemKNN:
    def __init__(self, neighbours=2, shrink=0.0):
        self.neighbours, self.shrink = neighbours, shrink

    def fit(self, X):
        gram = X.T @ X
        norms = np.sqrt(np.diag(gram))
        sim = gram / (np.outer(norms, norms) + self.shrink + 1e-9)
        np.fill_diagonal(sim, 0)
        cut = np.sort(sim, axis=0)[-self.neighbours]
        self.weights = np.where(sim >= cut, sim, 0)
        return self


class Autoencoder:
    def __init__(self, l2=150.0):
        self.l2 = l2

    def fit(self, X):
        P = np.linalg.inv(X.T @ X + self.l2 * np.eye(X.shape[1]))
        self.weights = -P / np.diag(P)
        np.fill_diagonal(self.weights, 0)
        return self


def evaluate(trial, model):
    history, target = listening_log(trial.rng)
    scores = history @ model.fit(history).weights
    scores[history > 0] = -np.inf
    top = np.argsort(-scores, axis=1)[:, :10]
    return {"hit_rate": float((top == target[:, None]).any(axis=1).mean())}


@lab.condition
def item_knn(trial):
    return evaluate(trial, ItemKNN())


@lab.condition
def autoencoder(trial):
    return evaluate(trial, Autoencoder())
