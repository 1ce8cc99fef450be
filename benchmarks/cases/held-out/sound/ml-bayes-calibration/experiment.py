# %%
import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import brier_score_loss
from sklearn.naive_bayes import GaussianNB

from ascientist import lab


def table(rng, n=1200):
    y = rng.integers(2, size=n)
    latent = rng.normal(size=(n, 3)) + 0.6 * y[:, None]
    return np.repeat(latent, 6, axis=1) + rng.normal(0, 0.4, (n, 18)), y


@lab.mechanism(off=lambda model: model)
def calibrate(model):
    return CalibratedClassifierCV(model, method="sigmoid", cv=5, ensemble=False)


def brier(trial, model):
    X_train, X_test, y_train, y_test = trial.split(*table(trial.rng))
    return {"brier": brier_score_loss(y_test, model.fit(X_train, y_train).predict_proba(X_test)[:, 1])}


@lab.condition
def plain(trial):
    return brier(trial, GaussianNB())


@lab.condition
def calibrated(trial):
    return brier(trial, calibrate(GaussianNB()))
