# %%
import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_rand_score, pairwise_distances

from ascientist import lab

TOPICS, WORDS = 5, 200


def articles(rng, n=300):
    words = np.exp(0.8 * rng.normal(size=(TOPICS, WORDS))) / np.arange(3, WORDS + 3)
    words /= words.sum(axis=1, keepdims=True)
    topic = rng.integers(TOPICS, size=n)
    length = 30 + rng.lognormal(4, 0.9, n).astype(int)
    return rng.multinomial(length, words[topic]).astype(float), topic


class DensitySeededKMeans:
    def __init__(self, k, neighbours=10):
        self.k, self.neighbours = k, neighbours

    def seeds(self, X):
        D = pairwise_distances(X)
        density = 1 / np.sort(D, axis=1)[:, 1 : self.neighbours + 1].mean(axis=1)
        chosen = [density.argmax()]
        while len(chosen) < self.k:
            chosen.append((density * D[:, chosen].min(axis=1)).argmax())
        return X[chosen]

    def fit_predict(self, counts):
        X = TfidfTransformer().fit_transform(counts).toarray()
        return KMeans(self.k, init=self.seeds(X), n_init=1).fit_predict(X)


def agreement(trial, clusterer):
    counts, topic = articles(trial.rng)
    return {"ari": adjusted_rand_score(topic, clusterer.fit_predict(counts))}


@lab.condition
def kmeans_pp(trial):
    return agreement(trial, KMeans(TOPICS, n_init=10, random_state=trial.seed))


@lab.condition
def density_seeded(trial):
    return agreement(trial, DensitySeededKMeans(TOPICS))
