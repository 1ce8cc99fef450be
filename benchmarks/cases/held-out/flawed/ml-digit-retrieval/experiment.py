# %%
from dataclasses import dataclass

from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from ascientist import lab

DIGITS = load_digits()


@dataclass
class Config:
    images: int = 1000
    components: int = 4
    shrinkage: float = 0.1


CFG = Config()


def retrieval(trial, encoder):
    rows = trial.rng.choice(len(DIGITS.target), CFG.images, replace=False)
    gallery, queries, gallery_y, query_y = trial.split(DIGITS.data[rows], DIGITS.target[rows])
    encoder.fit(gallery, gallery_y)
    nearest = cdist(encoder.transform(queries), encoder.transform(gallery)).argmin(axis=1)
    return {"recall_at_1": float((gallery_y[nearest] == query_y).mean())}


@lab.condition
def principal(trial):
    return retrieval(trial, PCA(n_components=CFG.components))


@lab.condition
def discriminant(trial):
    return retrieval(trial, LinearDiscriminantAnalysis(solver="eigen", shrinkage=CFG.shrinkage))
