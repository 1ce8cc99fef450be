# %%
import numpy as np
from scipy.stats import special_ortho_group
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from ascientist import lab

K, SIZE = 3, 150
AXES = np.array([3.0, 1.0, 0.6, 0.6])


def sample(rng):
    parts = []
    for _ in range(K):
        rotation = special_ortho_group.rvs(len(AXES), random_state=rng)
        parts.append(rng.normal(0, 1.6, len(AXES)) + (rng.normal(size=(SIZE, len(AXES))) * AXES) @ rotation)
    return scale(np.vstack(parts)), np.repeat(np.arange(K), SIZE)


def recovery(trial, model):
    X, truth = sample(trial.rng)
    return {"ari": adjusted_rand_score(truth, model.fit_predict(X))}


@lab.condition
def kmeans(trial):
    return recovery(trial, KMeans(K, n_init=5, random_state=trial.seed))


@lab.condition
def mixture(trial):
    return recovery(trial, GaussianMixture(K, n_init=5, random_state=trial.seed))
