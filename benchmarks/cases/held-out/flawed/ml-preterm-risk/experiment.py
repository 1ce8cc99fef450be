# %%
import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ascientist import lab


def cohort(rng, n=300, preterm=38):
    y = rng.permutation(np.arange(n) < preterm).astype(int)
    X = rng.normal(size=(n, 12))
    X[:, :3] += 0.5 * y[:, None]
    return X, y


@lab.mechanism(off=lambda X, y, rng: (X, y))
def balance(X, y, rng):
    minority = X[y == 1]
    extra = len(y) - 2 * len(minority)
    neighbours = NearestNeighbors(n_neighbors=5).fit(minority).kneighbors(return_distance=False)
    a = rng.integers(len(minority), size=extra)
    b = neighbours[a, rng.integers(5, size=extra)]
    new = minority[a] + rng.random((extra, 1)) * (minority[b] - minority[a])
    return np.vstack([X, new]), np.concatenate([y, np.ones(extra, int)])


def cross_validated(X, y, seed):
    model = make_pipeline(StandardScaler(), SVC(class_weight="balanced"))
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    return {"auc": roc_auc_score(y, cross_val_predict(model, X, y, cv=folds, method="decision_function"))}


@lab.condition
def original(trial):
    X, y = cohort(trial.rng)
    return cross_validated(X, y, trial.seed)


@lab.condition
def interpolated(trial):
    X, y = cohort(trial.rng)
    X, y = balance(X, y, trial.rng)
    return cross_validated(X, y, trial.seed)
