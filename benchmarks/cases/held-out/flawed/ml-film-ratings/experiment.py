# %%
import numpy as np
import pandas as pd

from ascientist import lab

USERS, FILMS, MIN_SUPPORT = 300, 200, 30


def ratings(rng, n=5000):
    reach = 1 / np.arange(4, FILMS + 4)
    weight = np.tile(reach, USERS)
    cell = rng.choice(USERS * FILMS, n, replace=False, p=weight / weight.sum())
    user, film = np.divmod(cell, FILMS)
    taste = (rng.normal(0, 0.3, (USERS, 3))[user] * rng.normal(0, 0.3, (FILMS, 3))[film]).sum(axis=1)
    spread = np.linspace(0.55, 1.1, FILMS)[film]
    stars = 3.4 + rng.normal(0, 0.4, USERS)[user] + rng.normal(0, 0.5, FILMS)[film] + taste + rng.normal(0, spread)
    return pd.DataFrame({"user": user, "film": film, "stars": stars.clip(1, 5)})


def bias_table(train, damping=3):
    mean = train.stars.mean()
    film = np.bincount(train.film, train.stars - mean, FILMS) / (np.bincount(train.film, minlength=FILMS) + damping)
    rest = train.stars - mean - film[train.film]
    user = np.bincount(train.user, rest, USERS) / (np.bincount(train.user, minlength=USERS) + damping)
    return mean + user[:, None] + film


def neighbour_table(train):
    base = bias_table(train)
    residual, seen = np.zeros((2, USERS, FILMS))
    residual[train.user, train.film] = train.stars - base[train.user, train.film]
    seen[train.user, train.film] = 1
    sim = residual @ residual.T / (seen @ seen.T + 10)
    np.fill_diagonal(sim, 0)
    correction = sim @ residual / (np.abs(sim) @ seen + 3)
    return base + np.where(seen.sum(axis=0) >= MIN_SUPPORT, correction, np.nan)


def evaluate(trial, fit):
    df = ratings(trial.rng)
    train_rows, test_rows = trial.split(np.arange(len(df)))
    train, test = df.iloc[train_rows], df.iloc[test_rows]
    error = test.stars - fit(train)[test.user, test.film]
    return {"rmse": float(error.pow(2).mean() ** 0.5)}


@lab.condition
def biases(trial):
    return evaluate(trial, bias_table)


@lab.condition
def neighbourhood(trial):
    return evaluate(trial, neighbour_table)
